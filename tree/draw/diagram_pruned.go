package draw

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree/internal/build"
)

// maxPrunedRules bounds the rules of a diagram with dead branches. Each costs
// several calls of the solver, and nobody reads more.
const maxPrunedRules = 2000

// An explainer draws the builder's events. A tree file does not record dead
// branches, and the builder does not know why one is dead, so it asks the solver.
type explainer struct {
	boxMaker
	ctx     context.Context
	err     error // once set, every branch counts as dead
	net     *network.Network
	spec    *invariants.Spec
	forms   *pattern.Exact
	signs   pattern.Signs
	path    []*invariants.Formula // the sides taken at kept rules
	waiting []branch              // the next event fills the last

	rules, leaves int
	folded        bool
}

// A branch is a live side of a rule.
type branch struct {
	box   **box
	depth int
	path  []*invariants.Formula
	rule  treefile.Label
	then  bool
}

// prunedDiagram is treeDiagram for the tree as it is before its dead branches are dropped.
func (w boxMaker) prunedDiagram(ctx context.Context) (*diagram, error) {
	var root *box
	t, net := w.tree, w.tree.Network()
	x := &explainer{
		boxMaker: w, ctx: ctx, net: net, spec: t.Spec(),
		forms: pattern.NewExact(net), signs: pattern.New(pattern.Number(net).Units()), waiting: []branch{{box: &root}},
	}
	if err := build.Trace(ctx, net, t.Spec(), x.draw); err != nil {
		return nil, err
	}
	remarks := []string{"Dashed branches are dead. A rule with a dead branch is dropped from the tree."}
	if !x.folded && int64(x.leaves) != t.Leaves() {
		remarks = append(remarks, "Pruning alone, shown here, leaves "+display.Count(x.leaves, "leaf", "leaves")+".")
	}
	return &diagram{root, w.caption(remarks...)}, x.err
}

// draw makes the box of an event, and reports whether it has branches.
func (x *explainer) draw(e build.Event) bool {
	at := x.waiting[len(x.waiting)-1]
	x.waiting, x.path = x.waiting[:len(x.waiting)-1], slices.Clip(at.path)
	if at.depth > 0 && at.rule.Kind == treefile.UnitRule {
		x.signs.Set(at.rule.Index, at.then)
	}
	if e.IsLeaf() {
		*at.box = x.end(e.Index)
		return false
	}
	if x.rules++; x.rules > maxPrunedRules && x.err == nil {
		x.err = fault.NoAnswer(fmt.Errorf("--show-pruned is for small trees, and this one tests more than %d rules; add --max-depth 8, or build it on a smaller domain", maxPrunedRules))
	}
	if x.folds(at.depth) || x.err != nil {
		x.folded, *at.box = true, newBox(foldedBox, "…")
		return false
	}
	*at.box = x.split(e, at.depth+1)
	return true
}

// end returns a leaf, which assumptions on outputs may yet rule out.
func (x *explainer) end(action int) *box {
	var forms [][]float64
	var ties []*invariants.Formula
	for i := 0; i < x.net.Outputs() && x.err == nil; i++ {
		x.err = x.ctx.Err()
		form := x.forms.Output(x.signs, i)
		ties = append(ties, invariants.Equal(invariants.Var(x.spec.Raw(i)), invariants.Affine(form.Rats())))
		if x.net.Final != network.Argmax {
			forms = append(forms, form.Floats())
		}
	}
	if !x.reachable(invariants.And(ties...), x.spec.Assumptions) {
		return newBox(deadBox, x.reason(invariants.And(ties...))...)
	}
	x.leaves++
	return x.leaf(action, forms)
}

// split draws a rule with its dead side, and leaves the live ones waiting.
func (x *explainer) split(e build.Event, depth int) *box {
	form := build.RuleForm(x.forms, e.Label, x.signs)
	term, zero := invariants.Affine(form.Rats()), invariants.Constant(new(big.Rat))
	then := invariants.Greater(term, zero)
	otherwise := invariants.Not(then)
	b := x.rule(form.Floats())
	live := func(side **box, then bool, condition ...*invariants.Formula) {
		x.waiting = append(x.waiting, branch{side, depth, append(x.path, condition...), e.Label, then})
	}
	switch {
	case !e.Dropped:
		live(&b.otherwise, false, otherwise)
		live(&b.then, true, then)
	case !e.Then || !x.reachable(then, x.spec.Assumptions): // a unit settled further up may be zero all over this path
		b.then = newBox(deadBox, x.reason(then)...)
		live(&b.otherwise, false)
	case x.reachable(otherwise, x.spec.Assumptions):
		b.otherwise = newBox(deadBox, append(x.reason(invariants.Greater(zero, term)), "(but for ties, where both agree)")...)
		live(&b.then, true)
	default:
		b.otherwise = newBox(deadBox, x.reason(otherwise)...)
		live(&b.then, true)
	}
	return b
}

// reachable reports whether a condition can hold on the path under the assumptions.
func (x *explainer) reachable(condition *invariants.Formula, assumptions []invariants.Statement) bool {
	formulas := append(slices.Clone(x.path), condition)
	for _, a := range assumptions {
		formulas = append(formulas, a.Formula)
	}
	var model *solver.Model
	if x.err == nil {
		model, x.err = solver.Solve(x.ctx, x.spec, formulas...)
	}
	return model != nil
}

// reason says why a condition cannot hold. Of the invariants it names a set from
// which none can be left out.
func (x *explainer) reason(condition *invariants.Formula) []string {
	constant := true
	condition.Walk(func(f *invariants.Formula) { constant = constant && f.Op != invariants.OpPositive })
	if constant {
		return []string{"the rule is constant"}
	}
	needed := slices.Clone(x.spec.Assumptions)
	if !x.reachable(condition, nil) {
		needed = nil
	}
	for i := len(needed) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(needed), i, i+1); !x.reachable(condition, fewer) {
			needed = fewer
		}
	}
	if len(needed) == 0 {
		return []string{"contradicts the path"}
	}
	lines := []string{"ruled out by"}
	for _, a := range needed {
		lines = append(lines, notation.Abridge(a.Text))
	}
	return lines
}
