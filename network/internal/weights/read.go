package weights

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"eqtree/network"
	"eqtree/network/internal/unpickle"
)

// A File is the tensors that a format's reader found.
type File struct {
	Root   *Node
	Format string
	// Sorted says that the names are not in the order in which they were made.
	Sorted bool
}

var errNoLayers = errors.New("it holds no Linear layer; save model.state_dict(), or " + namingAdvice)

// defaultEpsilon is BatchNorm's, which a state dict does not record.
const defaultEpsilon = 1e-5

type reader struct {
	ctx         context.Context
	options     network.ReadOptions
	root        *Node
	prefix      *Node // the module that --prefix names, or the root
	keepsOrder  bool
	spelledOut  bool // --layers says where the activations are
	hasPReLU    bool
	example     string // a value for --layers, to show in messages
	searchSteps int
	assumed     []string
}

func (r *reader) assume(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.assumed, note) {
		r.assumed = append(r.assumed, note)
	}
}

// relative returns a module's name for --layers.
func (r *reader) relative(node *Node) string {
	return strings.TrimPrefix(strings.TrimPrefix(node.Path, r.prefix.Path), ".")
}

// Read returns the network in the file that the options pick.
func Read(ctx context.Context, file File, options network.ReadOptions) (*network.Model, error) {
	activation, err := parseActivation(options.Activation)
	if err != nil {
		return nil, err
	}
	root := file.Root
	if !root.hasLayers {
		if err := adoptArrays(root); err != nil {
			return nil, err
		}
	}
	r := &reader{ctx: ctx, options: options, root: root, prefix: root, keepsOrder: !file.Sorted && root.Below(hasBiasFirst) == nil}
	items, err := r.choose()
	if doubt := (ambiguity{}); errors.As(err, &doubt) {
		return nil, r.withChoices(doubt)
	}
	if err != nil {
		return nil, err
	}
	model, err := r.build(file.Format, items, activation)
	if err != nil {
		return nil, err
	}
	if err := r.checkLooseTensors(items); err != nil {
		return nil, err
	}
	model.Assumed, model.Unused = r.assumed, root.Unused()
	return model, nil
}

// hasBiasFirst recognises a layer of a state dict whose keys were sorted.
func hasBiasFirst(n *Node) bool {
	return len(n.children) > 1 && n.children[0].name == "bias" && n.tensor("weight") != nil
}

func parseActivation(text string) (Activation, error) {
	name, argument, hasArgument := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	switch {
	case text == "" || name == "relu" && !hasArgument:
		return Activation{Class: "ReLU"}, nil
	case name == "leaky_relu":
		slope, err := strconv.ParseFloat(argument, 64)
		if err != nil || math.IsNaN(slope) || math.IsInf(slope, 0) {
			return Activation{}, fmt.Errorf("--activation %s needs a slope, as in leaky_relu:0.01, which is PyTorch's default", text)
		}
		return Activation{"LeakyReLU", []unpickle.Item{{Key: "negative_slope", Value: slope}}}, nil
	}
	return Activation{}, fmt.Errorf("--activation is relu or leaky_relu:SLOPE, not %q; smooth activations have no exact tree", text)
}

// choose returns what the chosen network runs.
func (r *reader) choose() ([]item, error) {
	items, err := r.flattenChosen()
	if err != nil {
		return nil, err
	}
	r.example = r.exampleLayers(items)
	r.hasPReLU = slices.ContainsFunc(items, func(it item) bool { return it.activation.Class == "PReLU" })
	if items, err = r.placeActivations(items); err != nil || !hasKind(items, assumed) {
		return items, err
	}
	return items, r.checkActivationHints(items)
}

func (r *reader) flattenChosen() ([]item, error) {
	if r.options.Prefix != "" {
		prefix, err := r.lookUp("--prefix", r.options.Prefix)
		if err != nil {
			return nil, err
		}
		if !prefix.hasLayers {
			return nil, ambiguous("--prefix: %s holds no layer", prefix.label())
		}
		r.prefix = prefix
	}
	if len(r.options.Layers) > 0 {
		return r.flattenListed()
	}
	return r.flatten(r.prefix)
}

func (r *reader) lookUp(flag, name string) (*Node, error) {
	found := r.prefix.find(name)
	if found == nil { // the name may repeat the prefix
		found = slices.DeleteFunc(r.root.find(name), func(n *Node) bool { return !r.prefix.contains(n) })
	}
	switch {
	case len(found) == 0:
		return nil, ambiguous("%s: there is no module named %q", flag, name)
	case len(found) > 1:
		paths := make([]string, len(found))
		for i, node := range found {
			paths[i] = node.Path
		}
		return nil, fmt.Errorf("%s: %q may mean %s; give the whole name", flag, name, list(paths))
	}
	return found[0], nil
}

// flattenListed returns what the modules of --layers run. If the list names any
// activation, it names them all.
func (r *reader) flattenListed() ([]item, error) {
	var blocks []*block
	for _, name := range r.options.Layers {
		items, err := r.flattenName(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		r.spelledOut = r.spelledOut || len(items) == 1 && items[0].kind == unit
		blocks = append(blocks, &block{items: items})
	}
	if !r.spelledOut {
		return joinBlocks(blocks), nil
	}
	var items []item
	for _, b := range blocks {
		for len(b.items) > 0 && b.items[len(b.items)-1].kind == seam {
			b.items = b.items[:len(b.items)-1]
		}
		items = append(items, b.items...)
	}
	return items, nil
}

func (r *reader) flattenName(name string) ([]item, error) {
	node, err := r.lookUp("--layers", name)
	if err == nil && (node.hasLayers || node.Module != nil) {
		return r.flatten(node)
	}
	switch word := strings.ToLower(name); {
	case word == "identity":
		return []item{{kind: unit, activation: Activation{Class: "Identity"}}}, nil
	case word == "relu" || strings.HasPrefix(word, "leaky_relu:"):
		activation, err := parseActivation(word)
		return []item{{kind: unit, activation: activation}}, err
	case otherActivation(name) != "" || mentions(name, "softmax"):
		return nil, fmt.Errorf("--layers: %q has no weights; the activations that can be listed are relu, leaky_relu:SLOPE and identity, and a last step is given with --final", name)
	case err != nil:
		return nil, err
	case node.Below(func(n *Node) bool { return n.Tensor != nil }) != nil:
		return nil, fmt.Errorf("--layers: %s is not a layer; %s", node.label(), ExportAdvice)
	}
	return []item{{kind: slot, node: node}}, nil
}
