package onnx

import (
	"slices"

	"eqtree/internal/expr"
)

// The operators here choose elements by constant indices, or by conditions.

func (c *call) gather() *value {
	x := c.input(0)
	return c.take(x, c.input(1), c.axis(c.int("axis", 0), x.rank()))
}

func (c *call) take(x, indices *value, axis int) *value {
	if indices.isAction() && x.isConstant() && x.rank() == 1 {
		return c.labelled(indices, x)
	}
	chosen := c.indices(indices, "index")
	outer, size, inner := product(x.shape[:axis]), x.shape[axis], product(x.shape[axis+1:])
	index := c.locate([]int{outer, len(chosen), inner}, func(at []int) int {
		return (at[0]*size+c.wrap(chosen[at[1]], size, "index"))*inner + at[2]
	})
	shape := slices.Concat(x.shape[:axis], indices.shape, x.shape[axis+1:])
	c.size(shape)
	return c.pick(x, shape, index)
}

// elements resolves indices that each replace their own coordinate along one axis.
func (c *call) elements(x, indices *value) (index, shape []int) {
	axis, index := c.axis(c.int("axis", 0), x.rank()), c.indices(indices, "index")
	if indices.rank() != x.rank() {
		c.refuse("indices of shape %v do not fit the shape %v", indices.shape, x.shape)
	}
	steps := strides(x.shape)
	for i, at := range positions(indices.shape) {
		source := 0
		for k, position := range at {
			if k == axis {
				position = index[i]
			}
			source += c.wrap(position, x.shape[k], "index") * steps[k]
		}
		index[i] = source
	}
	return index, indices.shape
}

func (c *call) gatherElements() *value {
	index, shape := c.elements(c.input(0), c.input(1))
	return c.pick(c.input(0), shape, index)
}

// blocks resolves indices whose last axis holds leading coordinates of x. It
// returns the positions of the elements that they select, and their shape.
func (c *call) blocks(x, indices *value) (index, shape []int) {
	last := indices.rank() - 1
	if last < 0 || indices.shape[last] > x.rank() {
		c.refuse("indices of shape %v do not fit the shape %v", indices.shape, x.shape)
	}
	coordinates, depth, steps := c.indices(indices, "index"), indices.shape[last], strides(x.shape)
	shape = slices.Concat(indices.shape[:last], x.shape[depth:])
	c.size(shape)
	return c.locate([]int{product(indices.shape[:last]), product(x.shape[depth:])}, func(at []int) int {
		source := at[1]
		for axis := range depth {
			source += c.wrap(coordinates[at[0]*depth+axis], x.shape[axis], "index") * steps[axis]
		}
		return source
	}), shape
}

func (c *call) gatherND() *value {
	if c.int("batch_dims", 0) != 0 {
		c.refuse("batch_dims is not supported; index with Gather or Slice")
	}
	index, shape := c.blocks(c.input(0), c.input(1))
	return c.pick(c.input(0), shape, index)
}

// scatter is ScatterND and ScatterElements: an assignment to part of a tensor.
func (c *call) scatter() *value {
	if reduction := c.text("reduction", "none"); reduction != "none" {
		c.refuse("the reduction %q is not supported; write it with Add and Concat", reduction)
	}
	x, updates, resolve := c.input(0), c.input(2), c.blocks
	if c.node.op == "ScatterElements" {
		resolve = c.elements
	}
	targets, shape := resolve(x, c.input(1))
	whole, index := c.joined(x, c.reshaped(updates, shape)), sequence(x.count())
	for i, target := range targets {
		if index[target] != target {
			c.refuse("it assigns to one element twice, which has no defined result")
		}
		index[target] = x.count() + i
	}
	return c.pick(whole, x.shape, index)
}

func (c *call) where() *value {
	shape := c.commonShape(c.input(0).shape, c.input(1).shape, c.input(2).shape)
	if y := c.selected(c.input(0), c.input(1), c.input(2)); y != nil {
		return y
	}
	if !c.input(0).isConstant() {
		each := func(i int) []*expr.Value { return c.operands(c.broadcast(c.input(i), shape)) }
		return wrapped(c.input(1).element, shape, c.graph.Select(each(0), each(1), each(2)))
	}
	condition := c.constant(c.broadcast(c.input(0), shape), "condition")
	if !slices.Contains(condition, 0) { // such as a mask that allows every action
		return c.broadcast(c.input(1), shape)
	}
	index := sequence(len(condition))
	for i, holds := range condition {
		if holds == 0 {
			index[i] += len(condition)
		}
	}
	return c.pick(c.joined(c.broadcast(c.input(1), shape), c.broadcast(c.input(2), shape)), shape, index)
}
