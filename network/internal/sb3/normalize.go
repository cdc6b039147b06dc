package sb3

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"eqtree/internal/expr"
	"eqtree/network"
	"eqtree/network/internal/checkpoint"
	"eqtree/network/internal/tensor"
	"eqtree/network/internal/unpickle"
	"eqtree/network/internal/weights"
)

var errNotStatistics = errors.New("this is not what VecNormalize.save writes; give the agent's vecnormalize.pkl")

// Normalize puts clip((x − mean)/sqrt(var + epsilon), ±clip_obs) before the
// model, from a pickled VecNormalize.
func Normalize(ctx context.Context, model *network.Model, data []byte) error {
	if !checkpoint.IsPickle(data) {
		return errNotStatistics
	}
	loaded, err := unpickle.Load(ctx, data)
	if err != nil {
		return err
	}
	wrapper, ok := loaded.Value.(*unpickle.Object)
	if !ok || wrapper.Attribute("norm_obs") == nil {
		return errNotStatistics
	}
	if wrapper.Class != "stable_baselines3.common.vec_env.vec_normalize.VecNormalize" {
		return fmt.Errorf("its class %q is not Stable-Baselines3's VecNormalize, and may normalise in another way; export the policy with its normalisation to ONNX", wrapper.Class)
	}
	if !isTruthy(wrapper.Attribute("norm_obs")) {
		model.Understood = append(model.Understood, "VecNormalize leaves observations as they are (norm_obs is off)")
		return nil
	}
	return prepend(model, wrapper)
}

// A stretch is some inputs in a row, and the statistics that VecNormalize has for them.
type stretch struct {
	size           int
	mean, variance []float64 // nil if it leaves them as they are
	low, high      []float64 // their raw bounds, or nil
}

func prepend(model *network.Model, wrapper *unpickle.Object) error {
	clip, hasClip := checkpoint.Number(wrapper.Attribute("clip_obs"))
	epsilon, hasEpsilon := checkpoint.Number(wrapper.Attribute("epsilon"))
	if !hasClip || !hasEpsilon {
		return errNotStatistics
	}
	if clip >= math.MaxFloat32 {
		clip = math.Inf(1)
	}
	stretches, err := stretchesOf(model, wrapper)
	if err != nil {
		return err
	}
	// Any bounds that the model had were those of its own, normalised, inputs.
	model.Lower, model.Upper = nil, nil
	if !slices.ContainsFunc(stretches, func(s stretch) bool { return s.low == nil }) {
		for _, s := range stretches {
			model.Lower, model.Upper = append(model.Lower, s.low...), append(model.Upper, s.high...)
		}
	}
	note := fmt.Sprintf("the inputs are raw observations, which VecNormalize standardises and clips to ±%v", clip)
	return weights.Prepend(model, note, func(g *expr.Graph, x []*expr.Value) (y []*expr.Value) {
		for _, s := range stretches {
			part := x[len(y):][:s.size]
			if s.mean != nil {
				part = g.Clip(g.Normalize(part, s.mean, s.variance, epsilon, nil, nil), []float64{-clip}, []float64{clip})
			}
			y = append(y, part...)
		}
		return y
	})
}

// stretchesOf matches the statistics with the model's inputs.
func stretchesOf(model *network.Model, wrapper *unpickle.Object) (stretches []stretch, err error) {
	raw, err := parseSpace(wrapper.Attribute("observation_space"))
	byKey := map[string]any{}
	for _, item := range unpickle.Items(wrapper.Attribute("obs_rms")) {
		byKey[item.Key] = item.Value
	}
	if len(byKey) == 0 {
		if model.Parts != nil || raw.class == "Dict" {
			return nil, errors.New("it is for a Box observation, and the agent has another; " + rightFile)
		}
		s, err := newStretch(model, wrapper.Attribute("obs_rms"), raw, 0, model.Network.Inputs())
		return []stretch{s}, err
	}
	if err != nil || raw.class != "Dict" {
		return nil, errNotStatistics
	}
	if err := matchKeys(model, raw); err != nil {
		return nil, err
	}
	// Before release 1.2 every key is normalised.
	keys, first := unpickle.List(wrapper.Attribute("norm_obs_keys")), 0
	for _, part := range model.Parts {
		own := raw.parts[slices.IndexFunc(raw.parts, func(s space) bool { return s.key == part.Name })]
		s := stretch{size: part.Size}
		if keys == nil || slices.Contains(keys, any(part.Name)) {
			if s, err = newStretch(model, byKey[part.Name], own, first, part.Size); err != nil {
				return nil, fmt.Errorf("%s: %w", part.Name, err)
			}
		} else if model.Lower != nil {
			s.low, s.high = model.Lower[first:][:s.size], model.Upper[first:][:s.size]
		}
		stretches, first = append(stretches, s), first+s.size
	}
	return stretches, nil
}

// matchKeys makes the model's parts those of a Dict, if its own file did not show them.
func matchKeys(model *network.Model, dict space) error {
	parts := dict.inputParts()
	named := func(name string) int {
		return slices.IndexFunc(parts, func(part network.Part) bool { return part.Name == name })
	}
	if model.Parts != nil {
		if len(parts) != len(model.Parts) || slices.ContainsFunc(model.Parts, func(part network.Part) bool { return named(part.Name) < 0 }) {
			return errors.New("its Dict has other keys than the agent's; " + rightFile)
		}
		return nil
	}
	lower, _ := dict.bounds()
	inputs, observation, goal := model.Network.Inputs(), named("observation"), named("desired_goal")
	switch {
	case len(lower) == inputs:
		model.Assumed = append(model.Assumed, "the inputs are the parts of VecNormalize's Dict, in its order")
	case len(parts) == 3 && observation >= 0 && goal >= 0 && parts[observation].Size+parts[goal].Size == inputs:
		parts = []network.Part{parts[observation], parts[goal]}
		model.Assumed = append(model.Assumed, "the inputs are observation and then desired_goal, as HER joined them before Stable-Baselines3 1.1")
	default:
		return errOtherAgent(len(lower), inputs)
	}
	model.Parts = parts
	return nil
}

// newStretch reads a RunningMeanStd of the raw space, for so many inputs from the first on.
func newStretch(model *network.Model, pickled any, raw space, first, size int) (stretch, error) {
	statistics, ok := pickled.(*unpickle.Object)
	if !ok {
		return stretch{}, errNotStatistics
	}
	mean, meanErr := statistic(statistics, "mean", size)
	variance, varianceErr := statistic(statistics, "var", size)
	switch {
	case meanErr != nil:
		return stretch{}, meanErr
	case varianceErr != nil:
		return stretch{}, varianceErr
	case len(mean) != len(variance):
		return stretch{}, errNotStatistics
	}
	frames, shape := size/len(mean), checkpoint.Array(statistics.Attribute("mean")).Shape
	s := stretch{size: size, mean: stacked(mean, shape, frames), variance: stacked(variance, shape, frames)}
	if len(raw.low) == len(mean) && len(raw.shape) < 3 {
		s.low, s.high = stacked(raw.low, raw.shape, frames), stacked(raw.high, raw.shape, frames)
	}
	if frames == 1 {
		return s, nil
	}
	// VecFrameStack repeats the bounds, though not in the order of the frames.
	sorted := func(low, high []float64) []float64 { return slices.Sorted(slices.Values(slices.Concat(low, high))) }
	if model.Lower != nil && s.low != nil && !slices.Equal(sorted(model.Lower[first:][:size], model.Upper[first:][:size]), sorted(s.low, s.high)) {
		return s, errOtherAgent(len(mean), size)
	}
	what := "the inputs are"
	if raw.key != "" {
		what = raw.key + " is"
	}
	model.Assumed = append(model.Assumed, fmt.Sprintf("%s %d frames of %d observations, stacked by VecFrameStack, and each frame has the same statistics", what, frames, len(mean)))
	return s, nil
}

const rightFile = "give the file that was saved with this agent"

func errOtherAgent(observations, inputs int) error {
	return fmt.Errorf("it normalises %d observations, but the model has %d inputs; %s", observations, inputs, rightFile)
}

// stacked repeats one frame's numbers as VecFrameStack does: along the last axis.
func stacked(frame []float64, shape []int, frames int) (all []float64) {
	if frames == 1 || len(shape) == 0 {
		return slices.Repeat(frame, frames)
	}
	for row := range slices.Chunk(frame, shape[len(shape)-1]) {
		all = append(all, slices.Repeat(row, frames)...)
	}
	return all
}

func statistic(statistics *unpickle.Object, name string, inputs int) ([]float64, error) {
	array := checkpoint.Array(statistics.Attribute(name))
	if array == nil {
		return nil, errNotStatistics
	}
	values, err := array.Values()
	if err != nil {
		return nil, fmt.Errorf("obs_rms.%s: %w", name, err)
	}
	if len(values) == 0 || inputs%len(values) != 0 {
		return nil, errOtherAgent(len(values), inputs)
	}
	return values, tensor.RequireFinite("obs_rms."+name, values)
}
