package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/invariants"
	"eqtree/verify"
)

func init() {
	register(&command{
		name:    "diff",
		usage:   "SOURCE OTHER [SPEC...]",
		summary: "find where two policies differ most",
		details: `For each output it gives a proved bound on the difference, and a point that comes close to it. For
actions it says which pairs the two can take at the same input. OTHER is a model or a tree, read with
the same flags. A model beside a tree gets the tree's domain. It stops when each bound is within 1% of
a difference seen, or else after a fixed amount of work; with --precision or --timeout it goes on.`,
		examples: []string{
			"eqtree diff policy.onnx policy_float16.onnx car.inv",
			"eqtree diff dqn.zip small.eqt --points episodes.csv",
		},
		minArgs: 2,
		groups:  modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag | otherFlags,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			d := &diffRun{points: definePoints(flags, "to count those on which the two differ")}
			flags.Float64Var(&d.tolerance, "tolerance", 0, "with --points, count only differences in an output above `T` (default 0)")
			flags.Float64Var(&d.precision, "precision", 0, "go on until each bound is within the share `P` of a difference seen, such as 0.001")
			return d.run
		},
	})
}

type diffRun struct {
	points               *pointsFlag
	tolerance, precision float64
}

type diffReport struct {
	Complete bool        `json:"complete"`
	Domain   string      `json:"domain"`
	Outputs  []diffGap   `json:"outputs"`
	Actions  []diffPair  `json:"actions,omitempty"`
	Points   *diffPoints `json:"points,omitempty"`
	Seconds  float64     `json:"seconds"`
}

type diffGap struct {
	Name  string         `json:"name"`
	Bound *float64       `json:"bound"`
	Seen  float64        `json:"seen"`
	Tight bool           `json:"tight"`
	At    *verifyWitness `json:"at"`
}

type diffPair struct {
	Action    int            `json:"action"`
	Name      string         `json:"name"`
	Other     int            `json:"other"`
	OtherName string         `json:"other_name"`
	Occurs    *bool          `json:"occurs"` // null if that is not known
	Example   *verifyWitness `json:"example,omitempty"`
}

type diffPoints struct {
	Count     int       `json:"count"`
	Differing int       `json:"differing"`
	Share     float64   `json:"share"`
	Tolerance float64   `json:"tolerance"`
	Largest   []float64 `json:"largest,omitempty"`
}

func (d *diffRun) run(in *invocation) error {
	started := time.Now()
	if !(d.tolerance >= 0 && d.tolerance <= math.MaxFloat64) {
		return in.usageError("--tolerance must be a number from 0 on")
	}
	in.options.Against, in.options.AgainstDomain = in.args[1], true
	src, err := in.loadAsWritten(slices.Delete(slices.Clone(in.args), 1, 2))
	if err != nil {
		return err
	}
	sampled, err := d.sample(in, src)
	if err != nil {
		return err
	}
	options := verifyOptions(in)
	options.Precision = d.precision
	difference, stopped := src.Diff(in.ctx, options)
	if difference == nil {
		return stopped
	}
	result := newDiffReport(src.Spec(), difference)
	result.Points, result.Seconds = sampled, time.Since(started).Seconds()
	if err := in.report(result, func() { diffPrint(in, src.Spec(), difference, &result) }); err != nil {
		return err
	}
	if stopped == nil && (slices.ContainsFunc(result.Outputs, func(g diffGap) bool { return g.Bound == nil }) ||
		slices.ContainsFunc(result.Actions, func(p diffPair) bool { return p.Occurs == nil })) {
		return errUnknown
	}
	return stopped
}

func (d *diffRun) sample(in *invocation, src *eqtree.Policy) (*diffPoints, error) {
	table, err := d.points.read(in, src)
	if table == nil {
		return nil, err
	}
	at, err := src.DiffAt(in.ctx, d.tolerance, table.Values()...)
	if err != nil {
		return nil, err
	}
	return &diffPoints{at.Points, at.Differing, float64(at.Differing) / float64(max(at.Points, 1)), d.tolerance, at.Largest}, nil
}

func newDiffReport(spec *invariants.Spec, d *verify.Difference) diffReport {
	result := diffReport{Complete: true, Domain: spec.Text, Outputs: []diffGap{}}
	for _, g := range d.Gaps {
		bound, _, _ := reachEnd(g.Proved, nil)
		result.Outputs, result.Complete = append(result.Outputs, diffGap{g.Name, bound, g.Seen, g.Tight, newVerifyWitness(g.At)}), result.Complete && g.Tight
	}
	for _, p := range d.Pairs {
		pair := diffPair{Action: p.Action, Name: spec.Actions[p.Action], Other: p.Other, OtherName: spec.Actions[p.Other], Example: newVerifyWitness(p.Example)}
		if occurs := p.Example != nil; occurs || p.Never {
			pair.Occurs = &occurs
		}
		result.Actions, result.Complete = append(result.Actions, pair), result.Complete && pair.Occurs != nil
	}
	return result
}

func diffPrint(in *invocation, spec *invariants.Spec, d *verify.Difference, result *diffReport) {
	var witnesses []*verify.Witness
	for _, p := range d.Pairs {
		witnesses = append(witnesses, p.Example)
		switch both := spec.Actions[p.Action] + " where the other takes " + spec.Actions[p.Other]; {
		case p.Example != nil:
			in.field(map[bool]string{true: "agree", false: "DIFFER"}[p.Action == p.Other], both+", as at "+witnessPlace(spec, p.Example))
		case p.Never:
			in.field("never", both)
		default:
			in.field("unknown", both)
		}
	}
	for i, g := range d.Gaps {
		witnesses = append(witnesses, g.At)
		switch {
		case g.Proved == 0:
			in.field("equal", g.Name+" is proved to be the same everywhere")
			continue
		case math.IsInf(g.Proved, 1):
			in.field("unknown", g.Name+" has no proved bound on its difference; bound every input")
		default:
			in.field("proved", g.Name+" differs by at most "+display.Float(g.Proved))
		}
		in.field("  seen", fmt.Sprintf("%s at %s", display.Number(math.Abs(g.Seen), display.DefaultDigits), witnessPlace(spec, g.At)))
		for _, other := range g.At.Runs {
			in.field("  values", display.Float(g.At.Outputs[i])+", and the other's "+display.Float(other.Outputs[i]))
		}
	}
	if p := result.Points; p != nil {
		how := "in their action"
		if p.Largest != nil {
			how = "by more than " + display.Float(p.Tolerance) + ", and by at most " + display.Number(slices.Max(p.Largest), display.DefaultDigits)
		}
		in.field("sampled", fmt.Sprintf("%s of %s (%s) differ %s", display.Grouped(fmt.Sprint(p.Differing)), display.Count(p.Count, "point", "points"), describe.Share(p.Differing, p.Count), how))
	}
	if !result.Complete {
		in.field("note", "not every search has ended; --timeout or --precision lets them go on")
	}
	in.printDomain(spec, witnesses...)
	in.field("time", fmt.Sprintf("%.3f s", result.Seconds))
}
