package check_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/checker/cases"
	"eqtree/internal/exact"
	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
)

func joined(n int, separator string, part func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, separator)
}

// product returns all points whose coordinates are among the values.
func product(dim int, values ...int64) [][]*big.Rat {
	if dim == 0 {
		return [][]*big.Rat{nil}
	}
	var points [][]*big.Rat
	for _, x := range product(dim-1, values...) {
		for _, v := range values {
			points = append(points, append(slices.Clip(x), big.NewRat(v, 1)))
		}
	}
	return points
}

const others = "var v int in [-1, 1]\nbool p, q\n"

// The checker lists the points itself here, and trying them all gives the true verdict.
func TestVerdictsOnListedPoints(t *testing.T) {
	grid, verdicts := product(4, -1, 0, 1), map[bool]int{}
	for seed := range *seeds / 3 {
		rng := testkit.Rand(seed)
		net := randomNetwork(rng, 4)
		domain := "input a int in [-1, 1]\ninput b in {-1, 0, 1, 7}\ninput c in [0, 1]\ninput d in {-1, 1}\n" + others + "assume c <= 0 or c >= 1\nassume b < 3\n" +
			"assume " + []string{"a + b + c == 1", "a == 0 and b == 1 or a == 1 and b == -1", "a + d > 0"}[rng.IntN(3)] + "\n" +
			"assume " + randomCondition(rng, 1, "a", "b", "c", "d", "v", "y0")
		spec := parse(t, net, domain)
		points := members(net, spec, grid)
		if len(points) == 0 {
			continue
		}
		if g := cases.New(spec).Grid(t.Context(), 100); g == nil || g.Inputs != cases.New(spec).Columns {
			t.Fatalf("seed %d: the points are not listed", seed)
		}
		root := fullTree(net).keeping(net, points)
		if f := verdict(t, net, domain, root); f != nil {
			t.Fatalf("seed %d: a right tree failed at %v", seed, f.Input)
		}
		eachDamaged(rng, net, root, func(kind string, damaged *node) {
			wrong := slices.ContainsFunc(points, func(x []*big.Rat) bool { return damaged.differsAt(net, x) })
			if verdicts[wrong]++; wrong != (verdict(t, net, domain, damaged) != nil) {
				t.Fatalf("seed %d, %s: the tree must fail: %v", seed, kind, wrong)
			}
		})
	}
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("the damages do not give both verdicts: %v", verdicts)
	}
}

func polygon(sides int, relation, separator string) string {
	return joined(sides, separator, func(i int) string {
		s, c := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		return fmt.Sprintf("%.3f*a + %.3f*b %s", c, s, relation)
	})
}

// A pruned tree passes, and fails without any one of its branches, since each holds a point of
// the domain. The builder, which shares no code with the checker, is the oracle for that.
func TestPrunedTreesNeedEachBranchOnAwkwardDomains(t *testing.T) {
	const square, many = "input a in [-2, 2]\ninput b in [-2, 2]\n", 48
	patch := func(rng *rand.Rand) string {
		a, b := rng.IntN(16)-8, rng.IntN(16)-8
		return fmt.Sprintf("(a in [%d/4, %d/4] and b + a/2 in (%d/4, %d/4))", a, a+1+rng.IntN(5), b, b+1+rng.IntN(5))
	}
	box := func(side string) string {
		return joined(many, "", func(i int) string { return fmt.Sprintf("input x%d %s\n", i, side) })
	}
	sum := joined(many, " + ", func(i int) string { return fmt.Sprint("x", i) })
	for name, c := range map[string]struct {
		inputs int
		domain func(*rand.Rand) string
	}{
		"slices": {4, func(rng *rand.Rand) string {
			return square + "input c in {0, 1}\ninput d int in [-1, 1]\nassume c + d <= 1\nassume c == 1 -> " + patch(rng)
		}},
		"holes": {2, func(rng *rand.Rand) string {
			return square + joined(30, "\n", func(int) string { return "assume not " + patch(rng) })
		}},
		"union": {2, func(rng *rand.Rand) string {
			return square + "assume " + joined(20, " or ", func(int) string { return patch(rng) })
		}},
		"two unions": {2, func(rng *rand.Rand) string {
			return square + joined(2, "\n", func(int) string { return "assume " + joined(20, " or ", func(int) string { return patch(rng) }) })
		}},
		"span of integers": {many, func(*rand.Rand) string { return box("int in [-100000, 100000]") }},
		"ring": {2, func(*rand.Rand) string {
			return square + "assume " + polygon(80, "<= 2", " and ") + "\nassume " + polygon(40, ">= 1.8", " or ")
		}},
		"span":             {many, func(*rand.Rand) string { return box("in [-0.05, 0.1]") }},
		"span with a row":  {many, func(*rand.Rand) string { return box("in [0, 1]") + "assume " + sum + " < 2" }},
		"span of a plane":  {many, func(*rand.Rand) string { return box("in [0, 1]") + "assume " + sum + " == 2" }},
		"span without end": {many, func(*rand.Rand) string { return box("") }},
	} {
		t.Run(name, func(t *testing.T) {
			dropped := 0
			for seed := range *seeds / 30 {
				rng := testkit.Rand(seed)
				net, domain := testkit.Network(rng, c.inputs, 4, 3, 2), c.domain(rng)
				for _, l := range net.Layers { // so that each region has a formula of its own
					for i := range l.Slopes {
						l.Slopes[i] = 0.5
					}
				}
				if name == "span of integers" { // so that no region is as thin as their steps
					floats.Scale(1e-5, net.Layers[0].Weights)
				}
				if c.inputs == many && !isSpanned(t, net, domain) {
					t.Fatal("the domain has no span")
				}
				data, err := built(t, net, domain, tree.BuildOptions{Compress: tree.Prune})
				if err != nil {
					t.Fatal(err)
				}
				root := decode(t, data)
				if f := verdict(t, net, domain, root); f != nil {
					t.Fatalf("seed %d: a right tree failed at %v", seed, f.Input)
				}
				for range 6 {
					damaged := root.clone()
					if nodes := damaged.all(); damages["missing branch"](rng, net, nodes[rng.IntN(len(nodes))]) {
						if dropped++; verdict(t, net, domain, damaged) == nil {
							t.Fatalf("seed %d: a tree passed without one of its branches", seed)
						}
					}
				}
			}
			if dropped == 0 {
				t.Error("no branch was dropped")
			}
		})
	}
}

func isSpanned(t *testing.T, net *network.Network, domain string) bool {
	l := &net.Layers[0]
	return cases.NewSpanned(parse(t, net, domain), l.Out, func(i int) exact.Vector {
		var entries []*big.Rat
		for _, w := range append(slices.Clone(l.Row(i)), l.Bias[i]) {
			entries = append(entries, new(big.Rat).SetFloat64(w))
		}
		return exact.NewVector(entries)
	}).Spanning() != nil
}

// Refuting an alternative of one union makes another true, which holds its negation. The
// rest of that one then says nothing about the domain.
func TestUnionThatANegatedAlternativeMakesTrue(t *testing.T) {
	net := testkit.Network(testkit.Rand(0), 2, 1, 1)
	net.Layers[0].Weights, net.Layers[0].Bias = []float64{1, 0}, []float64{-2}
	strips := func(perUnit int) string {
		return joined(8, " or ", func(i int) string { return fmt.Sprintf("(a in [%d/%d, %d/%[2]d] and b < 3)", i, perUnit, i+1) })
	}
	domain := "input a in [0, 4]\ninput b in [0, 4]\nlet never = a > b + 1 and b > a + 1\n" +
		"assume not never or " + strips(8) + "\nassume never or " + strips(2)
	root := fullTree(net)
	if f := verdict(t, net, domain, root); f != nil {
		t.Errorf("a right tree failed at %v", f.Input)
	}
	if verdict(t, net, domain, root.otherwise) == nil {
		t.Error("a tree passed that is wrong for a > 2")
	}
}
