package verify

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"eqtree/internal/loop"
	"eqtree/internal/plant"
	"eqtree/invariants"
	"eqtree/network"
)

// SimulateOptions choose the runs of a closed loop.
type SimulateOptions struct {
	Steps int
	// Runs is how many begin at random in the start set. With Scripts, there is one for each instead.
	Runs    int
	Scripts []Script
	Seed    uint64
	// Warn, if set, is told once of each range that a run leaves, and of a script that is not allowed.
	Warn func(message string)
}

// A Script gives the values of names at the first steps of a run: every state at step 0, and at
// any step what is chosen. A Boolean is 0 or 1. Other choices are drawn, and other names ignored.
type Script []map[string]float64

// Simulate follows runs of the spec's closed loop in floating point, which proves nothing. Each
// run ends at the last step or at its stop. An error ends the list.
func Simulate(ctx context.Context, net *network.Network, spec *invariants.Spec, options SimulateOptions) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		if err := simulate(ctx, net, spec, options, yield); err != nil {
			yield(Step{}, err)
		}
	}
}

func simulate(ctx context.Context, net *network.Network, spec *invariants.Spec, options SimulateOptions, yield func(Step, error) bool) error {
	if options.Steps < 0 || options.Runs < 0 {
		return errors.New("the numbers of steps and of runs cannot be negative")
	}
	p, err := newPlant(ctx, net, spec, options.Scripts == nil)
	if err != nil {
		return err
	}
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	simulator, names, wanted := loop.NewSimulator(p, options.Warn), namesOf(p), true
	if options.Scripts != nil {
		options.Runs = len(options.Scripts)
	}
	for run := 0; wanted && run < options.Runs; run++ {
		var script loop.Script
		if options.Scripts != nil {
			script, err = options.Scripts[run].of(p)
		}
		if err == nil {
			err = simulator.Run(ctx, script, rand.New(rand.NewPCG(options.Seed, uint64(run))), options.Steps, func(s plant.Snapshot) bool {
				wanted = yield(newStep(run, s, names), nil)
				return wanted
			})
		}
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("run %d: %w", run, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s Script) of(p *plant.Plant) (script loop.Script, err error) {
	values := func(step map[string]float64, names []string) (x []float64) {
		for _, name := range names {
			v, given := step[name]
			if !given {
				v = math.NaN()
			}
			x = append(x, v)
		}
		return x
	}
	for _, step := range s {
		script.Choices = append(script.Choices, values(step, p.Choices.Names))
	}
	script.Start = values(append(slices.Clip(s), nil)[0], p.Start.Names)
	if i := slices.IndexFunc(script.Start, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }); i >= 0 {
		return script, fmt.Errorf("the state %s has no finite value at step 0", p.Start.Names[i])
	}
	return script, nil
}
