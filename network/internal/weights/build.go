package weights

import (
	"fmt"
	"slices"

	"eqtree/network"
)

// build returns the model that runs the items, and notes what that assumed.
func (r *reader) build(format string, items []item) (*network.Model, error) {
	final, err := r.finalStep(items)
	if err != nil {
		return nil, err
	}
	chain := NewChain(r.ctx, firstDense(items).in)
	hidden := items
	if items[len(items)-1].kind == squash {
		hidden = items[:len(items)-1]
	}
	for _, it := range hidden {
		r.noteTwins(it.node)
		switch it.kind {
		case dense:
			chain.Dense(it.node)
			if s, shape := rescalingOf(it.node); shape != nil {
				r.assume("weights kept as %s keeps them are rescaled as it does, in evaluation mode", s.name)
			}
		case norm:
			chain.batchNorm(it.node, r.epsilon(chain, it.node))
		case assumed:
			chain.Activate(r.activation, nil)
		case layerNorm:
			chain.normalize(it.node, r.normOf(chain, it.node))
		case known, squash:
			chain.Activate(it.activation, it.node)
			if it.node != nil && it.node.Module == nil {
				r.assume("%s is a PReLU", it.node.label())
			}
		}
	}
	model, err := chain.Model(format, final)
	if err != nil {
		return nil, err
	}
	switch {
	case r.options.HiddenNorm != "" && !slices.ContainsFunc(items, func(it item) bool { return it.kind == layerNorm && it.node.Module == nil }):
		return nil, fmt.Errorf("--hidden-norm does not apply, as no layer could be such a normalisation (%s); leave it out", model.Understood[0])
	case hasKind(items, assumed) && r.options.Activation == "":
		r.assumed = slices.Insert(r.assumed, 0, "the activation is relu, as the file holds only weights; --activation names another")
	case !hasKind(items, assumed) && r.options.Activation != "" && slices.ContainsFunc(hidden, r.differsFromFlag):
		return nil, fmt.Errorf("--activation does not apply, as every activation is known already (%s); leave it out", model.Understood[0])
	}
	return model, nil
}

func (r *reader) differsFromFlag(it item) bool {
	return (it.kind == known || it.kind == squash) && it.activation.flag() != r.activation.flag()
}

// noteTwins says which tensors of a layer are stored under another name. The file
// would say the same of a transposed view.
func (r *reader) noteTwins(layer *Node) {
	for _, node := range layer.Children() {
		if node.Twin != "" && len(node.Tensor.Shape) > 1 {
			r.assume("%s is tied to %s as it stands, not transposed", node.Path, node.Twin)
		}
	}
}

func (r *reader) epsilon(chain *Chain, layer *Node) float64 {
	if layer.Module == nil {
		r.assume("BatchNorm is in evaluation mode, with the default eps of %g", defaultEpsilon)
		return defaultEpsilon
	}
	if layer.Module.Attribute("training") == true {
		r.assume("BatchNorm is in evaluation mode, although it was saved in training mode")
	}
	epsilon, ok := Number(layer.Module.Attribute("eps"))
	if !ok {
		chain.fail("the eps of %s is not a number; %s", layer.label(), ExportAdvice)
	}
	return epsilon
}

// finalStep returns the smooth step that ends the items.
func (r *reader) finalStep(items []item) (network.Final, error) {
	last := items[len(items)-1]
	if last.kind != squash {
		return network.None, nil
	}
	class, node := last.activation.Class, last.node
	switch class {
	case "Tanh":
		return network.Tanh, nil
	case "Sigmoid":
		return network.Sigmoid, nil
	}
	if node.Module.Attribute("dim") == 0 {
		r.assume("the %s over dimension 0 is given one point at a time, without a batch dimension", class)
	}
	switch {
	case class == "Softmax":
		return network.Softmax, nil
	case r.options.Final == string(network.Argmax):
		return network.None, nil
	}
	return "", fmt.Errorf("the network ends in a LogSoftmax, %s, which no leaf can hold; pass --final argmax for its class", node.label())
}
