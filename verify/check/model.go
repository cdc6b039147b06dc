package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"eqtree/internal/checker/cases"
	"eqtree/internal/pattern"
	"eqtree/internal/simplified"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// compareModel returns a failure unless the tree holds that very network. It tries
// one point of the domain for a differing answer.
func compareModel(ctx context.Context, file *treefile.File, spec *invariants.Spec, model *network.Network) (*Failure, error) {
	if err := model.Validate(); err != nil {
		return nil, err
	}
	held := file.Network
	mismatch := describeMismatch(held, model)
	if mismatch == "" {
		return nil, nil
	}
	if model.Inputs() == held.Inputs() && model.Outputs() == held.Outputs() && model.Final == held.Final {
		d := cases.New(spec)
		if witness, _ := d.NewSearch(ctx).Find(d.Hull, nil); witness != nil {
			failure, err := trial{file, spec, model, pattern.NewExact(held)}.around(ctx, witness)
			if failure != nil {
				failure.Mismatch = mismatch
			}
			if failure != nil || err != nil {
				return failure, err
			}
		}
	}
	return &Failure{Mismatch: mismatch}, nil
}

// describeMismatch returns the first difference between two valid networks.
func describeMismatch(held, model *network.Network) string {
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

// compareSource returns a failure unless the tree holds that very network.
func compareSource(held, model *simplified.Source) (*Failure, error) {
	if model == nil {
		return nil, errors.New("to compare a simplified tree with a model, call eqtree.Check")
	}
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
	if mismatch == "" {
		return nil, nil
	}
	return &Failure{Mismatch: mismatch}, nil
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
