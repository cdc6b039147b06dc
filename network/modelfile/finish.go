package modelfile

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/network"
)

// finish applies --final, then --scale and --offset.
func finish(model *network.Model, options network.ReadOptions) error {
	scaled := len(options.Scale)+len(options.Offset) > 0
	if isScaled(model.Network) && scaled {
		return errors.New("the file already scales its outputs, so --scale and --offset would do it twice; leave them out")
	}
	var err error
	switch limits, isClip := strings.CutPrefix(options.Final, "clip:"); {
	case isClip:
		err = addClip(model, limits)
	case options.Final != "":
		err = addFinal(model, network.Final(options.Final))
	}
	if err != nil || !scaled {
		return err
	}
	return addScaling(model, options.Scale, options.Offset)
}

func differsFrom(level float64) func(float64) bool { return func(v float64) bool { return v != level } }

func isScaled(net *network.Network) bool {
	return slices.ContainsFunc(net.Scale, differsFrom(1)) || slices.ContainsFunc(net.Offset, differsFrom(0))
}

func addFinal(model *network.Model, final network.Final) error {
	net := model.Network
	switch {
	case !slices.Contains([]network.Final{network.Tanh, network.Sigmoid, network.Softmax, network.Argmax}, final):
		return fmt.Errorf("--final %q is unknown; use tanh, sigmoid, softmax, argmax or clip:LO:HI", final)
	case net.Final == final:
		model.Understood = append(model.Understood, fmt.Sprintf("the file already ends in %s, which is applied once", final))
	case net.Final == network.None:
		model.Understood = append(model.Understood, fmt.Sprintf("the final %s comes from --final", final))
	case final == network.Argmax && keepsOrder(net):
		model.Understood = append(model.Understood, fmt.Sprintf("--final argmax compares the scores before the file's %s, which keeps their order", net.Final))
		net.Scale, net.Offset = nil, nil
	default:
		return conflict(net, string(final))
	}
	if net.Final = final; net.Outputs() == 1 && (final == network.Argmax || final == network.Softmax) {
		return fmt.Errorf("--final %s needs several outputs to compare, and the network has one; leave it out", final)
	}
	return nil
}

// keepsOrder reports whether the final step is one increasing function for all outputs.
func keepsOrder(net *network.Network) bool {
	return net.Scale == nil || net.Scale[0] > 0 &&
		!slices.ContainsFunc(net.Scale, differsFrom(net.Scale[0])) && !slices.ContainsFunc(net.Offset, differsFrom(net.Offset[0]))
}

func conflict(net *network.Network, flag string) error {
	return fmt.Errorf("the file already ends in %s, which --final %s cannot follow; leave the flag out", net.Final, flag)
}

func addClip(model *network.Model, limits string) error {
	if model.Network.Final != network.None {
		return conflict(model.Network, "clip")
	}
	// A decimal that no float equals rounds inward, so that no output passes it.
	lowText, highText, _ := strings.Cut(limits, ":")
	low, lowExact, lowErr := parseLimit(lowText, exact.Up)
	high, highExact, highErr := parseLimit(highText, exact.Down)
	if lowErr != nil || highErr != nil || low >= high {
		return fmt.Errorf("--final %q needs two numbers, the lower first, as in clip:-1:1", "clip:"+limits)
	}
	note := fmt.Sprintf("the final clip to [%s, %s] comes from --final", strings.TrimSpace(lowText), strings.TrimSpace(highText))
	if !lowExact || !highExact {
		note += ", rounded inward to float64"
	}
	model.Understood = append(model.Understood, note)
	return extend(model, func(g *expr.Graph, y []*expr.Value) []*expr.Value {
		return g.Clip(y, []float64{low}, []float64{high})
	})
}

func parseLimit(text string, round func(*big.Rat) float64) (level float64, isExact bool, err error) {
	switch text = strings.TrimSpace(strings.ReplaceAll(text, "−", "-")); strings.ToLower(text) {
	case "inf", "+inf":
		return math.Inf(1), true, nil
	case "-inf":
		return math.Inf(-1), true, nil
	}
	number, err := exact.ParseDecimal(text)
	if err != nil {
		return 0, false, err
	}
	_, isExact = number.Float64()
	return round(number), isExact, nil
}

func addScaling(model *network.Model, scale, offset []float64) error {
	net := model.Network
	if net.Final == network.Argmax {
		return errors.New("--scale and --offset do not apply to an action, which is an index; leave them out")
	}
	scale, scaleErr := perOutput("--scale", scale, 1, net.Outputs())
	offset, offsetErr := perOutput("--offset", offset, 0, net.Outputs())
	if scaleErr != nil {
		return scaleErr
	}
	if offsetErr != nil {
		return offsetErr
	}
	model.Understood = append(model.Understood, fmt.Sprintf("the outputs are scaled by %v and offset by %v, from the flags", scale, offset))
	if net.Final != network.None {
		net.Scale, net.Offset = scale, offset
		return nil
	}
	return extend(model, func(g *expr.Graph, y []*expr.Value) []*expr.Value { return g.Affine(y, scale, offset) })
}

func perOutput(flag string, numbers []float64, fallback float64, outputs int) ([]float64, error) {
	switch {
	case slices.ContainsFunc(numbers, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }):
		return nil, fmt.Errorf("%s needs finite numbers, not %v", flag, numbers)
	case len(numbers) == 0:
		return slices.Repeat([]float64{fallback}, outputs), nil
	case len(numbers) == 1:
		return slices.Repeat(numbers, outputs), nil
	case len(numbers) != outputs:
		return nil, fmt.Errorf("%s has %d numbers for %d outputs; give one for all, or one for each", flag, len(numbers), outputs)
	}
	return slices.Clone(numbers), nil
}

// extend appends steps to a network that has no final step.
func extend(model *network.Model, steps func(*expr.Graph, []*expr.Value) []*expr.Value) (err error) {
	g, x := expr.New(model.Network.Inputs())
	model.Network, err = g.Network(steps(g, g.Apply(model.Network, x)))
	return err
}
