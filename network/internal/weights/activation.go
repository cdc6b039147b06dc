package weights

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/expr"
	"eqtree/internal/unit"
	"eqtree/network/internal/unpickle"
)

// An Activation is a module of torch.nn and the arguments it was made with.
type Activation struct {
	Class    string // such as "LeakyReLU"
	Settings []unpickle.Item
}

// Activate applies an activation. Only PReLU needs its module. Every activation
// becomes units here, whether a pickle, an agent's zip or a flag named it.
func (c *Chain) Activate(a Activation, module *Node) {
	hinge := func(description string, slopes ...float64) {
		c.Apply(description, func(g *expr.Graph, x []*expr.Value) []*expr.Value { return g.Unit(x, slopes...) })
	}
	curve := func(description string, kind unit.Kind) {
		c.Apply(description, func(g *expr.Graph, x []*expr.Value) []*expr.Value { return g.Curve(x, kind) })
	}
	switch a.Class {
	case "Identity":
	case "ReLU":
		hinge(a.Class, 0)
	case "LeakyReLU":
		slope := c.setting(a, "negative_slope", 0.01)
		hinge(fmt.Sprintf("LeakyReLU(%v)", slope), slope)
	case "PReLU":
		if module == nil || module.tensor("weight") == nil {
			c.fail("the slopes of a PReLU are missing; save the file again")
			return
		}
		hinge(module.Path+" (PReLU)", c.load(module, "weight")...)
	case "ReLU6":
		c.Clip(a.Class, []float64{c.setting(a, "min_val", 0)}, []float64{c.setting(a, "max_val", 6)})
	case "Hardtanh":
		low, high := c.setting(a, "min_val", -1), c.setting(a, "max_val", 1)
		c.Clip(fmt.Sprintf("Hardtanh(%v, %v)", low, high), []float64{low}, []float64{high})
	case "Hardsigmoid":
		c.Apply(a.Class, func(g *expr.Graph, x []*expr.Value) []*expr.Value {
			return g.Divide(g.Clip(g.Shift(x, 3), []float64{0}, []float64{6}), 6)
		})
	case "Tanh":
		curve(a.Class, unit.Tanh)
	case "Sigmoid":
		curve(a.Class, unit.Sigmoid)
	case "SiLU":
		curve(a.Class, unit.SiLU)
	case "Mish":
		curve(a.Class, unit.Mish)
	case "GELU":
		if slices.ContainsFunc(a.Settings, func(item unpickle.Item) bool { return item.Key == "approximate" && item.Value == "tanh" }) {
			curve("GELU(tanh)", unit.TanhGELU)
		} else {
			curve(a.Class, unit.GELU)
		}
	case "ELU":
		alpha := c.setting(a, "alpha", 1)
		c.Apply(fmt.Sprintf("ELU(%v)", alpha), func(g *expr.Graph, x []*expr.Value) []*expr.Value { return g.ELU(x, alpha) })
	case "SELU":
		c.Apply(a.Class, func(g *expr.Graph, x []*expr.Value) []*expr.Value { return g.Scale(g.ELU(x, seluAlpha), seluScale) })
	case "Softsign":
		c.Apply(a.Class, func(g *expr.Graph, x []*expr.Value) []*expr.Value { return g.Quotient(x, g.Shift(g.Unit(x, -1), 1)) })
	case "Hardswish":
		c.Apply(a.Class, func(g *expr.Graph, x []*expr.Value) []*expr.Value {
			return g.Divide(g.Multiply(x, g.Clip(g.Shift(x, 3), []float64{0}, []float64{6})), 6)
		})
	case "Softplus":
		c.softplus(c.setting(a, "beta", 1), c.setting(a, "threshold", softplusThreshold))
	case "Softmax":
		c.softmax(a)
	default:
		c.fail("the hidden %s is an activation that is not read from weights; %s", a.Class, ExportAdvice)
	}
}

// The constants of PyTorch's SELU.
const seluAlpha, seluScale = 1.6732632423543772848170429916717, 1.0507009873554804934193349852946

// softplusThreshold is where PyTorch by default takes softplus z to be z. There
// the two differ by far less than float32 rounds.
const softplusThreshold = 20

func (c *Chain) softplus(beta, threshold float64) {
	if threshold < softplusThreshold {
		c.fail("a Softplus has the threshold %v, where it jumps; train it with the default of %d", threshold, softplusThreshold)
	}
	c.Apply(fmt.Sprintf("Softplus(%v)", beta), func(g *expr.Graph, x []*expr.Value) []*expr.Value {
		return g.Divide(g.Curve(g.Scale(x, beta), unit.Softplus), beta)
	})
}

func (c *Chain) softmax(a Activation) {
	if slices.ContainsFunc(a.Settings, func(item unpickle.Item) bool { return item.Key == "dim" && item.Value == 0 }) || c.Width() < 2 {
		c.fail("a hidden Softmax runs over the batch, or over one value; %s", ExportAdvice)
	}
	c.Apply(a.Class, func(g *expr.Graph, x []*expr.Value) []*expr.Value { return g.Softmax(x) })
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
	flagClasses  = "ReLU LeakyReLU Identity ReLU6 Hardtanh Hardsigmoid Tanh Sigmoid ELU GELU SiLU Softplus Mish SELU Softsign Hardswish"
	otherClasses = "PReLU RReLU CELU Tanhshrink Softshrink Hardshrink LogSigmoid GLU Softmax LogSoftmax Softmin"
	flagKinds    = "relu, leaky_relu:SLOPE, identity, relu6, hardtanh, hardsigmoid, tanh, sigmoid, elu[:ALPHA], gelu[:tanh], silu, softplus, mish, selu, softsign or hardswish"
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
	number, err := strconv.ParseFloat(strings.TrimSpace(argument), 64)
	isNumber := err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
	switch {
	case a.Class == "LeakyReLU":
		if !isNumber {
			return a, fmt.Errorf("--activation %s needs a slope, as in leaky_relu:0.01, which is PyTorch's default", text)
		}
		a.Settings = []unpickle.Item{{Key: "negative_slope", Value: number}}
	case a.Class == "ELU" && hasArgument && isNumber:
		a.Settings = []unpickle.Item{{Key: "alpha", Value: number}}
	case a.Class == "GELU" && argument == "tanh":
		a.Settings = []unpickle.Item{{Key: "approximate", Value: argument}}
	case hasArgument || !isOneOf(a.Class, flagClasses):
		return a, fmt.Errorf("--activation is %s, not %q", flagKinds, text)
	}
	return a, nil
}

// flag returns the value of --activation that means a, or "" if none does.
func (a Activation) flag() string {
	defaults := map[string]any{"min_val": -1.0, "max_val": 1.0, "beta": 1.0, "threshold": 20.0}
	if a.Class == "ReLU6" {
		defaults["min_val"], defaults["max_val"] = 0.0, 6.0
	}
	argument := ""
	if a.Class == "LeakyReLU" {
		argument = ":SLOPE"
	}
	for _, item := range a.Settings {
		if number, ok := Number(item.Value); ok {
			item.Value = number
		}
		if usual, matters := defaults[item.Key]; matters && item.Value != usual {
			return ""
		}
		if item.Key == "negative_slope" || item.Key == "alpha" && item.Value != 1.0 || item.Key == "approximate" && item.Value != "none" {
			argument = fmt.Sprintf(":%v", item.Value)
		}
	}
	if !isOneOf(a.Class, flagClasses) {
		return ""
	}
	return strings.Replace(strings.ToLower(a.Class), "leaky", "leaky_", 1) + argument
}
