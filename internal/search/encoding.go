package search

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// An encoding states a program's units to the solver, without rounding. A hidden unit
// that is linear on the node is substituted, and any other gets a new variable.
type encoding struct {
	*program
	ctx    context.Context // once it ends the forms are wrong, and the solver returns its error
	sides  []bounds.Side
	names  []int // the solver's variable for each unit, or -1
	extra  int   // how many of those the problem lacks
	forms  [][]entry
	values []*big.Rat // the point that gave the sides, if one did

	sums    []exact.Dyadic // scratch space, indexed as an entry's place
	scratch big.Int
}

// An entry of a form is a multiple of 1 if its place is 0, and else of variable place-1.
type entry struct {
	place  int
	weight exact.Dyadic
}

func encode(ctx context.Context, g *program, sides []bounds.Side) *encoding {
	e := &encoding{program: g, ctx: ctx, sides: sides, names: slices.Clone(g.variables), forms: make([][]entry, len(g.variables))}
	for id, name := range e.names {
		if _, _, linear := e.linear(id); name < 0 && !linear && g.system.Units[id].Shape != bounds.Factor {
			e.names[id] = len(g.Variables) + e.extra
			e.extra++
		}
	}
	e.sums = make([]exact.Dyadic, 1+len(g.Variables)+e.extra)
	return e
}

// encodeAround encodes the linear piece that holds the given free values. What depends
// on a hidden curve stays open.
func encodeAround(ctx context.Context, g *program, values []*big.Rat) *encoding {
	point := make([]*big.Rat, len(g.free))
	for i, v := range g.free {
		point[i] = values[v]
	}
	// The function rounds the terms that a moved input is.
	var given []int
	var terms []invariants.Term
	for id, v := range g.variables {
		if g.isDerived(id) && slices.ContainsFunc(g.Runs, func(r problem.Run) bool { return r.First > v && slices.Contains(r.Inputs, v) }) {
			given, terms = append(given, len(g.free)+id), append(terms, invariants.Var(v))
		}
	}
	if given != nil {
		moved, _ := g.Estimate(ctx, values, terms...)
		point = append(point, moved...)
	}
	_, positive, _ := g.function.ExactGiven(ctx, point, given)
	sides, curved := g.system.Sides(), g.function.CurvedColumns()[len(g.free):]
	for id := range positive {
		if sides[id] == bounds.Open && !curved[id] && !g.isDerived(id) {
			sides[id] = proved(positive[id])
		}
	}
	e, isCurved := encode(ctx, g, sides), g.Dependence(problem.Variable.IsCurved)
	e.values = slices.Clone(values)
	for id, v := range g.variables {
		if v < 0 || isCurved(invariants.Var(v)) {
			continue
		}
		z := e.argument(id).Eval(e.values)
		if u := &g.system.Units[id]; u.Final {
			e.values[v], _ = exact.Tanh(z, 64)
		} else if e.values[v] = u.Kind.Exact(z); !u.Passive() {
			sides[id] = proved(z.Sign() > 0)
		}
	}
	return e
}

func proved(above bool) bounds.Side {
	if above {
		return bounds.Above
	}
	return bounds.Below
}

func (e *encoding) spec() *invariants.Spec { return e.Spec(e.extra) }

// linear returns a unit's value on the node as slope times the argument of unit of, or
// as the constant slope if that is negative.
func (e *encoding) linear(id int) (slope float64, of int, ok bool) {
	switch u, side := &e.system.Units[id], e.sides[id]; {
	case u.Shape == bounds.Product:
		for k := range 2 {
			if step, isStep := e.step(&e.function.Nodes[id+k].Argument); isStep {
				return step, id + 1 - k, true
			}
		}
	case side == bounds.Open:
	case side.Passes() && u.Shape == bounds.Jump:
		return 1, -1, true
	case side.Passes():
		return 1, id, true
	default:
		return u.Slope, id, true
	}
	return 0, 0, false
}

// step returns the value of a factor that is a jump of known side.
func (e *encoding) step(factor *expr.Affine) (value float64, ok bool) {
	id := factor.First - len(e.free)
	if id < 0 || factor.Bias != 0 || len(factor.Weights) != 1 || e.system.Units[id].Shape != bounds.Jump {
		return 0, false
	}
	value, _, ok = e.linear(id)
	return value * factor.Weights[0], ok
}

// form derives the argument of a hidden unit or a raw output.
func (e *encoding) form(id int) []entry {
	if e.forms[id] != nil || e.ctx.Err() != nil {
		return e.forms[id]
	}
	argument := &e.function.Nodes[id].Argument
	for column := range argument.Summands() { // first, as these use the scratch space too
		if source := column - len(e.free); source >= 0 && e.names[source] < 0 {
			if slope, of, _ := e.linear(source); slope != 0 && of >= 0 {
				e.form(of)
			}
		}
	}
	var one, scaled exact.Dyadic
	var touched []int
	add := func(place int, term *exact.Dyadic, weight float64) {
		if e.sums[place].Sign() == 0 {
			touched = append(touched, place)
		}
		e.sums[place].AddProduct(term, weight, &e.scratch)
	}
	one.SetFloat(1)
	add(0, &one, argument.Bias)
	for column, weight := range argument.Summands() {
		source := column - len(e.free)
		if source < 0 {
			add(1+e.free[column], &one, weight)
			continue
		}
		switch slope, of, _ := e.linear(source); {
		case e.names[source] >= 0:
			add(1+e.names[source], &one, weight)
		case slope == 0 || e.ctx.Err() != nil:
		case of < 0:
			add(0, &one, weight)
		default:
			for i := range e.forms[of] {
				term := &e.forms[of][i].weight
				if slope != 1 {
					scaled.Clear()
					scaled.AddProduct(term, slope, &e.scratch)
					term = &scaled
				}
				add(e.forms[of][i].place, term, weight)
			}
		}
	}
	slices.Sort(touched)
	form := make([]entry, 0, len(touched))
	for _, place := range touched {
		if e.sums[place].Sign() != 0 {
			form, e.sums[place] = append(form, entry{place, e.sums[place]}), exact.Dyadic{}
		}
	}
	e.forms[id] = form
	return form
}

// argument returns a unit's argument.
func (e *encoding) argument(id int) invariants.Term {
	if e.isDerived(id) {
		return e.Variables[e.variables[id]].Of
	}
	t := problem.Number(0)
	for _, entry := range e.form(id) {
		switch {
		case e.ctx.Err() != nil:
		case entry.place == 0:
			t.Constant = entry.weight.Rat()
		default:
			t.Summands = append(t.Summands, invariants.Summand{Variable: entry.place - 1, Coefficient: entry.weight.Rat()})
		}
	}
	return t
}

// value returns the variable of a unit that has one.
func (e *encoding) value(id int) invariants.Term { return invariants.Var(e.names[id]) }

// outputs ties the live raw outputs, and the derived units that are linear on the node, to their forms.
func (e *encoding) outputs() *invariants.Formula {
	var ties []*invariants.Formula
	for id, v := range e.variables {
		switch slope, of, linear := e.linear(id); {
		case v < 0 || !linear:
		case of < 0:
			ties = append(ties, invariants.Equal(e.value(id), problem.Number(slope)))
		default:
			ties = append(ties, invariants.Equal(e.value(id), e.argument(of).Times(problem.Rat(slope))))
		}
	}
	return invariants.And(ties...)
}

// signs keeps each unit whose side is selected on that side.
func (e *encoding) signs(selected func(bounds.Side) bool) *invariants.Formula {
	var signs []*invariants.Formula
	for id := range e.system.Units {
		switch u, side := &e.system.Units[id], e.sides[id]; {
		case u.Passive() || side == bounds.Open || !selected(side):
		case !side.Passes():
			signs = append(signs, invariants.Not(problem.Positive(e.argument(id))))
		case u.Shape == bounds.Jump:
			signs = append(signs, problem.Positive(e.argument(id)))
		default:
			signs = append(signs, invariants.Not(problem.Positive(problem.Negated(e.argument(id)))))
		}
	}
	return invariants.And(signs...)
}
