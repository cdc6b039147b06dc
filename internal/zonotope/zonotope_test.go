package zonotope

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/expr"
	"eqtree/internal/expr/exprtest"
	"eqtree/internal/interval"
	"eqtree/internal/testkit"
	"eqtree/internal/unit"
)

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// newSpace returns one with so many symbols, of which the first two are tracked, and a form for each.
func newSpace(symbols int) (*Space, []Form) {
	side := interval.Interval{Lower: -1, Upper: 1}
	s, box := &Space{}, Box([]interval.Interval{side, side})
	s.Reset(box)
	forms := slices.Clone(box.Forms)
	for len(forms) < symbols {
		forms = append(forms, s.Choose(side))
	}
	return s, forms
}

func drawForm(rng *rand.Rand, s *Space, symbols []Form, centre, spread float64) Form {
	sum := s.Sum(centre)
	for i := range symbols {
		if i == 0 || rng.IntN(4) > 0 {
			sum.Add(spread*math.Ldexp(rng.NormFloat64(), -rng.IntN(6)), &symbols[i])
		}
	}
	return sum.Form()
}

// drawPoint returns values for the symbols, which are mostly ends.
func drawPoint(rng *rand.Rand, symbols int) []float64 {
	point, inside := make([]float64, symbols), rng.IntN(3) == 0
	for j := range point {
		if point[j] = float64(2*rng.IntN(2) - 1); inside {
			point[j] *= rng.Float64()
		}
	}
	return point
}

// valueAt returns f without its slack, and with the later symbols at 0.
func valueAt(f *Form, point []float64) *big.Rat {
	sum := rat(f.Centre)
	for j, w := range f.Weights[:min(len(f.Weights), len(point))] {
		sum.Add(sum, new(big.Rat).Mul(rat(w), rat(point[j])))
	}
	return sum
}

func floatAt(f *Form, point []float64) float64 {
	x, _ := valueAt(f, point).Float64()
	return x
}

// restOf returns how far f may lie from its valueAt a point.
func restOf(f *Form, symbols int) *big.Rat {
	rest := rat(f.Slack)
	for _, w := range f.Weights[min(len(f.Weights), symbols):] {
		rest.Add(rest, rat(math.Abs(w)))
	}
	return rest
}

func holdsAt(f *Form, point []float64, value *big.Rat, tolerance float64) bool {
	gap, rest := new(big.Rat).Sub(value, valueAt(f, point)), restOf(f, len(point))
	return gap.Abs(gap).Cmp(rest.Add(rest, rat(tolerance))) <= 0
}

func TestFormsHoldTheExactResult(t *testing.T) {
	for seed := range testkit.Trials(300) {
		rng := testkit.Rand(seed)
		size := func() float64 { return math.Ldexp(rng.NormFloat64(), []int{0, 0, -30, -70, 40, -540}[rng.IntN(6)]) }
		s, symbols := newSpace(2 + rng.IntN(9))
		a, b := drawForm(rng, s, symbols, size(), size()), drawForm(rng, s, symbols, size(), size())
		if seed%2 == 0 { // so that only rounding is left
			a.Slack, b.Slack = 0, 0
		} else {
			a = a.Widened(math.Abs(size()))
		}
		p, q := size(), size()
		combined, product := s.Combine(p, &a, q, &b), s.Multiply(&a, &b)
		shared, hinge := s.Share(product), s.Apply(unit.ReLU, &a, a.Range())
		for range 6 {
			point := drawPoint(rng, len(symbols))
			x, y := valueAt(&a, point), valueAt(&b, point)
			x.Add(x, rat(a.Slack*float64(rng.IntN(3)-1)))
			xy := new(big.Rat).Mul(x, y)
			for f, want := range map[*Form]*big.Rat{
				&combined: new(big.Rat).Add(new(big.Rat).Mul(rat(p), x), new(big.Rat).Mul(rat(q), y)), &product: xy, &shared: xy, &hinge: unit.ReLU.Exact(x), &a: x,
			} {
				if r := f.Range(); !holdsAt(f, point, want, 0) || rat(r.Lower).Cmp(want) > 0 || rat(r.Upper).Cmp(want) < 0 {
					t.Fatalf("seed %d: %+v misses %s at %v", seed, *f, want.FloatString(30), point)
				}
			}
		}
	}
}

func TestAFormThatOverflowsSaysNothing(t *testing.T) {
	s, symbols := newSpace(2)
	f := s.Combine(0x1p200, &symbols[0], 1, &symbols[1])
	for range 4 {
		f = s.Multiply(&f, &f)
		if zero := s.Combine(0, &f, 0, &f); f.Range() != interval.Whole() || zero.Range().Clamp(0) != 0 || s.Excludes([]Form{f, f}) {
			t.Fatalf("got %+v and %+v", f, zero)
		}
	}
}

// requireHeld looks along random directions. A point outside a convex set is outside along some.
func requireHeld(t *testing.T, seed int, z *Set, forms []Form, points [][]float64) {
	t.Helper()
	s, rng, direction := &Space{}, testkit.Rand(seed), make([]float64, len(forms))
	s.Reset(z)
	for _, point := range points {
		var values []*big.Rat
		for i := range forms {
			values = append(values, valueAt(&forms[i], point))
		}
		for range 12 {
			sum := new(big.Rat)
			for i := range direction {
				direction[i] = float64(rng.IntN(9) - 4)
				sum.Add(sum, new(big.Rat).Mul(rat(direction[i]), values[i]))
			}
			if r := s.Along(direction, z.Forms); rat(r.Lower).Cmp(sum) > 0 || rat(r.Upper).Cmp(sum) < 0 {
				t.Fatalf("seed %d: along %v, %v misses %s", seed, direction, r, sum.FloatString(20))
			}
		}
	}
}

func TestRestrictKeepsWhatIsNotCutAway(t *testing.T) {
	narrowed, emptied := 0, 0
	for seed := range testkit.Trials(150) {
		rng := testkit.Rand(seed)
		s, symbols := newSpace(2 + rng.IntN(3))
		forms := make([]Form, 3+rng.IntN(3)) // all but two are cuts
		for i := range forms {
			forms[i] = drawForm(rng, s, symbols, rng.NormFloat64()/3, 1)
		}
		var left [][]float64
		for range 40 {
			if point := drawPoint(rng, len(symbols)); !slices.ContainsFunc(forms[2:], func(f Form) bool { return valueAt(&f, point).Sign() < 0 }) {
				left = append(left, point)
			}
		}
		z, possible := s.Keep(forms), true
		for possible && len(z.Forms) > 2 {
			possible = s.Restrict(z, seed%2 == 0)
		}
		switch excluded := s.Excludes(forms[2:]); {
		case left != nil && (excluded || !possible):
			t.Fatalf("seed %d: nothing is left, though %v is", seed, left[0])
		case excluded:
			emptied++
		case possible && z.Forms[0].Radius() < 0.9*forms[0].Radius():
			narrowed++
		}
		requireHeld(t, seed, z, forms[:2], left[:min(len(left), 8)])
	}
	if narrowed < 20 || emptied < 20 {
		t.Errorf("only %d sets were narrowed, and %d found empty", narrowed, emptied)
	}
}

func TestCutsThatOnlyTouchAreNotExcluded(t *testing.T) {
	s, symbols := newSpace(2)
	x := s.Combine(0.1, &symbols[0], 0.7, &symbols[1])
	one, opposite := Form{Centre: 1}, s.Combine(-1, &x, 0, &x)
	if s.Excludes([]Form{x, opposite}) || !s.Excludes([]Form{x, s.Combine(1, &opposite, -1e-6, &one)}) {
		t.Error("x >= 0 must meet x <= 0, and not x <= -1e-6")
	}
}

func TestReduceHoldsTheSetWithFewerSymbols(t *testing.T) {
	for seed := range testkit.Trials(60) {
		rng := testkit.Rand(seed)
		s, symbols := newSpace(20 + rng.IntN(20))
		forms, most := make([]Form, 1+rng.IntN(4)), rng.IntN(4)
		for i := range forms {
			if forms[i] = drawForm(rng, s, symbols, rng.NormFloat64(), math.Ldexp(1, -rng.IntN(20))); i > 0 && seed%2 == 0 { // a thin set
				forms[i] = s.Combine(1, &forms[0], 1e-6, &forms[i])
			}
		}
		z := s.Reduce(s.Keep(forms), most)
		if z.Symbols() > 2+most+len(forms) {
			t.Fatalf("seed %d: %d symbols are left", seed, z.Symbols())
		}
		// The extent of a zonotope along a direction is that of the one form, so this compares the sets.
		for range 30 {
			direction := drawPoint(rng, len(forms))
			before, after := s.Along(direction, forms), s.Along(direction, z.Forms)
			if shrunk := max(after.Lower-before.Lower, before.Upper-after.Upper); shrunk > 1e-13*before.Magnitude() || after.Width() > 4*before.Width()+1e-9 && len(forms) < 3 {
				t.Fatalf("seed %d: along %v, %v became %v", seed, direction, before, after)
			}
		}
	}
}

func TestAlongTakesASetWithMoreSymbolsThanTheSpace(t *testing.T) {
	s, symbols := newSpace(4)
	for i := range symbols {
		symbols[i] = symbols[i].Widened(1)
	}
	if got := s.Along([]float64{1, 0, 0, 1}, s.Keep(symbols).Forms); math.Abs(got.Upper-4) > 1e-6 {
		t.Errorf("got %v", got)
	}
}

func drawFunction(rng *rand.Rand, inputs int) (*expr.Function, func([]float64) []float64) {
	widths := []int{inputs, 1 + rng.IntN(9), 1 + rng.IntN(20), 1 + rng.IntN(9), 2}
	switch rng.IntN(4) {
	case 0:
		net := testkit.Network(rng, widths...)
		for _, l := range net.Layers {
			if l.Out > 1 && rng.IntN(2) == 0 { // two units of opposite arguments, as where a number is passed on
				l.Bias[1] = -l.Bias[0]
				floats.ScaleTo(l.Weights[l.In:2*l.In], -1, l.Weights[:l.In])
			}
		}
		f := expr.Of(net)
		return f, f.Raw
	case 1: // only these have bends
		g, values := expr.New(inputs)
		for k, l := range testkit.Network(rng, widths...).Layers {
			if values = g.Dense(values, l.Weights, l.Bias); k < len(widths)-2 {
				values = g.Curve(values, []unit.Kind{unit.Tanh, unit.Sigmoid}[rng.IntN(2)])
			}
		}
		net, _ := g.Network(values)
		return expr.Of(net), expr.Of(net).Raw
	}
	net, reference := exprtest.Network(rng, rng.IntN(2) == 0, widths...)
	return expr.Of(net), reference
}

func TestAPassHoldsTheNetworkAtEachPoint(t *testing.T) {
	const trials = 300
	passes, tight := 0, 0
	for seed := range testkit.Trials(trials) {
		rng := testkit.Rand(seed)
		f, reference := drawFunction(rng, 1+rng.IntN(4))
		s, symbols := newSpace(2 + rng.IntN(4))
		pass := NewNetwork(f).NewPass(s)
		for _, spread := range []float64{1, 1e-3, 0.1, 0} { // what one pass leaves behind must not matter
			inputs, slack := make([]Form, f.Inputs()), spread*float64(rng.IntN(2))/16
			for i := range inputs {
				inputs[i] = drawForm(rng, s, symbols, rng.NormFloat64(), spread).Widened(slack)
			}
			if !pass.Forward(inputs) {
				continue
			}
			outputs := []Form{pass.Output(0, -1), pass.Output(1, -1), pass.Output(0, 1)}
			if rest, _ := restOf(&outputs[0], len(symbols)).Float64(); spread == 1e-3 && slack == 0 {
				passes, tight = passes+1, tight+map[bool]int{true: 1}[rest < 1e-4]
			}
			for range 6 {
				point, x := drawPoint(rng, len(symbols)), drawPoint(rng, len(inputs))
				for i := range x {
					x[i] = floatAt(&inputs[i], point) + slack*x[i]
				}
				y := reference(x)
				for k, want := range []float64{y[0], y[1], y[0] - y[1]} {
					if outputs[k].Range().IsFinite() && !holdsAt(&outputs[k], point, rat(want), 1e-13*(1+math.Abs(want))) {
						t.Fatalf("seed %d, spread %v: output %d is %v at %v, and not within %+v", seed, spread, k, want, point, outputs[k])
					}
				}
			}
		}
	}
	if passes < trials/3 || tight < passes*3/4 {
		t.Errorf("only %d of %d narrow passes were tight", tight, passes)
	}
}

func TestAPassRefusesWhatMayBeUndefined(t *testing.T) {
	for _, kind := range []unit.Kind{unit.Sqrt, unit.Log, unit.Power(-1)} {
		g, x := expr.New(1)
		net, _ := g.Network(g.Curve(x, kind))
		s, symbols := newSpace(2)
		pass, one := NewNetwork(expr.Of(net)).NewPass(s), Form{Centre: 1}
		if pass.Forward([]Form{s.Combine(1, &one, 1.001, &symbols[0])}) || !pass.Forward([]Form{s.Combine(1, &one, 0.999, &symbols[0])}) {
			t.Errorf("%s must be taken just where it is defined", kind.Name())
		}
	}
}
