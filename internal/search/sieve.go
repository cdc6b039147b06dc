package search

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// A sieve refutes many alternatives with few bounds. It bounds the network on the hull of
// their boxes, tries the resulting lines on each one's own box, and halves the list of those
// that are left. Comparisons that differ only in their constant share one condition.
type sieve struct {
	ctx     context.Context
	system  *bounds.System
	bounder *bounds.Bounder
	nets    []*bounds.Net // one for each level
	common  []demand      // of every candidate
	groups  [][]*candidate
}

// A candidate is an alternative, with some of what follows from it.
type candidate struct {
	formula *invariants.Formula
	limits  []demand // on free variables
	demands []demand // on conditions
	box     bounds.Box
	room    float64 // the least that the last bounds left to a demand
}

// A demand is that something, or else its negation, is at least some number.
type demand struct {
	of      int
	negated bool
	least   float64
}

// sift returns the alternatives that bounds do not refute, in small groups that have one box.
// Those with most room come first.
func (d *disjunction) sift(ctx context.Context) [][]*invariants.Formula {
	const mostDirections, mostEnds = 1024, 1 << 22 // of one sieve
	s := sieve{ctx: ctx}
	for rest := d.alternatives; len(rest) > 0 && ctx.Err() == nil; {
		r := demandReader{Problem: d.Problem, known: map[string]int{}}
		common, candidates := r.read(d.Formula), []*candidate(nil)
		for ; len(rest) > 0 && len(r.directions) < len(common.demands)+mostDirections && len(candidates)*d.Inputs < mostEnds && ctx.Err() == nil; rest = rest[1:] {
			candidates = append(candidates, r.read(rest[0]))
		}
		g := compileConditions(d.Problem, r.directions)
		whole, inputs := g.box(), slices.Repeat([]int{-1}, len(d.Variables))
		for i, v := range g.free {
			inputs[v] = i
		}
		if !common.place(whole, inputs) {
			return nil
		}
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return !c.place(common.box, inputs) })
		s.system, s.bounder = g.system, bounds.NewBounder(g.system, func() bool { return ctx.Err() != nil })
		s.system.Watched, s.common = true, common.demands
		s.sift(candidates, g.system.Sides(), nil, 0, -1)
	}
	slices.SortStableFunc(s.groups, func(a, b []*candidate) int { return byRoom(a[0], b[0]) })
	groups := make([][]*invariants.Formula, len(s.groups))
	for k, group := range s.groups {
		for _, c := range group {
			groups[k] = append(groups[k], c.formula)
		}
	}
	return groups
}

func byRoom(a, b *candidate) int {
	return cmp.Compare(b.room, a.room)
}

// A demandReader numbers the directions of the comparisons that it meets.
type demandReader struct {
	*problem.Problem
	directions []invariants.Term // without a constant, and with a positive first coefficient
	known      map[string]int
}

func (r *demandReader) read(f *invariants.Formula) *candidate {
	plain, _ := formula.Flatten(f)
	c := &candidate{formula: f, room: math.Inf(1)}
	for _, comparison := range plain {
		t := formula.Normalized(comparison.Term)
		if len(t.Summands) == 0 {
			continue
		}
		constant, _ := t.Constant.Float64()
		if comparison.Holds {
			constant = -constant
		}
		first := t.Summands[0]
		flipped := first.Coefficient.Sign() < 0
		next := demand{first.Variable, flipped == comparison.Holds, math.Nextafter(constant, math.Inf(-1))}
		if len(t.Summands) == 1 && r.Variables[first.Variable].Kind == problem.Free {
			c.limits = append(c.limits, next)
		} else {
			next.of = r.number(t, flipped)
			c.demands = append(c.demands, next)
		}
	}
	return c
}

func (r *demandReader) number(t invariants.Term, flipped bool) int {
	direction := invariants.Term{Summands: t.Summands, Constant: new(big.Rat)}
	if flipped {
		direction = problem.Negated(direction)
	}
	key := formula.Key(direction)
	if _, known := r.known[key]; !known {
		r.known[key], r.directions = len(r.directions), append(r.directions, direction)
	}
	return r.known[key]
}

// place gives c its part of a box, and reports whether that has a point.
func (c *candidate) place(whole bounds.Box, inputs []int) bool {
	c.box = whole.Clone()
	for _, l := range c.limits {
		i := inputs[l.of]
		switch {
		case i < 0:
			continue
		case l.negated:
			c.box.Upper[i] = min(c.box.Upper[i], -l.least)
		default:
			c.box.Lower[i] = max(c.box.Lower[i], l.least)
		}
		if c.box.Lower[i] > c.box.Upper[i] {
			return false
		}
	}
	return true
}

// sift takes what is known on a box that holds all the candidates, and the input by which they are sorted.
func (s *sieve) sift(candidates []*candidate, sides []bounds.Side, from *bounds.Net, level, sorted int) {
	if len(candidates) == 0 || s.ctx.Err() != nil {
		return
	}
	if level == len(s.nets) {
		s.nets = append(s.nets, &bounds.Net{})
	}
	n := bounds.Node{Box: candidates[0].box.Clone(), Sides: slices.Clone(sides)}
	for _, c := range candidates {
		for i := range c.box.Lower {
			n.Box.Lower[i], n.Box.Upper[i] = min(n.Box.Lower[i], c.box.Lower[i]), max(n.Box.Upper[i], c.box.Upper[i])
		}
	}
	input := mostSpread(candidates)
	if s.bounder.BoundUpTo(crowd(s.system), &n, from, s.nets[level]) == bounds.Bounded {
		from, sides = s.nets[level], n.Sides
		candidates = slices.DeleteFunc(candidates, s.refutes)
	}
	if input < 0 {
		slices.SortStableFunc(candidates, byRoom)
		s.groups = slices.AppendSeq(s.groups, slices.Chunk(candidates, mostAlternatives))
		return
	}
	compare := func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.box.Lower[input], b.box.Lower[input]), cmp.Compare(a.box.Upper[input], b.box.Upper[input]))
	}
	if input != sorted {
		slices.SortFunc(candidates, compare)
	}
	half := 0
	if len(candidates) > 0 { // equal boxes stay together
		middle := candidates[len(candidates)/2]
		if half, _ = slices.BinarySearchFunc(candidates, middle, compare); half == 0 {
			half = max(0, slices.IndexFunc(candidates, func(c *candidate) bool { return compare(c, middle) > 0 }))
		}
	}
	s.sift(candidates[:half], sides, from, level+1, input)
	s.sift(candidates[half:], sides, from, level+1, input)
}

func (s *sieve) refutes(c *candidate) bool {
	fails := func(d demand) bool {
		ceiling := s.bounder.CeilingOn(c.box, d.of, d.negated)
		c.room = min(c.room, ceiling-d.least)
		return ceiling < d.least
	}
	return slices.ContainsFunc(c.demands, fails) || slices.ContainsFunc(s.common, fails)
}

// mostSpread returns the input in which the boxes differ most, or -1 if they are equal.
func mostSpread(candidates []*candidate) (input int) {
	input, most, first := -1, 0.0, candidates[0].box
	for _, c := range candidates {
		for i := range first.Lower {
			if c.box.At(i) == first.At(i) {
				continue
			}
			ends := interval.Interval{Lower: c.box.Lower[i] - first.Lower[i], Upper: c.box.Upper[i] - first.Upper[i]}
			if spread := ends.Magnitude(); input < 0 || spread > most {
				input, most = i, spread
			}
		}
	}
	return input
}
