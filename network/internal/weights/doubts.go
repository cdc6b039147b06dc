package weights

import (
	"fmt"
	"slices"
	"strings"
)

// What a file holds beside the chosen layers can show that they are not the
// whole function.

// checkActivationHints refuses to assume ReLU where a module beside the layers
// is named or classed as something else.
func (r *reader) checkActivationHints(items []item) error {
	seen := map[*Node]bool{}
	for _, it := range items {
		seen[it.node] = true
	}
	for _, it := range items {
		for node := it.node; node != nil && node.parent != nil && !seen[node.parent]; node = node.parent {
			seen[node.parent] = true
			for _, sibling := range node.parent.children {
				if seen[sibling] || sibling.hasLayers || sibling.Tensor != nil {
					continue
				}
				if err := r.checkHint(sibling); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *reader) checkHint(module *Node) error {
	name := module.name
	if module.Module != nil {
		name = module.Module.Class.Name()
	}
	hint, final := otherActivation(name), r.options.Final
	switch {
	case final == "" && mentions(name, "softmax"), final == "" && r.options.Activation != "" && isOneOf(hint, "tanh sigmoid"):
		r.assume("the module %s was left out; if it runs last, pass --final", module.label())
	case hint == "" || hint == final || r.options.Activation != "" || hint == "hardtanh" && strings.HasPrefix(final, "clip"):
	case isOneOf(hint, "tanh sigmoid"):
		return fmt.Errorf("the model has a %s, %s. If that is its last step, pass --final %s; between layers it has no exact tree, so train with nn.ReLU",
			strings.ToUpper(hint[:1])+hint[1:], module.label(), hint)
	case isOneOf(hint, "leaky lrelu"):
		slope := "SLOPE"
		if module.Module != nil {
			if value, ok := Number(module.Module.Attribute("negative_slope")); ok {
				slope = fmt.Sprint(value)
			}
		}
		return fmt.Errorf("the model has a LeakyReLU, %s; say which activation runs between its layers with --activation leaky_relu:%s or --activation relu", module.label(), slope)
	default:
		return fmt.Errorf("the model has the activation %s (%s), which cannot be read from weights; if ReLU runs between the layers all the same, pass --activation relu, and otherwise %s",
			name, module.label(), ExportAdvice)
	}
	return nil
}

// checkLooseTensors looks at the unused tensors that belong to no layer. Those
// that sound like a normalisation, inside the module that was read, are refused
// unless the user has spelled the network out.
func (r *reader) checkLooseTensors(root *Node, items []item) error {
	scope := items[slices.IndexFunc(items, func(it item) bool { return it.kind == dense })].node
	for !scope.Separate && scope != r.prefix && scope.parent != nil || slices.ContainsFunc(items, func(it item) bool { return it.node != nil && !scope.contains(it.node) }) {
		scope = scope.parent
	}
	scaled := r.options.Scale != nil || r.options.Offset != nil
	var doubtful, noted []string
	for _, node := range root.Below(func(n *Node) bool { return n.isUnused() && n.parent != nil }) {
		inside, scales := scope.contains(node), suggestsScaling(node.Path)
		switch {
		case node.parent.hasLayers && node.parent.tensor("weight") != nil, node.parent.tensor("running_mean") != nil && node.parent.tensor("num_batches_tracked") != nil:
		case isBookkeeping(node.name) && (node.parent.hasLayers || !suggestsScaling(node.parent.name)):
		case scaled && mentions(node.name, "action act out output scale"):
		case inside && scales && len(r.options.Layers) == 0:
			doubtful = append(doubtful, node.Path)
		case inside || scales:
			noted = append(noted, node.Path)
		}
	}
	if doubtful != nil {
		return fmt.Errorf("the file does not say how %s enter the function. For action scaling, give their values with --scale and --offset (after --final tanh, if there is one); "+
			"for anything else, %s. If they play no part, confirm that with --layers %s", list(doubtful), ExportAdvice, strings.Join(r.layerNames(items), ","))
	}
	if noted != nil {
		r.assume("no part is played by %s; --scale and --offset supply action scaling", list(noted))
	}
	return nil
}

func (r *reader) layerNames(items []item) []string {
	var names []string
	for _, it := range items {
		if it.node != nil {
			names = append(names, r.relative(it.node))
		}
	}
	return names
}
