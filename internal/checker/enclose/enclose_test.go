package enclose

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/simplified"
	"eqtree/internal/testkit"
)

// A subject is one function, with its reference.
type subject struct {
	Function
	kind      simplified.Kind
	parameter float64
}

func (s subject) at(z number) number { return reference(s.kind, s.parameter, z) }

// positive reports whether it is drawn only at positive numbers.
func (s subject) positive() bool {
	return slices.Contains([]simplified.Kind{simplified.Log, simplified.Sqrt, simplified.InverseSqrt}, s.kind)
}

func (s subject) hasPole() bool { return s.kind == simplified.Power && s.parameter < 0 }

func forEachKind(t *testing.T, test func(*testing.T, subject)) {
	parameters := map[simplified.Kind][]float64{
		simplified.Product: {}, simplified.Hinge: {0, 0.01, -1, 1, 3}, simplified.Power: {1, 2, 3, 8, 64, -1, -2, -5},
	}
	for _, kind := range simplified.Kinds {
		values, listed := parameters[kind]
		if !listed {
			values = []float64{0}
		}
		for _, p := range values {
			t.Run(fmt.Sprint(kind, p), func(t *testing.T) { test(t, subject{Of(kind, p), kind, p}) })
		}
	}
}

// draw returns a number near which curves bend, one at which the code changes its method, or one of any size.
func draw(rng *rand.Rand) float64 {
	sign := float64(2*rng.IntN(2) - 1)
	switch rng.IntN(8) {
	case 0:
		return sign * []float64{0, 5e-324, 0.5, math.Ln2 / 2, 1, math.Pi / 2, math.Pi, 6, 150, 300, 350, 700, 746}[rng.IntN(13)]
	case 1:
		return sign * math.Pow(10, 25*rng.Float64()-20)
	}
	return 3 * rng.NormFloat64()
}

func drawInterval(rng *rand.Rand) Interval {
	a := draw(rng)
	b := []float64{a, math.Nextafter(a, 9), draw(rng), a + rng.Float64(), a + math.Pow(10, -12*rng.Float64())}[rng.IntN(5)]
	return Interval{min(a, b), max(a, b)}
}

func pointsOf(rng *rand.Rand, z Interval) []number {
	points := []number{of(z.Lower), of(z.Upper), of(min(max(0, z.Lower), z.Upper))}
	for _, share := range []float64{0.5, rng.Float64(), rng.Float64()} {
		points = append(points, add(of(z.Lower), mul(of(share), sub(of(z.Upper), of(z.Lower)))))
	}
	return points
}

// holds reads a NaN as no claim.
func holds(a Interval, x number) bool {
	return (math.IsNaN(a.Lower) || of(a.Lower).Cmp(x) <= 0) && (math.IsNaN(a.Upper) || of(a.Upper).Cmp(x) >= 0)
}

// finite reports whether a band claims anything.
func finite(b Band) bool {
	return math.Abs(b.Slopes[0])+math.Abs(b.Slopes[1])+math.Abs(b.Offset)+b.Doubt+b.Image.width() <= math.MaxFloat64
}

func inBand(b Band, z, w, value number) bool {
	rest := sub(value, add(add(mul(of(b.Slopes[0]), z), mul(of(b.Slopes[1]), w)), of(b.Offset)))
	return holds(Interval{-b.Doubt, b.Doubt}, rest) && holds(b.Image, value)
}

func TestReferencesAgreeWithPackageMath(t *testing.T) {
	for kind, f := range map[simplified.Kind]func(float64) float64{
		simplified.Exp: math.Exp, simplified.Log: math.Log, simplified.Erf: math.Erf, simplified.Tanh: math.Tanh, simplified.Sin: math.Sin, simplified.Cos: math.Cos,
	} {
		for _, z := range []float64{0.01, 0.9, 2.5, 11, 40} {
			if got := nearest(reference(kind, 0, of(z))); math.Abs(got-f(z)) > 1e-14*math.Abs(got) {
				t.Errorf("%s %g is %g, and %g by package math", kind, z, got, f(z))
			}
		}
	}
}

func TestBandsHoldTheReference(t *testing.T) {
	forEachKind(t, func(t *testing.T, s subject) {
		for seed := range testkit.Trials(150) {
			rng := testkit.Rand(seed)
			z := drawInterval(rng)
			if s.positive() && z.Upper < 0 {
				z = z.Negated()
			}
			band, size := s.Band(z), max(-z.Lower, z.Upper)
			undefined := s.hasPole() && !z.lacksZero() || s.positive() && (z.Lower < 0 || z.Lower == 0 && s.kind != simplified.Sqrt)
			switch extreme := size > 100 || (s.hasPole() || s.positive()) && min(math.Abs(z.Lower), math.Abs(z.Upper)) < 1e-20; {
			case undefined && finite(band):
				t.Fatalf("it is undefined on %v, but has the band %+v", z, band)
			case !undefined && !extreme && !finite(band):
				t.Fatalf("on %v it has the band %+v", z, band)
			case !finite(band):
				continue
			}
			for _, x := range pointsOf(rng, z) {
				if !inBand(band, x, of(0), s.at(x)) {
					t.Fatalf("on %v the band %+v misses %g at %g", z, band, s.at(x), x)
				}
			}
		}
	})
}

func TestBandsNarrowWithTheSquareOfTheWidth(t *testing.T) {
	forEachKind(t, func(t *testing.T, s subject) {
		for _, z := range []float64{0.3, 0.9, 2.7} {
			scale := (1 + s.parameter*s.parameter) * (1 + math.Abs(s.Estimate(z)))
			for _, width := range []float64{1e-3, 1e-5, 0} {
				if band := s.Band(Interval{z, z + width}); !(band.Doubt < scale*(2*width*width+1e-12)) {
					t.Errorf("%g wide at %g, the doubt is %g", width, z, band.Doubt)
				}
			}
			if want := nearest(s.at(of(z))); math.Abs(s.Estimate(z)-want) > 1e-12*scale {
				t.Errorf("at %g the estimate is %g, not %g", z, s.Estimate(z), want)
			}
		}
	})
}

// A band has room to hide a wrong second derivative, so that is tested alone.
func TestBendsHoldTheSecondDifference(t *testing.T) {
	forEachKind(t, func(t *testing.T, s subject) {
		c, curved := s.Function.(*curve)
		for seed := 0; curved && seed < testkit.Trials(30); seed++ {
			z := 3 * testkit.Rand(seed).NormFloat64()
			if s.positive() {
				z = math.Abs(z)
			}
			step, around := of(0x1p-60), Around(z, 0x1p-60)
			outer := add(s.at(add(of(z), step)), s.at(sub(of(z), step)))
			want := quo(sub(outer, mul(of(2), s.at(of(z)))), mul(step, step))
			if bend := c.bend(around, c.Band(around).Image); !holds(bend, want) || !(bend.width() < 1e-9*(1+math.Abs(nearest(want)))) {
				t.Fatalf("at %g the second derivative is %g, not in %v", z, nearest(want), bend)
			}
		}
	})
}

// The radii are derived with room to spare, so an error near one would show a fault.
func TestSeriesUseAtMostHalfOfTheirRadius(t *testing.T) {
	for kind, f := range map[simplified.Kind]func(float64) Interval{
		simplified.Exp: exp, simplified.Log: log, simplified.Erf: erf, simplified.Sin: Of(simplified.Sin, 0).(*curve).at, simplified.Cos: Of(simplified.Cos, 0).(*curve).at,
	} {
		for seed := range testkit.Trials(1000) {
			rng := testkit.Rand(seed)
			z := map[simplified.Kind]float64{simplified.Exp: 299 * (2*rng.Float64() - 1), simplified.Log: math.Exp(5 * rng.NormFloat64())}[kind]
			if z == 0 {
				z = 12*rng.Float64() - 6
			}
			got, want := f(z), reference(kind, 0, of(z))
			if quarter := got.width() / 4; math.Abs(nearest(want)) < 1-1e-11 || kind == simplified.Exp || kind == simplified.Log {
				got = Interval{got.Lower + quarter, got.Upper - quarter}
			}
			if !holds(got, want) {
				t.Fatalf("%s %g is %g, not in %v", kind, z, want, got)
			}
		}
	}
}

func TestProductsAndArithmeticHoldTheExactValue(t *testing.T) {
	for seed := range testkit.Trials(2000) {
		rng := testkit.Rand(seed)
		z, w := drawInterval(rng), drawInterval(rng)
		band := Product(z, w)
		middle, radius := z.Ball()
		for _, x := range pointsOf(rng, z) {
			for _, y := range pointsOf(rng, w) {
				if !finite(band) || !inBand(band, x, y, mul(x, y)) || !holds(z.Plus(w), add(x, y)) || !holds(z.Minus(w), sub(x, y)) ||
					!holds(Interval{-radius, radius}, sub(x, of(middle))) || w.lacksZero() && !holds(w.inverse(), quo(of(1), y)) {
					t.Fatalf("%v and %v fail at %g and %g", z, w, x, y)
				}
			}
		}
	}
}
