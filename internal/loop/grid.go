package loop

import (
	"encoding/binary"
	"math"

	"eqtree/internal/interval"
)

// A grid divides the coordinates into closed cells, and each side of a cell into notches. Along
// a whole state, a cell is one integer.
type grid struct {
	shear
	origin, size []float64
	whole        []bool
	reach        float64 // in cells, from the origin
}

// A cell holds its index along each coordinate.
type cell string

// An extent is a box within a cell: its first and its last notch along each coordinate. A set
// that keeps only those grows far less at its rim than one of whole cells.
type extent []byte

const notches = 4

func (c cell) index(i int) int { return int(int32(binary.LittleEndian.Uint32([]byte(c[4*i:][:4])))) }

func (e extent) holds(other extent) bool {
	for k := 0; k < len(other); k += 2 {
		if e == nil || other[k] < e[k] || other[k+1] > e[k+1] {
			return false
		}
	}
	return true
}

func (e extent) add(other extent) {
	for k := 0; k < len(e); k += 2 {
		e[k], e[k+1] = min(e[k], other[k]), max(e[k+1], other[k+1])
	}
}

// remoteness returns the distance of a cell from the origin, in cells.
func (g *grid) remoteness(c cell) (distance float64) {
	for i, isWhole := range g.whole {
		if !isWhole {
			distance = math.Hypot(distance, float64(c.index(i)))
		}
	}
	return distance
}

func (g *grid) edge(i, notch int) float64 {
	return g.origin[i] + float64(float64(notch)*(g.size[i]/notches))
}

// side returns coordinate i of an extent of the cell with that index.
func (g *grid) side(i, index int, e extent) interval.Interval {
	if g.whole[i] {
		return interval.Point(float64(index))
	}
	return interval.Interval{Lower: g.edge(i, index*notches+int(e[2*i])), Upper: g.edge(i, index*notches+int(e[2*i+1])+1)}
}

func (g *grid) box(c cell, e extent) box {
	b := make(box, len(g.size))
	for i := range b {
		b[i] = g.side(i, c.index(i), e)
	}
	return b
}

// span returns the first and the last notch that some values need along coordinate i.
func (g *grid) span(i int, values interval.Interval) (first, last int, fits bool) {
	if g.whole[i] {
		return int(values.Lower) * notches, int(values.Lower) * notches, values.Width() == 0 && values.Lower == float64(int32(values.Lower))
	}
	lower, upper := (values.Lower-g.origin[i])/g.size[i], (values.Upper-g.origin[i])/g.size[i]
	if !(-g.reach < lower && upper < g.reach) {
		return 0, 0, false
	}
	for first = int(math.Floor(lower*notches)) + 1; g.edge(i, first) > values.Lower; {
		first--
	}
	for last = max(first, int(math.Floor(upper*notches))-1); g.edge(i, last+1) < values.Upper; {
		last++
	}
	return first, last, true
}

func cellOf(notch int) int { return int(math.Floor(float64(notch) / notches)) }
