package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// Small integers make every order of summation exact.
func TestLinesAndSizesMatchThePortableLoops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	draw := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = float64(rng.IntN(41) - 20)
		}
		return x
	}
	for n := range 40 {
		lines, a := Lines{draw(n + 3), draw(n + 3), draw(n + 3), draw(n + 3)}, draw(n)
		got, want := make([]float64, n+1), make([]float64, n+1)
		sum := substitutePortable(want, a, lines.Slope[3:], lines.SlopeGap[3:], lines.Offset[3:], lines.OffsetGap[3:])
		if lines.Substitute(got, a, 3) != sum || !floats.Equal(got, want) || DotAbs(a, lines.Slope) != dotAbsPortable(a, lines.Slope) {
			t.Errorf("%d units: %v, want %v", n, got, want)
		}
	}
}

// exactDecay squares the series of exp(-x/2^20) twenty times.
func exactDecay(x float64) *big.Float {
	number := func(v float64) *big.Float { return new(big.Float).SetPrec(200).SetFloat64(v) }
	sum, term := number(1), number(1)
	for n := 1.0; n < 14; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, number(-x)), number(n*(1<<20))))
	}
	for range 20 {
		sum.Mul(sum, sum)
	}
	return sum
}

func TestDecayKeepsItsBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	z := []float64{0, 5e-324, 349.999, 350, -350.001, 1e300, math.Inf(1), math.NaN()}
	for range 1000 {
		halfway := (float64(rng.IntN(1000)) + 0.5) * math.Ln2 / 2
		z = append(z, rng.NormFloat64(), 360*rng.Float64(), math.Ldexp(rng.Float64(), -rng.IntN(60)), halfway+1e-12*rng.NormFloat64())
	}
	all := make([]float64, len(z))
	DecayAll(all, z, 2)
	for i, v := range z {
		for _, got := range []float64{all[i], Decay(2 * math.Abs(v))} {
			if !(math.Abs(v) < 350) {
				if got != 0 {
					t.Errorf("at %v: %v", v, got)
				}
				continue
			}
			want := exactDecay(2 * math.Abs(v))
			if off, _ := want.Quo(new(big.Float).Sub(big.NewFloat(got), want), want).Float64(); !(math.Abs(off) <= 0x1p-51) {
				t.Fatalf("at %v: %v is off by %g of itself", v, got, off)
			}
		}
	}
}

func TestAddWithinKeepsToItsLimits(t *testing.T) {
	x, want := []float64{0, 1, -1, 9, -9, math.NaN(), math.Inf(1), 0.25}, []float64{1, 3, -1, 4, -2, -2, 4, 1.5}
	for name, kernel := range map[string]func([]float64, float64, []float64, float64, float64){"native": AddWithin, "portable": addWithinPortable} {
		sum := slices.Repeat([]float64{1}, len(x))
		if kernel(sum, 2, x, -2, 4); !slices.Equal(sum, want) {
			t.Errorf("%s kernel: got %v, want %v", name, sum, want)
		}
	}
}
