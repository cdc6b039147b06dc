package search

import (
	"context"
	"math"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/circuit"
	"eqtree/internal/kernel"
	"eqtree/internal/linear"
	"eqtree/internal/parallel"
)

const pointsPerBatch = 256

// A screen runs batches of a listing's points through the function in floats, with one error bound
// for each column, and drops those at which the formula is surely false.
type screen struct {
	*listing
	box        bounds.Box
	transposed []kernel.Matrix // the weights of each stratum
	required   []requirement
	columns    map[int]int   // of the atoms that are conditions
	limitOf    map[int]limit // and of the others
}

// A requirement says that sign times a column must not be negative.
type requirement struct {
	column int
	sign   float64
}

// A batch is one worker's scratch space.
type batch struct {
	*screen
	values        kernel.Matrix // for each point the columns, and then the conditions
	sizes, errors []float64     // bound each float's magnitude, and its distance from the truth
	point, row    []float64
	evaluator     *circuit.Evaluator
}

// A catch is what is left of a batch.
type catch struct {
	entries []int
	best    int     // the one that has most room,
	room    float64 // in the least of the required conditions
}

// sift returns the entries that may be solutions, the one with most room first. So a
// search for ever better points takes one step.
func (l *listing) sift(ctx context.Context, box bounds.Box, workers int) (entries []int) {
	s, batches := l.newScreen(box), make([]*batch, max(workers, 1))
	catches := make([]catch, (l.grid.Len()+pointsPerBatch-1)/pointsPerBatch)
	parallel.For(len(batches), len(catches), func(turn parallel.Task) bool {
		if batches[turn.Worker] == nil {
			batches[turn.Worker] = s.newBatch()
		}
		first := turn.Index * pointsPerBatch
		catches[turn.Index] = batches[turn.Worker].sift(first, min(pointsPerBatch, l.grid.Len()-first))
		return ctx.Err() == nil
	})
	best, room := 0, math.Inf(-1)
	for _, c := range catches {
		if len(c.entries) > 0 && c.room > room {
			best, room = len(entries)+c.best, c.room
		}
		entries = append(entries, c.entries...)
	}
	if len(entries) > 0 {
		entries[0], entries[best] = entries[best], entries[0]
	}
	return entries
}

func (l *listing) newScreen(box bounds.Box) *screen {
	s := &screen{listing: l, box: box, columns: map[int]int{}, limitOf: map[int]limit{}}
	for _, stratum := range l.layout().strata {
		var m kernel.Matrix
		m.Reset(stratum.to-stratum.from, kernel.Stride(len(stratum.bias)))
		for i := range stratum.bias {
			for j, weight := range stratum.row(i) {
				m.Row(j)[i] = weight
			}
		}
		s.transposed = append(s.transposed, m)
	}
	truth := l.logic.Start(l.goal)
	l.logic.NewPropagator().Propagate(truth)
	for k, atom := range l.conditions {
		if s.columns[atom] = l.function.Columns() + k; truth[circuit.LiteralOf(atom, true)] {
			s.required = append(s.required, requirement{s.columns[atom], 1})
		} else if truth.Known(atom) {
			s.required = append(s.required, requirement{s.columns[atom], -1})
		}
	}
	for _, limit := range l.limits {
		s.limitOf[limit.node] = limit
	}
	return s
}

func (s *screen) newBatch() *batch {
	columns := s.function.Columns() + len(s.conditions)
	b := &batch{screen: s, sizes: make([]float64, columns), errors: make([]float64, columns), point: make([]float64, s.space.Dim()+1)}
	b.values.Reset(pointsPerBatch, columns+kernel.Block)
	b.point[s.space.Dim()], b.evaluator = 1, s.logic.NewEvaluator(b.truth)
	return b
}

func (b *batch) sift(first, count int) (c catch) {
	b.load(first, count)
	for k := range b.transposed {
		b.apply(k, count)
	}
	for p := range count {
		b.row = b.values.Row(p)
		if slices.ContainsFunc(b.required, func(d requirement) bool { return d.sign*b.row[d.column] < -b.errors[d.column] }) {
			continue
		}
		if len(b.required) < len(b.conditions) { // the listing has seen to the rest
			if b.evaluator.Reset(); b.evaluator.Truth(b.goal) == circuit.No {
				continue
			}
		}
		room := math.MaxFloat64
		for _, d := range b.required {
			if b.soft[d.column-b.function.Columns()] {
				room = min(room, d.sign*b.row[d.column])
			}
		}
		if len(c.entries) == 0 || room > c.room {
			c.best, c.room = len(c.entries), room
		}
		c.entries = append(c.entries, first+p)
	}
	return c
}

// load sets the free variables. A threshold is its lower end, in error by its width.
func (b *batch) load(first, count int) {
	reach := make([]float64, len(b.point))
	for p := range count {
		b.grid.Floats(first+p, b.point)
		for c, x := range b.point {
			if x = math.Abs(x); x > reach[c] {
				reach[c] = x
			}
		}
		row := b.values.Row(p)
		for i, summands := range b.summands {
			if row[i] = 0; b.forms[i].Den == nil {
				row[i] = b.box.Lower[i]
			}
			for _, s := range summands {
				row[i] += s.Weight * b.point[s.Column]
			}
		}
	}
	for i, summands := range b.summands {
		size, inherited := 0.0, 0.0
		if b.forms[i].Den == nil {
			size, inherited = math.Abs(b.box.Lower[i]), b.box.Upper[i]-b.box.Lower[i]
		}
		for _, s := range summands { // either factor may have underflowed
			size, inherited = size+math.Abs(s.Weight)*reach[s.Column], inherited+(math.Abs(s.Weight)+reach[s.Column])*linear.Tiny
		}
		b.bound(i, size, inherited, len(summands), 1)
	}
}

// bound records what holds for gain times a sum of so many terms. Their magnitudes add up to
// size, and their errors to inherited.
func (b *batch) bound(column int, size, inherited float64, terms int, gain float64) {
	b.sizes[column] = gain * size * linear.Inflate
	b.errors[column] = gain * (inherited + size*linear.Rounding(terms+2) + linear.Tiny) * linear.Inflate
	if !(b.sizes[column] < math.MaxFloat64/4) {
		b.errors[column] = math.Inf(1)
	}
}

// apply evaluates a stratum. A hinge moves by at most its steeper slope times its argument's
// error, whichever side that is on.
func (b *batch) apply(k, count int) {
	s := &b.layout().strata[k]
	first, slopes := len(b.free)+s.first, slices.Repeat([]float64{1}, len(s.bias))
	for i, bias := range s.bias {
		if s.kinked != nil {
			slopes[i] = b.system.Units[s.first+i].Slope
		}
		size, inherited := math.Abs(bias), 0.0
		for j, weight := range s.row(i) {
			size, inherited = size+math.Abs(weight)*b.sizes[s.from+j], inherited+math.Abs(weight)*b.errors[s.from+j]
		}
		b.bound(first+i, size, inherited, s.to-s.from, max(1, math.Abs(slopes[i])))
	}
	for p := range count {
		copy(b.values.Row(p)[first:], s.bias)
	}
	kernel.MulAdd(b.values.At(0, first), b.values.At(0, s.from), b.transposed[k], count, s.to-s.from, b.transposed[k].Stride)
	for p := range count {
		row := b.values.Row(p)[first:][:len(slopes)]
		for i, z := range row {
			row[i] = z * [2]float64{1, slopes[i]}[math.Float64bits(z)>>63] // the sign is a coin toss, so no branch
		}
	}
}

func (b *batch) truth(leaf int) circuit.Truth {
	var value, doubt float64
	if column, ok := b.columns[leaf]; ok {
		value, doubt = b.row[column], b.errors[column]
	} else if l, ok := b.limitOf[leaf]; ok {
		value, doubt = l.sign*b.row[l.input]-l.threshold, 2*(b.errors[l.input]+math.Abs(l.threshold)*linear.Epsilon)
	}
	if math.Abs(value) > doubt {
		return circuit.TruthOf(value > 0)
	}
	return circuit.Open
}
