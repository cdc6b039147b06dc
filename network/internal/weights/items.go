package weights

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An item is one thing that runs, or one place where something unseen may.
type item struct {
	kind       kind
	node       *Node
	in, out    int        // widths; 0 if any will do
	activation Activation // of a known activation or a squash
	// closed marks the last layer of a Sequential that is known to have
	// activations inside and none at its end.
	closed bool
	// open marks the seam at the end of a Sequential that may or may not end in an activation.
	open bool
	// skipped is how many modules without weights a slot stands for.
	skipped int
}

type kind int

const (
	dense kind = iota + 1
	norm
	layerNorm // or RMSNorm
	known     // an activation that the file or --layers names
	slot      // a module without weights, of unknown class
	seam      // a place where forward's code may call a function
	squash    // a known Tanh, Sigmoid or Softmax, which is the final step if it comes last
	assumed   // the activation that the file does not record
)

func hasKind(items []item, kinds ...kind) bool {
	return slices.ContainsFunc(items, func(it item) bool { return slices.Contains(kinds, it.kind) })
}

// firstDense returns the first dense layer of items that have one.
func firstDense(items []item) item {
	return items[slices.IndexFunc(items, func(it item) bool { return it.kind == dense })]
}

// flatten returns what a module runs, in order.
func (r *reader) flatten(node *Node) ([]item, error) {
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	if node.Module != nil {
		return r.flattenPickled(node)
	}
	holders := node.layerHolders()
	switch {
	case node.isLayer():
		it, err := r.classify(node)
		return []item{it}, err
	case len(holders) > 1 && slices.ContainsFunc(holders, func(n *Node) bool { return n.Separate && !n.isLayer() }):
		return nil, ambiguous("the file holds several state dicts")
	case !slices.ContainsFunc(holders, func(n *Node) bool { return !isNumber(n.name) }):
		return r.flattenNumbered(node, holders)
	}
	blocks, err := r.blocks(holders)
	if err != nil {
		return nil, err
	}
	if blocks, err = r.order(blocks); err != nil {
		return nil, err
	}
	r.assumeInTurn(blocks, "the named layers run one after another, in the order that their names and shapes give")
	return joinBlocks(blocks), nil
}

// assumeInTurn notes that the user's code only calls the blocks in turn, and names
// those that a skip connection could pass without changing a shape.
func (r *reader) assumeInTurn(blocks []*block, note string) {
	if len(blocks) == 1 {
		return
	}
	r.assume("%s", note)
	var square []string
	for i, b := range blocks {
		if b.dense > 0 && b.in == b.out {
			square = append(square, b.node.Path)
		}
		if p, q := blocks[max(i-1, 0)].place, b.place; p.stem == q.stem && len(p.numbers) == 1 && len(q.numbers) == 1 && q.numbers[0] > p.numbers[0]+1 {
			r.assume("no layer is missing between %s and %s", blocks[i-1].node.label(), b.node.label())
		}
	}
	if square != nil {
		r.assume("no skip connection passes around %s", list(square))
	}
}

func (r *reader) blocks(nodes []*Node) ([]*block, error) {
	blocks := make([]*block, len(nodes))
	for i, node := range nodes {
		items, err := r.flatten(node)
		if err != nil {
			if len(nodes) > 1 && !isNumber(node.name) { // what cannot be read may be the critic
				err = ambiguity{reason: err.Error()}
			}
			return nil, err
		}
		blocks[i] = newBlock(node, items)
		if len(nodes) > 1 {
			if err := r.checkResidual(blocks[i]); err != nil {
				return nil, err
			}
		}
	}
	return blocks, nil
}

// checkResidual looks at a block among others that ends at the width it starts from.
// Its input may be added to its output, which no weight shows. That is likely if
// it is named so, or has several layers in a class of its own.
func (r *reader) checkResidual(b *block) error {
	if b.dense == 0 || b.in != b.out || b.node.Module != nil || b.node.Separate {
		return nil
	}
	isOwnClass := b.node.Below(func(n *Node) bool { return n != b.node && n.hasLayers && !isNumber(n.name) && n.name != compiled }) != nil
	isNamedSo := b.node.Below(func(n *Node) bool {
		return n.hasLayers && (mentions(n.name, "res resblock resblocks residual residuals resnet skip shortcut") || b.dense > 1 && mentions(n.name, "block blocks"))
	}) != nil
	if isNamedSo || b.dense > 1 && isOwnClass && roleOf(b.node.name) == noRole {
		return ambiguous("%s may be a residual block, which weights cannot show; if it is, %s", b.node.label(), ExportAdvice)
	}
	return nil
}

// joinBlocks returns the items of blocks that code of the user's calls in turn.
func joinBlocks(blocks []*block) []item {
	var items []item
	for _, b := range blocks {
		items = append(append(items, b.items...), item{kind: seam})
	}
	return items
}

func indexOf(node *Node) int {
	index, _ := strconv.Atoi(node.name)
	return index
}

// flattenNumbered reads an nn.Sequential or nn.ModuleList. The numbers that a
// Sequential's layers skip are its activations; a ModuleList skips none.
func (r *reader) flattenNumbered(node *Node, holders []*Node) ([]item, error) {
	slices.SortStableFunc(holders, func(a, b *Node) int { return cmp.Compare(indexOf(a), indexOf(b)) })
	blocks, err := r.blocks(holders)
	if err != nil {
		return nil, err
	}
	first, last := indexOf(holders[0]), indexOf(holders[len(holders)-1])
	hasGaps := last-first >= len(holders)
	// The metadata of an exported or renamed state dict lists only some modules.
	listsAll := node.Listed
	var items []item
	for i, b := range blocks {
		from := 0
		if i > 0 {
			from = indexOf(blocks[i-1].node) + 1
		}
		if skipped := indexOf(b.node) - from; skipped > 0 && (i > 0 || hasGaps || node.At("0") != nil) {
			items = append(items, item{kind: slot, skipped: skipped})
			listsAll = listsAll && node.At(strconv.Itoa(from)) != nil
		}
		items = append(items, b.items...)
		if b.dense > 0 && b.in == b.out && !b.node.isLayer() { // even a Sequential may be a subclass that adds its input
			r.assume("no skip connection passes around %s", b.node.Path)
		}
	}
	trailing := node.At(strconv.Itoa(last + 1))
	if trailing != nil && trailing.Tensor == nil {
		return append(items, item{kind: slot, node: trailing, skipped: len(slices.DeleteFunc(slices.Clone(node.children), func(n *Node) bool { return indexOf(n) <= last }))}), nil
	}
	if hasGaps && listsAll {
		return closeSequential(items), nil
	}
	if hasGaps {
		return append(items, item{kind: seam, open: true}), nil
	}
	likelySequential := node.Separate || isOneOf(node.name, "module _orig_mod net model seq sequential")
	if likelySequential && !hasKind(items, slot, seam, known) && newBlock(node, items).dense > 1 && r.options.Activation == "" {
		return nil, fmt.Errorf("the numbering of %s leaves no place for an activation; if one runs between them, say so with --activation relu, and otherwise %s",
			describeBlocks(blocks), ExportAdvice)
	}
	if err := requireOneNetwork(blocks); err != nil {
		return nil, err
	}
	if len(blocks) > 1 && !fits(blocks) && slices.ContainsFunc(blocks, func(b *block) bool { return b.dense > 1 }) {
		return nil, ambiguous("the shapes of %s do not make one chain", describeBlocks(blocks))
	}
	r.assumeInTurn(blocks, "the layers of "+node.label()+" run one after another")
	return joinBlocks(blocks), nil
}

func closeSequential(items []item) []item {
	if hasKind(items, slot, known) {
		items[len(items)-1].closed = true
	}
	return items
}

// matrixName returns the name of a dense layer's matrix.
func matrixName(layer *Node) string {
	if layer.tensor("weight_mask") != nil && layer.tensor("weight_orig") != nil {
		return "weight_orig"
	}
	return "weight"
}

// classify tells a layer's class from its tensors.
func classify(layer *Node) (item, error) {
	if _, shape := rescalingOf(layer); shape != nil {
		return item{kind: dense, node: layer, in: shape[1], out: shape[0]}, nil
	}
	var names []string
	for _, node := range layer.Below(func(n *Node) bool { return n.Tensor != nil && n != layer && !n.claimed }) {
		name := node.name
		if node.parent != layer {
			name = strings.TrimPrefix(node.Path, layer.Path+".")
		}
		names = append(names, name)
	}
	only := func(allowed string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !isOneOf(name, allowed) })
	}
	var shape []int
	if weight := layer.tensor(matrixName(layer)); weight != nil {
		shape = weight.Tensor.Shape
	}
	mean := layer.tensor("running_mean")
	switch {
	case mean != nil && len(mean.Tensor.Shape) == 1 && layer.tensor("running_var") != nil &&
		only("running_mean running_var weight bias num_batches_tracked") &&
		(layer.Module != nil || !only("running_mean running_var")): // those two alone are a normaliser of the user's
		return item{kind: norm, node: layer, in: mean.Tensor.Shape[0], out: mean.Tensor.Shape[0]}, nil
	case len(shape) == 2 && only("weight") && layer.Module == nil && mentions(layer.name, "emb embed embedding embeddings"):
		return item{}, fmt.Errorf("%s looks like an Embedding, whose input is an index; put a Linear layer on one-hot inputs in its place", layer.label())
	case len(shape) == 2 && (only("weight bias") || matrixName(layer) != "weight" && only("weight weight_orig weight_mask bias")):
		return item{kind: dense, node: layer, in: shape[1], out: shape[0]}, nil
	case len(shape) == 1 && only("weight") && (shape[0] == 1 || mentions(layer.name, preluWords) || isPlainlyPReLU(layer)):
		it := item{kind: known, node: layer, activation: Activation{Class: "PReLU"}}
		if shape[0] > 1 {
			it.in, it.out = shape[0], shape[0]
		}
		return it, nil
	}
	return item{}, refuseLayer(layer, shape, names)
}

const preluWords = "prelu relu act activation"

// isPlainlyPReLU tells PReLU from RMSNorm, which has the same tensor: in a
// Sequential, only an activation stands between two layers by itself.
func isPlainlyPReLU(layer *Node) bool {
	if !isNumber(layer.name) || mentions(layer.parent.name, "list norms blocks") {
		return false
	}
	before, after := layer.parent.At(strconv.Itoa(indexOf(layer)-1)), layer.parent.At(strconv.Itoa(indexOf(layer)+1))
	return before != nil && before.hasLayers && after != nil && after.hasLayers
}

func refuseLayer(layer *Node, shape []int, names []string) error {
	switch {
	case slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "weight_hh") }):
		return fmt.Errorf("%s is recurrent (an LSTM, GRU or RNN), so its output depends on a hidden state and is no function of the input; train a feed-forward one, on stacked observations if need be", layer.label())
	case slices.Contains(names, "weight_g") || slices.Contains(names, "weight_u") || layer.At("parametrizations") != nil:
		return fmt.Errorf("%s computes its weight from other tensors, and not as a plain weight_norm or spectral_norm does. "+
			"Call torch.nn.utils.parametrize.remove_parametrizations, remove_weight_norm or remove_spectral_norm before saving, or %s", layer.label(), ExportAdvice)
	case slices.Contains(names, "in_proj_weight"):
		return fmt.Errorf("%s is an attention layer, which is not read from weights; %s", layer.label(), ExportAdvice)
	case len(shape) > 2:
		return fmt.Errorf("%s is a convolution (Conv), whose stride and padding are not among its weights; %s", layer.label(), ExportAdvice)
	case len(shape) == 1 && len(names) <= 2:
		return fmt.Errorf("%s looks like a LayerNorm, GroupNorm or RMSNorm, which weights do not tell apart. "+
			"Pass --hidden-norm layer for a LayerNorm or --hidden-norm rms for an RMSNorm; for any other, %s", layer.label(), ExportAdvice)
	}
	return fmt.Errorf("%s is not a plain Linear or BatchNorm layer: it holds %s; %s", layer.label(), list(names), ExportAdvice)
}
