package problem

import (
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// Projective returns a problem over t·v for each variable v of p, and one more
// input t > 0, which comes first. A network whose biases are multiplied by t
// commutes with that scaling, and so does a comparison. So some t in (0, 1]
// brings any solution of p into a bounded box, where bounds can do their work.
//
// Integers and tanh do not commute with scaling, and become free: Lemma tells
// what a solution has overlooked of them. p must involve no curved variable.
func (p *Problem) Projective() *Problem {
	t := invariants.Var(0)
	scale := func(term invariants.Term) invariants.Term {
		scaled := invariants.Term{Constant: new(big.Rat)}
		for _, s := range term.Summands {
			scaled.Summands = append(scaled.Summands, invariants.Summand{Variable: s.Variable + 1, Coefficient: s.Coefficient})
		}
		return scaled.Plus(t.Times(term.Constant))
	}
	q := &Problem{Inputs: p.Inputs + 1, Bools: p.Bools, Variables: []Variable{{}}}
	homogeneous := map[*expr.Function]*expr.Function{}
	for _, run := range p.Runs {
		if homogeneous[run.Net] == nil {
			homogeneous[run.Net] = run.Net.Homogeneous()
		}
		inputs := []int{0}
		for _, v := range run.Inputs {
			inputs = append(inputs, v+1)
		}
		q.Runs = append(q.Runs, Run{homogeneous[run.Net], inputs, run.First + 1})
	}
	for _, variable := range p.Variables {
		switch {
		case variable.isHinge():
			variable.Of = scale(variable.Of)
		case variable.Kind != Raw:
			variable = Variable{Threshold: variable.Threshold, Unused: variable.Unused}
		}
		q.Variables = append(q.Variables, variable)
	}
	known := invariants.And(p.Formula, p.TanhFacts(p.Live()))
	q.Formula = formula.RewriteAtoms(known, func(term invariants.Term) *invariants.Formula { return Positive(scale(term)) })
	return q.With(Positive(t))
}

// Unscale maps the values of p.Projective() back to p's. It returns nil if t is
// not positive.
func Unscale(values []*big.Rat) []*big.Rat {
	if values[0].Sign() <= 0 {
		return nil
	}
	unscaled := slices.Clone(values[1:])
	for v, value := range unscaled {
		unscaled[v] = new(big.Rat).Quo(value, values[0])
	}
	return unscaled
}

// Lemma returns a fact about an integer or a live tanh variable that the given
// values contradict, or nil if they are right or too nearly so.
func (p *Problem) Lemma(values []*big.Rat) *invariants.Formula {
	var lemmas []*invariants.Formula
	for v, live := range p.Live() {
		switch variable, value := p.Variables[v], invariants.Var(v); {
		case variable.Integer && !values[v].IsInt():
			floor := invariants.Constant(new(big.Rat).SetInt(exact.Floor(values[v])))
			lemmas = append(lemmas, invariants.Or(invariants.AtLeast(floor, value), invariants.AtLeast(value, floor.Plus(Number(1)))))
		case variable.IsTanh() && live:
			z, _ := variable.Of.Eval(values).Float64()
			if lemma := tanhAround(variable.Of, value, z); !lemma.Holds(values, nil) {
				lemmas = append(lemmas, lemma)
			}
		}
	}
	if lemmas == nil {
		return nil
	}
	return invariants.And(lemmas...)
}

// tanhAround encloses s = tanh z closely near z = ±at. Where z ≥ 0, tanh is
// concave: below its tangent, above its chord, and rising.
func tanhAround(z, s invariants.Term, at float64) *invariants.Formula {
	const saturated = 20
	if at < 0 {
		z, s, at = Negated(z), Negated(s), -at
	}
	at = min(at, saturated)
	_, slope := unit.Tanh.Estimate(at)
	lower, _ := exact.Tanh(Rat(at), coarsestBits)
	tangent := z.Times(Rat(slope)).Plus(Number(unit.Tanh.Excess(1, slope, interval.Interval{Upper: 2 * saturated})))
	facts := []*invariants.Formula{
		invariants.Or(invariants.Not(Within(z, Rat(0), Rat(2*saturated))), invariants.AtLeast(tangent, s)),
		invariants.Or(invariants.Greater(Number(at), z), invariants.AtLeast(s, invariants.Constant(lower))),
	}
	for _, reach := range []float64{-at, -0x1p-3, -0x1p-9, -0x1p-15, 0x1p-15, 0x1p-9, 0x1p-3} {
		from, to := max(0, min(at, at+reach)), max(at, at+reach)
		if from == to {
			continue
		}
		line := unit.Tanh.Relax(interval.Interval{Lower: from, Upper: to}).Below
		chord := z.Times(Rat(line.Slope)).Plus(Number(line.Intercept))
		facts = append(facts, invariants.Or(invariants.Not(Within(z, Rat(from), Rat(to))), invariants.AtLeast(s, chord)))
	}
	return invariants.And(facts...)
}
