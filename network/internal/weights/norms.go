package weights

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"eqtree/internal/expr"
	"eqtree/network/internal/unpickle"
)

// LayerNorm, RMSNorm and GroupNorm keep the same tensors and no epsilon. So one is read
// only if its module was pickled, or if --hidden-norm says which it is.

// A hiddenNorm normalises over all of a layer's values.
type hiddenNorm struct {
	class   string // LayerNorm or RMSNorm
	epsilon float64
}

// rmsEpsilon is what RMSNorm uses by default on float32 values.
const rmsEpsilon = 0x1p-23

const hiddenNormKinds = "layer[:EPS] or rms[:EPS]"

// parseHiddenNorm reads a value of --hidden-norm.
func parseHiddenNorm(text string) (hiddenNorm, error) {
	kind, argument, hasArgument := strings.Cut(text, ":")
	n, ok := map[string]hiddenNorm{"": {}, "layer": {"LayerNorm", defaultEpsilon}, "rms": {"RMSNorm", rmsEpsilon}}[kind]
	if hasArgument {
		var err error
		n.epsilon, err = strconv.ParseFloat(strings.TrimSpace(argument), 64)
		ok = ok && kind != "" && err == nil && isEpsilon(n.epsilon)
	}
	if !ok {
		return n, fmt.Errorf("--hidden-norm is %s, with a positive EPS, not %q", hiddenNormKinds, text)
	}
	return n, nil
}

func isEpsilon(v float64) bool { return v > 0 && !math.IsInf(v, 0) }

// isVectorLayer reports whether a layer holds a vector of weights, perhaps a bias, and no more.
func isVectorLayer(layer *Node) bool {
	weight := layer.tensor("weight")
	return weight != nil && len(weight.Tensor.Shape) == 1 &&
		layer.Below(func(n *Node) bool { return n.Tensor != nil && !n.claimed && n != weight && n != layer.tensor("bias") }) == nil
}

// classify is the package's classify, with what --hidden-norm adds.
func (r *reader) classify(layer *Node) (item, error) {
	if r.hiddenNorm.class == "" || !isVectorLayer(layer) {
		return classify(layer)
	}
	width := layer.tensor("weight").Tensor.Shape[0]
	if layer.tensor("bias") == nil && (width == 1 || mentions(layer.name, preluWords) || isPlainlyPReLU(layer)) {
		return classify(layer)
	}
	return item{kind: layerNorm, node: layer, in: width, out: width}, nil
}

// normOf returns what a layer of the kind layerNorm computes.
func (r *reader) normOf(chain *Chain, layer *Node) hiddenNorm {
	if layer.Module == nil {
		if !strings.Contains(r.options.HiddenNorm, ":") {
			r.assume("%s has PyTorch's default eps of %g", r.hiddenNorm.class, r.hiddenNorm.epsilon)
		}
		if hasBias := layer.tensor("bias") != nil; hasBias == (r.hiddenNorm.class == "RMSNorm") {
			r.assume("%s is a %s too, although by its bias it looks like the other kind", layer.label(), r.hiddenNorm.class)
		}
		return r.hiddenNorm
	}
	n := hiddenNorm{class: TorchClass(layer.Module.Class)}
	stored := layer.Module.Attribute("eps")
	if n.epsilon, _ = Number(stored); stored == nil && n.class == "RMSNorm" {
		n.epsilon = rmsEpsilon
		r.assume("RMSNorm runs in float32, where its default eps is %g", rmsEpsilon)
	}
	if shape, _ := unpickle.Ints(layer.Module.Attribute("normalized_shape")); !isEpsilon(n.epsilon) || len(shape) != 1 || shape[0] != chain.Width() {
		chain.fail("%s is not a %s over %d values with a positive eps; %s", layer.label(), n.class, chain.Width(), ExportAdvice)
	}
	return n
}

func (c *Chain) normalize(layer *Node, n hiddenNorm) {
	gain, offset := c.vector(layer, "weight", c.Width()), c.vector(layer, "bias", c.Width())
	c.Apply(fmt.Sprintf("%s (%s)", layer.Path, n.class), func(g *expr.Graph, x []*expr.Value) []*expr.Value {
		if x = g.Standardize(x, n.epsilon, n.class == "LayerNorm"); gain != nil {
			x = g.Scale(x, gain...)
		}
		if offset != nil {
			x = g.Shift(x, offset...)
		}
		return x
	})
}
