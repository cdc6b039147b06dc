package cell

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/checker/propose"
	"eqtree/internal/exact"
	"eqtree/internal/testkit"
)

func formOf(entries ...float64) *Affine { return NewAffine(exactly(entries)) }

func everywhere(n int) *Cell {
	c := New(context.Background(), n)
	c.Load(Shape{Box: slices.Repeat([]Span{{math.Inf(-1), math.Inf(1)}}, n)})
	return c
}

func holds(r Row, point []big.Int) bool {
	sign := exact.Dot(r.integers(len(point)-1), point).Sign()
	return sign > 0 || sign == 0 && !r.Strict
}

func smallRow(rng *rand.Rand, n int) Row {
	entries := make([]float64, n+1)
	for k := range entries {
		entries[k] = float64(rng.IntN(5) - 2)
	}
	return Row{formOf(entries...), rng.IntN(2) == 0, rng.IntN(3) == 0}
}

// Small whole numbers put many rows through one point, and make rows parallel.
func TestEverySystemIsDecided(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range 500 {
		rng := testkit.Rand(seed)
		n := rng.IntN(5)
		c := everywhere(n)
		for range rng.IntN(3*n + 3) {
			r := smallRow(rng, n)
			excluded := c.Excludes(r)
			c.Push(r)
			c.Tighten()
			point, empty := c.Point()
			verdicts[empty]++
			if empty {
				c.Pop()
				continue
			}
			if excluded || point == nil || point[n].Sign() <= 0 || slices.ContainsFunc(c.rows, func(r Row) bool { return !holds(r, point) }) {
				t.Fatalf("seed %d: excluded is %v, and the point is %v", seed, excluded, point)
			}
			for k, span := range c.box {
				if x := new(big.Rat).SetFrac(&point[k], &point[n]); exact.Down(x) < span.Lower || exact.Up(x) > span.Upper {
					t.Fatalf("seed %d: %v is outside %v", seed, x, span)
				}
			}
		}
	}
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("the verdicts are %v", verdicts)
	}
}

// Whatever the multipliers are, the ceiling must lie above a point of the cell.
func TestCeilingHoldsForAnyMultipliers(t *testing.T) {
	magnitudes := []float64{0, 5e-324, 1e-310, 1e-160, 1e-17, 1, 1, 1, 1, 1e17, 1e160, 1e308}
	finite := 0
	for seed := range 6000 {
		rng := testkit.Rand(seed)
		draw := func() float64 { return magnitudes[rng.IntN(len(magnitudes))] * (2*rng.Float64() - 1) }
		x := []float64{draw(), draw(), 1}
		point := formOf(x...).Exact()
		// through returns a form that is exactly 0 at x, which floats cannot show.
		through := func() *Affine {
			entries := formOf(draw(), draw(), 0).Exact().Rats()
			entries[2].Neg(exact.NewVector(entries).Eval(point.Rats()[:2]))
			return NewAffine(exact.NewVector(entries))
		}
		c := New(context.Background(), 2)
		c.rows, c.box = []Row{{Form: through()}, {Form: through(), Negated: true}}, []Span{{x[0], x[0]}, {x[1], x[1]}}
		weights := []float64{math.Abs(draw()), math.Abs(draw()), draw(), math.NaN(), math.Inf(1)}
		ceiling := c.ceiling(Row{Form: through().Minus(through())}, []propose.Multiplier{{Row: 0, Weight: weights[0]}, {Row: 1, Weight: weights[1+rng.IntN(4)]}})
		if sign := c.BoxSigns()(through()); sign != 0 {
			t.Fatalf("seed %d: a form that is 0 has the sign %d", seed, sign)
		}
		if ceiling < 0 {
			t.Fatalf("seed %d: the ceiling %g is below the value 0", seed, ceiling)
		} else if ceiling <= math.MaxFloat64 {
			finite++
		}
	}
	if finite < 500 {
		t.Errorf("only %d ceilings said anything", finite)
	}
}

// Far out along x ≥ 0, the least slope beats any constant.
func TestUnboundedCellHidesNoSlope(t *testing.T) {
	c := everywhere(2)
	c.Push(Row{Form: formOf(1, 0, 0)})
	c.Push(Row{Form: formOf(0, 1, 0)})
	if c.Tighten(); c.gauge == nil {
		t.Fatal("a quadrant has no gauge")
	}
	if before := c.Exact; !c.Excludes(Positive(formOf(-0.1, -3, -1))) || c.Exact != before {
		t.Error("a clear case was not proved in rounded arithmetic")
	}
	for _, slope := range []float64{5e-324, 1e-100, 1e-17, 1e-15, 1e-13, 1e-11} {
		if c.Excludes(Positive(formOf(slope, -3, -1))) || !c.Excludes(Positive(formOf(-slope, -3, -1))) {
			t.Errorf("the slope ±%g is misjudged", slope)
		}
	}
}

func TestNegativeWeightProvesNothing(t *testing.T) {
	c := New(context.Background(), 1)
	c.Load(Shape{Rows: []Row{{Form: formOf(1, 5)}}, Box: []Span{{0, 1}}})
	if ceiling := c.ceiling(Row{Form: formOf(1, 0)}, []propose.Multiplier{{Row: 0, Weight: -1}}); ceiling < 1 {
		t.Errorf("the ceiling is %g", ceiling)
	}
}

func TestOnlyContradictionsAreConfirmed(t *testing.T) {
	x := formOf(1, 0)
	rows := []Row{{Form: x}, {Form: x, Negated: true}, Negative(x), {Form: formOf(-1, -1)}, {Form: formOf(1, 1)}}
	for _, c := range []struct {
		weights []int64
		want    bool
	}{
		{[]int64{1, 0, 1}, true},
		{[]int64{2, 0, 0, 2}, true},
		{nil, false},
		{[]int64{1, 1}, false},           // x = 0 satisfies both
		{[]int64{2, 0, 1}, false},        // x is left over
		{[]int64{0, 0, 1, 0, 1}, false},  // 1 > 0 is true
		{[]int64{1, 0, 0, 0, -1}, false}, // a row is turned round
	} {
		var multipliers []propose.ExactMultiplier
		for i, w := range c.weights {
			if w != 0 {
				multipliers = append(multipliers, propose.ExactMultiplier{Row: i, Weight: big.NewInt(w)})
			}
		}
		if got := contradict(rows, 1, multipliers); got != c.want {
			t.Errorf("the weights %v give %v", c.weights, got)
		}
	}
	idle := []propose.ExactMultiplier{{Row: 0, Weight: big.NewInt(1)}, {Row: 1, Weight: big.NewInt(1)}, {Row: 2, Weight: new(big.Int)}}
	if contradict(rows, 1, idle) {
		t.Error("a strict row counted with the weight 0")
	}
}
