package search

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/internal/problem"
	"eqtree/internal/squash"
	"eqtree/invariants"
)

// An encoding states a program's units to the solver, without rounding. A unit of
// known side is substituted; an open one of the network gets a new variable.
type encoding struct {
	*program
	ctx       context.Context // once it ends the forms are wrong, and the solver returns its error
	sides     []bounds.Side
	first     pattern.Numbering
	variables map[int]int      // the variable of each open unit of the network
	forms     [][]exact.Dyadic // each unit's pre-activation: the constant, the inputs, the open units
	values    []*big.Rat       // the point that gave the sides, if one did
	scratch   big.Int
}

func encode(ctx context.Context, g *program, sides []bounds.Side) *encoding {
	e := &encoding{program: g, ctx: ctx, sides: sides, first: pattern.Number(g.Net), variables: map[int]int{}, forms: make([][]exact.Dyadic, g.firstDerived)}
	for unit, side := range sides[:g.firstDerived] {
		if side == bounds.Open {
			e.variables[unit] = len(g.Variables) + len(e.variables)
		}
	}
	return e
}

// encodeAround encodes the linear piece that holds the given free values.
func encodeAround(ctx context.Context, g *program, values []*big.Rat) *encoding {
	e := encode(ctx, g, slices.Repeat([]bounds.Side{bounds.Above}, len(g.circuit.Units)))
	inputs := g.Net.Inputs()
	e.values = slices.Clone(values)
	copy(e.values[inputs:], g.Net.RawExact(values[:inputs]))
	for unit, u := range g.circuit.Units {
		if u.Slope == 1 {
			continue
		}
		z := e.argument(unit).Eval(e.values)
		if u.Tanh {
			e.sides[unit] = bounds.Open
			z, _ = squash.Tanh(z, 64)
		} else if z.Sign() <= 0 {
			e.sides[unit], z = bounds.Below, new(big.Rat)
		}
		if unit >= g.firstDerived {
			e.values[g.derived[unit-g.firstDerived]] = z
		}
	}
	return e
}

func (e *encoding) spec() *invariants.Spec { return e.Spec(len(e.variables)) }

func (e *encoding) slope(unit int) float64 {
	if e.sides[unit].Passes() {
		return 1
	}
	return e.circuit.Units[unit].Slope
}

// form derives the pre-activation of a unit of the network, or a raw output.
func (e *encoding) form(unit int) []exact.Dyadic {
	if e.forms[unit] != nil {
		return e.forms[unit]
	}
	inputs := e.Net.Inputs()
	k, i := e.first.Locate(unit)
	l, form := &e.Net.Layers[k], make([]exact.Dyadic, 1+inputs+len(e.variables))
	form[0].SetFloat(l.Bias[i])
	var scaled, one exact.Dyadic
	one.SetFloat(1)
	for j, weight := range l.Row(i) {
		if k == 0 {
			form[1+j].SetFloat(weight)
			continue
		}
		source := e.first[k-1] + j
		switch slope := e.slope(source); {
		case e.sides[source] == bounds.Open:
			form[1+inputs+e.variables[source]-len(e.Variables)].AddProduct(&one, weight, &e.scratch)
		case weight == 0 || slope == 0 || e.ctx.Err() != nil:
		default:
			from := e.form(source)
			for c := range from {
				term := &from[c]
				if slope != 1 {
					scaled.SetFloat(0)
					scaled.AddProduct(term, slope, &e.scratch)
					term = &scaled
				}
				form[c].AddProduct(term, weight, &e.scratch)
			}
		}
	}
	e.forms[unit] = form
	return form
}

// argument returns a unit's pre-activation.
func (e *encoding) argument(unit int) invariants.Term {
	if unit >= e.firstDerived {
		return e.Variables[e.derived[unit-e.firstDerived]].Of
	}
	entries, inputs := exact.DyadicVector(e.form(unit)).Rats(), e.Net.Inputs()
	t := invariants.Term{Constant: entries[0]}
	for c, coefficient := range entries[1:] {
		if c >= inputs {
			c += len(e.Variables) - inputs
		}
		if coefficient.Sign() != 0 {
			t.Summands = append(t.Summands, invariants.Summand{Variable: c, Coefficient: coefficient})
		}
	}
	return t
}

// value returns the variable of an open or derived unit.
func (e *encoding) value(unit int) invariants.Term {
	if unit >= e.firstDerived {
		return invariants.Var(e.derived[unit-e.firstDerived])
	}
	return invariants.Var(e.variables[unit])
}

// outputs ties the live raw outputs, and the hinges of known side, to their forms.
func (e *encoding) outputs() *invariants.Formula {
	var ties []*invariants.Formula
	for i := range e.Net.Outputs() {
		if v := e.Net.Inputs() + i; e.live[v] {
			ties = append(ties, invariants.Equal(invariants.Var(v), e.argument(e.first.Units()+i)))
		}
	}
	for unit := e.firstDerived; unit < len(e.circuit.Units); unit++ {
		if e.sides[unit] != bounds.Open {
			ties = append(ties, invariants.Equal(e.value(unit), e.argument(unit).Times(problem.Rat(e.slope(unit)))))
		}
	}
	return invariants.And(ties...)
}

// signs keeps each unit whose side is selected on that side.
func (e *encoding) signs(selected func(bounds.Side) bool) *invariants.Formula {
	var signs []*invariants.Formula
	for unit, u := range e.circuit.Units {
		if side := e.sides[unit]; u.Slope != 1 && side != bounds.Open && selected(side) {
			z := e.argument(unit)
			if side.Passes() {
				z = problem.Negated(z)
			}
			signs = append(signs, invariants.Not(problem.Positive(z)))
		}
	}
	return invariants.And(signs...)
}

// kink puts an open unit's value on the inner side of both its linear pieces.
func (e *encoding) kink(unit int) *invariants.Formula {
	z, h, slope := e.argument(unit), e.value(unit), e.circuit.Units[unit].Slope
	if slope > 1 {
		z, h = problem.Negated(z), problem.Negated(h)
	}
	return invariants.And(invariants.AtLeast(h, z), invariants.AtLeast(h, z.Times(problem.Rat(slope))))
}

// interval encloses the value of an open unit with a kink.
func (e *encoding) interval(r bounds.Range) *invariants.Formula {
	left := problem.Rat(r.Lower)
	ends := []*big.Rat{left.Mul(left, problem.Rat(e.circuit.Units[r.Unit].Slope)), new(big.Rat), problem.Rat(r.Upper)}
	return problem.Within(e.value(int(r.Unit)), slices.MinFunc(ends, (*big.Rat).Cmp), slices.MaxFunc(ends, (*big.Rat).Cmp))
}

// hull puts an open unit in the convex hull of its graph, or near that for tanh.
func (e *encoding) hull(r bounds.Range) *invariants.Formula {
	unit, u := int(r.Unit), e.circuit.Units[r.Unit]
	if u.Tanh {
		return e.tanhWithin(unit, r.Lower, r.Upper)
	}
	h, lower, upper := e.value(unit), problem.Rat(r.Lower), problem.Rat(r.Upper)
	left := new(big.Rat).Mul(lower, problem.Rat(u.Slope))
	slope := new(big.Rat).Quo(new(big.Rat).Sub(upper, left), new(big.Rat).Sub(upper, lower))
	gap := e.argument(unit).Minus(invariants.Constant(upper)).Times(slope).Plus(invariants.Constant(upper)).Minus(h)
	if u.Slope < 1 {
		gap = problem.Negated(gap)
	}
	return invariants.And(e.interval(r), e.kink(unit), invariants.Not(problem.Positive(gap)))
}

// tanhWithin confines a tanh unit's argument to a range, and encloses its value.
func (e *encoding) tanhWithin(unit int, lower, upper float64) *invariants.Formula {
	z, s := e.argument(unit), e.value(unit)
	least, _ := squash.Tanh(problem.Rat(lower), 128)
	_, most := squash.Tanh(problem.Rat(upper), 128)
	t := math.Tanh(lower/2 + upper/2)
	slope := 1 - t*t
	rest := s.Minus(z.Times(problem.Rat(slope)))
	return invariants.And(
		problem.Within(z, problem.Rat(lower), problem.Rat(upper)),
		problem.Within(s, least, most),
		problem.Within(rest, problem.Rat(-squash.Intercept(slope, -upper, -lower)), problem.Rat(squash.Intercept(slope, lower, upper))),
	)
}
