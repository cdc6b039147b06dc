package search

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/linear"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// regionForms gives the forms of a region over the coordinates of a cell: the free variables
// that its box does not fix. It derives their exact values on demand.
type regionForms struct {
	*encoding
	*layout
	affine      []*linear.Map // of each stratum
	inputs      linear.Forms
	coordinates []int             // the variable of each
	fixed       []*big.Rat        // by variable
	constants   exact.Vector      // 1 and those, by the place of an entry
	exactly     []exact.Vector    // by unit, and then by condition
	compared    []invariants.Term // by condition
	zeros       zeros
}

func newRegionForms(g *program) *regionForms {
	sides := slices.Repeat([]bounds.Side{bounds.Above}, len(g.system.Units))
	// A cell must never see a wrong form, so no context may cut one short.
	return &regionForms{
		encoding: encode(context.Background(), g, sides), layout: g.layout(),
		exactly: make([]exact.Vector, len(sides)+len(g.conditions)), compared: make([]invariants.Term, len(g.conditions)),
	}
}

// fix takes the ends of the free variables, and returns those of the coordinates. There is
// at least one.
func (r *regionForms) fix(lower, upper []*big.Rat) (low, high []*big.Rat) {
	r.coordinates, r.fixed = r.coordinates[:0], make([]*big.Rat, len(r.Variables))
	for i, v := range r.free {
		if lower[i] != nil && upper[i] != nil && lower[i].Cmp(upper[i]) == 0 && (len(low) > 0 || i < len(r.free)-1) {
			r.fixed[v] = lower[i]
		} else {
			r.coordinates, low, high = append(r.coordinates, v), append(low, lower[i]), append(high, upper[i])
		}
	}
	r.constants = exact.NewVector(slices.Concat([]*big.Rat{big.NewRat(1, 1)}, r.fixed))
	r.inputs.Width = len(low) + 1
	r.inputs.Resize(len(r.free))
	for i, v := range r.free {
		input := linear.Form{Floats: make([]float64, r.inputs.Width), Radius: linear.Tiny}
		if c := slices.Index(r.coordinates, v); c >= 0 {
			input.Floats[c] = 1
		} else {
			input.Floats[len(low)] = r.constants.Float(1 + v)
			input.Radius += math.Abs(input.Floats[len(low)]) * linear.Epsilon
		}
		r.inputs.Set(i, &input)
	}
	r.affine, r.zeros.homogeneous = r.maps[len(low)](), r.isHomogeneous()
	return low, high
}

// adopt makes r the source of a stratum's new arguments, and forgets its old ones.
func (r *regionForms) adopt(k int, forms *linear.Forms) {
	first := r.strata[k].first
	forms.Source, forms.Base = r, first
	if clear(r.exactly[first:][:forms.Len]); first < len(r.forms) {
		clear(r.forms[first:][:forms.Len])
	}
}

// Exact derives the argument of a unit, or a condition, from the sides before it.
func (r *regionForms) Exact(id int) exact.Vector {
	if r.exactly[id].Den != nil {
		return r.exactly[id]
	}
	if k := id - len(r.system.Units); k >= 0 {
		r.exactly[id] = r.vector(r.comparison(k))
	} else if r.isDerived(id) || slices.ContainsFunc(r.form(id), r.isNamed) {
		r.exactly[id] = r.vector(r.argument(id))
	} else {
		r.exactly[id] = r.place(r.form(id))
	}
	return r.exactly[id]
}

func (r *regionForms) comparison(k int) invariants.Term {
	if r.compared[k].Constant == nil {
		r.compared[k] = moderate(formula.Normalized(r.logic.Nodes[r.conditions[k]].Formula.Term))
	}
	return r.compared[k]
}

func (r *regionForms) isNamed(e entry) bool {
	return e.place > 0 && r.Variables[e.place-1].Kind != problem.Free
}

// place is vector for a form over free variables. It spares the gcds of rationals.
func (r *regionForms) place(form []entry) exact.Vector {
	n := len(r.coordinates)
	weights, values := make([]exact.Dyadic, n, n+len(form)), make([]big.Int, 0, len(form))
	for _, e := range form {
		if c := slices.Index(r.coordinates, e.place-1); c >= 0 {
			weights[c] = e.weight
		} else {
			weights, values = append(weights, e.weight), append(values, r.constants.Num[e.place])
		}
	}
	v := exact.DyadicVector(weights)
	v.Num = append(v.Num[:n], *exact.Dot(v.Num[n:], values))
	for c := range n {
		v.Num[c].Mul(&v.Num[c], r.constants.Den)
	}
	v.Den.Mul(v.Den, r.constants.Den)
	return v
}

// vector returns a term over the coordinates.
func (r *regionForms) vector(t invariants.Term) exact.Vector {
	entries := make([]*big.Rat, len(r.coordinates)+1)
	entries[len(r.coordinates)] = t.Constant
	weights, vectors := []*big.Rat{big.NewRat(1, 1)}, []exact.Vector{{}}
	for _, s := range t.Summands {
		if value := r.fixed[s.Variable]; value != nil {
			product := new(big.Rat).Mul(s.Coefficient, value)
			entries[len(r.coordinates)] = product.Add(product, entries[len(r.coordinates)])
		} else if c := slices.Index(r.coordinates, s.Variable); c >= 0 {
			entries[c] = s.Coefficient
		} else {
			id := slices.Index(r.variables, s.Variable)
			slope, _, _ := r.linear(id)
			weight := new(big.Rat).SetFloat64(slope)
			weights, vectors = append(weights, weight.Mul(weight, s.Coefficient)), append(vectors, r.Exact(id))
		}
	}
	if vectors[0] = exact.NewVector(entries); len(vectors) == 1 {
		return vectors[0]
	}
	return exact.Combine(weights, vectors)
}

// valuesOf returns values for all variables, of which the free ones matter.
func (r *regionForms) valuesOf(point []*big.Rat) []*big.Rat {
	values := slices.Clone(r.fixed)
	for c, v := range r.coordinates {
		values[v] = point[c]
	}
	for v := range values {
		if values[v] == nil {
			values[v] = new(big.Rat)
		}
	}
	return values
}
