package vertex

import (
	"math/big"
	"math/bits"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/testkit"
	"eqtree/lp/internal/exactsimplex"
)

// Each cut passes near the middle of the polytope, so errors pile up as in a deep tree.
func TestVerticesStayWithinTheirErrors(t *testing.T) {
	for seed := range testkit.Trials(14) {
		rng, n := testkit.Rand(seed), 1+seed%7
		lower, upper := make([]*big.Rat, n), make([]*big.Rat, n)
		for i := range n {
			lower[i], upper[i] = big.NewRat(-1, 3), big.NewRat(int64(1+seed%2*1000), 7)
		}
		p := NewPool(linear.NewBox(lower, upper), new(linear.Counters))
		polytope := p.Box()
		for range 160 / (n + 1) {
			entries := make([]*big.Rat, n+1)
			for i := range n {
				entries[i] = new(big.Rat).SetFloat64(rng.NormFloat64())
			}
			low, high := polytope.Extent(linear.FromExact(exact.NewVector(entries)))
			entries[n] = new(big.Rat).SetFloat64(-low - (0.2+0.6*rng.Float64())*(high-low))
			row := linear.Side(linear.FromExact(exact.NewVector(entries)), rng.IntN(2) == 0)
			if positive, negative, _ := polytope.Signs(row.Form); positive && negative {
				polytope = polytope.Restrict(row, new(Cut))
			}
			for range 3 {
				polytope.requireWithinError(t, rng.IntN(len(polytope.offsets)))
			}
		}
	}
}

func (t *Polytope) requireWithinError(test *testing.T, i int) {
	p := t.pool
	if bits.OnesCount64(t.facets[i]) != p.width-1 {
		test.Fatalf("a vertex lies on the facets %b", t.facets[i])
	}
	var rows [][]big.Int
	for _, f := range p.formsOf(t.facets[i], t.origin) {
		rows = append(rows, f.Exact().Num)
	}
	vertex, record := exactsimplex.NullVector(rows), p.record(t.offsets[i])
	bound, norm := record[p.tail+errorField], record[p.tail+normField]
	for c := range vertex {
		want := new(big.Rat).SetFrac(&vertex[c], &vertex[p.width-1])
		gap, _ := new(big.Rat).Sub(want, new(big.Rat).SetFloat64(record[c])).Float64()
		if size, _ := want.Float64(); max(gap, -gap) > bound || max(size, -size) > norm || bound > t.margin.Error || 2*norm > t.margin.Norm*linear.Inflate {
			test.Fatalf("coordinate %d of %v is %v, under the margin %+v", c, record, want.FloatString(20), t.margin)
		}
	}
}
