package weights

import (
	"math"
	"slices"
	"strings"

	"eqtree/network/internal/tensor"
)

// An entry is something in the file that the chosen layers do not use: a tensor,
// a setting, or a module without weights.
type entry struct {
	node *Node
	// path is the part of the node's path that no chosen layer shares. Its last
	// part that is no number is name, and holders are those before that.
	path, holders, name string
	size                int // how many numbers it has
	// foreign marks a part of another network.
	foreign bool
}

// entries returns what the items leave over, in the file's order.
func (r *reader) entries(items []item) []entry {
	around, running := map[*Node]bool{}, map[*Node]bool{}
	for _, it := range items {
		running[it.node] = true
		for node := it.node; node != nil; node = node.parent {
			around[node] = true
		}
	}
	var found []entry
	var visit func(node *Node, parts []string, foreign bool)
	visit = func(node *Node, parts []string, foreign bool) {
		if node.claimed || r.ctx.Err() != nil {
			return
		}
		if around[node] {
			parts = nil
		} else {
			parts, foreign = append(slices.Clip(parts), node.name), foreign || node.isNetwork()
		}
		isBare := (node.Listed || node.Module != nil) && !node.hasLayers && !around[node]
		if node.isUnused() && !running[node.parent] || node.Setting != nil && node != r.root || isBare {
			found = append(found, newEntry(node, parts, foreign))
		}
		for _, child := range node.children {
			visit(child, parts, foreign)
		}
	}
	visit(r.root, nil, false)
	return found
}

func newEntry(node *Node, parts []string, foreign bool) entry {
	e := entry{node: node, path: strings.Join(parts, "."), foreign: foreign}
	for i, part := range parts {
		if !isNumber(part) {
			e.holders, e.name = strings.Join(parts[:i], "."), part
		}
	}
	if node.Tensor == nil {
		e.size = len(node.numbers())
	} else if count, err := tensor.Count(node.Tensor.Shape); err == nil && node.Tensor.Type != 0 {
		e.size = count
	} else {
		e.size = math.MaxInt
	}
	return e
}

// isNetwork reports whether n is a module or a state dict with a matrix in it, as
// opposed to a dict that holds such things among others.
func (n *Node) isNetwork() bool {
	isModule := n.Module != nil || !n.Separate || n.isLayer() || slices.ContainsFunc(n.layerHolders(), func(child *Node) bool { return !child.Separate })
	return n.hasLayers && isModule && n.matrices() != nil
}

// matrices returns the weights below n that have two dimensions or more.
func (n *Node) matrices() []*Node {
	return n.Below(func(node *Node) bool {
		return node.Tensor != nil && len(node.Tensor.Shape) > 1 && namesLayer(node.name)
	})
}

// numbers returns the numbers of a tensor or a setting, or nil.
func (n *Node) numbers() []float64 {
	if n.Tensor != nil {
		values, _ := n.Tensor.Values()
		return values
	}
	if number, ok := Number(n.Setting); ok {
		return []float64{number}
	}
	values, _ := n.Setting.([]float64)
	return values
}

func (e entry) isAll(level float64) bool {
	values := e.node.numbers()
	return len(values) > 0 && !slices.ContainsFunc(values, func(v float64) bool { return v != level })
}

// isWhole reports whether e holds integers alone, as a count or a list of widths does.
func (e entry) isWhole() bool {
	if t := e.node.Tensor; t != nil {
		return t.Type != 0 && !t.Type.IsFloat()
	}
	_, isFloat := e.node.Setting.(float64)
	return e.size > 0 && !isFloat && !slices.ContainsFunc(e.node.numbers(), func(v float64) bool { return v != math.Trunc(v) })
}

// isOff reports whether e is a setting that switches nothing on, or an empty tensor.
func (e entry) isOff() bool {
	switch value := e.node.Setting.(type) {
	case string:
		return value == "" || isOneOf(strings.ToLower(value), "none false no off null identity")
	case bool:
		return !value
	case None:
		return true
	case Opaque:
		return value == "Identity"
	}
	if t := e.node.Tensor; t != nil {
		return e.size == 0 || t.Type == tensor.Bool && e.size == 1 && e.isAll(0)
	}
	return e.node.Module != nil && changesNothing(TorchClass(e.node.Module.Class))
}

// text returns the string that e holds, or the name of its class.
func (e entry) text() string {
	if e.node.Module != nil {
		return e.node.Module.Class.Name()
	}
	if opaque, ok := e.node.Setting.(Opaque); ok {
		return string(opaque)
	}
	text, _ := e.node.Setting.(string)
	return text
}

func paths(entries []entry) string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.node.Path
	}
	return list(names)
}
