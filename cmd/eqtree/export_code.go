package main

import (
	"io"

	"github.com/spf13/pflag"

	"eqtree/tree"
	"eqtree/tree/export"
)

func init() {
	named := []func(*pflag.FlagSet){codeNameFlag}
	registerFormat(exportFormat{name: "c", endings: []string{".c"}, flags: named, write: withCodeName(exportWith(export.C))})
	registerFormat(exportFormat{name: "go", endings: []string{".go"}, flags: named, write: withCodeName(exportWith(export.Go))})
	registerFormat(exportFormat{name: "python", endings: []string{".py"}, write: exportWith(export.Python)})
	registerFormat(exportFormat{name: "smt2", endings: []string{".smt2", ".smt"}, write: exportWith(export.SMT2)})
}

func codeNameFlag(flags *pflag.FlagSet) {
	flags.String("name", "", "call the package, or start each identifier with, `NAME` (default policy)")
}

func withCodeName(write exportFunc) exportFunc {
	return func(in *invocation, w io.Writer, t *tree.Tree, options export.Options) error {
		options.Name = in.flags.Lookup("name").Value.String()
		return write(in, w, t, options)
	}
}
