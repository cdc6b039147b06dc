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

func prepend(model *network.Model, wrapper *unpickle.Object) error {
	net := model.Network
	statistics, ok := wrapper.Attribute("obs_rms").(*unpickle.Object)
	if !ok {
		return errors.New("its statistics are of Dict observations; train on gymnasium.wrappers.FlattenObservation(env)")
	}
	mean, meanErr := statistic(statistics, "mean", net.Inputs())
	variance, varianceErr := statistic(statistics, "var", net.Inputs())
	clip, hasClip := checkpoint.Number(wrapper.Attribute("clip_obs"))
	epsilon, hasEpsilon := checkpoint.Number(wrapper.Attribute("epsilon"))
	switch {
	case meanErr != nil:
		return meanErr
	case varianceErr != nil:
		return varianceErr
	case !hasClip || !hasEpsilon:
		return errNotStatistics
	case len(mean) != len(variance):
		return errNotStatistics
	case clip >= math.MaxFloat32:
		clip = math.Inf(1)
	}
	frames, shape := net.Inputs()/len(mean), checkpoint.Array(statistics.Attribute("mean")).Shape
	if frames > 1 {
		model.Assumed = append(model.Assumed, fmt.Sprintf("the inputs are %d frames of %d observations, stacked by VecFrameStack, and each frame has the same statistics", frames, len(mean)))
		mean, variance = stacked(mean, shape, frames), stacked(variance, shape, frames)
	}
	// Any bounds that the model had were those of its own, normalised, inputs.
	own := slices.Concat(model.Lower, model.Upper)
	model.Lower, model.Upper = nil, nil
	if raw, err := parseSpace(wrapper.Attribute("observation_space")); err == nil && len(raw.low)*frames == net.Inputs() && len(raw.shape) < 3 {
		model.Lower, model.Upper = stacked(raw.low, raw.shape, frames), stacked(raw.high, raw.shape, frames)
		// VecFrameStack repeats the bounds, though not in the order of the frames.
		sorted := func(bounds []float64) []float64 { return slices.Sorted(slices.Values(bounds)) }
		if frames > 1 && own != nil && !slices.Equal(sorted(own), sorted(slices.Concat(model.Lower, model.Upper))) {
			return errOtherAgent(len(raw.low), net.Inputs())
		}
	}
	note := fmt.Sprintf("the inputs are raw observations, which VecNormalize standardises and clips to ±%v", clip)
	return weights.Prepend(model, net.Inputs(), note, func(g *expr.Graph, x []*expr.Value) []*expr.Value {
		return g.Clip(g.Normalize(x, mean, variance, epsilon, nil, nil), []float64{-clip}, []float64{clip})
	})
}

func errOtherAgent(observations, inputs int) error {
	return fmt.Errorf("it normalises %d observations, but the model has %d inputs; give the file that was saved with this agent", observations, inputs)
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
