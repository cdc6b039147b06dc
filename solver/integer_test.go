package solver

import (
	"context"
	"fmt"
	"math/big"
	"testing"

	"eqtree/internal/linear"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/lp"
)

func affine(denominator int64, numerators ...int64) invariants.Term {
	entries := make([]*big.Rat, len(numerators))
	for i, v := range numerators {
		entries[i] = big.NewRat(v, denominator)
	}
	return invariants.Affine(entries)
}

func integerInputs(n, size int) (text string) {
	for i := range n {
		text += fmt.Sprintf("input x%d int in [-%d, %d]\n", i, size, size)
	}
	return text
}

func TestEmptyStripsAreNotEnumerated(t *testing.T) {
	for name, c := range map[string]struct {
		size         int
		above, below invariants.Term
	}{
		"between whole points":   {1000, affine(1, 0, 0, 1, -1, 0), affine(1, 0, 0, -1, 1, 1)},
		"beside unused integers": {30, affine(999, 0, 0, 1000, -1, -300), affine(999, 0, 0, -1000, 1, 700)},
	} {
		domain := NewDomain(parse(t, 4, integerInputs(4, c.size)))
		region := domain.NewRegion(context.Background(), lp.Auto)
		if !region.Push(linear.Side(linear.FromExact(domain.space.Form(c.above)), true)) {
			t.Fatalf("%s: one side is empty", name)
		}
		before := region.Counters.Programs
		admitted := region.Admits(linear.Side(linear.FromExact(domain.space.Form(c.below)), true))
		if programs := region.Counters.Programs - before; admitted || programs > 100 {
			t.Errorf("%s: got %v after %d linear programs", name, admitted, programs)
		}
	}
}

func TestIntegerRegionsAgreeWithBruteForce(t *testing.T) {
	const side = 9
	var grid [][]*big.Rat
	for i := range int64(side * side * side) {
		grid = append(grid, []*big.Rat{big.NewRat(i%side-4, 1), big.NewRat(i/side%side-4, 1), big.NewRat(i/side/side-4, 1), nil})
	}
	for seed := range testkit.Trials(20) {
		rng := testkit.Rand(seed)
		spec := parse(t, 3, integerInputs(3, 4)+[]string{"", "assume x0 + 2*x1 != 3*x2 and (x0 < -1 or x1 > x2)"}[seed%2])
		var models [][]*big.Rat
		for _, point := range grid {
			if spec.Domain().Holds(point, nil) {
				models = append(models, point)
			}
		}
		draw := func() invariants.Term {
			return affine(1+2*rng.Int64N(2), rng.Int64N(9)-4, rng.Int64N(9)-4, rng.Int64N(9)-4, rng.Int64N(9)-4)
		}
		domain := NewDomain(spec)
		checkRegion(t, draw, domain, domain.NewRegion(context.Background(), lp.Auto), models, 6)
	}
}
