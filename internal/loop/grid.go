package loop

import (
	"encoding/binary"
	"math"

	"gonum.org/v1/gonum/mat"

	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/zonotope"
)

// A grid divides the states into closed cells. Along a whole state, a cell is one integer.
type grid struct {
	origin, size []float64
	whole        []bool
	reach        float64 // in cells, from the origin
}

// A cell holds its index along each state.
type cell string

func (g *grid) edge(i, index int) float64 { return g.origin[i] + float64(float64(index)*g.size[i]) }

func (g *grid) side(i, index int) interval.Interval {
	if g.whole[i] {
		return interval.Point(float64(index))
	}
	return interval.Interval{Lower: g.edge(i, index), Upper: g.edge(i, index+1)}
}

func (g *grid) box(c cell) box {
	b := make(box, len(g.size))
	for i := range b {
		b[i] = g.side(i, int(int32(binary.LittleEndian.Uint32([]byte(c[4*i:][:4])))))
	}
	return b
}

// span returns the first and the last cell that some values need along state i.
func (g *grid) span(i int, values interval.Interval) (first, last int, fits bool) {
	if g.whole[i] {
		return int(values.Lower), int(values.Lower), values.Width() == 0 && values.Lower == float64(int32(values.Lower))
	}
	lower, upper := (values.Lower-g.origin[i])/g.size[i], (values.Upper-g.origin[i])/g.size[i]
	if !(-g.reach < lower && upper < g.reach) {
		return 0, 0, false
	}
	for first = int(math.Floor(lower)) + 1; g.edge(i, first) > values.Lower; {
		first--
	}
	for last = max(first, int(math.Floor(upper))-1); g.edge(i, last+1) < values.Upper; {
		last++
	}
	return first, last, true
}

// A coverer lists the cells that a piece meets. It is for one goroutine.
type coverer struct {
	*grid
	space              *zonotope.Space
	first, last, index []int
	key                []byte
	slabs              []slab
	unfit              int // the state that the last piece did not fit, or -1
}

// A slab holds a piece between two planes.
type slab struct {
	direction []float64
	interval.Interval
}

func (g *grid) newCoverer(space *zonotope.Space) *coverer {
	n := len(g.size)
	return &coverer{grid: g, space: space, first: make([]int, n), last: make([]int, n), index: make([]int, n), key: make([]byte, 4*n)}
}

// cover passes on each cell that is not known and that the piece may meet, until take returns
// false. It reports whether it got through them all, which it does not if they are more than most.
func (c *coverer) cover(piece *flow.Piece, known map[cell]bool, most float64, take func(cell) bool) bool {
	count := 1.0
	c.unfit, c.slabs = -1, c.slabs[:0]
	for i, values := range piece.Ranges {
		var fits bool
		if c.first[i], c.last[i], fits = c.span(i, values); !fits {
			c.unfit = i
			return false
		}
		count *= float64(c.last[i] - c.first[i] + 1)
	}
	if count > most {
		return false
	}
	copy(c.index, c.first)
	for {
		for i, index := range c.index {
			binary.LittleEndian.PutUint32(c.key[4*i:], uint32(index))
		}
		if !known[cell(c.key)] && (take == nil || c.mayMeet(piece) && !take(cell(c.key))) {
			return false
		}
		i := 0
		for ; i < len(c.index) && c.index[i] == c.last[i]; i++ {
			c.index[i] = c.first[i]
		}
		if i == len(c.index) {
			return true
		}
		c.index[i]++
	}
}

func (c *coverer) mayMeet(piece *flow.Piece) bool {
	if len(c.slabs) == 0 {
		c.findSlabs(piece)
	}
	for _, s := range c.slabs {
		var sum interval.Sum
		for i, d := range s.direction {
			sum = sum.Add(d, c.side(i, c.index[i]).Meet(piece.Ranges[i]))
		}
		if both := sum.Interval().Meet(s.Interval); both.Lower > both.Upper {
			return false
		}
	}
	return true
}

// findSlabs takes the piece's principal axes, in units of cells. It is thin along some of them.
func (c *coverer) findSlabs(piece *flow.Piece) {
	n, forms := len(c.size), piece.Set.Forms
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
	c.space.Reset(piece.Set)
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
