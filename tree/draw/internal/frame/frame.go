// Package frame chooses what a picture looks at: its axes, their ranges, and
// values for the other inputs at which the slice meets the domain.
package frame

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"eqtree/internal/exact"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree/draw/internal/slice"
	"eqtree/tree/internal/gates"
)

// An Input is how one input is shown.
type Input struct {
	Lower, Upper float64    // finite and apart
	Cropped      bool       // the domain goes on beyond them
	Stops        []*big.Rat // all of its values, if they are single points
	Value        *big.Rat
}

// A Frame is a slice of a domain. The inputs' values make a point of it, unless
// assumptions on outputs reject that.
type Frame struct {
	Spec   *invariants.Spec
	Domain *gates.Circuit
	Inputs []Input
	Axes   []int // one or two inputs
}

// Choose frames a spec. Without axes it takes the first inputs that vary. An
// unbounded axis is fitted to the points, if there are any.
func Choose(ctx context.Context, spec *invariants.Spec, net *network.Network, axes []int, points [][]float64) (*Frame, error) {
	circuit, err := Project(ctx, spec, false)
	if err != nil {
		return nil, err
	}
	f := &Frame{Spec: spec, Domain: circuit, Inputs: make([]Input, spec.Inputs), Axes: axes}
	for i, v := range spec.Variables[:spec.Inputs] {
		lower, upper := v.Lower, v.Upper
		if lower == nil || upper == nil {
			if lower, upper, err = gates.Range(ctx, spec, i, spec.Domain()); err != nil {
				return nil, err
			}
		}
		f.Inputs[i] = shownRange(lower, upper, &net.Layers[0], i, points)
		f.Inputs[i].Stops = stopsOf(circuit, i)
	}
	if len(axes) == 0 {
		f.Axes = f.defaultAxes()
	}
	return f, f.chooseValues(ctx)
}

// defaultAxes prefers continuous inputs to discrete ones, and takes a fixed one
// only if all are.
func (f *Frame) defaultAxes() []int {
	const continuous, discrete, fixed = 0, 1, 2
	kind := func(input int) int {
		switch len(f.Inputs[input].Stops) {
		case 0:
			return continuous
		case 1:
			return fixed
		}
		return discrete
	}
	axes := make([]int, len(f.Inputs))
	for i := range axes {
		axes[i] = i
	}
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(kind(a), kind(b)) })
	if len(axes) == 1 || kind(axes[0]) != fixed && kind(axes[1]) == fixed {
		return axes[:1]
	}
	return slices.Sorted(slices.Values(axes[:2]))
}

// chooseValues puts the inputs in the middle of their ranges, or one by one as
// near to that as the domain allows. The axes go last, so that they constrain nothing.
func (f *Frame) chooseValues(ctx context.Context) error {
	conditions := []*invariants.Formula{f.Spec.Domain()}
	for i := range f.Inputs {
		f.Inputs[i].Value = middle(f.Inputs[i], f.Spec.Variables[i].Integer)
		conditions = append(conditions, f.atValue(i))
	}
	if model, err := solver.Solve(ctx, f.Spec, conditions...); model != nil || err != nil {
		return err
	}
	conditions = conditions[:1]
	for _, i := range append(f.Others(), f.Axes...) {
		if err := f.settle(ctx, i, conditions); err != nil {
			return err
		}
		conditions = append(conditions, f.atValue(i))
	}
	return nil
}

// settle gives an input a value that the conditions allow.
func (f *Frame) settle(ctx context.Context, i int, conditions []*invariants.Formula) error {
	input := &f.Inputs[i]
	if model, err := solver.Solve(ctx, f.Spec, invariants.And(conditions...), f.atValue(i)); model != nil || err != nil {
		return err
	}
	lower, upper, err := gates.Range(ctx, f.Spec, i, conditions...)
	if err != nil {
		return err
	}
	if lower != nil && upper != nil {
		input.Value = between(lower, upper)
	}
	if model, err := solver.Solve(ctx, f.Spec, invariants.And(conditions...), f.atValue(i)); model != nil || err != nil {
		return err
	}
	model, err := solver.Solve(ctx, f.Spec, conditions...)
	if model != nil {
		input.Value = model.Values[i]
	}
	return err
}

func (f *Frame) atValue(input int) *invariants.Formula {
	return invariants.Equal(invariants.Var(input), invariants.Constant(f.Inputs[input].Value))
}

// Others returns the inputs that are not axes.
func (f *Frame) Others() (others []int) {
	for i := range f.Inputs {
		if !slices.Contains(f.Axes, i) {
			others = append(others, i)
		}
	}
	return others
}

// Window returns the rectangle that is drawn.
func (f *Frame) Window() (w slice.Window) {
	for _, input := range f.Inputs {
		w.Values = append(w.Values, finite(input.Value))
	}
	for _, i := range f.Axes {
		w.Axes = append(w.Axes, slice.Axis{Input: i, Lower: f.Inputs[i].Lower, Upper: f.Inputs[i].Upper})
	}
	return w
}

// Narrowed returns the spec whose domain is the part of the slice in the window.
// It keeps the user's statements, so that errors still name their places.
func (f *Frame) Narrowed() *invariants.Spec {
	spec := *f.Spec
	spec.Assumptions = slices.Clone(spec.Assumptions)
	assume := func(input int, relation string, value *big.Rat, compare func(a, b invariants.Term) *invariants.Formula) {
		text := fmt.Sprintf("x%d %s %s", input, relation, exact.String(value))
		spec.Text += "\nassume " + text
		spec.Assumptions = append(spec.Assumptions, invariants.Statement{
			Position: invariants.Position{File: "the slice", Line: 1, Column: 1},
			Text:     text,
			Formula:  compare(invariants.Var(input), invariants.Constant(value)),
		})
	}
	for i, input := range f.Inputs {
		if !slices.Contains(f.Axes, i) {
			assume(i, "==", input.Value, invariants.Equal)
		} else if input.Cropped {
			assume(i, ">=", exact.Shortest(input.Lower), invariants.AtLeast)
			assume(i, "<=", exact.Shortest(input.Upper), func(a, b invariants.Term) *invariants.Formula { return invariants.AtLeast(b, a) })
		}
	}
	return &spec
}

// Caveats says, in sentences, what a picture of these inputs leaves out.
func (f *Frame) Caveats(shown []int) (caveats []string) {
	var cropped []string
	for _, i := range shown {
		if f.Inputs[i].Cropped {
			cropped = append(cropped, f.Spec.Variables[i].Name)
		}
	}
	if cropped != nil {
		caveats = append(caveats, "The domain goes on beyond the range shown for "+strings.Join(cropped, ", ")+".")
	}
	if f.Domain.Partial {
		caveats = append(caveats, "Some invariants are too intricate to draw, and may exclude more than is hatched.")
	}
	return caveats
}
