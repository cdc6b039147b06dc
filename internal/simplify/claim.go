package simplify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/checker/distance"
	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/internal/simplified"
	"eqtree/internal/simplify/oblique"
	"eqtree/internal/simplify/sample"
	"eqtree/invariants"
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

func (w *worker) newClaim(cell oblique.Cell) *claim {
	c := &claim{Cell: cell, w: w, node: &simplified.Node{Action: cell.Action, Formula: cell.Decimals}}
	var steps []distance.Step
	var path []*invariants.Formula
	for _, turn := range cell.Path {
		side := problem.Positive(invariants.Affine(turn.Node.Decimals[0]))
		if !turn.Then {
			side = invariants.Not(side)
		}
		steps, path = append(steps, distance.Step{Rule: turn.Node.Decimals[0], Then: turn.Then}), append(path, side)
	}
	c.gaps, c.checked = w.engine.gaps(path, c.node), w.checker.Leaf(w.ctx, steps, c.node)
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
		bound = max(bound, floatAbove(g.bound))
	}
	short := rounded(max(bound, 0), 1)
	if c.w.Leaves == 0 && bound <= c.w.Error {
		return min(short, c.w.Error)
	}
	return short
}

// floatAbove returns a float that is at least r, also when read as its shortest decimal.
func floatAbove(r *big.Rat) float64 {
	f := exact.Up(r)
	if !math.IsInf(f, 0) && exact.Shortest(f).Cmp(r) < 0 {
		return math.Nextafter(f, math.Inf(1))
	}
	return f
}

// levelAt returns the lesser of a float's value and its shortest decimal.
func levelAt(f float64) *big.Rat {
	return slices.MinFunc([]*big.Rat{problem.Rat(f), exact.Shortest(f)}, (*big.Rat).Cmp)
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

// prove reports whether the error is at most a limit. If it is not, or hardly so, the
// claim may have gained a point that shows it.
func (c *claim) prove(ctx context.Context, limit float64) (bool, error) {
	const room = 0.995 // which the engine leaves to the checker's prover
	for _, g := range c.gaps {
		result, err := g.push(ctx, levelAt(room*limit), search.Options{Workers: c.w.workersPerLeaf})
		if result.Point != nil {
			c.add(result.Point)
			return false, nil
		}
		if err = errors.Join(err, result.Undecided); err != nil {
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

// add takes a counterexample, and the peak of the error near it.
func (c *claim) add(found *problem.Point) {
	w := c.w
	x := sample.Point(found.Values[:len(w.spec.Variables)], found.Bools)
	w.sampler.Admit(x)
	p := w.ask(x)
	if p == nil {
		return
	}
	c.Points = append(slices.Clip(c.Points), p)
	c.Points = append(c.Points, w.roomOf(&c.Cell).climb(p, 20*len(w.Axes)))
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
		result, err := g.push(ctx, levelAt(level), search.Options{Workers: c.w.workersPerLeaf, Budget: max(work, 1)})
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
