package benchmarks

import (
	"cmp"
	"context"

	"eqtree/tree"
)

// The values of Run.Experiment.
const (
	strategiesExperiment = "strategies"
	widthExperiment      = "width"
	inputsExperiment     = "inputs"
)

// Paper repeats the paper's experiment on the built-in 2-8-8-1 actor, with and
// without its invariants. It then grows the hidden width and the number of inputs
// of seeded random networks, with at most 5 runs and by default Simplex and Vertex.
func Paper(ctx context.Context, options Options) ([]Run, error) {
	c := &comparison{ctx: ctx, Options: options}
	err := c.paper()
	return c.runs, err
}

func (c *comparison) paper() error {
	const paperRuns, growthRuns = 30, 5
	model, spec, err := paperActor()
	if err != nil {
		return err
	}
	actor := Case{Name: "car", Model: model, Spec: spec, Invariants: true}
	bare, err := actor.WithoutInvariants()
	if err != nil {
		return err
	}
	c.Runs = cmp.Or(c.Runs, paperRuns)
	if err := c.compare(strategiesExperiment, []Case{actor, bare}); err != nil {
		return err
	}
	c.Runs = min(c.Runs, growthRuns)
	if len(c.Strategies) == 0 {
		c.Strategies = []tree.Strategy{tree.Simplex, tree.Vertex}
	}
	for _, width := range []int{4, 8, 16, 32, 64, 128} {
		if err := c.compareRandom(widthExperiment, 2, width); err != nil {
			return err
		}
	}
	for _, inputs := range []int{1, 2, 3, 4, 6, 8} {
		if err := c.compareRandom(inputsExperiment, inputs, 8); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) compareRandom(experiment string, inputs, width int) error {
	name, model, spec, err := randomSubject(inputs, width)
	if err != nil {
		return err
	}
	return c.compare(experiment, []Case{{Name: name, Model: model, Spec: spec, Invariants: true}})
}
