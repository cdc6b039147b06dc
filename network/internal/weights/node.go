// Package weights finds the network in a file that holds named tensors but no
// graph: a state dict, pickled modules, safetensors or NumPy arrays.
//
// Names, shapes and the gaps in a Sequential's numbering say which layers run
// in which order. Where they allow two readings, the file is refused with the
// choices. So is one that holds anything else which may change the function.
// What no such file can say is listed in Model.Assumed.
package weights

import (
	"fmt"
	"slices"
	"strings"

	"eqtree/network/internal/limit"
	"eqtree/network/internal/unpickle"
)

// Limits on the tree of names. A policy has tens of names, a few deep.
const (
	maxNodes      = 100_000
	maxPathLength = 1024
)

// A Node is a tensor, a module or a container: one part of a dotted name.
type Node struct {
	Path   string
	Tensor *Tensor
	Module *unpickle.Object // if the module itself was pickled
	// Separate marks a dict, list or object of its own, as opposed to a name's prefix.
	Separate bool
	// Listed marks a module whose submodules are all known, with weights or not.
	Listed bool
	// Turn is a listed module's place in the order of definition.
	Turn int
	// Optimizer marks an optimizer's state, whose tensors are left out.
	Optimizer bool
	// Setting is a value that is no tensor: a string, bool, int, float64,
	// []float64, None or Opaque.
	Setting any
	// Twin is the path of the tensor that the file stores in place of this one.
	Twin string

	name      string
	parent    *Node
	children  []*Node // in the file's order
	byName    map[string]*Node
	depth     int
	treeSize  *int
	layer     bool // it holds a tensor that namesLayer
	hasLayers bool // it is a layer, or one is below it
	used      bool
	claimed   bool // a flag says what it, and all below it, is for
}

// None is Python's None.
type None struct{}

// An Opaque is a function, a class or an object with nothing to read, by its name.
type Opaque string

// Unread stands for content that could hold anything, such as a file within the file.
const Unread Opaque = "unread content"

// NewRoot returns an empty tree.
func NewRoot() *Node { return &Node{Separate: true, treeSize: new(int)} }

// Add returns the node at a dotted path below n, creating it if need be.
func (n *Node) Add(path string) (*Node, error) {
	for name := range strings.SplitSeq(path, ".") {
		if name == "" {
			continue
		}
		if n.byName[name] == nil {
			if n.depth == limit.Depth || len(n.Path)+len(name) > maxPathLength || *n.treeSize == maxNodes {
				return nil, fmt.Errorf("it passes the limit of %d names, %d deep and %d bytes long; save the network's weights alone",
					maxNodes, limit.Depth, maxPathLength)
			}
			n.addChild(name)
		}
		n = n.byName[name]
	}
	return n, nil
}

func (n *Node) addChild(name string) *Node {
	child := &Node{Path: strings.TrimPrefix(n.Path+"."+name, "."), name: name, parent: n, depth: n.depth + 1, treeSize: n.treeSize}
	if n.byName == nil {
		n.byName = map[string]*Node{}
	}
	n.byName[name] = child
	n.children = append(n.children, child)
	*n.treeSize++
	return child
}

// AddTensor puts a tensor at a dotted path below n.
func (n *Node) AddTensor(path string, tensor *Tensor) error {
	node, err := n.Add(path)
	if err != nil {
		return err
	}
	if node.Tensor != nil {
		return fmt.Errorf("two tensors are named %q; rename one", node.Path)
	}
	node.Tensor = tensor
	if namesLayer(node.name) {
		node.parent.markLayer()
	}
	return nil
}

func (n *Node) markLayer() {
	for n.layer = true; n != nil; n = n.parent {
		n.hasLayers = true
	}
}

// namesLayer reports whether a tensor of this name makes its module a layer,
// even one that cannot be read.
func namesLayer(name string) bool {
	variant, isVariant := strings.CutPrefix(name, "weight_")
	variant, _, _ = strings.Cut(variant, "_")
	return isOneOf(name, "weight num_batches_tracked original original0 in_proj_weight") || isVariant && isOneOf(variant, "orig g v mu ih hh")
}

// At returns the node at a dotted path below n, or nil. It accepts a nil n.
func (n *Node) At(path string) *Node {
	for name := range strings.SplitSeq(path, ".") {
		if n != nil {
			n = n.byName[name]
		}
	}
	return n
}

// Children returns the nodes directly below n. It accepts a nil n.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	return n.children
}

// Below returns n and all nodes below it that pass the test, in the file's order.
func (n *Node) Below(test func(*Node) bool) []*Node {
	var found []*Node
	var visit func(*Node)
	visit = func(node *Node) {
		if test(node) {
			found = append(found, node)
		}
		for _, child := range node.children {
			visit(child)
		}
	}
	visit(n)
	return found
}

// Unused lists the tensors below n that were never loaded.
func (n *Node) Unused() []string {
	var names []string
	for _, node := range n.Below(func(node *Node) bool { return node.isUnused() || node.Optimizer }) {
		if node.Optimizer {
			names = append(names, node.Path+".*")
		} else {
			names = append(names, node.Path)
		}
	}
	return names
}

func (n *Node) isUnused() bool { return n.Tensor != nil && !n.used }

// isLayer reports whether n holds a layer's tensors itself.
func (n *Node) isLayer() bool { return n.layer || n.byName["parametrizations"] != nil }

// tensor returns the node at a dotted path below n if it is a tensor, or nil.
func (n *Node) tensor(path string) *Node {
	if child := n.At(path); child != nil && child.Tensor != nil {
		return child
	}
	return nil
}

// layerHolders returns the children that are or hold layers.
func (n *Node) layerHolders() []*Node {
	return slices.DeleteFunc(slices.Clone(n.children), func(child *Node) bool { return !child.hasLayers })
}

// contains reports whether other is n or below it.
func (n *Node) contains(other *Node) bool {
	for other != nil && other != n {
		other = other.parent
	}
	return other != nil
}

// find returns the modules that a flag's value may mean: the one at that path,
// or else all whose path ends so, as "actor" means "state_dict.module.actor".
func (n *Node) find(path string) []*Node {
	path = strings.TrimSuffix(strings.Trim(path, ". "), ".weight")
	if node := n.At(path); node != nil {
		return []*Node{node}
	}
	found := n.Below(func(node *Node) bool {
		below := strings.TrimPrefix(node.Path, n.Path)
		return strings.HasSuffix(below, "."+path) || node.name != compiled && strings.HasSuffix("."+strings.ReplaceAll(below, "."+compiled, ""), "."+path)
	})
	if withLayers := slices.DeleteFunc(slices.Clone(found), func(node *Node) bool { return !node.hasLayers }); len(withLayers) > 0 {
		return withLayers
	}
	return found
}

// compiled is the name under which torch.compile keeps a module. A flag may leave it out.
const compiled = "_orig_mod"

// findOne returns the one node that a flag's value means, and calls it what in an error.
func (n *Node) findOne(flag, what, path string) (*Node, error) {
	if node := n.At(path); node != nil {
		return node, nil
	}
	return only(n.find(path), flag, what, path)
}

func only(found []*Node, flag, what, path string) (*Node, error) {
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("%s: there is no %s named %q", flag, what, path)
	case len(found) > 1:
		paths := make([]string, len(found))
		for i, node := range found {
			paths[i] = node.Path
		}
		return nil, fmt.Errorf("%s: %q may mean %s; give the whole name", flag, path, list(paths))
	}
	return found[0], nil
}

// label names n in a message.
func (n *Node) label() string {
	if n.Path == "" {
		return "the model"
	}
	return fmt.Sprintf("%q", n.Path)
}
