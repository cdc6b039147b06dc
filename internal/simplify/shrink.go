package simplify

import (
	"slices"

	"eqtree/internal/simplify/oblique"
)

// shrink gives up sooner on a tree that has cost much, and stops in time for the proofs.
func (c *cover) shrink() error {
	const mostRounds, cheap, largestCell = 40, 3e9, 13
	searching, cancel := c.until(searchShare)
	defer cancel()
	start := c.Work
	for round, fruitless := 0, 0; round < mostRounds && !c.IsLeaf() && (fruitless < 3 || c.Work-start < cheap); round++ {
		if searching.Err() != nil && c.ctx.Err() == nil {
			c.Warn(cutShort)
			break
		}
		c.Progress(-1, "shrinking: "+c.size())
		before := c.Leaves()
		if err := c.eachCell(2+c.Rand.IntN(largestCell-1), func(w *worker, cell *oblique.Cell) error {
			if searching.Err() == nil {
				w.shrinkCell(cell)
			}
			return nil
		}); err != nil {
			return err
		}
		if fruitless++; 100*c.Leaves() < 99*before {
			fruitless = 0
		}
	}
	return nil
}

// shrinkCell looks for a subtree with fewer leaves that errs no more than it may.
func (w *worker) shrinkCell(c *oblique.Cell) {
	const variants, refits = 2, 3
	if c.IsLeaf() {
		return
	}
	smaller := oblique.Cell{Node: w.Vary(c.Node, c.Points, c.Leaves()-1), Path: c.Path, Points: c.Points}
	for range variants {
		w.tryVariant(smaller, c.Leaves()-1)
	}
	for range refits {
		if !w.equalise(smaller) {
			return
		}
		w.Power = 32
		w.roundRules(smaller)
		leaves, good := smaller.Cut(1), true
		for i := range leaves {
			good = w.withstands(&leaves[i], aim*w.Error) && good
			w.thin(&leaves[i])
		}
		for i := range leaves {
			good = good && w.settle(&leaves[i])
		}
		if smaller.Points = pointsOf(leaves); good {
			*c.Node, c.Points = *smaller.Node, smaller.Points
			return
		}
	}
}

// equalise refines a subtree for its largest error, and reports whether that came within the aim.
func (w *worker) equalise(c oblique.Cell) bool {
	for w.Power = 16; w.Power <= 64; w.Power *= 2 {
		for range 2 {
			w.Refine(c.Node, c.Points)
		}
		// The largest error exceeds its least by about this much, while the power is low.
		if worst, _ := w.Worst(c.Node, c.Points); worst > aim*w.Error*(1+4/float64(w.Power)) {
			return false
		}
	}
	return !slices.ContainsFunc(c.Cut(1), func(leaf oblique.Cell) bool { return w.Minimax(leaf.Node, leaf.Points) > aim*w.Error })
}
