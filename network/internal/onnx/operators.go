package onnx

import (
	"fmt"
	"math"
)

type operator struct {
	run       func(*call) *value
	maxInputs int
}

const (
	anyNumber = math.MaxInt
	mlDomain  = "ai.onnx.ml"
)

// findOperator is a switch rather than a map so that start-up does no work.
func findOperator(name operatorName) (operator, bool) {
	var op operator
	switch name.domain {
	case "":
		if op = shapeOperator(name.op); op.run == nil {
			op = numericOperator(name.op)
		}
	case mlDomain:
		op = mlOperator(name.op)
	}
	return op, op.run != nil
}

func shapeOperator(name string) operator {
	switch name {
	case "Constant":
		return operator{(*call).literal, 0}
	case "ConstantOfShape":
		return operator{(*call).constantOfShape, 1}
	case "Shape", "Size":
		return operator{(*call).measure, 1}
	case "Range":
		return operator{(*call).arange, 3}
	case "Identity":
		return operator{(*call).identity, 1}
	case "Dropout":
		return operator{(*call).dropout, 3}
	case "Cast", "CastLike":
		return operator{(*call).cast, 2}
	case "If":
		return operator{(*call).branch, 1}
	case "Reshape":
		return operator{(*call).reshape, 2}
	case "Flatten":
		return operator{(*call).flatten, 1}
	case "Squeeze":
		return operator{(*call).squeeze, 2}
	case "Unsqueeze":
		return operator{(*call).unsqueeze, 2}
	case "Transpose":
		return operator{(*call).transpose, 1}
	case "Expand":
		return operator{(*call).expand, 2}
	case "Tile":
		return operator{(*call).tile, 2}
	case "Concat":
		return operator{(*call).concat, anyNumber}
	case "Split":
		return operator{(*call).split, 2}
	case "Slice":
		return operator{(*call).slice, 5}
	case "Pad":
		return operator{(*call).pad, 4}
	case "Gather":
		return operator{(*call).gather, 2}
	case "GatherElements":
		return operator{(*call).gatherElements, 2}
	case "GatherND":
		return operator{(*call).gatherND, 2}
	case "ScatterElements", "ScatterND":
		return operator{(*call).scatter, 3}
	case "Where":
		return operator{(*call).where, 3}
	}
	return operator{}
}

func numericOperator(name string) operator {
	switch name {
	case "Add", "Sub", "Mul", "Div":
		return operator{(*call).arithmetic, 2}
	case "Sum", "Mean":
		return operator{(*call).sum, anyNumber}
	case "Neg":
		return operator{(*call).negate, 1}
	case "Gemm":
		return operator{(*call).gemm, 3}
	case "MatMul":
		return operator{(*call).matMul, 2}
	case "Einsum":
		return operator{(*call).einsum, 2}
	case "BatchNormalization":
		return operator{(*call).batchNormalization, 5}
	case "ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceL1", "ReduceL2", "ReduceProd", "ReduceLogSumExp":
		return operator{(*call).reduce, 2}
	case "CumSum":
		return operator{(*call).cumulativeSum, 2}
	case "Conv":
		return operator{(*call).conv, 3}
	case "MaxPool", "AveragePool":
		return operator{(*call).pool, 1}
	case "GlobalMaxPool", "GlobalAveragePool":
		return operator{(*call).globalPool, 1}
	case "Relu", "LeakyRelu", "Abs":
		return operator{(*call).rectify, 1}
	case "PRelu":
		return operator{(*call).prelu, 2}
	case "Clip":
		return operator{(*call).clip, 3}
	case "HardSigmoid":
		return operator{(*call).hardSigmoid, 1}
	case "Max", "Min":
		return operator{(*call).extremum, anyNumber}
	case "Tanh", "Sigmoid":
		return operator{(*call).squash, 1}
	case "Softmax", "LogSoftmax":
		return operator{(*call).softmax, 1}
	case "ArgMax", "ArgMin":
		return operator{(*call).argMax, 1}
	case "Softplus":
		return operator{(*call).shapeOnly, 1}
	case "Exp", "Log":
		return operator{(*call).expOrLog, 1}
	case "Sqrt", "Reciprocal", "Floor", "Ceil", "Not":
		return operator{(*call).constantFunction, 1}
	case "Pow", "Mod", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "And", "Or":
		return operator{(*call).constantRelation, 2}
	}
	return operator{}
}

func mlOperator(name string) operator {
	switch name {
	case "Scaler":
		return operator{(*call).scaler, 1}
	case "Imputer":
		return operator{(*call).imputer, 1}
	case "LinearRegressor":
		return operator{(*call).linearRegressor, 1}
	case "LinearClassifier":
		return operator{(*call).linearClassifier, 1}
	case "ArrayFeatureExtractor":
		return operator{(*call).arrayFeatureExtractor, 2}
	case "ZipMap":
		return operator{(*call).zipMap, 1}
	}
	return operator{}
}

const retrain = "train or distil the network with ReLU or LeakyReLU"

// unsupported says why the node's operator has no exact tree, and what to do.
func (c *call) unsupported() error {
	because := func(format string, args ...any) error {
		return fmt.Errorf("%s: %s", c.node.label(), fmt.Sprintf(format, args...))
	}
	switch c.node.op {
	case "Erf":
		return because("Erf, the core of GELU (Gelu), is curved and has no exact tree; %s", retrain)
	case "Gelu", "FastGelu", "BiasGelu", "Elu", "Selu", "Celu", "Softplus", "Softsign", "Mish", "Swish", "HardSwish",
		"Sin", "Cos", "Tan", "Atan", "Exp", "Log", "Sqrt", "Reciprocal", "Pow":
		return because("%s is curved and has no exact tree; %s", c.node.op, retrain)
	case "LSTM", "GRU", "RNN", "Loop", "Scan":
		return because("a recurrent network has no exact tree; train a feed-forward policy, on stacked observations if it needs memory")
	case "LayerNormalization", "InstanceNormalization", "GroupNormalization", "RMSNormalization", "LpNormalization",
		"MeanVarianceNormalization", "Normalizer", "LRN", "ReduceL2", "ReduceProd", "Attention":
		return because("it multiplies or divides values that depend on the input, and has no exact tree; train without it, or with BatchNorm")
	case "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike", "Multinomial", "Bernoulli":
		return because("the policy samples its action; export the deterministic one (the mean, or the argmax)")
	case "QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear", "QLinearMatMul", "QLinearConv", "MatMulInteger", "ConvInteger":
		return because("the network is quantised; export it in float32")
	case "Sign", "Round", "Floor", "Ceil", "Mod", "ThresholdedRelu", "Shrink", "Hardmax", "OneHot",
		"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "And", "Or", "Not":
		return because("its result jumps, which only a final ArgMax may; export the network without this step, or write it with Relu, Clip, Max or Min")
	}
	if c.node.domain != "" && c.node.domain != mlDomain {
		return because("the operators of the domain %q are not supported; export the model with standard ONNX operators, without a runtime's optimisations", c.node.domain)
	}
	return because("this operator is not supported; export the network without it (docs/formats.md lists those that are)")
}
