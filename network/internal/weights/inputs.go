package weights

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"eqtree/internal/expr"
	"eqtree/network"
)

// none is the value of --input-mean or --input-std that says there is no such step.
const none = "none"

// A statistic is the value of --input-mean or --input-std.
type statistic struct {
	flag, text string
	values     []float64 // nil for none
	node       *Node     // the entry that holds them, if any
	epsilon    float64   // to add to them
	isVariance bool
}

// A Standardization is the step clip((x − mean)/std) that the flags put before a network.
type Standardization struct {
	mean, std statistic
	clip      float64
}

// ParseStandardization reads the flags. They may name the entries below root,
// which is nil for a file that has none.
func ParseStandardization(root *Node, options network.ReadOptions) (Standardization, error) {
	s := Standardization{
		mean: statistic{flag: "--input-mean", text: options.InputMean},
		std:  statistic{flag: "--input-std", text: options.InputStd},
		clip: options.InputClip,
	}
	if err := cmp.Or(s.mean.parse(root), s.std.parse(root)); err != nil {
		return s, err
	}
	switch {
	case !(s.clip >= 0):
		return s, fmt.Errorf("--input-clip is a positive number, not %v", s.clip)
	case options.Normalize != "" && s.ChangesInputs():
		return s, errors.New("--normalize standardises the inputs already; leave out --input-mean, --input-std and --input-clip")
	case s.mean.isVariance || s.mean.epsilon != 0:
		return s, fmt.Errorf("--input-mean is a name, a list of numbers or none, not %q", s.mean.text)
	case s.std.node != nil && !s.std.isVariance && mentions(s.std.node.name, varianceWords):
		return s, fmt.Errorf("--input-std: %s sounds like a variance. For its root, write 'sqrt(%s+1e-8)' with your normaliser's epsilon; "+
			"to divide by it all the same, give its numbers", s.std.node.label(), s.std.node.Path)
	case slices.ContainsFunc(s.std.values, func(v float64) bool { return !(v+s.std.epsilon > 0) }):
		return s, fmt.Errorf("--input-std %s is not positive throughout; if your normaliser adds an epsilon, write it as in std+1e-8", s.std.text)
	}
	return s, nil
}

var (
	rootPattern    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^sqrt\((.*)\)$`) })
	epsilonPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*?)\s*\+\s*([0-9.]+(?:[eE][-+]?[0-9]+)?)$`) })
)

func (s *statistic) parse(root *Node) (err error) {
	text := strings.TrimSpace(s.text)
	if s.text == "" || text == none {
		return nil
	}
	if s.values = parseNumbers(text); s.values == nil {
		if match := rootPattern().FindStringSubmatch(text); match != nil {
			text, s.isVariance = strings.TrimSpace(match[1]), true
		}
		if match := epsilonPattern().FindStringSubmatch(text); match != nil {
			if epsilon, err := strconv.ParseFloat(match[2], 64); err == nil {
				text, s.epsilon = match[1], epsilon
			}
		}
		if root == nil {
			return fmt.Errorf("%s is a list of numbers or none for this format, not %q", s.flag, s.text)
		}
		if s.node, err = root.findOne(s.flag, "entry", text); err != nil {
			return err
		}
		if s.values = s.node.numbers(); s.values == nil {
			return fmt.Errorf("%s: %s is not a tensor or a list of numbers that can be read", s.flag, s.node.label())
		}
		s.node.used, s.node.claimed = true, true
	}
	if slices.ContainsFunc(s.values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
		return fmt.Errorf("%s %s holds NaN or infinity", s.flag, s.text)
	}
	return nil
}

// parseNumbers reads a list as it is typed or as Python prints it, or returns nil.
func parseNumbers(text string) (values []float64) {
	for field := range strings.SplitSeq(strings.Trim(strings.ReplaceAll(text, "−", "-"), "[]"), ",") {
		numbers := strings.Fields(field)
		if len(numbers) == 0 {
			return nil
		}
		for _, number := range numbers {
			v, err := strconv.ParseFloat(number, 64)
			if err != nil {
				return nil
			}
			values = append(values, v)
		}
	}
	return values
}

// ChangesInputs reports whether the step does anything.
func (s Standardization) ChangesInputs() bool {
	return s.mean.values != nil || s.std.values != nil || s.clip != 0
}

// Apply puts the step before the model.
func (s Standardization) Apply(model *network.Model) error {
	if !s.ChangesInputs() {
		return nil
	}
	inputs := model.Network.Inputs()
	for _, given := range []statistic{s.mean, s.std} {
		if n := len(given.values); n > 1 && n != inputs {
			return fmt.Errorf("%s has %d numbers for %d inputs; give one for all, or one for each", given.flag, n, inputs)
		}
	}
	note := fmt.Sprintf("the inputs are standardised by the mean %s and the deviation %s, from the flags", cmp.Or(s.mean.text, none), cmp.Or(s.std.text, none))
	if s.clip != 0 {
		note += fmt.Sprintf(", and clipped to ±%v", s.clip)
	} else if s.std.node != nil {
		model.Assumed = append(model.Assumed, "the standardised inputs are not clipped; --input-clip gives a limit")
	}
	// Any bounds that the model had were those of its own, standardised, inputs.
	model.Lower, model.Upper = nil, nil
	if slices.ContainsFunc(model.Parts, func(part network.Part) bool { return part.Integer }) {
		return errors.New("some inputs are discrete, and --input-mean, --input-std and --input-clip are for real numbers; give the agent's statistics with --normalize")
	}
	return Prepend(model, note, s.step)
}

func (s Standardization) step(g *expr.Graph, x []*expr.Value) []*expr.Value {
	if s.mean.values != nil {
		negated := make([]float64, len(s.mean.values))
		for i, v := range s.mean.values {
			negated[i] = -v
		}
		x = g.Shift(x, negated...)
	}
	if s.std.isVariance {
		x = g.Normalize(x, []float64{0}, s.std.values, s.std.epsilon, nil, nil)
	} else if s.std.values != nil {
		divisors := make([]float64, len(s.std.values))
		for i, v := range s.std.values {
			divisors[i] = v + s.std.epsilon
		}
		x = g.Divide(x, divisors...)
	}
	if s.clip != 0 {
		x = g.Clip(x, []float64{-s.clip}, []float64{s.clip})
	}
	return x
}

// Prepend puts a step before the model's network, and notes what it is.
func Prepend(model *network.Model, note string, step func(*expr.Graph, []*expr.Value) []*expr.Value) error {
	net := model.Network
	graph, x := expr.New(net.Inputs())
	whole, err := graph.Network(graph.Apply(net, step(graph, x)))
	if err != nil {
		return err
	}
	whole.Final, whole.Scale, whole.Offset = net.Final, net.Scale, net.Offset
	model.Network, model.Understood = whole, append(model.Understood, note)
	if graph.Rounded() && !slices.Contains(model.Understood, expr.RoundingNote) {
		model.Understood = append(model.Understood, expr.RoundingNote)
	}
	return nil
}
