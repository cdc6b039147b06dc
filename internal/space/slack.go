package space

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// Rows are dense, so thousands of free numbers, each with a row or two of its own,
// would take memory in the square of their number. Fourier-Motzkin elimination removes
// those that only a few short, plain comparisons mention, where it adds no more
// comparisons than it takes away. A model gets their values afterwards.
//
// These limits affect speed only.
const (
	mostSlacks      = 128 // that are left as coordinates
	mostSlackBounds = 16
	longestSlackRow = 16
)

// A slack is a variable that was removed, and the bounds that mentioned it then.
type slack struct {
	variable     int
	lower, upper []Bound
}

// restore gives the slacks their values, from the last one removed to the first.
func restore(slacks []slack, values []*big.Rat) {
	for _, k := range slices.Backward(slacks) {
		values[k.variable] = k.value(values)
	}
}

// A Ray is the same for bounds of which one implies the other.
type Ray struct {
	direction string
	upper     bool
}

// Ray returns the bound's direction and side.
func (b Bound) Ray() Ray { return Ray{b.Key, b.Upper} }

// A system is plain comparisons, the tightest of each ray.
type system struct {
	rays       []Ray // in the order of their arrival, including those that are gone
	tightest   map[Ray]Bound
	mentioning map[int][]Ray
}

func (y *system) add(b Bound) {
	old, known := y.tightest[b.Ray()]
	if !known {
		y.rays = append(y.rays, b.Ray())
		for _, m := range b.Term.Summands {
			y.mentioning[m.Variable] = append(y.mentioning[m.Variable], b.Ray())
		}
	}
	if !known || b.Compare(old) > 0 {
		y.tightest[b.Ray()] = b
	}
}

// removeSlacks returns the intervals without the slacks, or false if they contradict
// each other. Variables that are needed elsewhere stay.
func (s *Space) removeSlacks(ctx context.Context, intervals []*interval, used, needed []bool) ([]*interval, bool) {
	candidates := s.slackCandidates(used, needed)
	if len(candidates) <= mostSlacks {
		return intervals, true
	}
	y := &system{tightest: map[Ray]Bound{}, mentioning: map[int][]Ray{}}
	for _, in := range intervals {
		for _, b := range [...]*Bound{in.lower, in.upper} {
			if b != nil {
				y.add(*b)
			}
		}
	}
	for _, v := range slices.Backward(candidates) {
		if ctx.Err() != nil {
			return nil, false
		}
		k, few := s.slackOf(y, v)
		if !few {
			continue
		}
		consequences, possible := s.consequences(k)
		if !possible {
			return nil, false
		}
		if y.replace(k, consequences) {
			s.slacks, used[v] = append(s.slacks, k), false
		}
	}
	var left []formula.Comparison
	for _, ray := range y.rays {
		if b, is := y.tightest[ray]; is {
			left = append(left, b.Comparison())
		}
	}
	return s.intervals(ctx, left)
}

func (s *Space) slackCandidates(used, needed []bool) (candidates []int) {
	for v, definition := range s.definitions {
		for _, m := range definition.Summands {
			needed[m.Variable] = needed[m.Variable] || needed[v]
		}
	}
	for v := range used {
		if _, defined := s.definitions[v]; used[v] && !needed[v] && !defined && !s.variables[v].Integer && !s.isDeferred(v) {
			candidates = append(candidates, v)
		}
	}
	return candidates
}

func (s *Space) slackOf(y *system, v int) (k slack, few bool) {
	k.variable = v
	for _, ray := range y.mentioning[v] {
		switch b, is := y.tightest[ray]; {
		case !is:
		case s.Defers(b) || len(b.Term.Summands) > longestSlackRow:
			return k, false
		case b.Upper == (formula.Coefficient(b.Term, v).Sign() > 0):
			k.upper = append(k.upper, b)
		default:
			k.lower = append(k.lower, b)
		}
	}
	return k, len(k.lower)+len(k.upper) <= mostSlackBounds
}

// consequences requires each lower end of a slack to lie below each upper one, and
// reports false if that is plainly impossible.
func (s *Space) consequences(k slack) (bounds []Bound, possible bool) {
	for _, lower := range k.lower {
		for _, upper := range k.upper {
			room, strict := k.end(upper).Minus(k.end(lower)), lower.Strict || upper.Strict
			switch {
			case len(room.Summands) > 0 && strict:
				bounds = append(bounds, s.normalize(room))
			case len(room.Summands) > 0:
				bounds = append(bounds, s.normalize(room.Times(big.NewRat(-1, 1))).Not())
			case room.Constant.Sign() < 0 || room.Constant.Sign() == 0 && strict:
				return nil, false
			}
		}
	}
	return bounds, true
}

// replace puts its consequences in the place of a slack's bounds, unless the system
// would grow.
func (y *system) replace(k slack, consequences []Bound) bool {
	added := map[Ray]bool{}
	for _, b := range consequences {
		if _, known := y.tightest[b.Ray()]; !known {
			added[b.Ray()] = true
		}
	}
	if len(added) > len(k.lower)+len(k.upper) {
		return false
	}
	for _, b := range slices.Concat(k.lower, k.upper) {
		delete(y.tightest, b.Ray())
	}
	for _, b := range consequences {
		y.add(b)
	}
	return true
}

// end returns the value of the slack at which a bound is tight.
func (k slack) end(b Bound) invariants.Term { return formula.Root(b.slack(), k.variable) }

// value returns one that meets the slack's bounds, given those of the other variables.
func (k slack) value(values []*big.Rat) *big.Rat {
	var ends [2]*big.Rat
	for side, bounds := range [...][]Bound{k.lower, k.upper} {
		for _, b := range bounds {
			if end := k.end(b).Eval(values); ends[side] == nil || end.Cmp(ends[side]) == 1-2*side {
				ends[side] = end
			}
		}
	}
	switch lower, upper := ends[0], ends[1]; {
	case lower == nil && upper == nil:
		return new(big.Rat)
	case lower == nil:
		return upper.Sub(upper, big.NewRat(1, 1))
	case upper == nil:
		return lower.Add(lower, big.NewRat(1, 1))
	default:
		return between(lower, upper)
	}
}

// between returns a number inside an interval, or its only one. A plain midpoint
// would gain a digit with each link of a chain of slacks.
func between(lower, upper *big.Rat) *big.Rat {
	width := new(big.Rat).Sub(upper, lower)
	if width.Sign() <= 0 {
		return lower
	}
	step, _ := new(big.Float).SetMantExp(big.NewFloat(1), width.Num().BitLen()-width.Denom().BitLen()-2).Rat(nil) // below half the width
	middle := new(big.Rat).Add(lower, width.Quo(width, big.NewRat(2, 1)))
	return middle.Mul(middle.SetInt(exact.Floor(middle.Quo(middle, step))), step)
}
