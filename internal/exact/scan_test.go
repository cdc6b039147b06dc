package exact

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestScanShortMatchesRationals(t *testing.T) {
	rng, short := rand.New(rand.NewPCG(1, 0)), 0
	oneOf := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	digits := func() string {
		return strings.Repeat("0", rng.IntN(3)*rng.IntN(5)) + fmt.Sprint(rng.Uint64(), rng.Uint64()|1<<63)[:rng.IntN(19)]
	}
	for range 20000 {
		text := strings.ReplaceAll(oneOf("", "-", "+")+oneOf("", "0", digits())+oneOf("", "."+digits(), "."+digits())+oneOf("", "", "e-7", "E+12", "e3", "e", "e100"), " ", "")
		s, length := ScanShort(text + oneOf("", ",1234567890", "\n", ":", "/00000000", "é0000000"))
		if length == 0 {
			continue
		}
		short++
		got, _ := new(big.Rat).SetString(fmt.Sprint(map[bool]string{true: "-"}[s.Negative], s.Digits, "e", s.Exponent))
		if want, ok := new(big.Rat).SetString(text); !ok || length != len(text) || got.Cmp(want) != 0 || s.Pointed != strings.Contains(text, ".") {
			t.Fatalf("%q gives %+v of length %d", text, s, length)
		}
	}
	if short < 5000 {
		t.Errorf("only %d were short", short)
	}
}
