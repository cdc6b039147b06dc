package sb3

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"eqtree/network/internal/checkpoint"
	"eqtree/network/internal/limit"
	"eqtree/network/internal/tensor"
	"eqtree/network/internal/unpickle"
)

// A space is one of Gym's or Gymnasium's.
type space struct {
	class     string    // such as "Box" or "Discrete"
	low, high []float64 // of a Box, flattened
	shape     []int
	isImage   bool
	size      int // how many numbers or, if Discrete, choices
	start     float64
}

func (d data) space(ctx context.Context, name string) (space, error) {
	pickled, err := d.pickled(ctx, name)
	if err != nil {
		return space{}, err
	}
	s, err := parseSpace(pickled)
	if err != nil {
		return space{}, fmt.Errorf("its %s %w; save the agent again with model.save, excluding nothing", name, err)
	}
	return s, nil
}

var errDamagedSpace = errors.New("is missing or damaged")

func parseSpace(pickled any) (space, error) {
	object, ok := pickled.(*unpickle.Object)
	if !ok {
		return space{}, errDamagedSpace
	}
	if class := string(object.Class); !strings.HasPrefix(class, "gym.spaces.") && !strings.HasPrefix(class, "gymnasium.spaces.") {
		return space{class: strings.TrimSpace("custom " + class)}, nil
	}
	s := space{class: object.Class.Name()}
	switch s.class {
	case "Box":
		return s, s.readBounds(object)
	case "Discrete", "MultiBinary":
		size, ok := checkpoint.Number(object.Attribute("n"))
		if !ok && s.class == "MultiBinary" {
			return space{class: "many-dimensional MultiBinary"}, nil
		}
		if !(1 <= size && size <= limit.TensorSize) {
			return s, errDamagedSpace
		}
		s.size = int(size)
		s.start, _ = checkpoint.Number(object.Attribute("start"))
	}
	return s, nil
}

func (s *space) readBounds(box *unpickle.Object) error {
	low, high := checkpoint.Array(box.Attribute("low")), checkpoint.Array(box.Attribute("high"))
	if low == nil || high == nil || !slices.Equal(low.Shape, high.Shape) {
		return errDamagedSpace
	}
	var lowErr, highErr error
	s.low, lowErr = low.Values()
	s.high, highErr = high.Values()
	if lowErr != nil || highErr != nil {
		return errDamagedSpace
	}
	s.shape, s.size, s.isImage = low.Shape, len(s.low), len(low.Shape) == 3 && low.Type == tensor.Uint8
	for i := range s.low {
		if !(s.low[i] <= s.high[i]) || s.low[i] >= math.MaxFloat32 || s.high[i] <= -math.MaxFloat32 {
			return fmt.Errorf("has the empty range [%v, %v]", s.low[i], s.high[i])
		}
		// Environments write float32's largest value for "unbounded".
		if s.low[i] <= -math.MaxFloat32 {
			s.low[i] = math.Inf(-1)
		}
		if s.high[i] >= math.MaxFloat32 {
			s.high[i] = math.Inf(1)
		}
	}
	return nil
}

// inputBounds returns the bounds of an observation space whose numbers reach
// the first layer as they are, and refuses any other.
func (s space) inputBounds() (lower, upper []float64, err error) {
	const flatten = "train on gymnasium.wrappers.FlattenObservation(env) with MlpPolicy"
	switch {
	case s.isImage:
		return nil, nil, errors.New("its observations are images, which Stable-Baselines3 rescales and may transpose; " + flatten)
	case s.class == "Box":
		return s.low, s.high, nil
	case s.class == "MultiBinary" && s.size <= limit.Width:
		return make([]float64, s.size), slices.Repeat([]float64{1}, s.size), nil
	case s.class == "Discrete" || s.class == "MultiDiscrete":
		return nil, nil, fmt.Errorf("its observation space is %s, which the policy encodes one-hot; %s, "+
			"or unzip policy.pth and read that with --prefix or --layers, for a tree over the one-hot inputs", s.class, flatten)
	}
	return nil, nil, fmt.Errorf("its observation space is a %s, and only a Box is read; %s", s.class, flatten)
}
