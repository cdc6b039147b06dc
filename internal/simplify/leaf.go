package simplify

import (
	"fmt"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/simplify/oblique"
)

// This file brings one leaf within the error that is allowed.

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

// split turns a leaf into the best rule with two leaves that it finds.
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
	return w.halve(c)
}

// halve cuts a leaf across its longest side. That may not lower the error at once, but does
// in the end, wherever the network is continuous.
func (w *worker) halve(c *oblique.Cell) error {
	if len(c.Path) >= mostDepth {
		return errTooMany
	}
	n := w.Halve(c.Node, c.Points)
	if n == nil {
		return fault.NoAnswer(fmt.Errorf("no rule tells apart points at which the network differs by more than %s; allow a larger error", display.Float(w.Error)))
	}
	*c.Node = *n
	return nil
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

// settle fits and rounds a leaf, and reports whether no error near the limit is then found.
// A brief attempt at a proof finds the narrow peaks that attacks miss.
func (w *worker) settle(c *oblique.Cell) bool {
	const mostRefits = 8
	for range mostRefits {
		if !w.withstands(c, ceiling*w.Error) {
			return false
		}
		worst, _ := w.Worst(c.Node, c.Points)
		allowed := worst + (ceiling*w.Error-worst)/3
		w.RoundLeaf(c.Node, c.Points, func(leaf *oblique.Node) bool {
			e, _ := w.Worst(leaf, c.Points)
			return e <= allowed
		})
		checked := w.checker.Leaf(w.ctx, stepsTo(c), leafOf(c))
		if checked.Prove(w.ctx, room*w.Error, int(briefWork/w.workPerPart())) || checked.Worst() == nil || checked.Worst().Error <= room*w.Error {
			return true
		}
		w.learn(c, w.domain.AtInputs(checked.Worst().Input))
	}
	return false
}

// roundRules gives the rules of a subtree their decimals, from the top. A rule that is
// left with all points on one side is taken out.
func (w *worker) roundRules(c oblique.Cell) {
	if c.IsLeaf() {
		return
	}
	const slack = 0.02 // of the loss of an average leaf
	w.RoundRule(c.Node, c.Points, slack*w.Total(c.Node, c.Points)/float64(c.Leaves()))
	for _, child := range c.Children() {
		if len(child.Points) > 0 {
			w.Refine(child.Node, child.Points)
		}
		if w.roundRules(child); len(child.Points) == len(c.Points) {
			*c.Node = *child.Node
			return
		}
	}
}

// splitUntil splits a leaf, and its parts in turn, until each is good.
//
// The best split of a leaf that barely fails may shave off a sliver, and the next another,
// without end. shaved counts the splits in a row that left the leaf most of its points.
func (w *worker) splitUntil(c *oblique.Cell, shaved int, good func(*oblique.Cell) (bool, error)) error {
	const mostShaved, most = 2, 0.75
	if ok, err := good(c); ok || err != nil {
		return err
	}
	if shaved < mostShaved {
		if err := w.split(c); err != nil {
			return err
		}
		w.roundRules(*c)
	}
	if c.IsLeaf() {
		if err := w.halve(c); err != nil {
			return err
		}
		shaved = -1
	}
	children := c.Children()
	for i := range children {
		again := 0
		if float64(len(children[i].Points)) > most*float64(len(c.Points)) {
			again = shaved + 1
		}
		if err := w.splitUntil(&children[i], again, good); err != nil {
			return err
		}
	}
	c.Points = pointsOf(children[:])
	return nil
}

// proveLeaf returns nil if the leaf has to be split.
func (w *worker) proveLeaf(c *oblique.Cell) (*claim, error) {
	const mostRefits = 16
	for try := range mostRefits {
		if isRounded := try == 0 && c.Decimals != nil; !isRounded && !w.settle(c) {
			break
		}
		claim := w.newClaim(*c)
		if proved, err := claim.prove(w.ctx); proved || err != nil {
			return claim, err
		}
		c.Points = claim.Points
	}
	return nil, w.ctx.Err()
}
