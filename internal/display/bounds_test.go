package display

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBounds(t *testing.T) {
	single := func(v float32) float64 { return float64(v) }
	for _, c := range [][4]float64{
		{single(-1.2), single(0.6), -1.2, 0.6},
		{single(-0.7), single(0.7), -0.6999999, 0.6999999},
		{single(0.7), math.Inf(1), 0.7, math.Inf(1)},
		{single(0.6), single(0.6), single(0.6), single(0.6)},
		{0.0009765625, 1 << 40, 0.0009765625, 1 << 40},
		{-math.MaxFloat32, math.Pi, -3.4028233e38, math.Pi},
	} {
		if lower, upper := Bounds(c[0], c[1]); lower != c[2] || upper != c[3] {
			t.Errorf("[%v, %v] is shown as [%v, %v], want [%v, %v]", c[0], c[1], lower, upper, c[2], c[3])
		}
	}
}

func TestBoundsOnlyMoveInwardAndByLittle(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		v := math.Float32frombits(rng.Uint32N(0x7f800000) | rng.Uint32()<<31)
		if v == -math.MaxFloat32 {
			continue
		}
		twoBelow := math.Nextafter32(math.Nextafter32(v, -math.MaxFloat32), -math.MaxFloat32)
		if _, upper := Bounds(math.Inf(-1), float64(v)); upper > float64(v) || upper <= float64(twoBelow) {
			t.Fatalf("%v is shown as %v", float64(v), upper)
		}
	}
}
