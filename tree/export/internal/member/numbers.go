package member

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/invariants"
)

// This file removes free numbers by virtual substitution. The values of v that
// satisfy a formula are a union of intervals, and each starts at -∞, or at or just
// above the root of a comparison that bounds v from below. So "for some v" is a
// disjunction over those few places. An integer is tried at each of its values.
// The formula grows with each variable, so past a budget the rest stay, unknown.

// maxSubstituted limits the nodes and arguments that all substitutions copy.
const maxSubstituted = 20_000

// A place is where a variable is tried.
type place struct {
	at             invariants.Term
	above, leftEnd bool // an infinitesimal above at; -∞
}

func withoutFreeNumbers(ctx context.Context, spec *invariants.Spec) *invariants.Formula {
	conjuncts, budget := spec.Domain().Args, maxSubstituted
	// A variable under a maximum stays, since the maximum would lose its meaning.
	stays := map[int]bool{}
	for i, v := range spec.Variables {
		stays[i] = v.Auxiliary
		for _, arg := range v.Maximum {
			for _, s := range arg.Summands {
				stays[s.Variable] = true
			}
		}
	}
	for v := spec.Output(spec.Outputs); v < len(spec.Variables) && ctx.Err() == nil; v++ {
		if stays[v] {
			continue
		}
		dependent := dependents(invariants.And(conjuncts...), v)
		rest := slices.DeleteFunc(slices.Clone(conjuncts), func(f *invariants.Formula) bool { return dependent[f] })
		body := invariants.And(slices.DeleteFunc(slices.Clone(conjuncts), func(f *invariants.Formula) bool { return !dependent[f] })...)
		dependent[body] = true
		size, places := 0, placesFor(spec.Variables[v], v, body)
		body.Walk(func(f *invariants.Formula) { size += 1 + len(f.Args) })
		var cases []*invariants.Formula
		if size*len(places) > budget {
			// One place may still show a point to be inside, and the body that it is outside.
			cases, places = append(cases, body), places[:min(1, budget/size)]
		}
		budget -= size * len(places)
		for _, p := range places {
			cases = append(cases, substitute(body, v, p, dependent))
		}
		conjuncts = append(rest, invariants.Or(cases...))
	}
	return invariants.And(conjuncts...)
}

// solve writes t as slope·(v - root). The slope is nil if t does not mention v.
func solve(t invariants.Term, v int) (slope *big.Rat, root invariants.Term) {
	for _, s := range t.Summands {
		if s.Variable == v {
			return s.Coefficient, invariants.Var(v).Minus(t.Times(new(big.Rat).Inv(s.Coefficient)))
		}
	}
	return nil, root
}

// dependents returns the parts of f that mention v.
func dependents(f *invariants.Formula, v int) map[*invariants.Formula]bool {
	found := map[*invariants.Formula]bool{}
	f.Walk(func(g *invariants.Formula) {
		if slices.ContainsFunc(g.Term.Summands, func(s invariants.Summand) bool { return s.Variable == v }) ||
			slices.ContainsFunc(g.Args, func(arg *invariants.Formula) bool { return found[arg] }) {
			found[g] = true
		}
	})
	return found
}

// placesFor stops counting an integer's values once they are past any budget.
func placesFor(variable invariants.Variable, v int, body *invariants.Formula) (places []place) {
	if variable.Integer {
		k := new(big.Rat).SetInt(exact.Floor(variable.Upper))
		for ; k.Cmp(variable.Lower) >= 0 && len(places) <= maxSubstituted; k = new(big.Rat).Sub(k, big.NewRat(1, 1)) {
			places = append(places, place{at: invariants.Constant(k)})
		}
		return places
	}
	type use struct {
		*invariants.Formula
		helps bool // its being true helps the body to hold
	}
	seen := map[use]bool{}
	var visit func(use)
	visit = func(u use) {
		if seen[u] {
			return
		}
		seen[u] = true
		if slope, root := solve(u.Term, v); slope != nil && (slope.Sign() > 0) == u.helps {
			places = append(places, place{at: root, above: u.helps}) // v > root, or v ≥ root
		}
		for _, arg := range u.Args {
			visit(use{arg, u.helps != (u.Op == invariants.OpNot || u.Op == invariants.OpAtMost)})
			if u.Op == invariants.OpIff {
				visit(use{arg, !u.helps})
			}
		}
	}
	visit(use{body, true})
	return append(places, place{leftEnd: true})
}

func substitute(body *invariants.Formula, v int, p place, dependent map[*invariants.Formula]bool) *invariants.Formula {
	copies := map[*invariants.Formula]*invariants.Formula{}
	body.Walk(func(f *invariants.Formula) {
		switch {
		case !dependent[f]:
			copies[f] = f
		case f.Op == invariants.OpPositive:
			copies[f] = p.positive(solve(f.Term, v))
		default:
			copies[f] = &invariants.Formula{Op: f.Op, N: f.N}
			for _, arg := range f.Args {
				copies[f].Args = append(copies[f].Args, copies[arg])
			}
		}
	})
	return copies[body]
}

// positive returns slope·(v - root) > 0 for v at the place.
func (p place) positive(slope *big.Rat, root invariants.Term) *invariants.Formula {
	switch {
	case p.leftEnd && slope.Sign() > 0:
		return invariants.Or()
	case p.leftEnd:
		return invariants.And()
	case slope.Sign() < 0:
		return invariants.Greater(root, p.at)
	case p.above:
		return invariants.AtLeast(p.at, root)
	}
	return invariants.Greater(p.at, root)
}
