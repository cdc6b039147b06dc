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
	key       string    // its name in a Dict
	low, high []float64 // of each number, flattened
	shape     []int
	choices   []int // of a Discrete or MultiDiscrete: how many each number has
	isImage   bool
	isShifted bool    // its choices do not count from 0
	parts     []space // of a Dict, in its order
}

// width returns how many units of a layer stand for the space: one for each choice, or else for each number.
func (s space) width() int {
	if s.choices == nil && s.parts == nil {
		return len(s.low)
	}
	width := 0
	for _, count := range s.choices {
		width += count
	}
	for _, part := range s.parts {
		width += part.width()
	}
	return width
}

// leaves returns the parts of a Dict, and any other space alone.
func (s space) leaves() []space {
	if s.class == "Dict" {
		return s.parts
	}
	return []space{s}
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
	s, err := parseLeaf(pickled)
	if err != nil || s.class != "Dict" {
		return s, err
	}
	width := 0
	for _, item := range unpickle.Items(pickled.(*unpickle.Object).Attribute("spaces")) {
		part, err := parseLeaf(item.Value) // Stable-Baselines3 allows no Dict within a Dict
		if width += max(part.width(), 1); err != nil || width > limit.TensorSize {
			return s, errDamagedSpace
		}
		part.key = item.Key
		s.parts = append(s.parts, part)
	}
	if s.parts == nil {
		return s, errDamagedSpace
	}
	return s, nil
}

func parseLeaf(pickled any) (space, error) {
	object, ok := pickled.(*unpickle.Object)
	if !ok {
		return space{}, errDamagedSpace
	}
	if class := string(object.Class); !strings.HasPrefix(class, "gym.spaces.") && !strings.HasPrefix(class, "gymnasium.spaces.") {
		return space{class: strings.TrimSpace("custom " + class)}, nil
	}
	s := space{class: object.Class.Name()}
	s.isShifted = slices.ContainsFunc(numbers(object.Attribute("start")), func(start float64) bool { return start != 0 })
	switch s.class {
	case "Box":
		return s, s.readBounds(object)
	case "Discrete":
		return s, s.readChoices(object.Attribute("n"))
	case "MultiDiscrete":
		return s, s.readChoices(object.Attribute("nvec"))
	case "MultiBinary":
		if s.shape = counts(object.Attribute("n")); s.shape == nil {
			return s, errDamagedSpace
		}
		size, err := tensor.Count(s.shape)
		if err != nil || size > limit.Width {
			return s, errDamagedSpace
		}
		s.low, s.high = make([]float64, size), slices.Repeat([]float64{1}, size)
	}
	return s, nil
}

// numbers returns a pickled number, array, list or tuple, or nil.
func numbers(value any) (all []float64) {
	if array := checkpoint.Array(value); array != nil {
		all, _ = array.Values()
		return all
	}
	elements := unpickle.List(value)
	if elements == nil {
		elements = []any{value}
	}
	for _, element := range elements {
		number, ok := checkpoint.Number(element)
		if !ok {
			return nil
		}
		all = append(all, number)
	}
	return all
}

// counts returns numbers that are all positive, and of a sum that a layer can have, or nil.
func counts(value any) (all []int) {
	sum := 0.0
	for _, n := range numbers(value) {
		if sum += n; !(1 <= n && sum <= limit.TensorSize) {
			return nil
		}
		all = append(all, int(n))
	}
	return all
}

func (s *space) readChoices(value any) error {
	if s.choices = counts(value); s.choices == nil || s.class == "Discrete" && len(s.choices) > 1 {
		return errDamagedSpace
	}
	for _, count := range s.choices {
		s.low, s.high = append(s.low, 0), append(s.high, float64(count-1))
	}
	return nil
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
	s.shape = low.Shape
	s.isImage = len(low.Shape) == 3 && low.Type == tensor.Uint8
	for i := range s.low {
		if !(s.low[i] <= s.high[i]) || s.low[i] >= math.MaxFloat32 || s.high[i] <= -math.MaxFloat32 {
			return fmt.Errorf("has the empty range [%v, %v]", s.low[i], s.high[i])
		}
		s.isImage = s.isImage && s.low[i] == 0 && s.high[i] == 255 // Stable-Baselines3's own test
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
