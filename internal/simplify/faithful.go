package simplify

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"eqtree/internal/simplify/oblique"
)

// This file finds the most faithful tree of a given size. A few trees evolve side by
// side, on ever more of the points, and after each stage the better half replaces the rest.
const (
	rivals, stages = 8, 5
	// workPerPoint is what a rival may spend in one stage, for each point of all.
	workPerPoint = 3500
	// searchShare is the part of a limited time that the search may take. Proofs get the rest.
	searchShare = 0.5
	// variedLeaves is the size of the largest subtree that is varied as a whole.
	variedLeaves = 16
	// With up to fewAxes, a start is cheap enough for a rival to try many.
	fewAxes = 3
)

const cutShort = "the time limit cut the search short, so more time may give a better tree, and the same seed another"

func (j *job) mostFaithful(random *rand.Rand, visits []visit) (*oblique.Node, []*claim, error) {
	searching, cancel := j.until(searchShare)
	defer cancel()
	asking, cancel := j.until(searchShare / 3)
	defer cancel()
	w, points, err := j.trainingSet(asking, random, visits)
	if err != nil {
		return nil, nil, err
	}
	hurried := w.Stop()
	w.Stop = ended(searching)
	root, points, err := w.evolve(points)
	if err == nil {
		err = w.trim(root, points)
	}
	if err != nil {
		return nil, nil, err
	}
	if hurried || w.Stop() {
		j.Warn(cutShort)
	}
	w.Stop = ended(j.ctx)
	j.Progress(-1, "rounding")
	slack := w.negligible(root, points)
	w.Prune(root, points, slack)
	for leaves := 0; leaves != root.Leaves(); w.Prune(root, points, slack) {
		leaves = root.Leaves()
		w.round(oblique.Cell{Node: root, Points: points}, slack)
	}
	claims, err := w.boundLeaves(root, points)
	return root, claims, err
}

// trainingSet returns the recorded points and new ones near them, or else points from all
// over the domain, in random order. They are fewer if asking ends.
func (j *job) trainingSet(asking context.Context, random *rand.Rand, visits []visit) (*worker, []*oblique.Point, error) {
	// A rule's coefficients need so many points each, and each point costs their square.
	const perCoefficient, fewest, most, affordable = 1500, 4000, 64_000, 64_000_000
	width := j.spec.Inputs + 1
	n := max(min(max(perCoefficient*j.Leaves*width, len(visits)), most, affordable/(width*width)), fewest)
	j.Progress(-1, "asking the network")
	var inputs [][]float64
	sampler := j.domain.NewSampler(random)
	for _, i := range random.Perm(len(visits))[:min(len(visits), n)] {
		inputs = append(inputs, j.domain.AtInputs(visits[i].inputs))
	}
	if len(visits) == 0 {
		inputs = sampler.Spread(j.seeds, n, ended(asking))
	} else if len(inputs) < n {
		inputs = append(inputs, sampler.Near(inputs, n-len(inputs), ended(asking))...)
		random.Shuffle(len(inputs), func(a, b int) { inputs[a], inputs[b] = inputs[b], inputs[a] })
	}
	w := j.newWorker(random, inputs)
	w.Stop = ended(asking)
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

// evolve returns the best tree, and the points of the last stage that had its full time.
// Rounding on more points than those could overrun the deadline.
func (w *worker) evolve(points []*oblique.Point) (best *oblique.Node, afforded []*oblique.Point, err error) {
	type rival struct {
		root *oblique.Node
		loss float64
	}
	field := make([]rival, rivals)
	for stage := 0; stage < stages && (stage == 0 || !w.Stop()); stage++ {
		w.Progress(float64(stage)/stages, "fitting")
		few := points[:min(max(len(points)>>(stages-1-stage), 16*w.Leaves*(len(w.Axes)+1)), len(points))]
		if err := w.each(rivals, func(w *worker, i int) error {
			work := workPerPoint * int64(len(points))
			if stage == 0 && i%2 == 1 && w.HasActions() && w.Leaves <= variedLeaves && len(w.Axes) <= fewAxes {
				field[i].root = w.bestOvergrown(few, work/2)
			} else if stage == 0 {
				field[i].root = w.NewLeaf(few)
				w.Expand(field[i].root, few, w.Leaves)
			}
			field[i].root = w.improve(field[i].root.Clone(), few, work)
			field[i].loss = w.Total(field[i].root, points)
			return nil
		}); err != nil {
			return nil, nil, err
		}
		if stage == 0 || !w.Stop() {
			afforded = few
		}
		slices.SortStableFunc(field, func(a, b rival) int { return cmp.Compare(a.loss, b.loss) })
		if stage > 0 {
			copy(field[rivals/2:], field)
		}
	}
	return field[0].root, afforded, nil
}

// bestOvergrown returns the best of some trees that were grown too large and cut back. Varying a
// tree rarely changes its top rules, so a poor start would stay poor.
func (w *worker) bestOvergrown(points []*oblique.Point, work int64) (best *oblique.Node) {
	const mostStarts = 16
	for start := 0; best == nil || start < mostStarts && w.Work < work && !w.Stop(); start++ {
		root := w.NewLeaf(points)
		if w.Overgrow(root, points, w.Leaves); best == nil || w.Total(root, points) < w.Total(best, points) {
			best = root
		}
	}
	return best
}

// improve varies a tree and keeps what helps, until that is rare or the worker has done so much work.
func (w *worker) improve(root *oblique.Node, points []*oblique.Point, work int64) *oblique.Node {
	const gain = 0.999
	w.Refine(root, points)
	loss := w.Total(root, points)
	for fruitless := 0; fruitless < 4*(w.Leaves-1) && w.Work < work && loss > 0 && !w.Stop(); fruitless++ {
		spare := w.Leaves - root.Leaves()
		for _, c := range (oblique.Cell{Node: root, Points: points}).Cut(variedLeaves) {
			before := c.Leaves()
			w.tryVariant(c, min(before+spare, 2*variedLeaves))
			spare -= c.Leaves() - before
		}
		w.Refine(root, points)
		if now := w.Total(root, points); now < gain*loss {
			loss, fruitless = now, 0
		}
	}
	return root
}

// tryVariant replaces a subtree by one of at most so many leaves, if that has less loss.
func (w *worker) tryVariant(c oblique.Cell, leaves int) {
	if variant := w.Vary(c.Node, c.Points, leaves); w.Total(variant, c.Points) < w.Total(c.Node, c.Points) {
		*c.Node = *variant
	}
}

// trim replaces a small tree by ones with fewer leaves, while they are as faithful.
func (w *worker) trim(root *oblique.Node, points []*oblique.Point) error {
	allowed := w.Total(root, points) + w.negligible(root, points)
	for !root.IsLeaf() && root.Leaves() <= variedLeaves && !w.Stop() {
		variants, losses := make([]*oblique.Node, rivals), make([]float64, rivals)
		if err := w.each(rivals, func(w *worker, i int) error {
			variants[i] = w.Vary(root, points, root.Leaves()-1)
			losses[i] = w.Total(variants[i], points)
			return nil
		}); err != nil || slices.Min(losses) > allowed {
			return err
		}
		*root = *variants[floats.MinIdx(losses)]
	}
	return nil
}

// negligible returns the loss that one rule or leaf may add, to be shorter or to go away.
// All of them together then add a few hundredths of it, and a trifle where it is near 0.
func (w *worker) negligible(root *oblique.Node, points []*oblique.Point) float64 {
	loss := w.Total(root, points)
	if w.HasActions() {
		return (0.02*loss + 0.002*w.Total(w.NewLeaf(points), points)) / float64(root.Leaves())
	}
	const noise = 1e-4 // in spreads of the outputs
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
