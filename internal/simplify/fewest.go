package simplify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/simplify/oblique"
)

// This file finds a small tree within a given error. It grows until its leaves are nearly
// all within that error at the points known, and is rounded and mended. Small subtrees are
// then replaced by smaller ones, wherever attacks find no fault with those. Last come the
// proofs. Each that fails gives a point, to which its leaf is fitted anew or split.
const (
	// Fits aim at a share of the error, and may reach a larger one once they are rounded.
	// A point beyond the third share counts against them, as it would make a proof slow.
	aim, ceiling, room = 0.975, 0.985, 0.995
	MostLeaves         = 1 << 13
	mostDepth          = 64
)

// A cover is the state of that search.
type cover struct {
	*worker
	oblique.Cell
	worst float64 // the largest error met in the last look at all leaves
}

func (j *job) fewestLeaves(random *rand.Rand) (*oblique.Node, []*claim, error) {
	const firstPoints = 2000
	inputs := append(j.domain.NewSampler(random).Spread(j.seeds, firstPoints, ended(j.ctx)), j.seeds...)
	w := j.newWorker(random, inputs)
	points, err := w.askAll(inputs)
	if err != nil {
		return nil, nil, err
	}
	// A high power stands in for the largest error.
	w.Power, w.Unit = 8, max(j.Error, 1e-12*spreadOf(points))
	c := &cover{worker: w, Cell: oblique.Cell{Node: w.NewLeaf(points), Points: points}}
	if err := c.grow(); err != nil {
		return nil, nil, fmt.Errorf("%w; the tree had grown to %s, and still erred by %s", err, c.size(), display.Number(c.worst, 3))
	}
	err = c.mend()
	if err == nil {
		err = c.shrink()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w; about %s seemed to be enough, but nothing was proved yet", err, c.size())
	}
	claims, err := c.prove()
	return c.Node, claims, err
}

func (c *cover) size() string { return display.Count(c.Leaves(), "leaf", "leaves") }

// pointsPerLeaf is enough to show the shape of its error.
func (w *worker) pointsPerLeaf() int { return 40 * (len(w.Axes) + 1) }

// eachCell works on the largest subtrees of at most so many leaves, and keeps their new points.
func (c *cover) eachCell(leaves int, do func(w *worker, cell *oblique.Cell) error) error {
	cells := c.Cut(leaves)
	err := c.each(len(cells), func(w *worker, i int) error { return do(w, &cells[i]) })
	c.Points = pointsOf(cells)
	return err
}

func pointsOf(cells []oblique.Cell) (points []*oblique.Point) {
	for _, c := range cells {
		points = append(points, c.Points...)
	}
	return points
}

var errTooMany = fault.NoAnswer(fmt.Errorf("no tree within this error was found in %d leaves and %d levels; allow a larger one, or narrow the domain", MostLeaves, mostDepth))

// grow leaves the last few faulty leaves to mend.
func (c *cover) grow() error {
	const fewFaulty, splitShare = 0.1, 0.3
	for {
		cells := c.Cut(1)
		errors := make([]float64, len(cells))
		if err := c.each(len(cells), func(w *worker, i int) error {
			errors[i] = w.survey(&cells[i])
			return nil
		}); err != nil {
			return err
		}
		c.Points, c.worst = pointsOf(cells), slices.Max(errors)
		c.Progress(-1, fmt.Sprintf("growing: %s, error %s", c.size(), display.Number(c.worst, 3)))
		faulty := slices.DeleteFunc(slices.Clone(errors), func(e float64) bool { return e <= aim*c.Error })
		if float64(len(faulty)) <= fewFaulty*float64(len(cells)) {
			return nil
		}
		if len(cells) > MostLeaves {
			return errTooMany
		}
		// The worst leaves split first, and the others may then take over some of the rest.
		slices.Sort(faulty)
		least := faulty[int((1-splitShare)*float64(len(faulty)))]
		if err := c.each(len(cells), func(w *worker, i int) error {
			if errors[i] >= least {
				return w.split(&cells[i])
			}
			return nil
		}); err != nil {
			return err
		}
		c.Points = pointsOf(cells)
		if err := c.relax(); err != nil {
			return err
		}
		if c.Leaves() <= len(cells) && c.Rand.IntN(8) == 0 {
			return nil // splits do not last, so leave the rest to mend
		}
	}
}

// relax improves the tree at its present size.
func (c *cover) relax() error {
	const passes, largestCell = 3, 11
	for range passes {
		if err := c.eachCell(2+c.Rand.IntN(largestCell-1), func(w *worker, cell *oblique.Cell) error {
			if !cell.IsLeaf() {
				w.tryVariant(*cell, cell.Leaves())
			}
			return nil
		}); err != nil {
			return err
		}
		c.Refine(c.Node, c.Points)
	}
	return nil
}

// mend rounds the rules, and splits each leaf that still errs too much.
func (c *cover) mend() error {
	c.Progress(-1, "rounding: "+c.size())
	c.roundRules(c.Cell)
	if err := c.startProofs(c.Leaves()); err != nil {
		return err
	}
	return c.eachCell(1, func(w *worker, cell *oblique.Cell) error {
		return w.splitUntil(cell, 0, func(leaf *oblique.Cell) (bool, error) { return w.settle(leaf), w.ctx.Err() })
	})
}

// prove proves each leaf's error. A leaf that fails is fitted anew, or split.
func (c *cover) prove() ([]*claim, error) {
	cells := c.Cut(1)
	proved := make([][]*claim, len(cells))
	var done atomic.Int64
	c.Progress(0, "proving "+c.size())
	err := c.each(len(cells), func(w *worker, i int) error {
		err := w.splitUntil(&cells[i], 0, func(leaf *oblique.Cell) (bool, error) {
			claim, err := w.proveLeaf(leaf)
			if claim != nil {
				proved[i] = append(proved[i], claim)
			}
			return claim != nil, err
		})
		if err == nil {
			w.Progress(float64(done.Add(1))/float64(len(cells)), "proving "+display.Count(len(cells), "leaf", "leaves"))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w; about %s seemed to be enough, and %d of them were proved", err, display.Count(len(cells), "leaf", "leaves"), done.Load())
	}
	return slices.Concat(proved...), nil
}
