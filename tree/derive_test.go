package tree

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/internal/testkit"
	"eqtree/internal/treefile"
	"eqtree/network"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func rounded(f exact.Vector) (form []float64) {
	for _, r := range f.Rats() {
		v, _ := r.Float64()
		form = append(form, v)
	}
	return form
}

func scaled(net *network.Network, factor float64) *network.Network {
	for _, l := range net.Layers {
		for i := range l.Weights {
			l.Weights[i] *= factor
		}
	}
	return net
}

func leaky(rng *rand.Rand, net *network.Network) *network.Network {
	for _, l := range net.Layers {
		for i := range l.Slopes {
			l.Slopes[i] = []float64{0, 0.01, 1, -1}[rng.IntN(4)]
		}
	}
	return net
}

func TestFormsAreCorrectlyRoundedAlongAWalk(t *testing.T) {
	rng := testkit.Rand(1)
	for name, net := range map[string]*network.Network{
		"trained":    testkit.Network(rng, 3, 70, 9, 66, 3),
		"shallow":    testkit.Network(rng, 2, 6, 2),
		"degenerate": testkit.DegenerateNetwork(rng, 2, 4, 4, 4, 3),
		"leaky":      leaky(rng, scaled(testkit.Network(rng, 2, 5, 5, 5, 2), 0.1)),
		"small":      scaled(testkit.Network(rng, 2, 4, 4, 4, 2), 1e-40),
		"immoderate": scaled(testkit.Network(rng, 2, 4, 4, 2), 1e60),
	} {
		t.Run(name, func(t *testing.T) {
			rng, units := testkit.Rand(2), pattern.Number(net).Units()
			ctx := t.Context()
			d, reference, signs := newDeriver(net), pattern.NewExact(net), pattern.New(units)
			for step := range 700 {
				for range 1 + rng.IntN(3) {
					signs.Flip(units - 1 - rng.IntN(1+rng.IntN(units)))
				}
				var got, want []float64
				switch unit := rng.IntN(units); rng.IntN(3) {
				case 0:
					got, want = must(d.Rule(ctx, treefile.Label{Kind: treefile.UnitRule, Index: unit}, signs)), rounded(reference.Unit(signs, unit))
				case 1:
					got, want = must(d.Rule(ctx, treefile.Label{Kind: treefile.ScoreRule, Index: 1}, signs)), rounded(reference.Lead(signs, 1, 0))
				default:
					got, want = must(d.Formula(ctx, signs))[1], rounded(reference.Output(signs, 1))
				}
				if !slices.Equal(got, want) {
					t.Fatalf("step %d: got %v, want %v", step, got, want)
				}
			}
		})
	}
}

func TestARuleBeyondFloat64KeepsItsMeaning(t *testing.T) {
	for _, factor := range []float64{1e200, 1e-200} {
		net := scaled(testkit.Network(testkit.Rand(3), 2, 3, 3, 1), factor)
		clear(net.Layers[1].Bias)
		signs, label := pattern.Signs{math.MaxUint64}, treefile.Label{Kind: treefile.UnitRule, Index: 4}
		d := newDeriver(net)
		got, want := must(d.Rule(t.Context(), label, signs)), d.ExactRule(label, signs).Rats()
		scale := new(big.Rat).Quo(new(big.Rat).SetFloat64(got[0]), want[0])
		for i := range want {
			if v, _ := want[i].Mul(want[i], scale).Float64(); scale.Sign() <= 0 || math.Abs(v/got[i]-1) > 1e-15 {
				t.Errorf("factor %g: entry %d is %g, want %g", factor, i, got[i], v)
			}
		}
	}
}
