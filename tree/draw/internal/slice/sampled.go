package slice

import (
	"cmp"
	"context"
	"math"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/network"
)

// A curved network has no regions to cut. It is evaluated at the corners of a grid of
// triangles, and taken as affine on each, so that a chart can draw them as pieces.

// The cells of the grid along each axis.
const (
	cellsOfPlane = 80
	cellsOfLine  = 640
)

// A sampler evaluates a function of the inputs once at each vertex.
type sampler struct {
	window Window
	inputs []Input // for their stops; may be nil
	of     func(x []float64) []float64
	values map[Vertex][]float64 // nil where the function is undefined
}

func newSampler(window Window, inputs []Input, of func(x []float64) []float64) *sampler {
	return &sampler{window, inputs, of, map[Vertex][]float64{}}
}

// Sample returns a slice of a curved network. Each piece has an action, or else the
// one given output after the final step.
func Sample(ctx context.Context, net *network.Network, view *View, output int) (*Slice, error) {
	inside, err := Inside(ctx, view.Domain, net, view.Window())
	if err != nil {
		return nil, err
	}
	raw := definedRaw(net)
	return sample(ctx, view, inside, func(x []float64) []float64 {
		y := raw(x)
		if y == nil || net.Final == network.Argmax {
			return y
		}
		net.Finish(y)
		return []float64{y[output]}
	}, net.Final == network.Argmax)
}

// sample interpolates a function on the domain, or if it chooses, finds which of its values is largest.
func sample(ctx context.Context, view *View, inside []Shape, of func(x []float64) []float64, chooses bool) (*Slice, error) {
	samples := newSampler(view.Window(), view.Inputs, of)
	s := &Slice{Window: view.Window(), Inside: inside, cells: map[[2]int][]Piece{}}
	add := func(piece Piece) {
		cell := s.cell(piece.Center())
		s.Pieces, s.cells[cell] = append(s.Pieces, piece), append(s.cells[cell], piece)
	}
	for _, shape := range inside {
		s.tiles(ctx, shape, 0, func(tile Shape) {
			if chooses {
				samples.actions(tile, func(part Shape, action int) { add(Piece{Shape: part, Action: action}) })
			} else {
				samples.interpolate(tile, func(part Shape, lines []Line) { add(Piece{Shape: part, Action: -1, Outputs: lines}) })
			}
		})
	}
	for _, y := range samples.values {
		if s.Samples++; y == nil {
			s.Undefined++
		}
	}
	return s, ctx.Err()
}

// definedRaw returns net.Raw, but gives nil where a root, logarithm or quotient is
// undefined, even one that the outputs hide.
func definedRaw(net *network.Network) func(x []float64) []float64 {
	f := expr.Of(net)
	if !slices.ContainsFunc(f.Nodes, func(n expr.Node) bool { return n.Kind != nil && unit.Partial(n.Kind) }) {
		return f.Raw
	}
	return func(x []float64) []float64 {
		for i, z := range f.Arguments(x) {
			if kind := f.Nodes[i].Kind; kind != nil && !kind.Defined(interval.Point(z)) {
				return nil
			}
		}
		return f.Raw(x)
	}
}

// sampledPieces is linearPieces for a curved network. Its grid is shifted, since a
// discrete input's values would be lost on the edges between tiles.
func sampledPieces(ctx context.Context, net *network.Network, window Window, shape Shape, visit func(Shape, []Line)) {
	samples := newSampler(window, nil, definedRaw(net))
	window.tiles(ctx, shape, 1/math.Pi, func(tile Shape) { samples.interpolate(tile, visit) })
}

func (w Window) cellsAcross() float64 {
	if len(w.Axes) == 1 {
		return cellsOfLine
	}
	return cellsOfPlane
}

// cell returns the place in the grid of a point, or of the nearest one in the window.
func (w Window) cell(p Vertex) (cell [2]int) {
	for k, share := range []float64{p.U, p.V}[:len(w.Axes)] {
		cell[k] = int(min(max(share*w.cellsAcross(), 0), w.cellsAcross()-1))
	}
	return cell
}

// tiles cuts a shape along the grid, which is shifted by a share of a cell.
func (w Window) tiles(ctx context.Context, shape Shape, shift float64, visit func(Shape)) {
	w.tilesOf(ctx, shape, int(w.cellsAcross()), shift, visit)
}

// tilesOf is tiles for a grid with so many cells along each axis.
func (w Window) tilesOf(ctx context.Context, shape Shape, cells int, shift float64, visit func(Shape)) {
	grid := make([]float64, cells-1)
	for i := range grid {
		grid[i] = (float64(i+1) + shift) / float64(cells)
	}
	each := func(tile Shape) {
		if ctx.Err() == nil {
			visit(tile)
		}
	}
	if len(w.Axes) == 1 {
		shape.Bands(func(p Vertex) float64 { return p.U }, grid, func(tile Shape, _ int) { each(tile) })
	} else {
		shape.Tiles(grid, each)
	}
}

// at returns the values at p, or nil if they are not all finite.
func (s *sampler) at(p Vertex) []float64 {
	const fineness = 1 << 40 // neighbours reach a corner that they share by different roundings
	key := Vertex{U: math.Round(p.U * fineness), V: math.Round(p.V * fineness)}
	if len(s.window.Axes) == 1 {
		key.V = 0
	}
	y, known := s.values[key]
	if !known {
		y = s.of(s.point(p))
		if slices.ContainsFunc(y, func(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }) {
			y = nil
		}
		s.values[key] = y
	}
	return y
}

// point returns the inputs at p. Rounding must not take one past its bounds, or off
// its stops, where the network may jump or be undefined.
func (s *sampler) point(p Vertex) []float64 {
	x := slices.Clone(s.window.Values)
	for k, axis := range s.window.Axes {
		width := axis.Upper - axis.Lower
		x[axis.Input] = min(max(axis.Lower+[2]float64{p.U, p.V}[k]*width, axis.Lower), axis.Upper)
		if s.inputs == nil {
			continue
		}
		for _, stop := range s.inputs[axis.Input].Stops {
			if value := finite(stop); math.Abs(value-x[axis.Input]) < 1e-9*width {
				x[axis.Input] = value
			}
		}
	}
	return x
}

// interpolate visits the triangles of a tile, each with lines through the values at its
// corners. It leaves out those at which the function is undefined.
func (s *sampler) interpolate(tile Shape, visit func(Shape, []Line)) {
	if tile.Thin() || len(s.window.Axes) == 1 {
		byPlace := func(p, q Vertex) int { return cmp.Or(cmp.Compare(p.U, q.U), cmp.Compare(p.V, q.V)) }
		from, to := slices.MinFunc(tile, byPlace), slices.MaxFunc(tile, byPlace)
		if len(s.window.Axes) == 1 {
			to.V = from.V
		}
		if lines := s.through(from, to, to); lines != nil {
			visit(tile, lines)
		}
		return
	}
	for i := 2; i < len(tile); i++ {
		if lines := s.through(tile[0], tile[i-1], tile[i]); lines != nil {
			visit(Shape{tile[0], tile[i-1], tile[i]}, lines)
		}
	}
}

// through returns the lines that agree with the samples at three vertices, or nil. If
// those span no area, the lines run from the first to the farther of the others.
func (s *sampler) through(origin, p, q Vertex) []Line {
	const flat = 1e-12
	atOrigin, atP, atQ := s.at(origin), s.at(p), s.at(q)
	if atOrigin == nil || atP == nil || atQ == nil {
		return nil
	}
	pu, pv, qu, qv := p.U-origin.U, p.V-origin.V, q.U-origin.U, q.V-origin.V
	if math.Hypot(pu, pv) < math.Hypot(qu, qv) {
		pu, pv, atP, qu, qv, atQ = qu, qv, atQ, pu, pv, atP
	}
	area, length := pu*qv-qu*pv, pu*pu+pv*pv
	lines := make([]Line, len(atOrigin))
	for i, y := range atOrigin {
		l, toP, toQ := &lines[i], atP[i]-y, atQ[i]-y
		if math.Abs(area) > flat {
			l.A, l.B = (toP*qv-toQ*pv)/area, (toQ*pu-toP*qu)/area
		} else if length > flat*flat {
			l.A, l.B = toP*pu/length, toP*pv/length
		}
		l.C = y - l.A*origin.U - l.B*origin.V
	}
	return lines
}

// actions divides a tile among the actions that are best at its corners.
func (s *sampler) actions(tile Shape, visit func(Shape, int)) {
	var winners []int
	defined := true
	for _, p := range tile {
		if scores := s.at(p); scores == nil {
			defined = false
		} else if best := slices.Index(scores, slices.Max(scores)); !slices.Contains(winners, best) {
			winners = append(winners, best)
		}
	}
	if defined && len(winners) == 1 {
		visit(tile, winners[0])
		return
	}
	s.interpolate(tile, func(triangle Shape, scores []Line) {
		for _, action := range winners {
			part := triangle
			for _, rival := range winners {
				first, second := scores[min(action, rival)], scores[max(action, rival)]
				lead := func(p Vertex) float64 { return second.At(p) - first.At(p) } // a tie goes to the first
				if ahead, _, behind := part.Cut(lead, false); action > rival {
					part = ahead
				} else if action < rival {
					part = behind
				}
			}
			if part != nil {
				visit(part, action)
			}
		}
	})
}
