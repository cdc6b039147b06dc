package best

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/lp"
	"eqtree/network"
	"eqtree/tree/internal/best/sketch"
)

// What a share of the budget buys. A region costs the build a few microseconds, or
// more in many dimensions, and so does a question.
const (
	// sketchWork is in the units of package sketch, times the squared number of
	// coordinates, of which at least leastDim count.
	sketchWork, leastDim = 3200, 4
	// fitWork is the questions to fit a sketch, which usually takes a tenth of it.
	fitWork = 200
	// The questions to reorder, and the fewer where a sketch has seen all there is.
	reorderWork, polishWork = 60, 4
)

// A worker improves parts, one at a time.
type worker struct {
	*round
	encoder treefile.Encoder
	deriver *pattern.Exact
	prints  *printer
}

func (r *round) newWorker() *worker {
	w := &worker{round: r, encoder: treefile.NewEncoder(r.first), deriver: pattern.NewExact(r.Network)}
	if r.Network.Final != network.Argmax {
		w.prints = newPrinter(r.Network, r.Domain)
	}
	return w
}

// improve sets p.improved if it finds a smaller subtree.
func (w *worker) improve(p *part) error {
	c := w.newCatalog()
	n, err := c.decode(p.ref)
	if w.ctx.Err() != nil {
		return nil
	} else if err != nil || len(c.answers) == n.Leaves { // each answer needs a leaf
		return err
	}
	r := c.newSubdomain(p)
	if r == nil {
		return nil
	}
	budget := func(perShare float64) int64 { return int64(perShare * w.shares * float64(p.leaves())) }
	reordering := budget(reorderWork)
	if plan := c.sketch(n, r.path, budget(sketchWork)); plan != nil {
		r.work = budget(fitWork)
		if smaller := r.fit(plan, n, n.Leaves-1); smaller != nil {
			n = smaller
			w.sketchedAway.Add(int64(p.leaves() - n.Leaves))
		}
		if w.Domain.IsConvex() && n.Leaves <= plan.Leaves+plan.Leaves/8 {
			reordering = budget(polishWork)
		}
	}
	r.work = reordering
	if n = reorder(r, n); n.Leaves < p.leaves() {
		p.improved = new(Tree)
		p.improved.Data = c.encode(nil, n, &p.improved.Subtree)
	}
	return nil
}

// newSubdomain returns the part's subdomain, or nil once the context has ended.
func (c *catalog) newSubdomain(p *part) *subdomain {
	var path []linear.Row
	for ; p.parent != nil; p = p.parent {
		if c.ctx.Err() != nil {
			return nil
		}
		path = append(path, linear.Side(c.form(c.addRule(p.parent.rule)), p == p.parent.then))
	}
	slices.Reverse(path)
	inside := c.Domain.NewRegion(c.exactly, lp.Simplex) // vertices on tied planes would all need exact arithmetic
	if inside == nil || slices.ContainsFunc(path, func(row linear.Row) bool { return !inside.Push(row) }) {
		return nil
	}
	dense := c.Network.Final != network.Argmax && c.Domain.IsConvex()
	return &subdomain{catalog: c, solver: inside, dense: dense, path: path, taken: make([]side, len(c.rules))}
}

// sketch returns a plan for a tree, or nil where the rules span too many coordinates.
func (c *catalog) sketch(n *node, path []linear.Row, work int64) *node {
	var used []int
	for id := 0; id < len(c.rules) && len(used) <= sketch.MaxDim && c.ctx.Err() == nil; id++ {
		coefficients := c.form(id).Exact().Num
		for i := range len(coefficients) - 1 {
			if coefficients[i].Sign() != 0 && !slices.Contains(used, i) {
				used = append(used, i)
			}
		}
	}
	if len(used) == 0 || len(used) > sketch.MaxDim || c.ctx.Err() != nil {
		return nil
	}
	dim := int64(max(len(used), leastDim))
	problem := &sketch.Problem{Tree: n, Work: work * dim * dim}
	lower, upper, rows := c.Domain.Hull()
	for _, i := range used {
		problem.Low, problem.High = append(problem.Low, bound(lower[i], -1)), append(problem.High, bound(upper[i], 1))
	}
	for id := range c.rules {
		problem.Planes = append(problem.Planes, plane(c.form(id).Exact().Num, used))
	}
	for _, row := range slices.Concat(rows, path) {
		if limit := plane(row.Integers(), used); limit != nil {
			problem.Limits = append(problem.Limits, limit)
		}
	}
	return sketch.Draw(c.ctx, problem)
}

func bound(r *big.Rat, side int) float64 {
	if r == nil {
		return math.Inf(side)
	}
	v, _ := r.Float64()
	return v
}

// plane rounds a form over the used coordinates, or returns nil if it has others.
func plane(coefficients []big.Int, used []int) sketch.Plane {
	constant, largest := len(coefficients)-1, big.NewInt(1)
	for i := range coefficients {
		if coefficients[i].Sign() != 0 && i != constant && !slices.Contains(used, i) {
			return nil
		}
		if coefficients[i].CmpAbs(largest) > 0 {
			largest.Abs(&coefficients[i])
		}
	}
	p := make(sketch.Plane, 0, len(used)+1)
	for _, i := range used {
		p = append(p, exact.Quotient(&coefficients[i], largest))
	}
	return append(p, exact.Quotient(&coefficients[constant], largest))
}
