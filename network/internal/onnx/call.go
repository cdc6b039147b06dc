package onnx

import (
	"cmp"
	"fmt"
	"strings"
)

// A call is one node being evaluated: its inputs, its attributes, and its name
// for messages.
type call struct {
	*scope
	node       *node
	opset      int
	inputs     []*value
	attributes map[string]*attribute // those not read yet
	more       []*value              // the outputs after the first
	history    *history              // of the outputs
}

func (s *scope) newCall(n *node) *call {
	c := &call{scope: s, node: n, attributes: map[string]*attribute{}, history: &history{}}
	for _, a := range n.attributes {
		name := a.name
		if c.attributes[name] != nil {
			c.refuse("it has the attribute %q twice", name)
		}
		if a.reference != "" {
			a = s.arguments[a.reference]
		}
		if a != nil {
			c.attributes[name] = a
		}
	}
	return c
}

func (n *node) label() string {
	name := n.name
	if name == "" && len(n.outputs) > 0 {
		name = n.outputs[0]
	}
	return fmt.Sprintf("%s node %q", printable(n.op), name)
}

// printable quotes a name from the file unless it is plain.
func printable(name string) string {
	quoted := fmt.Sprintf("%q", name)
	if name == "" || strings.ContainsAny(quoted, `\ `) {
		return quoted
	}
	return name
}

func (c *call) refuse(format string, args ...any) {
	c.history.requireReal() // a stand-in may be the cause
	message := fmt.Sprintf(format, args...)
	if len(c.opened) > 0 {
		message += fmt.Sprintf(" (the sizes that input %q leaves open were taken as 1; export it with only the batch open)", c.opened[0])
	}
	refuse("%s: %s", c.node.label(), message)
}

func (c *call) optional(i int) *value {
	if i >= len(c.inputs) {
		return nil
	}
	return c.inputs[i]
}

func (c *call) input(i int) *value {
	v := c.optional(i)
	if v == nil {
		c.refuse("its input %d is missing", i+1)
	}
	return v
}

// all returns the inputs of an operator that takes one or more.
func (c *call) all() []*value {
	for i := range max(len(c.inputs), 1) {
		c.input(i)
	}
	return c.inputs
}

// attribute reads the named attribute, once. It returns nil if there is none.
func (c *call) attribute(name string, kind int) *attribute {
	a := c.attributes[name]
	if a == nil {
		return nil
	}
	delete(c.attributes, name)
	c.spend(len(a.numbers) + len(a.texts))
	isScalar := kind == floatKind || kind == intKind
	if cmp.Or(a.kind, kind) != kind || isScalar && len(a.numbers) != 1 { // the oldest files give no kind
		c.refuse("its attribute %q has the wrong type", name)
	}
	return a
}

// ignore marks attributes that cannot change the function.
func (c *call) ignore(names ...string) {
	for _, name := range names {
		delete(c.attributes, name)
	}
}

// requireAttributesRead keeps an attribute that we do not know, say from a later
// operator set, from changing the function unnoticed.
func (c *call) requireAttributesRead() {
	c.ignore("consumed_inputs") // a memory hint of the first operator set
	for _, a := range c.node.attributes {
		if c.attributes[a.name] != nil && !strings.HasPrefix(a.name, "__") { // the specification's private names
			c.refuse("its attribute %q is not understood in operator set %d; export the model with opset 17", a.name, c.opset)
		}
	}
}

// float takes a float32 default, since the specification's defaults are float32.
func (c *call) float(name string, fallback float32) float64 {
	if a := c.attribute(name, floatKind); a != nil {
		return a.numbers[0]
	}
	return float64(fallback)
}

func (c *call) int(name string, fallback int) int {
	if a := c.attribute(name, intKind); a != nil {
		return saturate(a.numbers[0])
	}
	return fallback
}

func (c *call) text(name, fallback string) string {
	if a := c.attribute(name, textKind); a != nil && len(a.texts) == 1 {
		return a.texts[0]
	}
	return fallback
}

func (c *call) floats(name string) []float64 {
	if a := c.attribute(name, floatsKind); a != nil {
		return a.numbers
	}
	return nil
}

func (c *call) ints(name string) []int {
	if a := c.attribute(name, intsKind); a != nil {
		return saturateAll(a.numbers)
	}
	return nil
}

func saturateAll(numbers []float64) []int {
	result := make([]int, len(numbers))
	for i, number := range numbers {
		result[i] = saturate(number)
	}
	return result
}

func (c *call) indices(v *value, role string) []int {
	c.spend(v.count())
	v.history.requireReal()
	return saturateAll(c.constant(v, role))
}

// list reads integers that were an attribute before the given operator set and
// are input i since. It returns nil if they are absent.
func (c *call) list(name string, i, since int) []int {
	switch v := c.optional(i); {
	case v == nil && c.opset < since:
		return c.ints(name)
	case v == nil:
		return nil
	default:
		return c.indices(v, name)
	}
}

func (c *call) single(v *value, role string) float64 {
	v.history.requireReal()
	numbers := c.constant(v, role)
	if len(numbers) != 1 {
		c.refuse("its %s has the shape %v, and must be one number", role, v.shape)
	}
	return numbers[0]
}
