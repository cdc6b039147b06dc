package bounds

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/testkit"
	"eqtree/internal/unit"
)

// twinSystem has the condition f(x) - g(x) > 0, for a deep network f and a nudged copy g.
func twinSystem(rng *rand.Rand, inputs int, kind unit.Kind) *System {
	const width, depth = 12, 3
	b, weights := expr.NewBuilder(inputs), [2][]expr.Summand{}
	var columns [2][]int
	for i := range inputs {
		columns = [2][]int{append(columns[0], i), append(columns[1], i)}
	}
	draw := func() {
		weights = [2][]expr.Summand{}
		for i := range columns[0] {
			w := rng.NormFloat64() / math.Sqrt(float64(len(columns[0])))
			weights[0] = append(weights[0], expr.Summand{Column: columns[0][i], Weight: w})
			weights[1] = append(weights[1], expr.Summand{Column: columns[1][i], Weight: w * (1 + 1e-3*rng.NormFloat64())})
		}
	}
	var pairs [][2]int
	for range depth {
		var next [2][]int
		for range width {
			draw()
			bias := rng.NormFloat64() / 8
			pair := [2]int{b.Append(kind, expr.NewAffine(bias, weights[0]...)), b.Append(kind, expr.NewAffine(bias, weights[1]...))}
			next, pairs = [2][]int{append(next[0], pair[0]), append(next[1], pair[1])}, append(pairs, pair)
		}
		columns = next
	}
	draw()
	for _, s := range weights[1] {
		weights[0] = append(weights[0], expr.Summand{Column: s.Column, Weight: -s.Weight})
	}
	f, place := b.Finish([]expr.Affine{expr.NewAffine(0, weights[0]...)})
	s := systemOf(f)
	for _, pair := range pairs {
		s.Pair(place[pair[0]]-inputs, place[pair[1]]-inputs)
	}
	return s
}

// The least limit that the bounds prove must lie above every difference that is met.
func TestPairsBoundTheDifference(t *testing.T) {
	jointWins := 0
	for seed := range testkit.Trials(60) {
		rng := testkit.Rand(seed)
		inputs, reach := 1+rng.IntN(4), math.Ldexp(1, -rng.IntN(4))
		s := twinSystem(rng, inputs, []unit.Kind{unit.ReLU, unit.ReLU, unit.Hinge(0.1), unit.Hinge(-1), unit.Tanh}[seed%5])
		box, x := Box{slices.Repeat([]float64{-reach}, inputs), slices.Repeat([]float64{reach}, inputs)}, make([]float64, inputs)
		seen := math.Inf(-1)
		for range 2000 {
			for i := range x {
				x[i] = box.At(i).Clamp(reach * rng.NormFloat64())
			}
			seen = max(seen, s.function.Raw(x)[0])
		}
		proves := func(limit float64) (proved, jointly bool) {
			s.function.Results[0].Bias = -limit
			node := &Node{Box: box.Clone(), Sides: s.Sides()}
			node.Sides[len(s.Units)] = AssumedAbove
			b := NewBounder(s, func() bool { return false })
			if b.Bound(node, nil, &Net{}) == Empty {
				return true, false
			}
			verdict := NewOptimizer(b).Optimize(false, x)
			return verdict.Refuted, verdict.Refuted && verdict.Margin >= 0
		}
		if proved, _ := proves(seen - 1e-12); proved {
			t.Fatalf("seed %d: a difference of %v was met, and is ruled out", seed, seen)
		}
		for room := 1e-5; room < 1; room *= 1.3 {
			if proved, jointly := proves(seen + room); jointly {
				jointWins++
				break
			} else if proved {
				break
			}
		}
	}
	if jointWins < 10 {
		t.Errorf("the joint bound was the tighter only %d times", jointWins)
	}
}
