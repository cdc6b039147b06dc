package unit

import (
	"math"

	"eqtree/internal/interval"
)

// An arc is a curve over a finite part of its domain, sampled at the ends.
type arc struct {
	*curve
	z           interval.Interval
	left, right sample
}

func (c *curve) over(z interval.Interval) arc {
	a := arc{curve: c, z: z, left: c.at(z.Lower)}
	if a.right = a.left; z.Upper != z.Lower {
		a.right = c.at(z.Upper)
	}
	return a
}

func (a *arc) sampleAt(z float64) sample {
	switch z {
	case a.z.Lower:
		return a.left
	case a.z.Upper:
		return a.right
	}
	return a.at(z)
}

// isLongWave reports whether no more is known of the arc than its image.
func (a *arc) isLongWave() bool {
	return a.wave && (a.z.Upper-a.z.Lower > 4*math.Pi || a.z.Magnitude() > farthestAngle)
}

// pieces returns the numbers of the first and the last piece that the arc may meet.
// Piece k ends at bend k.
func (a *arc) pieces() (first, last int) {
	if a.wave {
		return int(math.Floor((a.z.Lower - a.bends[0]) / math.Pi)), int(math.Floor((a.z.Upper-a.bends[0])/math.Pi)) + 2
	}
	return 0, len(a.bends)
}

// piece returns the arc's part of piece k, which may be empty.
func (a *arc) piece(k int) (z interval.Interval, convex bool) {
	if z = a.z; a.wave {
		bend := func(k int) float64 { return math.FMA(float64(k), math.Pi, a.bends[0]) }
		return z.Meet(between(bend(k-1), bend(k))), a.convex == (k%2 == 0)
	}
	if k > 0 {
		z.Lower = max(z.Lower, a.bends[k-1])
	}
	if k < len(a.bends) {
		z.Upper = min(z.Upper, a.bends[k])
	}
	return z, a.convex == (k%2 == 0)
}

// A tilt is the function g(z) = weight·f(z) - slope·z.
type tilt struct{ weight, slope float64 }

// height bounds g(z) from above.
func (t tilt) height(z float64, s sample) float64 {
	curved, straight := t.weight*s.value, t.slope*z
	return curved - straight + math.Abs(t.weight)*s.valueDoubt + rounding*(math.Abs(curved)+math.Abs(straight)) + underflow
}

// rise returns g′ at a sample, and its error.
func (t tilt) rise(s sample) (rise, doubt float64) {
	curved := t.weight * s.slope
	return curved - t.slope, math.Abs(t.weight)*s.slopeDoubt + rounding*(math.Abs(curved)+math.Abs(t.slope)) + underflow
}

// excess bounds g over the arc. Where g is convex it is largest at an end of the
// piece, which is an end of the arc or of a concave piece.
func (a *arc) excess(weight, slope float64) float64 {
	t := tilt{weight, slope}
	if a.isLongWave() {
		anywhere := sample{valueDoubt: 1 + rounding}
		return max(t.height(a.z.Lower, anywhere), t.height(a.z.Upper, anywhere))
	}
	most := max(t.height(a.z.Lower, a.left), t.height(a.z.Upper, a.right))
	for k, last := a.pieces(); k <= last && weight != 0; k++ {
		if piece, convex := a.piece(k); convex != (weight > 0) && piece.Lower < piece.Upper {
			most = max(most, a.summit(t, piece, most))
		}
	}
	if math.IsNaN(most) {
		return math.Inf(1)
	}
	return most
}

// summit bounds g over a piece where it is concave, and so lies below its tangent at
// any point. The best point is where the tangent is level. The search for that ends
// once the bound is close, measured from floor.
func (a *arc) summit(t tilt, piece interval.Interval, floor float64) float64 {
	const mostSteps, closeness = 16, 128
	z, best := piece.Lower, math.Inf(1)
	if a.touch != nil {
		z = piece.Clamp(a.touch(t.slope/t.weight, piece))
	}
	var climb, descent float64 // g′ and -g′ at the ends, once they are known
	for range mostSteps {
		s := a.sampleAt(z)
		rise, doubt := t.rise(s)
		height, reach := t.height(z, s), max((rise+doubt)*(piece.Upper-z), (rise-doubt)*(piece.Lower-z), 0)
		best = min(best, height+reach*(1+rounding))
		if a.touch != nil || best <= floor || reach*closeness <= height-floor || !(math.Abs(rise) > doubt) || reach <= underflow {
			break
		}
		if rise > 0 { // the summit is not to the left
			piece.Lower, climb = z, rise
		} else {
			piece.Upper, descent = z, -rise
		}
		inner := piece.Meet(a.bent)
		if inner.Lower >= inner.Upper {
			inner = piece
		}
		if z = piece.Upper; descent > 0 {
			z = piece.Clamp(inner.Lower + (inner.Upper-inner.Lower)*min(max(climb/(climb+descent), 0.25), 0.75))
		}
	}
	return best
}

func (a *arc) values() interval.Interval {
	if !a.monotonic {
		return a.image.Meet(between(-a.excess(-1, 0), a.excess(1, 0)))
	}
	l, r := &a.left, &a.right
	return a.image.Meet(interval.Outward(min(l.value-l.valueDoubt, r.value-r.valueDoubt), max(l.value+l.valueDoubt, r.value+r.valueDoubt)))
}
