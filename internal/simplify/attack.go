package simplify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/simplify/oblique"
	"eqtree/internal/simplify/sample"
)

// An arena is where a leaf's points may move.
type arena struct {
	*worker
	cell  *oblique.Cell
	walls []sample.Wall
}

func (w *worker) arenaOf(c *oblique.Cell) *arena {
	const gap = 1e-7 // from each rule, in spreads, so that floats agree on the side
	r := &arena{worker: w, cell: c}
	for _, turn := range c.Path {
		rule, sign := turn.Node.Rule, 1.0
		if !turn.Then {
			sign = -1
		}
		wall := sample.Wall{Normal: make([]float64, w.spec.Inputs), Offset: sign*rule[len(w.Axes)] - gap*floats.Norm(rule, 1)}
		for j, a := range w.Axes {
			wall.Normal[a.Input] = sign * rule[j] / a.Spread
			wall.Offset -= wall.Normal[a.Input] * a.Centre
		}
		r.walls = append(r.walls, wall)
	}
	return r
}

// visit asks the network about a point, unless that lies outside the arena.
func (r *arena) visit(x []float64) *oblique.Point {
	if !r.sampler.Admit(x) || !r.cell.Holds(r.Coordinates(x)) {
		return nil
	}
	return r.ask(x)
}

func (r *arena) any() *oblique.Point { return r.cell.Points[r.Rand.IntN(len(r.cell.Points))] }

// direction returns a random one that suits the arena's shape, and is about half as long.
func (r *arena) direction() []float64 {
	const least = 1e-4 // of the domain's width, in case the points all lie in a plane
	d := make([]float64, len(r.domain.Box))
	for v, span := range r.domain.Box {
		d[v] = least * r.Rand.NormFloat64() * (span.Upper - span.Lower)
	}
	for range 2 {
		length := r.Rand.NormFloat64()
		floats.AddScaled(d, length, r.any().Input)
		floats.AddScaled(d, -length, r.any().Input)
	}
	return d
}

// fill adds points all over a leaf's cell, until it has about so many.
func (w *worker) fill(c *oblique.Cell, wanted int) {
	r := w.arenaOf(c)
	c.Points = slices.Clip(c.Points)
	for tries := 2 * (wanted - len(c.Points)); tries > 0 && 0 < len(c.Points) && len(c.Points) < wanted && !w.Stop(); tries-- {
		start := r.any().Input
		x := w.sampler.Slide(start, r.direction(), 2, r.walls)
		u := math.Sqrt(w.Rand.Float64())
		for v := range x {
			x[v] = start[v] + u*(x[v]-start[v])
		}
		if p := r.visit(x); p != nil {
			c.Points = append(c.Points, p)
		}
	}
}

// attack looks for the largest errors of a leaf: in the corners of its cell, and uphill
// from its worst points. It adds those that it finds to the cell, and returns the largest.
func (w *worker) attack(c *oblique.Cell) float64 {
	const cornersPerInput, mostInputs, forEver = 8, 16, 1e9
	if len(c.Points) == 0 {
		return 0
	}
	r, inputs := w.arenaOf(c), min(len(w.Axes), mostInputs)
	c.Points = slices.Clip(c.Points)
	var corners [][]float64
	for range cornersPerInput * inputs {
		x := w.sampler.Slide(r.any().Input, r.direction(), forEver, r.walls)
		if slices.ContainsFunc(corners, func(y []float64) bool { return floats.EqualApprox(x, y, 1e-9) }) {
			continue
		}
		corners = append(corners, x)
		if p := r.visit(x); p != nil {
			c.Points = append(c.Points, p)
		}
	}
	// The error of a good fit peaks in many places, so each climb starts from the
	// worst of another part of the points.
	w.Rand.Shuffle(len(c.Points), func(i, j int) { c.Points[i], c.Points[j] = c.Points[j], c.Points[i] })
	for part := range slices.Chunk(c.Points, 1+len(c.Points)/(inputs+3)) {
		_, start := w.Worst(c.Node, part)
		if peak := r.climb(start, 10*inputs); peak != start {
			c.Points = append(c.Points, peak)
		}
	}
	worst, _ := w.Worst(c.Node, c.Points)
	return worst
}

// climb takes random steps that raise the error. They grow after a success, and shrink otherwise.
func (r *arena) climb(p *oblique.Point, steps int) *oblique.Point {
	height, length := r.ErrorAt(r.cell.Node, p), 0.15
	d := r.direction()
	for i := 0; i < steps && !r.Stop(); i++ {
		if next := r.visit(r.sampler.Slide(p.Input, d, length, r.walls)); next != nil && r.ErrorAt(r.cell.Node, next) > height {
			p, height, length = next, r.ErrorAt(r.cell.Node, next), 1.6*length
		} else {
			d, length = r.direction(), 0.8*length
		}
	}
	return p
}

// learn adds a counterexample to a leaf's points, and the peak of the error near it. One
// that lies on a rule is moved inside, where floats agree that it belongs to the leaf.
func (w *worker) learn(c *oblique.Cell, x []float64) {
	r := w.arenaOf(c)
	for inward := 1e-9; len(c.Points) > 0 && inward < 1e-3 && !c.Holds(w.Coordinates(x)); inward *= 2 {
		for v, inner := range r.any().Input[:w.spec.Inputs] {
			x[v] += inward * (inner - x[v])
		}
	}
	if p := w.ask(x); p != nil {
		c.Points = append(slices.Clip(c.Points), p)
		c.Points = append(c.Points, r.climb(p, 20*len(w.Axes)))
	}
}
