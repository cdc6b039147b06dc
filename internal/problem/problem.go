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
	Raw          // an output of a network, before its final step
	Derived      // Unit(Of), or without a unit, Of times By
)

// A Variable is a number that the formula can mention.
type Variable struct {
	Kind Kind
	Unit unit.Kind
	// Of and By are over free variables and earlier ones. In a product, each is just one.
	Of, By  invariants.Term
	Run     int // of a raw output
	Integer bool
	// Lower and Upper enclose a free variable's values, and are nil where no end
	// is known. The formula implies them, except in the result of Confined.
	Lower, Upper *big.Rat
	// Threshold marks a free variable that stands for an irrational constant.
	Threshold bool
	// Curved marks a variable of which the exact solver knows nothing but bounds: a raw
	// output that depends on a curve, a product, or a curve other than tanh. A free one is
	// a constant between its ends, which no point gives a value.
	Curved bool
	// Tie, if set, is what makes a free variable stand for a term. A formula that depends on
	// the variable must imply it. Arms are the terms of which it is one, if it is a choice.
	Tie  *invariants.Formula
	Arms []invariants.Term
	// Unused marks an input for which a term has been put.
	Unused bool

	pinned     bool // an input that Pinned has made a constant
	irrational bool // its value at a rational point may be known only by bounds
}

// IsRaw reports whether v is a raw output.
func (v Variable) IsRaw() bool { return v.Kind == Raw }

// IsTanh reports whether v is tanh of a term.
func (v Variable) IsTanh() bool { return v.Unit == unit.Tanh }

// IsCurved returns v.Curved.
func (v Variable) IsCurved() bool { return v.Curved }

// IsProduct reports whether v is Of times By.
func (v Variable) IsProduct() bool { return v.Kind == Derived && v.Unit == nil }

func (v Variable) isHinge() bool {
	_, ok := v.Unit.(unit.Hinge)
	return ok
}

// A Run is a network at the values of some variables, which are free or come before
// its raw outputs.
type Run struct {
	Net    *expr.Function
	Inputs []int
	First  int // the variable of its first raw output
}

// outputsOf returns those of the given entries, one for each variable, that belong to a run's outputs.
func outputsOf[T any](r *Run, entries []T) []T { return entries[r.First:][:r.Net.Outputs()] }

// A Problem asks for values at which Formula is true. Its variables begin with the
// inputs. It is immutable.
type Problem struct {
	Inputs    int
	Runs      []Run
	Variables []Variable
	Bools     int
	Formula   *invariants.Formula
}

// A Point gives a value to each free variable, live variable and Boolean. An irrational
// one is an estimate.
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

// own returns a copy of p whose variables and runs may be changed.
func (p *Problem) own() *Problem {
	q := *p
	q.Variables, q.Runs = slices.Clone(p.Variables), slices.Clone(p.Runs)
	return &q
}

// add appends a variable to a problem that is still being made.
func (p *Problem) add(variable Variable) invariants.Term {
	variable.irrational = variable.Curved || variable.IsTanh() || p.isIrrational(variable.Of)
	p.Variables = append(p.Variables, variable)
	return invariants.Var(len(p.Variables) - 1)
}

func (p *Problem) isIrrational(t invariants.Term) bool {
	return slices.ContainsFunc(t.Summands, func(s invariants.Summand) bool { return p.Variables[s.Variable].irrational })
}

// addRun adds a run to a problem that is still being made, with its raw outputs from
// variable first on, and returns those. Equal outputs are one variable.
func (p *Problem) addRun(net *expr.Function, inputs []int, first int) (raw []invariants.Term) {
	p.Variables = append(p.Variables, make([]Variable, max(0, first+net.Outputs()-len(p.Variables)))...)
	for i, twin := range net.Twins() {
		p.Variables[first+i], raw = Variable{Kind: Raw, Run: len(p.Runs)}, append(raw, invariants.Var(first+twin))
	}
	p.Runs = append(p.Runs, Run{net, inputs, first})
	p.markCurved(&p.Runs[len(p.Runs)-1])
	return raw
}

func (p *Problem) markCurved(run *Run) {
	fedCurves, curved := slices.ContainsFunc(run.Inputs, func(v int) bool { return p.Variables[v].irrational }), run.Net.CurvedColumns()
	for i := range run.Net.Results {
		variable := &p.Variables[run.First+i]
		variable.Curved = fedCurves || run.Net.Results[i].Mentions(curved)
		variable.irrational = variable.Curved
	}
}

// Live reports for each variable whether the formula or the terms depend on it.
// Inputs always count.
func (p *Problem) Live(terms ...invariants.Term) []bool {
	live := formula.Mentioned(p.Formula, len(p.Variables))
	formula.Mark(live, terms...)
	for v, variable := range p.Variables[:p.Inputs] {
		live[v] = live[v] || !variable.Unused
	}
	return p.spread(live)
}

// spread marks all that the marked variables depend on.
func (p *Problem) spread(marked []bool) []bool {
	lastRun := -1
	for v := len(marked) - 1; v >= 0; v-- {
		switch variable := &p.Variables[v]; {
		case !marked[v]:
		case variable.Kind != Raw:
			formula.Mark(marked, variable.Of, variable.By)
			formula.Mark(marked, variable.Arms...)
		case variable.Run != lastRun:
			lastRun = variable.Run
			for _, input := range p.Runs[lastRun].Inputs {
				marked[input] = true
			}
		}
	}
	return marked
}

// LiveRuns returns those that have a live output.
func (p *Problem) LiveRuns(live []bool) (runs []int) {
	for r := range p.Runs {
		if run := &p.Runs[r]; p.Variables[run.First].IsRaw() && slices.Contains(outputsOf(run, live), true) {
			runs = append(runs, r)
		}
	}
	return runs
}

// Tied returns p with the ties that its formula and the terms need.
func (p *Problem) Tied(terms ...invariants.Term) *Problem {
	if !slices.ContainsFunc(p.Variables, func(v Variable) bool { return v.Tie != nil }) {
		return p
	}
	for tied := make([]bool, len(p.Variables)); ; {
		var ties []*invariants.Formula
		for v, live := range p.Live(terms...) {
			if live && !tied[v] && p.Variables[v].Tie != nil {
				tied[v], ties = true, append(ties, p.Variables[v].Tie)
			}
		}
		if ties == nil {
			return p
		}
		p = p.With(ties...)
	}
}

// WithoutSlacks returns p without the free numbers that only a few plain comparisons
// mention, if there are many. It keeps those of the terms.
func (p *Problem) WithoutSlacks(ctx context.Context, terms ...invariants.Term) (*Problem, space.Projection) {
	needed := make([]bool, len(p.Variables))
	formula.Mark(needed, terms...)
	for v, variable := range p.Variables {
		formula.Mark(needed, variable.Of, variable.By)
		if variable.Tie != nil {
			formula.Mark(needed, slices.Collect(formula.Terms(variable.Tie))...)
		}
		needed[v] = needed[v] || v < p.Inputs || variable.Kind != Free
	}
	for _, run := range p.Runs {
		for _, input := range run.Inputs {
			needed[input] = true
		}
	}
	q, projection := *p, space.Project(ctx, p.Spec(0).Variables, p.Formula, needed)
	q.Formula = projection.Formula
	return &q, projection
}

// Dependence returns a test of whether a term depends on a variable of some sort.
func (p *Problem) Dependence(sort func(Variable) bool) func(invariants.Term) bool {
	return p.dependence(func(v int) bool { return sort(p.Variables[v]) })
}

func (p *Problem) dependence(sort func(v int) bool) func(invariants.Term) bool {
	marked := make([]bool, len(p.Variables))
	depends := func(t invariants.Term) bool {
		return slices.ContainsFunc(t.Summands, func(s invariants.Summand) bool { return marked[s.Variable] })
	}
	for v := range marked {
		marked[v] = sort(v)
	}
	fed := false // the run in hand has a marked input
	for v := range p.Variables {
		variable := &p.Variables[v]
		if variable.Kind == Raw && p.Runs[variable.Run].First == v {
			fed = slices.ContainsFunc(p.Runs[variable.Run].Inputs, func(input int) bool { return marked[input] })
		}
		marked[v] = marked[v] || variable.Kind == Raw && fed || depends(variable.Of) || depends(variable.By)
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
		Inputs: p.Inputs, Outputs: p.Runs[0].Net.Outputs(),
		Variables: make([]invariants.Variable, len(p.Variables)+extra), Bools: make([]string, p.Bools),
	}
	for v, variable := range p.Variables {
		if variable.Integer {
			spec.Variables[v] = invariants.Variable{Integer: true, Lower: variable.Lower, Upper: variable.Upper}
		}
	}
	return spec
}
