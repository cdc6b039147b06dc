package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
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

func TestEnclosuresOfTanhNest(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		z := math.Ldexp(rng.NormFloat64(), rng.IntN(20)-12)
		lower, upper := Tanh(rat(z), 64)
		finerLower, finerUpper := Tanh(rat(z), 200)
		if lower.Cmp(finerLower) > 0 || finerLower.Cmp(finerUpper) >= 0 || finerUpper.Cmp(upper) > 0 || upper.Sub(upper, lower).Cmp(rat(0x1p-63)) > 0 {
			t.Fatalf("the enclosures of tanh %v are not nested or not narrow", z)
		}
		if off, _ := lower.Sub(lower, rat(math.Tanh(z))).Float64(); math.Abs(off) > 1e-15 {
			t.Fatalf("tanh %v is off by %g", z, off)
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
