package search

import (
	"cmp"
	"context"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/parallel"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// This file searches a formula with very many alternatives. A node of the usual
// search costs time in the size of the formula, which would make the whole quadratic. So a sieve
// drops the alternatives that bounds refute, and the rest are searched a few at a time.

// mostAlternatives is the most that one search takes on.
const mostAlternatives = 64

// A disjunction is a problem that needs one of some alternatives, besides its own formula.
type disjunction struct {
	*problem.Problem
	alternatives []*invariants.Formula
}

// longDisjunction takes out of p's formula the longest disjunction that is worth a sieve, or
// returns nil. That is one about outputs, or one that places most inputs. The values of a few
// inputs are better left to the usual search, whose branches serve them all at once.
func longDisjunction(p *problem.Problem) *disjunction {
	plain, rest := formula.Flatten(p.Formula)
	d, chosen := disjunction{alternatives: make([]*invariants.Formula, mostAlternatives)}, -1
	onOutputs := p.Dependence(problem.Variable.IsRaw)
	mentionsOutputs := func(f *invariants.Formula) bool {
		for t := range formula.Terms(f) {
			if onOutputs(t) {
				return true
			}
		}
		return false
	}
	for k, f := range rest {
		alternatives := formula.Disjuncts(f)
		if len(alternatives) > len(d.alternatives) && (mentionsOutputs(f) || placesMostInputs(p, alternatives[0]) && mentionsOutputs(p.Formula)) {
			d.alternatives, chosen = alternatives, k
		}
	}
	if chosen < 0 {
		return nil
	}
	rest = slices.Delete(rest, chosen, chosen+1)
	for _, c := range plain {
		rest = append(rest, c.Formula())
	}
	base := *p
	d.Problem, base.Formula = &base, invariants.And(rest...)
	return &d
}

// placesMostInputs reports whether f has a plain limit on more than half the inputs.
func placesMostInputs(p *problem.Problem, f *invariants.Formula) bool {
	plain, _ := formula.Flatten(f)
	limited := map[int]bool{}
	for _, c := range plain {
		if s := c.Term.Summands; len(s) == 1 && s[0].Variable < p.Inputs {
			limited[s[0].Variable] = true
		}
	}
	return 2*len(limited) > p.Inputs
}

// Sifted returns a problem with p's solutions, without those of very many alternatives that
// bounds refute at once. It means nothing once ctx has ended.
func Sifted(ctx context.Context, p *problem.Problem) *problem.Problem {
	d := longDisjunction(p)
	if d == nil {
		return p
	}
	return d.With(invariants.Or(slices.Concat(d.sift(ctx)...)...))
}

// findAmong searches p, of which d is another form.
func findAmong(ctx context.Context, p *problem.Problem, d *disjunction, options Options) (all Result, err error) {
	groups := d.sift(ctx)
	// A short turn for each comes first, so that a hard group cannot hide an easy solution.
	const shortTurn = 200
	for _, brief := range [2]bool{true, false} {
		each, workers := options, 1
		if brief {
			each, workers = Options{Workers: 1, Budget: min(shortTurn, cmp.Or(options.Budget, shortTurn))}, options.Workers
		}
		results, errs := make([]Result, len(groups)), make([]error, len(groups))
		last := parallel.For(workers, len(groups), func(turn parallel.Task) bool {
			i := turn.Index
			results[i], errs[i] = Find(ctx, d.restrictedTo(groups[i]), each)
			errs[i] = cmp.Or(errs[i], ctx.Err())
			return results[i].Point == nil && errs[i] == nil
		})
		var open [][]*invariants.Formula
		for i, result := range results[:min(last+1, len(results))] {
			switch all.Work += result.Work; {
			case result.Point != nil:
				point, _ := p.Confirm(ctx, result.Point.Values) // which gives all of p's variables a value
				return Result{Point: cmp.Or(point, result.Point), Work: all.Work}, nil
			case errs[i] != nil:
				return all, errs[i]
			case result.Undecided != nil && brief:
				open = append(open, groups[i])
			default:
				all.Undecided = cmp.Or(all.Undecided, result.Undecided)
			}
		}
		groups = open
	}
	return all, ctx.Err() // a sieve that was stopped has dropped alternatives
}

// restrictedTo returns the problem with only some alternatives. It states the comparisons
// that all of them make outright, which usually gives it its box.
func (d *disjunction) restrictedTo(group []*invariants.Formula) *problem.Problem {
	type key struct {
		term  string
		holds bool
	}
	conjuncts, runs := []*invariants.Formula{invariants.Or(group...)}, map[key]int{} // how many in a row, from the first
	for k, alternative := range group {
		plain, _ := formula.Flatten(alternative)
		for _, c := range plain {
			if key := (key{formula.Key(c.Term), c.Holds}); runs[key] == k {
				if runs[key]++; k == len(group)-1 {
					conjuncts = append(conjuncts, c.Formula())
				}
			}
		}
	}
	return d.With(conjuncts...)
}
