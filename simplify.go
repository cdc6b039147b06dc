package eqtree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"eqtree/internal/atomicfile"
	"eqtree/internal/display"
	"eqtree/internal/formula"
	"eqtree/internal/simplify"
	"eqtree/internal/stream"
	"eqtree/invariants"
	"eqtree/network"
)

// SimplifyOptions say which small tree is wanted. Messages call a field by the
// command's flag of the same name.
type SimplifyOptions struct {
	// Leaves, if positive, asks for the most faithful tree of at most so many leaves.
	// Otherwise the tree has as few as can be found, and errs by at most Error.
	Leaves int
	Error  float64
	// Prove, if set, takes the place of both. It is a tree as the JSON export writes one,
	// which is kept as it is, and gets its bounds as with Leaves.
	Prove []byte
	// Points are recorded inputs, in which a float means its shortest decimal. Leaves are
	// fitted to them. An input that was given no bounds gets their range.
	Points [][]float64
	// PointName, if set, names a point in a warning.
	PointName func(index int) string
	// WeighGaps makes Leaves minimise the score that wrong actions lose, and not their number.
	WeighGaps bool
	Seed      uint64
	Workers   int // 0 means every core
	// Progress, if set, is told what is being done, and what share of that is done, or a
	// negative number. Several goroutines may call it at once.
	Progress func(done float64, stage string)
}

func (o *SimplifyOptions) validate(net *network.Network) error {
	switch {
	case o.Leaves < 0 || o.Leaves > simplify.MostLeaves:
		return fmt.Errorf("--leaves is %d, and must lie between 1 and %d", o.Leaves, simplify.MostLeaves)
	case !(o.Error >= 0) || math.IsInf(o.Error, 0):
		return fmt.Errorf("--error is %v, but an error is a finite number and never negative", o.Error)
	case o.Leaves > 0 && o.Error > 0:
		return errors.New("give --leaves or --error, not both: each decides the other")
	case o.Prove != nil && (o.Leaves > 0 || o.Error > 0):
		return errors.New("--prove keeps a tree as it is, so it takes neither --leaves nor --error")
	case o.Prove == nil && o.Leaves == 0 && o.Error == 0 && net.Final != network.Argmax:
		return errors.New("--error is 0, which rounded formulas cannot be proved to meet; give a positive one, or use build for the exact tree")
	case o.WeighGaps && (o.Leaves == 0 || net.Final != network.Argmax):
		return errors.New("--weigh-gaps needs --leaves, and a network that chooses an action")
	}
	for i, x := range o.Points {
		if len(x) != net.Inputs() || slices.ContainsFunc(x, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }) {
			return fmt.Errorf("point %d is not one finite number for each of the %s", i, display.Size(net.Inputs(), "input"))
		}
	}
	return nil
}

// A SimplifyReport tells what Simplify made of the Points.
type SimplifyReport struct {
	// Recorded names the inputs that got their range.
	Recorded []string
	// MeanError and LargestError are over those in the domain. They are nil without
	// Points, and for a network that chooses an action.
	MeanError, LargestError *float64
}

// Simplify writes a small tree to the file at path. That tree is not the network: its
// Simplified method gives the bound on its error that is proved for the whole domain.
//
// With Leaves it uses the time until the deadline of ctx, if there is one, to tighten the
// bound. Otherwise a deadline that is missed is an error, and no file is written.
func (p *Policy) Simplify(ctx context.Context, path string, options SimplifyOptions) (_ *SimplifyReport, err error) {
	if err := cmp.Or(options.validate(p.model.Network), p.requireOriginal(), atomicfile.CheckApart(path, p.files), atomicfile.CheckTarget(path)); err != nil {
		return nil, err
	}
	if p, err = p.Enclosed(ctx); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.Validate(ctx), p.guardDomain(ctx, false)); err != nil {
		return nil, err
	}
	spec, report := p.spec, &SimplifyReport{}
	if len(options.Points) == 0 {
		err = p.RequireDomain()
	} else {
		spec, report.Recorded, err = p.withRecordedRanges(ctx, options.Points)
	}
	if err != nil {
		return nil, err
	}
	job := simplify.Options{
		Leaves: options.Leaves, Error: options.Error, Given: options.Prove, Points: options.Points, PointName: options.PointName, WeighGaps: options.WeighGaps,
		Seed: options.Seed, Workers: options.Workers, Warn: p.warn, Progress: options.Progress,
	}
	if job.Workers <= 0 {
		job.Workers = runtime.GOMAXPROCS(0)
	}
	if job.PointName == nil {
		job.PointName = func(index int) string { return fmt.Sprint("index ", index) }
	}
	if job.Progress == nil {
		job.Progress = func(float64, string) {}
	}
	file, err := stream.Call(ctx, func() (*simplify.Result, error) { return simplify.Run(ctx, p.model.Network, spec, job) })
	if err != nil {
		return nil, err
	}
	file.Assumed = p.assumed
	if fit := file.Fit; fit != nil {
		report.MeanError, report.LargestError = &fit.Mean, &fit.Largest
	}
	return report, atomicfile.Write(ctx, path, file.Write)
}

// requireOriginal refuses what a simplified tree could not make a claim about.
func (p *Policy) requireOriginal() error {
	if p.tree != nil && p.tree.Simplified() != nil {
		return fmt.Errorf("%s is simplified already, and errors would add up; give the model that it came from", p.path)
	}
	if on := formula.OnOutputs(p.spec, p.spec.Assumptions); len(on) > 0 {
		return fmt.Errorf("%s: this assumption mentions outputs, which differ between the network and a simplified tree; leave it out: %s", on[0].Position, on[0].Text)
	}
	return nil
}

func (p *Policy) withRecordedRanges(ctx context.Context, points [][]float64) (*invariants.Spec, []string, error) {
	ranges, names, err := simplify.RecordedRanges(ctx, p.model.Network, p.spec, points)
	if err != nil || names == nil {
		return p.spec, nil, err
	}
	spec, err := new(loader).parse(p.model, p.spec.Text, []invariants.Source{{Name: "the recorded ranges", Data: []byte(ranges)}})
	if err != nil {
		return nil, nil, fmt.Errorf("none of the points lies in the domain (%s): %w", p.spec.Summary, err)
	}
	return spec, names, nil
}
