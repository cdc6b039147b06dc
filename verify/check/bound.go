package check

// A merged leaf can hold far more regions than could be listed. This file bounds the
// network on a whole cell instead: a forward pass encloses every undecided unit, and a
// backward pass puts a line above each, which leaves one linear program. Where that
// proves nothing, the walk splits on a unit and tries again.

import (
	"math"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/treefile"
)

// With fewer undecided units than this before the outputs, splitting is cheaper.
const worthBounding = 3

// slopeChoices is how often the slopes of the concave terms are chosen.
const slopeChoices = 3

// A band says that the pre-activations of some units of a layer are within noise of
// their forms on the cell, and lie between low and high.
type band struct {
	units            []int
	forms            []cell.Affine // of all the layer's units; they have no exact values
	noise, low, high []float64     // likewise
	reach            float64       // at least (1 + |slope|)·|pre-activation| for these units
}

// A bounder holds the bands of one state, from its layer on.
type bounder struct {
	*walker
	state *state
	bands []band
}

// provesByBounds reports whether the leaf is proved on the whole cell.
func (w *walker) provesByBounds(p place, s *state) bool {
	last := len(w.model.Layers) - 1
	if p.Kind == treefile.FormulaLeaf {
		last = w.firstGate(p)
	}
	later := last - 1 - s.layer.index
	if later < 0 || later == 0 && len(s.pending) < worthBounding || len(w.cell.Shape().Rows)%(1+later) != 0 || !w.cell.Bounded() {
		return false
	}
	b := bounder{walker: w, state: s}
	if p.Kind == treefile.FormulaLeaf {
		return b.enclose(len(w.model.Layers)-3) && b.provesGates(p, last)
	}
	if !b.enclose(last - 1) {
		return false
	}
	for rival := range w.model.Outputs() {
		lead := make([]float64, w.model.Outputs())
		if lead[rival], lead[p.Index] = 1, -1; rival != p.Index && !b.negative(last, lead) {
			return false
		}
	}
	return true
}

// enclose finds the bands up to layer last, and reports whether they are finite.
func (b *bounder) enclose(last int) bool {
	m, s := b.model, b.state
	if last > s.layer.index {
		b.cell.Tighten()
	}
	current := band{units: s.pending, forms: s.layer.forms, noise: make([]float64, len(s.layer.forms))}
	for k := s.layer.index; ; k++ {
		b.measure(&current, m.Layers[k].Slopes)
		if b.bands = append(b.bands, current); k == last || !(current.reach <= math.MaxFloat64) || b.ctx.Err() != nil {
			return k == last && current.reach <= math.MaxFloat64
		}
		sums := slices.Clone(s.sums)
		if k > s.layer.index {
			sums = m.begin(sums, k+1)
		}
		current = m.relax(&current, sums, k+1)
	}
}

// measure sets the ranges of a band, by linear programs where the box leaves a sign open.
func (b *bounder) measure(a *band, slopes []float64) {
	a.low, a.high = make([]float64, len(a.forms)), make([]float64, len(a.forms))
	for _, i := range a.units {
		low, high := b.cell.BoxRange(&a.forms[i])
		if low-a.noise[i] < 0 && high+a.noise[i] > 0 {
			ceiling, _ := b.cell.Ceiling(cell.Row{Form: &a.forms[i]})
			high = min(high, ceiling)
		}
		if low-a.noise[i] < 0 && high+a.noise[i] > 0 {
			ceiling, _ := b.cell.Ceiling(cell.Row{Form: &a.forms[i], Negated: true})
			low = max(low, -ceiling)
		}
		spare := a.noise[i] + cell.Rounding(1)*(a.noise[i]+math.Abs(low)+math.Abs(high))
		a.low[i], a.high[i] = low-spare, high+spare
		a.reach = max(a.reach, (1+math.Abs(slopes[i]))*(math.Abs(a.low[i])+math.Abs(a.high[i])))
	}
}

// relax feeds a band to the sums of layer k, each unit as its chord's slope times its
// form plus the middle of the gap between the two, and returns that layer's band.
func (m *model) relax(a *band, sums []float64, k int) band {
	l := &m.Layers[k]
	next := band{units: make([]int, l.Out), noise: make([]float64, l.Out)}
	line := cell.Affine{Approximate: make([]float64, m.domain.Columns+1)}
	for _, j := range a.units {
		left, low, high := m.Layers[k-1].Slopes[j], a.low[j], a.high[j]
		slope := chordOf(left, 1, low, high)
		above, below := gapAbove(left, 1, low, high, slope), gapAbove(-left, -1, low, high, -slope)
		if slope == 0 && above == 0 && below == 0 {
			continue
		}
		for c, v := range a.forms[j].Approximate {
			line.Approximate[c] = slope * v
		}
		line.Approximate[m.domain.Columns] += (above - below) / 2
		line.Radius = math.Abs(slope)*a.forms[j].Error(cell.Rounding(2)) + cell.Tiny
		m.feed(sums, k, j, &line, 1)
		noise := math.Abs(slope)*a.noise[j] + (above+below)*(0.5+cell.Rounding(4)) + cell.Tiny
		addScaledMagnitudes(next.noise, noise, m.fanOut[k][j*l.Out:][:l.Out])
	}
	next.forms = m.formsOf(sums, k)
	for i := range next.units {
		next.units[i], next.noise[i] = i, next.noise[i]*(1+cell.Rounding(l.In+4))+cell.Tiny
	}
	return next
}

// chordOf returns the slope of z > 0 ? right·z : left·z from low to high.
func chordOf(left, right, low, high float64) float64 {
	switch {
	case low >= 0:
		return right
	case high <= 0:
		return left
	}
	return (right*high - left*low) / (high - low)
}

// gapAbove returns, but for two roundings, how far z > 0 ? right·z : left·z rises above
// slope·z from low to high, or 0 if it does not.
func gapAbove(left, right, low, high, slope float64) float64 {
	return max(0, (left-slope)*min(low, 0), (right-slope)*max(high, 0))
}

// negative reports whether Σ factor·pre-activation of layer k is proved to be negative.
// Any line gives a bound, so only the sums round, by a share of the size of their terms.
func (b *bounder) negative(k int, factors []float64) bool {
	m, first := b.model, b.state.layer.index
	var constant, size float64
	for ; ; k-- {
		l, a := &m.Layers[k], &b.bands[k-1-first]
		weights := make([]float64, l.In)
		for i, factor := range factors {
			if factor != 0 {
				size += math.Abs(factor) * (m.rowNorms[k][i]*a.reach + math.Abs(l.Bias[i]))
			}
		}
		size += cell.Tiny * a.reach // outweighs the weights that underflow
		for _, j := range a.units {
			for i, w := range m.fanOut[k][j*l.Out:][:l.Out] {
				weights[j] += factors[i] * w
			}
		}
		if k == first+1 {
			return b.staysBelow(factors, weights, -constant-size*cell.Rounding(3*m.first.Units()+m.Outputs()+16)-cell.Tiny)
		}
		for i, factor := range factors {
			constant += factor * l.Bias[i]
		}
		for j, right := range weights {
			left := right * m.Layers[k-1].Slopes[j]
			slope := chordOf(left, right, a.low[j], a.high[j])
			if left > right && a.high[j] > -a.low[j] { // concave, so any slope between its own will do
				slope = right
			} else if left > right {
				slope = left
			}
			weights[j], constant = slope, constant+gapAbove(left, right, a.low[j], a.high[j], slope)
		}
		factors = weights
	}
}

// staysBelow reports whether the state's sums times the factors, plus the values of its
// pending units times their weights, are proved to be less than the level.
func (b *bounder) staysBelow(factors, weights []float64, level float64) bool {
	a, k := &b.bands[0], b.state.layer.index
	own, slopes := b.model.Layers[k].Slopes, make([]float64, len(weights))
	decided := cell.Sum(factors, b.model.formsOf(b.state.sums, k+1))
	for _, j := range a.units {
		slopes[j] = chordOf(weights[j]*own[j], weights[j], a.low[j], a.high[j])
	}
	for choice := range slopeChoices {
		room := level
		for _, j := range a.units {
			room -= gapAbove(weights[j]*own[j], weights[j], a.low[j], a.high[j], slopes[j])
		}
		ceiling, peak := b.cell.Ceiling(cell.Row{Form: cell.Sum(slopes, a.forms, decided)})
		if ceiling < room {
			b.cell.Rounded++
			return true
		}
		// Move each concave term's slope towards the one that is exact at the peak.
		for _, j := range a.units {
			if left, best := weights[j]*own[j], weights[j]; left > best && a.low[j] < 0 && a.high[j] > 0 {
				z := valueAt(&a.forms[j], peak)
				if z < 0 {
					best = left
				}
				ceiling += (best - slopes[j]) * z
				slopes[j] += (best - slopes[j]) / float64(choice+1)
			}
		}
		if !(ceiling < room) {
			break
		}
	}
	return false
}

func valueAt(f *cell.Affine, point []float64) float64 {
	last := len(f.Approximate) - 1
	sum := f.Approximate[last]
	for c, a := range f.Approximate[:last] {
		sum += a * point[c]
	}
	return sum
}
