package unit

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"eqtree/internal/interval"
)

var trials = flag.Int("trials", 150, "intervals to draw for each kind")

// A subject is a kind with its reference. To add a kind, add a row.
type subject struct {
	kind      Kind
	reference func(z *big.Float) *big.Float
}

var subjects = map[string]subject{
	"relu":         {ReLU, hingeReference(0)},
	"identity":     {Identity, hingeReference(1)},
	"leaky":        {Hinge(0.01), hingeReference(0.01)},
	"abs":          {Hinge(-1), hingeReference(-1)},
	"steep":        {Hinge(3), hingeReference(3)},
	"step":         {Step{}, stepReference},
	"floor":        {Floor{}, floorReference},
	"tanh":         {Tanh, tanhReference},
	"sigmoid":      {Sigmoid, sigmoidReference},
	"softplus":     {Softplus, softplusReference},
	"elu":          {ELU, eluReference},
	"silu":         {SiLU, gatedReference(sigmoidReference)},
	"mish":         {Mish, gatedReference(mishGate)},
	"gelu":         {GELU, gatedReference(normalGate)},
	"tanh gelu":    {TanhGELU, gatedReference(cubicGate)},
	"erf":          {Erf, erfReference},
	"exp":          {Exp, exp},
	"log":          {Log, logReference},
	"sqrt":         {Sqrt, sqrtReference},
	"inverse sqrt": {InverseSqrt, inverseSqrtReference},
	"square":       {Power(2), powerReference(2)},
	"cube":         {Power(3), powerReference(3)},
	"tenth power":  {Power(10), powerReference(10)},
	"reciprocal":   {Power(-1), powerReference(-1)},
	"over square":  {Power(-2), powerReference(-2)},
	"sin":          {Sin, sineReference(1)},
	"cos":          {Cos, sineReference(0)},
}

// draw favours bends, turning points, saturation, and huge and subnormal numbers.
func draw(rng *rand.Rand, k Kind) float64 {
	switch sign := float64(2*rng.IntN(2) - 1); rng.IntN(9) {
	case 0:
		return sign * []float64{0, 5e-324, 0x1p-1022, 1, 6.5, 16, 19.06, 32, 350, 700, 745, 0x1p20, 0x1p299}[rng.IntN(13)]
	case 1:
		return sign * math.Ldexp(1+rng.Float64(), rng.IntN(1370)-1074)
	case 2:
		return sign * math.Ldexp(1+rng.Float64(), rng.IntN(80)-60)
	case 3:
		return sign * 40 * rng.Float64()
	case 4:
		landmarks := []float64{summitOf(k, between(-3, 0), -1, 0), float64(rng.IntN(600_000)) * math.Pi / 2}
		if c, isCurve := k.(*curve); isCurve {
			landmarks = append(landmarks, c.bends...)
		}
		return landmarks[rng.IntN(len(landmarks))] + sign*math.Ldexp(1, -rng.IntN(70))
	}
	return 2 * rng.NormFloat64()
}

func drawInterval(rng *rand.Rand, k Kind) interval.Interval {
	a := draw(rng, k)
	b := []float64{a, math.Nextafter(a, math.Inf(1)), a + math.Ldexp(8, -rng.IntN(40)), draw(rng, k), draw(rng, k)}[rng.IntN(5)]
	if Partial(k) && rng.IntN(2) == 0 {
		a, b = math.Abs(a), math.Abs(b)
	}
	return between(min(a, b), max(a, b))
}

// summitOf returns about where weight·f - slope·z is largest, by ever finer grids.
func summitOf(k Kind, z interval.Interval, weight, slope float64) (at float64) {
	for range 14 {
		step, most := (z.Upper-z.Lower)/64, math.Inf(-1)
		for i := range 65 {
			x := z.Clamp(z.Lower + float64(i)*step)
			if value, _ := k.Estimate(x); i == 0 || weight*value-slope*x > most {
				at, most = x, weight*value-slope*x
			}
		}
		z = z.Meet(between(at-step, at+step))
	}
	return at
}

func holds(enclosure interval.Interval, value *big.Float) bool {
	return number(enclosure.Lower).Cmp(value) <= 0 && value.Cmp(number(enclosure.Upper)) <= 0
}

// faults returns the first promise of Kind that s breaks.
func (s subject) faults(trials int) error {
	for seed := range trials {
		rng := rand.New(rand.NewPCG(uint64(seed), 0))
		z := drawInterval(rng, s.kind)
		weight := rng.NormFloat64() * math.Ldexp(float64(min(seed%16, 1)), rng.IntN(41)-20)
		if err := s.faultsOver(z, weight); err != nil {
			return fmt.Errorf("seed %d, over %v: %w", seed, z, err)
		}
	}
	return nil
}

func (s subject) faultsOver(z interval.Interval, weight float64) error {
	known := map[float64]*big.Float{}
	reference := func(x float64) *big.Float {
		if _, ok := known[x]; !ok {
			known[x] = s.reference(number(x))
		}
		return known[x]
	}
	lines, enclosure := s.kind.Relax(z), s.kind.Enclose(z)
	defined := reference(z.Lower) != nil && reference(z.Clamp(0)) != nil
	if s.kind.Defined(z) != defined || !defined && (enclosure.IsFinite() || lines.Values.IsFinite() || s.kind.Excess(1, 0, z) != math.Inf(1)) {
		return fmt.Errorf("it is defined: %t, but its values are %v", defined, enclosure)
	} else if !defined {
		return nil
	}
	for _, line := range [][3]float64{
		{1, lines.Above.Slope, lines.Above.Intercept},
		{-1, -lines.Below.Slope, -lines.Below.Intercept},
		{1, 0, min(enclosure.Upper, lines.Values.Upper)},
		{-1, 0, -max(enclosure.Lower, lines.Values.Lower)},
		{weight, weight * 0.37, s.kind.Excess(weight, weight*0.37, z)},
		{weight, -0.3, s.kind.Excess(weight, -0.3, z)},
	} {
		// A wrong bound fails first at an end, a jump or a summit.
		middle := between(z.Clamp(-12), z.Clamp(12))
		for _, x := range []float64{z.Lower, z.Upper, z.Clamp(0), z.Clamp(5e-324), summitOf(s.kind, z, line[0], line[1]), summitOf(s.kind, middle, line[0], line[1])} {
			excess := number(0).Mul(number(line[0]), reference(x))
			if math.IsNaN(line[2]) || excess.Sub(excess, number(0).Mul(number(line[1]), number(x))).Cmp(number(line[2])) > 0 {
				return fmt.Errorf("the line %v is crossed at %v", line, x)
			}
		}
	}
	if err := s.parabolaFaults(z, reference); err != nil {
		return err
	}
	return s.pointFaults(z, reference(z.Lower), reference(z.Upper))
}

// parabolaFaults looks at the ends, at a kink, and halfway out, where a cubic is furthest from its line.
func (s subject) parabolaFaults(z interval.Interval, reference func(float64) *big.Float) error {
	centre, radius := z.Ball()
	for _, p := range []Parabola{Strip(s.kind, centre, z), Around(s.kind, centre, radius)} {
		if !(math.Abs(p.Value)+math.Abs(p.Slope)+p.Gap < math.Inf(1)) { // it then promises nothing
			continue
		}
		for _, x := range []float64{z.Lower, z.Upper, z.Clamp(0), z.Clamp(5e-324), z.Clamp(centre - radius/2), z.Clamp(centre + radius/2)} {
			d := number(0).Sub(number(x), number(centre))
			miss := number(0).Mul(d, number(p.Bend))
			miss.Add(miss, number(p.Slope)).Mul(miss, d).Add(miss, number(p.Value)).Sub(miss, reference(x))
			if miss.Abs(miss).Cmp(number(p.Gap)) > 0 {
				return fmt.Errorf("%+v around %v misses by %.3g at %v", p, centre, miss, x)
			}
		}
	}
	return nil
}

func (s subject) pointFaults(z interval.Interval, left, right *big.Float) error {
	// Elsewhere the reference's own error shows.
	if z.Upper-z.Lower > 1e-30 && s.kind.Enclose(z).IsFinite() {
		quotient := number(0).Quo(number(0).Sub(right, left), number(0).Sub(number(z.Upper), number(z.Lower)))
		if slopes := s.kind.Derivative(z); !holds(between(slopes.Lower-1e-40, slopes.Upper+1e-40), quotient) {
			return fmt.Errorf("the derivative %v misses %.20g", slopes, quotient)
		}
	}
	want, _ := left.Float64()
	if got, _ := s.kind.Estimate(z.Lower); math.Abs(want) < 1e300 && !(math.Abs(got-want) <= 1e-13*max(1, math.Abs(want))) {
		return fmt.Errorf("the estimate is %v, want %v", got, want)
	}
	values, slopes := []float64{z.Lower, z.Lower, z.Lower, z.Lower}, make([]float64, 4)
	if EstimateAll(s.kind, values, slopes); math.Abs(want) < 1e300 && !(math.Abs(values[3]-want) <= 1e-13*max(1, math.Abs(want))) {
		return fmt.Errorf("the estimates are %v, want %v", values, want)
	}
	if got := s.kind.Exact(new(big.Rat).SetFloat64(z.Lower)); got != nil && number(0).SetRat(got).Cmp(left) != 0 {
		return fmt.Errorf("the exact value is %v, want %v", got, left)
	}
	if at, ok := s.kind.Split(z); ok && !(z.Lower < at && at < z.Upper) {
		return fmt.Errorf("the split at %v gains nothing", at)
	}
	return nil
}

func TestEveryKindConforms(t *testing.T) {
	for name, s := range subjects {
		if err := s.faults(*trials); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for _, z := range []float64{-1e300, 1e300} {
			if all, value := s.kind.Enclose(interval.Whole()), s.reference(number(z)); value != nil && !holds(all, value) {
				t.Errorf("%s: all values are said to lie in %v", name, all)
			}
		}
	}
}

// The gap between the best parallel lines is at most a quarter of the width times the
// spread of the derivative, and that spread shrinks with the width.
func TestLinesConvergeQuadratically(t *testing.T) {
	for name, s := range subjects {
		_, smooth := s.kind.(*curve)
		for seed := 0; seed < 300 && smooth; seed++ {
			rng := rand.New(rand.NewPCG(uint64(seed), 0))
			lower, width := 3*rng.NormFloat64(), math.Ldexp(1, 2-rng.IntN(30))
			if z := between(lower, lower+width); s.kind.Defined(z) {
				r, slopes := s.kind.Relax(z), s.kind.Derivative(z)
				if gap := r.Above.Intercept - r.Below.Intercept; !(gap <= width*(slopes.Upper-slopes.Lower)/3+1e-12*max(1, r.Values.Magnitude())) {
					t.Fatalf("%s: a gap of %g over %v", name, gap, z)
				}
			}
		}
	}
}

func TestTheGapOfABentParabolaShrinksWithTheCube(t *testing.T) {
	for _, kind := range []Kind{Tanh, Sigmoid} {
		for centre := -4.0; centre <= 4; centre += 0.125 {
			for radius := 0.5; radius > 1e-4; radius /= 4 {
				if gap := Around(kind, centre, radius).Gap; gap > radius*radius*radius/5 {
					t.Fatalf("%s has a gap of %g within %g of %g", kind.Name(), gap, radius, centre)
				}
			}
		}
	}
}

func TestTheSuiteCatchesSmallFaults(t *testing.T) {
	for name, spoil := range map[string]func(*curve){
		"no error bound": func(c *curve) {
			at := c.sample
			c.sample = func(z, e float64) sample { s := at(z, e); s.value, s.valueDoubt = s.value*(1-0x1p-49), 0; return s }
		},
		"a misplaced bend": func(c *curve) { c.bends = append([]float64{c.bends[0] - 0.3}, c.bends[1:]...) },
		"the wrong shape":  func(c *curve) { c.convex = !c.convex },
	} {
		for _, kind := range []string{"tanh", "silu", "sin"} {
			spoilt := *subjects[kind].kind.(*curve)
			spoil(&spoilt)
			if (subject{&spoilt, subjects[kind].reference}).faults(2000) == nil {
				t.Errorf("%s of %s goes unnoticed", name, kind)
			}
		}
	}
}
