package flow

import (
	"math"

	"eqtree/internal/interval"
	"eqtree/internal/zonotope"
)

// This file is a validated integrator. Over a substep of length h, each state is its Taylor
// polynomial in time, whose coefficients are forms, and a remainder:
//
//	x(t) ∈ Σ xₖ·tᵏ + xₚ(E)·tᵖ,   k < p,   0 ≤ t ≤ h,
//
// where xₚ(E) encloses coefficient p over a box E. That holds while the run stays in E. So if
// the right side lies strictly inside E, no run can leave E, and it holds throughout (Corliss
// and Rihm). At a kink or a jump there is no series, and x(t) ∈ x₀ + t·f(X) serves, for a set X
// that holds the substep. That covers every solution in Filippov's sense.

// An integrator is the scratch space for the flow between two steps.
type integrator struct {
	forming, bounding *series // on the set at the start of the substep, and on E
	looking           *evaluator
	tests             []int // the conditions that are held, and their truths
	held              []truth
	switches          []int // those of them that the rates depend on

	origin      []value // the carried nodes at the start of the substep
	polynomials [][]zonotope.Form
	tolerances  []float64
	enclosure   []value
	excess      float64 // of the last remainder over its tolerance
}

// A substep may add this share of a state's radius in each period, or at a kink in itself.
const smoothShare, roughShare = 1e-3, 1e-2

// moves reports whether carried node k does. A state that does not is already at its next value.
func (s *Stepper) moves(k int) bool {
	return k < len(s.States) && s.States[k].Flows || k >= len(s.States) && s.carried[k] == s.Clock
}

// load gives an evaluator the carried nodes.
func (s *Stepper) load(e *evaluator, values []value) {
	e.begin()
	for k, id := range s.carried {
		if k >= len(s.States) || s.moves(k) {
			e.set(id, values[k])
		}
	}
	for k, id := range s.tests {
		if s.held[k] != maybe {
			e.setTruth(id, s.held[k])
		}
	}
}

// flow takes the carried nodes through a period, and updates their ranges. It returns nil on a
// failure, and if the claim is met on the way.
func (s *Stepper) flow(step int, set *zonotope.Set, ranges []interval.Interval) (*zonotope.Set, Outcome) {
	const mostSubsteps = 1 << 13
	for len(s.polynomials) < len(ranges) {
		s.polynomials, s.tolerances = append(s.polynomials, nil), append(s.tolerances, 0)
	}
	from, to, watched := s.Claim.Span(step)
	for at, h, substeps := 0.0, 1.0, 0; at < 1; substeps++ {
		if outcome := s.Check(set); outcome != Fine {
			return nil, outcome
		} else if substeps == mostSubsteps {
			return nil, Stiff
		}
		s.space.Reset(set)
		s.origin = s.origin[:0]
		for k, values := range ranges {
			s.origin = append(s.origin, value{set.Forms[k], values})
		}
		for h *= 2; h > 1-at; { // a power of two keeps the time exact
			h /= 2
		}
		var outcome Outcome
		if h, outcome = s.substep(h); outcome != Fine {
			return nil, outcome
		}
		if watched && from.Lower <= at+h && at <= to.Upper {
			if over, outcome := s.watch(at, h, from, to); over {
				return nil, outcome
			}
		}
		if at += h; step == s.Claim.To.Step && at >= to.Upper {
			return nil, s.unless(!s.Claim.Eventually, s.Claim.Condition)
		}
		s.forms = s.forms[:0]
		for k := range ranges {
			v := s.stateAt(k, interval.Point(h))
			s.forms, ranges[k] = append(s.forms, v.Form), v.Interval
		}
		if at == 1 {
			s.forms = s.forms[:len(s.States)]
		}
		if set = s.space.Keep(s.forms); at < 1 && set.Symbols() > 2*s.mostSymbols() {
			set = s.space.Reduce(set, s.mostSymbols())
		}
	}
	return set, Fine
}

// stateAt encloses a carried node over some times of the substep, by Horner's rule.
func (s *Stepper) stateAt(k int, times interval.Interval) value {
	over := ball(times)
	return s.stateOver(k, &over)
}

func (s *Stepper) stateOver(k int, t *value) value {
	origin, coefficients := s.origin[k], s.polynomials[k]
	if !s.moves(k) {
		return origin
	}
	rate := coefficients[len(coefficients)-1]
	for order := len(coefficients) - 2; ; order-- {
		sum := s.space.Sum(0)
		if sum.AddProduct(1, &t.Form, &rate); order < 0 {
			sum.Add(1, &origin.Form)
			return newValue(sum.Form(), origin.TightPlus(t.TightTimes(rate.Range())))
		}
		sum.Add(1, &coefficients[order])
		rate = sum.Form()
	}
}

// substep finds the polynomials, from order 1 on, for the longest time up to h that it can.
func (s *Stepper) substep(h float64) (float64, Outcome) {
	const shortest = 0x1p-36
	s.load(s.forming.evaluator, s.origin)
	s.forming.rough = false
	for k, id := range s.carried {
		if s.moves(k) {
			x, rate := &s.origin[k].Form, s.forming.coefficient(id, 1)
			s.tolerances[k] = smoothShare*(x.Radius()+h*rate.Radius()) + rate.Slack/8 + s.Precision*(x.Size()+h*rate.Size()) + 1e-4*s.Precision*s.Precision
		}
	}
	if s.forming.undefined {
		return 0, Undefined
	}
	for ; h >= shortest; h /= 2 {
		order := s.order(h)
		if order > 0 && (s.smoothly(h, order) || s.isNearMiss(order) && s.smoothly(h, order+2)) {
			return h, Fine
		}
		if (s.forming.rough || s.forming.undefined || order > 0 && (s.bounding.rough || s.bounding.undefined)) && s.roughly(h) {
			return h, Fine
		}
	}
	if s.bounding.undefined {
		return 0, Undefined
	}
	return 0, Stiff
}

// order returns the least for which the remainder promises to be small enough, or else 0.
// The remainder's width is about its term's size at most, and far less for a narrow E.
func (s *Stepper) order(h float64) int {
	most := min(mostOrder, 4-int(math.Log10(s.Precision)))
	for order, power := 2, h; order <= most; order, power = order+1, power*h {
		small := true
		for k := 0; k < len(s.carried) && small; k++ {
			small = !s.moves(k) || s.forming.coefficient(s.carried[k], order).Size()*power <= s.tolerances[k]
		}
		if s.forming.rough || s.forming.undefined {
			break
		} else if small {
			return order
		}
	}
	return 0
}

// isNearMiss reports whether a longer polynomial may succeed where that order has just failed.
func (s *Stepper) isNearMiss(order int) bool {
	return order+2 <= mostOrder && !s.bounding.rough && !s.bounding.undefined && s.excess < 64
}

// smoothly tries the polynomial with a remainder of that order.
func (s *Stepper) smoothly(h float64, order int) bool {
	for k, id := range s.carried {
		s.polynomials[k] = s.polynomials[k][:0]
		for j := 1; j <= order && s.moves(k); j++ {
			s.polynomials[k] = append(s.polynomials[k], *s.forming.coefficient(id, j))
		}
	}
	s.Work += int64(len(s.Nodes) * order * (4 + order) / 60)
	if s.excess = math.Inf(1); s.forming.rough || s.forming.undefined || !s.enclose(h, order) {
		return false
	}
	s.excess = 0
	for k := range s.carried {
		if s.moves(k) {
			s.excess = max(s.excess, s.polynomials[k][order-1].Slack*math.Pow(h, float64(order-1))/(4*s.tolerances[k]))
		}
	}
	return s.excess <= 1
}

// enclose guesses E from the polynomials, puts the remainder over E in place of their last
// coefficients, and reports whether they then stay inside E.
func (s *Stepper) enclose(h float64, order int) bool {
	for try := range 3 {
		s.enclosure = s.enclosure[:0]
		for k := range s.carried {
			values := s.sweep(k, h)
			if s.moves(k) {
				room := float64(1+4*try)*(0.02*(values.Width()-s.origin[k].Width())+h*s.tolerances[k]) + 0x1p-48*values.Magnitude()
				values = interval.Outward(values.Lower-room, values.Upper+room)
			}
			s.enclosure = append(s.enclosure, ball(values))
		}
		s.load(s.bounding.evaluator, s.enclosure)
		s.bounding.rough = false
		inside := true
		for k, id := range s.carried {
			if s.moves(k) {
				s.polynomials[k][order-1] = *s.bounding.coefficient(id, order)
				if order == 1 && id != s.Clock { // an interval may be narrower than its ball
					s.polynomials[k][0] = zonotope.Ball(s.bounding.value(s.States[k].Motion).Interval)
				}
				values := s.sweep(k, h)
				inside = inside && s.enclosure[k].Lower < values.Lower && values.Upper < s.enclosure[k].Upper
			}
		}
		for _, id := range s.Flowing {
			s.bounding.value(id)
		}
		if s.bounding.rough || s.bounding.undefined || inside {
			return !s.bounding.rough && !s.bounding.undefined
		}
	}
	return false
}

// sweep encloses a carried node over the whole substep, in intervals.
func (s *Stepper) sweep(k int, h float64) interval.Interval {
	var change interval.Interval
	for order := len(s.polynomials[k]) - 1; order >= 0; order-- {
		rate := change.Plus(s.polynomials[k][order].Range())
		change = interval.Interval{Lower: min(rate.Lower, 0) * h, Upper: max(rate.Upper, 0) * h}
	}
	return s.origin[k].Plus(change).Plus(interval.Interval{Lower: -0x1p-48 * change.Magnitude(), Upper: 0x1p-48 * change.Magnitude()})
}

// roughly tries the polynomial of order 1.
func (s *Stepper) roughly(h float64) bool {
	s.Work += int64(1 + len(s.Nodes)/8)
	for k, id := range s.carried {
		if s.polynomials[k] = s.polynomials[k][:0]; s.moves(k) {
			s.polynomials[k] = append(s.polynomials[k], *s.forming.coefficient(id, 1))
		}
	}
	if !s.enclose(h, 1) {
		return false
	}
	for k := range s.carried {
		s.enclosure[k] = s.stateAt(k, interval.Interval{Upper: h})
	}
	s.load(s.bounding.evaluator, s.enclosure)
	// A run that slides along a jump never gets past it, so substeps must not shrink for ever.
	accurate, shortEnough := true, h <= max(0x1p-30, min(0x1p-6, 1e4*s.Precision))
	for k, id := range s.carried {
		if s.moves(k) {
			s.polynomials[k][0] = *s.bounding.coefficient(id, 1)
			accurate = accurate && h*s.polynomials[k][0].Slack <= s.tolerances[k]+roughShare*s.origin[k].Radius()
		}
	}
	return !s.bounding.undefined && (accurate || shortEnough)
}
