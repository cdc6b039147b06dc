package check

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"eqtree/internal/checker/cases"
	"eqtree/internal/checker/cell"
	"eqtree/internal/exact"
	"eqtree/internal/treefile"
)

// These limits affect speed only.
const (
	mostPoints, mostPointFloats = 1 << 20, 1 << 24
	// The points of a few long ranges behave like a convex set, and so do their slices.
	mostDensePoints, denseColumns    = 1 << 16, 3
	fewSlices, mostSlices, fewValues = 256, 1 << 14, 16
)

// gridOf returns the values of the discrete inputs, if it pays to take them one by one.
func gridOf(ctx context.Context, d *cases.Domain) *cases.Grid {
	limit := min(mostPoints, mostPointFloats/(d.Columns+1))
	if d.Columns <= denseColumns+1 {
		limit = mostDensePoints << (2 * max(0, d.Columns-denseColumns))
	}
	g := d.Grid(ctx, limit)
	switch {
	case g == nil:
	case g.Inputs == d.Columns && (d.Columns > denseColumns || d.IsOnInputs()): // else many points may each need a search
		return g
	case g.Inputs < d.Columns && (g.Len() <= fewSlices || float64(g.Len()) <= min(mostSlices, math.Pow(fewValues, float64(g.Inputs)))):
		return g
	}
	return nil
}

// A sieve is the proof on a finite domain. It walks the tree as on a cell, with the list of
// the points that meet the path in the cell's place.
type sieve struct {
	*walker
	grid    *cases.Grid
	columns []float64 // of each point, rounded to nearest
	reach   float64   // at least 1 and their magnitudes
}

func (r *run) provePoints(ctx context.Context, root treefile.Ref, m *model, grid *cases.Grid) error {
	n := m.domain.Columns
	v := &sieve{walker: &walker{run: r, ctx: ctx, model: m}, grid: grid, columns: make([]float64, n*grid.Len()), reach: 1}
	for i := range grid.Len() {
		grid.Rounded(i, v.columns[i*n:])
	}
	for _, x := range v.columns {
		v.reach = max(v.reach, math.Abs(x))
	}
	s := m.firstState()
	err := v.visit(root, &s, rand.New(rand.NewPCG(1, 2)).Perm(grid.Len())) // mixed, so that both signs of a form show early
	r.add(tally{Regions: v.regions})
	return err
}

// signs returns a function that gives the sign of f at a point. Beside the sum's own
// roundings, the margin covers that of each column.
func (v *sieve) signs(f *cell.Affine) func(point int) int {
	n := v.model.domain.Columns
	rounding := cell.Rounding(n + 4)
	margin := f.Error(rounding) * v.reach * (1 + rounding)
	return func(point int) int {
		value := f.Approximate[n]
		for k, x := range v.columns[point*n:][:n] {
			value += f.Approximate[k] * x
		}
		if size := math.Abs(value); size > margin && size <= math.MaxFloat64 {
			return int(math.Copysign(1, value))
		}
		return f.Exact().Eval(v.grid.Point(point)).Sign()
	}
}

// oneSign is cell.Sign on some points.
func (v *sieve) oneSign(f *cell.Affine, points []int) int {
	sign, seen := v.signs(f), 0
	for _, point := range points {
		if s := sign(point); s*seen < 0 {
			return 0
		} else if s != 0 {
			seen = s
		}
	}
	return cmp.Or(seen, -1)
}

// partition moves the points at which a row holds to the front, and counts them.
func (v *sieve) partition(row cell.Row, points []int) (count int) {
	sign := v.signs(row.Form)
	for i, point := range points {
		if row.HoldsAt(sign(point)) {
			points[i], points[count] = points[count], point
			count++
		}
	}
	return count
}

// visit proves the subtree at ref on the points. It may change s, and their order.
func (v *sieve) visit(ref treefile.Ref, s *state, points []int) error {
	if err := v.ctx.Err(); err != nil || len(points) == 0 || v.hasFailedBefore(ref) {
		return err
	}
	node, err := v.nodes.Node(ref)
	if err != nil {
		return err
	}
	for !s.layer.isLast() {
		if s.sift(v.ctx, func(f *cell.Affine) int { return v.oneSign(f, points) }); len(s.pending) > 0 {
			break
		}
		s.enter(v.model.finish(s.sums, s.layer, s.signs))
	}
	then, otherwise := ref, ref
	var rule *cell.Affine
	switch {
	case !node.IsLeaf():
		then, otherwise, rule = node.Then, node.Else, s.layer.under(ref.Signs, v.model.layerOf(node.Label)).form(node.Label)
	case len(s.pending) > 0:
		rule = &s.layer.forms[s.pending[0]]
	default:
		return v.compare(place{ref, node}, s.layer, points)
	}
	count, copied := v.partition(cell.Positive(rule), points), v.borrow(s)
	err = v.visit(then, copied, points[:count])
	if v.spare = append(v.spare, copied); err != nil {
		return err
	}
	return v.visit(otherwise, s, points[count:])
}

// compare proves a leaf on points where the network's raw outputs are those of l.
func (v *sieve) compare(p place, l *layer, points []int) error {
	v.countRegion()
	if !v.inhabited.Load() && slices.ContainsFunc(points, func(point int) bool { witness, _ := v.find(point, l); return witness != nil }) {
		v.inhabited.Store(true)
	}
	for i := range l.forms {
		for _, row := range v.objections(p, l, i) {
			count := v.partition(row, points)
			for _, point := range points[:count] {
				if witness, empty := v.find(point, l); !empty {
					return v.fail(p.Ref, witness)
				}
			}
			points = points[count:] // those are not in the domain
		}
	}
	return nil
}

// find is cases.Search.Find for one point.
func (v *sieve) find(point int, l *layer) (witness *cases.Witness, empty bool) {
	if v.ctx.Err() != nil {
		return nil, false
	}
	outputs := make([]cell.Affine, len(l.forms))
	for i := range outputs {
		outputs[i].Source, outputs[i].Index = valuesAt{l, v.grid.Point(point)}, i
	}
	d := v.grid.Slice(point)
	return d.NewSearch(v.ctx).Find(d.Hull, outputs)
}

// valuesAt derives a layer's forms at a point, as constants.
type valuesAt struct {
	*layer
	point []*big.Rat
}

func (a valuesAt) Derive(i int) exact.Vector {
	return exact.NewVector([]*big.Rat{a.forms[i].Exact().Eval(a.point)})
}
