// Package ball is double-double arithmetic with rigorous error radii: about 100
// bits, at a small multiple of the cost of float64. That nearly always settles
// the nearest float64 of a result, and says so when it does not.
//
// docs/error-bounds.md describes the scheme. Factors must be moderate and balls
// settled, so that every intermediate value is a multiple of 2^-904, and below 2^900.
package ball

import (
	"math"

	"eqtree/network"
)

const (
	roundoff = 0x1p-53
	// smallest and largest bound the non-zero parts of a settled ball.
	smallest, largest = 0x1p-400, 0x1p400
	// slack covers the roundings in a radius that sums up to 2^30 terms.
	slack = 1 + 0x1p-20
)

// A Ball holds a real number within Radius of Hi + Lo. The zero value is exactly
// 0, and an infinite radius says nothing.
type Ball struct{ Hi, Lo, Radius float64 }

// Unknown returns the ball that holds every number.
func Unknown() Ball { return Ball{Radius: math.Inf(1)} }

// Suits reports whether all weights of net are moderate, as every float32 is.
func Suits(net *network.Network) bool {
	for _, l := range net.Layers {
		if !moderate(l.Weights) || !moderate(l.Bias) || !moderate(l.Slopes) {
			return false
		}
	}
	return true
}

func moderate(values []float64) bool {
	for _, v := range values {
		if size := math.Abs(v); v != 0 && (size < 0x1p-150 || size > 0x1p150) {
			return false
		}
	}
	return true
}

// TwoProduct returns p and e with p + e = a·b exactly. For moderate a and b,
// both may be factors.
func TwoProduct(a, b float64) (p, e float64) {
	p = float64(a * b) // the conversion forbids fusing with a later sum
	return p, math.FMA(a, b, -p)
}

func twoSum(a, b float64) (sum, e float64) {
	sum = a + b
	v := sum - a
	return sum, (a - (sum - v)) + (b - v)
}

// AddScaled adds w times each settled ball of x to the ball of sum in the same
// place. The sums must be settled before any other use.
//
// The high parts are multiplied and added without error. The three roundings
// among the low parts are each at most roundoff times their result. Where x is a
// plain float, their true errors are taken instead. Those are nearly always 0,
// which matters: a sum of products of float32s often lies exactly halfway between
// two float64s, and any radius would leave its rounding open.
func AddScaled(sum []Ball, w float64, x []Ball) {
	if w == 0 {
		return
	}
	size := math.Abs(w)
	sum = sum[:len(x)]
	for i := range x {
		s, v := &sum[i], &x[i]
		p, e := TwoProduct(w, v.Hi)
		hi, carry := twoSum(s.Hi, p)
		if v.Lo == 0 && v.Radius == 0 {
			addend, first := twoSum(carry, e)
			lo, second := twoSum(s.Lo, addend)
			s.Hi, s.Lo, s.Radius = hi, lo, s.Radius+math.Abs(first)+math.Abs(second)
			continue
		}
		low := math.FMA(w, v.Lo, e)
		addend := carry + low
		lo := s.Lo + addend
		s.Hi, s.Lo = hi, lo
		s.Radius += size*v.Radius + roundoff*(math.Abs(low)+math.Abs(addend)+math.Abs(lo))
	}
}

// Dot returns bias + Σ weights[j]·x[j], settled, for the places j that are listed.
// It repeats AddScaled's general step, which the compiler would not inline.
func Dot(weights []float64, x []Ball, places []int, bias float64) Ball {
	s := Ball{Hi: bias}
	for _, j := range places {
		w, v := weights[j], &x[j]
		p, e := TwoProduct(w, v.Hi)
		hi, carry := twoSum(s.Hi, p)
		low := math.FMA(w, v.Lo, e)
		addend := carry + low
		s.Hi, s.Lo = hi, s.Lo+addend
		s.Radius += math.Abs(w)*v.Radius + roundoff*(math.Abs(low)+math.Abs(addend)+math.Abs(s.Lo))
	}
	s.Settle()
	return s
}

// Affine returns the value at x of a form whose last entry is the constant. All
// balls are settled, and so is the result.
func Affine(form, x []Ball) Ball {
	sum := [1]Ball{form[len(x)]}
	for j, v := range x {
		AddScaled(sum[:], v.Hi, form[j:j+1])
		AddScaled(sum[:], v.Lo, form[j:j+1])
		if v.Radius != 0 {
			sum[0].Radius += v.Radius * (math.Abs(form[j].Hi) + math.Abs(form[j].Lo) + form[j].Radius)
		}
	}
	sum[0].Settle()
	return sum[0]
}

// MultiplyAdd returns w·b + c, settled.
func (b Ball) MultiplyAdd(w float64, c Ball) Ball {
	sum := [1]Ball{c}
	AddScaled(sum[:], w, []Ball{b})
	sum[0].Settle()
	return sum[0]
}

// Settle ends a sum: Hi becomes the float64 nearest to Hi + Lo, and all parts
// return to the range in which they can be multiplied.
func (b *Ball) Settle() {
	b.Hi, b.Lo = twoSum(b.Hi, b.Lo)
	// A radius is NaN after 0·∞, and fails this test too.
	if !(math.Abs(b.Hi) <= largest && b.Radius <= largest) {
		*b = Unknown()
		return
	}
	if b.Lo != 0 && math.Abs(b.Lo) < smallest {
		b.Lo, b.Radius = 0, b.Radius+smallest
	}
	if b.Hi != 0 && math.Abs(b.Hi) < smallest {
		b.Hi, b.Radius = 0, b.Radius+smallest
	}
	if b.Radius != 0 {
		b.Radius = max(b.Radius*slack, smallest)
	}
}

// Nearest returns the float64 nearest to the number in a settled ball, if all of
// the ball agrees on it. Zero has no sign.
func (b Ball) Nearest() (v float64, certain bool) {
	if b.Radius == 0 {
		return b.Hi + 0, true
	}
	// Rounding is monotonic, so the ends decide. The margin allows for the
	// rounding of Lo ± margin.
	margin := 2*b.Radius + 4*roundoff*math.Abs(b.Lo)
	return b.Hi, b.Hi+(b.Lo+margin) == b.Hi && b.Hi+(b.Lo-margin) == b.Hi
}

// Positive reports whether the number in a settled ball is above zero, if all of
// the ball agrees on that.
func (b Ball) Positive() (positive, certain bool) {
	return b.Hi > 0, b.Radius == 0 || math.Abs(b.Hi) > 2*b.Radius
}
