package sketch

import "math/bits"

const (
	// reach is how far from the origin a sketch looks where the box is wider.
	reach = 0x1p14
	// tolerance is the value within which a vertex counts as on a plane. It is
	// some hundred roundings of a coordinate as large as reach.
	tolerance = 0x1p-32
	// maxVertices ends a search, since a cut takes quadratic time.
	maxVertices = 4096
	// allocationWork is what making a polytope costs besides its arithmetic.
	allocationWork = 200
)

// A polytope is a list of vertices, each with a bit for every facet that it lies on.
type polytope struct {
	points []float64
	facets []uint64
	dim    int // less than the number of coordinates for a wall
}

// sides is the set of a plane's sides that a polytope reaches.
type sides uint8

const (
	up sides = 1 << iota
	down
	both = up | down
)

// words returns about how much memory p and its owner take.
func (p *polytope) words() int { return len(p.points) + len(p.facets) + 32 }

func newBox(low, high []float64) *polytope {
	p := &polytope{dim: len(low)}
	for corner := range 1 << len(low) {
		var facets uint64
		for c := range low {
			nearest := min(max(0, low[c]), high[c])
			ends := [...]float64{max(low[c], nearest-reach), min(high[c], nearest+reach)}
			p.points, facets = append(p.points, ends[corner>>c&1]), facets|1<<(2*c+corner>>c&1)
		}
		p.facets = append(p.facets, facets)
	}
	return p
}

func (f Plane) at(point []float64) float64 {
	sum := f[len(f)-1]
	for c, v := range point[:len(f)-1] {
		sum += float64(f[c] * v)
	}
	return sum
}

// faces reports whether two parallel planes have the same upper side.
func (f Plane) faces(g Plane) bool { return f.at(g) > f[len(f)-1] }

func (s *search) sidesOf(p *polytope, plane Plane) (found sides) {
	i := 0
	for ; i < len(p.points) && found != both; i += s.dim {
		found |= sideOf(plane.at(p.points[i:]))
	}
	s.work -= int64(i + 2*i/s.dim)
	return found
}

func sideOf(value float64) (side sides) {
	if value > tolerance {
		side = up
	}
	if value < -tolerance {
		side = down
	}
	return side
}

// cut divides a polytope that reaches both sides of a plane. The face is what the
// two parts share.
func (s *search) cut(p *polytope, plane Plane) (above, below, face *polytope) {
	var used uint64
	s.values = s.values[:0]
	for i, facets := range p.facets {
		s.values, used = append(s.values, plane.at(p.points[i*s.dim:])), used|facets
	}
	face = s.section(p)
	if len(face.facets) > maxVertices {
		s.work = 0
	}
	// With no bit left, later cuts miss some edges, and the sketch is the worse for it.
	bit := ^used & (used + 1)
	return s.part(p, face, up, bit), s.part(p, face, down, bit), face
}

// section returns where p meets the plane that has s.values at its vertices.
func (s *search) section(p *polytope) *polytope {
	n := len(p.facets)
	face := &polytope{make([]float64, 0, n*s.dim), make([]uint64, 0, n), p.dim - 1}
	for i, high := range s.values {
		from := p.points[i*s.dim:][:s.dim]
		switch sideOf(high) {
		case 0:
			face.points, face.facets = append(face.points, from...), append(face.facets, p.facets[i])
		case up:
			s.work -= int64(2 * n)
			for j, low := range s.values {
				if low < -tolerance && bits.OnesCount64(p.facets[i]&p.facets[j]) >= p.dim-1 && s.isEdge(p, i, j) {
					along := high / (high - low)
					for c, to := range p.points[j*s.dim:][:s.dim] {
						face.points = append(face.points, from[c]+float64(along*(to-from[c])))
					}
					face.facets = append(face.facets, p.facets[i]&p.facets[j])
				}
			}
		}
	}
	s.work -= allocationWork + int64(len(p.points)+len(face.points))
	return face
}

// isEdge reports whether no third vertex lies on all the facets that two share.
func (s *search) isEdge(p *polytope, i, j int) bool {
	s.work -= int64(len(p.facets))
	shared := p.facets[i] & p.facets[j]
	for k, facets := range p.facets {
		if facets&shared == shared && k != i && k != j {
			return false
		}
	}
	return true
}

// part returns the face, as the facet with this bit, and the vertices on one side of it.
func (s *search) part(p, face *polytope, side sides, bit uint64) *polytope {
	n := len(face.facets)
	for _, value := range s.values {
		if sideOf(value) == side {
			n++
		}
	}
	q := &polytope{append(make([]float64, 0, n*s.dim), face.points...), make([]uint64, 0, n), p.dim}
	for _, facets := range face.facets {
		q.facets = append(q.facets, facets|bit)
	}
	for i, value := range s.values {
		if sideOf(value) == side {
			q.points, q.facets = append(q.points, p.points[i*s.dim:][:s.dim]...), append(q.facets, p.facets[i])
		}
	}
	s.work -= allocationWork + int64(len(q.points))
	return q
}
