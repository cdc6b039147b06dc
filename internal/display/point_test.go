package display

import (
	"math"
	"strconv"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/testkit"
)

func TestFloatsWithoutAnExponentMatchStrconv(t *testing.T) {
	rng := testkit.Rand(1)
	for range 20000 {
		v := exact.Significant((1+8*rng.Float64())*math.Pow10(rng.IntN(20)-5), 1+rng.IntN(17)) * float64(1-2*rng.IntN(2))
		if got, want := string(AppendFloat([]byte("x"), v)), "x"+strconv.FormatFloat(v, 'f', -1, 64); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
