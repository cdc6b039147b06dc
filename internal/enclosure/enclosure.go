// Package enclosure replaces the nonlinear assumptions of a spec by piecewise-linear ones
// that follow from them. The result is a spec like any other, so the builder, the checker
// and the exports know nothing of curves.
//
// Each curve or product becomes a var, which lies between two lines on each piece of its
// argument's range. Every line is rounded outward to short decimals.
package enclosure

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
)

// Of returns a linear spec whose domain holds that of spec, or spec if that is linear.
// It also names the variables for want of whose ranges a term is hardly enclosed.
func Of(ctx context.Context, net *network.Network, spec *invariants.Spec) (*invariants.Spec, []string, error) {
	if formula.AreLinear(spec.Assumptions) {
		return spec, nil, nil
	}
	l := problem.LowerPlainly(net, spec)
	domain := l.Problem(spec.Domain())
	var named []invariants.Term
	for v := range declared(spec) {
		named = append(named, l.Term(invariants.Var(v)))
	}
	domain = domain.Tied(named...)
	if err := search.RequireDefined(ctx, l, domain.Hazards(named...), map[int]bool{}, search.Options{Workers: 1}); err != nil {
		return nil, nil, err
	}
	domain, err := domain.Bounded(ctx)
	if err != nil {
		return nil, nil, err
	} else if domain == nil {
		return nil, nil, errEmpty
	}
	e := &encloser{ctx: ctx, domain: domain, writer: newWriter(spec, domain), ranges: domain.Ranges(domain.Live(named...))}
	claims := e.claims(l)
	if err := e.enclose(); err != nil {
		return nil, nil, err
	}
	e.assume(claims)
	if spec, err = spec.Relaxed(e.text.String()); err != nil {
		return nil, nil, err
	}
	// A later refusal would quote the lines written here, and not the user's.
	if model, err := solver.Solve(ctx, spec, spec.Domain()); model == nil {
		return nil, nil, cmp.Or(err, errEmpty)
	}
	return spec, e.unboundedNames(), nil
}

var errEmpty = errors.New("the assumptions contradict each other; `eqtree reach` names the lines")

type encloser struct {
	*writer
	ctx    context.Context
	domain *problem.Problem // with the ends of its variables
	ranges problem.Ranges
	needs  []sides // for each variable
	solves int     // calls of the solver so far
	// unbounded has the arguments and factors that got no lines, as they have no ends.
	unbounded []invariants.Term
}

// unboundedNames returns the declared variables without a range that those terms depend on.
func (e *encloser) unboundedNames() (names []string) {
	reached := make([]bool, len(e.domain.Variables))
	for pending := slices.Clone(e.unbounded); len(pending) > 0; pending = pending[1:] {
		for _, s := range pending[0].Summands {
			if v := s.Variable; !reached[v] && !e.ranges[v].IsFinite() {
				reached[v], pending = true, append(pending, e.domain.Variables[v].Of, e.domain.Variables[v].By)
			}
		}
	}
	for v := range declared(e.spec) {
		if reached[v] {
			names = append(names, e.names[v])
		}
	}
	return names
}

// sides tells whether a variable must be kept from being too small, and too large.
type sides struct{ below, above bool }

// claims returns the nonlinear assumptions, with bounds in place of irrational constants.
// An input that is just a curve lends that its name.
func (e *encloser) claims(l *problem.Lowering) *invariants.Formula {
	var nonlinear, solved []*invariants.Formula
	var terms []invariants.Term
	for _, a := range e.spec.Assumptions {
		if !a.IsLinear() {
			nonlinear = append(nonlinear, a.Formula)
		}
	}
	e.needs = make([]sides, len(e.domain.Variables))
	for v := range declared(e.spec) {
		t := l.Term(invariants.Var(v))
		switch u, plain := problem.AsVariable(t); {
		case !e.domain.Variables[v].Unused:
			e.bound(v, e.ranges[v])
		case plain && e.names[u] == "" && e.domain.Variables[u].Kind == problem.Derived && e.domain.Variables[u].Curved:
			e.names[u], e.needs[u], terms = e.names[v], sides{true, true}, append(terms, t)
		default:
			solved = append(solved, invariants.Equal(invariants.Var(v), t))
			e.bound(v, e.ranges.Of(t))
		}
	}
	varies := e.domain.Dependence(func(v problem.Variable) bool { return v.IsRaw() || v.Kind == problem.Free && !v.Curved })
	claims := l.Problem(nonlinear...).With(solved...).Tied(terms...).Formula
	return formula.Weakened(claims, func(t invariants.Term, weaker bool) *invariants.Formula {
		rest, constant := problem.Number(0), invariants.Constant(t.Constant)
		for _, s := range t.Summands {
			if !varies(invariants.Var(s.Variable)) && e.ranges[s.Variable].IsFinite() {
				constant.Summands = append(constant.Summands, s)
				continue
			}
			rest.Summands = append(rest.Summands, s)
			if (s.Coefficient.Sign() > 0) == weaker {
				e.needs[s.Variable].above = true
			} else {
				e.needs[s.Variable].below = true
			}
		}
		if constant.Summands == nil {
			return nil
		}
		ends := shorten(e.ranges.Of(constant))
		if rest.Constant = ends.lower; weaker {
			rest.Constant = ends.upper
		}
		if rest.Constant == nil {
			return formula.Truth(weaker)
		}
		return problem.Positive(rest)
	})
}

// enclose declares the variables that are needed, and writes what is known of each.
func (e *encloser) enclose() error {
	variables := e.domain.Variables
	for v, variable := range slices.Backward(variables) {
		for _, s := range slices.Concat(variable.Of.Summands, variable.By.Summands) {
			if e.needs[v] != (sides{}) {
				e.needs[s.Variable] = sides{true, true}
			}
		}
	}
	var groups [][]int // of the curves that have one argument
	groupOf := map[string]int{}
	for v, variable := range variables {
		if e.needs[v] == (sides{}) || variable.IsRaw() || v < len(e.spec.Variables) {
			continue
		}
		if e.declare(v, &variable); variable.Kind == problem.Derived && !variable.Curved {
			continue
		}
		if variable.Kind == problem.Free || variable.IsProduct() {
			groups = append(groups, []int{v})
			continue
		}
		key := e.term(variable.Of)
		if _, known := groupOf[key]; !known {
			groupOf[key], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[key]] = append(groups[groupOf[key]], v)
	}
	for _, group := range groups {
		if err := e.ctx.Err(); err != nil {
			return err
		}
		switch variable := &variables[group[0]]; {
		case variable.Kind == problem.Free:
			e.bound(group[0], e.ranges[group[0]])
		case variable.IsProduct():
			e.product(group[0], variable)
		default:
			e.curves(group)
		}
	}
	return e.ctx.Err()
}

// extent encloses a term on the domain. The solver sees relations that ranges miss, but it
// is slow, and so is asked only about the first terms.
func (e *encloser) extent(t invariants.Term) interval.Interval {
	const mostSolves = 200
	values := e.ranges.Of(t)
	if e.solves++; e.solves <= mostSolves {
		if tighter := values.Meet(e.domain.Extent(e.ctx, t)); tighter.Lower <= tighter.Upper {
			return tighter
		}
	}
	return values
}
