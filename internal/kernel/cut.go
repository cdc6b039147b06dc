package kernel

// This file serves the cut of a bounded polytope by a plane. Only the search for
// edges has a portable version here. Where Partition declines, the caller goes on
// with its own general code, which also handles doubtful signs and directions.

// The fields that end a vertex's record, counted from its last vector. The
// homogeneous coordinates come first, and anything between is zero.
const (
	ErrorField  = 1 + iota // bounds each coordinate's distance from the exact vertex
	NormField              // at least 1 and every exact coordinate's magnitude
	SolvedField            // not zero once the vertex has been computed from its facets
)

// RecordLength returns the length of a record with this many homogeneous coordinates.
func RecordLength(width int) int { return max(2*Lanes, Padded(width+SolvedField)) }

// WidestCut is the longest record that Partition takes.
const WidestCut = 3 * Lanes

// Spare is the room that Sides needs after its last vertex.
const Spare = 2 * Lanes

// Sides holds the vertices on both sides of a plane, as the offsets of their
// records and a bit for each facet that they lie on. Those above the plane are at
// [0, Above), and the others at [Half, Below).
type Sides struct {
	Offsets            []int32
	Facets             []uint64
	Half, Above, Below int
}

// An End is the value of the cutting form at a vertex.
type End struct {
	Size, Margin float64 // the magnitude of the value, and its error; both 0 on the plane
}

// A Cutter holds the records of vertices, and the state of one cut.
type Cutter struct {
	Records []float64
	Stride  int
	Form    [WidestCut]float64 // zero beyond the coordinates
	Rates   [Lanes]float64     // a value's margin per unit of each field
	Worst   [Lanes]float64     // the greatest of each field among the vertices
	Used    uint64             // the facets that they lie on
	Ends    []End              // indexed like Sides
	Edges   []uint32           // i<<16 | j joins vertex i and vertex Half+j

	Epsilon, Inflate   float64
	MaxDrift, MinDrift float64

	values []End // in the order of the vertices, with their signs
}

// Partition sorts vertices into sides, which must have room for all in each half,
// and sets Ends, Used and Worst. It reports false, and leaves all these undefined,
// if a value is within its margin or it does not serve this CPU or stride.
func (c *Cutter) Partition(offsets []int32, facets []uint64, sides *Sides) bool {
	if !accelerated || c.Stride > WidestCut {
		return false
	}
	if len(c.values) <= len(offsets) {
		c.values = make([]End, 2*len(offsets))
	}
	last := sides.Half + len(offsets) - 1
	_, _, _, _ = facets[len(offsets)-1], sides.Offsets[last], sides.Facets[last], c.Ends[last]
	if c.Stride == WidestCut {
		return partition12(c, &offsets[0], &facets[0], len(offsets), sides)
	}
	return partition8(c, &offsets[0], &facets[0], len(offsets), sides)
}

// FindEdges lists the pairs with one vertex on each side that share all facets but
// one. Each vertex lies on this many facets, and so has that many neighbours.
func (c *Cutter) FindEdges(sides *Sides, facets int) {
	if size := sides.Above*facets + sides.Below - sides.Half + 2*Spare; cap(c.Edges) < size {
		c.Edges = make([]uint32, 2*size)
	}
	if accelerated && facets > 1 && sides.Below > sides.Half {
		*(*[Spare]uint64)(sides.Facets[sides.Below:]) = [Spare]uint64{} // nobody's neighbours
		c.Edges = c.Edges[:findEdgesAVX2(sides, c.Edges[:cap(c.Edges)])]
		return
	}
	c.Edges = findEdgesPortable(sides, c.Edges[:cap(c.Edges)])
}

func findEdgesPortable(sides *Sides, edges []uint32) []uint32 {
	count, below := 0, sides.Facets[sides.Half:sides.Below]
	for i, facets := range sides.Facets[:sides.Above] {
		for j, other := range below {
			edges[count] = uint32(i<<16 | j)
			if missing := facets &^ other; missing&(missing-1) == 0 {
				count++
			}
		}
	}
	return edges[:count]
}

// Cross adds to Records, Worst and both sides the point where each edge from the
// first on meets the plane, which becomes the facet bit. It returns the first edge
// whose point would be inaccurate, or the number of edges. Partition must have
// succeeded, every vertex must be a point, and all must have room. The error bound
// is that of interpolate in package vertex.
func (c *Cutter) Cross(sides *Sides, bit uint64, first int) int {
	rest := len(c.Edges) - first
	if rest == 0 {
		return first
	}
	_, _, _ = c.Records[:len(c.Records)+rest*c.Stride], sides.Offsets[sides.Below+rest-1], sides.Facets[sides.Below+rest-1]
	_ = sides.Offsets[:sides.Half][sides.Above+rest-1]
	if c.Stride == WidestCut {
		return cross12(c, sides, bit, first)
	}
	return cross8(c, sides, bit, first)
}
