package slice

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
	"eqtree/tree/internal/projected"
)

// An Input is how one input is shown.
type Input struct {
	Lower, Upper float64    // finite and apart
	Cropped      bool       // the domain goes on beyond them
	Stops        []*big.Rat // all of its values, if they are single points
	Value        *big.Rat
}

// A View is what a picture looks at: its axes, their ranges, and a value for each
// other input. The values make a point of the domain, unless
// assumptions on outputs reject that.
type View struct {
	Spec   *invariants.Spec
	Domain *projected.Domain
	Inputs []Input
	Axes   []int // one or two inputs
}

// ChooseView picks a view of a spec, by default along the first inputs that vary. An
// unbounded axis is fitted to the points, if there are any.
func ChooseView(ctx context.Context, spec *invariants.Spec, net *network.Network, axes []int, points [][]float64) (*View, error) {
	circuit, err := Project(ctx, spec, false)
	if err != nil {
		return nil, err
	}
	v := &View{Spec: spec, Domain: circuit, Inputs: make([]Input, spec.Inputs), Axes: axes}
	first := firstLayer(net)
	for i, variable := range spec.Variables[:spec.Inputs] {
		lower, upper := variable.Lower, variable.Upper
		if lower == nil || upper == nil {
			if lower, upper, err = projected.Range(ctx, spec, i, spec.Domain()); err != nil {
				return nil, err
			}
		}
		v.Inputs[i] = shownRange(lower, upper, first, i, points)
		if v.Inputs[i].Stops = stopsOf(ctx, circuit, i); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if len(axes) == 0 {
		v.Axes = v.defaultAxes(make([]bool, spec.Inputs))
	}
	return v, v.chooseValues(ctx)
}

// Prefer chooses the axes again, from the marked inputs as far as those vary.
func (v *View) Prefer(ctx context.Context, marked []bool) error {
	v.Axes = v.defaultAxes(marked)
	return v.chooseValues(ctx)
}

// MoveThrough puts the slice through a point, unless that is outside the domain, and stretches
// a cropped axis to it.
func (v *View) MoveThrough(ctx context.Context, point []*big.Rat) error {
	moved := View{Inputs: slices.Clone(v.Inputs)}
	conditions := []*invariants.Formula{v.Spec.Domain()}
	for i := range moved.Inputs {
		input := &moved.Inputs[i]
		input.Value = point[i]
		conditions = append(conditions, moved.atValue(i))
		at := finite(point[i])
		if pad := (max(input.Upper, at) - min(input.Lower, at)) / 4; input.Cropped && at < input.Lower {
			input.Lower = at - pad
		} else if input.Cropped && at > input.Upper {
			input.Upper = at + pad
		}
	}
	model, err := solver.Solve(ctx, v.Spec, conditions...)
	if model != nil {
		v.Inputs = moved.Inputs
	}
	return err
}

// defaultAxes prefers marked inputs, then continuous ones to discrete ones, and takes a fixed one
// only if all are.
func (v *View) defaultAxes(marked []bool) []int {
	const preferred, continuous, discrete, fixed = 0, 1, 2, 3
	kind := func(input int) int {
		switch stops := len(v.Inputs[input].Stops); {
		case stops == 1:
			return fixed
		case marked[input]:
			return preferred
		case stops == 0:
			return continuous
		}
		return discrete
	}
	axes := make([]int, len(v.Inputs))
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
func (v *View) chooseValues(ctx context.Context) error {
	conditions := []*invariants.Formula{v.Spec.Domain()}
	for i := range v.Inputs {
		v.Inputs[i].Value = middle(v.Inputs[i], v.Spec.Variables[i].Integer)
		conditions = append(conditions, v.atValue(i))
	}
	if model, err := solver.Solve(ctx, v.Spec, conditions...); model != nil || err != nil {
		return err
	}
	conditions = conditions[:1]
	for _, i := range append(v.Others(), v.Axes...) {
		if err := v.settle(ctx, i, conditions); err != nil {
			return err
		}
		conditions = append(conditions, v.atValue(i))
	}
	return nil
}

// settle gives an input a value that the conditions allow.
func (v *View) settle(ctx context.Context, i int, conditions []*invariants.Formula) error {
	input := &v.Inputs[i]
	if model, err := solver.Solve(ctx, v.Spec, invariants.And(conditions...), v.atValue(i)); model != nil || err != nil {
		return err
	}
	lower, upper, err := projected.Range(ctx, v.Spec, i, conditions...)
	if err != nil {
		return err
	}
	if lower != nil && upper != nil {
		input.Value = between(lower, upper)
	}
	if model, err := solver.Solve(ctx, v.Spec, invariants.And(conditions...), v.atValue(i)); model != nil || err != nil {
		return err
	}
	model, err := solver.Solve(ctx, v.Spec, conditions...)
	if model != nil {
		input.Value = model.Values[i]
	}
	return err
}

func (v *View) atValue(input int) *invariants.Formula {
	return invariants.Equal(invariants.Var(input), invariants.Constant(v.Inputs[input].Value))
}

// Others returns the inputs that are not axes.
func (v *View) Others() (others []int) {
	for i := range v.Inputs {
		if !slices.Contains(v.Axes, i) {
			others = append(others, i)
		}
	}
	return others
}

// Window returns the rectangle that is drawn.
func (v *View) Window() (w Window) {
	for _, input := range v.Inputs {
		w.Values = append(w.Values, finite(input.Value))
	}
	for _, i := range v.Axes {
		w.Axes = append(w.Axes, Axis{Input: i, Lower: v.Inputs[i].Lower, Upper: v.Inputs[i].Upper})
	}
	return w
}

// Cropped reports whether the domain goes on beyond an axis.
func (v *View) Cropped() bool {
	return slices.ContainsFunc(v.Axes, func(input int) bool { return v.Inputs[input].Cropped })
}

// Flat reports whether the domain leaves each input off the axes a single value.
func (v *View) Flat() bool {
	return !slices.ContainsFunc(v.Others(), func(input int) bool { return len(v.Inputs[input].Stops) != 1 })
}

// Whole reports whether the view shows all of the domain.
func (v *View) Whole() bool { return v.Flat() && !v.Cropped() }

// Within returns a copy of a spec with the same inputs, narrowed to the view's slice.
func (v *View) Within(whole *invariants.Spec) *invariants.Spec {
	spec := *whole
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
	for i, input := range v.Inputs {
		if !slices.Contains(v.Axes, i) {
			assume(i, "==", input.Value, invariants.Equal)
		} else if input.Cropped {
			assume(i, ">=", exact.Shortest(input.Lower), invariants.AtLeast)
			assume(i, "<=", exact.Shortest(input.Upper), func(a, b invariants.Term) *invariants.Formula { return invariants.AtLeast(b, a) })
		}
	}
	return &spec
}

// Caveats says, in sentences, what a picture of these inputs leaves out.
func (v *View) Caveats(shown []int) (caveats []string) {
	var cropped []string
	for _, i := range shown {
		if v.Inputs[i].Cropped {
			cropped = append(cropped, v.Spec.Variables[i].Name)
		}
	}
	if cropped != nil {
		caveats = append(caveats, "The domain goes on beyond the range shown for "+strings.Join(cropped, ", ")+".")
	}
	if v.Domain.Partial {
		caveats = append(caveats, "Some invariants are too intricate to draw, and may exclude more than is hatched.")
	}
	return caveats
}
