package solver

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
)

func TestChainedEqualitiesLeaveNoCoordinate(t *testing.T) {
	domain := NewDomain(parse(t, 3, "assume x2 == x1 + 1\nassume x1 == 2*x0\nassume x0 == 3"))
	for i, want := range []int64{3, 6, 7} {
		if input := domain.Input(i); domain.Width() != 1 || input.At(0).Cmp(big.NewRat(want, 1)) != 0 {
			t.Errorf("input %d is %v, want %d", i, input.Rats(), want)
		}
	}
}

func BenchmarkManyFixedInputs(b *testing.B) {
	const inputs = 10_000
	var text strings.Builder
	for i := range inputs {
		fmt.Fprintf(&text, "assume x%d == 0.5\n", i)
	}
	spec := parse(b, inputs, text.String())
	for b.Loop() {
		NewDomain(spec)
	}
}
