package weights

import (
	"fmt"
	"slices"
	"strings"
)

// What a file holds beside the chosen layers can show that they are not the
// whole function.

// checkActivationHints refuses to assume ReLU where a setting, or a module beside
// the layers, names another activation.
func (r *reader) checkActivationHints(items []item) error {
	around := map[*Node]bool{} // what runs, and the modules that hold it
	for _, it := range items {
		for node := it.node; node != nil; node = node.parent {
			around[node] = true
			if node.name == "mlp_extractor" && r.options.Activation == "" {
				return fmt.Errorf("%s is from Stable-Baselines3, where it has Tanh unless told otherwise; give the agent's zip, or pass --activation relu if it was trained with ReLU", node.label())
			}
		}
	}
	for _, node := range r.root.Below(func(n *Node) bool {
		return n.Setting != "" || around[n.parent] && !around[n] && !n.hasLayers && n.Tensor == nil && (n.Listed || n.Module != nil)
	}) {
		if err := r.checkHint(node); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) checkHint(node *Node) error {
	const override = "if ReLU runs between the layers all the same, pass --activation relu"
	name, mayBeLast := node.name, !mentions(node.name, "hidden")
	if node.Module != nil {
		name = node.Module.Class.Name()
	} else if node.Setting != "" {
		name, mayBeLast = node.Setting, placeOf(node.name).end > 0
	}
	hint, final := otherActivation(name), r.options.Final
	isLast := mayBeLast && (hint == final || hint == "hardtanh" && strings.HasPrefix(final, "clip:"))
	switch {
	case final == "" && (mentions(name, "softmax") || r.options.Activation != "" && isOneOf(hint, "tanh sigmoid hardtanh")):
		r.assume("the %s in %s was left out; if it runs last, pass --final", name, node.label())
	case hint == "" || isLast || r.options.Activation != "":
	case isOneOf(hint, "tanh sigmoid") && mayBeLast:
		return fmt.Errorf("the model has a %s in %s. If that is its last step, pass --final %s. Between layers it has no exact tree, so train with nn.ReLU; %s",
			strings.ToUpper(hint[:1])+hint[1:], node.label(), hint, override)
	case isOneOf(hint, "leaky lrelu"):
		slope := any("SLOPE")
		if node.Module != nil {
			slope, _ = Number(node.Module.Attribute("negative_slope"))
		}
		return fmt.Errorf("the model has a LeakyReLU in %s. Pass --activation leaky_relu:%v; %s", node.label(), slope, override)
	case isOneOf(hint, "hardtanh relu6"):
		return fmt.Errorf("the model has a %s in %s, and weights do not show where it runs. Either %s, or, %s", name, node.label(), ExportAdvice, override)
	default:
		return fmt.Errorf("%w; %s", errNotPiecewiseLinear(fmt.Sprintf("the activation %s in %s", name, node.label())), override)
	}
	return nil
}

// checkLooseTensors looks at the unused tensors that belong to no layer. Those
// that sound like a normalisation, inside the module that was read, are refused
// unless the user has spelled the network out.
func (r *reader) checkLooseTensors(items []item) error {
	first, scope := firstDense(items).node, innermost(items)
	for !scope.Separate && scope != r.prefix {
		scope = scope.parent
	}
	var doubtful, noted []string
	for _, node := range r.root.Below(func(n *Node) bool { return n.isUnused() && n.parent != nil }) {
		owner := node.parent
		inside, scales := scope.contains(node), suggestsScaling(node.Path)
		switch {
		case isOneOf(node.name, "weight running_mean") && len(node.Tensor.Shape) < 2 && owner.parent != nil && owner.parent.contains(first):
			noted = append(noted, owner.Path) // a normalisation or PReLU beside the layers
		case owner.tensor("weight") != nil || owner.tensor("num_batches_tracked") != nil: // another network's layer
		case isBookkeeping(node.name) && (owner.hasLayers || !suggestsScaling(owner.name)):
		case r.flagsStandFor(node):
		case inside && scales && len(r.options.Layers) == 0:
			doubtful = append(doubtful, node.Path)
		case inside || scales:
			noted = append(noted, node.Path)
		}
	}
	if doubtful != nil {
		return fmt.Errorf("the file does not say what part is played by %s. For action scaling, give the values with --scale and --offset, and any tanh with --final; "+
			"for anything else, %s. If they play no part, confirm that with --layers %s", list(doubtful), ExportAdvice, r.layerNames(items))
	}
	if noted != nil {
		r.assume("no part is played by %s", list(slices.Compact(noted)))
	}
	return nil
}

// flagsStandFor reports whether a loose tensor is action scaling that --scale and
// --offset have supplied. One flag does not stand for the other's tensor, unless
// that changes nothing.
func (r *reader) flagsStandFor(node *Node) bool {
	hasScale, hasOffset := r.options.Scale != nil, r.options.Offset != nil
	isAll := func(level float64) bool {
		values, err := node.Tensor.Values()
		return err == nil && !slices.ContainsFunc(values, func(v float64) bool { return v != level })
	}
	switch {
	case !hasScale && !hasOffset, !mentions(node.name, "action act out output") && !isOneOf(node.name, "scale offset"):
		return false
	case mentions(node.name, "bias offset shift mean"):
		return hasOffset || isAll(0)
	case mentions(node.name, "scale gain std"):
		return hasScale || isAll(1)
	}
	return true
}

// innermost returns the smallest module that holds the items.
func innermost(items []item) *Node {
	module := firstDense(items).node
	for _, it := range items {
		for it.node != nil && !module.contains(it.node) {
			module = module.parent
		}
	}
	return module
}

// layerNames returns a value for --layers that reads as the file did without it.
func (r *reader) layerNames(items []item) string {
	if name := r.relative(innermost(items)); name != "" {
		return name
	}
	var names []string
	for _, it := range items {
		if it.node != nil {
			names = append(names, r.relative(it.node))
		}
	}
	return strings.Join(names, ",")
}
