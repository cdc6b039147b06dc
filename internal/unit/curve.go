package unit

import (
	"math"
	"math/big"

	"eqtree/internal/interval"
	"eqtree/internal/kernel"
)

// A curve is a smooth Kind. It derives every bound from the function's value and
// derivative at single points, and from where it is convex.
type curve struct {
	name string
	// sample takes z and, if pace is not 0, e = exp(-pace·|z|) from package kernel.
	sample func(z, e float64) sample
	pace   float64
	// bends lists where the second derivative changes sign, in ascending order, and
	// convex tells the shape before the first. A bend that is off by δ moves a slope by
	// about δ², which the doubts of the samples cover.
	bends  []float64
	convex bool
	// A wave lies within ±1, and has a bend every π from its first.
	wave bool
	// monotonic tells that the values over an interval lie between those at its ends.
	monotonic bool
	// touch, if set, guesses where on a piece between bends the derivative equals slope.
	// If nowhere, it goes as far as it likes towards the nearest derivative.
	touch func(slope float64, piece interval.Interval) float64
	image interval.Interval // holds every value
	// Outside bent, the function is within about 1e-13 of a line.
	bent interval.Interval
	// defined, if set, tells whether all of an interval is in the domain.
	defined func(z interval.Interval) bool
	exact   func(z *big.Rat) *big.Rat // as Kind.Exact, or nil
}

// A sample is a value and a derivative, with bounds on their errors.
type sample struct{ value, valueDoubt, slope, slopeDoubt float64 }

// finest is the narrowest argument that is still split. Over it, a curve is within
// about 1e-13 of a line.
const finest = 1e-6

// curveError bounds the relative error of a few operations on a result of kernel.Decay.
const curveError = 0x1p-48

// onlyAt returns the exact values of a function that is rational at one point.
func onlyAt(z int64, value float64) func(*big.Rat) *big.Rat {
	return func(x *big.Rat) *big.Rat {
		if x.Cmp(big.NewRat(z, 1)) != 0 {
			return nil
		}
		return new(big.Rat).SetFloat64(value)
	}
}

func between(lower, upper float64) interval.Interval {
	return interval.Interval{Lower: lower, Upper: upper}
}

func (c *curve) at(z float64) sample {
	if c.pace == 0 {
		return c.sample(z, 0)
	}
	return c.sample(z, kernel.Decay(c.pace*math.Abs(z)))
}

// EstimateAll is Estimate for whole groups of lanes. It turns z into the values.
func EstimateAll(k Kind, z, slopes []float64) {
	c, isCurve := k.(*curve)
	if !isCurve || c.pace == 0 {
		for i, v := range z {
			z[i], slopes[i] = k.Estimate(v)
		}
		return
	}
	kernel.DecayAll(slopes, z, c.pace)
	for i, v := range z {
		s := c.sample(v, slopes[i])
		z[i], slopes[i] = s.value, s.slope
	}
}

func (c *curve) Name() string { return c.name }

func (c *curve) Defined(z interval.Interval) bool { return c.defined == nil || c.defined(z) }

func (c *curve) Estimate(z float64) (value, slope float64) {
	if math.IsNaN(z) || !c.Defined(interval.Point(z)) {
		return math.NaN(), math.NaN()
	}
	s := c.at(z)
	return s.value, s.slope
}

func (c *curve) Exact(z *big.Rat) *big.Rat {
	if c.exact == nil {
		return nil
	}
	return c.exact(z)
}

func (c *curve) Enclose(z interval.Interval) interval.Interval {
	const largest = 0x1p1000 // so that no width overflows
	switch {
	case !c.Defined(z):
		return interval.Whole()
	case !(z.Magnitude() < largest):
		return c.image
	}
	a := c.over(z)
	return a.values()
}

// Derivative uses that the derivative is monotonic between bends.
func (c *curve) Derivative(z interval.Interval) interval.Interval {
	if !c.Defined(z) || !z.IsFinite() {
		return interval.Whole()
	}
	a := c.over(z)
	if a.isLongWave() {
		return c.image
	}
	lower, upper := a.left.slope-a.left.slopeDoubt, a.left.slope+a.left.slopeDoubt
	for k, last := a.pieces(); k <= last; k++ {
		piece, _ := a.piece(k)
		s := a.sampleAt(z.Clamp(piece.Upper))
		lower, upper = min(lower, s.slope-s.slopeDoubt), max(upper, s.slope+s.slopeDoubt)
	}
	return interval.Outward(lower, upper)
}

func (c *curve) Excess(weight, slope float64, z interval.Interval) float64 {
	if !c.Defined(z) {
		return math.Inf(1)
	}
	a := c.over(z)
	return a.excess(weight, slope)
}

// Relax gives both lines the slope of the chord, so the gap between them shrinks
// with the square of the interval.
func (c *curve) Relax(z interval.Interval) Relaxation {
	if !c.Defined(z) {
		return Relaxation{Line{0, math.Inf(-1)}, Line{0, math.Inf(1)}, interval.Whole(), 0}
	}
	a := c.over(z)
	slope, doubt := (a.right.value-a.left.value)/(z.Upper-z.Lower), max(a.left.valueDoubt, a.right.valueDoubt)
	if width := z.Upper - z.Lower; width < 1e-3 && width*math.Abs(a.right.slope-a.left.slope) <= 1e3*doubt {
		slope = (a.left.slope + a.right.slope) / 2 // the chord would be mostly rounding error
	}
	if c.wave && z.Upper-z.Lower > 2*math.Pi || !(math.Abs(slope) <= math.MaxFloat64) {
		slope = 0
	}
	return Relaxation{Line{slope, -a.excess(-1, -slope)}, Line{slope, a.excess(1, slope)}, a.values(), doubt}
}

// Split prefers a bend, on each side of which one of the lines is a chord.
func (c *curve) Split(z interval.Interval) (at float64, ok bool) {
	z = z.Meet(c.bent)
	for _, bend := range c.bends {
		if min(bend-z.Lower, z.Upper-bend) > max((z.Upper-z.Lower)/8, finest) {
			return bend, true
		}
	}
	least := finest
	if c.defined != nil { // it bends ever more sharply towards 0
		least *= min(1, z.Magnitude())
	}
	at = z.Middle()
	return at, z.Upper-z.Lower >= least && z.Lower < at && at < z.Upper
}
