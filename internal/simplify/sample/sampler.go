package sample

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/circuit"
)

// A Sampler serves one goroutine.
type Sampler struct {
	*Domain
	rand   *rand.Rand
	truths *circuit.Evaluator
	tested []float64
}

// NewSampler returns one that draws from the given numbers.
func (d *Domain) NewSampler(random *rand.Rand) *Sampler {
	s := &Sampler{Domain: d, rand: random}
	s.truths = d.circuit.NewEvaluator(func(node int) circuit.Truth {
		value := d.atoms[node].at(s.tested)
		if math.IsNaN(value) {
			return circuit.Open
		}
		return circuit.TruthOf(value > 0)
	})
	return s
}

// Admit rounds the integers of a new point, fills in its maxima, and
// reports whether it seems to lie in the domain.
func (s *Sampler) Admit(x []float64) bool {
	for v, integer := range s.Integer {
		if integer {
			x[v] = math.Round(x[v])
		}
	}
	for v, terms := range s.maxima {
		for i := range terms {
			if value := terms[i].at(x); i == 0 || !(value <= x[v]) {
				x[v] = value
			}
		}
	}
	for _, v := range s.moving {
		if x[v] < s.Box[v].Lower || x[v] > s.Box[v].Upper {
			return false
		}
	}
	s.tested = x
	s.truths.Reset()
	return s.truths.Truth(s.root) != circuit.No
}

// draw returns a uniform value of one coordinate.
func (s *Sampler) draw(v int) float64 {
	span, u := s.Box[v], s.rand.Float64()
	if s.Integer[v] {
		span.Lower, span.Upper = span.Lower-0.5, span.Upper+0.5
	}
	return (1-u)*span.Lower + u*span.Upper
}

// Spread returns n points all over the domain, given some that lie in it. They are
// uniform where the domain fills much of its box. Otherwise they come from random walks.
func (s *Sampler) Spread(seeds [][]float64, n int, stop func() bool) [][]float64 {
	const draws, steps = 8, 8
	points := slices.Clone(seeds)
	for len(points) < len(seeds)+n && (len(points) == len(seeds) || !stop()) {
		x, found := slices.Clone(seeds[0]), false
		for i := 0; i < draws && !found; i++ {
			for _, v := range s.moving {
				x[v] = s.draw(v)
			}
			found = s.Admit(x)
		}
		if !found {
			x = s.pick(points)
			for range steps {
				if next := s.Step(x, points); s.Admit(next) {
					x = next
				}
			}
		}
		points = append(points, x)
	}
	return points[len(seeds):]
}

func (s *Sampler) pick(points [][]float64) []float64 { return points[s.rand.IntN(len(points))] }

// Step proposes a point near x, for a walk among some others. Their differences keep to
// the equations that they share, and their coordinates to sets of values.
func (s *Sampler) Step(x []float64, others [][]float64) []float64 {
	if x = slices.Clone(x); len(s.moving) == 0 {
		return x
	}
	a, b := s.pick(others), s.pick(others)
	switch v := s.moving[s.rand.IntN(len(s.moving))]; s.rand.IntN(6) {
	case 0:
		x[v] = s.draw(v)
	case 1:
		x[v] = a[v]
	default:
		length := s.rand.NormFloat64() / math.Sqrt(float64(len(s.moving)))
		for _, v := range s.moving {
			x[v] += length * (a[v] - b[v])
		}
	}
	return x
}

// Slide moves from x along a direction, and along each wall that it meets, for at most so
// many times that direction. A long slide ends in a corner. The domain's own walls count too.
func (s *Sampler) Slide(x, direction []float64, length float64, walls []Wall) []float64 {
	const mostTurns, vanished = 16, 1e-9
	// Angles are measured in the box scaled to a cube.
	x, d := slices.Clone(x), make([]float64, len(x))
	for _, v := range s.moving {
		if !math.IsNaN(direction[v] + x[v]) {
			d[v] = direction[v] / s.width(v)
		}
	}
	var met [][]float64 // orthonormal
	for least := vanished * floats.Norm(d, 2); len(met) < mostTurns && floats.Norm(d, 2) > least; {
		reach, normal := s.firstWall(x, d, length, walls)
		for _, v := range s.moving {
			x[v] = s.Box[v].Clamp(x[v] + reach*d[v]*s.width(v))
		}
		if normal == nil {
			break
		}
		for _, earlier := range met {
			floats.AddScaled(normal, -floats.Dot(normal, earlier), earlier)
		}
		floats.Scale(1/floats.Norm(normal, 2), normal)
		floats.AddScaled(d, -floats.Dot(d, normal), normal)
		met, length = append(met, normal), length-reach
	}
	return x
}

func (d *Domain) width(v int) float64 { return d.Box[v].Upper - d.Box[v].Lower }

// firstWall returns how far x can go along the scaled direction, and the scaled normal of
// what stops it short of the length, if anything does.
func (s *Sampler) firstWall(x, d []float64, length float64, walls []Wall) (reach float64, normal []float64) {
	const parallel, short = 1e-10, 1 - 1e-9 // so that rounding cannot carry x through a wall
	reach, size := length, floats.Norm(d, 2)
	face, first := -1, (*Wall)(nil)
	for _, v := range s.moving {
		end := s.Box[v].Upper
		if d[v] < 0 {
			end = s.Box[v].Lower
		}
		if t := (end - x[v]) / (d[v] * s.width(v)); math.Abs(d[v]) > parallel*size && t < reach {
			reach, face = t, v
		}
	}
	for _, list := range [2][]Wall{s.walls, walls} {
		for i := range list {
			room, pace, norm := list[i].Offset, 0.0, 0.0
			for v, c := range list[i].Normal {
				if c != 0 {
					room, pace, norm = room+c*x[v], pace+c*s.width(v)*d[v], norm+math.Abs(c*s.width(v))
				}
			}
			if t := max(room, 0) / -pace; -pace > parallel*size*norm && t < reach {
				reach, first = short*t, &list[i]
			}
		}
	}
	if first != nil {
		normal = make([]float64, len(x))
		for v, c := range first.Normal {
			normal[v] = c * s.width(v)
		}
	} else if face >= 0 {
		normal = make([]float64, len(x))
		normal[face] = 1
	}
	return reach, normal
}
