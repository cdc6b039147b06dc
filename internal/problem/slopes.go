package problem

import (
	"math/big"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// F(x + d) - F(x) ≤ L·d holds by nothing at d = 0, for every x, and no bound can show that.
// But the left side is d times a mean of F's slopes between the two points. So the comparison
// can fail only if some slope there exceeds L, and that leaves room.

// A SlopeTest has a solution if its Comparison is met at one of the problem it came from.
type SlopeTest struct {
	*Problem
	Comparison formula.Comparison
}

// SlopeTests returns one for each comparison of a network with itself at another point.
func (p *Problem) SlopeTests() (tests []SlopeTest) {
	if len(p.Runs) < 2 {
		return nil
	}
	live := p.Live()
	runs := p.LiveRuns(live)
	if len(runs) != 2 || p.Runs[runs[0]].Net != p.Runs[runs[1]].Net || p.Feeds(runs[0], runs[1]) {
		return nil
	}
	onOutputs, counterparts := p.Dependence(Variable.IsRaw), p.Counterparts(runs[1], runs[0], live)
	var m *meanValue
	formula.Weakened(p.Formula, func(t invariants.Term, holds bool) *invariants.Formula {
		c, later := formula.Comparison{Term: t, Holds: holds}, Number(0)
		for _, s := range c.Slack().Summands {
			if counterparts[s.Variable] >= 0 {
				later.Summands = append(later.Summands, s)
			}
		}
		rest := c.Slack().Minus(later).Plus(renamed(later, counterparts))
		if later.Summands == nil || onOutputs(rest) {
			return nil
		}
		if m == nil {
			m = p.meanValue(&p.Runs[runs[0]], &p.Runs[runs[1]], onOutputs)
		}
		if f := m.met(later, rest, holds); f != nil {
			q := m.base
			tests = append(tests, SlopeTest{q.With(f), c})
		}
		return nil
	})
	return tests
}

// A meanValue runs a network and its derivatives at a point between those of two runs.
type meanValue struct {
	Lowering
	later   *Run
	raw     []invariants.Term // at that point; nil if the network has no derivatives
	motions []motion
}

// A motion is some inputs that all move by multiples of one amount.
type motion struct {
	amount  invariants.Term
	inputs  []int
	factors []*big.Rat
	slopes  []invariants.Term // of the raw outputs, by the amount
}

func (p *Problem) meanValue(first, later *Run, onOutputs func(invariants.Term) bool) *meanValue {
	const mostMotions = 4 // each costs a network
	m := &meanValue{Lowering: Lowering{base: *p.own(), units: map[application]int{}}, later: later}
	facts, between := []*invariants.Formula{formula.Without(p.Formula, onOutputs)}, slices.Clone(first.Inputs)
	for i := range between {
		if from, to := p.plainly(first.Inputs[i]), p.plainly(later.Inputs[i]); first.Inputs[i] != later.Inputs[i] {
			x := m.base.add(Variable{})
			ordered := func(low, high invariants.Term) *invariants.Formula {
				return invariants.And(invariants.AtLeast(x, low), invariants.AtLeast(high, x))
			}
			between[i], facts = len(m.base.Variables)-1, append(facts, invariants.Or(ordered(from, to), ordered(to, from)))
			m.move(i, to.Minus(from))
		}
	}
	for k := 0; k < len(m.motions) && len(m.motions) <= mostMotions; k++ {
		motion := &m.motions[k]
		tangent := first.Net.Tangent(motion.inputs)
		if tangent == nil {
			m.raw = nil
			break
		}
		inputs, trends := slices.Clone(between), make([]expr.Trend, len(between))
		for j, factor := range motion.factors {
			inputs = append(inputs, m.variableFor(invariants.Constant(factor)))
			trends[motion.inputs[j]] = map[int]expr.Trend{1: expr.Rises, -1: expr.Falls}[factor.Sign()]
		}
		results := m.base.addRun(tangent, inputs, len(m.base.Variables))
		m.raw, motion.slopes = results[:len(results)/2], results[len(results)/2:]
		for j, trend := range first.Net.Trends(trends) {
			if trend&expr.Rises == 0 {
				facts = append(facts, invariants.Not(Positive(motion.slopes[j])))
			}
			if trend&expr.Falls == 0 {
				facts = append(facts, invariants.Not(Positive(Negated(motion.slopes[j]))))
			}
		}
	}
	m.base.Formula = invariants.And(facts...)
	return m
}

// plainly returns the term that a variable only holds, or else the variable.
func (p *Problem) plainly(v int) invariants.Term {
	if p.Variables[v].Unit == unit.Identity {
		return p.Variables[v].Of
	}
	return invariants.Var(v)
}

func (m *meanValue) move(input int, by invariants.Term) {
	factor := by.Constant
	if len(by.Summands) > 0 {
		factor = by.Summands[0].Coefficient
	} else if factor.Sign() == 0 {
		return
	}
	amount := by.Times(new(big.Rat).Inv(factor))
	k := slices.IndexFunc(m.motions, func(other motion) bool { return identity(other.amount) == identity(amount) })
	if k < 0 {
		k, m.motions = len(m.motions), append(m.motions, motion{amount: amount})
	}
	m.motions[k].inputs, m.motions[k].factors = append(m.motions[k].inputs, input), append(m.motions[k].factors, factor)
}

// met returns what follows if F at the later run, less F at the first, plus rest is positive,
// or if not strictly, is not negative. That sum is Σ (slope + share)·amount + what is left of
// rest at some point between the two, so one of those terms is positive, or none is negative.
// It returns nil if F has no derivative.
func (m *meanValue) met(f, rest invariants.Term, strictly bool) *invariants.Formula {
	if m.raw == nil {
		return nil
	}
	var positive, negative []*invariants.Formula
	product := func(a, b invariants.Term) *invariants.Formula {
		return invariants.Or(invariants.And(Positive(a), Positive(b)), invariants.And(Positive(Negated(a)), Positive(Negated(b))))
	}
	for k := range m.motions {
		amount := m.motions[k].amount
		_, slope, ok := m.differentiate(f, &m.motions[k])
		if !ok {
			return nil
		}
		share := new(big.Rat).Set(rest.Constant)
		if n := len(amount.Summands); n > 0 {
			last := amount.Summands[n-1]
			share.Quo(formula.Coefficient(rest, last.Variable), last.Coefficient)
		}
		rest, slope = rest.Minus(amount.Times(share)), slope.Plus(invariants.Constant(share))
		positive, negative = append(positive, product(slope, amount)), append(negative, product(Negated(slope), amount))
	}
	if positive = append(positive, Positive(rest)); !strictly {
		positive = append(positive, invariants.Not(invariants.Or(append(negative, Positive(Negated(rest)))...)))
	}
	return invariants.Or(positive...)
}

// differentiate returns the value between the two runs of a term of the later one, and its
// slope. It knows outputs and their final tanh.
func (m *meanValue) differentiate(t invariants.Term, along *motion) (value, slope invariants.Term, ok bool) {
	value, slope = invariants.Constant(t.Constant), Number(0)
	for _, s := range t.Summands {
		var h, dh invariants.Term
		switch i, variable := s.Variable-m.later.First, m.base.Variables[s.Variable]; {
		case 0 <= i && i < len(m.raw):
			h, dh = m.raw[i], along.slopes[i]
		case variable.IsTanh():
			z, dz, ok := m.differentiate(variable.Of, along)
			if !ok {
				return value, slope, false
			}
			h = m.apply(unit.Tanh, z)
			dh = m.product(Number(1).Minus(m.apply(unit.Power(2), h)), dz)
		default:
			return value, slope, false
		}
		value, slope = value.Plus(h.Times(s.Coefficient)), slope.Plus(dh.Times(s.Coefficient))
	}
	return value, slope, true
}
