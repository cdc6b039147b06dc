package invariants

import (
	"os"
	"path/filepath"
	"strings"

	"eqtree/internal/fault"
	"eqtree/invariants/internal/syntax"
)

// An inclusion gathers the statements of one source and of the files that it includes.
type inclusion struct {
	read  func(path string) (Source, error)
	open  []included // the chain that leads to the file in hand
	done  []os.FileInfo
	bytes int
}

type included struct {
	path string
	info os.FileInfo // nil for a source that is no file
}

// mostIncluded bounds the files that one source brings in.
const mostIncluded = 1000

// statements returns those of f, with each include replaced by what it names.
func (in *inclusion) statements(f *syntax.File) (all []syntax.Statement) {
	info, _ := os.Stat(f.Name)
	in.open = append(in.open, included{f.Name, info})
	for _, statement := range syntax.Statements(f) {
		if statement.Word != "include" {
			all = append(all, statement)
		} else if inner := in.file(statement); inner != nil {
			all = append(all, in.statements(inner)...)
		}
	}
	in.open = in.open[:len(in.open)-1]
	return all
}

// file returns nil for a file that is in already, as two others may both need it.
func (in *inclusion) file(statement syntax.Statement) *syntax.File {
	at, path := statement.At, filepath.FromSlash(statement.Label)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(at.File.Name), path)
	}
	info, err := os.Stat(path)
	if err != nil {
		at.Failf("cannot include %s: %v", path, fault.WithoutPath(err))
	} else if !info.Mode().IsRegular() {
		at.Failf("cannot include %s: it is not a regular file", path)
	}
	for i, outer := range in.open {
		if outer.info != nil && os.SameFile(outer.info, info) {
			var cycle []string
			for _, file := range in.open[i:] {
				cycle = append(cycle, file.path)
			}
			at.Failf("this include closes a cycle: %s -> %s", strings.Join(cycle, " -> "), path)
		}
	}
	for _, earlier := range in.done {
		if os.SameFile(earlier, info) {
			return nil
		}
	}
	source, err := in.read(path)
	var f *syntax.File
	if err == nil {
		f, err = source.file()
	}
	switch in.done = append(in.done, info); {
	case err != nil:
		at.Failf("cannot include %v", err)
	case syntax.IsVNNLIB(f):
		at.Failf("cannot include %s: give a VNN-LIB file to the command itself", path)
	}
	if in.bytes += len(f.Text); len(in.done) > mostIncluded || in.bytes > maxSourceBytes {
		at.Failf("a source may include at most %d files, and %d MiB in all", mostIncluded, maxSourceBytes>>20)
	}
	f.IncludedAt = &at
	return f
}
