package space

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"eqtree/internal/circuit"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// A Threshold is a lower bound, and a literal of a leaf which says that it holds.
type Threshold struct {
	Bound
	Literal circuit.Literal
	rounded float64 // its value; comparing rationals is slow
}

// NewThreshold returns the threshold of a leaf that stands for b.
func NewThreshold(b Bound, leaf circuit.Literal) Threshold {
	if b.Upper {
		b, leaf = b.Not(), leaf.Not()
	}
	rounded, _ := b.Value.Float64()
	return Threshold{b, leaf, rounded}
}

func (t Threshold) compare(u Threshold) int {
	if order := cmp.Or(strings.Compare(t.Key, u.Key), cmp.Compare(t.rounded, u.rounded)); order != 0 {
		return order
	}
	return t.Compare(u.Bound)
}

// Equal reports whether two thresholds have the same bound.
func (t Threshold) Equal(u Threshold) bool { return t.compare(u) == 0 }

// SortThresholds sorts by direction, then the weakest first, and then by leaf.
func SortThresholds(all []Threshold) {
	slices.SortFunc(all, func(t, u Threshold) int { return cmp.Or(t.compare(u), cmp.Compare(t.Literal, u.Literal)) })
}

// A large set, or a long list of values to avoid, speaks of one variable alone. Each
// of its comparisons would cost every copy of gini most of a kilobyte, and each member
// a call. As a sorted list of intervals it is shared, and is searched by bisection.
//
// These limits affect speed only.
const (
	mostForGini    = 256 // comparisons in the formulas of one variable
	changesPerNode = 32  // that listing its intervals may take
)

// A Union confines a coordinate to some runs, which ascend and do not meet.
type Union struct {
	Coordinate int
	Runs       []Run
}

// A Run is an interval that is not empty. A bound without a Direction is no bound.
type Run struct{ Lower, Upper Bound }

// HasGaps reports whether something beside Rest keeps the space from being convex.
func (s *Space) HasGaps() bool { return len(s.Integers) > 0 || len(s.Unions) > 0 }

// placeUnions moves the large formulas of one coordinate from Rest to Unions.
func (s *Space) placeUnions(ctx context.Context) {
	alone, sizes := map[int][]*invariants.Formula{}, map[int]int{}
	summary := formula.Summarize(subjectOf, subject.with)
	for i := 0; i < len(s.Rest) && ctx.Err() == nil; i++ {
		r := summary(s.Rest[i])
		if _, has := s.axes[r.variable]; has && r.size > 0 {
			alone[r.variable], sizes[r.variable] = append(alone[r.variable], s.Rest[i]), sizes[r.variable]+r.size
		}
	}
	moved := map[*invariants.Formula]bool{}
	for _, v := range slices.Sorted(maps.Keys(alone)) {
		if sizes[v] <= mostForGini {
			continue
		}
		if runs, ok := s.runsOf(ctx, invariants.And(alone[v]...)); ok {
			s.Unions, s.Empty = append(s.Unions, Union{s.axes[v].coordinate, runs}), s.Empty || len(runs) == 0
			for _, f := range alone[v] {
				moved[f] = true
			}
		}
	}
	s.Rest = slices.DeleteFunc(s.Rest, func(f *invariants.Formula) bool { return moved[f] })
}

// A subject tells which variable a formula mentions, and about how often.
type subject struct {
	variable int // -1 for several, or a Boolean
	size     int
}

func subjectOf(leaf *invariants.Formula) subject {
	if len(leaf.Term.Summands) != 1 {
		return subject{-1, 1}
	}
	return subject{leaf.Term.Summands[0].Variable, 1}
}

func (r subject) with(q subject) subject {
	if r.size == 0 {
		r.variable = q.variable
	} else if q.size > 0 && q.variable != r.variable {
		r.variable = -1
	}
	return subject{r.variable, min(r.size+q.size, mostForGini+1)}
}

// runsOf lists where a formula of one variable holds, by following its truth from
// minus infinity upwards. It reports false if that is too much work.
func (s *Space) runsOf(ctx context.Context, f *invariants.Formula) (runs []Run, ok bool) {
	c := circuit.New()
	root := c.Add(f, c.Leaf)
	var thresholds []Threshold
	farBelow := make([]bool, len(c.Nodes))
	for i := 0; i < len(c.Nodes) && ctx.Err() == nil; i++ {
		if n := &c.Nodes[i]; n.IsAtom() {
			b := s.normalize(n.Formula.Term)
			thresholds, farBelow[i] = append(thresholds, NewThreshold(b, circuit.LiteralOf(i, true))), b.Upper
		}
	}
	if ctx.Err() != nil {
		return nil, false
	}
	SortThresholds(thresholds)
	truths := c.NewTracker(func(node int) bool { return farBelow[node] }, changesPerNode*len(c.Nodes))
	inside := truths.Holds(root)
	if inside {
		runs = append(runs, Run{})
	}
	for i, t := range thresholds {
		switch {
		case ctx.Err() != nil || !truths.Flip(t.Literal.Node()):
			return nil, false
		case truths.Holds(root) == inside || i+1 < len(thresholds) && t.Equal(thresholds[i+1]):
			continue
		case inside:
			runs[len(runs)-1].Upper = t.Not()
		default:
			runs = append(runs, Run{Lower: t.Bound})
		}
		inside = !inside
	}
	return runs, true
}
