package verify

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
)

// requireRange checks what Reach and Asserts say of y0, which attains both ends of the given range.
func requireRange(t *testing.T, net *network.Network, domain string, least, most *big.Rat) {
	t.Helper()
	reachable, err := Reach(t.Context(), net, parse(t, net, domain), Options{}, "y0")
	if err != nil {
		t.Fatal(err)
	}
	r := reachable.Ranges[0]
	if r.Min.Value != -exact.Above(new(big.Rat).Neg(least)) || r.Max.Value != exact.Above(most) ||
		net.RawExact(r.Min.At.Inputs)[0].Cmp(least) != 0 || net.RawExact(r.Max.At.Inputs)[0].Cmp(most) != 0 {
		t.Fatalf("got %+v, want [%v, %v]", r, exact.Finite(least), exact.Finite(most))
	}
	for comparison, want := range map[string]Verdict{"<=": Holds, "<": Violated} {
		for _, assert := range []string{
			fmt.Sprintf("assert %v * y0 %s %v", most.Denom(), comparison, most.Num()),
			fmt.Sprintf("assert %v %s %v * y0", least.Num(), comparison, least.Denom()),
		} {
			if got := decide(t, net, domain, assert).Verdict; got != want {
				t.Errorf("%s: %s, want %s", assert, got, want)
			}
		}
	}
}

// Their extremes lie where all planes meet, or on whole flat regions, so bounds tie there for ever.
func TestNetworksWithoutBiasesOrWithFewWeights(t *testing.T) {
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		net := testkit.Network(rng, pick(rng, []int{2, 8, 8, 8, 1}, []int{2, 5, 4, 4, 4, 1}, []int{2, 6, 6, 1}, []int{3, 4, 3, 3, 1})...)
		kind := rng.IntN(4)
		if kind > 0 {
			testkit.WithoutBiases(net)
		}
		if kind < 2 {
			testkit.Sparse(rng, net)
		}
		last := net.Layers[len(net.Layers)-1].Weights
		for i, shift := 0, pick(rng, 0.0, 1, -1); i < len(last); i++ {
			last[i] += shift // often an end is then 0
		}
		var domain string
		for i := range net.Inputs() {
			domain += fmt.Sprintf("input a%d in %s\n", i, pick(rng, "[-1, 1]", "[-1, 1]", "[0, 1]", "[-0.3, 0.7]"))
		}
		spec := parse(t, net, domain)
		var ends []*big.Rat
		for _, piece := range pieces(t, net, spec) {
			for _, sign := range []*big.Rat{big.NewRat(1, 1), big.NewRat(-1, 1)} {
				optimum, err := solver.Maximize(t.Context(), spec, invariants.Var(spec.Raw(0)).Times(sign), piece)
				if err != nil {
					t.Fatal(err)
				}
				ends = append(ends, new(big.Rat).Mul(optimum.Value, sign))
			}
		}
		requireRange(t, net, domain, slices.MinFunc(ends, (*big.Rat).Cmp), slices.MaxFunc(ends, (*big.Rat).Cmp))
	})
}

// discreteDomain draws groups of inputs with few values, and lists the points.
func discreteDomain(rng *rand.Rand) (text string, points [][]*big.Rat) {
	points = [][]*big.Rat{nil}
	for len(points) < 100 {
		first := len(points[0])
		var rows [][]*big.Rat
		if kind := rng.IntN(5); kind < 4 {
			text += fmt.Sprintf("input a%d %s\n", first, []string{"in {0, 1}", "in {-1, 0, 1}", "in {-0.1, 0.3}", "int in [-1, 2]"}[kind])
			for _, tenths := range [][]int64{{0, 10}, {-10, 0, 10}, {-1, 3}, {-10, 0, 10, 20}}[kind] {
				rows = append(rows, []*big.Rat{big.NewRat(tenths, 10)})
			}
		} else {
			var names []string
			for i, size := 0, 3+rng.IntN(4); i < size; i++ {
				names, rows = append(names, fmt.Sprint("a", first+i)), append(rows, slices.Repeat([]*big.Rat{new(big.Rat)}, size))
				rows[i][i] = big.NewRat(1, 1)
				text += "input " + names[i] + " in {0, 1}\n"
			}
			text += "assume " + strings.Join(names, " + ") + " == 1\n"
		}
		var longer [][]*big.Rat
		for _, point := range points {
			for _, row := range rows {
				longer = append(longer, slices.Concat(point, row))
			}
		}
		points = longer
	}
	return text, points
}

func TestDiscreteInputsMatchTheirPoints(t *testing.T) {
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		domain, points := discreteDomain(rng)
		net := pick(rng, testkit.Network, testkit.DegenerateNetwork)(rng, len(points[0]), 12, 12, 1)
		if rng.IntN(3) == 0 {
			testkit.Sparse(rng, net)
		}
		var values []*big.Rat
		for _, point := range points {
			values = append(values, net.RawExact(point)[0])
		}
		requireRange(t, net, domain, slices.MinFunc(values, (*big.Rat).Cmp), slices.MaxFunc(values, (*big.Rat).Cmp))
	})
}
