package distance

import (
	"context"
	"math"

	"eqtree/internal/checker/cell"
	"eqtree/internal/checker/enclose"
)

// This file picks coordinates and splits. It is not trusted: any choice is sound.

// share adds to a unit's shares those of one of its arguments, whose slopes are sumSlopes.
func (b *bounder) share(column int, doubt float64, arguments int) {
	width := doubt
	for k, radius := range b.radii {
		width += math.Abs(b.sumSlopes[k]) * radius
	}
	scale, shares := 1/(width*float64(arguments)), b.shares[column*len(b.radii):]
	for k, radius := range b.radii {
		shares[k] += math.Abs(b.sumSlopes[k]) * radius * scale
	}
}

// A diagnosis says where the doubt of a linear bound comes from.
type diagnosis struct {
	blame []float64 // how much of it is due to each coordinate
	// hinge is the column of the one that causes most, or -1 if none causes much.
	hinge       int
	hingeFactor float64
}

// diagnose explains the doubt of the last backward pass. What a unit owes to the doubts
// of earlier ones is spread as the widths of all doubtful units are.
func (b *bounder) diagnose(whole float64) diagnosis {
	const muchDoubt = 0.25
	d, found, most := len(b.radii), diagnosis{hinge: -1}, muchDoubt*whole
	blame, usual := make([]float64, d), make([]float64, d)
	inherited, total := 0.0, 0.0
	for column := d; column < len(b.bands); column++ {
		if b.bands[column].Doubt == 0 {
			continue
		}
		doubt := math.Abs(b.factors[column]) * b.bands[column].Doubt
		if _, isHinge := b.graph.units[column-d].function.(enclose.Hinge); isHinge && doubt > most {
			found.hinge, found.hingeFactor, most = column, math.Abs(b.factors[column]), doubt
		}
		inherited += doubt
		for k, share := range b.shares[column*d:][:d] {
			blame[k], inherited = blame[k]+doubt*share, inherited-doubt*share
			usual[k], total = usual[k]+share, total+share
		}
	}
	if inherited > 0 && total > 0 {
		for k := range blame {
			blame[k] += inherited * usual[k] / total
		}
	}
	found.blame = blame
	return found
}

// widths is the blame where there is no bound: the share of the leaf's extent that is left.
func widths(box, whole []cell.Span) []float64 {
	blame := make([]float64, len(box))
	for k, span := range box {
		blame[k] = (span.Upper - span.Lower) / (whole[k].Upper - whole[k].Lower)
	}
	return blame
}

// chooseAxis returns the coordinate with most blame above least that can be halved, or -1.
func chooseAxis(box []cell.Span, blame []float64, least float64) int {
	axis := -1
	for k := range blame {
		if blame[k] > least && canHalve(box, k) {
			axis, least = k, blame[k]
		}
	}
	return axis
}

// choosePivots picks the rows of a leaf that make the best coordinates for it. A leaf
// is often a thin, slanted strip, along which the network hardly bends. Each pivot
// shrinks the volume of the box around it by at least the gain.
func choosePivots(ctx context.Context, c *cell.Cell, rows []cell.Row) (pivots []pivot) {
	const gain, thinnest = 1.2, 1e-9
	box := c.Shape().Box
	// Entry k of a row is its slope along coordinate k, with both scaled to a width of 1.
	table := make([][]float64, len(rows))
	for i, r := range rows {
		span := extent(c, r.Form)
		for k, side := range box {
			table[i] = append(table[i], r.Form.Approximate[k]*max(side.Upper-side.Lower, thinnest)/max(span.Upper-span.Lower, thinnest))
		}
	}
	for len(pivots) < mostPivots && ctx.Err() == nil {
		best, entry := pivot{row: -1}, gain
		for i := range table {
			for k, a := range table[i] {
				if math.Abs(a) > math.Abs(entry) {
					best, entry = pivot{i, k}, a
				}
			}
		}
		if best.row < 0 {
			break
		}
		pivots = append(pivots, best)
		chosen := append([]float64(nil), table[best.row]...)
		for _, row := range table {
			ratio := row[best.column] / entry
			for k := range row {
				row[k] -= ratio * chosen[k]
			}
			row[best.column] = ratio
		}
	}
	return pivots
}
