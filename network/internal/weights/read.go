package weights

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eqtree/network"
)

// A File is the tensors that a format's reader found.
type File struct {
	Root   *Node
	Format string
	// Sorted says that the names are not in the order in which they were made.
	Sorted bool
}

var errNoLayers = errors.New("it holds no Linear layer; save model.state_dict(), or " + namingAdvice)

// defaultEpsilon is BatchNorm's and LayerNorm's, which a state dict does not record.
const defaultEpsilon = 1e-5

type reader struct {
	ctx         context.Context
	options     network.ReadOptions
	activation  Activation // what runs where the file does not say
	hiddenNorm  hiddenNorm // what --hidden-norm names
	root        *Node
	prefix      *Node // the module that --prefix names, or the root
	keepsOrder  bool
	spelledOut  bool // --layers says where the activations are
	hasPReLU    bool
	example     string // a value for --layers, to show in messages
	searchSteps int
	assumed     []string
	said        map[string]bool // the same, as a set

	namesStatistics bool // --input-mean or --input-std names an entry
}

func (r *reader) assume(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !r.said[note] {
		r.said[note] = true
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
	standardization, err := ParseStandardization(root, options)
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx, options: options, activation: activation, root: root, prefix: root, said: map[string]bool{}}
	r.namesStatistics = standardization.mean.node != nil || standardization.std.node != nil
	if r.hiddenNorm, err = parseHiddenNorm(options.HiddenNorm); err != nil {
		return nil, err
	}
	if err := r.ignore(); err != nil {
		return nil, err
	}
	if err := adoptArrays(root); err != nil {
		return nil, err
	}
	r.keepsOrder = !file.Sorted && root.Below(hasBiasFirst) == nil
	items, err := r.choose()
	if doubt := (ambiguity{}); errors.As(err, &doubt) {
		return nil, r.withChoices(doubt)
	}
	if err != nil {
		return nil, err
	}
	model, err := r.build(file.Format, items)
	if err != nil {
		return nil, err
	}
	if err := r.account(items); err != nil {
		return nil, err
	}
	model.Assumed, model.Unused = r.assumed, root.Unused()
	return model, standardization.Apply(model)
}

// ignore sets aside the entries that --ignore names.
func (r *reader) ignore() error {
	for _, name := range r.options.Ignore {
		node, err := r.root.findOne("--ignore", "entry", strings.TrimSpace(name))
		if err != nil {
			return err
		}
		node.claimed = true
		r.assume("%s plays no part, as --ignore says", node.Path)
	}
	return nil
}

// hasBiasFirst recognises a layer of a state dict whose keys were sorted.
func hasBiasFirst(n *Node) bool {
	return len(n.children) > 1 && n.children[0].name == "bias" && n.tensor("weight") != nil
}

// choose returns what the chosen network runs.
func (r *reader) choose() ([]item, error) {
	items, err := r.flattenChosen()
	if err != nil {
		return nil, err
	}
	r.example = r.exampleLayers(items)
	r.hasPReLU = slices.ContainsFunc(items, func(it item) bool { return it.activation.Class == "PReLU" })
	return r.placeActivations(items)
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
	node, err := only(found, flag, "module", name)
	if len(found) == 0 {
		err = ambiguity{reason: err.Error()}
	}
	return node, err
}

// flattenListed returns what the modules of --layers run. If the list names any
// activation, it names them all.
func (r *reader) flattenListed() ([]item, error) {
	var blocks []*block
	for i, name := range r.options.Layers {
		items, err := r.flattenName(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		r.spelledOut = r.spelledOut || len(items) == 1 && (items[0].kind == known || items[0].kind == squash && i < len(r.options.Layers)-1)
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
	kind, _, _ := strings.Cut(name, ":")
	switch class := classNamed(kind); {
	case isOneOf(class, flagClasses):
		activation, err := parseActivation(name)
		return []item{activationItem(nil, activation)}, err
	case classesIn(name) != nil && (err != nil || !slices.Equal(classesIn(name), []string{"ReLU"})):
		return nil, fmt.Errorf("--layers: %q has no weights; an activation is listed as %s, and a last softmax is given with --final", name, flagKinds)
	case err != nil:
		return nil, err
	case node.Below(func(n *Node) bool { return n.Tensor != nil }) != nil:
		return nil, fmt.Errorf("--layers: %s is not a layer; %s", node.label(), ExportAdvice)
	}
	return []item{{kind: slot, node: node}}, nil
}
