package verify

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/loop"
	"eqtree/internal/plant"
	"eqtree/invariants"
	"eqtree/network"
)

// A Course is what more there is to say of an assert about the runs of a closed loop.
type Course struct {
	// Trace is a run that breaks it. Its start and its choices are exact, and were confirmed in
	// outward-rounded arithmetic. The rest is rounded.
	Trace []Step
	// Between tells that the run breaks it after its last step, and before the next. Endless
	// tells that it is proved never to meet an eventually, if its choices stay as they are.
	Between, Endless bool

	// By is a time by which every run has met each eventually, if there is one and the assert holds.
	By *float64
	// Inductive tells that a condition is kept by every step, and Sets that runs keep coming back
	// to some states. Either proves an always for ever.
	Inductive bool
	Sets      []Set

	// Until is the time before which an unknown assert is proved not to fail, and Grew names
	// the state whose enclosure grew most, if any did.
	Until float64
	Grew  string
}

// A Step is one control step of a run.
type Step struct {
	Run, Step int
	Time      float64
	// Inputs are the network's, states among them. Outputs are as in a Witness.
	States, Inputs, Vars, Outputs []float64
	Bools                         []bool
	Action                        int // -1 unless the final step is argmax
	Names                         *Names
}

// Names are those of a closed loop's states, and of the vars and Booleans that are chosen.
type Names struct{ States, Vars, Bools []string }

// A Set is a union of the cells of a grid. From any state in it, every run is back in it after
// at most so many Steps.
type Set struct {
	Cells, Steps int
	States       []string
	Lower, Upper []float64 // of each state, over all cells
	// Along has the grid's coordinates, which are the states or sums of two. Widths has that of
	// a cell in each, which is 0 for an integer.
	Along  []string
	Widths []float64
}

func namesOf(p *plant.Plant) *Names {
	names := &Names{States: p.Start.Names}
	for _, c := range p.Vars {
		names.Vars = append(names.Vars, c.Name)
	}
	for _, c := range p.Bools {
		names.Bools = append(names.Bools, c.Name)
	}
	return names
}

func newStep(run int, s plant.Snapshot, names *Names) Step {
	step := Step{Run: run, Step: s.Step, Time: s.Time, States: s.States, Inputs: s.Inputs, Vars: s.Vars, Outputs: s.Outputs, Action: s.Action, Names: names}
	for _, b := range s.Bools {
		step.Bools = append(step.Bools, b > 0)
	}
	return step
}

func newSet(p *plant.Plant, s *loop.Set) Set {
	set := Set{Cells: s.Cells, Steps: s.Steps, States: p.Start.Names, Widths: s.Sizes}
	set.Lower, set.Upper = endsOf(s.Within)
	for _, direction := range s.Along {
		set.Along = append(set.Along, sumText(set.States, direction))
	}
	return set
}

func isTemporal(assert invariants.Statement) bool { return assert.Temporal != nil }

// assertsOverTime is Asserts for a spec in which some are about runs.
func assertsOverTime(ctx context.Context, net *network.Network, spec *invariants.Spec, options Options) (*Report, error) {
	p, err := newPlant(ctx, net, spec, true)
	if err != nil {
		return nil, err
	}
	static, report := *spec, &Report{Verdict: Holds}
	if static.Asserts = slices.DeleteFunc(slices.Clone(spec.Asserts), isTemporal); len(static.Asserts) > 0 {
		if report, err = Asserts(ctx, net, &static, options); err != nil {
			return nil, err
		}
	}
	found, err := loop.Decide(ctx, p, options.forLoop())
	if err != nil {
		return nil, err
	}
	for i, assert := range spec.Asserts {
		if isTemporal(assert) {
			report.Results = slices.Insert(report.Results, i, resultOverTime(spec, p, p.Claims[i], found.Results[i]))
		}
	}
	report.Warnings = found.Warnings
	if p.Choices.OnStates() && slices.ContainsFunc(report.Results, func(r Result) bool { return r.Verdict == Holds && r.Course != nil }) {
		report.Assumed = []string{"every step leaves some choice; what may be chosen depends on the states, and no sampled run was left without"}
	}
	report.conclude()
	return report, nil
}

func resultOverTime(spec *invariants.Spec, p *plant.Plant, claims []plant.Claim, answers []loop.Result) Result {
	result := Result{Verdict: Holds, Course: &Course{}}
	before, course := plant.Never, result.Course
	for k, answer := range answers {
		switch {
		case answer.Run != nil:
			result = violatedBy(p, answer.Run)
			result.Indices = brokenAtEnd(spec, claims[k].Source, result.Course)
			return result
		case !answer.Holds && (result.Verdict == Holds || answer.Before < before):
			result.Verdict, result.Reason, before = Unknown, answer.Reason, answer.Before
			if course.Until, course.Grew = p.Time(before), ""; answer.Grew >= 0 {
				course.Grew = p.States[answer.Grew].Name
			}
		case claims[k].Eventually:
			by := max(p.MetBy(&claims[k], answer.By), *cmp.Or(course.By, new(float64)))
			course.By = &by
		case answer.Set != nil:
			course.Sets = append(course.Sets, newSet(p, answer.Set))
		}
		course.Inductive = course.Inductive || answer.Inductive
	}
	if result.Verdict == Unknown {
		result.Course = &Course{Until: course.Until, Grew: course.Grew}
	}
	result.Vacuous = result.Verdict == Holds && !slices.ContainsFunc(answers, func(r loop.Result) bool { return !r.Vacuous })
	return result
}

// violatedBy gives as the witness the run's last step.
func violatedBy(p *plant.Plant, run *loop.Run) Result {
	course, names := &Course{Between: run.Between, Endless: run.Endless}, namesOf(p)
	for _, s := range run.Steps {
		course.Trace = append(course.Trace, newStep(0, s, names))
	}
	last := course.Trace[len(course.Trace)-1]
	w := &Witness{Outputs: last.Outputs, Action: last.Action, Bools: map[string]bool{}, Vars: map[string]*big.Rat{}, Rounded: true}
	for _, x := range last.Inputs {
		w.Inputs = append(w.Inputs, exact.Simplest(x))
	}
	for k, name := range names.Vars {
		w.Vars[name] = exact.Simplest(last.Vars[k])
	}
	for k, name := range names.Bools {
		w.Bools[name] = last.Bools[k]
	}
	return Result{Verdict: Violated, Counterexample: w, Course: course}
}

func newPlant(ctx context.Context, net *network.Network, spec *invariants.Spec, needsStart bool) (*plant.Plant, error) {
	if err := requireFit(net, spec); err != nil {
		return nil, err
	}
	return plant.New(ctx, net, spec, needsStart)
}

func (o Options) forLoop() loop.Options {
	return loop.Options{Workers: o.Workers, Progress: o.totalProgress()}
}
