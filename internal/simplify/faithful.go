package simplify

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"eqtree/internal/simplify/oblique"
)

// This file finds the most faithful tree of a given size. A few trees evolve side by
// side, on ever more of the points, and after each stage the better half replaces the rest.
const (
	rivals, stages = 8, 5
	// searchShare is the part of a limited time that the search may take. Proofs get the rest.
	searchShare = 0.5
	// variedLeaves is the size of the largest subtree that is varied as a whole.
	variedLeaves = 16
)

func (j *job) mostFaithful(random *rand.Rand, visits []visit) (*oblique.Node, []*claim, error) {
	searching, cancel := j.until(searchShare)
	defer cancel()
	w, points, err := j.trainingSet(searching, random, visits)
	if err != nil {
		return nil, nil, err
	}
	root, err := w.evolve(points)
	if err != nil {
		return nil, nil, err
	}
	if w.Stop() {
		j.Warn("the time limit cut the search short, so more time may give a better tree, and the same seed another")
	}
	w.Stop = ended(j.ctx)
	j.Progress(-1, "rounding")
	slack := w.negligible(root, points)
	w.Prune(root, points, slack)
	w.round(oblique.Cell{Node: root, Points: points}, slack)
	claims, err := w.boundLeaves(root, points)
	return root, claims, err
}

// trainingSet returns the recorded points and new ones near them, or else points from all
// over the domain, in random order. Its worker stops when the search has to.
func (j *job) trainingSet(searching context.Context, random *rand.Rand, visits []visit) (*worker, []*oblique.Point, error) {
	// A fit costs the square of the number of inputs for each point.
	n := max(min(64000, 64e6/(j.spec.Inputs*j.spec.Inputs)), 4000)
	j.Progress(-1, "asking the network")
	var inputs [][]float64
	sampler := j.domain.NewSampler(random)
	for _, i := range random.Perm(len(visits))[:min(len(visits), n)] {
		inputs = append(inputs, j.domain.AtInputs(visits[i].inputs))
	}
	if len(visits) == 0 {
		inputs = sampler.Spread(j.seeds, n, ended(searching))
	} else if len(inputs) < n {
		inputs = append(inputs, sampler.Near(inputs, n-len(inputs), ended(searching))...)
		random.Shuffle(len(inputs), func(a, b int) { inputs[a], inputs[b] = inputs[b], inputs[a] })
	}
	w := j.newWorker(random, inputs)
	w.Stop = ended(searching)
	points, err := w.askAll(inputs)
	if err != nil {
		return nil, nil, err
	}
	switch {
	case w.HasActions() && j.WeighGaps:
		w.Power = 1
	case w.HasActions():
	case len(visits) > 0:
		w.Power, w.Unit = 2, spreadOf(points)
	default: // no input is more usual than another, so the largest errors matter
		w.Power, w.Unit = 8, spreadOf(points)
	}
	return w, points, nil
}

// spreadOf returns that of the output that varies most, or 1 if none does.
func spreadOf(points []*oblique.Point) (spread float64) {
	column := make([]float64, len(points))
	for k := range points[0].Y {
		for i, p := range points {
			column[i] = p.Y[k]
		}
		spread = max(spread, stat.PopStdDev(column, nil))
	}
	if !(spread > 0) {
		return 1
	}
	return spread
}

func (w *worker) evolve(points []*oblique.Point) (*oblique.Node, error) {
	type rival struct {
		root *oblique.Node
		loss float64
	}
	field := make([]rival, rivals)
	for stage := 0; stage < stages && (stage == 0 || !w.Stop()); stage++ {
		w.Progress(float64(stage)/stages, "fitting")
		few := points[:min(max(len(points)>>(stages-1-stage), 16*w.Leaves*(len(w.Axes)+1)), len(points))]
		if err := w.each(rivals, func(w *worker, i int) error {
			if stage == 0 {
				field[i].root = w.NewLeaf(few)
				w.Expand(field[i].root, few, w.Leaves)
			}
			field[i].root = w.improve(field[i].root.Clone(), few, int64(2*1e8))
			field[i].loss = w.Total(field[i].root, points)
			return nil
		}); err != nil {
			return nil, err
		}
		slices.SortStableFunc(field, func(a, b rival) int { return cmp.Compare(a.loss, b.loss) })
		if stage > 0 {
			copy(field[rivals/2:], field)
		}
	}
	return field[0].root, nil
}

// improve varies a tree until the worker has done so much work, and keeps what helps.
func (w *worker) improve(root *oblique.Node, points []*oblique.Point, work int64) *oblique.Node {
	const mostTries = 200 // ends the search where each is very quick
	w.Refine(root, points)
	for try := 0; try < mostTries && w.Work < work && !w.Stop() && w.Total(root, points) > 0; try++ {
		spare := w.Leaves - root.Leaves()
		for _, c := range (oblique.Cell{Node: root, Points: points}).Cut(variedLeaves) {
			before := c.Leaves()
			w.tryVariant(c, min(before+spare, 2*variedLeaves))
			spare -= c.Leaves() - before
		}
		w.Refine(root, points)
	}
	return root
}

// tryVariant replaces a subtree by one of at most so many leaves, if that has less loss.
func (w *worker) tryVariant(c oblique.Cell, leaves int) {
	if variant := w.Vary(c.Node, c.Points, leaves); w.Total(variant, c.Points) < w.Total(c.Node, c.Points) {
		*c.Node = *variant
	}
}

// negligible returns the loss that one rule or leaf may add, to be shorter or to go away.
// All of them together then add about a hundredth, or two points in ten thousand.
func (w *worker) negligible(root *oblique.Node, points []*oblique.Point) float64 {
	loss := w.Total(root, points)
	if w.HasActions() {
		return (0.02*loss + 0.002*w.Total(w.NewLeaf(points), points)) / float64(root.Leaves())
	}
	const noise = 1e-12 // of floats, in spreads of the outputs
	return (0.01*float64(w.Power)*loss + float64(len(points))*math.Pow(noise, float64(w.Power))) / float64(root.Leaves())
}

// round gives a subtree its decimals, from the top. What lies below a rule makes up for it.
func (w *worker) round(c oblique.Cell, slack float64) {
	if c.IsLeaf() {
		allowed := w.Total(c.Node, c.Points) + slack
		w.RoundLeaf(c.Node, c.Points, func(leaf *oblique.Node) bool { return w.Total(leaf, c.Points) <= allowed })
		return
	}
	w.RoundRule(c.Node, c.Points, slack)
	for _, child := range c.Children() {
		if len(child.Points) > 0 {
			w.Refine(child.Node, child.Points)
		}
		w.round(child, slack)
	}
}
