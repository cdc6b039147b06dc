package cases

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/exact"
)

// This file picks the next case split, and tells when not to search. It is not
// trusted: a split on any open leaf or integer is sound, and so is giving up.

const (
	remembered = 16
	// roughDepth ends the splits that floating point suggests, which might repeat.
	roughDepth = 500
)

// A chooser is the scratch space of choose.
type chooser struct {
	guesses []truth     // with each open comparison as it is at a sample point
	seen    []bool      // by literal
	points  [][]float64 // that seemed to lie in the domain, oldest first
}

// choose returns the literal of an open leaf, to be tried first. In order, it
// prefers one that the assumptions force; one that mends an assumption which a
// sample point breaks; any comparison, as it is at that point; and a Boolean.
// Comparisons go before Booleans because few of their combinations have room.
func (s *Search) choose() literal {
	if l, found := s.descend(s.root, s.forces, func(literal) bool { return true }); found {
		return l
	}
	guesses := s.guess()
	broken := func(l literal) bool { return truthOf(guesses, l) == no }
	if l, found := s.descend(s.root, broken, broken); found {
		return l
	}
	always := func(literal) bool { return true }
	if l, found := s.descend(s.root, always, func(l literal) bool { return s.gates[l.gate()].form != nil }); found {
		if broken(l) {
			return l.not()
		}
		return l
	}
	l, _ := s.descend(s.root, always, always)
	return l
}

// forces reports whether l can be true only if all its open arguments help.
func (s *Search) forces(l literal) bool {
	g := &s.gates[l.gate()]
	sure, possible := g.count(s.truths)
	if l.negated() {
		return sure == g.need-1
	}
	return possible == g.need
}

// descend looks for an accepted open leaf that would help to make start true,
// through the open gates that it may enter.
func (s *Search) descend(start literal, enter, accept func(literal) bool) (literal, bool) {
	seen := append(s.chooser.seen[:0], make([]bool, 2*len(s.gates))...)
	s.chooser.seen = seen
	var visit func(literal) (literal, bool)
	visit = func(l literal) (literal, bool) {
		if seen[l] || s.truth(l) != open {
			return 0, false
		}
		seen[l] = true
		g := &s.gates[l.gate()]
		if g.leaf {
			return l, accept(l)
		}
		if enter(l) {
			for _, arg := range g.args {
				if leaf, found := visit(arg ^ l&1); found {
					return leaf, true
				}
			}
		}
		return 0, false
	}
	return visit(start)
}

func (s *Search) guess() []truth {
	guesses, point := append(s.chooser.guesses[:0], s.truths...), s.Cell.Sample()
	s.chooser.guesses = guesses
	for i, g := range s.gates {
		if g.form == nil || guesses[i] != open {
			continue
		}
		if guesses[i] = no; estimate(g.form, point) > 0 {
			guesses[i] = yes
		}
	}
	s.propagate(guesses)
	return guesses
}

func estimate(f *cell.Affine, point []float64) float64 {
	last := len(f.Approximate) - 1
	value := f.Approximate[last]
	for k, a := range f.Approximate[:last] {
		value += a * point[k]
	}
	return value
}

// chooseInteger returns an integer that is clearly not whole at a sample point,
// and its floor there, which is nil if there is none.
func (s *Search) chooseInteger() (variable int, floor *big.Int) {
	if len(s.integers) == 0 || s.depth > roughDepth {
		return 0, nil
	}
	point := s.Cell.Sample()
	for _, v := range s.integers {
		if a := &s.axes[v]; a.column >= 0 {
			x := exact.Down(a.centre) + exact.Down(a.scale)*point[a.column]
			if math.Abs(x-math.Round(x)) > 1e-6*(1+math.Abs(x)/1e6) {
				return v, big.NewInt(int64(math.Floor(x)))
			}
		}
	}
	return 0, nil
}

func (s *Search) remember(point []float64) {
	points := s.chooser.points
	s.chooser.points = append(points[max(0, len(points)+1-remembered):], point)
}

// recalls reports whether a recent point of the domain seems to lie in the shape.
func (s *Search) recalls(shape cell.Shape) bool {
	return slices.ContainsFunc(s.chooser.points, func(point []float64) bool {
		for _, r := range slices.Backward(shape.Rows) {
			value := estimate(r.Form, point)
			if r.Negated {
				value = -value
			}
			if margin := r.Form.Error(1e-9); value < -margin || r.Strict && value <= margin {
				return false
			}
		}
		return true
	})
}
