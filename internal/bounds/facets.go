package bounds

import (
	"math"

	"eqtree/internal/kernel"
)

// A facet is the row weight·value - slope·z - partner·y ≤ its maximum, for an open
// unit with the argument z and, if it is a product, the factor y.
type facet struct {
	unit                   int
	weight, slope, partner float64
}

// listFacets puts open unit u near the convex hull of its graph. The first facet lies
// above it, and the second below.
func (o *Optimizer) listFacets(u int) {
	kind, z, band := o.unit(u), o.ranges[u], &o.bands[u]
	below, above := band.slope-band.slopeGap, band.slope+band.slopeGap
	add := func(weight, slope, partner float64) { o.facets = append(o.facets, facet{u, weight, slope, partner}) }
	switch kind.Shape {
	case Kink:
		add(1, above, 0)
		switch {
		case kind.Slope == 0: // the variable's lower end is the other line
			add(-1, -1, 0)
		case kind.Slope < 1:
			add(-1, -below, 0)
			add(-1, below-1-kind.Slope, 0)
		default:
			add(-1, -below, 0)
			add(1, 1+kind.Slope-above, 0)
		}
	case Jump:
		add(1, 1/max(-z.Lower, tiny), 0)
		add(-1, -1/z.Upper, 0)
	case Curve:
		add(1, above, 0)
		add(-1, -below, 0)
		for _, end := range [2]float64{z.Lower, z.Upper} {
			// The tangent at an end adds something only where it is near the curve there.
			value, slope := kind.Kind.Estimate(end)
			for _, sign := range [2]float64{1, -1} {
				if math.Abs(slope) < largest && (kind.Final || o.excess(u, sign, sign*slope, 0)-sign*(value-slope*end) < band.offsetGap/2) {
					add(sign, sign*slope, 0)
				}
			}
		}
	case Product: // McCormick's envelope
		y := o.ranges[u+1]
		add(1, y.Lower, z.Upper)
		add(-1, -y.Lower, -z.Lower)
		add(1, y.Upper, z.Lower)
		add(-1, -y.Upper, -z.Upper)
	case Factor:
	}
	if !kind.HasSides() && (z.Split || kind.Final) {
		add(0, 1, 0)
		add(0, -1, 0)
	}
}

func (o *Optimizer) loadFacets() {
	r := 0
	o.scaled = kernel.Zeros(o.scaled, 2*len(o.origin))
	for k := 0; r < len(o.facets); k++ {
		l := &o.net.layers[k]
		z, y := o.scaled[:l.width], o.scaled[l.width:][:l.width]
		for i := range l.ids {
			column := l.width + i
			u := column - o.column(0)
			size, factorSize := o.rescale(z, l.rows.Row(i), 1), 0.0
			if o.unit(u).Shape == Product {
				factorSize = o.rescale(y, l.rows.Row(i+1), 1)
			}
			for ; r < len(o.facets) && o.facets[r].unit == u; r++ {
				f, row := &o.facets[r], o.tableau.Row(r)
				scale := 1 / (math.Abs(f.slope)*size + math.Abs(f.partner)*factorSize + math.Abs(f.weight)*o.span[column] + tiny)
				for j, v := range z {
					row[j] = scale * f.slope * v
				}
				for j := 0; j < len(y) && f.partner != 0; j++ {
					row[j] += scale * f.partner * y[j]
				}
				row[0] += scale * (o.excess(u, f.weight, f.slope, f.partner) - f.weight*o.origin[column])
				row[column], o.scales[r] = -scale*f.weight*o.span[column], scale
			}
		}
	}
}
