package loop

import (
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/zonotope"
)

// A coverer lists the cells that a piece meets. It is for one goroutine.
type coverer struct {
	*grid
	space *zonotope.Space

	// Of the piece:
	forms       []zonotope.Form // its coordinates
	ranges      box
	first, last []int // notches
	slabs       []slab
	unfit       int // the coordinate that did not fit the grid, or -1

	// Of the cell in hand:
	index  []int
	key    []byte
	extent extent
	sides  box

	visited int64 // cells, as a measure of work
}

// A slab holds a piece between two planes.
type slab struct {
	direction []float64
	interval.Interval
}

func (g *grid) newCoverer(space *zonotope.Space) *coverer {
	n := len(g.size)
	return &coverer{grid: g, space: space, first: make([]int, n), last: make([]int, n), index: make([]int, n), key: make([]byte, 4*n), extent: make(extent, 2*n), sides: make(box, n)}
}

// cover passes on the part of the piece in each cell, unless that is known, until take returns
// false. It reports whether it got through all cells, which it does not if they are more than most.
func (c *coverer) cover(piece *flow.Piece, known map[cell]extent, most float64, take func(cell, extent) bool) bool {
	count := 1.0
	c.unfit, c.slabs = -1, c.slabs[:0]
	c.forms, c.ranges = c.coordinates(c.space, piece, c.forms[:0], c.ranges[:0])
	for i, values := range c.ranges {
		var fits bool
		if c.first[i], c.last[i], fits = c.span(i, values); !fits {
			c.unfit = i
			return false
		}
		c.index[i], count = cellOf(c.first[i]), count*float64(cellOf(c.last[i])-cellOf(c.first[i])+1)
	}
	for ; count <= most; c.visited++ {
		for i, index := range c.index {
			binary.LittleEndian.PutUint32(c.key[4*i:], uint32(index))
			c.extent[2*i], c.extent[2*i+1] = byte(max(c.first[i]-index*notches, 0)), byte(min(c.last[i]-index*notches, notches-1))
		}
		if old := known[cell(c.key)]; !old.holds(c.extent) && (take == nil || c.narrow() && !old.holds(c.extent) && !take(cell(c.key), slices.Clone(c.extent))) {
			return false
		}
		i := 0
		for ; i < len(c.index) && c.index[i] == cellOf(c.last[i]); i++ {
			c.index[i] = cellOf(c.first[i])
		}
		if i == len(c.index) {
			return true
		}
		c.index[i]++
	}
	return false
}

// narrow drops the notches at the ends of the extent that lie outside a slab, and reports
// whether any is left.
func (c *coverer) narrow() bool {
	if len(c.slabs) == 0 {
		c.findSlabs()
	}
	for i := range c.sides {
		c.sides[i] = c.side(i, c.index[i], c.extent)
	}
	for _, s := range c.slabs {
		c.visited++
		sum := interval.Sum{}.Add(-1, s.Interval)
		for i, d := range s.direction {
			sum = sum.Add(d, c.sides[i])
		}
		room := sum.Interval() // for the sum to fall, and to rise, until it has passed the slab
		if room.Lower > 0 || room.Upper < 0 {
			return false
		}
		for i, d := range s.direction {
			if !c.whole[i] && d != 0 {
				c.limit(i, d > 0, -room.Lower/math.Abs(d))
				c.limit(i, d < 0, room.Upper/math.Abs(d))
			}
		}
		for i := range c.sides {
			if c.extent[2*i] > c.extent[2*i+1] {
				return false
			}
		}
		for i := range c.sides {
			c.sides[i] = c.side(i, c.index[i], c.extent)
		}
	}
	return true
}

// limit drops the notches along coordinate i that are beyond a distance from the lower end of
// its side, or else from the upper.
func (c *coverer) limit(i int, fromLower bool, distance float64) {
	first, last, base := &c.extent[2*i], &c.extent[2*i+1], c.index[i]*notches
	distance *= 1 + 0x1p-50 // it was rounded
	if fromLower {
		for most := interval.Point(c.sides[i].Lower).Plus(interval.Point(distance)).Upper; c.edge(i, base+int(*last)) > most; {
			*last--
		}
		return
	}
	for least := interval.Point(c.sides[i].Upper).Plus(interval.Point(-distance)).Lower; c.edge(i, base+int(*first)+1) < least; {
		*first++
	}
}

// findSlabs takes the piece's principal axes, in units of cells. It is thin along some of them.
func (c *coverer) findSlabs() {
	n, forms := len(c.size), c.forms
	moments := mat.NewSymDense(n, nil)
	for i := range n {
		for k := range i + 1 {
			sum := 0.0
			for j, w := range forms[i].Weights {
				sum += w * forms[k].Weights[j]
			}
			moments.SetSym(i, k, sum/c.size[i]/c.size[k])
		}
	}
	c.visited += int64(16 * n)
	for _, direction := range principalAxes(moments, c.size) {
		c.slabs = append(c.slabs, slab{direction, c.space.Along(direction, forms)})
	}
}

// principalAxes returns the eigenvectors of some moments that were taken in the given units, as
// directions in the plain ones.
func principalAxes(moments *mat.SymDense, units []float64) (axes [][]float64) {
	var eigen mat.EigenSym
	var vectors mat.Dense
	if !(mat.Norm(moments, 1) < zonotope.Largest) || !eigen.Factorize(moments, true) {
		return nil
	}
	eigen.VectorsTo(&vectors)
	for k := range units {
		axis := mat.Col(nil, k, &vectors)
		for i := range axis {
			axis[i] /= units[i]
		}
		axes = append(axes, axis)
	}
	return axes
}
