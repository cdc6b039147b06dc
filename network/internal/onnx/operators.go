package onnx

import (
	"fmt"
	"math"
	"strings"
)

type operator struct {
	names     string // separated by spaces
	run       func(*call) *value
	maxInputs int
}

const (
	anyNumber     = math.MaxInt
	mlDomain      = "ai.onnx.ml"
	runtimeDomain = "com.microsoft"
)

// operators returns everything that is understood. Each evaluation makes the
// table anew, so that start-up does no work.
func operators() map[operatorName]operator {
	table := map[operatorName]operator{}
	for domain, list := range map[string][]operator{"": standardOperators(), mlDomain: mlOperators(), runtimeDomain: runtimeOperators()} {
		for _, op := range list {
			for name := range strings.FieldsSeq(op.names) {
				table[operatorName{domain: domain, op: name}] = op
			}
		}
	}
	return table
}

func standardOperators() []operator {
	return []operator{
		{"Constant", (*call).literal, 0},
		{"ConstantOfShape", (*call).constantOfShape, 1},
		{"Shape Size", (*call).measure, 1},
		{"Range", (*call).arange, 3},
		{"Identity", (*call).identity, 1},
		{"Dropout", (*call).dropout, 3},
		{"Cast CastLike", (*call).cast, 2},
		{"If", (*call).branch, 1},
		{"Reshape", (*call).reshape, 2},
		{"Flatten", (*call).flatten, 1},
		{"Squeeze", (*call).squeeze, 2},
		{"Unsqueeze", (*call).unsqueeze, 2},
		{"Transpose", (*call).transpose, 1},
		{"Expand", (*call).expand, 2},
		{"Tile", (*call).tile, 2},
		{"Concat", (*call).concat, anyNumber},
		{"Split", (*call).split, 2},
		{"Slice", (*call).slice, 5},
		{"Pad", (*call).pad, 4},
		{"Gather", (*call).gather, 2},
		{"GatherElements", (*call).gatherElements, 2},
		{"GatherND", (*call).gatherND, 2},
		{"ScatterElements ScatterND", (*call).scatter, 3},
		{"Where", (*call).where, 3},

		{"Add Sub Mul Div", (*call).arithmetic, 2},
		{"Sum Mean", (*call).sum, anyNumber},
		{"Neg", (*call).negate, 1},
		{"Gemm", (*call).gemm, 3},
		{"MatMul", (*call).matMul, 2},
		{"Einsum", (*call).einsum, 2},
		{"BatchNormalization", (*call).batchNormalization, 5},
		{"ReduceSum ReduceMean ReduceMax ReduceMin ReduceL1 ReduceL2 ReduceSumSquare ReduceProd ReduceLogSumExp", (*call).reduce, 2},
		{"CumSum", (*call).cumulativeSum, 2},
		{"Conv", (*call).conv, 3},
		{"MaxPool AveragePool", (*call).pool, 1},
		{"GlobalMaxPool GlobalAveragePool", (*call).globalPool, 1},
		{"Relu LeakyRelu Abs", (*call).rectify, 1},
		{"PRelu", (*call).prelu, 2},
		{"Clip", (*call).clip, 3},
		{"HardSigmoid", (*call).hardSigmoid, 1},
		{"Max Min", (*call).extremum, anyNumber},
		{"Tanh Sigmoid", (*call).squash, 1},
		{"Softmax LogSoftmax", (*call).softmax, 1},
		{"ArgMax ArgMin", (*call).argMax, 1},

		{"Exp Log", (*call).expOrLog, 1},
		{"Softplus", (*call).softplus, 1},
		{"Erf Sin Cos Mish", (*call).plainCurve, 1},
		{"Tan", (*call).tangent, 1},
		{"Gelu", (*call).gelu, 1},
		{"Elu Selu Celu", (*call).elu, 1},
		{"Swish", (*call).swish, 1},
		{"HardSwish", (*call).hardSwish, 1},
		{"Softsign", (*call).softsign, 1},
		{"Sqrt Reciprocal Floor Ceil", (*call).algebraic, 1},
		{"Pow", (*call).pow, 2},
		{"LayerNormalization", (*call).layerNormalization, 3},
		{"RMSNormalization", (*call).layerNormalization, 2},
		{"InstanceNormalization GroupNormalization", (*call).groupNormalization, 3},
		{"Mod", (*call).mod, 2},
		{"Equal Less LessOrEqual Greater GreaterOrEqual And Or Xor", (*call).relation, 2},
		{"Not", (*call).not, 1},
		{"IsNaN", (*call).isNaN, 1},
		{"Sign", (*call).sign, 1},
		{"ThresholdedRelu", (*call).thresholdedRelu, 1},
	}
}

// runtimeOperators are those into which ONNX Runtime's optimiser fuses activations.
func runtimeOperators() []operator {
	return []operator{
		{"Gelu", (*call).fusedGelu, 1},
		{"BiasGelu FastGelu", (*call).fusedGelu, 2},
		{"QuickGelu", (*call).swish, 1},
	}
}

func mlOperators() []operator {
	return []operator{
		{"Scaler", (*call).scaler, 1},
		{"Imputer", (*call).imputer, 1},
		{"LinearRegressor", (*call).linearRegressor, 1},
		{"LinearClassifier", (*call).linearClassifier, 1},
		{"ArrayFeatureExtractor", (*call).arrayFeatureExtractor, 2},
		{"ZipMap", (*call).zipMap, 1},
	}
}

// unsupported names the node whose operator cannot be read, and says what to do.
func (c *call) unsupported() error {
	because := func(format string, args ...any) error {
		return fmt.Errorf("%s: %s", c.node.label(), fmt.Sprintf(format, args...))
	}
	switch c.node.op {
	case "LSTM", "GRU", "RNN", "Loop", "Scan":
		return because("a recurrent network is not supported; train a feed-forward policy, on stacked observations if it needs memory")
	case "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike", "Multinomial", "Bernoulli":
		return because("the policy samples its action; export the deterministic one (the mean, or the argmax)")
	case "QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear", "QLinearMatMul", "QLinearConv", "MatMulInteger", "ConvInteger":
		return because("the network is quantised; export it in float32")
	case "Mod":
		return because("it is supported only between constants; write it with Floor")
	}
	if c.node.domain != "" && c.node.domain != mlDomain {
		return because("this operator of the domain %q is not supported; export the model with standard ONNX operators, without a runtime's optimisations", c.node.domain)
	}
	return because("this operator is not supported; export the network without it (docs/formats.md lists those that are)")
}
