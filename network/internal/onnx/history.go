package onnx

import (
	"cmp"
	"slices"

	"eqtree/network/internal/tensor"
)

// A history says what a value's elements were computed from. Shape and Size
// start a new one, since they read no elements.
type history struct {
	op          string // empty where nothing depends on the input
	initializer *stored
	earlier     []*history
	rounded     bool        // some arithmetic on constants was inexact
	refusal     error       // the elements are stand-ins, and this is why
	narrowed    tensor.Type // some activation was cast down to this type
	comparison  *comparison // what the stand-ins stand for, if a Where can use it
}

func (h *history) follow(v *value) {
	if v == nil || v.history == nil {
		return
	}
	h.earlier = append(h.earlier, v.history)
	h.rounded = h.rounded || v.history.rounded
	h.narrowed = cmp.Or(h.narrowed, v.history.narrowed)
	if h.refusal == nil {
		h.refusal = v.history.refusal
	}
}

// requireReal raises the refusal that a stand-in has put off.
func (h *history) requireReal() {
	if h != nil && h.refusal != nil {
		panic(refusal{h.refusal})
	}
}

// A curvePolicy says whether curves are computed, or get stand-ins.
type curvePolicy struct {
	compute bool
	putOff  bool // some curve got a stand-in
	// exactQuotients keeps the reciprocal of a constant as a unit.
	exactQuotients bool
	jumpsRounded   bool // a jump may follow a rounded factor
}

func (c *call) hasVariableInput() bool {
	return slices.ContainsFunc(c.all(), func(v *value) bool { return !v.isConstant() })
}

// putOff returns a stand-in for the result of a curve, or nil if curves are computed.
func (c *call) putOff() *value {
	if c.curves.compute {
		return nil
	}
	c.curves.putOff = true
	return c.standIn()
}

// standIn returns a result that is good only for its shape: a deterministic
// policy still broadcasts its mean against exp(log_std).
func (c *call) standIn() *value {
	var shape []int
	for _, x := range c.all() {
		shape = c.commonShape(shape, x.shape)
	}
	if c.history.refusal == nil {
		c.history.refusal = c.unsupported()
	}
	clear(c.attributes)
	return &value{shape: shape, element: c.input(0).element, numbers: slices.Repeat([]float64{1}, c.size(shape))}
}

// sources returns the operators, in order of first use, and the initializers behind h.
func (h *history) sources() (ops []string, initializers map[*stored]bool) {
	initializers = map[*stored]bool{}
	seen := map[*history]bool{nil: true}
	var visit func(*history)
	visit = func(h *history) {
		if seen[h] {
			return
		}
		seen[h], initializers[h.initializer] = true, true
		for _, earlier := range h.earlier {
			visit(earlier)
		}
		if h.op != "" && !slices.Contains(ops, h.op) {
			ops = append(ops, h.op)
		}
	}
	visit(h)
	return ops, initializers
}
