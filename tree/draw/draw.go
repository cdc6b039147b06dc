// Package draw makes pictures of a tree: an interactive web page, diagrams of its
// rules, and plots of its regions. Every function stops when its context ends.
package draw

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/tree"
	"eqtree/tree/draw/internal/diagram"
	"eqtree/tree/draw/internal/page"
)

// HTML writes one page that works offline: the tree, its map and surface, and
// the answer at any typed point. It refuses a tree too large for a browser. The
// title may be empty.
func HTML(ctx context.Context, w io.Writer, t *tree.Tree, title string) error {
	return page.Write(ctx, w, t, cmp.Or(title, "Decision tree"))
}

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
	return d.WriteDOT(ctx, w)
}

// SVG draws a diagram of the tree.
func SVG(ctx context.Context, w io.Writer, t *tree.Tree, options DiagramOptions) error {
	d, err := newDiagram(ctx, t, options)
	if err != nil {
		return err
	}
	return d.WriteSVG(ctx, w)
}

// maxFullDepth is that of the largest full tree in a diagram, which is laid out in
// memory and takes about a kilobyte of SVG per node.
const maxFullDepth = 17

func newDiagram(ctx context.Context, t *tree.Tree, options DiagramOptions) (*diagram.Diagram, error) {
	if options.ShowPruned {
		return diagram.WithPruned(ctx, t, options.MaxDepth, options.Digits)
	}
	if most := int64(1) << maxFullDepth; t.Leaves() > most && (options.MaxDepth <= 0 || options.MaxDepth > maxFullDepth) {
		return nil, fault.NoAnswer(fmt.Errorf("the tree has %s, and a diagram holds %s; fold it with --max-depth, at most %d",
			display.Count(t.Leaves(), "leaf", "leaves"), display.Count(most, "leaf", "leaves"), maxFullDepth))
	}
	return diagram.New(ctx, t, options.MaxDepth, options.Digits)
}
