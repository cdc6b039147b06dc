package onnx

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/testkit"
	"eqtree/network"
)

// Mutated bytes rarely get past the wire format, so these tests build valid
// files of senseless nodes: empty and scalar tensors, wild axes, missing inputs.

// signatures lists the operators with their integer attributes.
const signatures = `Gemm transA transB; MatMul; Einsum; Conv group pads strides dilations; Add axis; Sub; Mul; Div; Neg; Sum; Mean;
BatchNormalization; ReduceSum axes keepdims; ReduceMean axes; CumSum reverse exclusive; AveragePool kernel_shape pads ceil_mode;
GlobalAveragePool; Relu; PRelu; Clip; HardSigmoid; Max; Min; ReduceMax axes; ReduceL1; MaxPool kernel_shape strides; GlobalMaxPool;
Dropout; Cast to; CastLike; Reshape allowzero; Flatten axis; Squeeze axes; Unsqueeze axes; Transpose perm; Expand; Tile; Concat axis;
Split axis split; Slice starts ends axes; Pad pads; Shape start end; Size; Gather axis; GatherElements axis; GatherND; ScatterND;
ScatterElements axis; Where; If; Tanh; Sigmoid; Softmax axis; ArgMax axis keepdims; ArgMin axis; LogSoftmax; ReduceLogSumExp axes;
ConstantOfShape; Range; Sqrt; Pow; Exp; Log; Mod; ReduceProd; ReduceL2; Equal; Softplus; ArrayFeatureExtractor; Scaler; LinearRegressor`

const listAttributes = "axes pads strides dilations kernel_shape perm split starts ends"

// choices deals out the fuzzer's bytes as small numbers.
type choices []byte

func (c *choices) below(n int) int {
	if len(*c) == 0 {
		return 0
	}
	choice := int((*c)[0]) % n
	*c = (*c)[1:]
	return choice
}

func (c *choices) among(count int, options ...int) (picked []int) {
	for range count {
		picked = append(picked, options[c.below(len(options))])
	}
	return picked
}

func (c *choices) shape() []int { return c.among(c.below(5), 1, 1, 1, 1, 2, 2, 2, 2, 3, 0) }

func (c *choices) integers(count int) []int {
	return c.among(count, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, -1, -1, -2, 7, math.MaxInt, math.MinInt)
}

func (c *choices) tensor(name string) []byte {
	shape := c.shape()
	if c.below(2) == 0 {
		shape = [][]int{shape, {}, {1}, {2}, {4}}[c.below(5)]
		return nested(5, texts(8, name), varints(1, shape...), varints(2, 7), varints(7, c.integers(product(shape))...))
	}
	return floats(name, shape, slices.Repeat([]float32{[]float32{1, 0.3, -2, 0, float32(math.Inf(1))}[c.below(5)]}, product(shape))...)
}

func senselessGraph(c choices) []byte {
	graph, last := input("x", c.shape()...), "x"
	lines, table := strings.Split(signatures, ";"), operators()
	for i := range 1 + c.below(3) {
		words, name := strings.Fields(lines[c.below(len(lines))]), "n"+strconv.Itoa(i)
		op := table[operatorName{op: words[0]}]
		fields := slices.Concat(texts(2, name), texts(4, words[0]))
		if op.run == nil {
			op, fields = table[operatorName{domain: mlDomain, op: words[0]}], append(fields, texts(7, mlDomain)...)
		}
		for k := range max(min(op.maxInputs, 5)-c.among(1, 0, 0, 1, 2)[0], 0) {
			constant := name + "c" + strconv.Itoa(k)
			graph = append(graph, c.tensor(constant)...)
			usual := []string{last, constant}[min(k, 1)]
			fields = append(fields, texts(1, []string{usual, usual, usual, usual, usual, last, constant, "x", ""}[c.below(9)])...)
		}
		for _, key := range words[1:] {
			count := 1
			if slices.Contains(strings.Fields(listAttributes), key) {
				count = c.among(1, 0, 1, 1, 2, 2, 4)[0]
			}
			if c.below(3) > 0 {
				fields = append(fields, nested(5, texts(1, key), varints(8, c.integers(count)...))...)
			}
		}
		graph, last = append(graph, nested(1, fields)...), name
	}
	return append(file(c.among(1, 6, 9, 11, 13, 18)[0], graph, op("y = Identity "+last)), nested(8, texts(1, mlDomain), varints(2, 1))...)
}

// readSenseless reports whether the graph was accepted. It must not panic.
func readSenseless(t *testing.T, recipe []byte) bool {
	model, err := Read(t.Context(), senselessGraph(recipe), "model.onnx", network.ReadOptions{})
	if err == nil && expr.Validate(model.Network) != nil {
		t.Fatalf("%q: %v", recipe, expr.Validate(model.Network))
	}
	return err == nil
}

func TestSenselessGraphs(t *testing.T) {
	const graphs = 10_000
	rng, recipe, accepted := testkit.Rand(1), make([]byte, 200), 0
	for range graphs {
		for i := range recipe {
			recipe[i] = byte(rng.Uint32())
		}
		if readSenseless(t, recipe) {
			accepted++
		}
	}
	if accepted < graphs/50 {
		t.Errorf("only %d graphs were accepted, so the operators were hardly reached", accepted)
	}
}

func FuzzOperators(f *testing.F) {
	f.Add([]byte("a recipe for a few nodes, their attributes and their constants"))
	f.Fuzz(func(t *testing.T, recipe []byte) { readSenseless(t, recipe) })
}
