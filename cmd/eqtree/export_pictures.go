package main

import (
	"context"
	"io"
	"path/filepath"

	"github.com/spf13/pflag"

	"eqtree/tree"
	"eqtree/tree/draw"
	"eqtree/tree/export"
)

func init() {
	flags := []func(*pflag.FlagSet){maxDepthFlag, showPrunedFlag, digitsFlag, recordedFlag, visitedFlag}
	registerFormat(exportFormat{name: "dot", endings: []string{".dot", ".gv"}, flags: flags, write: exportDiagram(draw.DOT)})
	registerFormat(exportFormat{name: "svg", endings: []string{".svg"}, flags: flags, write: exportDiagram(draw.SVG)})
	registerFormat(exportFormat{name: "pdf", endings: []string{".pdf"}, flags: flags, write: notToTerminal(exportDiagram(draw.PDF))})
	registerFormat(exportFormat{name: "png", endings: []string{".png"}, flags: flags, write: notToTerminal(exportDiagram(draw.PNG))})
	registerFormat(exportFormat{name: "html", endings: []string{".html", ".htm"}, flags: []func(*pflag.FlagSet){recordedFlag, visitedFlag}, write: exportPage})
}

func exportDiagram(write func(context.Context, io.Writer, *tree.Tree, draw.DiagramOptions) error) exportFunc {
	return func(in *invocation, w io.Writer, t *tree.Tree, options export.Options) error {
		return write(in.ctx, w, t, draw.DiagramOptions{
			MaxDepth: options.MaxDepth, ShowPruned: options.ShowPruned, Digits: options.Digits, Visits: options.Visits, VisitedOnly: options.VisitedOnly,
		})
	}
}

// notToTerminal keeps a binary format from garbling the screen.
func notToTerminal(write exportFunc) exportFunc {
	return func(in *invocation, w io.Writer, t *tree.Tree, options export.Options) error {
		if in.stdoutIsTerminal && in.flags.Lookup("output").Value.String() == "-" {
			return in.usageError("this format is not text; add -o FILE, or a pipe")
		}
		return write(in, w, t, options)
	}
}

func exportPage(in *invocation, w io.Writer, t *tree.Tree, options export.Options) error {
	return draw.Page(in.ctx, w, t, draw.PageOptions{Title: filepath.Base(in.args[0]), Visits: options.Visits, VisitedOnly: options.VisitedOnly})
}
