package ball

import (
	"math"
	"math/big"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

func TestALayerAgreesWithDotAndHoldsItsValues(t *testing.T) {
	rng := testkit.Rand(1)
	for round := range 300 {
		spread := []int{1, 30, 149}[round%3]
		draw := func(n int) (values []float64) {
			for range n {
				values = append(values, math.Ldexp((1+rng.Float64())*float64(rng.IntN(3)-1), rng.IntN(2*spread)-spread))
			}
			return values
		}
		in, out := 1+rng.IntN(9), 1+rng.IntN(9)
		dense := &network.Layer{In: in, Out: out, Weights: draw(in * out), Bias: draw(out)}
		layer, portable := NewLayer(dense), &Layer{dense: dense}
		for range 2 {
			x, values := make([]Ball, in), make([]*big.Rat, in)
			for j, v := range draw(in) {
				x[j], values[j] = Ball{Hi: v}.over(3), new(big.Rat).Quo(rat(v), rat(3))
			}
			layer.Feed(x)
			portable.Feed(x)
			for i := range out {
				want := rat(dense.Bias[i])
				for j, w := range dense.Row(i) {
					want.Add(want, new(big.Rat).Mul(rat(w), values[j]))
				}
				got, plain := layer.Row(i), portable.Row(i)
				confirm(t, got, want)
				if got.Hi != plain.Hi || got.Lo != plain.Lo || math.Abs(got.Radius-plain.Radius) > 0x1p-40*plain.Radius {
					t.Fatalf("round %d, row %d: got %v, and Dot gives %v", round, i, got, plain)
				}
			}
		}
	}
}

func TestALayerKnowsNothingOfAnUnknownInput(t *testing.T) {
	layer := NewLayer(&network.Layer{In: 1, Out: 1, Weights: []float64{2}, Bias: []float64{1}})
	if layer.Feed([]Ball{Unknown()}); layer.Row(0) != Unknown() {
		t.Errorf("got %v", layer.Row(0))
	}
}
