// Package code writes a tree as a source file that needs only its language's
// standard library. The tables are the same in every language, and each template
// holds the few functions that read them.
package code

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"io"
	"strings"
	"text/template"

	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/export/internal/member"
)

//go:embed templates
var templates embed.FS

// A program is what a template reads.
type program struct {
	Name            string
	Inputs, Outputs int
	Net             *network.Network
	Argmax          bool
	Widest          int // layer, the inputs included
	Groups          []group
	Summary         string
	DomainLines     []string
	Domain          *member.Plan
	Grid            *grid
	Rules, Root     int
	Margin          float64
}

// Write writes t in a language, under a name that is "policy" if empty.
func Write(ctx context.Context, w io.Writer, t *tree.Tree, language Language, name string) error {
	name = cmp.Or(name, "policy")
	if err := language.checkName(name); err != nil {
		return err
	}
	tab, err := tabulate(ctx, t)
	if err != nil {
		return err
	}
	p := describe(t, tab, language, name)
	if p.Domain, err = member.Compile(ctx, t.Spec(), p.Net); err != nil {
		return err
	}
	if p.Grid = newGrid(ctx, tab, p.Domain.Lower, p.Domain.Upper); ctx.Err() != nil {
		return ctx.Err()
	}
	out := &printer{ctx: ctx, out: bufio.NewWriterSize(w, 1<<16), literal: language.literalTables}
	source, err := template.New(language.template).Funcs(template.FuncMap{
		"upper": strings.ToUpper, "title": func(word string) string { return camel([]string{word}) },
		"quote": language.quote, "comment": commentC, "number": literal, "hex": hexLiteral,
		// These write straight to out, since a table may be too large to hold as text.
		"rules":   func() string { return out.rules(tab) },
		"leaves":  func() string { return out.leaves(tab) },
		"starts":  func() string { return out.starts(p.Grid) },
		"weights": func() string { return out.weights(p.Net) },
	}).ParseFS(templates, "templates/"+language.template)
	if err != nil {
		return err
	}
	err = source.Execute(out.out, p)
	if err := cmp.Or(out.err, err); err != nil {
		return err
	}
	return out.out.Flush()
}

func describe(t *tree.Tree, tab *tables, language Language, name string) *program {
	spec, net := t.Spec(), t.Network()
	p := &program{
		Name: name, Inputs: net.Inputs(), Outputs: net.Outputs(), Net: net, Argmax: net.Final == network.Argmax,
		Groups:  []group{language.group("input", notation.InputNames(spec))},
		Summary: display.Count(t.Leaves(), "leaf", "leaves"),
		Rules:   len(tab.children), Root: tab.root, Margin: tab.margin(),
	}
	if p.Argmax {
		p.Groups = append(p.Groups, language.group("action", spec.Actions))
	} else {
		p.Groups = append(p.Groups, language.group("output", notation.OutputNames(spec)))
	}
	for line := range strings.Lines(spec.Text) {
		p.DomainLines = append(p.DomainLines, strings.TrimSuffix(line, "\n"))
	}
	for _, l := range net.Layers {
		p.Widest = max(p.Widest, l.In, l.Out)
	}
	return p
}
