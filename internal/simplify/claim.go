package simplify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"eqtree/internal/checker/distance"
	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/search"
	"eqtree/internal/simplified"
	"eqtree/internal/simplify/oblique"
	"eqtree/internal/simplify/sample"
)

// A claim is a rounded leaf with two proofs of its error: the bounds engine's, and that of
// the checker's prover. Its bound is the larger of theirs, so a fault in one is not enough
// to make it false.
type claim struct {
	oblique.Cell
	w       *worker
	node    *simplified.Node
	gaps    []*gap
	checked *distance.Leaf
	work    int64 // spent on tightening, in the engine's units
	stuck   bool  // the last step gained nothing
}

// startProofs prepares for about so many claims at a time.
func (j *job) startProofs(leaves int) (err error) {
	j.workersPerLeaf = min(j.Workers, (2*j.Workers+leaves-1)/leaves)
	j.checker, err = distance.New(j.ctx, j.source, j.spec, j.lower, j.upper, j.workersPerLeaf)
	return err
}

func leafOf(c *oblique.Cell) *simplified.Node {
	return &simplified.Node{Action: c.Action, Formula: c.Decimals}
}

func stepsTo(c *oblique.Cell) (steps []distance.Step) {
	for _, turn := range c.Path {
		steps = append(steps, distance.Step{Rule: turn.Node.Decimals[0], Then: turn.Then})
	}
	return steps
}

func (w *worker) newClaim(cell oblique.Cell) *claim {
	c, steps := &claim{Cell: cell, w: w, node: leafOf(&cell)}, stepsTo(&cell)
	c.gaps, c.checked = w.engine.gaps(steps, c.node), w.checker.Leaf(w.ctx, steps, c.node)
	if _, worst := w.Worst(c.Node, c.Points); worst != nil {
		c.checked.Try(w.ctx, worst.Input[:w.spec.Inputs])
	}
	return c
}

func (c *claim) seen() float64 {
	if worst := c.checked.Worst(); worst != nil {
		return max(worst.Error, 0)
	}
	return 0
}

// bound returns the larger of the two, as a short decimal.
func (c *claim) bound() float64 {
	bound := c.checked.Bound()
	for _, g := range c.gaps {
		if g.bound == nil {
			return math.Inf(1)
		}
		bound = max(bound, exact.Above(g.bound))
	}
	short := rounded(max(bound, 0), 1)
	if c.w.Leaves == 0 && bound <= c.w.Error {
		return min(short, c.w.Error)
	}
	return short
}

// rounded rounds v ≥ 0 to three digits, up for the direction 1 and down for -1.
func rounded(v, direction float64) float64 {
	const digits = 3
	short := exact.Significant(v, digits)
	for step := 1e-4; direction*(short-v) < 0; step *= 1.5 {
		short = exact.Significant(v*(1+direction*step), digits)
	}
	return short
}

func (c *claim) finish() *simplified.Node {
	c.node.Bound, c.node.Seen = c.bound(), rounded(c.seen(), -1)
	c.node.Proof = c.checked.Proof(c.node.Bound)
	return c.node
}

var errProvers = fault.NoAnswer(errors.New("internal error: the two provers contradict each other"))

// prove reports whether the error is within the one allowed. If it is not, or hardly so,
// the claim has gained a point that shows it.
func (c *claim) prove(ctx context.Context) (bool, error) {
	// A leaf that errs far less gets a bound of its own, if that is quick.
	const slack, least = 1.05, 0.1
	limit, options := c.w.Error, search.Options{Workers: c.w.workersPerLeaf}
	if own := rounded(max(slack*c.seen(), least*limit), 1); own < room*limit {
		c.checked.Tighten(ctx, own, int(briefWork/c.w.workPerPart()))
		if own = rounded(max(own, c.checked.Bound()), 1); own < room*limit {
			if err := c.pushAll(ctx, own, briefWork); err != nil {
				return false, err
			}
		}
	}
	for _, g := range c.gaps {
		result, err := g.push(ctx, exact.Least(room*limit), options)
		if result.Point != nil {
			c.w.learn(&c.Cell, sample.Point(result.Point.Values[:len(c.w.spec.Variables)], result.Point.Bools))
			return false, nil
		}
		if err = cmp.Or(err, result.Undecided); err != nil {
			return false, err
		}
	}
	switch proved := c.checked.Prove(ctx, limit, math.MaxInt); {
	case proved || ctx.Err() != nil:
		return proved, ctx.Err()
	case c.seen() > limit:
		return false, errProvers
	}
	return false, fault.NoAnswer(fmt.Errorf("an error of %s is too fine for the checker to confirm", display.Float(limit)))
}

// step has both provers come part of the way down to a target, each within some work.
// They are far better at proving a given level than at lowering a bound that they cannot reach.
func (c *claim) step(ctx context.Context, target float64, work int64) error {
	const stride, overhead = 0.8, 20
	if c.work == 0 { // the engine's first bound is far below the crude one that it starts from
		if err := c.pushAll(ctx, target, 1); err != nil {
			return err
		}
	}
	was := c.bound()
	level := max(target, rounded(c.seen()+stride*(was-c.seen()), -1))
	if math.IsInf(level, 0) {
		level = target
	}
	before := c.checked.Parts()
	c.checked.Tighten(ctx, level, before+int(work/c.w.workPerPart()))
	c.work += overhead + int64(c.checked.Parts()-before)*c.w.workPerPart()
	if level = rounded(max(level, c.checked.Bound()), 1); math.IsInf(level, 0) {
		c.stuck = true
		return nil
	}
	err := c.pushAll(ctx, level, work)
	c.stuck = c.bound() >= was
	return err
}

// pushAll has the engine work on a level. Once the checker's prover has reached that, no
// point lies beyond it.
func (c *claim) pushAll(ctx context.Context, level float64, work int64) error {
	for _, g := range c.gaps {
		result, err := g.push(ctx, exact.Least(level), search.Options{Workers: c.w.workersPerLeaf, Budget: max(work, 1)})
		c.work, work = c.work+result.Work, work-result.Work
		switch {
		case result.Point != nil && c.checked.Bound() < level:
			return errProvers
		case result.Point != nil:
			c.checked.Try(ctx, sample.Point(result.Point.Values[:c.w.spec.Inputs], nil))
		case err != nil && !fault.IsNoAnswer(err):
			return err
		}
	}
	return nil
}
