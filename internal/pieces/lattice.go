package pieces

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/lp"
)

// These limits affect speed only.
const (
	// Rows whose slopes are multiples of this often pass through whole points.
	coarseStep = 0x1p-10
	// A dive keeps its bounds as floats, which hold integers this large and a gap.
	largestWhole = 1 << 40
	// gap keeps a cut clear of the whole points, so that floats have an interior.
	gap = 0x1p-10
	// Each cut is a row, so a dive hands deeper boxes back for a fresh cell.
	maxDiveDepth = 48
)

// snap moves a row over integers alone to just before the first whole points
// that it allows. It then allows the same ones, none of them is a tie, and a
// strip that holds none is empty.
func (s *Search) snap(row linear.Row) linear.Row {
	n := s.space.Dim()
	if len(s.space.Integers) == 0 || slices.ContainsFunc(row.Form.Floats[:n], func(v float64) bool { return v/coarseStep != math.Floor(v/coarseStep) }) {
		return row
	}
	integers, divisor := row.Integers(), new(big.Int)
	for c := range n {
		if _, whole := slices.BinarySearch(s.space.Integers, c); integers[c].Sign() != 0 && !whole {
			return row
		}
		divisor.GCD(nil, nil, divisor, &integers[c])
	}
	if divisor.Sign() == 0 {
		return row
	}
	snapped := exact.Vector{Num: make([]big.Int, n+1), Den: big.NewInt(4)}
	constant := snapped.Num[n].Set(&integers[n])
	if row.Strict {
		constant.Sub(constant, big.NewInt(1))
	}
	constant.Lsh(constant.Div(constant, divisor), 2).Add(constant, big.NewInt(1))
	for c := range n {
		snapped.Num[c].Lsh(snapped.Num[c].Quo(&integers[c], divisor), 2)
	}
	return linear.Row{Form: linear.FromExact(snapped), Sign: 1}
}

// A dive looks for one whole point in a cell by cutting that same cell, which is
// far cheaper than a new cell for each range.
type dive struct {
	*Search
	box       box
	cell      *lp.Cell
	steps     []step
	low, high []float64 // of the integer coordinates, on the current branch
	point     []float64

	conflict []step // what ruled out the branches so far
	skipped  []box  // branches that are yet to be searched
	found    box
}

// newDive returns nil where the box is too large for floats.
func (s *Search) newDive(b box, cell *lp.Cell, steps, conflict []step) *dive {
	n := s.space.Dim()
	d := &dive{Search: s, box: b, cell: cell, steps: steps, conflict: conflict, low: make([]float64, n), high: make([]float64, n), point: make([]float64, n+1)}
	for _, c := range s.space.Integers {
		d.low[c], _ = b.lower[c].Float64()
		d.high[c], _ = b.upper[c].Float64()
		if max(-d.low[c], d.high[c]) > largestWhole {
			return nil
		}
	}
	d.point[n] = 1
	return d
}

// run returns the cell of a box in which every integer is fixed, or nil.
func (d *dive) run(depth int) *lp.Cell {
	if depth == maxDiveDepth || d.ctx.Err() != nil {
		d.skipped = append(d.skipped, d.boxOf(d.low, d.high))
		return nil
	}
	estimate := d.cell.Estimate()
	d.round(estimate)
	tightest, violated := d.tightest()
	c := d.culprit(tightest, estimate)
	if c < 0 || !violated {
		d.found = d.boxOf(d.point, d.point)
		cell, blockers := d.realize(d.found, d.steps)
		if cell != nil || c < 0 {
			d.conflict = union(d.conflict, blockers)
			return cell
		}
	}
	below := estimate[c] < d.point[c] && d.point[c] > d.low[c] || d.point[c] == d.high[c]
	last := d.point[c] // of the lower range
	if below {
		last--
	}
	for _, upper := range [...]bool{!below, below} {
		if cell := d.try(c, last, upper, depth); cell != nil {
			return cell
		}
	}
	return nil
}

// try searches where a coordinate is at most last, or else where it is greater.
func (d *dive) try(c int, last float64, upper bool, depth int) *lp.Cell {
	floats, bound, limit := make([]float64, len(d.point)), &d.high[c], last
	floats[c], floats[len(floats)-1] = -1, last+gap
	if !upper {
		bound, limit = &d.low[c], last+1
		floats[c], floats[len(floats)-1] = 1, gap-limit
	}
	if !d.cell.Push(linear.Lazy(floats, 0, func() exact.Vector { return exactly(floats) }), false) {
		for _, i := range d.cell.Blockers() {
			if i < len(d.steps) {
				d.conflict = union(d.conflict, d.steps[i:i+1])
			}
		}
		return nil
	}
	before := *bound
	*bound = limit
	cell := d.run(depth + 1)
	*bound = before
	d.cell.Pop()
	return cell
}

func exactly(floats []float64) exact.Vector {
	values := make([]exact.Dyadic, len(floats))
	for c, v := range floats {
		values[c].SetFloat(v)
	}
	return exact.DyadicVector(values)
}

// round moves the point to the estimate, with whole values in their ranges.
func (d *dive) round(estimate []float64) {
	copy(d.point, estimate)
	for _, c := range d.space.Integers {
		if d.point[c] = min(math.Round(estimate[c]), d.high[c]); !(d.point[c] >= d.low[c]) {
			d.point[c] = d.low[c]
		}
	}
}

// tightest returns the form of the row that seems worst at the point, if any.
func (d *dive) tightest() (f *linear.Form, violated bool) {
	least := math.Inf(1)
	for _, st := range d.steps {
		if distance := st.row.Sign * st.row.Form.Value(d.point) / st.row.Form.Slopes; distance < least {
			f, least = st.row.Form, distance
		}
	}
	return f, least < 0
}

// culprit returns the open integer whose rounding moved f most, or -1 if all are
// fixed. Any open one gives the same answers.
func (d *dive) culprit(f *linear.Form, estimate []float64) int {
	const leastMove = 0.05 // tells an integer that f mentions from one that it does not
	best, most := -1, 0.0
	for _, c := range d.space.Integers {
		move := 0.0
		if f != nil {
			move = math.Abs(f.Floats[c]) * (math.Abs(d.point[c]-estimate[c]) + leastMove)
		}
		if d.low[c] < d.high[c] && (best < 0 || move > most) {
			best, most = c, move
		}
	}
	return best
}

func (d *dive) boxOf(low, high []float64) box {
	b := d.box.clone()
	for _, c := range d.space.Integers {
		b.lower[c], b.upper[c] = new(big.Rat).SetInt64(int64(low[c])), new(big.Rat).SetInt64(int64(high[c]))
	}
	return b
}

// union adds steps to a conflict. It leaves out those that no clause could name.
func union(steps, more []step) []step {
	for _, st := range more {
		if (st.constraint != nil || st.scope > 0) && !slices.ContainsFunc(steps, func(other step) bool { return other.constraint == st.constraint && other.scope == st.scope }) {
			steps = append(steps, st)
		}
	}
	return steps
}
