package onnx

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"eqtree/internal/testkit"
	"eqtree/network"
)

var (
	matrix = floats("w", []int{2, 2}, 1, 2, 3, 4)
	pair   = floats("b", []int{2}, 0.1, -5)
	row    = slices.Concat(input("x", 1, 2), matrix, pair)
	across = intAttribute("axis", 1)
)

func mustRead(t *testing.T, data []byte) *network.Model {
	t.Helper()
	model, err := Read(t.Context(), data, "model.onnx", network.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func requireOutputs(t *testing.T, model *network.Model, x []float64, want ...float64) {
	t.Helper()
	if model.Network.Inputs() != len(x) {
		t.Fatalf("%d inputs, want %d", model.Network.Inputs(), len(x))
	}
	if got := model.Network.Raw(x); !slices.Equal(got, want) {
		t.Errorf("at %v got %v, want %v", x, got, want)
	}
}

func requireClose(t *testing.T, model *network.Model, x []float64, want ...float64) {
	t.Helper()
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*(1+math.Abs(b)) }
	if got := model.Network.Raw(x); !slices.EqualFunc(got, want, near) {
		t.Errorf("at %v got %v, want %v", x, got, want)
	}
}

func requireNote(t *testing.T, notes []string, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(notes, "\n"), want) {
		t.Errorf("%q is not in %q", want, notes)
	}
}

func requireError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestDenseChainIsOneLayerEach(t *testing.T) {
	model := mustRead(t, file(8, input("x", 1, 1, 2), matrix, pair, floats("zero", []int{2}, 0, 0), floats("spare", nil, 1),
		ops("c = Sub x zero; f = Flatten c; m = MatMul f w; z = Add b m; h = Relu z; y = Gemm h w b; other = LSTM x spare")))
	weights, bias := []float64{1, 3, 2, 4}, []float64{float64(float32(0.1)), -5}
	want := []network.Layer{{In: 2, Out: 2, Weights: weights, Bias: bias, Slopes: []float64{0, 0}}, {In: 2, Out: 2, Weights: weights, Bias: bias}}
	if !reflect.DeepEqual(model.Network.Layers, want) || !slices.Equal(model.Unused, []string{"spare"}) || model.Assumed != nil {
		t.Errorf("got %+v, %+v", model.Network, model)
	}
}

func TestBatches(t *testing.T) {
	const dense = "m = Gemm x w b; h = Relu m; y = Gemm h w b"
	for _, batch := range []int{unknownSize, 0, 1, 3} {
		model := mustRead(t, file(17, input("x", batch, 2), matrix, pair, ops(dense)))
		if !reflect.DeepEqual(model.Network, mustRead(t, file(17, row, ops(dense))).Network) {
			t.Errorf("a batch of %d changes the layers: %+v", batch, model.Network)
		}
		if batch == 3 {
			requireNote(t, model.Assumed, "3 is a batch")
		}
	}
	action := mustRead(t, file(17, input("a", 4, 1), input("c", 4, 1), op("x = Concat c a", across), op("y = ArgMax x", across)))
	requireOutputs(t, action, []float64{1, 2}, 2, 1)

	// Rows that mix, swap or meet different weights are not a batch.
	x := []float64{1, 0, 0, 2}
	requireOutputs(t, mustRead(t, file(17, input("x", 2, 2), matrix, ops("y = MatMul w x"))), x, 1, 4, 3, 8)
	requireOutputs(t, mustRead(t, file(17, input("x", 2, 2), matrix, ops("y = Add x w"))), x, 2, 2, 3, 6)
	requireOutputs(t, mustRead(t, file(17, input("x", 2, 2), longs("i", 1, 0), ops("y = Gather x i"))), x, 0, 2, 1, 0)

	requireNote(t, mustRead(t, file(17, input("x", 1, unknownSize, 2), ops("y = Relu x"))).Assumed, "leaves open are 1")
}

func TestFirstOperatorSetsAlignByAxis(t *testing.T) {
	graph := slices.Concat(input("x", 1, 2, 2), floats("c", []int{2}, 1, 2))
	requireOutputs(t, mustRead(t, file(6, graph, op("y = Mul x c", across, intAttribute("broadcast", 1)))), []float64{1, 1, 1, 1}, 1, 1, 2, 2)
	requireOutputs(t, mustRead(t, file(6, graph, op("y = PRelu x c"))), []float64{-1, -1, -1, -1}, -1, -1, -2, -2)
}

func TestWhatOnlyGivesAShapeMayBeCurved(t *testing.T) {
	model := mustRead(t, file(17, row, ops("l = Add x b; r = Relu l; e = Exp r; m = MatMul x w; a = Add m e; s = Shape a; y = Expand m s")))
	if len(model.Network.Layers) != 1 || !slices.Equal(model.Unused, []string{"b"}) {
		t.Errorf("got %+v, %+v", model.Network, model)
	}
	requireNote(t, model.Understood, "computed by MatMul, Expand")
}

func TestArithmeticOnConstants(t *testing.T) {
	graph := slices.Concat(input("x", 2), longs("a", -7, 4), longs("k", 2), longs("z", 4), floats("f", []int{2}, 4, 0.25), floats("e", nil, -0.5))
	for lines, want := range map[string][]float64{
		"c = Div a k":                      {-3, 2},
		"c = Mod a z":                      {1, 0},
		"c = Pow a k":                      {49, 16},
		"c = Pow f e":                      {0.5, 2},
		"n = Neg f; c = Floor n":           {-4, -1},
		"c = ReduceProd a":                 {-28, -28},
		"c = ReduceMean a":                 {-1, -1},
		"c = Size f":                       {2, 2},
		"c = ConstantOfShape k":            {0, 0},
		"n = Neg k; c = Range z q n":       {4, 2},
		"c = GreaterOrEqual a z":           {0, 1},
		"l = Less a z; c = Not l":          {0, 1},
		"s = Equal a z; c = Where s a k":   {2, 4},
		"g = Greater a z; c = Or g g":      {0, 0},
		"s = LessOrEqual a z; c = And s s": {1, 1},
		"l = ReduceMin f; c = Clip e l":    {0.25, 0.25},
		"l = ReduceMax x; c = Clip f l l":  {0, 0},
	} {
		t.Run(lines, func(t *testing.T) {
			data := file(17, graph, op("q = Constant", intAttribute("value_int", 1)), ops(lines+"; d = CastLike c x; y = Add x d"))
			requireOutputs(t, mustRead(t, data), []float64{0, 0}, want...)
		})
	}
}

func TestIfTakesOneBranch(t *testing.T) {
	branch := func(name, line string) []byte { return nested(5, texts(1, name), nested(6, op(line), output("out"))) }
	for size, want := range map[int]float64{1: 0, 2: 3} {
		data := file(17, input("x", 1), longs("size", size), ops("s = Shape x; same = Equal s size"),
			op("y = If same", branch("then_branch", "out = Relu x"), branch("else_branch", "out = Abs x")))
		requireOutputs(t, mustRead(t, data), []float64{-3}, want)
	}
}

func TestLabelsAreReported(t *testing.T) {
	best := slices.Concat(row, op("i = ArgMax x", across))
	names := nested(5, texts(8, "names"), varints(1, 2), varints(2, textDataType), texts(6, "left", "right"))
	requireNote(t, mustRead(t, file(17, best, names, ops("y = Gather names i"))).Assumed, `"left", "right"`)
	requireNote(t, mustRead(t, file(17, best, longs("k", 3), ops("m = Mul i k; y = Sub m k"))).Assumed, "-3, 0")
}

func TestLogSoftmaxIsCurvedWithoutAFinalStep(t *testing.T) {
	data := file(17, row, ops("y = LogSoftmax x"))
	requireClose(t, mustRead(t, data), []float64{1, 1}, -math.Ln2, -math.Ln2)
	requireNote(t, mustRead(t, data).Assumed, "--final argmax")
	model, err := Read(t.Context(), data, "", network.ReadOptions{Final: "argmax"})
	if err != nil {
		t.Fatal(err)
	}
	requireOutputs(t, model, []float64{1, 2}, 1, 2)
}

func localCall(line string, extra ...[]byte) []byte {
	return nodeFields(line, append(extra, texts(7, "local"))...)
}

func function(name string, body ...[]byte) []byte {
	return nested(25, texts(1, name), texts(10, "local"), texts(4, "in"), texts(5, "out"), nested(9, varints(2, 17)), slices.Concat(body...))
}

func TestFunctionsTakeAttributes(t *testing.T) {
	slope := func(v float32) []byte { return slices.Concat(texts(1, "slope"), nested(7, floatBytes(v))) }
	leaky := function("Leaky", nested(11, slope(0.5)), nested(7, nodeFields("out = LeakyRelu in", nested(5, texts(1, "alpha"), texts(21, "slope")))))
	data := file(17, row, nested(1, localCall("h = Leaky x")), nested(1, localCall("y = Leaky h", nested(5, slope(3)))))
	requireOutputs(t, mustRead(t, append(data, leaky...)), []float64{-4, 1}, -6, 1)
}

func TestRefusals(t *testing.T) {
	recursive := append(file(17, row, nested(1, localCall("y = F x"))), function("F", nested(7, localCall("out = F in")))...)
	for want, data := range map[string][]byte{
		"more than one result of ArgMax": file(17, row, ops("y = ArgMax x")),
		"select_last_index=0":            file(17, row, op("y = ArgMax x", across, intAttribute("select_last_index", 1))),
		"shape depends on the input":     file(17, row, ops("e = Sqrt x; r = Reshape x e; s = Shape r; y = Expand x s")),
		"only the batch open":            file(17, input("x", 1, unknownSize), matrix, ops("y = MatMul x w")),
		"with a declared shape":          file(17, nested(11, texts(1, "x")), ops("y = Relu x")),
		"samples its action":             file(17, row, ops("n = RandomNormalLike x; y = Add x n")),
		"divides by zero":                file(17, row, floats("zero", nil, 0), ops("y = Div x zero")),
		"values to int64":                file(17, row, op("y = Cast x", intAttribute("to", 7))),
		"computes with int64":            file(17, typedInput("x", 7, 1), longs("two", 2), ops("y = Div x two")),
		"training mode":                  file(17, row, op("y = BatchNormalization x b b b b", intAttribute("training_mode", 1))),
		`attribute "leak" is not`:        file(17, row, op("y = Relu x", intAttribute("leak", 1))),
		`"alpha" has the wrong type`:     file(17, row, op("y = LeakyRelu x", intAttribute("alpha", 1))),
		`domain "com.example"`:           file(17, row, op("y = Relu x", texts(7, "com.example"))),
		`"bad" holds NaN`:                file(17, row, floats("bad", []int{2}, 0, float32(math.NaN())), ops("y = MatMul x bad")),
		"shapes do not fit":              file(17, input("x", 1, 3), matrix, ops("y = MatMul x w")),
		"does not depend":                file(17, row, ops("y = Relu w")),
		"depends on itself":              file(17, row, ops("a = Relu y; y = Relu a")),
		`defines "y" twice`:              file(17, row, ops("y = Relu x; y = Abs x")),
		`nothing defines "ghost"`:        file(17, row, ops("y = Relu ghost")),
		"4 bytes for the shape":          file(17, row, floats("short", []int{4000, 4000}, 1), ops("y = Add x short")),
		"passes the limit":               file(17, input("x", 1, 1<<40), ops("y = Relu x")),
		"past the limit":                 file(17, row, longs("huge", 1<<20, 1<<20, 2), ops("y = Expand x huge")),
		"nest deeper":                    recursive,
	} {
		_, err := Read(t.Context(), data, "", network.ReadOptions{})
		requireError(t, err, want)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	data := file(17, row, ops("y = Gemm x w b"))
	mustRead(t, data)
	for length := range len(data) {
		_, err := Read(t.Context(), data[:length], "", network.ReadOptions{})
		requireError(t, err, "truncated")
	}
}

func TestExternalData(t *testing.T) {
	outside := t.TempDir()
	folder := filepath.Join(outside, "model")
	if err := os.CopyFS(outside, fstest.MapFS{
		"outside.data":       {Data: floatBytes(9, 1, 2)},
		"model/w.data":       {Data: floatBytes(9, 1, 2)},
		"model/short.data":   {Data: floatBytes(9, 1)},
		"model/pointer.data": {Data: []byte(LFSSignature + ".github.com/spec/v1\n")},
	}); err != nil {
		t.Fatal(err)
	}
	read := func(location string) (*network.Model, error) {
		entry := func(key, text string) []byte { return nested(13, texts(1, key), texts(2, text)) }
		weights := nested(5, texts(8, "w"), varints(1, 2), varints(2, 1), varints(14, 1), entry("location", location), entry("offset", "4"))
		return Read(t.Context(), file(17, input("x", 2), weights, ops("y = Mul x w")), filepath.Join(folder, "model.onnx"), network.ReadOptions{})
	}
	model, err := read("w.data")
	if err != nil || !slices.Equal(model.Files, []string{filepath.Join(folder, "w.data")}) {
		t.Fatalf("got %+v, %v", model, err)
	}
	requireOutputs(t, model, []float64{3, 3}, 3, 6)

	target := filepath.Join(outside, "outside.data")
	refusals := map[string]string{
		"../outside.data": "own folder", target: "own folder", "absent": "missing", "short.data": "truncated", "pointer.data": "LFS", ".": "regular",
	}
	if os.Symlink(target, filepath.Join(folder, "link")) == nil {
		refusals["link"] = "own folder"
	}
	for location, want := range refusals {
		_, err := read(location)
		requireError(t, err, want)
	}
}

func TestEveryOperatorIsDocumented(t *testing.T) {
	manual, err := os.ReadFile(testkit.Root("docs", "formats.md"))
	if err != nil {
		t.Fatal(err)
	}
	for name := range operators() {
		if !strings.Contains(string(manual), "`"+name.op+"`") && !strings.Contains(string(manual), name.op+"(") {
			t.Errorf("docs/formats.md does not mention %s", name.op)
		}
	}
}

func TestALargeMatrixOfZerosIsReadByItsWeights(t *testing.T) {
	const size = 1024
	weights, x := make([]float32, size*size), make([]float64, size)
	weights[3*size+5], weights[7*size+5], weights[5*size] = 2, -1, 4
	x[0], x[3], x[5], x[7] = 1000, 1, 10, 100
	byColumns, byRows := make([]float64, size), make([]float64, size)
	byColumns[0], byColumns[5] = 40, -98
	byRows[3], byRows[5], byRows[7] = 20, 4000, -10
	matrix := floats("w", []int{size, size}, weights...)
	requireOutputs(t, mustRead(t, file(13, input("x", 1, size), matrix, op("y = MatMul x w"), output("y"))), x, byColumns...)
	requireOutputs(t, mustRead(t, file(13, input("x", 1, size), matrix, op("y = Gemm x w", intAttribute("transB", 1)), output("y"))), x, byRows...)
}
