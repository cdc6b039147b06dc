package diagram

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/pattern"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree"
)

// maxPrunedRules bounds the rules of a diagram with dead branches. Each costs
// several calls of the solver, and nobody reads more.
const maxPrunedRules = 2000

// A replay repeats the construction of a tree unit by unit. A tree file does not
// record dead branches, so it asks the solver about each.
type replay struct {
	writer
	ctx   context.Context
	err   error // once set, every branch counts as dead
	net   *network.Network
	spec  *invariants.Spec
	forms *pattern.Exact
	signs pattern.Signs
	units pattern.Numbering
	path  []*invariants.Formula

	rules, leaves int
	folded        bool
}

// WithPruned is New for the tree as it is before its dead branches are dropped.
func WithPruned(ctx context.Context, t *tree.Tree, maxDepth, digits int) (*Diagram, error) {
	net := t.Network()
	r := &replay{writer: newWriter(t, maxDepth, digits), ctx: ctx, net: net, spec: t.Spec(), forms: pattern.NewExact(net), units: pattern.Number(net)}
	r.signs = pattern.New(r.units.Units())
	root := r.unit(0, 0)
	remarks := []string{"Dashed branches are dead. A rule with a dead branch is dropped from the tree."}
	if !r.folded && int64(r.leaves) != t.Leaves() {
		remarks = append(remarks, "Pruning alone, shown here, leaves "+display.Count(r.leaves, "leaf", "leaves")+".")
	}
	return &Diagram{root, caption(t, remarks...)}, r.err
}

func (r *replay) unit(unit, depth int) *box {
	if unit == r.units.Units() {
		return r.decision(0, 1, depth)
	}
	if layer, index := r.units.Locate(unit); r.net.Layers[layer].Slopes[index] == 1 {
		return r.unit(unit+1, depth)
	}
	return r.split(r.forms.Unit(r.signs, unit), true, depth, func(active bool) *box {
		r.signs.Set(unit, active)
		return r.unit(unit+1, depth+1)
	})
}

// decision ends a path: under argmax, by setting the best score so far against
// each later one.
func (r *replay) decision(best, next, depth int) *box {
	if r.net.Final != network.Argmax || next == r.net.Outputs() {
		return r.end(best)
	}
	return r.split(r.forms.Lead(r.signs, next, best), false, depth, func(wins bool) *box {
		if wins {
			return r.decision(next, next+1, depth+1)
		}
		return r.decision(best, next+1, depth+1)
	})
}

// end returns a leaf, which assumptions on outputs may yet rule out.
func (r *replay) end(action int) *box {
	var forms [][]float64
	var ties []*invariants.Formula
	for i := range r.net.Outputs() {
		form := r.forms.Output(r.signs, i)
		ties = append(ties, invariants.Equal(invariants.Var(r.spec.Raw(i)), invariants.Affine(form.Rats())))
		if r.net.Final != network.Argmax {
			forms = append(forms, floats(form))
		}
	}
	if !r.reachable(invariants.And(ties...), r.spec.Assumptions) {
		return newBox(dead, r.reason(invariants.And(ties...))...)
	}
	r.leaves++
	return r.leaf(action, forms)
}

// split draws the rule "form > 0". A continuous rule, that of a unit, needs no
// branch of its own where the form is only ever zero, since both agree there.
func (r *replay) split(form exact.Vector, continuous bool, depth int, below func(then bool) *box) *box {
	if r.rules++; r.rules > maxPrunedRules && r.err == nil {
		r.err = fault.NoAnswer(fmt.Errorf("--show-pruned is for small trees, and this one tests more than %d rules; add --max-depth 8, or build it on a smaller domain", maxPrunedRules))
	}
	if r.folds(depth) || r.err != nil {
		r.folded = true
		return newBox(folded, "…")
	}
	term, zero := invariants.Affine(form.Rats()), invariants.Constant(new(big.Rat))
	then := invariants.Greater(term, zero)
	otherwise := invariants.Not(then)
	b := r.rule(floats(form))
	switch {
	case !r.reachable(then, r.spec.Assumptions):
		b.then, b.otherwise = newBox(dead, r.reason(then)...), below(false)
	case !r.reachable(otherwise, r.spec.Assumptions):
		b.then, b.otherwise = below(true), newBox(dead, r.reason(otherwise)...)
	case continuous && !r.reachable(invariants.Greater(zero, term), r.spec.Assumptions):
		reason := append(r.reason(invariants.Greater(zero, term)), "(but for ties, where both agree)")
		b.then, b.otherwise = below(true), newBox(dead, reason...)
	default:
		r.path = append(r.path, then)
		b.then = below(true)
		r.path[len(r.path)-1] = otherwise
		b.otherwise = below(false)
		r.path = r.path[:len(r.path)-1]
	}
	return b
}

// reachable reports whether a condition can hold on the path under the assumptions.
func (r *replay) reachable(condition *invariants.Formula, assumptions []invariants.Statement) bool {
	formulas := append(slices.Clone(r.path), condition)
	for _, a := range assumptions {
		formulas = append(formulas, a.Formula)
	}
	var model *solver.Model
	if r.err == nil {
		model, r.err = solver.Solve(r.ctx, r.spec, formulas...)
	}
	return model != nil
}

// reason says why a condition cannot hold. Of the invariants it names a set from
// which none can be left out.
func (r *replay) reason(condition *invariants.Formula) []string {
	constant := true
	condition.Walk(func(f *invariants.Formula) { constant = constant && f.Op != invariants.OpPositive })
	if constant {
		return []string{"the rule is constant"}
	}
	needed := slices.Clone(r.spec.Assumptions)
	if !r.reachable(condition, nil) {
		needed = nil
	}
	for i := len(needed) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(needed), i, i+1); !r.reachable(condition, fewer) {
			needed = fewer
		}
	}
	if len(needed) == 0 {
		return []string{"contradicts the path"}
	}
	lines := []string{"ruled out by"}
	for _, a := range needed {
		lines = append(lines, a.Text)
	}
	return lines
}

func floats(form exact.Vector) []float64 {
	rounded := make([]float64, len(form.Num))
	for i := range rounded {
		rounded[i] = form.Float(i)
	}
	return rounded
}
