package exact

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestParseDecimal(t *testing.T) {
	for text, want := range map[string]string{"0.1": "0.1", "-1.5e-3": "-0.0015", "+.5": "0.5", "007.": "7", "1E2": "100"} {
		if r, err := ParseDecimal(text); err != nil || String(r) != want {
			t.Errorf("%q: got %v, %v, want %s", text, r, err, want)
		}
	}
	for _, text := range []string{"", ".", "1e", "0x10", "1_0", "1/2", "--1", "1.2.3", "inf", "1e1.5"} {
		if _, err := ParseDecimal(text); !errors.Is(err, ErrNotDecimal) {
			t.Errorf("%q: got %v", text, err)
		}
	}
	for _, text := range []string{"1e99999999999999999999", "1e-1201", strings.Repeat("9", MaxDigits+1)} {
		if _, err := ParseDecimal(text); err == nil || errors.Is(err, ErrNotDecimal) {
			t.Errorf("%.20q: got %v, want a limit", text, err)
		}
	}
}

func TestRoundingIsOutwardAndTight(t *testing.T) {
	for _, text := range []string{"0.1", "-0.1", "0.5", "0", "1e-400", "-1e-400", "3e-324", "1e400", "-1e400"} {
		r, _ := ParseDecimal(text)
		down, up := Down(r), Up(r)
		nearest, _ := r.Float64()
		below := math.IsInf(down, -1) || new(big.Rat).SetFloat64(down).Cmp(r) <= 0
		above := math.IsInf(up, 1) || new(big.Rat).SetFloat64(up).Cmp(r) >= 0
		if !below || !above || math.Nextafter(down, up) != up || Quotient(r.Num(), r.Denom()) != nearest {
			t.Errorf("%s lies in [%g, %g] and rounds to %g", text, down, up, Quotient(r.Num(), r.Denom()))
		}
	}
}

func TestDyadicSumsAreExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	draw := func() float64 { return math.Ldexp(float64(rng.IntN(7)-3)*rng.Float64(), rng.IntN(2090)-1080) }
	var sum, factor Dyadic
	var scratch big.Int
	want := new(big.Rat)
	for i := range 200 {
		a, b := draw(), draw()
		factor.SetFloat(a)
		sum.AddProduct(&factor, b, &scratch)
		want.Add(want, new(big.Rat).Mul(new(big.Rat).SetFloat64(a), new(big.Rat).SetFloat64(b)))
		if sum.Rat().Cmp(want) != 0 {
			t.Fatalf("step %d: adding %g·%g went wrong", i, a, b)
		}
		if i%20 == 0 {
			sum.Clear()
			want.SetInt64(0)
		}
	}
}

func TestCompactWritesManyZerosAsAnExponent(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0", "-0.5": "-0.5", "1e8": "100000000", "-15e9": "-1.5e10", "1e-8": "0.00000001", "-12e-10": "-1.2e-9",
		"1/3000000000": "1/3000000000", "1.0000000001": "1.0000000001",
	} {
		r, _ := new(big.Rat).SetString(text)
		if got := Compact(r); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestARuleIsScaledOnlyOutsideTheRangeOfFloats(t *testing.T) {
	huge := new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(1), 2000))
	if got := NewVector([]*big.Rat{big.NewRat(3, 2), nil}).Rule(); got[0] != 1.5 || got[1] != 0 {
		t.Errorf("got %v", got)
	}
	if got := NewVector([]*big.Rat{huge, new(big.Rat).Mul(huge, big.NewRat(-3, 1))}).Rule(); got[0] != 0.5 || got[1] != -1.5 {
		t.Errorf("got %v", got)
	}
}

func TestSimplestRoundsBackToItsFloat(t *testing.T) {
	for f, want := range map[float64]string{0: "0", 0.1: "1/10", -2.5: "-5/2", 1.0 / 3: "1/3", -22.0 / 7: "-22/7", 0.30000000000000004: "7500000000000001/25000000000000000"} {
		if got := Simplest(f).RatString(); got != want {
			t.Errorf("%v is read as %s, want %s", f, got, want)
		}
	}
	rng := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		f := math.Ldexp(rng.NormFloat64(), []int{0, 0, 19, -19, 60, 1000, -1070}[rng.IntN(7)])
		if back, _ := Simplest(f).Float64(); back != f {
			t.Fatalf("%v is read as %v", f, Simplest(f))
		}
	}
}

func TestShortDecimalsAreInLowestTerms(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for range 3000 {
		digits := strconv.FormatUint(rng.Uint64()>>rng.IntN(64), 10) + "000"[:rng.IntN(4)]
		digits = "00"[:rng.IntN(3)] + digits
		dot := rng.IntN(len(digits) + 1)
		text := []string{"", "-", "+"}[rng.IntN(3)] + digits[:dot] + "." + digits[dot:]
		want, _ := new(big.Rat).SetString(text)
		if got, err := ParseDecimal(text); err != nil || got.String() != want.String() || got.Sign() != want.Sign() {
			t.Fatalf("%s is %v, %v", text, got, err)
		}
	}
}
