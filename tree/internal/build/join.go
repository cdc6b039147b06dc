package build

import (
	"context"
	"math"

	"eqtree/internal/linear"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/lp"
)

// A Tally counts what a build met.
type Tally struct {
	Regions int64 // ends of paths, before any merging
	Pruned  int64 // branches that were never built
	Boolean int64 // those of them that the domain's convex part alone allowed
}

func (t Tally) plus(u Tally) Tally {
	return Tally{t.Regions + u.Regions, t.Pruned + u.Pruned, t.Boolean + u.Boolean}
}

type state uint8

const (
	whole     state = iota
	empty           // the assumptions about outputs leave nothing of it
	elsewhere       // it is in the ledger, or was abandoned
)

// A subtree sums up built nodes. Exactly equal subtrees have the same shape and
// overlapping probes, so most pairs are told apart without being read.
type subtree struct {
	treefile.Subtree
	Tally
	state state
	shape uint64
	probe probe
}

// A rule is what joins two subtrees.
type rule struct {
	label treefile.Label
	signs pattern.Signs
	form  *lp.Form // only while a walker stands on it
	probe probe
	tally Tally
}

// A probe encloses a fixed linear function of some exact forms.
type probe struct{ value, blur float64 }

// plus returns p + weight·q, for a weight of at most 1.
func (p probe) plus(weight float64, q probe) probe {
	rounding := (math.Abs(p.value) + math.Abs(q.value)) * linear.Epsilon * 2
	return probe{p.value + weight*q.value, (p.blur + q.blur + rounding) * linear.Inflate}
}

func (p probe) excludes(q probe) bool {
	gap := math.Abs(p.value - q.value)
	return gap > (p.blur+q.blur)*linear.Inflate && gap <= math.MaxFloat64
}

// scatter returns numbers in [0.5, 1) with no simple relation between them.
func scatter(i int) float64 { return 0.5 + float64(mix(uint64(i)+1)>>12)*0x1p-53 }

func mix(v uint64) uint64 {
	v *= 0x9e3779b97f4a7c15
	v = (v ^ v>>32) * 0xd6e8feb86659fd93
	return v ^ v>>32
}

func (w *walker) probeOne(f *lp.Form) probe { return probe{f.Value(w.probe), f.Margin(1, 0)} }

func (w *walker) probeAll(outputs *linear.Forms) (p probe) {
	if w.Merge {
		for i := range outputs.Len {
			outputs.Get(i, &w.output)
			p = p.plus(scatter(i), w.probeOne(&w.output))
		}
	}
	return p
}

// A joiner puts rules on top of subtrees, and collapses what is equal.
// Once its context has ended, its results must be thrown away.
type joiner struct {
	ctx    context.Context
	job    *Job
	forms  *pattern.Exact
	wiring *pattern.Wiring
	short  *pattern.Exact
	output lp.Form
}

func (j *Job) newJoiner(ctx context.Context) joiner { return joiner{ctx: ctx, job: j} }

func (j *joiner) deriver() *pattern.Exact {
	if j.forms == nil {
		j.forms = pattern.NewExact(j.job.net)
	}
	return j.forms
}

func (j *joiner) wires() *pattern.Wiring {
	if j.wiring == nil {
		j.wiring = pattern.NewWiring(j.job.net)
	}
	return j.wiring
}

// join takes data that ends in the two subtrees, and makes it end in the result.
func (j *joiner) join(data []byte, r *rule, then, otherwise, result *subtree) []byte {
	if j.mayCollapse(then, otherwise) {
		middle := int64(len(data)) - otherwise.Size
		if j.equal(data[middle-then.Size:], then, otherwise) {
			data, otherwise.state = data[:middle], empty
		}
	}
	return j.top(data, r, then, otherwise, result)
}

// top appends the rule, unless a side is empty. It may use up both subtrees.
func (j *joiner) top(data []byte, r *rule, then, otherwise, result *subtree) []byte {
	tally := r.tally.plus(then.Tally).plus(otherwise.Tally)
	switch {
	case otherwise.state == empty:
		*result, *then = *then, *result
	case then.state == empty:
		*result, *otherwise = *otherwise, *result
	default:
		data = j.job.encoder.Rule(data, r.label, r.signs, &then.Subtree, &otherwise.Subtree, &result.Subtree)
		result.state = whole
		if j.job.Merge {
			result.shape = mix(mix(then.shape+1) + otherwise.shape)
			result.probe = r.probe.plus(0.875, then.probe).plus(0.75, otherwise.probe)
		}
	}
	result.Tally = tally
	return data
}

func (j *joiner) mayCollapse(a, b *subtree) bool {
	return j.job.Merge && a.state == whole && b.state == whole && a.Leaves == b.Leaves && a.shape == b.shape && !a.probe.excludes(b.probe)
}

// equal reports whether the two subtrees in data have the same structure and
// actions, and exactly the same forms over the domain's coordinates.
func (j *joiner) equal(data []byte, a, b *subtree) bool {
	if a.Known == 0 && b.Known == 0 && string(data[:a.Size]) == string(data[a.Size:]) {
		return true
	}
	return j.equalNodes(treefile.InMemory(j.job.net, data),
		treefile.Ref{End: a.Size, Signs: a.Signs}, treefile.Ref{Start: a.Size, End: a.Size + b.Size, Signs: b.Signs})
}

func (j *joiner) equalNodes(nodes *treefile.Nodes, a, b treefile.Ref) bool {
	x, errX := nodes.Node(a)
	y, errY := nodes.Node(b)
	if j.ctx.Err() != nil || errX != nil || errY != nil || x.IsLeaf() != y.IsLeaf() || !j.equalLabels(x.Label, a.Signs, y.Label, b.Signs) {
		return false
	}
	return x.IsLeaf() || j.equalNodes(nodes, x.Then, y.Then) && j.equalNodes(nodes, x.Else, y.Else)
}

func (j *joiner) equalLabels(x treefile.Label, xSigns pattern.Signs, y treefile.Label, ySigns pattern.Signs) bool {
	domain := j.job.domain
	switch {
	case x == y && xSigns.AgreeBelow(ySigns, j.job.encoder.Needs(x)):
		return true
	case x.Kind == treefile.ActionLeaf:
		return false
	case x == y && j.readsAlike(x, xSigns, ySigns):
		return true
	case x.Kind != treefile.FormulaLeaf:
		return domain.Form(RuleForm(j.domainDeriver(), x, xSigns).Sub(RuleForm(j.domainDeriver(), y, ySigns))).IsZero()
	}
	for i := range j.job.net.Outputs() {
		if !domain.Form(j.domainDeriver().Output(xSigns, i).Sub(j.domainDeriver().Output(ySigns, i))).IsZero() {
			return false
		}
	}
	return true
}

// readsAlike reports whether two patterns differ only in units that a label does not depend on.
func (j *joiner) readsAlike(label treefile.Label, a, b pattern.Signs) bool {
	layer, rows := len(j.job.layers)-1, []int{label.Index, label.Other}
	switch label.Kind {
	case treefile.UnitRule:
		layer, rows[0] = j.job.first.Locate(label.Index)
		rows = rows[:1]
	case treefile.FormulaLeaf:
		rows = rows[:0]
		for i := range j.job.net.Outputs() {
			rows = append(rows, i)
		}
	}
	j.wires().Trace(a, layer, rows...)
	return j.wires().Agree(a, b)
}
