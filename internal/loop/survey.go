package loop

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"eqtree/internal/plant"
	"eqtree/invariants"
)

// A survey is what sampled runs have shown of the states. It gives the methods their scales,
// and proves nothing.
type survey struct {
	hull    box
	late    box // the same from a step on
	from    int
	longest int           // the last step of a run
	centre  []float64     // where the first run ended
	moments *mat.SymDense // of the moves of the states in one step, unless they are many
	points  [][]float64   // some of the states, most of them early in their runs
	whole   []bool        // whether each state was an integer throughout
	left    []string      // for each of the plant's ranges, where a run was first seen outside it
}

const mostPoints = 1 << 12

func (j *job) newSurvey() *survey {
	const mostSheared = 16
	n, moments := len(j.States), (*mat.SymDense)(nil)
	if n <= mostSheared {
		moments = mat.NewSymDense(n, nil)
	}
	return &survey{moments: moments, hull: slices.Clone(j.Start.Box), late: emptyBox(n), whole: slices.Repeat([]bool{true}, n), left: make([]string, len(j.Ranges))}
}

func (s *survey) note(m *plant.Machine) {
	x := m.Given(m.Start)
	if s.hull.addPoint(x); m.Step >= s.from {
		s.late.addPoint(x)
	}
	s.longest = m.Step
	if s.moments != nil && m.Step < firstHorizon {
		if m.Step > 0 {
			floats.Sub(s.centre, x)
			blas64.Syr(1, blas64.Vector{N: len(x), Data: s.centre, Inc: 1}, s.moments.RawSymmetric())
		}
		if step := uint(m.Step); bits.Len(step)-bits.TrailingZeros(step) <= 2 && len(s.points) < mostPoints { // 0 to 4, 6, 8, 12, 16, ...
			s.points = append(s.points, slices.Clone(x))
		}
	}
	s.centre = append(s.centre[:0], x...)
	for i, v := range x {
		s.whole[i] = s.whole[i] && v == math.Round(v) && !m.States[i].Flows
	}
	for k, r := range m.Ranges {
		if s.left[k] == "" && m.HasLeft(r) {
			s.left[k] = m.Where()
		}
	}
}

func (s *survey) add(other *survey) {
	if s.hull.add(other.hull); s.moments != nil && len(s.points) < mostPoints {
		s.moments.AddSym(s.moments, other.moments)
		s.points = append(s.points, other.points...)
	}
	s.late.add(other.late)
	s.longest = max(s.longest, other.longest)
	for i := range s.whole {
		s.whole[i] = s.whole[i] && other.whole[i]
	}
	for k := range s.left {
		s.left[k] = cmp.Or(s.left[k], other.left[k])
	}
}

// scales returns about how far each state varies. None is 0.
func (s *survey) scales() []float64 {
	scales := make([]float64, len(s.hull))
	for i, side := range s.hull {
		if scales[i] = side.Width(); !(scales[i] > 1e-6*side.Magnitude()) {
			scales[i] = 1e-6 * (1 + side.Magnitude())
		}
	}
	return scales
}

// lastStep returns the step by which a piece should have met an eventually. One that lingers on
// is most likely too wide.
func (s *survey) lastStep(c *plant.Claim) int {
	if last := 2*s.longest + 16; c.Eventually && 4*last < c.To.Step {
		return last
	}
	return plant.Never
}

// mostError returns for each state the error at which a piece is surely of no more use.
func (s *survey) mostError() []float64 {
	limits := s.scales()
	for i, scale := range limits {
		limits[i] = 1 + 8*scale
	}
	return limits
}

// warnings has one for each statement that a run was seen to leave.
func (s *survey) warnings(p *plant.Plant) (all []string) {
	var last *invariants.Statement
	for k, r := range p.Ranges {
		if s.left[k] != "" && (last == nil || r.Statement.Position != last.Position) { // once for a vector
			all, last = append(all, r.Warning(s.left[k])), r.Statement
		}
	}
	return all
}
