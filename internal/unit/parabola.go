package unit

import (
	"math"

	"eqtree/internal/interval"
	"eqtree/internal/kernel"
)

// A Parabola bounds a function around a centre c: f(c + d) is within Gap of
// Value + Slope·d + Bend·d².
type Parabola struct{ Value, Slope, Bend, Gap float64 }

// Strip returns a parabola without a bend that holds on a finite z, around any centre.
func Strip(k Kind, centre float64, z interval.Interval) Parabola {
	lines := k.Relax(z)
	slope, below, above := lines.Above.Slope, lines.Below.Intercept, lines.Above.Intercept
	if lines.Below.Slope != slope { // a hinge, whose chord leaves the least gap
		left, _ := k.Estimate(z.Lower)
		right, _ := k.Estimate(z.Upper)
		slope = (right - left) / (z.Upper - z.Lower)
		below, above = -k.Excess(-1, -slope, z), k.Excess(1, slope, z)
	}
	size := math.Abs(slope*centre) + math.Abs(below) + math.Abs(above)
	return Parabola{Value: slope*centre + (below+above)/2, Slope: slope, Gap: (above-below)/2 + rounding*size + underflow}
}

// Around returns a parabola that holds within radius of the centre. That of tanh or a sigmoid
// bends if the radius is small, and its gap then shrinks with the cube of the radius.
func Around(k Kind, centre, radius float64) Parabola {
	const widest = 0.5 // past it, a strip is as tight
	switch {
	case k == Tanh && radius <= widest:
		return tanhAround(centre, radius)
	case k == Sigmoid && radius <= 2*widest: // (1 + tanh(z/2))/2
		p := tanhAround(centre/2, radius/2+underflow)
		return Parabola{(1 + p.Value) / 2, p.Slope / 4, p.Bend / 8, p.Gap/2 + rounding}
	}
	return Strip(k, centre, interval.Outward(centre-radius, centre+radius))
}

// tanhAround takes Taylor's series to the cube, of which d³ = ¾r²·d ± r³/4 leaves little. With
// t = tanh and s = 1 - t², the derivatives are s, -2ts, 2s(3t² - 1) and 8ts(2 - 3t²). The last is
// at most 4.1 and 8s in size, and s grows by at most exp 2r ≤ 1 + 2r + 3r², for r ≤ ½.
func tanhAround(centre, r float64) Parabola {
	at := tanhAt(centre, kernel.Decay(2*math.Abs(centre)))
	t, s, r2 := at.value, at.slope, r*r
	cubic, fourth := s*(t*t-1.0/3), min(4.1, 8*s*(1+2*r+3*r2))
	gap := (math.Abs(cubic)*r/4 + fourth*r2/24) * r2
	return Parabola{t, s + 0.75*cubic*r2, -t * s, gap*(1+rounding) + 4*curveError}
}
