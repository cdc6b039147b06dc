package weights

import (
	"cmp"
	"fmt"
	"slices"

	"eqtree/network/internal/unpickle"
)

// Affinitree's .npz files list every step by number: 000.linear.weights,
// 000.linear.bias, 001.relu and so on. A matrix has a row for each output.

func isAffinitree(root *Node) bool {
	return slices.ContainsFunc(root.children, func(step *Node) bool { return isNumber(step.name) && step.At("linear.weights") != nil })
}

// adoptAffinitree turns the steps into the pickled Sequential that they describe.
func adoptAffinitree(root *Node) error {
	module := func(class string) *unpickle.Object {
		return &unpickle.Object{Class: unpickle.Class("torch.nn.modules." + class)}
	}
	root.Module = module("Sequential")
	slices.SortStableFunc(root.children, func(a, b *Node) int { return cmp.Compare(indexOf(a), indexOf(b)) })
	for _, step := range root.children {
		if !isNumber(step.name) {
			continue
		}
		step.Module = module("Sequential")
		for _, part := range step.children {
			class, weights := classNamed(part.name), part.tensor("weights")
			switch {
			case part.name == "layers": // their number
				part.used = true
				continue
			case part.name == "linear" && weights != nil && len(weights.Tensor.Shape) == 2:
				part.Module = module("Linear")
				part.adopt("weight", weights)
				part.markLayer()
			case isOneOf(part.name, "relu hard_tanh hard_sigmoid"):
				part.Module, part.used = module(class), true
			default:
				return fmt.Errorf("%s is not a step of Affinitree's format, which has linear, relu, hard_tanh and hard_sigmoid; %s", part.label(), namingAdvice)
			}
			if slices.ContainsFunc(step.children, func(other *Node) bool { return other != part && other.Module != nil }) {
				return fmt.Errorf("two steps have the number %s; give each its own", step.name)
			}
		}
	}
	return nil
}
