package point

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/invariants"
)

// This file decides exactly whether a point lies in the domain of a spec. The point
// settles its inputs, the outputs, and any abs, min or max of those. The assumptions
// are evaluated in three-valued logic, where whatever mentions a free bool or var is
// open. That decides most points; the rest go to the solver.

// An atom is a comparison of the domain.
type atom struct {
	invariants.Term
	settled, free int       // how many of its variables are of each kind
	rounded       []float64 // its coefficients, then its constant
	threshold     *big.Rat  // where one of a single variable changes
}

// A Domain decides membership for one Point as it moves. It is not safe for concurrent use.
type Domain struct {
	spec    *invariants.Spec
	at      *Point
	circuit *circuit.Circuit
	root    circuit.Literal
	atoms   []*atom // per node; nil for the others
	settled []bool  // per variable: the point gives its value

	box []interval.Interval // the floats nearest to its ends, if it is a box

	truths *circuit.Evaluator // at the point
	values []*big.Rat         // of the auxiliary variables at the point, once asked for
	free   *search
}

// In returns the spec's domain, to be asked about p.
func (p *Point) In(spec *invariants.Spec) *Domain {
	settled, definitions := formula.Determined(spec)
	d := &Domain{spec: spec, at: p, circuit: circuit.New(), settled: settled, values: make([]*big.Rat, len(spec.Variables)-spec.Output(0))}
	d.root = d.circuit.Add(spec.Domain(), d.circuit.Leaf, definitions...)
	d.atoms = make([]*atom, len(d.circuit.Nodes))
	for i := range d.atoms {
		if n := &d.circuit.Nodes[i]; n.IsAtom() {
			d.atoms[i] = d.newAtom(n.Formula.Term)
		}
	}
	d.box = boxOf(spec)
	d.truths = d.circuit.NewEvaluator(func(node int) circuit.Truth {
		if a := d.atoms[node]; a != nil && a.free == 0 {
			return circuit.TruthOf(d.positive(a))
		}
		return circuit.Open
	})
	return d
}

func boxOf(spec *invariants.Spec) []interval.Interval {
	plain, rest := formula.Flatten(spec.Domain())
	if len(rest) > 0 {
		return nil
	}
	box := slices.Repeat([]interval.Interval{interval.Whole()}, spec.Inputs)
	for _, c := range plain {
		if len(c.Term.Summands) != 1 || c.Term.Summands[0].Variable >= spec.Inputs {
			return nil
		}
		s := c.Term.Summands[0]
		end, _ := formula.Root(c.Term, s.Variable).Constant.Float64()
		if side := &box[s.Variable]; c.Holds == (s.Coefficient.Sign() > 0) {
			side.Lower = max(side.Lower, end)
		} else {
			side.Upper = min(side.Upper, end)
		}
	}
	return box
}

// isWellInside reports whether the domain is a box, and the point clear of its ends. Rounding
// is monotonic, so the nearest floats can tell.
func (d *Domain) isWellInside() bool {
	for i, side := range d.box {
		if x := d.at.floats[i]; x <= side.Lower || x >= side.Upper {
			return false
		}
	}
	return d.box != nil
}

func (d *Domain) newAtom(t invariants.Term) *atom {
	a := &atom{Term: t}
	for _, s := range t.Summands {
		c, _ := s.Coefficient.Float64()
		a.rounded = append(a.rounded, c)
		if d.settled[s.Variable] {
			a.settled++
		} else {
			a.free++
		}
	}
	c, _ := t.Constant.Float64()
	a.rounded = append(a.rounded, c)
	if len(t.Summands) == 1 {
		a.threshold = new(big.Rat).Quo(t.Constant, t.Summands[0].Coefficient)
		a.threshold.Neg(a.threshold)
	}
	return a
}

// Inside reports whether some values of the free bools and vars satisfy every
// assumption at the point.
func (d *Domain) Inside(ctx context.Context) (bool, error) {
	for i := range d.spec.Inputs {
		if d.spec.Variables[i].Integer && !d.at.IsInteger(i) {
			return false, nil
		}
	}
	if d.isWellInside() {
		return true, nil
	}
	d.truths.Reset()
	clear(d.values)
	if verdict := d.truths.Truth(d.root); verdict != circuit.Open {
		return verdict == circuit.Yes, nil
	}
	if d.free == nil {
		d.free = newSearch(d)
	}
	return d.free.satisfiable(ctx)
}

// positive decides a comparison of settled variables.
func (d *Domain) positive(a *atom) bool {
	var sum Sum
	summands := a.Summands
	for i, s := range summands {
		sum = sum.Add(a.rounded[i], d.nearest(s.Variable))
	}
	if positive, certain := sum.Add(a.rounded[len(summands)], 1).Positive(len(a.rounded)); certain {
		return positive
	}
	if a.threshold != nil {
		return d.exact(summands[0].Variable).Cmp(a.threshold) == summands[0].Coefficient.Sign()
	}
	return d.substitute(a.Term).Constant.Sign() > 0
}

// nearest returns the float64 nearest to a settled variable.
func (d *Domain) nearest(v int) float64 {
	switch {
	case v < d.spec.Inputs:
		return d.at.Floats()[v]
	case v < d.spec.Output(0):
		return d.at.Raws().Nearest(v - d.spec.Inputs)
	}
	value, _ := d.exact(v).Float64()
	return value
}

// exact returns the value of a settled variable.
func (d *Domain) exact(v int) *big.Rat {
	switch {
	case v < d.spec.Inputs:
		return d.at.Rat(v)
	case v < d.spec.Output(0):
		return d.at.ExactRaws()[v-d.spec.Inputs]
	}
	largest := &d.values[v-d.spec.Output(0)]
	if *largest == nil {
		for _, term := range d.spec.Variables[v].Maximum {
			if value := d.substitute(term).Constant; *largest == nil || value.Cmp(*largest) > 0 {
				*largest = value
			}
		}
	}
	return *largest
}

// substitute moves the settled variables of a term into its constant.
func (d *Domain) substitute(term invariants.Term) invariants.Term {
	rest := invariants.Constant(new(big.Rat).Set(term.Constant))
	var product big.Rat
	for _, s := range term.Summands {
		if d.settled[s.Variable] {
			rest.Constant.Add(rest.Constant, product.Mul(s.Coefficient, d.exact(s.Variable)))
		} else {
			rest.Summands = append(rest.Summands, s)
		}
	}
	return rest
}
