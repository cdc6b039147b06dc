package coverage

import (
	"math/big"
	"slices"

	"eqtree/invariants"
	"eqtree/solver"
)

// A row is term > 0, or term ≥ 0 if it is not strict.
type row struct {
	term   invariants.Term
	strict bool
}

// piece returns a conjunction that is true in a model of f and mentions none of the
// tree's own names. Wherever it is true, some values of those satisfy f. This is
// model-based projection: one of the finitely many disjuncts of eliminating them.
func (q *question) piece(f *invariants.Formula, model *solver.Model) *invariants.Formula {
	rows, all := q.reasons(f, model)
	for v, variable := range q.spec.Variables {
		switch {
		case !q.own[v]:
		case variable.Integer:
			for i, r := range rows {
				rows[i].term = r.term.Minus(invariants.Var(v).Minus(invariants.Constant(model.Values[v])).Times(coefficient(r.term, v)))
			}
		default:
			rows = eliminate(rows, v, model.Values)
		}
	}
	zero := invariants.Constant(new(big.Rat))
	for _, r := range rows {
		if r.strict {
			all = append(all, invariants.Greater(r.term, zero))
		} else {
			all = append(all, invariants.AtLeast(r.term, zero))
		}
	}
	return invariants.And(all...)
}

// reasons returns comparisons, and literals of the Booleans that are asked about,
// which are true in the model. With the model's other Booleans, they make f true.
func (q *question) reasons(f *invariants.Formula, model *solver.Model) (rows []row, literals []*invariants.Formula) {
	holds := func(g *invariants.Formula) bool { return g.Holds(model.Values, model.Bools) }
	seen := map[*invariants.Formula]bool{}
	for open := []*invariants.Formula{f}; len(open) > 0; {
		g := open[len(open)-1]
		if open = open[:len(open)-1]; seen[g] {
			continue
		}
		seen[g] = true
		switch truth := holds(g); {
		case g.Op == invariants.OpPositive && truth:
			rows = append(rows, row{g.Term, true})
		case g.Op == invariants.OpPositive:
			rows = append(rows, row{g.Term.Times(big.NewRat(-1, 1)), false})
		case g.Op == invariants.OpBool && !q.own[len(q.spec.Variables)+g.N]:
			literals = append(literals, literal(g, truth))
		case g.Op == invariants.OpOr && truth, g.Op == invariants.OpAnd && !truth:
			open = append(open, g.Args[slices.IndexFunc(g.Args, func(arg *invariants.Formula) bool { return holds(arg) == truth })])
		default:
			open = append(open, g.Args...)
		}
	}
	return rows, literals
}

// eliminate removes the real variable v. It keeps the case in which the lower bound
// that is tightest at the values is the tightest of all.
func eliminate(rows []row, v int, values []*big.Rat) (rest []row) {
	var lower, upper []row // v - bound, and bound - v
	for _, r := range rows {
		c := coefficient(r.term, v)
		if c.Sign() == 0 {
			rest = append(rest, r)
			continue
		}
		scale := new(big.Rat).Inv(c)
		if r.term = r.term.Times(scale.Abs(scale)); c.Sign() > 0 {
			lower = append(lower, r)
		} else {
			upper = append(upper, r)
		}
	}
	if lower == nil || upper == nil {
		return rest
	}
	tightest := lower[0]
	for _, r := range lower {
		if order := r.term.Eval(values).Cmp(tightest.term.Eval(values)); order < 0 || order == 0 && r.strict {
			tightest = r
		}
	}
	for _, r := range lower {
		rest = append(rest, row{r.term.Minus(tightest.term), r.strict && !tightest.strict})
	}
	for _, r := range upper {
		rest = append(rest, row{r.term.Plus(tightest.term), r.strict || tightest.strict})
	}
	return rest
}

func coefficient(t invariants.Term, v int) *big.Rat {
	if i := slices.IndexFunc(t.Summands, func(s invariants.Summand) bool { return s.Variable == v }); i >= 0 {
		return t.Summands[i].Coefficient
	}
	return new(big.Rat)
}
