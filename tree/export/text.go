package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/tree"
)

// Text writes the tree as nested if/else in the user's names, with rounded
// numbers unless it is simplified. It reads MaxDepth, Digits, Visits and VisitedOnly.
func Text(ctx context.Context, w io.Writer, t *tree.Tree, options Options) error {
	shown, err := describe.New(t, options.Visits, options.VisitedOnly)
	if err != nil {
		return err
	}
	p := &textPrinter{ctx: ctx, out: bufio.NewWriter(w), tree: shown, book: describe.Book(t, t.Spec(), options.Digits), maxDepth: options.MaxDepth, above: map[string]int{}}
	for _, line := range append([]string{shown.Heading()}, shown.Prose(0)...) {
		fmt.Fprintf(p.out, "# %s\n", line)
	}
	label := "Domain:"
	for _, line := range notation.Domain(t.Spec()) {
		fmt.Fprintf(p.out, "# %-7s %s\n", label, line)
		label = ""
	}
	for at, err := range t.Walk(ctx) {
		if err == nil {
			err = p.node(at)
		}
		if err != nil {
			return err
		}
	}
	return p.out.Flush()
}

type textPrinter struct {
	ctx      context.Context
	out      *bufio.Writer
	tree     *describe.Tree
	book     *notation.Book
	maxDepth int
	path     []string       // the boundaries of the rules above, as they were printed
	above    map[string]int // how often each is on the path
}

func (p *textPrinter) node(at *tree.Cursor) error {
	p.climb(at.Depth)
	if at.Else {
		if err := p.line(at.Depth-1, "else:"); err != nil {
			return err
		}
	}
	if !at.IsLeaf() && at.Depth == p.maxDepth && at.Depth > 0 || p.tree.Folds(at.Path()) {
		at.Skip()
		leaves, err := at.Leaves(p.ctx)
		if err != nil {
			return err
		}
		return p.line(at.Depth, "... "+display.Count(leaves, "leaf", "leaves")+p.remark(at))
	}
	forms, err := at.Forms(p.ctx)
	if err != nil {
		return err
	}
	if at.IsLeaf() {
		return p.leaf(at, forms)
	}
	rule, boundary := p.rule(forms[0])
	p.path = append(p.path, boundary)
	p.above[boundary]++
	return p.line(at.Depth, "if "+rule+":")
}

// climb shortens the path to that many rules.
func (p *textPrinter) climb(depth int) {
	for _, boundary := range p.path[depth:] {
		if p.above[boundary]--; p.above[boundary] == 0 {
			delete(p.above, boundary)
		}
	}
	p.path = p.path[:depth]
}

// rule words a rule, in full where rounding would make it repeat one above it.
func (p *textPrinter) rule(form []float64) (text, boundary string) {
	text = p.book.Rule(form)
	boundary = strings.Replace(text, " < ", " > ", 1)
	if p.above[boundary] > 0 {
		precise := *p.book
		precise.Digits = display.MaxDigits
		text = precise.Rule(form)
	}
	return text, boundary
}

// remark returns the comment that ends the line of a leaf or a folded subtree, if any.
func (p *textPrinter) remark(at *tree.Cursor) string {
	if notes := p.tree.Notes(at); notes != nil {
		return "  # " + strings.Join(notes, "; ")
	}
	return ""
}

func (p *textPrinter) leaf(at *tree.Cursor, forms [][]float64) error {
	lines := p.book.Leaf(at.Action(), forms)
	lines[len(lines)-1] += p.remark(at)
	if overflows(forms) {
		lines = append(lines, "# inf stands for a finite coefficient above 1.8e308")
	}
	for _, line := range lines {
		if err := p.line(at.Depth, line); err != nil {
			return err
		}
	}
	return nil
}

func (p *textPrinter) line(depth int, text string) error {
	for range depth {
		p.out.WriteString("  ")
	}
	p.out.WriteString(text)
	return p.out.WriteByte('\n') // repeats any earlier error
}

// overflows reports whether a formula has a coefficient beyond float64.
func overflows(forms [][]float64) bool {
	return slices.ContainsFunc(forms, func(form []float64) bool {
		return slices.ContainsFunc(form, func(c float64) bool { return math.IsInf(c, 0) })
	})
}
