package ball

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/internal/testkit"
)

func TestAPassHoldsItsValuesAndForms(t *testing.T) {
	settled, all := 0, 0
	for seed := range testkit.Trials(60) {
		rng := testkit.Rand(seed)
		widths := [][]int{{3, 2}, {1, 5, 2}, {4, 64, 64, 2}, {3, 17, 65, 3, 3}, {70, 9, 130, 2}}[seed%5]
		net := testkit.Network(rng, widths...)
		for _, l := range net.Layers {
			for i := range l.Weights {
				l.Weights[i] *= math.Ldexp(1+rng.Float64(), rng.IntN(1+seed%3*8)-seed%7)
			}
			for i := range l.Slopes {
				l.Slopes[i] = []float64{0, 0, 0.01, -3, 1}[rng.IntN(1+seed%2*4)]
			}
		}
		p := NewPass(net)
		if p == nil {
			t.Skip("skipped: needs vector instructions")
		}
		holds := func(b Ball, want *big.Rat) {
			if all++; confirm(t, b, want) {
				settled++
			}
		}
		x, point := make([]Ball, net.Inputs()), make([]*big.Rat, net.Inputs())
		for i := range x {
			text := fmt.Sprint(rng.NormFloat64() * math.Pow10(rng.IntN(5)-2))
			x[i], _ = Decimal(text)
			point[i], _ = exact.ParseDecimal(text)
		}
		y, form := make([]Ball, net.Outputs()), make([]Ball, net.Inputs()+1)
		p.Values(y, x, nil)
		for i, want := range net.RawExact(point) {
			holds(y[i], want)
		}
		units, forms := pattern.Number(net).Units(), pattern.NewExact(net)
		signs := pattern.New(units)
		for u := range units {
			signs.Set(u, rng.IntN(2) == 0)
		}
		holdsForm := func(want exact.Vector) {
			for c := range form {
				holds(form[c], want.At(c))
			}
			holds(Rough(form, x), want.Eval(point))
		}
		p.Values(y, x, signs)
		holds(y[1], forms.Output(signs, 1).Eval(point))
		p.Output(form, 1, signs)
		holdsForm(forms.Output(signs, 1))
		p.Lead(form, 0, 1, signs)
		holdsForm(forms.Lead(signs, 0, 1))
		for u := 0; u < units; u += 1 + rng.IntN(40) {
			p.Unit(form, u, signs)
			holdsForm(forms.Unit(signs, u))
		}
		x[0] = Unknown()
		if p.Values(y, x, nil); AreSettled(y) {
			t.Errorf("seed %d: an unknown input gave %v", seed, y)
		}
	}
	if settled < all*9/10 {
		t.Errorf("only %d of %d numbers were settled", settled, all)
	}
}
