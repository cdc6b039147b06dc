package search

import (
	"math/big"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/exact"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// This file tells the exact solver what is known of the units that are still open.

// kink puts a hinge's value on the inner side of both its linear pieces.
func (e *encoding) kink(id int) *invariants.Formula {
	z, h, slope := e.argument(id), e.value(id), e.system.Units[id].Slope
	if slope > 1 {
		z, h = problem.Negated(z), problem.Negated(h)
	}
	return invariants.And(invariants.AtLeast(h, z), invariants.AtLeast(h, z.Times(problem.Rat(slope))))
}

// interval encloses the value of the first of some open units.
func (e *encoding) interval(ranges []bounds.Range) *invariants.Formula {
	r := ranges[0]
	switch id, u := int(r.Unit), &e.system.Units[r.Unit]; {
	case e.names[id] < 0:
		return invariants.And()
	case u.Shape == bounds.Kink:
		left := problem.Rat(r.Lower)
		ends := []*big.Rat{left.Mul(left, problem.Rat(u.Slope)), new(big.Rat), problem.Rat(r.Upper)}
		return problem.Within(e.value(id), slices.MinFunc(ends, (*big.Rat).Cmp), slices.MaxFunc(ends, (*big.Rat).Cmp))
	case u.Shape == bounds.Product:
		return problem.Inside(e.value(id), r.Times(ranges[1].Interval))
	default:
		return problem.Inside(e.value(id), u.Kind.Enclose(r.Interval))
	}
}

// hull puts the first of some open units in the convex hull of its graph, or near that.
func (e *encoding) hull(ranges []bounds.Range) *invariants.Formula {
	r := ranges[0]
	id, u := int(r.Unit), &e.system.Units[r.Unit]
	if u.Shape == bounds.Curve {
		return e.curveWithin(id, r.Interval)
	} else if u.Shape != bounds.Kink {
		return invariants.And(e.interval(ranges), problem.Inside(e.argument(id), r.Interval))
	}
	h, lower, upper := e.value(id), problem.Rat(r.Lower), problem.Rat(r.Upper)
	left := new(big.Rat).Mul(lower, problem.Rat(u.Slope))
	slope := new(big.Rat).Quo(new(big.Rat).Sub(upper, left), new(big.Rat).Sub(upper, lower))
	gap := e.argument(id).Minus(invariants.Constant(upper)).Times(slope).Plus(invariants.Constant(upper)).Minus(h)
	if u.Slope < 1 {
		gap = problem.Negated(gap)
	}
	return invariants.And(e.interval(ranges), e.kink(id), invariants.Not(problem.Positive(gap)))
}

// curveWithin confines a curve's argument to a finite range, and encloses its value.
func (e *encoding) curveWithin(id int, r interval.Interval) *invariants.Formula {
	kind, z, s := e.system.Units[id].Kind, e.argument(id), e.value(id)
	lines := kind.Relax(r)
	line := func(l unit.Line) invariants.Term {
		return z.Times(problem.Rat(l.Slope)).Plus(problem.Number(l.Intercept))
	}
	values := problem.Inside(s, lines.Values)
	if kind == unit.Tanh {
		least, _ := exact.Tanh(problem.Rat(r.Lower), 128)
		_, most := exact.Tanh(problem.Rat(r.Upper), 128)
		values = problem.Within(s, least, most)
	}
	return invariants.And(problem.Inside(z, r), values, invariants.AtLeast(s, line(lines.Below)), invariants.AtLeast(line(lines.Above), s))
}
