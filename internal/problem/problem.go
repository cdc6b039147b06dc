// Package problem states the one question behind verify and reach, exactly: is
// there a point at which a formula over a network's inputs and outputs is true?
// It confirms answers, and rewrites the question into easier equivalent ones.
package problem

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/space"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// Kind tells how a variable gets its value.
type Kind int

// The kinds of variable. A search chooses the free ones, and the rest follow.
const (
	Free    Kind = iota
	Raw          // an output of the network, before its final step
	Derived      // Unit(Of)
)

// A Variable is a number that the formula can mention.
type Variable struct {
	Kind    Kind
	Unit    unit.Kind
	Of      invariants.Term // over free variables and earlier ones
	Integer bool
	// Lower and Upper enclose a free variable's values, and are nil where no end
	// is known. The formula implies them, except in the result of Confined.
	Lower, Upper *big.Rat
	// Threshold marks a free variable that stands for an irrational constant.
	Threshold bool
	// Curved marks a variable of which the exact solver knows nothing but bounds: a raw
	// output that depends on a curve, or a curve other than tanh.
	Curved bool
}

// IsRaw reports whether v is a raw output.
func (v Variable) IsRaw() bool { return v.Kind == Raw }

// IsTanh reports whether v is tanh of a term.
func (v Variable) IsTanh() bool { return v.Unit == unit.Tanh }

// IsCurved returns v.Curved.
func (v Variable) IsCurved() bool { return v.Curved }

func (v Variable) isHinge() bool {
	_, ok := v.Unit.(unit.Hinge)
	return ok
}

// A Problem asks for values at which Formula is true. Its variables begin with
// the network's inputs and raw outputs. It is immutable.
type Problem struct {
	Net       *expr.Function
	Variables []Variable
	Bools     int
	Formula   *invariants.Formula
}

// A Point gives a value to each free variable, raw output and Boolean. That of a
// curved raw output is an estimate.
type Point struct {
	Values []*big.Rat
	Bools  []bool
}

// With returns p with further conditions.
func (p *Problem) With(conditions ...*invariants.Formula) *Problem {
	q := *p
	q.Formula = invariants.And(append([]*invariants.Formula{p.Formula}, conditions...)...)
	return &q
}

// Live reports for each variable whether the formula or the terms depend on it.
// Inputs always count.
func (p *Problem) Live(terms ...invariants.Term) []bool {
	live := formula.Mentioned(p.Formula, len(p.Variables))
	formula.Mark(live, terms...)
	for v, variable := range slices.Backward(p.Variables) {
		if live[v] = live[v] || v < p.Net.Inputs(); live[v] {
			formula.Mark(live, variable.Of)
		}
	}
	return live
}

// WithoutSlacks returns p without the free numbers that only a few plain comparisons
// mention, if there are many. It keeps those of the terms.
func (p *Problem) WithoutSlacks(ctx context.Context, terms ...invariants.Term) (*Problem, space.Projection) {
	needed := make([]bool, len(p.Variables))
	formula.Mark(needed, terms...)
	for v, variable := range p.Variables {
		formula.Mark(needed, variable.Of)
		needed[v] = needed[v] || v < p.Net.Inputs() || variable.Kind != Free
	}
	q, projection := *p, space.Project(ctx, p.Spec(0).Variables, p.Formula, needed)
	q.Formula = projection.Formula
	return &q, projection
}

// Dependence returns a test of whether a term depends on a variable of some sort.
func (p *Problem) Dependence(sort func(Variable) bool) func(invariants.Term) bool {
	marked := make([]bool, len(p.Variables))
	depends := func(t invariants.Term) bool {
		return slices.ContainsFunc(t.Summands, func(s invariants.Summand) bool { return marked[s.Variable] })
	}
	for v, variable := range p.Variables {
		marked[v] = sort(variable) || depends(variable.Of)
	}
	return depends
}

// Involves reports whether the formula or the terms depend on a variable of some sort.
func (p *Problem) Involves(sort func(Variable) bool, terms ...invariants.Term) bool {
	for v, live := range p.Live(terms...) {
		if live && sort(p.Variables[v]) {
			return true
		}
	}
	return false
}

// Spec declares the variables to the solver, followed by extra ones.
func (p *Problem) Spec(extra int) *invariants.Spec {
	spec := &invariants.Spec{
		Inputs: p.Net.Inputs(), Outputs: p.Net.Outputs(),
		Variables: make([]invariants.Variable, len(p.Variables)+extra), Bools: make([]string, p.Bools),
	}
	for v, variable := range p.Variables {
		if variable.Integer {
			spec.Variables[v] = invariants.Variable{Integer: true, Lower: variable.Lower, Upper: variable.Upper}
		}
	}
	return spec
}
