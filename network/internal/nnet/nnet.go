package nnet

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"eqtree/internal/expr"
	"eqtree/network"
)

// Recognize reports whether data starts with the two lines of a .nnet header.
func Recognize(data []byte) bool {
	s := newScanner(data)
	_, err := s.widths()
	return err == nil
}

// Read returns the model in data.
func Read(ctx context.Context, data []byte) (*network.Model, error) {
	s := newScanner(data)
	widths, err := s.widths()
	if err != nil {
		return nil, err
	}
	h, err := s.header(widths[0], widths[len(widths)-1])
	if err != nil {
		return nil, err
	}
	g, x := expr.New(widths[0])
	low, high := h.clamps()
	x = g.Divide(g.Sub(g.Clip(x, low, high), constants(h.means[:len(x)])), h.ranges[:len(x)]...)
	for k, width := range widths[1:] {
		if k > 0 {
			x = g.Unit(x, 0)
		}
		weights, bias, err := s.layer(ctx, k+1, len(x), width)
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
	if h.flagged {
		model.Assumed = []string{"the header's symmetry flag is set, and is ignored as the format prescribes"}
	}
	if s.extraWidth {
		model.Assumed = append(model.Assumed, "the header lists the outputs' width twice, for a layer that its count and the weights lack")
	}
	if g.Rounded() {
		model.Understood = append(model.Understood, expr.RoundingNote)
	}
	return model, nil
}

func constants(numbers []float64) []*expr.Value {
	values := make([]*expr.Value, len(numbers))
	for i, number := range numbers {
		values[i] = expr.Constant(number)
	}
	return values
}

// layer reads rows of weights, then biases on one line each or all on one.
func (s *scanner) layer(ctx context.Context, number, in, out int) (weights, bias []float64, err error) {
	what := fmt.Sprintf("the weights of layer %d", number)
	for len(bias) < out {
		inWeights := len(weights) < in*out
		if !inWeights {
			what = fmt.Sprintf("the biases of layer %d", number)
		}
		row, err := s.row(what)
		switch s.weights += len(row); {
		case err != nil || ctx.Err() != nil:
			return nil, nil, cmp.Or(err, ctx.Err())
		case slices.ContainsFunc(row, isInfinite):
			return nil, nil, s.errorf("one of %s is infinite", what)
		case s.weights > expr.MaxWeights:
			return nil, nil, s.errorf("the network passes the limit of %d weights", expr.MaxWeights)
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
