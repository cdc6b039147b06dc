package interval

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestOperationsHoldTheExactResult(t *testing.T) {
	rng, rat := rand.New(rand.NewPCG(1, 0)), func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	draw := func() float64 { return math.Ldexp(rng.NormFloat64(), []int{0, 0, 30, -540, 500}[rng.IntN(5)]) }
	for range 2000 {
		x, y, z := draw(), draw(), draw()
		product := new(big.Rat).Mul(rat(x), rat(y))
		sum := Sum{}.Add(x, Point(y)).Add(z, Point(1)).Add(-1, Point(float64(x*y)))
		rest := new(big.Rat).Sub(new(big.Rat).Add(product, rat(z)), rat(float64(x*y)))
		for got, want := range map[Interval]*big.Rat{
			Point(x).Times(Point(y)): product, Point(x).Plus(Point(y)): new(big.Rat).Add(rat(x), rat(y)), sum.Interval(): rest,
		} {
			if rat(got.Lower).Cmp(want) > 0 || rat(got.Upper).Cmp(want) < 0 {
				t.Fatalf("from %v, %v and %v: %v misses the result", x, y, z, got)
			}
		}
	}
	if got := Whole().Times(Point(0)); got.Clamp(0) != 0 {
		t.Errorf("0 times anything is %v", got)
	}
}

func TestWideIntervalsHoldTheirEnds(t *testing.T) {
	rng, rat := rand.New(rand.NewPCG(2, 0)), func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	draw := func() Interval {
		x, y := math.Ldexp(rng.NormFloat64(), -rng.IntN(60)), rng.NormFloat64()
		return Interval{min(x, y), max(x, y)}
	}
	holds := func(a Interval, r *big.Rat) bool { return rat(a.Lower).Cmp(r) <= 0 && r.Cmp(rat(a.Upper)) <= 0 }
	for range 200 {
		a, b := draw(), draw()
		centre, radius := a.Ball()
		for _, x := range []float64{a.Lower, a.Upper} {
			if !holds(Interval{-radius, radius}, new(big.Rat).Sub(rat(x), rat(centre))) {
				t.Fatalf("%v ± %v misses an end of %v", centre, radius, a)
			}
			for _, y := range []float64{b.Lower, b.Upper} {
				if product := new(big.Rat).Mul(rat(x), rat(y)); !holds(a.Times(b), product) || !holds(Sum{}.Add(x, b).Interval(), product) {
					t.Fatalf("%v times %v misses a corner", a, b)
				}
			}
		}
	}
	var lost Sum
	for range 64 {
		lost = lost.Add(0x1p-538, Point(0x1p-538))
	}
	if got := lost.Interval(); got.Upper < 0x1p-1070 {
		t.Errorf("64 products that each underflow add up to %v", got)
	}
}
