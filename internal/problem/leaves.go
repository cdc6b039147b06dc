package problem

import (
	"iter"
	"math/big"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// A Leaf is a problem where the rules of a simplified tree lead one run to one leaf.
type Leaf struct {
	*Problem
	first   int        // the run's first raw output
	factors []*big.Rat // on its raw outputs
}

// Leaves divides p by the leaves of a simplified tree on which the formula or the terms
// depend. It returns nil if there is no such tree.
func (p *Problem) Leaves(terms ...invariants.Term) iter.Seq[Leaf] {
	if !slices.ContainsFunc(p.Runs, func(r Run) bool { return r.Net.IsTree() }) {
		return nil
	}
	for _, r := range p.LiveRuns(p.Live(terms...)) {
		if tree := p.Runs[r].Net; tree.IsTree() {
			return func(yield func(Leaf) bool) {
				for part := range tree.Leaves() {
					if !yield(p.leaf(r, part)) {
						return
					}
				}
			}
		}
	}
	return nil
}

func (p *Problem) leaf(r int, part expr.Leaf) Leaf {
	q := p.own()
	run := &q.Runs[r]
	l := Leaf{q, run.First, part.Factors}
	for v := range q.Variables {
		variable := &q.Variables[v]
		if variable.Of = l.Term(variable.Of); variable.Tie != nil {
			variable.Tie = formula.Substitute(variable.Tie, l.meaning)
		}
		if variable.Arms != nil {
			variable.Arms = []invariants.Term{l.Term(variable.Arms[0]), l.Term(variable.Arms[1])}
		}
	}
	run.Net = part.Function
	q.markCurved(run)
	conditions := []*invariants.Formula{formula.Substitute(p.Formula, l.meaning)}
	for _, side := range part.Path {
		rule := Positive(formula.SubstituteTerm(invariants.Affine(side.Rule), func(i int) invariants.Term { return invariants.Var(run.Inputs[i]) }))
		if !side.Positive {
			rule = invariants.Not(rule)
		}
		conditions = append(conditions, rule)
	}
	q.Formula = invariants.And(conditions...)
	return l
}

// meaning returns a variable of the tree's problem as a term of the leaf's.
func (l Leaf) meaning(v int) invariants.Term {
	if i := v - l.first; 0 <= i && i < len(l.factors) {
		return invariants.Var(v).Times(new(big.Rat).Inv(l.factors[i]))
	}
	return invariants.Var(v)
}

// Term translates one of the tree's problem.
func (l Leaf) Term(t invariants.Term) invariants.Term { return formula.SubstituteTerm(t, l.meaning) }

// Lift turns a solution of the leaf's problem, or nil, into one of the tree's.
func (l Leaf) Lift(point *Point) *Point {
	if point == nil {
		return nil
	}
	values := slices.Clone(point.Values)
	for i, factor := range l.factors {
		values[l.first+i] = new(big.Rat).Quo(values[l.first+i], factor)
	}
	return &Point{Values: values, Bools: point.Bools}
}
