package ball

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/testkit"
)

func rat(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// confirm requires all that b claims to be true of want, and reports whether it settles the rounding.
func confirm(t *testing.T, b Ball, want *big.Rat) bool {
	t.Helper()
	if !math.IsInf(b.Radius, 1) {
		miss := new(big.Rat).Add(rat(b.Hi), rat(b.Lo))
		if miss.Sub(miss, want); miss.Abs(miss).Cmp(rat(b.Radius)) > 0 {
			t.Fatalf("%v does not hold %s", b, want.FloatString(60))
		}
	}
	if positive, certain := b.Positive(); certain && positive != (want.Sign() > 0) {
		t.Fatalf("%v has the wrong sign", b)
	}
	nearest, _ := want.Float64()
	got, certain := b.Nearest()
	if certain && got != nearest {
		t.Fatalf("%v rounds to %v, want %v", b, got, nearest)
	}
	return certain
}

func TestChainsOfSumsHoldTheirValue(t *testing.T) {
	rng := testkit.Rand(1)
	for round := range 600 {
		spread := []int{1, 30, 149}[round%3]
		draw := func() float64 {
			return math.Ldexp((1+rng.Float64())*float64(2*rng.IntN(2)-1), rng.IntN(2*spread)-spread)
		}
		start := draw()
		balls, values := []Ball{{Hi: start}}, []*big.Rat{rat(start)}
		for range 8 {
			bias := draw()
			sum, want := []Ball{{Hi: bias}}, rat(bias)
			weights, places := make([]float64, len(balls)), []int{}
			for j := range balls {
				if weights[j] = draw(); j == len(balls)-1 && balls[j].Hi != 0 && rng.IntN(2) == 0 {
					if cancelling := -sum[0].Hi / balls[j].Hi; moderate([]float64{cancelling}) {
						weights[j] = cancelling
					}
				}
				AddScaled(sum, weights[j], balls[j:j+1])
				want.Add(want, new(big.Rat).Mul(rat(weights[j]), values[j]))
				places = append(places, j)
			}
			sum[0].Settle()
			confirm(t, sum[0], want)
			confirm(t, Dot(weights, balls, places, bias), want)
			balls, values = append(balls, sum[0]), append(values, want)
		}
		want := new(big.Rat).Set(values[8])
		for j := range 4 {
			want.Add(want, new(big.Rat).Mul(values[4+j], values[j]))
		}
		confirm(t, Affine(balls[4:], balls[:4]), want)
	}
}

func TestRoundingNearATieIsLeftOpen(t *testing.T) {
	// Below a power of two, the gap to the next float is half as wide.
	for _, b := range []Ball{{1, 0x1p-53, 0x1p-200}, {1, -0x1p-54, 0x1p-200}, {0, 0, smallest}, Unknown()} {
		if _, certain := b.Nearest(); certain {
			t.Errorf("%v claims to know its nearest float", b)
		}
	}
}

func TestDecimalsAreEnclosedTightly(t *testing.T) {
	rng := testkit.Rand(2)
	settled := 0
	const rounds = 4000
	for range rounds {
		v := rng.NormFloat64() * math.Pow10(rng.IntN(80)-40)
		text := strconv.FormatFloat(v, "efg"[rng.IntN(3)], rng.IntN(40)-1, 64)
		want, _ := exact.ParseDecimal(text)
		b, ok := Decimal(text)
		if !ok {
			t.Fatalf("declined %s", text)
		}
		if confirm(t, b, want) {
			settled++
		}
	}
	if settled < rounds*99/100 {
		t.Errorf("only %d of %d decimals were settled", settled, rounds)
	}
}

func FuzzDecimal(f *testing.F) {
	for _, seed := range []string{"", "-", ".", "1.", "+.5", "1e", "1e+", "e5", "1.2.3", "0e999", "1e999", "1e-999", "1E-110", "1/3", "nan", "9007199254740993", fmt.Sprintf("0.%0150d", 1)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if b, ok := Decimal(text); ok {
			want, err := exact.ParseDecimal(text)
			if err != nil {
				t.Fatalf("accepted %q: %v", text, err)
			}
			confirm(t, b, want)
		}
	})
}
