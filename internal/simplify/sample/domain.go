// Package sample draws points from a domain, and moves them about in convex parts of
// it. It works in plain floating point, so its points may miss the domain by a rounding.
//
// A point has one coordinate for each variable of the spec, the inputs first, and then
// one for each Boolean. A coordinate that is NaN may have any value.
package sample

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/invariants"
)

// A Domain is a spec's assumptions in floats. They mention no output. Goroutines may share it.
type Domain struct {
	// Box holds each coordinate's range. Those that follow from others have an empty one.
	Box     []interval.Interval
	Integer []bool

	spec    *invariants.Spec
	moving  []int   // the coordinates whose range is more than a point
	walls   []Wall  // the plain comparisons of several of those
	maxima  [][]sum // per variable: the terms whose largest it is
	circuit *circuit.Circuit
	root    circuit.Literal
	atoms   []sum // per node of the circuit
}

// A Wall keeps points where Normal·x + Offset ≥ 0. Normal may stop short of the last coordinate.
type Wall struct {
	Normal []float64
	Offset float64
}

// A sum is a term in floats.
type sum struct {
	variables    []int
	coefficients []float64
	constant     float64
	isEquation   bool
}

func newSum(t invariants.Term) sum {
	s := sum{constant: exact.Finite(t.Constant)}
	for _, m := range t.Summands {
		s.variables, s.coefficients = append(s.variables, m.Variable), append(s.coefficients, exact.Finite(m.Coefficient))
	}
	return s
}

// at counts an equation as met if only rounding errors are left of it.
func (s *sum) at(x []float64) float64 {
	const rounding = 1e-9
	value, size := s.constant, math.Abs(s.constant)
	for i, v := range s.variables {
		value, size = value+s.coefficients[i]*x[v], size+math.Abs(s.coefficients[i]*x[v])
	}
	if s.isEquation && math.Abs(value) <= rounding*size {
		return 0
	}
	return value
}

// NewDomain takes the ends of the spec's variables, which are finite for the inputs,
// and some points of the domain. Those stand in for any end that is infinite.
func NewDomain(spec *invariants.Spec, ends []interval.Interval, seeds [][]float64) *Domain {
	whole := spec.Domain()
	d := &Domain{spec: spec, circuit: circuit.New(), maxima: make([][]sum, len(spec.Variables))}
	var definitions []*invariants.Formula
	for v := range len(spec.Variables) + len(spec.Bools) {
		span, integer := interval.Interval{Upper: 1}, true
		if v < len(spec.Variables) {
			variable := &spec.Variables[v]
			span, integer = spanOf(ends[v], seeds, v), variable.Integer
			if variable.Auxiliary || spec.Raw(0) <= v && v < spec.Output(spec.Outputs) {
				span = interval.Interval{}
			}
			for _, t := range variable.Maximum {
				d.maxima[v] = append(d.maxima[v], newSum(t))
			}
			if variable.Auxiliary {
				definitions = append(definitions, variable.Definition)
			}
		}
		if integer {
			span = interval.Interval{Lower: math.Ceil(span.Lower), Upper: math.Floor(span.Upper)}
		}
		if d.Box, d.Integer = append(d.Box, span), append(d.Integer, integer); span.Lower < span.Upper {
			d.moving = append(d.moving, v)
		}
	}
	d.root = d.circuit.Add(whole, d.circuit.Leaf, definitions...)
	d.addAtoms(formula.Equalities(whole))
	plain, _ := formula.Flatten(whole)
	for _, c := range plain {
		d.addWall(newSum(c.Slack()))
	}
	return d
}

func spanOf(ends interval.Interval, seeds [][]float64, v int) interval.Interval {
	least, most := seeds[0][v], seeds[0][v]
	for _, seed := range seeds {
		least, most = min(least, seed[v]), max(most, seed[v])
	}
	if math.IsInf(ends.Lower, 0) {
		ends.Lower = 2*least - most - 1
	}
	if math.IsInf(ends.Upper, 0) {
		ends.Upper = 2*most - least + 1
	}
	return ends
}

func (d *Domain) addAtoms(equations map[string]bool) {
	d.atoms = make([]sum, len(d.circuit.Nodes))
	for i := range d.atoms {
		switch n := &d.circuit.Nodes[i]; {
		case n.IsAtom():
			d.atoms[i] = newSum(n.Formula.Term)
			d.atoms[i].isEquation = equations[formula.Key(n.Formula.Term)]
		case n.IsBoolean():
			d.atoms[i] = newSum(invariants.Var(len(d.spec.Variables) + n.Formula.N))
		}
	}
}

func (d *Domain) addWall(s sum) {
	if len(s.variables) < 2 || slices.ContainsFunc(s.variables, func(v int) bool { return d.maxima[v] != nil }) {
		return
	}
	wall := Wall{make([]float64, len(d.Box)), s.constant}
	for i, v := range s.variables {
		wall.Normal[v] = s.coefficients[i]
	}
	d.walls = append(d.walls, wall)
}

// Point returns the point of some exact values.
func Point(values []*big.Rat, bools []bool) []float64 {
	x := make([]float64, len(values)+len(bools))
	for v, value := range values {
		if value != nil {
			x[v] = exact.Finite(value)
		}
	}
	for b, holds := range bools {
		if holds {
			x[len(values)+b] = 1
		}
	}
	return x
}

// AtInputs returns a point of which only the inputs are known.
func (d *Domain) AtInputs(inputs []float64) []float64 {
	x := slices.Repeat([]float64{math.NaN()}, len(d.Box))
	copy(x, inputs)
	return x
}
