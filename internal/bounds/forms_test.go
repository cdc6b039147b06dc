package bounds

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/interval"
	"eqtree/internal/testkit"
	"eqtree/internal/unit"
)

var allKinds = []unit.Kind{
	unit.ReLU, unit.Hinge(-1), unit.Hinge(3), unit.Step{}, unit.Floor{}, unit.Power(2), unit.Power(3), unit.Power(-1), unit.Power(-2),
	unit.Tanh, unit.Sigmoid, unit.Softplus, unit.ELU, unit.SiLU, unit.Mish, unit.GELU, unit.TanhGELU, unit.Erf,
	unit.Exp, unit.Log, unit.Sqrt, unit.InverseSqrt, unit.Sin, unit.Cos,
}

// tangled draws a function in which each sum may read any earlier value. Some sums
// nearly cancel at x, so that their rounding errors are all that is left of them.
// It returns nil if the function is undefined at x, or huge.
func tangled(rng *rand.Rand, x []float64) *expr.Function {
	g, values := expr.New(len(x))
	at, spread, curves := slices.Clone(x), []int{0, 0, 4, 30}[rng.IntN(4)], rng.IntN(4)
	sum := func() ([]*expr.Value, float64) {
		weights, z := make([]float64, len(values)), 0.0
		for _, i := range append(rng.Perm(len(values))[:min(rng.IntN(5), len(values))], len(values)-1-rng.IntN(min(2, len(values)))) {
			weights[i] = math.Ldexp(rng.NormFloat64(), rng.IntN(2*spread+1)-spread)
		}
		for i, w := range weights {
			z += w * at[i]
		}
		bias := rng.NormFloat64()
		if rng.IntN(2) == 0 {
			bias = math.Ldexp(bias, -rng.IntN(3)*rng.IntN(30)) - z
		}
		return g.Dense(values, weights, []float64{bias}), z + bias
	}
	for range 1 + rng.IntN(7) {
		a, z := sum()
		kind := unit.Power(2)
		if rng.IntN(3) < curves {
			kind = allKinds[rng.IntN(1+rng.IntN(2)*(len(allKinds)-1))] // half are ReLUs
		} else if b, y := sum(); rng.IntN(3) > 0 {
			values, at = append(values, g.Multiply(a, b)...), append(at, z*y)
			continue
		}
		if !kind.Defined(interval.Point(z)) {
			a, z = g.Scale(a, -1), -z
		}
		value, _ := kind.Estimate(z)
		values, at = append(values, g.Curve(a, kind)...), append(at, value)
	}
	first, _ := sum()
	second, _ := sum()
	net, err := g.Network(append(first, second...))
	if err != nil || slices.ContainsFunc(at, func(v float64) bool { return !(math.Abs(v) < 1e60) }) {
		return nil
	}
	f, points := expr.Of(net), make([]interval.Interval, len(x))
	for i, v := range x {
		points[i] = interval.Point(v)
	}
	if slices.ContainsFunc(f.Enclose(points), func(a interval.Interval) bool { return !a.IsFinite() }) {
		return nil
	}
	return f
}

// covers reports whether a form over the inputs is at least value at x, without rounding.
func covers(form, x []float64, value float64) bool {
	rat := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	sum := rat(form[0])
	for i, v := range x {
		sum.Add(sum, new(big.Rat).Mul(rat(form[1+i]), rat(v)))
	}
	return sum.Cmp(rat(value)) >= 0
}

// A wrong line rarely refutes a node, so this test looks at the lines themselves, at a
// corner or the centre of boxes that shrink to a point.
func TestEveryFormLiesAboveTheFunction(t *testing.T) {
	for seed := range testkit.Trials(2500) {
		rng := testkit.Rand(seed)
		x := make([]float64, []int{1, 2, 3, 12}[rng.IntN(4)]) // over many inputs, sums are sparse
		for i := range x {
			x[i] = math.Ldexp(rng.NormFloat64(), rng.IntN(2)*(rng.IntN(41)-20))
		}
		if f := tangled(rng, x); f != nil {
			if err := shrink(rng, systemOf(f), x, truthAt(t, f, x)); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
}

func shrink(rng *rand.Rand, s *System, x []float64, truth []interval.Interval) error {
	node := &Node{Box: Box{slices.Clone(x), slices.Clone(x)}, Sides: s.Sides(), Fine: rng.IntN(2) == 0}
	for i := range x {
		sides := [][2]float64{{1, 0}, {0, 1}, {1, 1}}[rng.IntN(3)]
		node.Box.Lower[i], node.Box.Upper[i] = x[i]-sides[0], x[i]+sides[1]
	}
	for id := len(s.Units); id < len(truth); id++ {
		if truth[id].Lower > 0 {
			node.Sides[id] = AssumedAbove
		} else if truth[id].Upper <= 0 {
			node.Sides[id] = AssumedBelow
		}
	}
	b, from := NewBounder(s, func() bool { return false }), (*Net)(nil)
	for level := range 12 {
		into := &Net{}
		switch b.Bound(node, from, into) {
		case Empty:
			return fmt.Errorf("level %d is empty", level)
		case Bounded:
			if err := formFaults(b, x, truth); err != nil {
				return fmt.Errorf("level %d: %w", level, err)
			}
			from, node.Ranges = into, slices.Clone(b.Ranges())
		case Overflow:
		}
		if !contains(s, node, x, truth) {
			return fmt.Errorf("level %d: %+v lost %v", level, node, x)
		}
		if rng.IntN(2) == 0 {
			from, node.Cut = nil, nil
		}
		share := math.Ldexp(1, -rng.IntN(3+2*level))
		for i, v := range x {
			node.Box.Lower[i], node.Box.Upper[i] = v-(v-node.Box.Lower[i])*share, v+(node.Box.Upper[i]-v)*share
		}
	}
	return nil
}

// formFaults checks the bounds on each condition, and then the joint ones, of which it
// leaves the last as the node's cut.
func formFaults(b *Bounder, x []float64, truth []interval.Interval) error {
	ids := b.net.conditions().ids
	for i, id := range ids {
		if !covers(b.forms.Row(2*i), x, truth[id].Lower) || !covers(b.forms.Row(2*i+1), x, -truth[id].Upper) {
			return fmt.Errorf("condition %d is %v, outside its forms", id, truth[id])
		}
	}
	o := NewOptimizer(b)
	for _, thorough := range []bool{true, false} {
		o.Optimize(thorough, make([]float64, len(x)))
		var sum interval.Sum
		for i, id := range ids {
			if side := b.node.Sides[id]; side.Assumed() && o.weights[i] > 0 && o.weights[i] < largest {
				sum = sum.Add(o.weights[i]*side.sign(), truth[id])
			}
			if above, below := o.Ceilings(int(id)); above < truth[id].Lower || below < -truth[id].Upper {
				return fmt.Errorf("condition %d is %v, outside its ceilings", id, truth[id])
			}
		}
		box := b.node.Box.Clone()
		o.Clip(box)
		if b.node.Cut = o.Cut(); b.node.Cut != nil && !covers(b.node.Cut, x, max(sum.Interval().Lower, 0)) {
			return fmt.Errorf("thorough %t: the joint bound is below %v", thorough, sum.Interval())
		}
		if !contains(b.system, &Node{Box: box}, x, truth) {
			return fmt.Errorf("thorough %t: the box is clipped to %v", thorough, box)
		}
	}
	return nil
}

// Two large units that are substituted away cancel, and leave only their errors.
func TestASparseSumKeepsTheErrorsOfItsUnits(t *testing.T) {
	const inputs = 16
	for seed := range 20 {
		rng, b, x := testkit.Rand(seed), expr.NewBuilder(inputs), make([]float64, inputs)
		large := func() int {
			return b.Append(unit.ReLU, expr.NewAffine(1e9+rng.Float64(), expr.Summand{Column: 1, Weight: rng.NormFloat64()}))
		}
		sum := expr.NewAffine(0, expr.Summand{Column: 0, Weight: 1}, expr.Summand{Column: large(), Weight: 0.1}, expr.Summand{Column: large(), Weight: -0.1})
		f, _ := b.Finish([]expr.Affine{sum})
		if err := shrink(rng, systemOf(f), x, truthAt(t, f, x)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}
