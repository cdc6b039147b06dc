package bounds

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
)

// unitPreference, for each input that matters, weighs the estimated gain at a unit
// against that at an input. It did best from 5 to 30 inputs, where twice as much
// can take twice as long.
const unitPreference = 0.12

// Where more than fewInputs matter, that preference grows with their square, if a split at
// a unit narrows the others.
const fewInputs = 5

// curvePreference discounts the split of a hidden curve, which takes effect only through
// a large linear program. On tanh agents, it begins to win between 30 and 100 inputs.
const curvePreference = 0.2

// fewUnits have fewer patterns than halving would make boxes.
const fewUnits = 8

// A Brancher weighs what each split would take off the last bound. Halving an input
// narrows many units a little, and wins in few dimensions; splitting a unit tightens
// one a lot, and wins in many.
type Brancher struct {
	optimizer  *Optimizer
	inputGains []float64
	unitGains  []float64
}

// NewBrancher returns a brancher on the bound that o has last found.
func NewBrancher(o *Optimizer) *Brancher { return &Brancher{optimizer: o} }

// A Split halves an input if Input ≥ 0, and else cuts the argument of an open unit,
// counted as in Ranges. Both are negative if nothing is left to split.
type Split struct {
	Input, Unit int
	At          float64 // where to cut that argument
	Looseness   float64 // what all units together add to the bound
}

// Choose picks a split of box, a part of the node's. tie is the bound's, and stalled
// tells that halving has long closed no unit.
func (b *Brancher) Choose(box Box, tie, stalled bool) Split {
	o := b.optimizer
	b.blame(box)
	s, unitGain := Split{Input: -1, Unit: -1, Looseness: floats.Sum(b.unitGains)}, 0.0
	for u, gain := range b.unitGains {
		if value, argument := o.Involved(u); tie && o.unit(u).HasSides() && (value || argument) {
			gain++ // an exact answer needs these units closed, however little they add
		}
		if s.Unit >= 0 && gain <= unitGain {
			continue
		}
		if at, splits := b.splitPoint(u); splits {
			s.Unit, s.At, unitGain = u, at, gain
		}
	}
	if s.Unit < 0 {
		return s
	}
	if tie && o.unit(s.Unit).isHiddenCurve() && s.Looseness <= 8*o.noise {
		return Split{Input: -1, Unit: -1, Looseness: s.Looseness} // no split gets below rounding
	}
	// With no condition left to bound, only a smaller box can contradict the ranges
	// under which the conditions were proved.
	if len(o.binding) == 0 && o.system.Curved {
		s.Input = b.mostPulling(box)
		return s
	}
	// Along an edge on which the property is tight, halving never closes a unit. But a
	// hidden curve is never closed at all.
	if len(o.pairs) > 0 && !tie && !stalled {
		unitGain = 0
	} else if o.unit(s.Unit).isHiddenCurve() || o.system.Curved && !tie && b.hiddenCurvesGain() > s.Looseness/4 {
		unitGain *= curvePreference
	} else if tie || stalled || len(o.ranges) <= fewUnits {
		return s
	}
	mattering := floats.Sum(b.inputGains) / floats.Max(b.inputGains)
	if b.narrowsBySplits() {
		mattering *= max(1, mattering/fewInputs)
	}
	inputGain := unitGain * unitPreference * mattering
	for i, gain := range b.inputGains {
		if middle := box.At(i).Middle(); gain > inputGain && box.Lower[i] < middle && middle < box.Upper[i] {
			s.Input, inputGain = i, gain
		}
	}
	return s
}

// narrowsBySplits reports whether the bound comes from hinges that each split will narrow.
func (b *Brancher) narrowsBySplits() bool {
	s := b.optimizer.system
	return s.Inputs >= leastSplitInputs && !s.Curved && !s.paired
}

// hiddenCurvesGain returns what hidden curves and products add to the bound.
func (b *Brancher) hiddenCurvesGain() (sum float64) {
	for u, gain := range b.unitGains {
		if b.optimizer.unit(u).isHiddenCurve() {
			sum += gain
		}
	}
	return sum
}

// mostPulling returns the input that moves the open units most, or -1 if none can be halved.
func (b *Brancher) mostPulling(box Box) (input int) {
	input, most := -1, 0.0
	for i := range box.Lower {
		pull := 0.0
		for k := i; k < len(b.optimizer.pull); k += len(box.Lower) {
			pull += b.optimizer.pull[k] * (box.Upper[i] - box.Lower[i])
		}
		if middle := box.At(i).Middle(); pull > most && box.Lower[i] < middle && middle < box.Upper[i] {
			input, most = i, pull
		}
	}
	return input
}

// InputGains returns what the last Choose expected from halving each input.
func (b *Brancher) InputGains() []float64 { return b.inputGains }

func (b *Brancher) splitPoint(u int) (at float64, splits bool) {
	const finestFactor = 1e-7 // of its size; a product is then within about 1e-14 of a plane
	switch kind, z := b.optimizer.unit(u), b.optimizer.ranges[u].Interval; kind.Shape {
	case Kink, Jump:
		return 0, true
	case Curve:
		return kind.Kind.Split(z)
	default:
		return z.Middle(), z.Upper-z.Lower > finestFactor*max(z.Magnitude(), finestFactor)
	}
}

// blame shares out the looseness of the last bound: to each open unit what its own
// lines add, and that again to the inputs that move it.
func (b *Brancher) blame(box Box) {
	// A unit whose line passes through its kink adds nothing to the bound directly,
	// but it loosens the ranges of later units.
	const idleShare = 0.2
	o, inputs := b.optimizer, len(box.Lower)
	b.inputGains, b.unitGains = kernel.Zeros(b.inputGains, inputs), kernel.Zeros(b.unitGains, len(o.ranges))
	for k, p := range o.pairs {
		b.unitGains[p.first] = math.Abs(o.common[k]) * p.gap
		b.unitGains[p.second] = b.unitGains[p.first]
	}
	for u := range o.ranges {
		weight, loss := math.Abs(o.form[o.column(u)]), 0.0
		switch o.unit(u).Shape {
		case Kink:
			if loss = o.losses[u]; b.narrowsBySplits() {
				// A split then does most by narrowing the other units. So its worth goes by the
				// whole range, as if the kink lay in the middle.
				loss = max(0, o.form[o.column(u)]*(1-o.unit(u).Slope)) * o.ranges[u].Width() / 4
			}
			loss += idleShare * weight * o.bands[u].offsetGap
		case Jump, Curve:
			loss = 2 * weight * o.bands[u].offsetGap
		case Product:
			loss = weight * o.bands[u].offsetGap
		case Factor:
			loss = b.unitGains[u-1]
		}
		if o.unit(u).Shape == Product || o.unit(u).square {
			loss *= o.quadraticShare
		}
		loss += b.unitGains[u]
		b.unitGains[u] = loss
		pull, total := o.pull[u*inputs:][:inputs], tiny
		for i, p := range pull {
			total += p * (box.Upper[i] - box.Lower[i])
		}
		for i, p := range pull {
			b.inputGains[i] += loss / total * p * (box.Upper[i] - box.Lower[i])
		}
	}
}
