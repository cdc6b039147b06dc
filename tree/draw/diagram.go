package draw

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"strconv"

	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/internal/style"
	"eqtree/tree"
)

// DiagramOptions adjust DOT and SVG. The zero value is the default.
type DiagramOptions struct {
	// MaxDepth folds the subtrees below that many rules.
	MaxDepth int
	// ShowPruned draws a small tree with its dead branches, and why each died.
	ShowPruned bool
	// Digits is the least number of significant digits.
	Digits int
}

// DOT writes a diagram of the tree for Graphviz.
func DOT(ctx context.Context, w io.Writer, t *tree.Tree, options DiagramOptions) error {
	d, err := newDiagram(ctx, t, options)
	if err != nil {
		return err
	}
	return d.writeDOT(ctx, w)
}

// SVG draws a diagram of the tree.
func SVG(ctx context.Context, w io.Writer, t *tree.Tree, options DiagramOptions) error {
	d, err := newDiagram(ctx, t, options)
	if err != nil {
		return err
	}
	return d.writeSVG(ctx, w)
}

// maxFullDepth is that of the largest full tree in a diagram, which is laid out in
// memory and takes about a kilobyte of SVG per node.
const maxFullDepth = 17

func newDiagram(ctx context.Context, t *tree.Tree, options DiagramOptions) (*diagram, error) {
	if options.ShowPruned {
		return prunedDiagram(ctx, t, options.MaxDepth, options.Digits)
	}
	if most := int64(1) << maxFullDepth; t.Leaves() > most && (options.MaxDepth <= 0 || options.MaxDepth > maxFullDepth) {
		return nil, fault.NoAnswer(fmt.Errorf("the tree has %s, and a diagram holds %s; fold it with --max-depth, at most %d",
			display.Count(t.Leaves(), "leaf", "leaves"), display.Count(most, "leaf", "leaves"), maxFullDepth))
	}
	return treeDiagram(ctx, t, options.MaxDepth, options.Digits)
}

// boxLineLength is where the text in a box wraps, in characters.
const boxLineLength = 32

type boxKind int

const (
	ruleBox boxKind = iota
	leafBox
	foldedBox
	deadBox
)

type box struct {
	kind            boxKind
	lines           []string
	fill            color.NRGBA
	then, otherwise *box
}

// A diagram is a tree of boxes under a caption.
type diagram struct {
	root    *box
	caption []string
}

// A boxMaker fills boxes with a tree's words.
type boxMaker struct {
	book     *notation.Book
	maxDepth int // zero folds nothing
}

func newBoxMaker(t *tree.Tree, maxDepth, digits int) boxMaker {
	w := boxMaker{notation.New(t.Spec(), t.Network()), maxDepth}
	if digits > 0 {
		w.book.Digits = digits
	}
	return w
}

func (w boxMaker) folds(depth int) bool { return depth > 0 && depth == w.maxDepth }

func newBox(k boxKind, texts ...string) *box {
	white := style.Gray(255)
	b := &box{kind: k, fill: [...]color.NRGBA{ruleBox: white, leafBox: {0xdd, 0xec, 0xf7, 255}, foldedBox: style.Gray(238), deadBox: white}[k]}
	for _, text := range texts {
		b.lines = append(b.lines, style.Wrap(style.Plain(text), boxLineLength)...)
	}
	return b
}

func (w boxMaker) rule(form []float64) *box { return newBox(ruleBox, style.Typeset(w.book.Rule(form))) }

func (w boxMaker) leaf(action int, forms [][]float64) *box {
	if forms == nil {
		b := newBox(leafBox, w.book.Action(action))
		b.fill = style.Mix(style.Action(action, len(w.book.Actions)), style.Gray(255), 0.55)
		return b
	}
	texts := w.book.Formula(forms)
	for i := range texts {
		texts[i] = style.Typeset(texts[i])
	}
	return newBox(leafBox, texts...)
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

// treeDiagram returns the diagram of a tree, with the subtrees below maxDepth rules
// folded. Zero is the default for both numbers.
func treeDiagram(ctx context.Context, t *tree.Tree, maxDepth, digits int) (*diagram, error) {
	w := newBoxMaker(t, maxDepth, digits)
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
	return &diagram{path[0], caption(t)}, nil
}

func (w boxMaker) node(ctx context.Context, at *tree.Cursor) (*box, error) {
	if !at.IsLeaf() && w.folds(at.Depth) {
		at.Skip()
		leaves, err := at.Leaves(ctx)
		return newBox(foldedBox, "… "+display.Count(leaves, "leaf", "leaves")), err
	}
	switch forms, err := at.Forms(ctx); {
	case err != nil:
		return nil, err
	case at.IsLeaf():
		return w.leaf(at.Action(), forms), nil
	default:
		return w.rule(forms[0]), nil
	}
}

// ink returns the colour of a box's outline and text, and of the arrow to it.
func (b *box) ink() string {
	if b.kind == deadBox {
		return "#a34700"
	}
	return "#222222"
}
