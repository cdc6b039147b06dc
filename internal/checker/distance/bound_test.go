package distance

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"eqtree/internal/checker/cell"
	"eqtree/internal/checker/enclose"
	"eqtree/internal/testkit"
)

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

func exactSum(s *sum, values []*big.Rat) *big.Rat {
	total := rat(s.bias)
	for i, column := range s.columns {
		total.Add(total, new(big.Rat).Mul(rat(s.weights[i]), values[column]))
	}
	return total
}

// exactValues evaluates a graph of hinges and products, whose sums have no doubt.
func exactValues(g *graph, at []float64) (values []*big.Rat) {
	for _, u := range at {
		values = append(values, rat(u))
	}
	for _, u := range g.units {
		z := exactSum(&u.arguments[0], values)
		if u.function == nil {
			z.Mul(z, exactSum(&u.arguments[1], values))
		} else if z.Sign() < 0 {
			z.Mul(z, rat(float64(u.function.(enclose.Hinge))))
		}
		values = append(values, z)
	}
	return values
}

// cancellingGraph returns a graph whose sums nearly vanish at a point, though their terms
// are of any size. There, rounding is most of the error.
func cancellingGraph(rng *rand.Rand, at []float64) *graph {
	g := &graph{coordinates: len(at)}
	scale := math.Pow(10, []float64{0, 0, 3, -3, -40}[rng.IntN(5)])
	draw := func() (s sum) {
		for column := range g.columns() {
			if rng.IntN(3) > 0 {
				s.columns, s.weights = append(s.columns, int32(column)), append(s.weights, scale*rng.NormFloat64())
			}
		}
		value, _ := exactSum(&s, exactValues(g, at)).Float64()
		s.bias = -value * (1 + []float64{0, 1e-6, -1e-6, 1}[rng.IntN(4)])
		return s
	}
	for range 1 + rng.IntN(8) {
		if rng.IntN(8) == 0 {
			g.apply(nil, draw(), draw())
		} else {
			g.apply(enclose.Hinge([]float64{0, 1, 0.1, -1}[rng.IntN(4)]), draw())
		}
	}
	g.goals = []sum{draw()}
	return g
}

func within(x, middle *big.Rat, radius float64) bool {
	gap := new(big.Rat).Sub(x, middle)
	return gap.Abs(gap).Cmp(rat(radius)) <= 0
}

func inside(x *big.Rat, a enclose.Interval) bool {
	return rat(a.Lower).Cmp(x) <= 0 && x.Cmp(rat(a.Upper)) <= 0
}

func TestRoundingIsCovered(t *testing.T) {
	for seed := range testkit.Trials(600) {
		rng := testkit.Rand(seed)
		var box []cell.Span
		var low, high []float64
		for range 1 + rng.IntN(6) {
			u := rng.NormFloat64() * []float64{1, 1000}[rng.IntN(2)]
			box = append(box, cell.Span{Lower: u, Upper: u + []float64{0, 1e-14, 1e-9, 1}[seed%4]})
			low, high = append(low, u), append(high, box[len(box)-1].Upper)
		}
		g := cancellingGraph(rng, low)
		var b, folded bounder
		if b.forward(g, box) >= 0 || folded.forward(b.fold(), box) >= 0 {
			continue
		}
		for _, at := range [][]float64{low, high} {
			values := exactValues(g, at)
			formAt := func(constant float64, slope func(k int) float64) *big.Rat {
				total := rat(constant)
				for k := range at {
					total.Add(total, new(big.Rat).Mul(rat(slope(k)), values[k]))
				}
				return total
			}
			for column, v := range b.values {
				form := formAt(v.constant, func(k int) float64 { return b.slopes[k/lanes*len(values)+column][k%lanes] })
				if x := values[column]; !within(x, form, v.doubt) || !within(x, rat(v.middle), v.spread) || !within(x, rat(0), v.size) || !inside(x, b.images[column]) {
					t.Fatalf("seed %d: column %d is %s, and not %+v", seed, column, x.FloatString(20), v)
				}
			}
			want := exactSum(&g.goals[0], values)
			for _, goal := range []linear{b.goal(0), folded.goal(0)} {
				if form := formAt(goal.form[len(at)], func(k int) float64 { return goal.form[k] }); !within(want, form, goal.doubt) || !inside(want, goal.image) {
					t.Fatalf("seed %d: the goal is %s, and not %+v", seed, want.FloatString(20), goal)
				}
			}
			top := (&ascent{bounder: &b, ctx: t.Context(), box: box, cell: boxCell(t.Context(), box)}).highest()
			if rat(top.bound).Cmp(want) < 0 {
				t.Fatalf("seed %d: the goal is %s, above %g", seed, want.FloatString(20), top.bound)
			}
		}
	}
}
