package propose

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	keptCorners = 128
	cutsPerRow  = 60
	inward      = 1e-11 // how far a point is drawn from the sides of the box
)

// Corners searches a box of many dimensions for a point at which rows over a few directions hold.
type Corners struct {
	ctx          context.Context
	directions   [][]float64
	lower, upper []float64
	known        []corner
}

// A corner of the box is the one at which some slopes along the directions are highest.
type corner struct {
	slopes []float64
	image  []float64 // the directions' values, and 1
}

// A Blend is a convex combination of corners.
type Blend struct {
	weights []float64
	corners []corner
}

// NewCorners takes each direction's slopes over the box.
func NewCorners(ctx context.Context, directions [][]float64, lower, upper []float64) *Corners {
	c := &Corners{ctx: ctx, directions: directions, lower: lower, upper: upper}
	c.highest(make([]float64, len(directions)+1))
	return c
}

func (c *Corners) place(slopes []float64) []float64 {
	point := make([]float64, len(c.lower))
	for k, d := range c.directions {
		addScaled(point, slopes[k], d)
	}
	for i, slope := range point {
		point[i] = [2]float64{c.upper[i], c.lower[i]}[math.Float64bits(slope)>>63]
	}
	return point
}

func (c *Corners) highest(slopes []float64) corner {
	found, point := corner{slopes: slopes}, c.place(slopes)
	for _, d := range c.directions {
		found.image = append(found.image, dot(d, point))
	}
	found.image = append(found.image, 1)
	c.known = append(c.known[max(0, len(c.known)+1-keptCorners):], found)
	return found
}

// Search returns multipliers under which one or more rows seem to add up to a form that is
// negative on the box, or else a blend at which they all seem to hold with this much room, or neither.
//
// It is Kelley's method. The unknowns are a height and the multipliers but the last, which
// makes their sum 1. Each corner says that the height is at least the rows' sum there.
func (c *Corners) Search(rows [][]float64, room float64) ([]Multiplier, *Blend) {
	m := len(rows)
	scales := make([]float64, m)
	for i, row := range rows {
		scales[i] = 1 / (norm(row[:len(row)-1]) + 0x1p-40)
	}
	master, form := NewSimplex(c.ctx, m), make([]float64, m+1) // the height is unknown m-1
	for i := range m {
		if clear(form); i < m-1 {
			form[i] = 1
		} else {
			copy(form, slices.Repeat([]float64{-1}, m-1))
			form[m] = 1
		}
		master.Push(form, 1)
	}
	cuts := []corner{c.known[len(c.known)-1]}
	for range cutsPerRow * (m + len(c.directions)) {
		image := cuts[len(cuts)-1].image
		last := scales[m-1] * dot(rows[m-1], image)
		for i, row := range rows[:m-1] {
			form[i] = last - scales[i]*dot(row, image)
		}
		form[m-1], form[m] = 1, -last
		master.Push(form, 1)
		clear(form)
		if form[m-1] = 1; master.Climb(form, -1, false) != Peaked {
			break
		}
		height := -master.Peak
		if height > room {
			return nil, blendOf(master.Multipliers, m, cuts)
		}
		multipliers, sum := weigh(rows, scales, master.Last())
		next := slices.MaxFunc(c.known, func(a, b corner) int { return cmp.Compare(dot(sum, a.image), dot(sum, b.image)) })
		if !(dot(sum, next.image) > max((height+room)/2, height+closeBy)) {
			if next = c.highest(sum); dot(sum, next.image) < -closeBy {
				return multipliers, nil
			} else if !(dot(sum, next.image) > height+closeBy) {
				break
			}
		}
		cuts = append(cuts, next)
	}
	return nil, nil
}

// weigh returns the multipliers at a point of the master, and the rows' sum under them.
func weigh(rows [][]float64, scales, at []float64) (multipliers []Multiplier, sum []float64) {
	sum, at[len(at)-1] = make([]float64, len(rows[0])), 1-norm(at[:len(at)-1])
	for i, share := range at {
		if share > 0 {
			multipliers = append(multipliers, Multiplier{i, share * scales[i]})
			addScaled(sum, share*scales[i], rows[i])
		}
	}
	return multipliers, sum
}

// blendOf takes the master's multipliers, whose rows from the first cut on are corners.
func blendOf(multipliers []Multiplier, firstCut int, cuts []corner) *Blend {
	b := new(Blend)
	for _, m := range multipliers {
		if m.Row >= firstCut {
			b.weights, b.corners = append(b.weights, m.Weight), append(b.corners, cuts[m.Row-firstCut])
		}
	}
	scaleBy(b.weights, 1/norm(b.weights))
	return b
}

// Image returns roughly the directions' values at a blend, and 1.
func (c *Corners) Image(b *Blend) []float64 {
	image := make([]float64, len(c.directions)+1)
	for k, corner := range b.corners {
		addScaled(image, b.weights[k], corner.image)
	}
	return image
}

// Point returns a point near a blend that seems to lie inside the box.
func (c *Corners) Point(b *Blend) []float64 {
	point := make([]float64, len(c.lower))
	addScaled(point, inward/2, c.lower)
	addScaled(point, inward/2, c.upper)
	for k, corner := range b.corners {
		addScaled(point, (1-inward)*b.weights[k], c.place(corner.slopes))
	}
	return point
}
