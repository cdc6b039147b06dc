package onnx

import (
	"math"
	"slices"

	"eqtree/network/internal/tensor"
)

// The operators here are those of ai.onnx.ml, which scikit-learn's converter writes.

func (c *call) vector(name string) *value {
	numbers := c.floats(name)
	return &value{name: name, shape: []int{len(numbers)}, element: tensor.Float32, numbers: numbers}
}

// features returns the input as a matrix of floats with one row per sample.
func (c *call) features() *value {
	x := *c.input(0)
	if x.rank() != 1 && x.rank() != 2 {
		c.refuse("its input has the shape %v, but needs one row of features per sample", x.shape)
	}
	if !x.element.IsFloat() {
		x.element = tensor.Float32
	}
	return c.reshaped(&x, slices.Concat(ones(2-x.rank()), x.shape))
}

func (c *call) scaler() *value {
	x := c.features()
	offset, scale := c.broadcast(c.vector("offset"), x.shape), c.broadcast(c.vector("scale"), x.shape)
	return c.reshaped(c.multiply(c.subtract(x, offset), scale), c.input(0).shape)
}

// imputer changes nothing where it replaces NaN, which is not a point.
func (c *call) imputer() *value {
	c.ignore("imputed_value_floats", "replaced_value_int64")
	if !math.IsNaN(c.float("replaced_value_float", 0)) {
		c.refuse("it replaces a number, which is a jump; export the pipeline without the imputer")
	}
	return c.input(0)
}

// linear returns the given number of scores for each sample.
func (c *call) linear(scores int) *value {
	x := c.features()
	y := c.rowProducts(x, c.reshaped(c.vector("coefficients"), []int{scores, x.shape[1]}))
	if intercepts := c.vector("intercepts"); intercepts.count() > 0 {
		return c.add(y, c.reshaped(intercepts, []int{scores}))
	}
	return y
}

func (c *call) linearRegressor() *value {
	if transform := c.text("post_transform", "NONE"); transform != "NONE" {
		c.refuse("the post_transform %q is not supported; export it without, and use --final", transform)
	}
	return c.linear(c.int("targets", 1))
}

func (c *call) linearClassifier() *value {
	c.ignore("post_transform", "multi_class") // of the second output
	classes := &value{element: tensor.Int64}
	if a := c.attribute("classlabels_ints", intsKind); a != nil {
		classes.numbers = a.numbers
	}
	if a := c.attribute("classlabels_strings", textsKind); a != nil && len(a.texts) > 0 {
		classes.numbers, classes.texts = make([]float64, len(a.texts)), a.texts
	}
	classes.shape = []int{len(classes.numbers)}
	var scores *value
	if a := c.attributes["intercepts"]; a != nil && len(a.numbers) == 1 && classes.count() == 2 {
		scores = c.multiply(c.linear(1), integers([]int{2}, 0, 1)) // the second class wins where the one score is positive
	} else {
		scores = c.linear(classes.count())
	}
	lanes, shape := c.lanes(scores.shape, []int{1})
	return c.labelled(c.best(scores, shape[:1], lanes, false), classes)
}

func (c *call) arrayFeatureExtractor() *value {
	x, indices := c.input(0), c.input(1)
	y := c.take(x, c.reshaped(indices, []int{indices.count()}), c.axis(-1, x.rank()))
	if x.rank() == 1 {
		return c.reshaped(y, []int{1, y.count()})
	}
	return y
}

// zipMap only attaches names to the probabilities.
func (c *call) zipMap() *value {
	c.ignore("classlabels_int64s", "classlabels_strings")
	return c.input(0)
}
