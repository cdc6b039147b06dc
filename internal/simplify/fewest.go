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
	// The rest is room for the proof.
	aim, ceiling = 0.975, 0.99
	MostLeaves   = 1 << 13
	mostDepth    = 64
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

func (c *cover) size() string { return display.Count(c.Node.Leaves(), "leaf", "leaves") }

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

var errTooMany = fault.NoAnswer(fmt.Errorf("this error needs more than %d leaves or %d levels; allow a larger one, or narrow the domain", MostLeaves, mostDepth))

func (c *cover) grow() error {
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
		if float64(len(faulty)) <= 0.1*float64(len(cells)) {
			return nil
		}
		if len(cells) > MostLeaves {
			return errTooMany
		}
		// The worst leaves split first, and the others may then take over some of the rest.
		slices.Sort(faulty)
		least := faulty[int(0.7*float64(len(faulty)))]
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
		if c.Node.Leaves() <= len(cells) && c.Rand.IntN(8) == 0 {
			return nil // splits do not last, so leave the rest to mend
		}
	}
}

// relax improves the tree at its present size.
func (c *cover) relax() error {
	for range 3 {
		if err := c.eachCell(2+c.Rand.IntN(10), func(w *worker, cell *oblique.Cell) error {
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

// survey gives a leaf a fair number of points, the worst among them, and returns about the
// least error that it can have.
func (w *worker) survey(c *oblique.Cell) float64 {
	w.fill(c, w.pointsPerLeaf())
	w.Minimax(c.Node, c.Points)
	w.attack(c)
	w.thin(c)
	return w.Minimax(c.Node, c.Points)
}

// thin drops points of a leaf that has far too many, but not its worst.
func (w *worker) thin(c *oblique.Cell) {
	wanted := w.pointsPerLeaf()
	if len(c.Points) <= 2*wanted {
		return
	}
	errors := make([]float64, len(c.Points))
	for i, p := range c.Points {
		errors[i] = w.ErrorAt(c.Node, p)
	}
	least := slices.Sorted(slices.Values(errors))[len(errors)-wanted/8-1]
	var kept []*oblique.Point
	for i, p := range c.Points {
		if errors[i] > least || errors[i] == least && least > 0 || w.Rand.IntN(2*len(errors)) < 3*wanted {
			kept = append(kept, p)
		}
	}
	c.Points = kept
}

// split turns a leaf into a rule with two leaves.
func (w *worker) split(c *oblique.Cell) error {
	if len(c.Path) >= mostDepth {
		return errTooMany
	}
	w.fill(c, 2*w.pointsPerLeaf())
	for range 4 {
		if n := w.Split(c.Node, c.Points); n != nil {
			*c.Node = *n
			return nil
		}
	}
	if n := w.Isolate(c.Node, c.Points); n != nil {
		*c.Node = *n
		return nil
	}
	return fault.NoAnswer(fmt.Errorf("no rule tells apart points at which the network differs by more than %s; allow a larger error", display.Float(w.Error)))
}

// withstands reports whether a leaf can be fitted so that attacks find no error above a limit.
func (w *worker) withstands(c *oblique.Cell, limit float64) bool {
	const mostAttacks = 5
	w.fill(c, w.pointsPerLeaf())
	for range mostAttacks {
		if w.Minimax(c.Node, c.Points) > limit {
			return false
		}
		if w.attack(c) <= limit {
			return true
		}
	}
	return false
}

// roundRules gives the rules of a subtree their decimals, from the top.
func (w *worker) roundRules(c oblique.Cell) {
	if c.IsLeaf() {
		return
	}
	w.RoundRule(c.Node, c.Points, 0.02*w.Total(c.Node, c.Points)/float64(c.Leaves()))
	for _, child := range c.Children() {
		if len(child.Points) > 0 {
			w.Refine(child.Node, child.Points)
		}
		w.roundRules(child)
	}
}

// mend rounds the rules, and splits each leaf that still errs too much.
func (c *cover) mend() error {
	c.Progress(-1, "rounding: "+c.size())
	c.roundRules(c.Cell)
	return c.eachCell(1, func(w *worker, cell *oblique.Cell) error {
		return w.splitUntil(cell, func(leaf *oblique.Cell) (bool, error) { return w.withstands(leaf, aim*w.Error), w.ctx.Err() })
	})
}

// splitUntil splits a leaf, and its parts in turn, until each is good.
func (w *worker) splitUntil(c *oblique.Cell, good func(*oblique.Cell) (bool, error)) error {
	if ok, err := good(c); ok || err != nil {
		return err
	}
	if err := w.split(c); err != nil {
		return err
	}
	w.roundRules(*c)
	children := c.Children()
	for i := range children {
		if err := w.splitUntil(&children[i], good); err != nil {
			return err
		}
	}
	c.Points = pointsOf(children[:])
	return nil
}

func (c *cover) shrink() error {
	rounds := 24
	for round := 0; round < rounds && !c.IsLeaf(); round++ {
		c.Progress(float64(round)/float64(rounds), "shrinking: "+c.size())
		if err := c.eachCell(2+c.Rand.IntN(12), func(w *worker, cell *oblique.Cell) error {
			w.shrinkCell(cell)
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// shrinkCell looks for a subtree with fewer leaves that errs no more than it may.
func (w *worker) shrinkCell(c *oblique.Cell) {
	if c.IsLeaf() {
		return
	}
	smaller := oblique.Cell{Node: w.Vary(c.Node, c.Points, c.Leaves()-1), Path: c.Path, Points: c.Points}
	for range 2 {
		w.tryVariant(smaller, c.Leaves()-1)
	}
	for range 3 {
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

// prove rounds each leaf and proves its error.
func (c *cover) prove() ([]*claim, error) {
	cells := c.Cut(1)
	if err := c.startProofs(len(cells)); err != nil {
		return nil, err
	}
	proved := make([][]*claim, len(cells))
	var done atomic.Int64
	err := c.each(len(cells), func(w *worker, i int) error {
		err := w.splitUntil(&cells[i], func(leaf *oblique.Cell) (bool, error) {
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
	claims := slices.Concat(proved...)
	return claims, c.tighten(claims, looseEnough)
}

// proveLeaf returns nil if the leaf has to be split.
func (w *worker) proveLeaf(c *oblique.Cell) (*claim, error) {
	const mostRefits = 24
	for range mostRefits {
		if !w.withstands(c, ceiling*w.Error) {
			break
		}
		worst, _ := w.Worst(c.Node, c.Points)
		allowed := worst + (ceiling*w.Error-worst)/3
		w.RoundLeaf(c.Node, c.Points, func(leaf *oblique.Node) bool {
			e, _ := w.Worst(leaf, c.Points)
			return e <= allowed
		})
		if w.attack(c) > ceiling*w.Error {
			continue
		}
		claim := w.newClaim(*c)
		if proved, err := claim.prove(w.ctx, w.Error); proved || err != nil {
			return claim, err
		}
		c.Points = claim.Points
	}
	return nil, w.ctx.Err()
}
