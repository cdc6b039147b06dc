package syntax

import (
	"testing"

	"eqtree/internal/testkit"
)

func TestAPlainNumeralIsSpelledAsItsValue(t *testing.T) {
	rng, plain := testkit.Rand(1), 0
	digits := func() (text string) {
		for range rng.IntN(14) {
			text += string("0000000017"[rng.IntN(10)])
		}
		return text
	}
	for range 20_000 {
		text := digits() + "."[:rng.IntN(2)] + digits()
		if got, ok := plainNumeral(text); ok {
			if want, _ := Numeral(number(Place{}, text).Value()); got != want {
				t.Fatalf("%s is written %s, want %s", text, got, want)
			}
			plain++
		}
	}
	if plain < 1000 {
		t.Errorf("only %d numerals are plain", plain)
	}
}
