package bounds

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/expr/exprtest"
	"eqtree/internal/interval"
	"eqtree/internal/testkit"
)

func never() bool { return false }

// A trail follows a point down the splits at units of a network with many inputs.
type trail struct {
	*Bounder
	optimizer *Optimizer
	node      *Node
	x         []float64
	truth     []interval.Interval
}

// newTrail puts the point in a corner, where it meets the conditions with next to no room. With
// whole weights it lies on many kinks too, so that the narrowed ranges end at it.
func newTrail(t *testing.T, rng *rand.Rand, widths ...int) *trail {
	net, x := testkit.Network(rng, widths...), make([]float64, widths[0])
	whole := rng.IntN(2) == 0
	if whole {
		net = testkit.DegenerateNetwork(rng, widths...)
	}
	box := Box{make([]float64, len(x)), make([]float64, len(x))}
	for i := range x {
		if x[i] = rng.NormFloat64(); whole {
			x[i] = math.Round(x[i] / 2)
		}
		side := float64(rng.IntN(2))
		box.Lower[i], box.Upper[i] = x[i]-0.3*side, x[i]+0.3*(1-side)
	}
	f := expr.Of(net)
	for i := range f.Results {
		f.Results[i].Bias -= f.Raw(x)[i] + math.Ldexp(rng.NormFloat64(), -rng.IntN(60))
	}
	s := systemOf(f)
	r := &trail{Bounder: NewBounder(s, never), node: &Node{Box: box, Sides: s.Sides()}, x: x, truth: truthAt(t, f, x)}
	r.optimizer = NewOptimizer(r.Bounder)
	for id := len(s.Units); id < len(r.truth); id++ {
		r.assume(id)
	}
	return r
}

func (r *trail) assume(id int) (above bool) {
	if r.node.Sides[id] = AssumedBelow; r.truth[id].Upper > 0 {
		r.node.Sides[id] = AssumedAbove
	}
	return r.truth[id].Upper > 0
}

// split goes on to the child that holds the point.
func (r *trail) split(u int) {
	above, below := r.SplitsAt(u)
	if r.node.Ranges, r.node.Splits = slices.Clone(r.Ranges()), below; r.assume(int(r.node.Ranges[u].Unit)) {
		r.node.Splits = above
	}
}

func (r *trail) faults() error {
	if !contains(r.system, &Node{Box: r.node.Box, Sides: r.node.Sides, Ranges: r.Ranges()}, r.x, r.truth) {
		return fmt.Errorf("the sides %v or the ranges %v shut the point out", r.node.Sides, r.Ranges())
	}
	for _, form := range r.node.Splits {
		if !covers(form, r.x, 0) {
			return fmt.Errorf("the split %v is negative at the point", form)
		}
	}
	return nil
}

func totalWidth(ranges []Range) (total float64) {
	for _, r := range ranges {
		total += r.Width()
	}
	return total
}

func TestSplitsNarrowTheUnitsAndKeepEverySolution(t *testing.T) {
	var with, without float64
	for seed := range testkit.Trials(60) {
		rng := testkit.Rand(seed)
		r := newTrail(t, rng, leastSplitInputs+rng.IntN(5), 24, 4+rng.IntN(8), 1)
		for level, from := 0, (*Net)(nil); level < 24; level++ {
			plain, other := *r.node, NewBounder(r.system, never)
			plain.Sides, plain.Splits = slices.Clone(plain.Sides), nil
			into := &Net{}
			if other.Bound(&plain, from, &Net{}); r.Bound(r.node, from, into) != Bounded {
				t.Fatalf("seed %d: level %d is empty", seed, level)
			}
			if err := r.faults(); err != nil {
				t.Fatalf("seed %d, level %d: %v", seed, level, err)
			}
			if err := formFaults(r.Bounder, r.x, r.truth); err != nil {
				t.Fatalf("seed %d, level %d: %v", seed, level, err)
			}
			if with, without, from = with+totalWidth(r.Ranges()), without+totalWidth(other.Ranges()), into; len(r.Ranges()) == 0 {
				break
			}
			r.split(rng.IntN(len(r.Ranges())))
		}
	}
	if with > 0.98*without {
		t.Errorf("the ranges add up to %v with the splits, and %v without", with, without)
	}
}

// Large splits pass through the point, and large multiples of them cancel.
func TestAnyMultiplesOfSplitsAllowForRounding(t *testing.T) {
	for seed := range testkit.Trials(200) {
		rng := testkit.Rand(seed)
		r := newTrail(t, rng, leastSplitInputs, 6, 1)
		r.node.Box = Box{r.x, r.x}
		for range 4 {
			form, sum := make([]float64, 1+len(r.x)), new(big.Rat)
			for i, v := range r.x {
				form[1+i] = rng.NormFloat64()
				sum.Sub(sum, new(big.Rat).Mul(new(big.Rat).SetFloat64(form[1+i]), new(big.Rat).SetFloat64(v)))
			}
			form[0] = exact.Up(sum)
			r.node.Splits = append(r.node.Splits, form)
		}
		r.start(r.node, &Net{}, 1+len(r.x))
		r.work.Reset(1, r.splits.Stride)
		r.applySplits(1)
		for k := range r.splitCount {
			r.mixer.Data[k] = 1e6 * rng.Float64()
		}
		if r.mixSplits(1); r.maximumAtSolutions(r.narrowed.Row(0)) < 0 {
			t.Fatalf("seed %d: 0 is bounded by %v", seed, r.maximumAtSolutions(r.narrowed.Row(0)))
		}
	}
}

func TestDescentIsSoundAndComesCloseToTheProgram(t *testing.T) {
	var gained, possible float64
	for seed := range testkit.Trials(40) {
		rng := testkit.Rand(seed)
		r := newTrail(t, rng, 12, 16, 12, 8, 1+rng.IntN(2))
		o, point := r.optimizer, make([]float64, len(r.x))
		for level := range 8 {
			if r.Bound(r.node, nil, &Net{}) != Bounded || len(r.Ranges()) == 0 {
				break
			}
			best, plain := o.Optimize(true, point), o.Optimize(false, point)
			tuned := o.Descend(point)
			if cut := o.Cut(); tuned.Refuted || cut != nil && !covers(cut, r.x, 0) {
				t.Fatalf("seed %d, level %d: %+v shuts the point out", seed, level, tuned)
			}
			if len(o.binding) > 0 && r.system.function.Outputs() == 1 && r.node.Sides[len(r.system.Units)].Assumed() {
				if tuned.Margin < best.Margin-1e-6*o.spread {
					t.Fatalf("seed %d, level %d: %v is below the optimum %v", seed, level, tuned.Margin, best.Margin)
				}
				gained, possible = gained+plain.Margin-tuned.Margin, possible+plain.Margin-best.Margin
			}
			r.split(rng.IntN(len(r.Ranges())))
		}
	}
	if !(gained > 0.8*possible) {
		t.Errorf("descent gains %v of %v", gained, possible)
	}
}

func TestTheWholeClimberHasTheFunctionsValuesAndSlopes(t *testing.T) {
	for seed := range testkit.Trials(60) {
		rng := testkit.Rand(seed)
		x := make([]float64, 12)
		for i := range x {
			x[i] = rng.NormFloat64()
		}
		net, _ := exprtest.Network(rng, false, len(x), 4, 3, 2)
		f := expr.Of(net)
		if seed%2 == 0 { // with sparse sums
			b := expr.NewBuilder(len(x))
			ends := func(last int) expr.Affine {
				return expr.NewAffine(rng.NormFloat64(), expr.Summand{Column: rng.IntN(2), Weight: rng.NormFloat64()}, expr.Summand{Column: last, Weight: rng.NormFloat64()})
			}
			f, _ = b.Finish([]expr.Affine{ends(b.AppendProduct(ends(10), ends(11)))})
		}
		s := systemOf(f)
		c, node := NewWholeClimber(s, never), &Node{Box: Box{x, x}, Sides: s.Sides()}
		node.Sides[len(s.Units)] = AssumedBelow
		c.Aim(node)
		want := -f.Raw(x)[0]
		if got := c.Climb(slices.Clone(x), 0, rng); math.Abs(got-want) > 1e-9*(1+math.Abs(want)) {
			t.Fatalf("seed %d: the score is %v, want %v", seed, got, want)
		}
		c.backward()
		for i := range x {
			const step = 1e-6
			left, right := slices.Clone(x), slices.Clone(x)
			left[i], right[i] = x[i]-step, x[i]+step
			if got, want := c.gradients.Row(batch - 1)[1+i], (f.Raw(left)[0]-f.Raw(right)[0])/(2*step); math.Abs(got-want) > 1e-4*(1+math.Abs(want)) {
				t.Fatalf("seed %d: the slope along input %d is %v, want %v", seed, i, got, want)
			}
		}
	}
}
