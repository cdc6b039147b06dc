package weights

import (
	"cmp"
	"fmt"
	"strings"

	"eqtree/network/internal/unpickle"
)

// A pickled module names its class. Those of torch.nn are read exactly; the
// forward of any other is not in the file.

// Compiled is the class of what torch.compile returns, which runs its one submodule.
const Compiled unpickle.Class = "torch._dynamo.eval_frame.OptimizedModule"

// TorchClass returns the name of a class of torch.nn, and "" for any other.
func TorchClass(class unpickle.Class) string {
	if strings.HasPrefix(string(class), "torch.nn.modules.") || strings.HasPrefix(string(class), "torch.nn.parallel.") {
		return class.Name()
	}
	return ""
}

func (r *reader) flattenPickled(node *Node) ([]item, error) {
	module := node.Module
	class := TorchClass(module.Class)
	activation := Activation{class, unpickle.Items(module.State)}
	if err := requirePlainForward(node); err != nil {
		return nil, err
	}
	switch {
	case isOneOf(class, "Sequential DataParallel DistributedDataParallel"), module.Class == Compiled:
		return r.flattenSequential(node, false)
	case class == "ModuleList" && len(r.options.Layers) > 0:
		return r.flattenSequential(node, true)
	case changesNothing(class):
		return nil, nil
	case isOneOf(class, "Linear NonDynamicallyQuantizableLinear"):
		it, err := classify(node)
		it.kind = dense
		return []item{it}, err
	case isOneOf(class, "BatchNorm1d SyncBatchNorm"):
		if node.tensor("running_mean") == nil {
			return nil, fmt.Errorf("the BatchNorm %s keeps no running statistics, so its output depends on the batch; train with track_running_stats=True", node.label())
		}
		it, err := classify(node)
		return []item{it}, err
	case isOneOf(class, "LayerNorm RMSNorm"):
		return []item{{kind: layerNorm, node: node}}, nil
	case classNamed(class) != "":
		return []item{activationItem(node, activation)}, nil
	}
	return nil, refuseClass(node, class)
}

func changesNothing(class string) bool {
	return isOneOf(class, "Identity Flatten Dropout Dropout1d Dropout2d Dropout3d AlphaDropout FeatureAlphaDropout")
}

func activationItem(node *Node, activation Activation) item {
	if isOneOf(activation.Class, "Tanh Sigmoid Softmax LogSoftmax") {
		return item{kind: squash, node: node, activation: activation}
	}
	return item{kind: known, node: node, activation: activation}
}

// requirePlainForward refuses a module that runs more than its class's forward.
func requirePlainForward(node *Node) error {
	module := node.Module
	hooks := append(unpickle.Items(module.Attribute("_forward_hooks")), unpickle.Items(module.Attribute("_forward_pre_hooks"))...)
	plain := module.Attribute("forward") == nil || module.Class == Compiled
	for _, hook := range hooks {
		object, ok := hook.Value.(*unpickle.Object)
		plain = plain && ok && strings.HasPrefix(string(object.Class), "torch.nn.utils.prune.") && matrixName(node) != "weight"
	}
	if !plain {
		return fmt.Errorf("%s has a forward hook, whose code is not in the file; %s", node.label(), ExportAdvice)
	}
	return nil
}

func (r *reader) flattenSequential(node *Node, seams bool) ([]item, error) {
	var items []item
	for _, child := range node.children {
		if child.Module == nil {
			continue
		}
		more, err := r.flattenPickled(child)
		if err != nil {
			return nil, err
		}
		if items = append(items, more...); seams {
			items = append(items, item{kind: seam})
		}
	}
	return closeSequential(items), nil
}

func refuseClass(node *Node, class string) error {
	switch {
	case class == "" || isOneOf(class, "Module ModuleList ModuleDict"):
		custom := fmt.Sprintf("%s is a custom %s, whose forward is not in the file", node.label(), cmp.Or(node.Module.Class.Name(), "module"))
		if !node.hasLayers {
			return fmt.Errorf("%s; %s", custom, ExportAdvice)
		}
		return ambiguous("%s. If that does more than call layers in turn, %s", custom, ExportAdvice)
	case isOneOf(class, "LSTM GRU RNN LSTMCell GRUCell RNNCell"):
		return refuseLayer(node, nil, []string{"weight_hh"})
	}
	return fmt.Errorf("%s is a %s, which is not read from a pickle; %s", node.label(), class, ExportAdvice)
}
