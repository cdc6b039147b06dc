// Package mismatch describes the first difference between the network that a tree
// holds and a model's, or returns "" if they are equal weight for weight.
package mismatch

import (
	"cmp"
	"fmt"
	"slices"

	"eqtree/internal/simplified"
	"eqtree/network"
)

// Networks compares two valid chains of layers.
func Networks(held, model *network.Network) string {
	if mismatch := cmp.Or(listDiffers("the shape", widths(held), widths(model)), differs("the final step", held.Final, model.Final),
		listDiffers("the scale", held.Scale, model.Scale), listDiffers("the offset", held.Offset, model.Offset)); mismatch != "" {
		return mismatch
	}
	for k, a := range held.Layers {
		b := model.Layers[k]
		for _, tensor := range []struct {
			name string
			a, b []float64
		}{{"weight", a.Weights, b.Weights}, {"bias", a.Bias, b.Bias}, {"slope", a.Slopes, b.Slopes}} {
			for i := range tensor.a {
				if tensor.a[i] != tensor.b[i] {
					return differs(fmt.Sprintf("%s %d of layer %d", tensor.name, i, k+1), tensor.a[i], tensor.b[i])
				}
			}
		}
	}
	return ""
}

func widths(net *network.Network) []int {
	widths := []int{net.Inputs()}
	for _, l := range net.Layers {
		widths = append(widths, l.Out)
	}
	return widths
}

// Sources compares two valid graphs.
func Sources(held, model *simplified.Source) string {
	mismatch := cmp.Or(
		differs("the number of inputs", held.Inputs, model.Inputs), differs("the number of outputs", len(held.Outputs), len(model.Outputs)),
		differs("the number of units", len(held.Units), len(model.Units)), differs("the final step", held.Final, model.Final),
		listDiffers("the scale", held.Scale, model.Scale), listDiffers("the offset", held.Offset, model.Offset),
	)
	for i := 0; i < len(held.Units) && mismatch == ""; i++ {
		a, b, name := held.Units[i], model.Units[i], fmt.Sprint("unit ", i)
		mismatch = cmp.Or(differs("the kind of "+name, a.Kind, b.Kind), differs("the parameter of "+name, a.Parameter, b.Parameter),
			sumDiffers(name, a.Of, b.Of), sumDiffers("the second factor of "+name, a.Times, b.Times))
	}
	for i := 0; i < len(held.Outputs) && mismatch == ""; i++ {
		mismatch = sumDiffers(fmt.Sprint("output ", i), held.Outputs[i], model.Outputs[i])
	}
	return mismatch
}

func sumDiffers(name string, held, model simplified.Sum) string {
	mismatch := cmp.Or(differs("the bias of "+name, held.Bias, model.Bias), differs("the number of weights of "+name, len(held.Weights), len(model.Weights)))
	for i := 0; i < len(held.Weights) && mismatch == ""; i++ {
		if held.Columns[i] != model.Columns[i] {
			mismatch = differs(fmt.Sprintf("the column of weight %d of %s", i, name), held.Columns[i], model.Columns[i])
		} else if held.Weights[i] != model.Weights[i] {
			mismatch = differs(fmt.Sprintf("weight %d of %s", i, name), held.Weights[i], model.Weights[i])
		}
	}
	return mismatch
}

const mismatchText = "%s is %v in the tree and %v in the model"

// differs describes a mismatch, or returns "" if there is none.
func differs[T comparable](what string, held, model T) string {
	if held == model {
		return ""
	}
	return fmt.Sprintf(mismatchText, what, held, model)
}

func listDiffers[T comparable](what string, held, model []T) string {
	if slices.Equal(held, model) {
		return ""
	}
	return fmt.Sprintf(mismatchText, what, held, model)
}
