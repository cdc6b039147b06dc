package weights

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/expr"
	"eqtree/network/internal/unpickle"
)

// An Activation is a module of torch.nn and the arguments it was made with.
type Activation struct {
	Class    string // such as "LeakyReLU"
	Settings []unpickle.Item
}

// ErrCurved is the failure of a Chain that was given a smooth activation.
var ErrCurved = errors.New("is not piecewise linear, so the network has no exact tree")

// Activate applies an activation. Only PReLU needs its module. Every activation
// becomes units here, whether a pickle, an agent's zip or a flag named it.
func (c *Chain) Activate(a Activation, module *Node) {
	unit := func(description string, slopes ...float64) {
		c.Apply(description, func(g *expr.Graph, x []*expr.Value) []*expr.Value { return g.Unit(x, slopes...) })
	}
	switch a.Class {
	case "Identity":
	case "ReLU":
		unit(a.Class, 0)
	case "LeakyReLU":
		slope := c.setting(a, "negative_slope", 0.01)
		unit(fmt.Sprintf("LeakyReLU(%v)", slope), slope)
	case "PReLU":
		if module == nil || module.tensor("weight") == nil {
			c.fail("the slopes of a PReLU are missing; save the file again")
			return
		}
		unit(module.Path+" (PReLU)", c.load(module, "weight")...)
	case "ReLU6":
		c.Clip(a.Class, []float64{c.setting(a, "min_val", 0)}, []float64{c.setting(a, "max_val", 6)})
	case "Hardtanh":
		low, high := c.setting(a, "min_val", -1), c.setting(a, "max_val", 1)
		c.Clip(fmt.Sprintf("Hardtanh(%v, %v)", low, high), []float64{low}, []float64{high})
	case "Hardsigmoid":
		c.Apply(a.Class, func(g *expr.Graph, x []*expr.Value) []*expr.Value {
			return g.Divide(g.Clip(g.Shift(x, 3), []float64{0}, []float64{6}), 6)
		})
	case "Tanh", "Sigmoid", "ELU", "GELU", "SiLU", "Softplus", "Mish":
		c.fail("the hidden %s %w", a.Class, ErrCurved)
	default:
		c.fail("the hidden %s is an activation that eqtree does not read", a.Class)
	}
}

func (c *Chain) setting(a Activation, name string, byDefault float64) float64 {
	for _, item := range a.Settings {
		if item.Key == name {
			value, ok := Number(item.Value)
			if !ok || math.IsNaN(value) {
				c.fail("the %s of a %s is not a number; %s", name, a.Class, ExportAdvice)
			}
			return value
		}
	}
	return byDefault
}

// flagClasses are the activations that --activation names, and otherClasses the
// rest of torch.nn's.
const (
	flagClasses  = "ReLU LeakyReLU Identity ReLU6 Hardtanh Hardsigmoid Tanh Sigmoid ELU GELU SiLU Softplus Mish"
	otherClasses = "PReLU RReLU SELU CELU Softsign Hardswish Tanhshrink Softshrink Hardshrink LogSigmoid GLU Softmax LogSoftmax Softmin"
	flagKinds    = "relu, leaky_relu:SLOPE, identity, relu6, hardtanh, hardsigmoid, tanh, sigmoid, elu, gelu, silu, softplus or mish"
)

var activationClasses = func() map[string]string {
	classes := map[string]string{"leaky": "LeakyReLU", "lrelu": "LeakyReLU", "swish": "SiLU", "logistic": "Sigmoid", "logsig": "Sigmoid", "tansig": "Tanh"}
	for class := range strings.FieldsSeq(flagClasses + " " + otherClasses) {
		classes[strings.ToLower(class)] = class
	}
	return classes
}()

// classNamed returns the class that a name such as leaky_relu or HardTanh means, or "".
func classNamed(name string) string { return activationClasses[strings.Join(words(name), "")] }

// classesIn returns the activations that a text mentions anywhere, as
// "torch.nn.ELU", "mlp_tanh" and the repr of a model do.
func classesIn(text string) (classes []string) {
	const longestName = 3 // words: leaky, re, lu
	for rest := words(text); len(rest) > 0; rest = rest[1:] {
		for n := min(longestName, len(rest)); n > 0; n-- {
			if class := activationClasses[strings.Join(rest[:n], "")]; class != "" {
				if rest = rest[n-1:]; !slices.Contains(classes, class) {
					classes = append(classes, class)
				}
				break
			}
		}
	}
	return classes
}

// parseActivation reads a value of --activation.
func parseActivation(text string) (Activation, error) {
	if text == "" {
		return Activation{Class: "ReLU"}, nil
	}
	name, argument, hasArgument := strings.Cut(text, ":")
	a := Activation{Class: classNamed(name)}
	switch {
	case a.Class == "LeakyReLU":
		slope, err := strconv.ParseFloat(strings.TrimSpace(argument), 64)
		if err != nil || math.IsNaN(slope) || math.IsInf(slope, 0) {
			return a, fmt.Errorf("--activation %s needs a slope, as in leaky_relu:0.01, which is PyTorch's default", text)
		}
		a.Settings = []unpickle.Item{{Key: "negative_slope", Value: slope}}
	case hasArgument || !isOneOf(a.Class, flagClasses):
		return a, fmt.Errorf("--activation is %s, not %q", flagKinds, text)
	}
	return a, nil
}

// flag returns the value of --activation that means a, or "" if none does.
func (a Activation) flag() string {
	defaults := map[string]any{"min_val": -1.0, "max_val": 1.0, "alpha": 1.0, "beta": 1.0, "threshold": 20.0, "approximate": "none"}
	if a.Class == "ReLU6" {
		defaults["min_val"], defaults["max_val"] = 0.0, 6.0
	}
	slope := any("SLOPE")
	for _, item := range a.Settings {
		if number, ok := Number(item.Value); ok {
			item.Value = number
		}
		if usual, matters := defaults[item.Key]; matters && item.Value != usual {
			return ""
		}
		if item.Key == "negative_slope" {
			slope = item.Value
		}
	}
	switch {
	case a.Class == "LeakyReLU":
		return fmt.Sprint("leaky_relu:", slope)
	case isOneOf(a.Class, flagClasses):
		return strings.ToLower(a.Class)
	}
	return ""
}
