package enclosure

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

const (
	// A range is divided until each curve's lines are closer than closeness of all its values,
	// or into mostPieces. More would cost a build more than it could prune.
	closeness  = 1e-3
	mostPieces = 64
	// productPieces leave a product within 1/128 of the product of its factors' widths.
	productPieces = 32
)

// A span is an interval of decimals, whose ends are nil where they are infinite.
type span struct{ lower, upper *big.Rat }

func (s span) floats() interval.Interval {
	return interval.Interval{Lower: exact.Down(s.lower), Upper: exact.Up(s.upper)}
}

// shorten rounds outward, by about a ten-thousandth of the width or the size.
func shorten(values interval.Interval) span {
	size := values.Upper - values.Lower
	if !values.IsFinite() || size < 1e-9*values.Magnitude() {
		size = min(math.Abs(values.Lower), math.Abs(values.Upper)) / 10
	}
	return span{roundOut(problem.Rat(values.Lower), -1, size*1e-4), roundOut(problem.Rat(values.Upper), 1, size*1e-4)}
}

// roundOut rounds up (1) or down (-1) to a power of ten that is at most step. nil stays.
func roundOut(x *big.Rat, direction int64, step float64) *big.Rat {
	if x == nil {
		return nil
	}
	digits := -math.Floor(math.Log10(min(max(step, 1e-30), 1e30)))
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(math.Abs(digits))), nil))
	if digits < 0 {
		scale.Inv(scale)
	}
	scale.Mul(scale, big.NewRat(-direction, 1))
	rounded := new(big.Rat).SetInt(exact.Floor(new(big.Rat).Mul(x, scale)))
	return rounded.Quo(rounded, scale)
}

// halves cuts a span at a short decimal near its middle.
func (s span) halves() (left, right span) {
	z := s.floats()
	middle := new(big.Rat).Add(s.lower, s.upper)
	middle = roundOut(middle.Quo(middle, big.NewRat(2, 1)), -1, (z.Upper-z.Lower)/20)
	if middle.Cmp(s.lower) < 0 {
		middle = s.lower
	}
	return span{s.lower, middle}, span{middle, s.upper}
}

// divide halves the worst piece while one is worse than 1, up to so many pieces.
func divide(whole span, most int, badness func(interval.Interval) float64) []span {
	pieces, bad := []span{whole}, []float64{badness(whole.floats())}
	for len(pieces) < most && slices.Max(bad) > 1 {
		i := slices.Index(bad, slices.Max(bad))
		left, right := pieces[i].halves()
		pieces, bad = slices.Replace(pieces, i, i+1, left, right), slices.Replace(bad, i, i+1, badness(left.floats()), badness(right.floats()))
	}
	return pieces
}

// points returns a piece for each value of a term that has few, and else nil.
func (e *encloser) points(t invariants.Term, values interval.Interval) (pieces []span) {
	v, plain := problem.AsVariable(t)
	if !plain || !e.domain.Variables[v].Integer && e.domain.Variables[v].Unit != (unit.Step{}) || !(values.Upper-values.Lower < mostPieces && values.Magnitude() < 1<<50) {
		return nil
	}
	for x := math.Ceil(values.Lower); x <= values.Upper; x++ {
		pieces = append(pieces, span{problem.Rat(x), problem.Rat(x)})
	}
	return pieces
}

// curves encloses some curves of one argument, on the same pieces.
func (e *encloser) curves(group []int) {
	argument := e.domain.Variables[group[0]].Of
	z := e.extent(argument)
	for _, v := range group {
		variable := &e.domain.Variables[v]
		z = trimmed(variable.Unit, z.Meet(e.ranges.Argument(variable)), e.extent(invariants.Var(v)))
	}
	for _, v := range group {
		e.ranges[v] = e.ranges[v].Meet(e.domain.Variables[v].Unit.Enclose(z))
		if e.bound(v, e.ranges[v]); e.domain.Variables[v].Unit == (unit.Step{}) {
			e.assume(invariants.Or(
				invariants.And(problem.Positive(argument), invariants.Equal(invariants.Var(v), problem.Number(1))),
				invariants.And(invariants.Not(problem.Positive(argument)), invariants.Equal(invariants.Var(v), problem.Number(0)))))
		}
	}
	group = slices.DeleteFunc(slices.Clone(group), func(v int) bool { return e.domain.Variables[v].Unit == unit.Step{} })
	pieces := e.points(argument, z)
	if !z.IsFinite() {
		waves := slices.DeleteFunc(slices.Clone(group), func(v int) bool {
			return e.domain.Variables[v].Unit != unit.Sin && e.domain.Variables[v].Unit != unit.Cos
		})
		if len(waves) < len(group) {
			e.unbounded = append(e.unbounded, argument)
		}
		if len(waves) < 2 { // one alone takes all of its values
			return
		}
		// Any angle has the sine and the cosine of a phase within one period.
		group, argument, z = waves, e.freshVar("phase"), interval.Interval{Lower: -3.1416, Upper: 3.1416}
	}
	if len(group) == 0 {
		return
	}
	whole := shorten(z)
	if pieces == nil {
		pieces = divide(whole, mostPieces, func(piece interval.Interval) (worst float64) {
			for _, v := range group {
				lines := e.domain.Variables[v].Unit.Relax(piece)
				if !lines.Values.IsFinite() { // at a pole, a few halvings get far enough from it
					worst = max(worst, (piece.Upper-piece.Lower)/(closeness*(z.Upper-z.Lower)+math.SmallestNonzeroFloat64))
					continue
				}
				scale := e.ranges[v].Upper - e.ranges[v].Lower
				if !e.ranges[v].IsFinite() {
					scale = lines.Values.Magnitude()
				}
				worst = max(worst, (lines.Above.Intercept-lines.Below.Intercept)/(closeness*scale+1e-9*lines.Values.Magnitude()+math.SmallestNonzeroFloat64))
			}
			return worst
		})
	}
	e.assume(problem.Within(argument, whole.lower, whole.upper))
	e.lines(group, argument, whole, pieces)
}

// trimmed shaves off the ends of z on which a curve takes none of the given values.
func trimmed(kind unit.Kind, z, values interval.Interval) interval.Interval {
	misses := func(lower, upper float64) bool {
		common := kind.Enclose(interval.Interval{Lower: lower, Upper: upper}).Meet(values)
		return lower < upper && common.Lower > common.Upper
	}
	for step := (z.Upper - z.Lower) / 2; z.IsFinite() && step > (z.Upper-z.Lower)/1024; step /= 2 {
		if next := z.Lower + step; next < z.Upper && misses(z.Lower, next) {
			z.Lower = next
		}
		if next := z.Upper - step; next > z.Lower && misses(next, z.Upper) {
			z.Upper = next
		}
	}
	return z
}

// lines writes the lines of the curves on each piece. Those that all hold on the whole range,
// as the tangents of a convex curve do, need no alternatives.
func (e *encloser) lines(group []int, argument invariants.Term, whole span, pieces []span) {
	cases, needed := make([][]*invariants.Formula, len(pieces)), false
	for _, v := range group {
		kind := e.domain.Variables[v].Unit
		for sign, wanted := range [2]bool{e.needs[v].below, e.needs[v].above} {
			var local, global []*invariants.Formula
			for _, piece := range pieces {
				l := newLine(kind, float64(2*sign-1), piece.floats())
				local = append(local, l.formula(invariants.Var(v), argument, piece.floats()))
				if kind.Excess(l.sign, l.slope, whole.floats()) <= kind.Excess(l.sign, l.slope, piece.floats())+l.step {
					global = append(global, l.formula(invariants.Var(v), argument, whole.floats()))
				}
			}
			switch {
			case !wanted:
			case len(global) == len(pieces) && e.needs[v] != sides{true, true}:
				e.assume(invariants.And(global...))
			default:
				for k := range cases {
					cases[k], needed = append(cases[k], local[k]), true
				}
			}
		}
	}
	if needed {
		e.alternatives(argument, pieces, cases)
	}
}

func (e *encloser) alternatives(argument invariants.Term, pieces []span, facts [][]*invariants.Formula) {
	cases := make([]*invariants.Formula, len(pieces))
	for k, piece := range pieces {
		cases[k] = invariants.And(append(problem.Within(argument, piece.lower, piece.upper).Args, facts[k]...)...)
	}
	e.assume(invariants.Or(cases...))
}

// A line says that sign·f(z) - slope·z is at most some constant, which is rounded to step.
type line struct {
	kind              unit.Kind
	sign, slope, step float64
}

func newLine(kind unit.Kind, sign float64, piece interval.Interval) line {
	relaxed := kind.Relax(piece)
	l := line{kind: kind, sign: sign, step: max((relaxed.Above.Intercept-relaxed.Below.Intercept)/20, 1e-6*relaxed.Values.Magnitude())}
	if width := piece.Upper - piece.Lower; width > 1e-9*piece.Magnitude() && relaxed.Values.IsFinite() {
		l.slope = exact.Finite(roundOut(problem.Rat(sign*relaxed.Above.Slope), 1, l.step/width))
	}
	return l
}

// formula states the line for arguments in z. It says nothing where the curve is not finite.
func (l line) formula(value, argument invariants.Term, z interval.Interval) *invariants.Formula {
	most := problem.Rat(l.kind.Excess(l.sign, l.slope, z))
	if most == nil || !(l.step < math.Inf(1)) {
		return invariants.And()
	}
	// The slope is written as a decimal, which the float misses by a rounding.
	slope := exact.Shortest(l.slope)
	miss := new(big.Rat).Sub(slope, problem.Rat(l.slope))
	most.Add(most, miss.Mul(miss.Abs(miss), problem.Rat(z.Magnitude())))
	return invariants.AtLeast(argument.Times(slope).Plus(invariants.Constant(roundOut(most, 1, l.step))), value.Times(problem.Rat(l.sign)))
}

// product encloses x·y by McCormick's four planes on each piece of x's range. That is exact
// where x has few values.
func (e *encloser) product(v int, variable *problem.Variable) {
	x, y := variable.Of, variable.By
	xs, ys := e.extent(x), e.extent(y)
	if e.points(y, ys) != nil {
		x, y, xs, ys = y, x, ys, xs
	}
	e.ranges[v] = e.ranges[v].Meet(xs.Times(ys))
	e.bound(v, e.ranges[v])
	pieces, value := e.points(x, xs), invariants.Var(v)
	if pieces == nil && xs.IsFinite() && ys.IsFinite() {
		pieces = divide(shorten(xs), productPieces, func(piece interval.Interval) float64 {
			return (piece.Upper - piece.Lower) / (1e-4*xs.Magnitude() + math.SmallestNonzeroFloat64)
		})
	}
	across, facts := shorten(ys), make([][]*invariants.Formula, len(pieces))
	for k, piece := range pieces {
		if piece.lower.Cmp(piece.upper) == 0 {
			facts[k] = invariants.Equal(value, y.Times(piece.lower)).Args
			continue
		}
		// (x - a)·(y - b) has a known sign at each corner (a, b).
		for i, a := range [2]*big.Rat{piece.lower, piece.upper} {
			for j, b := range [2]*big.Rat{across.lower, across.upper} {
				plane := x.Times(b).Plus(y.Times(a)).Minus(invariants.Constant(new(big.Rat).Mul(a, b)))
				if i == j && e.needs[v].below {
					facts[k] = append(facts[k], invariants.AtLeast(value, plane))
				} else if i != j && e.needs[v].above {
					facts[k] = append(facts[k], invariants.AtLeast(plane, value))
				}
			}
		}
	}
	if pieces != nil {
		e.alternatives(x, pieces, facts)
	} else {
		e.unbounded = append(e.unbounded, x, y)
	}
}
