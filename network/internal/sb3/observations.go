package sb3

import (
	"context"
	"fmt"
	"slices"

	"eqtree/internal/expr"
	"eqtree/network"
	"eqtree/network/internal/limit"
	"eqtree/network/internal/weights"
)

// The network's inputs are the numbers of the observation as the environment
// gives it: a Dict's parts in order, and one integer for each discrete choice.

const imageAdvice = "and eqtree reads agents whose observations are vectors; train MlpPolicy on features, or export the part after the CNN to ONNX"

// requireVectors refuses observations that a policy does more to than flatten and encode one-hot.
func (s space) requireVectors() error {
	for _, part := range s.leaves() {
		what := "its observation"
		if part.key != "" {
			what = fmt.Sprintf("the part %q of its observation", part.key)
		}
		switch {
		case part.isImage:
			return fmt.Errorf("%s is an image of shape %v, %s", what, part.shape, imageAdvice)
		case !slices.Contains([]string{"Box", "Discrete", "MultiDiscrete", "MultiBinary"}, part.class):
			return fmt.Errorf("%s is a %s, which Stable-Baselines3's own policies do not take; %s", what, part.class, exportAdvice)
		case part.isShifted:
			return fmt.Errorf("%s is a %s that does not count from 0, which Stable-Baselines3 does not encode; train on one that does", what, part.class)
		}
	}
	if s.width() > limit.Width {
		return fmt.Errorf("its observation takes %d units, and the limit is %d", s.width(), limit.Width)
	}
	return nil
}

// bounds returns those of all the space's numbers.
func (s space) bounds() (lower, upper []float64) {
	for _, part := range s.leaves() {
		lower, upper = append(lower, part.low...), append(upper, part.high...)
	}
	return lower, upper
}

// inputParts returns the layout of the inputs, or nil for a plain Box.
func (s space) inputParts() (parts []network.Part) {
	if s.class == "Box" {
		return nil
	}
	for _, part := range s.leaves() {
		parts = append(parts, network.Part{Name: part.key, Size: len(part.low), Integer: part.class != "Box"})
	}
	return parts
}

// features returns a chain from the observation to what the first layer takes.
func (s space) features(ctx context.Context) *weights.Chain {
	lower, _ := s.bounds()
	chain := weights.NewChain(ctx, len(lower))
	if !slices.ContainsFunc(s.leaves(), func(part space) bool { return part.choices != nil }) {
		return chain
	}
	chain.Apply("one-hot", func(g *expr.Graph, x []*expr.Value) (features []*expr.Value) {
		for _, part := range s.leaves() {
			if part.choices == nil {
				features = append(features, x[:len(part.low)]...)
			}
			for i, count := range part.choices {
				features = append(features, oneHot(g, x[i], count)...)
			}
			x = x[len(part.low):]
		}
		return features
	})
	return chain
}

// oneHot returns, for each k below count, a value that is 1 where x is k and 0
// at every other integer in that range. It is the second difference of the ramps
// relu(x − k), so that every rule of a tree compares x with an integer.
func oneHot(g *expr.Graph, x *expr.Value, count int) []*expr.Value {
	thresholds, hats := make([]expr.Row, count), make([]expr.Row, count)
	for k := range count {
		thresholds[k] = expr.Row{Index: []int{0}, Weights: []float64{1}, Bias: -float64(k)}
	}
	// Between k and k+1, weight moves from the hat at k to the next.
	add := func(hat, ramp int, weight float64) {
		row := &hats[hat]
		if last := len(row.Index) - 1; last >= 0 && row.Index[last] == ramp {
			row.Weights[last] += weight
		} else {
			row.Index, row.Weights = append(row.Index, ramp), append(row.Weights, weight)
		}
	}
	hats[0].Bias = 1
	for k := range count - 1 {
		add(k, k, -1)
		add(k, k+1, 1)
		add(k+1, k, 1)
		add(k+1, k+1, -1)
	}
	return g.Combine(g.Unit(g.Combine([]*expr.Value{x}, thresholds), 0), hats)
}
