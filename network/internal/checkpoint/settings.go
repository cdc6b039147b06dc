package checkpoint

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"eqtree/network/internal/limit"
	"eqtree/network/internal/unpickle"
	"eqtree/network/internal/weights"
)

// maxText is far above any configuration or description.
const maxText = 1 << 16

// unwrap returns the value that a wrapper stands for, so that nothing is hidden
// from the walk by the way in which it was saved.
func unwrap(value any) any {
	for range limit.Depth {
		inner, ok := unwrapOnce(value)
		if !ok {
			break
		}
		value = inner
	}
	return value
}

func unwrapOnce(value any) (any, bool) {
	if text, ok := value.(string); ok && len(text) <= maxText { // safetensors and .npz keep settings as JSON
		var parsed any
		if json.Unmarshal([]byte(text), &parsed) == nil {
			return unpickle.FromJSON(parsed), true
		}
	}
	object, ok := value.(*unpickle.Object)
	if !ok {
		return nil, false
	}
	switch class, args := string(object.Class), object.Args; {
	case object.Class == weights.Compiled && len(args) > 0:
		return args[0], true
	case strings.HasPrefix(class, "torch.fx.") && strings.HasPrefix(object.Class.Name(), "reduce_") && len(args) > 0:
		return &unpickle.Object{Class: "torch.fx.GraphModule", State: args[0]}, true
	case object.Class.Name() == "getattr" && len(args) == 2: // a function such as torch.tanh
		name, ok := args[1].(string)
		return unpickle.Class(name), ok
	case strings.HasPrefix(class, "omegaconf.nodes."):
		return object.Attribute("_val"), true
	case strings.HasPrefix(class, "omegaconf."):
		return object.Attribute("_content"), true
	case strings.HasPrefix(class, "numpy."):
		return unwrapArray(object)
	}
	return nil, false
}

// unwrapArray returns the content of a pickled array of text or of objects.
func unwrapArray(array *unpickle.Object) (any, bool) {
	var dtype, data any
	if state := unpickle.List(array.State); len(state) == 5 {
		dtype, data = state[2], state[4]
	} else if array.Class.Name() == "scalar" && len(array.Args) == 2 {
		dtype, data = array.Args[0], array.Args[1]
	}
	object, ok := dtype.(*unpickle.Object)
	if !ok || len(object.Args) == 0 {
		return nil, false
	}
	switch code, _ := object.Args[0].(string); {
	case strings.HasPrefix(code, "O"):
		return oneOrList(unpickle.List(data)), true
	case strings.HasPrefix(code, "U"), strings.HasPrefix(code, "S"):
		content, _ := unpickle.Bytes(data)
		return texts(code, content), true
	}
	return nil, false
}

func oneOrList(elements []any) any {
	if len(elements) == 1 {
		return elements[0]
	}
	return unpickle.NewList(elements)
}

// texts returns the strings of an array whose type has a code such as "U8".
// Only their ASCII is of use, so it is enough to drop the zeros of UTF-32.
func texts(code string, data []byte) any {
	size, _ := strconv.Atoi(code[1:])
	if len(data) > 4*maxText || size > maxText {
		return data
	}
	if code[0] == 'U' {
		size *= 4
	}
	var elements []any
	for text := range slices.Chunk(data, max(size, 1)) {
		elements = append(elements, strings.ToValidUTF8(string(bytes.ReplaceAll(text, []byte{0}, nil)), "?"))
	}
	return oneOrList(elements)
}

// setting returns a value as a Node's Setting, or nil if it is a container to walk.
func (c *collector) setting(value any) any {
	if data, ok := unpickle.Bytes(value); ok {
		if c.visits += len(data) / containerCost; len(data) > maxText || Recognize(data) {
			return weights.Unread
		}
		value = strings.ToValidUTF8(string(data), "?")
	}
	switch value := value.(type) {
	case nil:
		return weights.None{}
	case bool, int, float64:
		return value
	case string:
		if len(value) > maxText {
			return weights.Unread
		}
		return value
	case unpickle.Class:
		return weights.Opaque(value.Name())
	case *unpickle.Object:
		if value.Dropped && value.State == nil {
			return weights.Unread
		}
		if strings.HasPrefix(string(value.Class), "gym.spaces.") || strings.HasPrefix(string(value.Class), "gymnasium.spaces.") {
			return weights.Opaque(value.Class.Name()) // its bounds are no statistics
		}
	}
	if numbers, ok := c.appendNumbers(nil, value, 0); ok {
		return numbers
	}
	return nil
}

// appendNumbers flattens a list that holds only numbers, or lists of them.
func (c *collector) appendNumbers(numbers []float64, list any, depth int) ([]float64, bool) {
	elements := unpickle.List(list)
	if c.visits += len(elements); len(elements) == 0 || depth > limit.Depth || c.visits > maxVisits {
		return nil, false
	}
	for _, element := range elements {
		number, ok := weights.Number(element)
		if scalar, isObject := element.(*unpickle.Object); isObject && scalar.Class.Name() == "scalar" {
			number, ok = Number(element)
		}
		if ok {
			numbers = append(numbers, number)
		} else if numbers, ok = c.appendNumbers(numbers, element, depth+1); !ok {
			return nil, false
		}
	}
	return numbers, true
}
