// Package coverage decides whether a tree's domain covers the one that is asked about.
//
// A point lies in a tree's domain if some values of its bools and vars satisfy the
// assumptions, so the question is "for all inputs, there are values". Find searches
// for a point and values that break an assumption. If other values bring that point
// inside, it rules out a whole convex piece around the point, and searches again.
// There are finitely many pieces.
package coverage

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/invariants"
	"eqtree/solver"
)

// A Gap is a point that was asked about, and that the tree's domain leaves out.
type Gap struct {
	Names  []string // the inputs, then the vars that the question restricts
	Values []*big.Rat
	// Doubtful means that the point is left out only for some values of the outputs,
	// which the network may never give there.
	Doubtful bool
}

// Find returns a gap in the base of spec, or nil if there is none.
//
// A VNN-LIB file asks about its whole input set. Other invariants ask about the
// ranges that they declare: an input without one is wherever the tree allows, so
// a mere assumption, or a value for some of the inputs, only narrows the domain.
func Find(ctx context.Context, spec *invariants.Spec) (*Gap, error) {
	beyond := spec.BeyondBase()
	if beyond == nil {
		return nil, nil
	}
	q := newQuestion(spec)
	groups := q.groupBase()
	search := []*invariants.Formula{beyond.Domain()}
	if !spec.VNNLIB {
		search = append(search, q.takeAsGiven(groups, beyond)...)
	}
	for {
		outside, err := solver.Solve(ctx, beyond, search...)
		if outside == nil {
			return nil, err
		}
		if short, err := solver.Solve(ctx, beyond, append(slices.Clip(search), q.at(shortened(outside), false))...); err != nil {
			return nil, err
		} else if short != nil {
			outside = short
		}
		inside, err := solver.Solve(ctx, spec, spec.Domain(), q.at(outside, true))
		if err != nil {
			return nil, err
		}
		if inside == nil {
			return q.gap(ctx, outside)
		}
		for _, g := range groups {
			if g.hasOwn && !g.formula.Holds(outside.Values, outside.Bools) {
				search = append(search, invariants.Or(invariants.Not(q.piece(g.formula, inside)), g.formula))
			}
		}
	}
}

// shortened moves a model to the nearest floats' shortest decimals, which a reader can take in.
func shortened(model *solver.Model) *solver.Model {
	short := *model
	short.Values = make([]*big.Rat, len(model.Values))
	for v, value := range model.Values {
		short.Values[v] = exact.Shortest(exact.Finite(value))
	}
	return &short
}

// A question parts a spec's variables and Booleans into those that it is about,
// and the tree's own, which may take any value that brings a point inside.
type question struct {
	spec *invariants.Spec
	// own has an entry for each variable, then for each Boolean.
	own []bool
}

func newQuestion(spec *invariants.Spec) *question {
	q := &question{spec, make([]bool, len(spec.Variables)+len(spec.Bools))}
	for name := spec.Output(spec.Outputs); name < len(q.own); name++ {
		q.own[name] = true
	}
	for _, a := range spec.Assumptions {
		if a.Origin != invariants.FromBase {
			for _, name := range q.mentioned(a.Formula) {
				q.own[name] = false
			}
		}
	}
	return q
}

// mentioned returns the indices in own of what f mentions. It leaves out auxiliary
// variables, which are functions of the rest.
func (q *question) mentioned(f *invariants.Formula) (names []int) {
	f.Walk(func(g *invariants.Formula) {
		if g.Op == invariants.OpBool {
			names = append(names, len(q.spec.Variables)+g.N)
		}
		for _, s := range g.Term.Summands {
			if !q.spec.Variables[s.Variable].Auxiliary {
				names = append(names, s.Variable)
			}
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// A group is assumptions of the tree that share none of its own bools and vars with
// the others. Each group has its pieces apart, so their numbers add and do not multiply.
type group struct {
	formula *invariants.Formula
	hasOwn  bool
}

func (q *question) groupBase() (groups []group) {
	base := slices.DeleteFunc(slices.Clone(q.spec.Assumptions), func(a invariants.Statement) bool { return a.Origin != invariants.FromBase })
	ownNames, users := make([][]int, len(base)), map[int][]int{}
	for i, a := range base {
		ownNames[i] = slices.DeleteFunc(q.mentioned(a.Formula), func(name int) bool { return !q.own[name] })
		for _, name := range ownNames[i] {
			users[name] = append(users[name], i)
		}
	}
	taken := make([]bool, len(base))
	for first := range base {
		var all []*invariants.Formula
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			if i := queue[0]; !taken[i] {
				taken[i], all = true, append(all, base[i].Formula)
				for _, name := range ownNames[i] {
					queue, users[name] = append(queue, users[name]...), nil
				}
			}
		}
		if all != nil {
			groups = append(groups, group{invariants.And(all...), len(ownNames[first]) > 0})
		}
	}
	return groups
}

// takeAsGiven returns the groups that speak of a variable for which no range was
// asked, and gives such variables of beyond the tree's integrality back.
func (q *question) takeAsGiven(groups []group, beyond *invariants.Spec) (given []*invariants.Formula) {
	spec := q.spec
	unasked, sticksOut := make([]bool, len(q.own)), false
	for v, joint := range spec.Variables {
		switch asked := beyond.Variables[v]; {
		case q.isOutput(v):
			unasked[v] = slices.Contains(unasked[:spec.Inputs], true)
		case q.own[v]:
		case asked.Lower == nil && asked.Upper == nil:
			unasked[v], beyond.Variables[v] = true, joint
		default:
			sticksOut = sticksOut || !sameEnd(asked.Lower, joint.Lower) || !sameEnd(asked.Upper, joint.Upper)
		}
	}
	for _, g := range groups {
		// A relation between variables could hide the part of a range that sticks out.
		names := q.mentioned(g.formula)
		if slices.ContainsFunc(names, func(name int) bool { return unasked[name] }) && (len(names) == 1 || !sticksOut) {
			given = append(given, g.formula)
		}
	}
	return given
}

func sameEnd(a, b *big.Rat) bool { return a == b || a != nil && b != nil && a.Cmp(b) == 0 }

func (q *question) isOutput(v int) bool {
	return q.spec.Inputs <= v && v < q.spec.Output(q.spec.Outputs)
}

// at fixes what the question is about to its values in a model.
func (q *question) at(model *solver.Model, withOutputs bool) *invariants.Formula {
	var all []*invariants.Formula
	for v := range q.spec.Variables {
		if !q.own[v] && (withOutputs || !q.isOutput(v)) {
			all = append(all, invariants.Equal(invariants.Var(v), invariants.Constant(model.Values[v])))
		}
	}
	for n, truth := range model.Bools {
		if !q.own[len(q.spec.Variables)+n] {
			all = append(all, literal(&invariants.Formula{Op: invariants.OpBool, N: n}, truth))
		}
	}
	return invariants.And(all...)
}

func (q *question) gap(ctx context.Context, outside *solver.Model) (*Gap, error) {
	inside, err := solver.Solve(ctx, q.spec, q.spec.Domain(), q.at(outside, false))
	if err != nil {
		return nil, err
	}
	gap := &Gap{Doubtful: inside != nil}
	for v, variable := range q.spec.Variables {
		if !q.own[v] && !q.isOutput(v) {
			gap.Names, gap.Values = append(gap.Names, variable.Name), append(gap.Values, outside.Values[v])
		}
	}
	return gap, nil
}

func literal(f *invariants.Formula, truth bool) *invariants.Formula {
	if truth {
		return f
	}
	return invariants.Not(f)
}
