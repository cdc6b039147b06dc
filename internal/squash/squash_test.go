package squash

import (
	"math"
	"math/big"
	"testing"

	"eqtree/internal/testkit"
)

func rat(f float64) *big.Rat { return new(big.Rat).SetFloat64(f) }

func TestTanhOfOne(t *testing.T) {
	// (e² - 1)/(e² + 1), cut off after 50 places.
	below, _ := new(big.Rat).SetString("0.76159415595576488811945828260479359041276859725793")
	above, _ := new(big.Rat).SetString("0.76159415595576488811945828260479359041276859725794")
	if lower, upper := Tanh(rat(1), 200); lower.Cmp(below) < 0 || lower.Cmp(upper) >= 0 || upper.Cmp(above) > 0 {
		t.Errorf("got %s to %s", lower.FloatString(60), upper.FloatString(60))
	}
}

func TestEnclosuresNestAndContainTheEstimate(t *testing.T) {
	rng := testkit.Rand(1)
	for range 300 {
		z := math.Ldexp(rng.NormFloat64(), rng.IntN(20)-12)
		lower, upper := Tanh(rat(z), 64)
		finerLower, finerUpper := Tanh(rat(z), 200)
		if lower.Cmp(finerLower) > 0 || finerLower.Cmp(finerUpper) >= 0 || finerUpper.Cmp(upper) > 0 || upper.Sub(upper, lower).Cmp(rat(0x1p-63)) > 0 {
			t.Fatalf("the enclosures of tanh %v are not nested or not narrow", z)
		}
		if off, _ := lower.Sub(lower, rat(Estimate(z))).Float64(); math.Abs(off) > Error/4 || math.Abs(Estimate(z)-math.Tanh(z)) > Error {
			t.Fatalf("the estimate of tanh %v is off by %g", z, off)
		}
	}
}

func TestAtanhInvertsTanh(t *testing.T) {
	for _, text := range []string{"0.5", "-0.1", "1e-30", "0.999999999999999999999999999999", "-1/3"} {
		y, _ := new(big.Rat).SetString(text)
		lower, upper := Atanh(y)
		_, below := Tanh(lower, 600)
		above, _ := Tanh(upper, 600)
		if below.Cmp(y) > 0 || above.Cmp(y) < 0 || new(big.Rat).Sub(upper, lower).Cmp(rat(0x1p-85)) > 0 {
			t.Errorf("atanh %s: %s to %s", text, lower.FloatString(40), upper.FloatString(40))
		}
	}
}

func TestInterceptIsValidAndTight(t *testing.T) {
	rng := testkit.Rand(2)
	for range 1000 {
		lower, slope := 3*rng.NormFloat64(), 1.4*rng.Float64()-0.2
		width := math.Ldexp(rng.Float64(), rng.IntN(20)-16)
		highest := math.Inf(-1)
		for i := range 501 {
			z := lower + width*(float64(i)/500)
			highest = max(highest, math.Tanh(z)-slope*z)
		}
		if b := Intercept(slope, lower, lower+width); b < highest || b > highest+1e-6*width*width+1e-12 {
			t.Fatalf("slope %v from %v over %v: intercept %v, samples reach %v", slope, lower, width, b, highest)
		}
	}
}
