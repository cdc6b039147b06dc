package slice

import (
	"context"

	"eqtree/internal/describe"
	"eqtree/network"
	"eqtree/tree/internal/projected"
)

// A Piece is a convex part of a leaf's region. A domain that is not convex may cut one
// into several.
type Piece struct {
	Shape
	Action  int    // -1 for a formula
	Outputs []Line // raw, or as Sample says; nil for an action
	// Notes, on the largest piece of a leaf, tell its visits and its bound.
	Notes []string
}

// A Slice is what a window shows of a tree, or of samples of a curved network.
type Slice struct {
	Window
	Inside []Shape // the domain
	Pieces []Piece
	Leaves int // that have a piece

	// Samples counts the places at which a curved network was evaluated, and Undefined
	// those where it had no finite value.
	Samples, Undefined int
	cells              map[[2]int][]Piece // the sampled pieces, by their place in the grid
}

// New cuts a tree, and visits only the nodes that the window meets. The given
// domain must lie within the tree's there. What the tree folds has no pieces.
func New(ctx context.Context, t *describe.Tree, domain *projected.Domain, window Window) (*Slice, error) {
	inside, err := Inside(ctx, domain, t.Network(), window)
	if err != nil {
		return nil, err
	}
	s, inputs := &Slice{Window: window, Inside: inside}, window.inputs()
	waiting := [][]Shape{inside} // the last belong to the next node
	for at, err := range t.Walk(ctx) {
		if err != nil {
			return nil, err
		}
		shapes := waiting[len(waiting)-1]
		if waiting = waiting[:len(waiting)-1]; len(shapes) == 0 || t.Folds(at.Path()) {
			at.Skip()
			continue
		}
		switch forms, err := at.Forms(ctx); {
		case err != nil:
			return nil, err
		case at.IsLeaf():
			first := len(s.Pieces)
			s.addLeaf(ctx, t.Network(), inputs, at.Action(), forms, shapes)
			annotate(s.Pieces[first:], t.Label(at))
		default:
			thens, elses := cutAll(shapes, combineForm(forms[0], inputs))
			waiting = append(waiting, elses, thens)
		}
	}
	return s, ctx.Err()
}

func annotate(pieces []Piece, notes []string) {
	largest := 0
	for i := 0; i < len(pieces) && notes != nil; i++ {
		if pieces[i].Area() >= pieces[largest].Area() {
			pieces[largest].Notes = nil
			largest, pieces[i].Notes = i, notes
		}
	}
}

func cutAll(shapes []Shape, rule Line) (thens, elses []Shape) {
	for _, shape := range shapes {
		above, _, below := shape.Cut(rule.Side, true)
		if above != nil {
			thens = append(thens, above)
		}
		if below != nil {
			elses = append(elses, below)
		}
	}
	return thens, elses
}

func (s *Slice) addLeaf(ctx context.Context, net *network.Network, inputs []Line, action int, forms [][]float64, shapes []Shape) {
	s.Leaves++
	var outputs []Line
	for _, form := range forms {
		outputs = append(outputs, combineForm(form, inputs))
	}
	for _, shape := range shapes {
		if outputs == nil || !shape.Thin() || net.Curved != nil { // a simplified tree has no layers to ask
			s.Pieces = append(s.Pieces, Piece{Shape: shape, Action: action, Outputs: outputs})
			continue
		}
		// Rounding may have led a thin shape to a neighbour with a far-off formula.
		linearPieces(ctx, net.Layers, inputs, shape, func(part Shape, outputs []Line) {
			s.Pieces = append(s.Pieces, Piece{Shape: part, Action: -1, Outputs: outputs})
		})
	}
}

// PieceAt returns a piece that holds the point, if the domain does.
func (s *Slice) PieceAt(p Vertex) (Piece, bool) {
	candidates := s.Pieces
	if s.cells != nil {
		candidates = nil
		for _, corner := range (Shape{{U: -1, V: -1}, {U: 1, V: -1}, {U: 1, V: 1}, {U: -1, V: 1}}) { // p may be on a grid line
			candidates = append(candidates, s.cells[s.cell(Vertex{U: p.U + corner.U*windowMargin, V: p.V + corner.V*windowMargin})]...)
		}
	}
	for _, piece := range candidates {
		if piece.Covers(p) {
			return piece, true
		}
	}
	return Piece{}, false
}
