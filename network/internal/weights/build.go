package weights

import (
	"fmt"
	"slices"

	"eqtree/network"
)

// build returns the model that runs the items, and notes what that assumed.
func (r *reader) build(format string, items []item, activation Activation) (*network.Model, error) {
	final, err := r.finalStep(items)
	if err != nil {
		return nil, err
	}
	chain := NewChain(r.ctx, firstDense(items).in)
	for _, it := range items {
		switch it.kind {
		case dense:
			chain.Dense(it.node)
		case norm:
			chain.batchNorm(it.node, r.epsilon(chain, it.node))
		case assumed:
			chain.Activate(activation, nil)
		case unit:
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
	case hasKind(items, assumed) && r.options.Activation == "":
		r.assumed = slices.Insert(r.assumed, 0, "the activation is relu, as the file holds only weights; --activation names another")
	case !hasKind(items, assumed) && r.options.Activation != "" && hasKind(items, unit):
		return nil, fmt.Errorf("--activation does not apply, as every activation is known already (%s); leave it out", model.Understood[0])
	}
	return model, nil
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

// finalStep returns the smooth step that ends the items, and refuses one elsewhere.
func (r *reader) finalStep(items []item) (network.Final, error) {
	at := slices.IndexFunc(items, func(it item) bool { return it.kind == squash })
	if at < 0 {
		return network.None, nil
	}
	class, node := items[at].activation.Class, items[at].node
	if at < len(items)-1 {
		return "", errNotPiecewiseLinear(fmt.Sprintf("the hidden %s %s", class, node.label()))
	}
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
