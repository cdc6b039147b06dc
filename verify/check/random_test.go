package check_test

import (
	"errors"
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/pattern"
	"eqtree/internal/testkit"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/verify/check"
)

var seeds = flag.Int("seeds", 120, "random cases for each test")

var ranges = []string{"", " in [-2, 2]", " in (-1, 1)", " in (0, inf)", " in [0.5, 0.5]", " in [-1e30, 1e30]"}

// damages are edits that keep a tree well-formed. Each says whether it applied.
var damages = map[string]func(rng *rand.Rand, net *network.Network, n *node) bool{
	"flipped sign": func(rng *rand.Rand, net *network.Network, n *node) bool {
		n.signs.Flip(rng.IntN(pattern.Number(net).Units()))
		return n.Kind != treefile.ActionLeaf
	},
	"swapped children": func(_ *rand.Rand, _ *network.Network, n *node) bool {
		n.then, n.otherwise = n.otherwise, n.then
		return !n.IsLeaf()
	},
	"missing branch": func(rng *rand.Rand, _ *network.Network, n *node) bool {
		if n.IsLeaf() {
			return false
		}
		*n = *[]*node{n.then, n.otherwise}[rng.IntN(2)]
		return true
	},
	"wrong action": func(_ *rand.Rand, net *network.Network, n *node) bool {
		if n.Kind == treefile.ActionLeaf {
			n.Index = (n.Index + 1) % net.Outputs()
		}
		return n.Kind == treefile.ActionLeaf
	},
	"ties the other way": func(_ *rand.Rand, _ *network.Network, n *node) bool {
		if n.Kind == treefile.ScoreRule {
			n.Index, n.Other, n.then, n.otherwise = n.Other, n.Index, n.otherwise, n.then
		}
		return n.Kind == treefile.ScoreRule
	},
}

// eachDamaged calls try with one damaged copy of the tree per kind that applies.
func eachDamaged(rng *rand.Rand, net *network.Network, root *node, try func(kind string, damaged *node)) {
	for _, kind := range []string{"flipped sign", "swapped children", "missing branch", "wrong action", "ties the other way"} {
		for range 5 {
			damaged := root.clone()
			if nodes := damaged.all(); damages[kind](rng, net, nodes[rng.IntN(len(nodes))]) {
				try(kind, damaged)
				break
			}
		}
	}
}

func randomNetwork(rng *rand.Rand, inputs int) *network.Network {
	widths := [][]int{{inputs, 4, 3}, {inputs, 3, 2, 2}, {inputs, 1, 2, 2, 3}}[rng.IntN(3)]
	net := testkit.DegenerateNetwork(rng, widths...)
	if rng.IntN(3) == 0 {
		net = testkit.Network(rng, widths...)
	}
	if rng.IntN(2) == 0 {
		net.Final = network.Argmax
	}
	return net
}

// randomCondition returns a condition over the numbers, and the Booleans p and q.
func randomCondition(rng *rand.Rand, depth int, numbers ...string) string {
	part := func() string { return randomCondition(rng, depth-1, numbers...) }
	number := func() string { return numbers[rng.IntN(len(numbers))] }
	switch kind := rng.IntN(7); {
	case depth > 0 && kind < 4:
		return fmt.Sprintf("(%s %s %s)", part(), []string{"and", "or", "->", "<->"}[kind], part())
	case depth > 0 && kind == 4:
		return fmt.Sprintf("%s(%d, %s, %s, %s)", []string{"atmost", "atleast", "exactly"}[rng.IntN(3)], 1+rng.IntN(2), part(), part(), part())
	case kind == 5:
		return []string{"p", "q", "(not p)"}[rng.IntN(3)]
	}
	comparison := []string{"<", "<=", ">", ">=", "==", "!="}[rng.IntN(6)]
	return fmt.Sprintf("(%s + %d*%s %s %d)", number(), rng.IntN(5)-2, number(), comparison, rng.IntN(5)-2)
}

// members returns the points of the grid for which some p, q and v, one of
// -1, 0 and 1, satisfy the assumptions.
func members(net *network.Network, spec *invariants.Spec, grid [][]*big.Rat) (points [][]*big.Rat) {
	domain := spec.Domain()
	for _, x := range grid {
		values := slices.Concat(x, net.RawExact(x), make([]*big.Rat, spec.Outputs+1))
		for choice := range 12 {
			values[len(values)-1] = big.NewRat(int64(choice/4-1), 1)
			if domain.Holds(values, []bool{choice&1 != 0, choice&2 != 0}) {
				points = append(points, x)
				break
			}
		}
	}
	return points
}

func plane(from, to, denominator int64) (grid [][]*big.Rat) {
	for a := from; a <= to; a++ {
		for b := from; b <= to; b++ {
			grid = append(grid, []*big.Rat{big.NewRat(a, denominator), big.NewRat(b, denominator)})
		}
	}
	return grid
}

// On a finite domain, trying every point gives the true verdict.
func TestVerdictsOnFiniteDomains(t *testing.T) {
	requireTrueVerdicts(t, func(rng *rand.Rand) string { return randomCondition(rng, 2, "a", "b", "a", "b", "v", "y0") })
}

// The walk drops the alternatives that miss its cell.
func TestVerdictsAmongManyAlternatives(t *testing.T) {
	requireTrueVerdicts(t, func(rng *rand.Rand) string {
		alternatives := make([]string, 8+rng.IntN(4))
		for i := range alternatives {
			a, b := rng.IntN(5)-2, rng.IntN(5)-2
			alternatives[i] = fmt.Sprintf("a in [%d, %d) and b + v in (%d, %d] and %s", a, a+1+rng.IntN(2), b-1, b, randomCondition(rng, rng.IntN(2), "a", "b", "v", "y0"))
		}
		return strings.Join(alternatives, " or ")
	})
}

func requireTrueVerdicts(t *testing.T, assumption func(*rand.Rand) string) {
	grid, verdicts := plane(-2, 2, 1), map[bool]int{}
	for seed := range *seeds {
		rng := testkit.Rand(seed)
		net := randomNetwork(rng, 2)
		domain := "input a int in [-2, 2]\ninput b in {-2, -1, 0, 1, 2}\nvar v int in [-1, 1]\nbool p, q\n"
		for range 2 {
			domain += "assume " + assumption(rng) + "\n"
		}
		points := members(net, parse(t, net, domain), grid)
		if len(points) == 0 {
			if _, err := checkBytes(encode(t, net, domain, fullTree(net), nil), check.Options{}); !errors.Is(err, check.ErrEmptyDomain) {
				t.Fatalf("seed %d: an empty domain gave the error %v", seed, err)
			}
			continue
		}
		root := fullTree(net).keeping(net, points)
		if f := verdict(t, net, domain, root); f != nil {
			t.Fatalf("seed %d: a right tree failed at %v", seed, f.Input)
		}
		eachDamaged(rng, net, root, func(kind string, damaged *node) {
			wrong := slices.ContainsFunc(points, func(x []*big.Rat) bool { return damaged.differsAt(net, x) })
			if failed := verdict(t, net, domain, damaged) != nil; failed != wrong {
				t.Fatalf("seed %d, %s: failed is %v, want %v", seed, kind, failed, wrong)
			}
			verdicts[wrong]++
		})
	}
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("the damages do not give both verdicts: %v", verdicts)
	}
}

// Elsewhere a grid that meets many rules exactly shows which trees must fail.
func TestVerdictsOnContinuousDomains(t *testing.T) {
	grid, caught := plane(-4, 4, 2), map[string]int{}
	for seed := range *seeds {
		rng := testkit.Rand(seed)
		net := randomNetwork(rng, 2)
		domain := fmt.Sprintf("input a%s\ninput b%s\nvar v in [-1, 1]\nbool p, q\n", ranges[rng.IntN(6)], ranges[rng.IntN(6)])
		domain += strings.Repeat("assume "+randomCondition(rng, rng.IntN(3), "a", "b", "a", "b", "v", "y1")+"\n", rng.IntN(2))
		points := members(net, parse(t, net, domain), grid)
		if len(points) == 0 {
			continue
		}
		if f := verdict(t, net, domain, fullTree(net)); f != nil {
			t.Fatalf("seed %d: the full tree failed at %v", seed, f.Input)
		}
		for _, root := range []*node{fullTree(net), fullTree(net).keeping(net, points)} {
			eachDamaged(rng, net, root, func(kind string, damaged *node) {
				if verdict(t, net, domain, damaged) != nil {
					caught[kind]++
				} else if slices.ContainsFunc(points, func(x []*big.Rat) bool { return damaged.differsAt(net, x) }) {
					t.Fatalf("seed %d, %s: a wrong tree passed", seed, kind)
				}
			})
		}
	}
	if len(caught) != len(damages) {
		t.Errorf("some kinds of damage were never caught: %v", caught)
	}
}
