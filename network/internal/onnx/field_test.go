package onnx

import (
	"math"
	"slices"
	"testing"

	"eqtree/network"
)

// These graphs have the habits of particular exporters and training scripts.

func TestChoicesThatDoNotJump(t *testing.T) {
	graph := slices.Concat(row, floats("zero", nil, 0), floats("half", nil, 0.5), floats("one", nil, 1))
	for lines, want := range map[string][]float64{
		"c = Greater x zero; s = Mul x half; y = Where c x s":             {3, -1},
		"c = LessOrEqual x zero; s = Neg x; y = Where c s x":              {3, 2},
		"c = Greater x half; s = Sub x half; y = Where c s zero":          {2.5, 0},
		"c = Less one x; y = Where c one x":                               {1, -2},
		"c = Less x one; s = Mul x half; u = Add s half; y = Where c u x": {3, -0.5},
		"c = Greater x zero; m = CastLike c x; y = Mul m x":               {3, 0},
		"m = MatMul x w; c = Greater x m; y = Where c x m":                {3, -2},
		"m = MatMul x w; c = Greater x m; y = Where c m x":                {-3, -2},
		"c = Greater x half; y = Where c x zero":                          nil,
		"c = Greater x zero; y = Where c one zero":                        nil,
		"c = Greater x zero; m = MatMul x w; y = Where c m zero":          nil,
		"c = Greater x half; m = CastLike c x; y = Mul x m":               nil,
		"c = Greater x zero; m = CastLike c x; y = Add x m":               nil,
		"c = Greater x zero; n = Not c; y = Where n x zero":               nil,
		"e = Exp x; c = Greater e zero; y = Where c x zero":               nil,
		"c = Greater x zero; t = Transpose c; y = Where t x zero":         nil,
	} {
		t.Run(lines, func(t *testing.T) {
			data := file(17, graph, ops(lines))
			if want != nil {
				requireOutputs(t, mustRead(t, data), []float64{3, -2}, want...)
			}
			if curved := mustRead(t, data).Network.Curved != nil; curved != (want == nil) {
				t.Errorf("curved is %v", curved)
			}
		})
	}
}

func TestLogitsNormalisedTwice(t *testing.T) {
	const normalise = "z = MatMul x w; a = ReduceLogSumExp z; l = Sub z a"
	model := mustRead(t, file(17, row, ops(normalise+"; e = ReduceLogSumExp l; m = Sub l e; p = Softmax m"), op("y = ArgMax p", across)))
	if requireOutputs(t, model, []float64{1, 1}, 4, 6); model.Network.Final != network.Argmax {
		t.Errorf("it ends in %s", model.Network.Final)
	}
	// Part of a distribution does not sum to 1.
	part := mustRead(t, file(17, row, longs("i", 0), ops(normalise), op("g = Gather l i", across), ops("e = ReduceLogSumExp g; y = Add x e")))
	requireClose(t, part, []float64{0, 0}, -math.Ln2, -math.Ln2)
}

func TestGemmOnAnImageOfOneRow(t *testing.T) {
	requireOutputs(t, mustRead(t, file(6, input("x", 1, 1, 1, 2), matrix, ops("y = Gemm x w"))), []float64{1, 1}, 4, 6)
	_, err := Read(t.Context(), file(6, input("x", 1, 2, 1, 2), floats("w", []int{4, 1}, 1, 2, 3, 4), ops("y = Gemm x w")), "", network.ReadOptions{})
	requireError(t, err, "not both matrices")
}

func TestCastToHalfPrecisionIsNoted(t *testing.T) {
	for to, name := range map[int]string{10: "float16", 16: "bfloat16"} {
		model := mustRead(t, file(17, row, op("h = Cast x", intAttribute("to", to)), ops("r = Relu h; y = CastLike r x")))
		requireOutputs(t, model, []float64{0.1, -1}, 0.1, 0)
		requireNote(t, model.Assumed, "casts to "+name)
	}
	if model := mustRead(t, file(17, row, op("h = Cast w", intAttribute("to", 10)), ops("c = CastLike h x; y = MatMul x c"))); model.Assumed != nil {
		t.Errorf("a cast of weights is exact, but got %q", model.Assumed)
	}
}

func TestPaddingOnWhichRuntimesDisagree(t *testing.T) {
	convolution := func(stride int) []byte {
		return file(17, input("x", 1, 1, 4), floats("k", []int{1, 1, 1}, 2),
			op("y = Conv x k", nested(5, texts(1, "auto_pad"), texts(4, "SAME_UPPER")), nested(5, texts(1, "strides"), varints(8, stride))))
	}
	requireOutputs(t, mustRead(t, convolution(2)), []float64{1, 2, 3, 4}, 2, 6)
	pool := func(kind, padding string) []byte {
		return file(19, input("x", 1, 1, 4), op("y = "+kind+" x", nested(5, texts(1, "auto_pad"), texts(4, padding)),
			nested(5, texts(1, "kernel_shape"), varints(8, 2)), nested(5, texts(1, "dilations"), varints(8, 2))))
	}
	requireOutputs(t, mustRead(t, pool("MaxPool", "VALID")), []float64{1, 5, 3, 4}, 3, 5)
	for _, data := range [][]byte{convolution(4), pool("MaxPool", "SAME_UPPER"), pool("AveragePool", "SAME_LOWER")} {
		_, err := Read(t.Context(), data, "", network.ReadOptions{})
		requireError(t, err, "runtimes disagree")
	}
}
