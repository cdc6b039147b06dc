package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"eqtree/internal/display"
	"eqtree/tree"
)

// Text writes the tree as nested if/else in the user's names, with rounded
// numbers. It reads MaxDepth and Digits.
func Text(ctx context.Context, w io.Writer, t *tree.Tree, options Options) error {
	root, err := t.Root()
	if err != nil {
		return err
	}
	p := &textPrinter{ctx: ctx, out: bufio.NewWriter(w), book: display.New(t.Spec(), t.Network()), maxDepth: options.MaxDepth, path: map[string]int{}}
	if options.Digits > 0 {
		p.book.Digits = options.Digits
	}
	fmt.Fprintf(p.out, "# %s, depth %d. %s\n", display.Count(t.Leaves(), "leaf", "leaves"), t.Depth(), display.Rounded)
	label := "Domain:"
	for _, line := range display.Domain(t.Spec()) {
		fmt.Fprintf(p.out, "# %-7s %s\n", label, line)
		label = ""
	}
	if err := p.subtree(root, 0); err != nil {
		return err
	}
	return p.out.Flush()
}

type textPrinter struct {
	ctx      context.Context
	out      *bufio.Writer
	book     *display.Book
	maxDepth int
	path     map[string]int // the boundaries of the rules above, as they were printed
}

func (p *textPrinter) subtree(n tree.Node, depth int) error {
	switch {
	case p.ctx.Err() != nil:
		return p.ctx.Err()
	case n.IsLeaf():
		return p.leaf(n, depth)
	case depth == p.maxDepth && depth > 0:
		leaves, err := n.Leaves(p.ctx)
		if err != nil {
			return err
		}
		return p.line(depth, "... "+display.Count(leaves, "leaf", "leaves"))
	}
	then, otherwise, err := n.Children()
	if err != nil {
		return err
	}
	rule, boundary := p.rule(n.Rule())
	p.path[boundary]++
	defer p.leave(boundary)
	if err := p.branch("if "+rule+":", then, depth); err != nil {
		return err
	}
	return p.branch("else:", otherwise, depth)
}

func (p *textPrinter) branch(opening string, n tree.Node, depth int) error {
	if err := p.line(depth, opening); err != nil {
		return err
	}
	return p.subtree(n, depth+1)
}

// rule words a rule, in full where rounding would make it repeat one above it.
func (p *textPrinter) rule(form []float64) (text, boundary string) {
	text = p.book.Rule(form)
	boundary = strings.Replace(text, " < ", " > ", 1)
	if p.path[boundary] > 0 {
		precise := *p.book
		precise.Digits = display.MaxDigits
		text = precise.Rule(form)
	}
	return text, boundary
}

func (p *textPrinter) leave(boundary string) {
	if p.path[boundary]--; p.path[boundary] == 0 {
		delete(p.path, boundary)
	}
}

func (p *textPrinter) leaf(n tree.Node, depth int) error {
	forms := n.Formula()
	lines := p.book.Leaf(n.Action(), forms)
	if overflows(forms) {
		lines = append(lines, "# inf stands for a finite coefficient above 1.8e308")
	}
	for _, line := range lines {
		if err := p.line(depth, line); err != nil {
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
