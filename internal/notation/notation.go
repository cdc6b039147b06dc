// Package notation puts rules, formulas and domains into words for a person, in
// the user's names. Its numbers are rounded, and whoever shows them says so.
package notation

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/invariants"
	"eqtree/network"
)

// Rounded is the note that goes with rules and formulas.
const Rounded = "Numbers are rounded for reading; the tree itself is exact."

// A Book holds the names of one network. All of them are Clean. Affine forms
// have one coefficient per input, and then the constant.
type Book struct {
	Inputs, Outputs []string
	Actions         []string // nil without argmax
	// Digits is the least number of significant digits. A form gets more where
	// the domain is narrow for its distance from the origin.
	Digits int
	// Verbatim solves a rule only for an input whose coefficient is ±1, as that changes no digit.
	Verbatim bool
	// Lower and Upper, unless nil, clip the outputs last of all.
	Lower, Upper []float64

	net *network.Network
	// width and extent are each input's range and largest size. Both are 1 for an
	// input without two finite bounds.
	width, extent []float64
}

// New returns the book for a network under a spec.
func New(spec *invariants.Spec, net *network.Network) *Book {
	b := &Book{Digits: display.DefaultDigits, net: net}
	for _, v := range spec.Variables[:spec.Inputs] {
		width, extent := 1.0, 1.0
		if v.Lower != nil && v.Upper != nil {
			lower, _ := v.Lower.Float64()
			upper, _ := v.Upper.Float64()
			if !math.IsInf(upper-lower, 0) && upper >= lower {
				width, extent = upper-lower, max(math.Abs(lower), math.Abs(upper))
			}
		}
		b.Inputs, b.width, b.extent = append(b.Inputs, display.Clean(v.Name)), append(b.width, width), append(b.extent, extent)
	}
	for _, name := range OutputNames(spec) {
		b.Outputs = append(b.Outputs, display.Clean(name))
	}
	for _, name := range spec.Actions {
		b.Actions = append(b.Actions, display.Clean(name))
	}
	return b
}

// InputNames returns the inputs' names as the user wrote them.
func InputNames(spec *invariants.Spec) []string { return names(spec.Variables[:spec.Inputs]) }

// OutputNames returns the outputs' names as the user wrote them.
func OutputNames(spec *invariants.Spec) []string {
	return names(spec.Variables[spec.Output(0):spec.Output(spec.Outputs)])
}

// ScoreNames is OutputNames, but where only the actions have names, it returns those.
func ScoreNames(spec *invariants.Spec) []string {
	outputs := OutputNames(spec)
	for k, name := range outputs {
		if spec.Actions == nil || name != fmt.Sprint("y", k) || spec.Actions[k] == fmt.Sprint(k) {
			return outputs
		}
	}
	return spec.Actions
}

// OrArgmax ends some advice with how to get actions, if the network's outputs could be scores.
func OrArgmax(net *network.Network) string {
	if net.Outputs() < 2 || net.Scale != nil || net.Final == network.Tanh || net.Final == network.Argmax {
		return ""
	}
	return ", or if the largest output is the action, add an `action` line or --final argmax"
}

// StateNames returns those of a closed loop's states, and none without a loop.
func StateNames(spec *invariants.Spec) []string { return names(States(spec)) }

// States returns the variables that a closed loop moves.
func States(spec *invariants.Spec) (states []invariants.Variable) {
	for i := 0; spec.Loop != nil && i < len(spec.Loop.Motions); i++ {
		states = append(states, spec.Variables[spec.Loop.Motions[i].Variable])
	}
	return states
}

func names(variables []invariants.Variable) []string {
	list := make([]string, len(variables))
	for i, v := range variables {
		list[i] = v.Name
	}
	return list
}

// Element splits a name such as v[3], and reports whether it has that form.
func Element(name string) (vector, index string, ok bool) {
	vector, index, ok = strings.Cut(name, "[")
	return vector, strings.TrimSuffix(index, "]"), ok
}

// Rule writes "form > 0", solved for the input that sways it most:
// "velocity > 0.012*position + 0.004".
func (b *Book) Rule(form []float64) string { return b.Side(form, true) }

// Side writes one side of a rule: "form > 0" for then, and else "form <= 0".
func (b *Book) Side(form []float64, then bool) string {
	above, below := " <= ", " >= "
	if then {
		above, below = " > ", " < "
	}
	pivot := b.pivot(form)
	if last := len(form) - 1; pivot < 0 && b.Verbatim {
		return b.Affine(form[:last]) + above + display.Float(-form[last])
	} else if pivot < 0 {
		return b.Affine(form) + above + "0"
	}
	rest := make([]float64, len(form))
	for i, c := range form {
		if i == pivot || c == 0 {
			continue
		}
		rest[i] = -c / form[pivot]
		if size := math.Abs(rest[i]); !(size >= 0x1p-1022 && size <= math.MaxFloat64) {
			return b.Affine(form) + above + "0"
		}
	}
	if form[pivot] < 0 {
		above = below
	}
	return b.Inputs[pivot] + above + b.sum(rest, b.digitsFor(form))
}

// pivot returns the input whose range moves the form most, or -1 for a constant.
func (b *Book) pivot(form []float64) int {
	best, most := -1, -1.0
	for i, width := range b.width {
		if sway := math.Abs(form[i]) * width; form[i] != 0 && sway > most && (!b.Verbatim || math.Abs(form[i]) == 1) {
			best, most = i, sway
		}
	}
	return best
}

// digitsFor adds to Digits those that are lost when the form's terms are large
// beside its change across the domain.
func (b *Book) digitsFor(form []float64) int {
	size, change := 0.0, 0.0
	for i, width := range b.width {
		size += float64(math.Abs(form[i]) * b.extent[i]) // unfused, for the same text on every CPU
		change += float64(math.Abs(form[i]) * width)
	}
	digits := b.Digits
	for ; digits < display.MaxDigits && size > 10*change; digits++ {
		change *= 10
	}
	return digits
}

// Affine writes a form as a sum: "0.3*position - velocity + 1".
func (b *Book) Affine(form []float64) string { return b.sum(form, b.digitsFor(form)) }

func (b *Book) sum(form []float64, digits int) string { return sum(form, b.Inputs, digits) }

// Term writes a sum of a spec's variables, in full precision.
func Term(spec *invariants.Spec, net *network.Network, summands []invariants.Summand) string {
	var form []float64
	var names []string
	for _, s := range summands {
		name := spec.Variables[s.Variable].Name
		if i := s.Variable - spec.Raw(0); 0 <= i && i < spec.Outputs {
			if name = spec.Variables[spec.Output(i)].Name; net.Final != network.None && net.Final != network.Argmax {
				name = "raw(" + name + ")"
			}
		}
		form, names = append(form, exact.Finite(s.Coefficient)), append(names, display.Clean(name))
	}
	return sum(form, names, 17)
}

// sum writes a multiple of each name, and then the constant if there is one.
func sum(form []float64, names []string, digits int) string {
	var text strings.Builder
	for i, c := range form {
		switch {
		case c == 0:
			continue
		case text.Len() > 0 && c > 0:
			text.WriteString(" + ")
		case text.Len() > 0:
			text.WriteString(" - ")
		case c < 0:
			text.WriteString("-")
		}
		switch size := math.Abs(c); {
		case i == len(names):
			text.WriteString(display.Number(size, digits))
		case size == 1:
			text.WriteString(names[i])
		default:
			text.WriteString(display.Number(size, digits) + "*" + names[i])
		}
	}
	if text.Len() == 0 {
		return "0"
	}
	return text.String()
}

// Formula writes a leaf's raw outputs with the final step, one line for each:
// "force = 2*tanh(0.3*position + 1)". Softmax takes one more line.
func (b *Book) Formula(forms [][]float64) []string {
	var lines, raws []string
	for i, form := range forms {
		name, value := b.Outputs[i], b.Affine(form)
		switch b.net.Final {
		case network.Softmax:
			name = "raw(" + name + ")"
			raws = append(raws, name)
		case network.Tanh, network.Sigmoid:
			value = b.scaled(string(b.net.Final)+"("+value+")", i, i+1)
		}
		if raws == nil {
			value = b.clipped(value, i, i+1)
		}
		lines = append(lines, name+" = "+value)
	}
	if raws != nil {
		lines = append(lines, strings.Join(b.Outputs, ", ")+" = "+b.clipped(b.scaled("softmax("+strings.Join(raws, ", ")+")", 0, len(forms)), 0, len(forms)))
	}
	return lines
}

// clipped applies the limits of the outputs from first up to end.
func (b *Book) clipped(value string, first, end int) string {
	switch {
	case b.Lower == nil || end-first == 1 && math.IsInf(b.Lower[first], 0) && math.IsInf(b.Upper[first], 0):
		return value
	case end-first > 1:
		return "clip(" + value + ", " + b.list(b.Lower) + ", " + b.list(b.Upper) + ")"
	}
	return "clip(" + value + ", " + display.Float(b.Lower[first]) + ", " + display.Float(b.Upper[first]) + ")"
}

// scaled applies the scale and offset of the outputs from first up to end.
func (b *Book) scaled(value string, first, end int) string {
	switch {
	case b.net.Scale == nil:
		return value
	case end-first > 1:
		return b.list(b.net.Scale) + "*" + value + " + " + b.list(b.net.Offset)
	}
	single := Book{Inputs: []string{value}}
	return single.sum([]float64{b.net.Scale[first], b.net.Offset[first]}, b.Digits)
}

func (b *Book) list(values []float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = display.Number(v, b.Digits)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// Action writes an action leaf: "action = raise".
func (b *Book) Action(index int) string { return "action = " + b.Actions[index] }

// Leaf writes a leaf from a node's Action and Formula.
func (b *Book) Leaf(action int, forms [][]float64) []string {
	if forms == nil {
		return []string{b.Action(action)}
	}
	return b.Formula(forms)
}

// Domain is Statements without those that only name outputs. Spec.Summary states the
// domain in one line.
func Domain(spec *invariants.Spec) []string {
	if len(spec.Assumptions) == 0 {
		return []string{display.Clean(spec.Summary)}
	}
	return slices.DeleteFunc(Statements(spec), func(line string) bool {
		return strings.HasPrefix(line, "output ") || strings.HasPrefix(line, "action ")
	})
}

// Statements returns the lines of Spec.Readable. An enclosure can fill pages, so long
// conditions are cut short. A last line then tells where they stand whole, as it does of
// bounds that are rounded.
func Statements(spec *invariants.Spec) []string {
	text := spec.Readable()
	if text == spec.Text {
		return statements(text)
	}
	return append(statements(text), "# Float32 bounds are rounded inward; `eqtree info --json` has them in full.")
}

// ExactStatements is Statements with every bound in full, for the comments of code.
func ExactStatements(spec *invariants.Spec) []string { return statements(spec.Text) }

func statements(text string) (lines []string) {
	const mostConditions = 100
	conditions, cut := 0, false
	for line := range strings.Lines(text) {
		line = display.Clean(strings.TrimSuffix(line, "\n"))
		if strings.HasPrefix(line, "assume ") || strings.HasPrefix(line, "let ") {
			if conditions++; conditions > mostConditions {
				continue
			}
			short := Abridge(line)
			line, cut = short, cut || short != line
		}
		lines = append(lines, line)
	}
	if more := conditions - mostConditions; more > 0 {
		lines, cut = append(lines, "... ("+display.Count(more, "more line", "more lines")+")"), true
	}
	if cut {
		lines = append(lines, "# Abridged; `eqtree info --json` has the whole domain.")
	}
	return lines
}

// Abridge cuts short a condition that nobody would read to its end.
func Abridge(condition string) string {
	const longest, kept = 500, 80
	runes := []rune(condition)
	if len(runes) <= longest {
		return condition
	}
	start := string(runes[:kept])
	if space := strings.LastIndexByte(start, ' '); space > 0 {
		start = start[:space]
	}
	return start + " ... (" + display.Count(len(runes), "character", "characters") + ")"
}

// Nonlinear lists the assumptions that an enclosure replaces.
func Nonlinear(spec *invariants.Spec) (texts []string) {
	for _, a := range spec.Assumptions {
		if !a.IsLinear() {
			texts = append(texts, a.Text)
		}
	}
	return texts
}

// Assumed starts a message that tells of a default which stood in.
const Assumed = "assumed: "

// Note starts the message which tells that a tree is simplified.
const Note = "note: "

// Outside is the warning about points outside the domain. First, if it is not
// empty, is the place of the first of them.
func Outside(spec *invariants.Spec, simplified bool, outside, points int, first string) string {
	text := "the point lies outside the domain"
	if points > 1 {
		text = fmt.Sprintf("%s outside the domain, of %s", display.Count(outside, "point lies", "points lie"), display.Count(points, "point", "points"))
		if first != "" {
			text += " (the first at " + first + ")"
		}
	}
	if simplified {
		return text + "; the tree answers there, and no bound on its error is proved. The domain is " + spec.Summary
	}
	return text + "; the network answers there, and nothing is proved of it. The domain is " + spec.Summary
}
