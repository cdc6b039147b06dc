package coverage

import (
	"math/big"

	"eqtree/internal/circuit"
	"eqtree/internal/formula"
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
	comparisons, all := circuit.Implicant(f, model.Values, model.Bools, func(n int) bool { return !q.own[len(q.spec.Variables)+n] })
	rows := make([]row, len(comparisons))
	for i, c := range comparisons {
		rows[i] = row{c.Slack(), c.Holds}
	}
	for v, variable := range q.spec.Variables {
		switch {
		case !q.own[v]:
		case variable.Integer:
			for i, r := range rows {
				rows[i].term = formula.Replace(r.term, v, invariants.Constant(model.Values[v]))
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

// eliminate removes the real variable v. It keeps the case in which the lower bound
// that is tightest at the values is the tightest of all.
func eliminate(rows []row, v int, values []*big.Rat) (rest []row) {
	var lower, upper []row // v - bound, and bound - v
	for _, r := range rows {
		c := formula.Coefficient(r.term, v)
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
