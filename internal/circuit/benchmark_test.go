package circuit

import (
	"slices"
	"testing"

	"github.com/go-air/gini/z"
)

// shapes return a root, and the leaves that a node of a search has decided.
var shapes = []struct {
	name string
	make func(c *Circuit) (root Literal, decided []Literal)
}{
	{"conjunction", func(c *Circuit) (Literal, []Literal) { // as most queries are
		return c.And(leaves(c, 14)...), nil
	}},
	{"alternatives", func(c *Circuit) (Literal, []Literal) { // "some other action wins"
		var cases, decided []Literal
		for range 4 {
			comparisons := leaves(c, 4)
			cases, decided = append(cases, c.And(comparisons...)), append(decided, comparisons[0].Not())
		}
		return c.And(append(leaves(c, 10), c.Or(cases...))...), decided[1:]
	}},
	{"switches", func(c *Circuit) (Literal, []Literal) { // a few of many are open, each with a consequence
		open := leaves(c, 40)
		all := []Literal{c.AtLeast(4, open).Not()}
		for _, l := range open {
			all = append(all, c.Or(l.Not(), c.Leaf(nil)))
		}
		return c.And(all...), open[:3]
	}},
}

func leaves(c *Circuit, n int) (all []Literal) {
	for range n {
		all = append(all, c.Leaf(nil))
	}
	return all
}

// BenchmarkPropagate completes the assignment of one node of a search, by hand and
// by gini's Test. The node may come from anywhere in the search, so gini takes its
// decisions afresh.
func BenchmarkPropagate(b *testing.B) {
	for _, shape := range shapes {
		c := New()
		root, decided := shape.make(c)
		start := c.Start(root)
		for _, l := range decided {
			start[l] = true
		}
		want := slices.Clone(start)
		c.NewPropagator().Propagate(want)
		run := func(name string, complete func(Assignment)) {
			b.Run(shape.name+"/"+name, func(b *testing.B) {
				a := slices.Clone(start)
				for b.Loop() {
					copy(a, start)
					complete(a)
				}
				if !slices.Equal(a, want) {
					b.Fatalf("got %v, want %v", a, want)
				}
			})
		}
		p := c.NewPropagator()
		run("propagator", func(a Assignment) { p.Propagate(a) })

		s := c.NewSolver(b.Context(), itself)
		s.load(b.Context())
		meanings, implied := make([]Literal, 2*s.next), make([]z.Lit, 0, s.next)
		for l := range Literal(len(start)) {
			meanings[s.lit(l)] = l // those inside a counter stay True
		}
		run("gini", func(a Assignment) {
			for l, known := range a {
				if known {
					s.gini.Assume(s.lit(Literal(l)))
				}
			}
			_, implied = s.gini.Test(implied)
			for _, lit := range implied {
				a[meanings[lit]] = true
			}
			s.gini.Untest()
		})
	}
}
