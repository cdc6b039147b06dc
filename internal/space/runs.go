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

// A large set, or a long list of values to avoid, speaks of one direction alone. Each
// of its comparisons would cost every copy of gini most of a kilobyte, and each member
// a call. As a sorted list of intervals it is shared, and is searched by bisection.
//
// These limits affect speed only.
const (
	mostForGini    = 256 // comparisons in the formulas of one direction
	changesPerNode = 32  // that listing its intervals may take
)

// A Union confines a direction to some runs, which ascend and do not meet.
type Union []Run

// A Run is an interval that is not empty. A bound without a Direction is no bound.
type Run struct{ Lower, Upper Bound }

// HasGaps reports whether something beside Rest keeps the space from being convex.
func (s *Space) HasGaps() bool { return len(s.Integers) > 0 || len(s.Unions) > 0 }

// placeUnions moves the large formulas of one direction from Rest to Unions.
func (s *Space) placeUnions(ctx context.Context) {
	groups, moved := s.groupByDirection(ctx), map[*invariants.Formula]bool{}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		if g := groups[key]; g.size > mostForGini {
			if runs, ok := s.runsOf(ctx, invariants.And(g.formulas...), g.direction); ok {
				s.Unions, s.Empty = append(s.Unions, runs), s.Empty || len(runs) == 0
				s.inUnions = append(s.inUnions, g.formulas...)
				for _, f := range g.formulas {
					moved[f] = true
				}
			}
		}
	}
	s.Rest = slices.DeleteFunc(s.Rest, func(f *invariants.Formula) bool { return moved[f] })
}

// A group is formulas that seem to speak of one direction alone.
type group struct {
	direction *Direction
	formulas  []*invariants.Formula
	size      int
}

func (s *Space) groupByDirection(ctx context.Context) map[string]group {
	summary := formula.Summarize(subjectOf, subject.with)
	if summary(invariants.And(s.Rest...)).size <= mostForGini {
		return nil
	}
	groups := map[string]group{}
	for i := 0; i < len(s.Rest) && ctx.Err() == nil; i++ {
		if about := summary(s.Rest[i]); about.size > 0 && !about.mixed {
			if b, constant, _ := s.Compare(about.first.Term); !constant && !s.Defers(b) && !s.Folds(b.Term) {
				g := groups[b.Key]
				groups[b.Key] = group{b.Direction, append(g.formulas, s.Rest[i]), g.size + about.size}
			}
		}
	}
	return groups
}

// A subject sums up the leaves of a formula.
type subject struct {
	first *invariants.Formula
	mixed bool // they differ in their variables, or one is a Boolean
	size  int  // not counted far past the limit
}

func subjectOf(leaf *invariants.Formula) subject {
	return subject{leaf, leaf.Op == invariants.OpBool, 1}
}

func (a subject) with(b subject) subject {
	if a.size == 0 || b.size == 0 {
		return cmp.Or(a, b)
	}
	alike := slices.EqualFunc(a.first.Term.Summands, b.first.Term.Summands, func(m, n invariants.Summand) bool { return m.Variable == n.Variable })
	return subject{a.first, a.mixed || b.mixed || !alike, min(a.size+b.size, mostForGini+1)}
}

// runsOf lists where a formula holds along a direction, by following its truth from
// minus infinity upwards. It reports false if the formula speaks of another direction
// too, or if that is too much work.
func (s *Space) runsOf(ctx context.Context, f *invariants.Formula, along *Direction) (runs []Run, ok bool) {
	c := circuit.New()
	root := c.Add(f, c.Leaf)
	var thresholds []Threshold
	farBelow := make([]bool, len(c.Nodes))
	for i := 0; i < len(c.Nodes) && ctx.Err() == nil; i++ {
		if n := &c.Nodes[i]; n.IsAtom() {
			b, constant, _ := s.Compare(n.Formula.Term)
			if constant || b.Key != along.Key {
				return nil, false
			}
			b.Direction = along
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
