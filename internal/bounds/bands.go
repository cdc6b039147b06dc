package bounds

import (
	"math"

	"eqtree/internal/interval"
	"eqtree/internal/unit"
)

// rounding covers the few operations that make an intercept.
const rounding = 0x1p-50

// A band holds the two lines around a unit in a form that needs no branch:
//
//	a·unit(z) ≤ (a·slope + |a|·slopeGap)·z + a·offset + |a|·offsetGap
//
// for the z that its row computes, with every rounding error in offsetGap.
type band struct{ slope, slopeGap, offset, offsetGap float64 }

// newBand takes the slack of the unit's row.
func (e *enclosure) newBand(r *unit.Relaxation, slack float64) band {
	below, above, low, high := r.Below.Slope, r.Above.Slope, r.Below.Intercept, r.Above.Intercept
	doubt := max(math.Abs(below), math.Abs(above))*slack + e.gamma*(math.Abs(low)+math.Abs(high)) + tiny
	return band{(above + below) / 2, (above - below) / 2, (high + low) / 2, (high-low)/2 + doubt}
}

// linesAlong returns the two lines of that slope around open unit u, which is no product.
func (e *enclosure) linesAlong(u int, slope float64) *unit.Relaxation {
	return &unit.Relaxation{Below: unit.Line{Slope: slope, Intercept: -e.excess(u, -1, -slope, 0)}, Above: unit.Line{Slope: slope, Intercept: e.excess(u, 1, slope, 0)}}
}

// productBands shares the tangent plane at the middle (p, q) between a product and its
// factor: x·y = (q·x - p·q) + p·y + (x - p)·(y - q).
func (e *enclosure) productBands(x, y interval.Interval, xSlack, ySlack float64) (product, factor band) {
	p, q := x.Middle(), y.Middle()
	rest := max(p-x.Lower, x.Upper-p) * max(q-y.Lower, y.Upper-q) * inflate
	return band{slope: q, offset: -p * q, offsetGap: rest + math.Abs(q)*xSlack + e.gamma*math.Abs(p*q) + tiny},
		band{slope: p, offsetGap: math.Abs(p)*ySlack + tiny}
}

// excess bounds weight·value - slope·z - partner·y from above for open unit u, where y
// is the factor of a product. Any slopes give a valid bound; good ones a tight bound.
func (e *enclosure) excess(u int, weight, slope, partner float64) float64 {
	z := e.ranges[u].Interval
	switch kind := e.unit(u); kind.Shape {
	case Kink:
		return unit.Hinge(kind.Slope).Excess(weight, slope, z)
	case Jump, Curve:
		return kind.Kind.Excess(weight, slope, z)
	case Factor:
		return unit.Identity.Excess(0, slope, z)
	}
	// It is linear in each factor, and so largest at a corner.
	y, most := e.ranges[u+1].Interval, math.Inf(-1)
	for _, corner := range [4][2]float64{{z.Lower, y.Lower}, {z.Lower, y.Upper}, {z.Upper, y.Lower}, {z.Upper, y.Upper}} {
		most = max(most, weight*corner[0]*corner[1]-slope*corner[0]-partner*corner[1])
	}
	return most + rounding*((math.Abs(weight)*y.Magnitude()+math.Abs(slope))*z.Magnitude()+math.Abs(partner)*y.Magnitude()) + tiny
}
