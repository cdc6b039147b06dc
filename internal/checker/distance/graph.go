package distance

import (
	"fmt"
	"math"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/checker/enclose"
	"eqtree/internal/exact"
	"eqtree/internal/simplified"
	"eqtree/network"
)

// A sum is within doubt of bias plus each weight times its column. None names a
// column twice, unless to subtract it from itself.
type sum struct {
	bias, doubt float64
	columns     []int32
	weights     []float64
}

// A unit is a function of one argument, or without a function the product of two.
type unit struct {
	function  enclose.Function
	arguments []sum
}

// A graph is immutable once it is built. Its columns are the coordinates of the
// inputs, and then its units. The error is the largest of 0 and its goals, or if
// it is signless, of their magnitudes.
type graph struct {
	coordinates int
	units       []unit
	goals       []sum
	signless    bool
}

const (
	identity = enclose.Hinge(1)
	relu     = enclose.Hinge(0)
)

func (g *graph) columns() int { return g.coordinates + len(g.units) }

func (g *graph) weights() (count int) {
	for _, u := range g.units {
		count += len(u.arguments[0].weights)
	}
	return count
}

// apply adds a unit, and returns its column.
func (g *graph) apply(function enclose.Function, arguments ...sum) int {
	g.units = append(g.units, unit{function, arguments})
	return g.columns() - 1
}

func line(bias, weight float64, column int) sum {
	return sum{bias: bias, columns: []int32{int32(column)}, weights: []float64{weight}}
}

func both(a int, weight float64, b int) sum {
	return sum{columns: []int32{int32(a), int32(b)}, weights: []float64{1, weight}}
}

func difference(a, b int) sum { return both(a, -1, b) }

// sumOf returns a form as a sum over the coordinates of a box.
func sumOf(f *cell.Affine, box []cell.Span) sum {
	s, reach := sum{bias: f.Approximate[len(box)]}, 1.0
	for k, span := range box {
		if reach = max(reach, -span.Lower, span.Upper); f.Approximate[k] != 0 {
			s.columns, s.weights = append(s.columns, int32(k)), append(s.weights, f.Approximate[k])
		}
	}
	s.doubt = enclose.Exactly(f.Radius).Scaled(reach).Upper
	return s
}

// copyNetwork fills in the part of the graph that all leaves share.
func (p *Prover) copyNetwork() error {
	g := &p.network
	g.coordinates, g.units = p.domain.Columns, make([]unit, p.source.Inputs)
	copySum := func(from simplified.Sum) sum {
		s := sum{bias: from.Bias, weights: from.Weights, columns: make([]int32, len(from.Columns))}
		for i, column := range from.Columns {
			s.columns[i] = int32(g.coordinates + column)
		}
		return s
	}
	for _, u := range p.source.Units {
		if u.Kind == simplified.Product {
			g.apply(nil, copySum(u.Of), copySum(u.Times))
		} else if function := enclose.Of(u.Kind, u.Parameter); function != nil {
			g.apply(function, copySum(u.Of))
		} else {
			return fmt.Errorf("the checker cannot bound a unit of the kind %q", u.Kind)
		}
	}
	for _, y := range p.source.Outputs {
		p.answers = append(p.answers, g.apply(identity, copySum(y)))
	}
	g.finish(p.source, p.answers)
	return nil
}

// finish replaces the columns of raw outputs by those after the final step.
func (g *graph) finish(source *simplified.Source, outputs []int) {
	switch source.Final {
	case network.Tanh:
		g.applyToEach(simplified.Tanh, outputs)
	case network.Sigmoid:
		g.applyToEach(simplified.Sigmoid, outputs)
	case network.Softmax:
		// Output i is exp(yᵢ - total), where total = log Σ exp y grows by a softplus
		// for each y. No exponent is positive, and saying so keeps the bounds finite.
		total := outputs[0]
		for _, y := range outputs[1:] {
			total = g.apply(identity, both(total, 1, g.apply(enclose.Of(simplified.Softplus, 0), difference(y, total))))
		}
		for i, y := range outputs {
			outputs[i] = g.apply(enclose.Of(simplified.Exp, 0), line(0, -1, g.apply(relu, difference(total, y))))
		}
	}
	for i, scale := range source.Scale {
		outputs[i] = g.apply(identity, line(source.Offset[i], scale, outputs[i]))
	}
}

func (g *graph) applyToEach(kind simplified.Kind, columns []int) {
	for i, column := range columns {
		columns[i] = g.apply(enclose.Of(kind, 0), line(0, 1, column))
	}
}

// limit returns the column of max(y, end) if sign is 1, and of min(y, end) if it is -1.
func (g *graph) limit(y int, end, sign float64) int {
	if math.IsInf(end, 0) {
		return y
	}
	limited := line(end, sign, g.apply(relu, line(-sign*end, sign, y)))
	limited.doubt = math.Abs(end) * 0x1p-53 // so that the end may be read as its shortest decimal
	return g.apply(identity, limited)
}

// errorGraph returns the graph of the leaf's error, and the columns of its outputs.
// Place writes an affine function of the inputs over the graph's coordinates.
func (l *Leaf) errorGraph(inputs []sum, place func(exact.Vector) sum) (g *graph, outputs []int) {
	p := l.prover
	g = &graph{coordinates: p.network.coordinates, units: slices.Clone(p.network.units), signless: p.source.Final != network.Argmax}
	for i, x := range inputs {
		g.units[i] = unit{identity, []sum{x}}
	}
	if !g.signless {
		for action, score := range p.answers {
			if action != l.node.Action {
				g.goals = append(g.goals, difference(score, p.answers[l.node.Action]))
			}
		}
		return g, nil
	}
	for _, form := range l.node.Formula {
		outputs = append(outputs, g.apply(identity, place(exact.NewVector(form))))
	}
	g.finish(p.source, outputs)
	for i, answer := range p.answers {
		if p.lower != nil {
			outputs[i] = g.limit(g.limit(outputs[i], p.lower[i], 1), p.upper[i], -1)
		}
		g.goals = append(g.goals, difference(outputs[i], answer))
	}
	return g, outputs
}

// estimate returns roughly the error at a point, with values as scratch space.
func (g *graph) estimate(at, values []float64) (largest float64) {
	copy(values, at)
	for i, u := range g.units {
		z := u.arguments[0].estimate(values)
		if u.function == nil {
			values[g.coordinates+i] = z * u.arguments[1].estimate(values)
		} else {
			values[g.coordinates+i] = u.function.Estimate(z)
		}
	}
	for _, goal := range g.goals {
		gap := goal.estimate(values)
		if largest = max(largest, gap); g.signless {
			largest = max(largest, -gap)
		}
	}
	return largest
}

func (s *sum) estimate(values []float64) float64 {
	total, weights := s.bias, s.weights[:len(s.columns)]
	for i, column := range s.columns {
		total += weights[i] * values[column]
	}
	return total
}
