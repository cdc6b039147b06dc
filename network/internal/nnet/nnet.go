// Package nnet reads the text format of Reluplex and ACAS Xu. After comments, a
// file has these lines:
//
//	layers, inputs, outputs, largest width
//	the widths, inputs first
//	a flag that means nothing (some writers leave it out)
//	the least and, on the next line, the greatest value of each input
//	the means and, on the next line, the ranges: one per input, then one for all outputs
//	for each layer, its rows of weights, then its biases
//
// The function is net((clip(x) − mean)/range)·range + mean, with ReLU between layers.
package nnet

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"eqtree/internal/exact"
	"eqtree/network"
	"eqtree/network/internal/limit"
	"eqtree/network/internal/lower"
)

// Recognize reports whether data starts with the two lines of a .nnet header.
func Recognize(data []byte) bool {
	s := newScanner(data)
	_, err := s.widths()
	return err == nil
}

// Read returns the model in data.
func Read(data []byte) (*network.Model, error) {
	s := newScanner(data)
	widths, err := s.widths()
	if err != nil {
		return nil, err
	}
	h, err := s.header(widths[0], widths[len(widths)-1])
	if err != nil {
		return nil, err
	}
	g, x := lower.New(widths[0])
	x = g.Divide(g.Sub(g.Clip(x, h.clampLow, h.clampHigh), constants(h.means[:len(x)])), h.ranges[:len(x)]...)
	for k, width := range widths[1:] {
		if k > 0 {
			x = g.Unit(x, 0)
		}
		weights, bias, err := s.layer(k+1, len(x), width)
		if err != nil {
			return nil, err
		}
		x = g.Dense(x, weights, bias)
	}
	if err := s.requireEnd(); err != nil {
		return nil, err
	}
	net, err := g.Network(g.Affine(x, h.ranges[widths[0]:], h.means[widths[0]:]))
	if err != nil {
		return nil, err
	}
	model := &network.Model{Network: net, Format: ".nnet", Lower: h.lower, Upper: h.upper, Understood: []string{
		fmt.Sprintf("ReLU layers of widths %v; each decimal is read as the nearest float64", widths),
		"inputs are clamped to the header's bounds and normalised, and outputs are scaled back",
	}}
	if g.Rounded() {
		model.Understood = append(model.Understood, lower.RoundingNote)
	}
	return model, nil
}

func constants(numbers []float64) []*lower.Value {
	values := make([]*lower.Value, len(numbers))
	for i, number := range numbers {
		values[i] = lower.Constant(number)
	}
	return values
}

func (s *scanner) widths() ([]int, error) {
	sizes, err := s.counts("the numbers of layers, inputs and outputs")
	if err != nil {
		return nil, err
	}
	if len(sizes) != 3 && len(sizes) != 4 {
		return nil, s.errorf("expected the numbers of layers, inputs and outputs, and the largest width")
	}
	widths, err := s.counts("the layers' widths")
	if err == nil && (len(widths) != sizes[0]+1 || widths[0] != sizes[1] || widths[sizes[0]] != sizes[2]) {
		err = s.errorf("the widths do not fit the shape on the line before: %d layers, %d inputs and %d outputs", sizes[0], sizes[1], sizes[2])
	}
	return widths, err
}

func (s *scanner) counts(what string) ([]int, error) {
	numbers, err := s.row(what)
	counts := make([]int, len(numbers))
	for i, number := range numbers {
		if number != math.Trunc(number) || number < 1 || number > limit.Width {
			return nil, s.errorf("%s must be whole numbers from 1 to %d", what, limit.Width)
		}
		counts[i] = int(number)
	}
	return counts, err
}

type header struct {
	lower, upper        []float64
	clampLow, clampHigh []float64
	means, ranges       []float64
}

func (s *scanner) header(inputs, outputs int) (h header, err error) {
	s.skipFlag()
	for _, line := range []struct {
		target *[]float64
		what   string
		counts []int
	}{
		{&h.lower, "the inputs' minima", []int{inputs}},
		{&h.upper, "the inputs' maxima", []int{inputs}},
		{&h.means, "the means", []int{inputs + 1, inputs + outputs}},
		{&h.ranges, "the ranges", []int{inputs + 1, inputs + outputs}},
	} {
		if *line.target, err = s.row(line.what); err != nil {
			return h, err
		}
		if !slices.Contains(line.counts, len(*line.target)) {
			return h, s.errorf("expected %d numbers for %s, found %d", line.counts[0], line.what, len(*line.target))
		}
	}
	if slices.Contains(h.ranges[:inputs], 0) || slices.ContainsFunc(slices.Concat(h.means, h.ranges), isInfinite) {
		return h, s.errorf("the means and ranges must be finite, and no input's range 0; write 0 and 1 for no normalisation")
	}
	for i := range inputs {
		if h.lower[i] > h.upper[i] || math.IsInf(h.lower[i], 1) || math.IsInf(h.upper[i], -1) {
			return h, fmt.Errorf("the header's bounds on input %d are %v to %v; put the minima first", i, h.lower[i], h.upper[i])
		}
		if h.lower[i] <= -unbounded {
			h.lower[i] = math.Inf(-1)
		}
		if h.upper[i] >= unbounded {
			h.upper[i] = math.Inf(1)
		}
		h.clampLow, h.clampHigh = append(h.clampLow, below(h.lower[i])), append(h.clampHigh, -below(-h.upper[i]))
	}
	return h, nil
}

// unbounded is float32's largest value as converters print it for no bound.
const unbounded = 3.4e38

func isInfinite(v float64) bool { return math.IsInf(v, 0) }

// below returns the float at or just under the decimal that was read as bound.
// A clamp there never bends inside the domain that the header states.
func below(bound float64) float64 {
	if isInfinite(bound) {
		return bound
	}
	return exact.Down(exact.Shortest(bound))
}

// skipFlag passes the flag line. With one input it looks like a bound, but then
// the means, which are at least two numbers, come one line later.
func (s *scanner) skipFlag() {
	ahead := *s
	var lengths [3]int
	for i := range lengths {
		lengths[i] = len(bytes.FieldsFunc(ahead.next(), isSeparator))
	}
	if lengths[0] == 1 && (lengths[1] > 1 || lengths[2] == 1) {
		s.next()
	}
}

// layer reads rows of weights, then biases on one line each or all on one.
func (s *scanner) layer(number, in, out int) (weights, bias []float64, err error) {
	what := fmt.Sprintf("the weights of layer %d", number)
	for len(bias) < out {
		inWeights := len(weights) < in*out
		if !inWeights {
			what = fmt.Sprintf("the biases of layer %d", number)
		}
		row, err := s.row(what)
		switch s.weights += len(row); {
		case err != nil:
			return nil, nil, err
		case slices.ContainsFunc(row, isInfinite):
			return nil, nil, s.errorf("one of %s is infinite", what)
		case s.weights > limit.Weights:
			return nil, nil, s.errorf("the network passes the limit of %d weights", limit.Weights)
		case inWeights && len(row) == in:
			weights = append(weights, row...)
		case !inWeights && (len(row) == 1 || len(row) == out && bias == nil):
			bias = append(bias, row...)
		default:
			return nil, nil, s.errorf("%d numbers do not fit %s, whose shape is %d×%d", len(row), what, out, in)
		}
	}
	return weights, bias, nil
}
