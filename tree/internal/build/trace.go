package build

import (
	"context"

	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// An Event is a node of the tree as it is before its dead branches are dropped.
type Event struct {
	treefile.Label
	// A Dropped rule has one live side, which Then names.
	Dropped, Then bool
}

// Trace reports the builder's decisions in pre-order: every leaf, and every rule,
// kept or dropped. What lies below a rule is left out if report returns false.
// Assumptions on outputs are not applied, so they may yet rule out a leaf.
func Trace(ctx context.Context, net *network.Network, spec *invariants.Spec, report func(Event) bool) error {
	j, err := NewJob(ctx, net, spec, Method{})
	if err != nil {
		return err
	}
	w, release, err := j.newScout(ctx)
	if err != nil {
		return err
	}
	defer release()
	t := &tracer{ctx: ctx, walker: w, report: report, reported: []int{0}}
	w.route, w.arrive, w.dropContest = t.rule, t.leaf, t.contest
	w.walk(new(subtree))
	return ctx.Err()
}

// A tracer puts a walker's decisions in the order of the units. The walker settles
// a unit as soon as it can, which may be many rules above the unit's own place.
type tracer struct {
	*walker
	ctx    context.Context
	report func(Event) bool
	// reported has the number of units that lie above each rule of the path, itself
	// included, after a zero for the root.
	reported []int
	contests bool // a contest was dropped since the latest rule, so all units are reported
	skipping bool // up to the next kept rule or leaf
}

func (t *tracer) send(e Event) {
	t.skipping = t.skipping || t.ctx.Err() != nil || !t.report(e)
}

// dropUnits reports the units between the latest rule and end.
func (t *tracer) dropUnits(end int) {
	if t.contests {
		return
	}
	for unit := t.reported[len(t.path)]; unit < end; unit++ {
		if layer, index := t.first.Locate(unit); t.layers[layer].slopes[index] != 1 {
			t.send(Event{treefile.Label{Kind: treefile.UnitRule, Index: unit}, true, t.signs.Active(unit)})
		}
	}
}

func (t *tracer) contest(label treefile.Label, wins bool) {
	t.dropUnits(t.first.Units())
	t.contests = true
	t.send(Event{label, true, wins})
}

func (t *tracer) rule(r *rule) (then, otherwise bool) {
	above := t.first.Units()
	if r.label.Kind == treefile.UnitRule {
		above = r.label.Index
	}
	goOn := t.node(r.label, above)
	t.reported = append(t.reported[:len(t.path)+1], above+1)
	return goOn, goOn
}

func (t *tracer) leaf(label treefile.Label) { t.node(label, t.first.Units()) }

// node reports a kept rule or a leaf, after the dropped units before end.
func (t *tracer) node(label treefile.Label, end int) (goOn bool) {
	t.dropUnits(end)
	t.send(Event{Label: label})
	goOn, t.skipping, t.contests = !t.skipping, false, false
	return goOn
}
