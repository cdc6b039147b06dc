package slice

import (
	"math"

	"eqtree/invariants"
)

// rounding is the share of its terms' size below which a sum counts as zero: a
// few hundred units in the last place.
const rounding = 0x1p-44

// An Axis is an input and the range of it that is shown.
type Axis struct {
	Input        int
	Lower, Upper float64
}

// A Window is a rectangle in the space of inputs. With one axis, nothing depends
// on V.
type Window struct {
	Axes   []Axis
	Values []float64 // of every input; those of the axes are ignored
}

// Visible projects points onto the window, and keeps those that fall in it.
func (w Window) Visible(points [][]float64) (vertices []Vertex) {
	const slack = 1e-6 // a recorded float32 may pass a bound by rounding
	for _, point := range points {
		shares := [2]float64{0.5, 0.5}
		for k, axis := range w.Axes {
			shares[k] = (point[axis.Input] - axis.Lower) / (axis.Upper - axis.Lower)
		}
		if min(shares[0], shares[1]) >= -slack && max(shares[0], shares[1]) <= 1+slack {
			vertices = append(vertices, Vertex{U: shares[0], V: shares[1]})
		}
	}
	return vertices
}

func (w Window) inputs() []Line {
	lines := make([]Line, len(w.Values))
	for i, value := range w.Values {
		lines[i].C = value
	}
	for k, axis := range w.Axes {
		lines[axis.Input] = Line{A: axis.Upper - axis.Lower, C: axis.Lower}
		if k == 1 {
			lines[axis.Input] = Line{B: axis.Upper - axis.Lower, C: axis.Lower}
		}
	}
	return lines
}

func (l *Line) add(weight float64, other Line) {
	l.A += weight * other.A
	l.B += weight * other.B
	l.C += weight * other.C
	l.Noise += rounding * math.Abs(weight) * (math.Abs(other.A) + math.Abs(other.B) + math.Abs(other.C))
}

// combine returns the weighted sum of the first lines, plus a constant.
func combine(weights []float64, constant float64, lines []Line) (sum Line) {
	sum.add(constant, Line{C: 1})
	for i, weight := range weights {
		sum.add(weight, lines[i])
	}
	return sum
}

func combineForm(form []float64, inputs []Line) Line {
	return combine(form[:len(inputs)], form[len(inputs)], inputs)
}

func combineTerm(t invariants.Term, variables []Line) Line {
	constant, _ := t.Constant.Float64()
	sum := combine(nil, constant, nil)
	for _, s := range t.Summands {
		weight, _ := s.Coefficient.Float64()
		sum.add(weight, variables[s.Variable])
	}
	return sum
}
