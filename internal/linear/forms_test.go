package linear

import (
	"math"
	"math/big"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/internal/testkit"
)

// Every cell's answer rests on this: the radius covers the distance to the exact form.
func TestRadiusCoversTheError(t *testing.T) {
	for seed := range testkit.Trials(40) {
		rng, inputs := testkit.Rand(seed), 1+seed%12
		net := testkit.Network(rng, inputs, 9, 7, 6, 2)
		signs := pattern.Signs{rng.Uint64()}
		for _, l := range net.Layers {
			for i := range l.Weights { // all 53 bits, and for some seeds underflow
				l.Weights[i] = math.Ldexp(rng.NormFloat64(), -rng.IntN([]int{1, 60, 500}[seed%3]))
			}
			for i := range l.Slopes {
				l.Slopes[i] = []float64{0, 0.1, -1}[rng.IntN(3)]
			}
		}
		forms := &Forms{Width: inputs + 1}
		forms.Resize(inputs)
		for i := range inputs {
			forms.entries(i)[(i+1)*lanes] = 1
		}
		first := pattern.Number(net)
		for k, l := range net.Layers {
			var terms Terms
			m := NewMap(l.Weights, l.Bias, inputs+1)
			for j := range l.In {
				slope := 1.0
				if k > 0 && !signs.Active(first[k-1]+j) {
					slope = net.Layers[k-1].Slopes[j]
				}
				terms.Push(m, forms, j, slope)
			}
			forms = new(Forms)
			terms.AddTo(forms, m.Bias(), m, 0)
		}
		var f Form
		forms.Get(1, &f)
		requireCovered(t, &f, pattern.NewExact(net).Output(signs, 1))
		forms.Difference(1, 0, 0, &f)
		requireCovered(t, &f, pattern.NewExact(net).Lead(signs, 1, 0))
	}
}

func requireCovered(t *testing.T, f *Form, want exact.Vector) {
	t.Helper()
	distance := new(big.Rat)
	for c, v := range f.Floats {
		gap := new(big.Rat).Sub(new(big.Rat).SetFloat64(v), want.At(c))
		distance.Add(distance, gap.Abs(gap))
	}
	if exact.Up(distance) > f.Radius || f.Radius > 1e-9 {
		t.Errorf("the error is %g, and the radius %g", exact.Up(distance), f.Radius)
	}
}
