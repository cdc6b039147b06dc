package export

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"io"
	"strings"
	"text/template"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/export/internal/domaintable"
)

// C writes the tree as one C99 file that allocates nothing. The code tells whether
// a point is inside the domain, outside or undecided. It answers from the tree
// inside, and from the embedded network elsewhere and within rounding of a rule.
// A simplified tree has no network there: it answers everywhere, and decides a close
// rule exactly. It reads Name, the prefix of the file's public identifiers.
func C(ctx context.Context, w io.Writer, t *tree.Tree, options Options) error {
	return writeCode(ctx, w, t, languageC, options.Name)
}

// Go writes the tree as a Go package that behaves as C's code does. It reads Name,
// the package's name.
func Go(ctx context.Context, w io.Writer, t *tree.Tree, options Options) error {
	return writeCode(ctx, w, t, languageGo, options.Name)
}

// Python writes the tree as a typed Python module that behaves as C's code does.
// It reads no option.
func Python(ctx context.Context, w io.Writer, t *tree.Tree, _ Options) error {
	return writeCode(ctx, w, t, languagePython, "")
}

// The tables of a source file are the same in every language. Each template holds
// the few functions that read them, and needs only its standard library.
//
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
	DomainLines     []string // whole, for a constant
	DomainComment   []string // abridged
	Domain          *domaintable.Plan
	Grid            *grid
	Rules, Root     int
	Margin          float64
	Relation        string
	Simplified      *simplifiedProgram // or nil
}

// writeCode writes t in a language, under a name that is "policy" if empty.
func writeCode(ctx context.Context, w io.Writer, t *tree.Tree, target language, name string) error {
	name = cmp.Or(name, "policy")
	if err := target.checkName(name); err != nil {
		return err
	}
	tab, err := tabulate(ctx, t)
	if err != nil {
		return err
	}
	p := newProgram(t, tab, target, name)
	if p.Domain, err = domaintable.Compile(ctx, t.Spec(), t.Network()); err != nil {
		return err
	}
	if t.Simplified() != nil { // it answers outside the box too, where a grid has no cell
		p.Simplified, err = newSimplifiedProgram(ctx, t)
	} else {
		p.Grid = newGrid(ctx, tab, p.Domain.Lower, p.Domain.Upper)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	out := &tablePrinter{ctx: ctx, out: bufio.NewWriterSize(w, 1<<16), literal: target.literalTables}
	source, err := template.New(target.template).Funcs(template.FuncMap{
		"upper": strings.ToUpper, "title": func(word string) string { return camel([]string{word}) },
		"quote": target.quote, "comment": commentC, "number": literal, "hex": hexLiteral,
		// These write straight to out, since a table may be too large to hold as text.
		"rules":   func() string { return out.rules(tab) },
		"leaves":  func() string { return out.leaves(tab) },
		"starts":  func() string { return out.starts(p.Grid) },
		"weights": func() string { return out.weights(p.Net) },
	}).ParseFS(templates, "templates/"+target.template)
	if err != nil {
		return err
	}
	err = source.Execute(out.out, p)
	if err := cmp.Or(out.err, err); err != nil {
		return err
	}
	return out.out.Flush()
}

func newProgram(t *tree.Tree, tab *tables, target language, name string) *program {
	spec, net := t.Spec(), describe.Source(t)
	p := &program{
		Name: name, Inputs: net.Inputs(), Outputs: net.Outputs(), Net: net, Argmax: net.Final == network.Argmax,
		Groups:  []group{target.group("input", notation.InputNames(spec))},
		Summary: display.Count(t.Leaves(), "leaf", "leaves"),
		Rules:   len(tab.children), Root: tab.root, Margin: tab.margin(), Relation: relation(t),
		DomainComment: notation.ExactStatements(spec),
	}
	if p.Argmax {
		p.Groups = append(p.Groups, target.group("action", spec.Actions))
	} else {
		p.Groups = append(p.Groups, target.group("output", notation.OutputNames(spec)))
	}
	for line := range strings.Lines(spec.Text) {
		p.DomainLines = append(p.DomainLines, strings.TrimSuffix(line, "\n"))
	}
	for _, l := range net.Layers {
		p.Widest = max(p.Widest, l.In, l.Out)
	}
	return p
}
