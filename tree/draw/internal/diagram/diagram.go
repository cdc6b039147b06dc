// Package diagram draws a tree as boxes and arrows, in DOT or SVG.
package diagram

import (
	"context"
	"image/color"
	"strconv"

	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/internal/style"
	"eqtree/tree"
)

// lineLength is where the text in a box wraps, in characters.
const lineLength = 32

type kind int

const (
	rule kind = iota
	leaf
	folded
	dead
)

type box struct {
	kind            kind
	lines           []string
	fill            color.NRGBA
	then, otherwise *box
}

// A Diagram is a tree of boxes under a caption.
type Diagram struct {
	root    *box
	caption []string
}

// A writer fills boxes with a tree's words.
type writer struct {
	book     *notation.Book
	maxDepth int // zero folds nothing
}

func newWriter(t *tree.Tree, maxDepth, digits int) writer {
	w := writer{notation.New(t.Spec(), t.Network()), maxDepth}
	if digits > 0 {
		w.book.Digits = digits
	}
	return w
}

func (w writer) folds(depth int) bool { return depth > 0 && depth == w.maxDepth }

func newBox(k kind, texts ...string) *box {
	white := style.Gray(255)
	b := &box{kind: k, fill: [...]color.NRGBA{rule: white, leaf: {0xdd, 0xec, 0xf7, 255}, folded: style.Gray(238), dead: white}[k]}
	for _, text := range texts {
		b.lines = append(b.lines, style.Wrap(style.Plain(text), lineLength)...)
	}
	return b
}

func (w writer) rule(form []float64) *box { return newBox(rule, style.Typeset(w.book.Rule(form))) }

func (w writer) leaf(action int, forms [][]float64) *box {
	if forms == nil {
		b := newBox(leaf, w.book.Action(action))
		b.fill = style.Mix(style.Action(action, len(w.book.Actions)), style.Gray(255), 0.55)
		return b
	}
	texts := w.book.Formula(forms)
	for i := range texts {
		texts[i] = style.Typeset(texts[i])
	}
	return newBox(leaf, texts...)
}

// caption states the size and the domain.
func caption(t *tree.Tree, remarks ...string) (lines []string) {
	const width = 100
	size := display.Count(t.Leaves(), "leaf", "leaves") + ", depth " + strconv.Itoa(t.Depth()) + ". " + notation.Rounded
	for _, text := range append([]string{size, "Domain: " + t.Spec().Summary}, remarks...) {
		lines = append(lines, style.Wrap(style.Plain(text), width)...)
	}
	return lines
}

// New returns the diagram of a tree, with the subtrees below maxDepth rules
// folded. Zero is the default for both numbers.
func New(ctx context.Context, t *tree.Tree, maxDepth, digits int) (*Diagram, error) {
	w := newWriter(t, maxDepth, digits)
	var path []*box
	for at, err := range t.Walk(ctx) {
		if err != nil {
			return nil, err
		}
		b, err := w.node(ctx, at)
		if err != nil {
			return nil, err
		}
		path = append(path[:at.Depth], b)
		if at.Else {
			path[at.Depth-1].otherwise = b
		} else if at.Depth > 0 {
			path[at.Depth-1].then = b
		}
	}
	return &Diagram{path[0], caption(t)}, nil
}

func (w writer) node(ctx context.Context, at *tree.Cursor) (*box, error) {
	switch {
	case at.IsLeaf():
		return w.leaf(at.Action(), at.Formula()), nil
	case w.folds(at.Depth):
		at.Skip()
		leaves, err := at.Leaves(ctx)
		return newBox(folded, "… "+display.Count(leaves, "leaf", "leaves")), err
	}
	return w.rule(at.Rule()), nil
}

// ink returns the colour of a box's outline and text, and of the arrow to it.
func (b *box) ink() string {
	if b.kind == dead {
		return "#a34700"
	}
	return "#222222"
}
