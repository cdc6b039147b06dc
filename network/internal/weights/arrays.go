package weights

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Arrays that were saved by hand have names such as W0 and b0, or none at all,
// and their matrices may have a row for each output or for each input.

const (
	matrixWords  = "w weight weights kernel coef coefs"
	biasWords    = "b bias biases intercept intercepts"
	namingAdvice = "name the arrays fc1.weight, fc1.bias, fc2.weight and so on, with one row for each output"
)

// adoptArrays pairs such matrices with their biases and makes each pair a layer.
func adoptArrays(root *Node) error {
	switch {
	case root.hasLayers:
		return nil
	case isAffinitree(root):
		return adoptAffinitree(root)
	}
	var layers []*Node
	for _, parent := range root.Below(func(n *Node) bool { return len(n.children) > 0 }) {
		found, err := pairArrays(parent)
		if err != nil {
			return err
		}
		layers = append(layers, found...)
	}
	if layers == nil {
		return errNoLayers
	}
	transposed, err := hasRowPerInput(layers)
	for _, layer := range layers {
		if weight := layer.tensor("weight"); transposed {
			weight.Tensor = weight.Tensor.transposed()
		}
	}
	return err
}

// arrayKey returns what is left of a name without the word for its part.
func arrayKey(name, part string) (key string, ok bool) {
	all := words(name)
	i := slices.IndexFunc(all, func(word string) bool { return isOneOf(word, part) })
	if i < 0 {
		return "", false
	}
	return strings.Join(slices.Delete(all, i, i+1), " "), true
}

func pairArrays(parent *Node) ([]*Node, error) {
	var layers []*Node
	byKey := map[string]*Node{}
	var biases []*Node
	for _, node := range parent.children {
		if node.Tensor == nil || node.claimed || len(node.children) > 0 {
			continue
		}
		key, named := arrayKey(node.name, matrixWords)
		switch position := strings.TrimPrefix(node.name, "arr_"); {
		case len(node.Tensor.Shape) == 2 && named:
			byKey[key], layers = node, append(layers, node)
		case len(node.Tensor.Shape) == 2 && isNumber(position):
			byKey[position], layers = node, append(layers, node)
		case isNumber(position), mentions(node.name, biasWords) && !mentions(node.name, "action obs input"):
			biases = append(biases, node)
		}
	}
	if layers == nil {
		return nil, nil
	}
	for _, layer := range layers {
		layer.adopt("weight", layer)
		layer.markLayer()
	}
	for _, bias := range biases {
		key, named := arrayKey(bias.name, biasWords)
		if !named {
			key = fmt.Sprint(placeOf(bias.name).numbers[0] - 1)
		}
		layer := byKey[key]
		if layer == nil || layer.At("bias") != nil {
			return nil, fmt.Errorf("it is unclear which matrix %s belongs to; %s", bias.label(), namingAdvice)
		}
		layer.adopt("bias", bias)
	}
	// Flax and Haiku give each layer a dict of its own, which is no state dict.
	if byKey[""] != nil && len(layers) == 1 && parent.parent != nil {
		parent.Separate = false
	}
	for _, layer := range layers {
		if isNumber(layer.name) { // a position in a list, not in a Sequential
			layer.name = "arr_" + layer.name
		}
	}
	return layers, nil
}

// adopt moves an array's tensor to a child of n, which keeps the array's path.
func (n *Node) adopt(name string, array *Node) {
	child := n.addChild(name)
	child.Path, child.Tensor, array.Tensor = array.Path, array.Tensor, nil
}

// hasRowPerInput tells the layout from the biases, or else from how the matrices chain.
func hasRowPerInput(layers []*Node) (bool, error) {
	perOutput, perInput := true, true
	for _, layer := range layers {
		shape := layer.tensor("weight").Tensor.Shape
		perOutput = perOutput && !mentions(layer.name, "kernel coefs") // Keras and scikit-learn
		if bias := layer.tensor("bias"); bias != nil && len(bias.Tensor.Shape) > 0 {
			size := slices.Max(bias.Tensor.Shape)
			perOutput, perInput = perOutput && size == shape[0], perInput && size == shape[1]
		}
	}
	if perOutput && perInput {
		sorted := slices.SortedStableFunc(slices.Values(layers), compareNames)
		for i, layer := range sorted[1:] {
			before, shape := sorted[i].tensor("weight").Tensor.Shape, layer.tensor("weight").Tensor.Shape
			perOutput, perInput = perOutput && before[0] == shape[1], perInput && before[1] == shape[0]
		}
	}
	switch {
	case perOutput && perInput:
		return false, errors.New("the shapes do not show whether a matrix has a row for each output or for each input; " + namingAdvice)
	case !perOutput && !perInput:
		return false, errors.New("the shapes of the matrices and biases do not fit each other; " + namingAdvice)
	}
	return perInput, nil
}
