package interval

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"eqtree/internal/exact"
)

func drawInterval(rng *rand.Rand) Interval {
	draw := func() float64 {
		return math.Ldexp([]float64{0, 1, -3, rng.NormFloat64(), rng.NormFloat64()}[rng.IntN(5)], []int{0, 0, 53, -53, -540, -1070, 520, 1020}[rng.IntN(8)])
	}
	x := draw()
	y := []float64{x, draw(), x * (1 + 1e-9)}[rng.IntN(3)]
	return Interval{min(x, y), max(x, y)}
}

func encloses(a Interval, r *big.Rat) bool {
	return (math.IsInf(a.Lower, -1) || new(big.Rat).SetFloat64(a.Lower).Cmp(r) <= 0) && (math.IsInf(a.Upper, 1) || new(big.Rat).SetFloat64(a.Upper).Cmp(r) >= 0)
}

func TestTightOperationsHoldEveryCorner(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for range 3000 {
		a, b := drawInterval(rng), drawInterval(rng)
		for corner := range 4 {
			x, y := new(big.Rat).SetFloat64([]float64{a.Lower, a.Upper}[corner/2]), new(big.Rat).SetFloat64([]float64{b.Lower, b.Upper}[corner%2])
			if !encloses(a.TightPlus(b), new(big.Rat).Add(x, y)) || !encloses(a.TightTimes(b), new(big.Rat).Mul(x, y)) {
				t.Fatalf("%v and %v give the sum %v and the product %v", a, b, a.TightPlus(b), a.TightTimes(b))
			}
		}
	}
}

func TestTightOperationsKeepWhatIsExact(t *testing.T) {
	for _, c := range [][2]Interval{
		{Point(41).TightPlus(Point(1)), Point(42)},
		{Interval{-1, 0.5}.TightTimes(Interval{-4, 3}), {-3, 4}},
		{Point(0).TightTimes(Interval{0.1, 0.3}), Point(0)},
		{Point(0).TightTimes(Whole()), Whole()},
		{Whole().TightPlus(Point(1)).Meet(Whole()), Whole()},
		{Empty().Hull(Point(2).Negated()), Point(-2)},
	} {
		if c[0] != c[1] {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
}

func TestShortenedHoldsAsFloatsAndAsDecimals(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	cases := []Interval{{-1e308, 1e308}, {-math.MaxFloat64, math.MaxFloat64}, {0.1, 0.3}, Point(0.1)}
	for range 1000 {
		cases = append(cases, drawInterval(rng))
	}
	for _, a := range cases {
		got := a.Shortened(1e-3)
		if a.Magnitude() == math.MaxFloat64 && got.Meet(a) == a { // no decimal that is a finite float holds it
			continue
		}
		room := 1e-3*a.Upper - 1e-3*a.Lower + 2e-15*a.Magnitude() + 2e-300
		if got.Meet(a) != a || a.Lower-got.Lower > room || got.Upper-a.Upper > room ||
			exact.Shortest(got.Lower).Cmp(new(big.Rat).SetFloat64(a.Lower)) > 0 || exact.Shortest(got.Upper).Cmp(new(big.Rat).SetFloat64(a.Upper)) < 0 {
			t.Fatalf("%v became %v", a, got)
		}
	}
	if got := (Interval{-0.123456, 0.98765}).Shortened(1e-3); got != (Interval{-0.124, 0.988}) {
		t.Errorf("got %v", got)
	}
}
