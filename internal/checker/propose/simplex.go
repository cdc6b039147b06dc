// Package propose searches for the certificates that package cell confirms.
// Nothing here is trusted: a fault can cost time or an answer, but it cannot
// make a wrong tree pass.
package propose

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// The tolerances apply to rows and edges of unit length. They steer the search
// and decide nothing.
const (
	flat     = 1e-10 // a smaller gain along an edge is taken for none
	parallel = 1e-11 // a row that an edge approaches more slowly does not block it
	closeBy  = 1e-11 // a value this small against its terms has no clear sign
	tieBreak = 1e-14 // extra slack, so that the steepest of tied rows blocks
	// A step that is cancellation times as long as the point that it leads to is
	// taken again, up to retakes times: enough for the whole range of float64.
	cancellation = 1e4
	retakes      = 32
	// far is how many times the usual size a point must be to lose too many digits.
	far = 1 << 20
	// poolFloats bounds the memory that the vertices of one polyhedron take.
	poolFloats = 1 << 17
)

// free marks an edge that no row holds, and so may be followed both ways.
const free = -1

// A Multiplier is the weight of one row in a certificate.
type Multiplier struct {
	Row    int
	Weight float64
}

// An Outcome tells how a climb ended.
type Outcome int

// The outcomes of a climb.
const (
	Reached Outcome = iota // the goal is clearly positive somewhere, or has no maximum
	Peaked                 // at the maximum, which Multipliers explain
	Lost                   // rounding or overflow got in the way, or the context ended
)

// A vertex is a point with a basis. Along edge j row tight[j] grows and the
// other tight rows stay as they are.
type vertex struct {
	point []float64 // ends in 1
	edges []float64
	tight []int
}

func (v *vertex) set(w *vertex) {
	copy(v.point, w.point)
	copy(v.edges, w.edges)
	copy(v.tight, w.tight)
}

// A Simplex is a stack of rows a·u + b ≥ 0 in floating point. It remembers the
// vertices that it has visited, and hands down those that a new row spares: most
// questions are answered by one of them, and the rest start from the best.
type Simplex struct {
	// Multipliers and Peak describe the last climb that Peaked: the goal plus
	// the weighted rows is about the constant Peak.
	Multipliers []Multiplier
	Peak        float64

	ctx      context.Context
	n        int
	rows     []float64 // n+1 entries each, scaled to unit length
	scales   []float64
	axes     []int // the one column that a row bounds, or -1
	levels   []level
	pool     []*vertex // those from top.first on lie in the polyhedron
	store    []*vertex // the first top.stored are in use
	top      level
	poolSize int
	goal     []float64
	gains    []float64
	scratch  *vertex
	last     *vertex // where the last climb ended
}

type level struct{ first, stored int }

// NewSimplex returns the whole space of n dimensions.
func NewSimplex(ctx context.Context, n int) *Simplex {
	s := &Simplex{ctx: ctx, n: n, goal: make([]float64, n+1), gains: make([]float64, n), poolSize: min(6*n+4, poolFloats/(n*n+1))}
	s.scratch = s.newVertex()
	s.scratch.point[n] = 1
	for j := range n {
		s.scratch.edges[j*n+j], s.scratch.tight[j] = 1, free
	}
	s.last = s.keep(s.scratch)
	return s
}

func (s *Simplex) newVertex() *vertex {
	floats := make([]float64, s.n+1+s.n*s.n)
	return &vertex{floats[:s.n+1], floats[s.n+1:], make([]int, s.n)}
}

// keep adds a copy of v to the pool.
func (s *Simplex) keep(v *vertex) *vertex {
	if s.top.stored == len(s.store) {
		s.store = append(s.store, s.newVertex())
	}
	kept := s.store[s.top.stored]
	s.top.stored++
	kept.set(v)
	s.pool = append(s.pool, kept)
	return kept
}

// Push adds the row sign·form ≥ 0. A form may lack trailing columns.
func (s *Simplex) Push(form []float64, sign float64) {
	s.Climb(form, sign, true)
	parent := s.pool[s.top.first:]
	s.levels = append(s.levels, s.top)
	s.top.first = len(s.pool)
	for _, v := range parent {
		if dot(s.goal, v.point) >= 0 {
			s.pool = append(s.pool, v)
		}
	}
	if len(s.pool) == s.top.first {
		s.keep(s.last)
	}
	scale := 1.0
	if length := norm(s.goal[:s.n]); length > 0 {
		scale = 1 / length
	}
	isSet := func(a float64) bool { return a != 0 }
	axis := slices.IndexFunc(s.goal[:s.n], isSet)
	if slices.ContainsFunc(s.goal[axis+1:s.n], isSet) {
		axis = -1
	}
	s.scales, s.axes = append(s.scales, scale), append(s.axes, axis)
	for _, a := range s.goal {
		s.rows = append(s.rows, a*scale)
	}
}

// Pop removes the last row.
func (s *Simplex) Pop() {
	m := len(s.levels) - 1
	s.pool = s.pool[:s.top.first]
	s.top, s.levels = s.levels[m], s.levels[:m]
	s.rows, s.scales, s.axes = s.rows[:m*(s.n+1)], s.scales[:m], s.axes[:m]
}

// Climb maximises sign·form. If early is set, it stops at the first point where
// that is clearly positive.
func (s *Simplex) Climb(form []float64, sign float64, early bool) Outcome {
	width := len(form) - 1
	clear(s.goal[width:])
	for k, a := range form[:width] {
		s.goal[k] = sign * a
	}
	s.goal[s.n] = sign * form[width]
	best := math.Inf(-1)
	s.last = s.pool[s.top.first]
	for _, v := range s.pool[s.top.first:] {
		if value := dot(s.goal, v.point); value > best {
			best, s.last = value, v
			if early && value > 0 && s.reached() {
				return Reached
			}
		}
	}
	outcome := s.walk(early)
	if s.last == s.scratch && outcome != Lost && (early || norm(s.last.point) < far) && len(s.pool)-s.top.first < s.poolSize {
		s.keep(s.last)
	}
	return outcome
}

func (s *Simplex) reached() bool {
	value, terms := 0.0, 0.0
	for k, x := range s.last.point {
		value += s.goal[k] * x
		terms += math.Abs(s.goal[k] * x)
	}
	return value > closeBy*terms
}

// walk follows the steepest edges from s.last.
func (s *Simplex) walk(early bool) Outcome {
	length := norm(s.goal[:s.n])
	if !(length <= math.MaxFloat64) {
		return Lost
	}
	for j := range s.gains {
		s.gains[j] = dot(s.edge(j), s.goal)
	}
	for range 50 + 10*s.n + len(s.scales) {
		j := s.steepest(flat * length)
		if j < 0 {
			s.explain()
			return Peaked
		}
		if s.ctx.Err() != nil {
			return Lost
		}
		if s.last != s.scratch {
			s.scratch.set(s.last)
			s.last = s.scratch
		}
		// Far vertices are imprecise, so an early stop goes no farther than it must.
		enough, limit := 1+2*math.Abs(dot(s.goal, s.last.point)/s.gains[j]), math.Inf(1)
		if early {
			limit = cancellation * (enough + norm(s.last.point))
		}
		if !s.follow(j, s.gains[j] < 0, limit) {
			addScaled(s.last.point, enough, s.edge(j))
			s.last.tight[j] = free
			return Reached
		}
		if early && s.reached() {
			return Reached
		}
	}
	return Lost
}

// steepest returns the edge that gains most, or -1 if none gains above least.
func (s *Simplex) steepest(least float64) int {
	best := -1
	for j, row := range s.last.tight {
		gain := s.gains[j]
		if row == free {
			gain = math.Abs(gain)
		}
		if gain > least {
			best, least = j, gain
		}
	}
	return best
}

// follow moves along edge j up to the first row, and reports whether there is one
// within the limit.
func (s *Simplex) follow(j int, backwards bool, limit float64) bool {
	v, edge := s.last, s.edge(j)
	if backwards {
		scaleBy(edge, -1)
	}
	blocker, slack, rate := s.block(edge, 0)
	if blocker == free || slack > limit*rate {
		return false
	}
	// Coming in from far away leaves few true digits, so the step is taken again.
	for range retakes {
		addScaled(v.point, slack/rate, edge)
		if !(math.Abs(slack/rate) > cancellation*norm(v.point)) {
			break
		}
		s.snap(j)
		if blocker, slack, rate = s.block(edge, math.Inf(-1)); blocker == free {
			return false
		}
	}
	v.tight[j] = blocker
	for k := range s.n {
		if other := s.edge(k); k != j {
			if along := s.slope(blocker, other); along != 0 {
				addScaled(other, along/rate, edge)
				scaleBy(other, 1/norm(other))
				s.gains[k] = dot(other, s.goal)
			}
		}
	}
	scaleBy(edge, -1)
	s.gains[j] = dot(edge, s.goal)
	return true
}

// block returns the first row along an edge, with its slack, taken as no less
// than least, and the rate at which the edge uses that up.
func (s *Simplex) block(edge []float64, least float64) (blocker int, slack, rate float64) {
	blocker, slack = free, 1
	for i := range s.scales {
		if r := -s.slope(i, edge); r > parallel {
			if d := max(s.slope(i, s.last.point[:s.n])+s.row(i)[s.n], least); (d+tieBreak)*rate < (slack+tieBreak)*r {
				blocker, slack, rate = i, d, r
			}
		}
	}
	return blocker, slack, rate
}

// snap puts the point back on its tight rows, but for that of edge j.
func (s *Simplex) snap(j int) {
	for k, i := range s.last.tight {
		if i != free && k != j {
			addScaled(s.last.point, -dot(s.row(i), s.last.point)/dot(s.edge(k), s.row(i)), s.edge(k))
		}
	}
}

// explain turns the loss along each edge into the multiplier of its row.
func (s *Simplex) explain() {
	s.Peak = dot(s.goal, s.last.point)
	s.Multipliers = s.Multipliers[:0]
	for j, i := range s.last.tight {
		if i != free && s.gains[j] < 0 {
			s.Multipliers = append(s.Multipliers, Multiplier{i, -s.gains[j] * s.scales[i] / s.slope(i, s.edge(j))})
		}
	}
}

// Basis returns the rows that are tight where the last climb ended: those that
// hold the goal back, and the others.
func (s *Simplex) Basis() (binding, others []int) {
	least := flat * norm(s.goal[:s.n])
	for j, i := range s.last.tight {
		switch {
		case i == free:
		case dot(s.edge(j), s.goal) < -least:
			binding = append(binding, i)
		default:
			others = append(others, i)
		}
	}
	return binding, others
}

// Gauge returns a form that is at least twice max(1, |u₁|, |u₂|, ...) on the
// polyhedron, or nil if that has no vertex. Every point is a vertex plus some
// way along each edge, and the slack of the edge's row tells how far.
func (s *Simplex) Gauge() []float64 {
	s.scratch.set(slices.MinFunc(s.pool[s.top.first:], func(v, w *vertex) int { return cmp.Compare(norm(v.point), norm(w.point)) }))
	s.last = s.scratch
	for j, i := range s.last.tight {
		if limit := far * norm(s.last.point); i == free && !s.follow(j, false, limit) && !s.follow(j, true, limit) {
			return nil
		}
	}
	gauge := make([]float64, s.n+1)
	gauge[s.n] = 2 * norm(s.last.point)
	for j, i := range s.last.tight {
		addScaled(gauge, 2/dot(s.edge(j), s.row(i)), s.row(i))
	}
	if !(norm(gauge) <= math.MaxFloat64) {
		return nil
	}
	return gauge
}

// Last returns the point where the last climb ended.
func (s *Simplex) Last() []float64 { return slices.Clone(s.last.point[:s.n]) }

// Sample returns a point of the polyhedron, which ends in 1.
func (s *Simplex) Sample() []float64 {
	mean := make([]float64, s.n+1)
	for _, v := range s.pool[s.top.first:] {
		addScaled(mean, 1, v.point)
	}
	scaleBy(mean, 1/mean[s.n])
	return mean
}

// Interior is like Sample, but keeps clear of every row that it can.
func (s *Simplex) Interior() []float64 {
	mean := s.Sample()
	for i := range s.scales {
		if dot(s.row(i), mean) > closeBy*norm(mean) {
			continue
		}
		s.Climb(s.row(i), 1, true)
		addScaled(mean, 1, s.last.point)
	}
	scaleBy(mean, 1/mean[s.n])
	return mean
}

// slope returns how fast row i grows in a direction.
func (s *Simplex) slope(i int, direction []float64) float64 {
	row := s.rows[i*(s.n+1):]
	if k := s.axes[i]; k >= 0 {
		return row[k] * direction[k]
	}
	return dot(direction, row)
}

func (s *Simplex) row(i int) []float64  { return s.rows[i*(s.n+1):][:s.n+1] }
func (s *Simplex) edge(j int) []float64 { return s.last.edges[j*s.n:][:s.n] }

// dot ignores the entries of b beyond those of a.
func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for k, x := range a {
		sum += x * b[k]
	}
	return sum
}

func norm(a []float64) (sum float64) {
	for _, x := range a {
		sum += math.Abs(x)
	}
	return sum
}

func addScaled(sum []float64, factor float64, a []float64) {
	sum = sum[:len(a)]
	for k, x := range a {
		sum[k] += factor * x
	}
}

func scaleBy(a []float64, factor float64) {
	for k := range a {
		a[k] *= factor
	}
}
