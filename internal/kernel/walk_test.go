package kernel

import (
	"math"
	"slices"
	"testing"

	"eqtree/internal/testkit"
)

func TestStepMatchesPortable(t *testing.T) {
	const rules, points = 30, 50
	rng := testkit.Rand(1)
	for inputs := 1; inputs <= 12; inputs++ {
		w := Walk{Stride: Padded(FormField + inputs + 1), Links: slices.Repeat([]int32{1}, points)}
		w.Records, w.Points = make([]uint64, rules*w.Stride), make([]float64, points*w.Stride)
		for r := range rules {
			record := w.Records[r*w.Stride:]
			for side := range 2 {
				record[LinksField] |= uint64(uint32(rng.IntN(rules+5)-4)) << (32 * side)
			}
			record[MarginField] = math.Float64bits([]float64{0.5, 2, 2, 2, math.NaN(), math.Inf(1)}[r%6])
			for c, v := range wholeNumbers(rng, inputs+1) {
				record[FormField+c] = math.Float64bits(v)
			}
		}
		for k := range points {
			w.Moving, w.Links[k] = append(w.Moving, int32(k)), int32(1+k%rules)
			w.SetPoint(k, wholeNumbers(rng, inputs), float64(1+k%3))
		}
		want := w
		want.Links, want.Moving = slices.Clone(w.Links), slices.Clone(w.Moving)
		for range 3 {
			w.Step()
			if want.stepPortable(); !slices.Equal(w.Links, want.Links) || !slices.Equal(w.Moving, want.Moving) {
				t.Fatalf("%d inputs: got %v and %v, want %v and %v", inputs, w.Links, w.Moving, want.Links, want.Moving)
			}
		}
	}
}
