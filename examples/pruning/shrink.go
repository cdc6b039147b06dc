package main

import (
	"context"
	"math"
	"slices"

	"eqtree/invariants"
	"eqtree/tree/prune"
)

// Shrink keeps a box around the inputs that can follow the path, and narrows it at
// each rule. Every operation rounds outward, and a NaN proves nothing.
type Shrink struct{}

func (Shrink) Name() string { return "shrink" }

// Start uses the declared ranges, and ignores all other assumptions.
func (Shrink) Start(_ context.Context, domain *invariants.Spec) (prune.Path, error) {
	whole := make(box, domain.Inputs)
	for i, input := range domain.Variables[:domain.Inputs] {
		whole[i] = interval{math.Inf(-1), math.Inf(1)}
		if input.Lower != nil {
			nearest, _ := input.Lower.Float64()
			whole[i].low = down(nearest)
		}
		if input.Upper != nil {
			nearest, _ := input.Upper.Float64()
			whole[i].high = up(nearest)
		}
	}
	return &path{[]box{whole}}, nil
}

// A path has one box for each depth.
type path struct{ boxes []box }

func (p *path) Excludes(c prune.Constraint) (bool, error) {
	return p.boxes[len(p.boxes)-1].highest(c, -1) < 0, nil
}

// Push solves w·x + b ≥ 0 for each input, with the others at their most favourable.
func (p *path) Push(c prune.Constraint) {
	b := slices.Clone(p.boxes[len(p.boxes)-1])
	for i := range b {
		w, least := coefficient(c, i), -b.highest(c, i)
		if low := down(min(least/w.low, least/w.high)); w.low > 0 && low > b[i].low {
			b[i].low = low
		}
		if high := up(max(least/w.low, least/w.high)); w.high < 0 && high < b[i].high {
			b[i].high = high
		}
	}
	p.boxes = append(p.boxes, b)
}

func (p *path) Pop() { p.boxes = p.boxes[:len(p.boxes)-1] }

type interval struct{ low, high float64 }

type box []interval

// highest bounds the constraint's left side from above, without the term of one input.
func (b box) highest(c prune.Constraint, without int) float64 {
	sum := coefficient(c, len(b)).high
	for i, x := range b {
		if w := coefficient(c, i); i != without {
			sum = up(sum + up(max(w.low*x.low, w.low*x.high, w.high*x.low, w.high*x.high)))
		}
	}
	return sum
}

// coefficient encloses the exact value of c.Floats[i].
func coefficient(c prune.Constraint, i int) interval {
	return interval{down(c.Floats[i] - c.Radius), up(c.Floats[i] + c.Radius)}
}

func up(v float64) float64   { return math.Nextafter(v, math.Inf(1)) }
func down(v float64) float64 { return math.Nextafter(v, math.Inf(-1)) }
