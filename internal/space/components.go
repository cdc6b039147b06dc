package space

import (
	"context"
	"maps"
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// A conjunct is a formula of the space, and what it speaks of.
type conjunct struct {
	*invariants.Formula
	plain bool // the space's bounds or rows state it
	topics
}

// Topics sums up what a formula mentions: variables that have a coordinate, and ^n for
// Boolean n.
type topics struct {
	first int
	count int // 0, 1, or 2 for more
}

// A component is conjuncts that share no topic with any other.
type component struct {
	variables []int
	conjuncts []conjunct
}

// links is a union-find structure over topics.
type links map[int]int

func (l links) leader(v int) int {
	root := v
	for next, led := l[root]; led; next, led = l[root] {
		root = next
	}
	for v != root {
		v, l[v] = l[v], root
	}
	return root
}

// join links the topics of two formulas, and returns those of both.
func (l links) join(a, b topics) topics {
	if a.count == 0 {
		return b
	} else if b.count == 0 || a.first == b.first {
		return topics{a.first, max(a.count, b.count)}
	}
	if x, y := l.leader(a.first), l.leader(b.first); x != y {
		l[y] = x
	}
	return topics{a.first, 2}
}

func (s *Space) conjuncts(ctx context.Context, l links) (all []conjunct) {
	for _, b := range s.plain {
		all = append(all, conjunct{Formula: b.Comparison().Formula(), plain: true})
	}
	for _, f := range slices.Concat(s.Rest, s.inUnions) {
		all = append(all, conjunct{Formula: f})
	}
	topicsOf := formula.Summarize(func(leaf *invariants.Formula) (t topics) {
		if leaf.Op == invariants.OpBool {
			return topics{^leaf.N, 1}
		}
		for _, m := range s.reduce(leaf.Term).Summands {
			t = l.join(t, topics{m.Variable, 1})
		}
		return t
	}, l.join)
	for i := 0; i < len(all) && ctx.Err() == nil; i++ {
		all[i].topics = topicsOf(all[i].Formula)
	}
	return all
}

func (s *Space) components(ctx context.Context) (all []*component) {
	l, byLeader := links{}, map[int]*component{}
	conjuncts := s.conjuncts(ctx, l)
	of := func(v int) *component {
		if v = l.leader(v); byLeader[v] == nil {
			byLeader[v] = new(component)
			all = append(all, byLeader[v])
		}
		return byLeader[v]
	}
	for _, v := range slices.Sorted(maps.Keys(s.axes)) {
		of(v).variables = append(of(v).variables, v)
	}
	for _, c := range conjuncts {
		if c.count == 0 {
			c.first = len(s.variables)
		}
		of(c.first).conjuncts = append(of(c.first).conjuncts, c)
	}
	return all
}
