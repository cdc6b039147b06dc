package draw

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/internal/style"
	"eqtree/tree"
)

// DiagramOptions adjust DOT, SVG, PDF and PNG. The zero value is the default.
type DiagramOptions struct {
	// MaxDepth folds the subtrees below that many rules.
	MaxDepth int
	// ShowPruned draws a small tree with its dead branches, and why each died.
	ShowPruned bool
	// Digits is the least number of significant digits.
	Digits int
	// Visits, counted on this tree, are shown at its leaves. Without them a simplified
	// tree shows its own. VisitedOnly folds the subtrees that no point reaches.
	Visits      *tree.Visits
	VisitedOnly bool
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
	return drawDiagram(ctx, w, t, options, style.SVG)
}

// PDF draws a diagram of the tree on one page of its size.
func PDF(ctx context.Context, w io.Writer, t *tree.Tree, options DiagramOptions) error {
	return drawDiagram(ctx, w, t, options, style.PDF)
}

// PNG draws a diagram of the tree in pixels.
func PNG(ctx context.Context, w io.Writer, t *tree.Tree, options DiagramOptions) error {
	return drawDiagram(ctx, w, t, options, style.PNG)
}

func drawDiagram(ctx context.Context, w io.Writer, t *tree.Tree, options DiagramOptions, format style.Format) error {
	d, err := newDiagram(ctx, t, options)
	if err != nil {
		return err
	}
	placed := d.place(ctx)
	if format == style.SVG {
		return placed.writeSVG(w)
	}
	return placed.writeCanvas(w, format)
}

// maxFullDepth is that of the largest full tree in a diagram, which is laid out in
// memory and takes about a kilobyte of SVG per node.
const maxFullDepth = 17

func newDiagram(ctx context.Context, t *tree.Tree, options DiagramOptions) (*diagram, error) {
	shown, err := describe.New(t, options.Visits, options.VisitedOnly)
	if err != nil {
		return nil, err
	}
	book := describe.Book(t, t.Spec(), options.Digits)
	w := boxMaker{shown, book, endingOf(book), options.MaxDepth}
	switch {
	case options.ShowPruned && t.Simplified() != nil:
		return nil, errors.New("--show-pruned draws the dead branches of a network, and a simplified tree has rules of its own; leave it out")
	case options.ShowPruned && shown.Visits != nil:
		return nil, errors.New("--show-pruned draws another tree than the one that the points go down; leave out that or --points")
	case options.ShowPruned:
		return w.prunedDiagram(ctx)
	}
	leaves := t.Leaves()
	if options.VisitedOnly {
		leaves = int64(len(shown.Visits.Leaves()))
	}
	if most := int64(1) << maxFullDepth; leaves > most && (options.MaxDepth <= 0 || options.MaxDepth > maxFullDepth) {
		return nil, fault.NoAnswer(fmt.Errorf("the tree has %s, and a diagram holds %s; fold it with --max-depth, at most %d",
			display.Count(t.Leaves(), "leaf", "leaves"), display.Count(most, "leaf", "leaves"), maxFullDepth))
	}
	return w.treeDiagram(ctx)
}

// boxLineLength is where the text in a box wraps, in characters. It stretches to keep a long name whole.
const boxLineLength, longestBoxLine = 32, 72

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
	notes           []string  // in small print below them
	share           float64   // of the recorded points that come here
	mix             []portion // of a folded subtree of actions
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
	tree     *describe.Tree
	book     *notation.Book
	ending   ending
	maxDepth int // zero folds nothing
}

func (w boxMaker) folds(depth int) bool { return depth > 0 && depth == w.maxDepth }

func newBox(k boxKind, texts ...string) *box {
	white := style.Gray(255)
	b := &box{kind: k, fill: [...]color.NRGBA{ruleBox: white, leafBox: {0xdd, 0xec, 0xf7, 255}, foldedBox: style.Gray(238), deadBox: white}[k]}
	for _, text := range texts {
		text, length := style.Plain(text), boxLineLength
		for word := range strings.FieldsSeq(text) {
			length = max(length, min(utf8.RuneCountInString(word)+len("+ "), longestBoxLine))
		}
		b.lines = append(b.lines, style.Wrap(text, length)...)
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
	return newBox(leafBox, w.ending.leaf(w.book, forms)...)
}

// caption states the size and the domain.
func (w boxMaker) caption(remarks ...string) (lines []string) {
	width := 100
	if w.tree.Simplified() != nil { // it has more to say, above fewer levels
		width = 140
	}
	for _, text := range slices.Concat([]string{w.tree.Heading()}, w.tree.Prose(width), []string{"Domain: " + w.tree.Spec().Summary}, remarks, w.ending.remarks()) {
		lines = append(lines, style.Wrap(style.Plain(text), width)...)
	}
	return lines
}

func (w boxMaker) treeDiagram(ctx context.Context) (*diagram, error) {
	var path []*box
	var folds []*fold // below the deepest level, the walk is within the last
	var weights *measure
	for at, err := range w.tree.Walk(ctx) {
		if err != nil {
			return nil, err
		}
		if w.maxDepth > 0 && at.Depth > w.maxDepth {
			if at.IsLeaf() {
				folds[len(folds)-1].add(weights, at)
			}
			continue
		}
		var b *box
		if w.book.Actions != nil && !at.IsLeaf() && w.folds(at.Depth) && !w.tree.Folds(at.Path()) {
			b = newBox(foldedBox)
			if folds = append(folds, &fold{b, map[int]tally{}}); weights == nil {
				weights, err = chooseMeasure(ctx, w.tree)
			}
		} else {
			b, err = w.node(ctx, at)
		}
		if err != nil {
			return nil, err
		}
		w.annotate(b, at)
		path = append(path[:at.Depth], b)
		if at.Else {
			path[at.Depth-1].otherwise = b
		} else if at.Depth > 0 {
			path[at.Depth-1].then = b
		}
	}
	if folds == nil {
		return &diagram{path[0], w.caption()}, nil
	}
	for _, f := range folds {
		f.finish(weights, w.book.Actions)
	}
	return &diagram{path[0], w.caption(weights.remark)}, nil
}

func (w boxMaker) annotate(b *box, at *tree.Cursor) {
	if visits := w.tree.Visits; visits != nil {
		b.share = float64(visits.At(at.Path())) / float64(visits.Points)
	}
	if b.kind != ruleBox {
		for _, note := range w.tree.Notes(at) {
			b.notes = append(b.notes, strings.Split(strings.Replace(note, "<=", "≤", 1), ", ")...)
		}
	}
}

// stroke returns the width of the arrow to a box, which grows with its share of the points.
func (b *box) stroke() float64 { return 1 + 4*b.share }

func (w boxMaker) node(ctx context.Context, at *tree.Cursor) (*box, error) {
	if !at.IsLeaf() && w.folds(at.Depth) || w.tree.Folds(at.Path()) {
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
func (b *box) ink() color.NRGBA {
	if b.kind == deadBox {
		return color.NRGBA{0xa3, 0x47, 0x00, 255}
	}
	return style.Gray(inkGray)
}
