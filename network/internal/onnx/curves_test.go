package onnx

import (
	"errors"
	"math"
	"math/big"
	"reflect"
	"slices"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/testkit"
	"eqtree/internal/unit"
	"eqtree/network"
)

func floatAttribute(name string, v float32) []byte {
	return nested(5, texts(1, name), varints(20, floatKind), nested(7, floatBytes(v)))
}

var numbers = slices.Concat(floats("zero", nil, 0), floats("half", nil, 0.5), floats("one", nil, 1), floats("two", nil, 2), longs("first", 0))

// evaluate is eval's way to the raw outputs, which settles ties exactly.
func evaluate(model *network.Model, x ...float64) ([]float64, error) {
	return expr.Of(model.Network).At(x, func() (point []*big.Rat) {
		for _, v := range x {
			point = append(point, new(big.Rat).SetFloat64(v))
		}
		return point
	})
}

func TestCurvesHaveTheirValues(t *testing.T) {
	sigmoid := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	softplus := func(z float64) float64 { return math.Log1p(math.Exp(z)) }
	elu := func(z, alpha float64) float64 { return max(z, 0) + alpha*math.Expm1(min(z, 0)) }
	alpha := floatAttribute("alpha", 0.75)
	// Each gives the first output at the inputs a and b.
	for name, c := range map[string]struct {
		graph []byte
		want  func(a, b float64) float64
	}{
		"Elu":  {op("y = Elu x", alpha), func(a, _ float64) float64 { return elu(a, 0.75) }},
		"Celu": {op("y = Celu x", alpha), func(a, _ float64) float64 { return 0.75 * elu(a/0.75, 1) }},
		"Selu": {op("y = Selu x"), func(a, _ float64) float64 { return 1.05070102214813232421875 * elu(a, 1.67326319217681884765625) }},
		"Gelu": {op("y = Gelu x"), func(a, _ float64) float64 { return a * (1 + math.Erf(a/math.Sqrt2)) / 2 }},
		"Gelu by tanh": {op("y = Gelu x", nested(5, texts(1, "approximate"), texts(4, "tanh"))), func(a, _ float64) float64 {
			return a * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(a+0.044715*a*a*a))) / 2
		}},
		"Gelu with a float32 root": {
			slices.Concat(floats("root", nil, math.Sqrt2), ops("d = Div x root; e = Erf d; s = Add e one; m = Mul x s; y = Mul m half")),
			func(a, _ float64) float64 { return a * (1 + math.Erf(a/float64(float32(math.Sqrt2)))) / 2 },
		},
		"Swish":         {op("y = Swish x", alpha), func(a, _ float64) float64 { return a * sigmoid(0.75*a) }},
		"Mish":          {op("y = Mish x"), func(a, _ float64) float64 { return a * math.Tanh(softplus(a)) }},
		"HardSwish":     {op("y = HardSwish x"), func(a, _ float64) float64 { return a * min(max(a/6+0.5, 0), 1) }},
		"Softsign":      {op("y = Softsign x"), func(a, _ float64) float64 { return a / (1 + math.Abs(a)) }},
		"Tan":           {ops("t = Tanh x; y = Tan t"), func(a, _ float64) float64 { return math.Tan(math.Tanh(a)) }},
		"Ceil":          {op("y = Ceil x"), func(a, _ float64) float64 { return math.Ceil(a) }},
		"Pow":           {ops("y = Pow two x"), func(a, _ float64) float64 { return math.Exp2(a) }},
		"over a root":   {ops("e = Exp x; r = Sqrt e; y = Div x r"), func(a, _ float64) float64 { return a * math.Exp(-a/2) }},
		"MatMul":        {ops("t = Transpose x; y = MatMul x t"), func(a, b float64) float64 { return a*a + b*b }},
		"ReduceL2":      {op("y = ReduceL2 x"), math.Hypot},
		"ReduceProd":    {op("y = ReduceProd x"), func(a, b float64) float64 { return a * b }},
		"LogSumExp":     {op("y = ReduceLogSumExp x"), func(a, b float64) float64 { return a + softplus(b-a) }},
		"one of a pair": {slices.Concat(op("s = Softmax x"), op("y = Gather s first", across)), func(a, b float64) float64 { return sigmoid(a - b) }},
		"mixed steps": {
			slices.Concat(ops("t = Tanh x; d = Mul t two; s = Sigmoid x"), op("y = Concat d s", across)),
			func(a, _ float64) float64 { return 2 * math.Tanh(a) },
		},
		"LayerNorm": {op("y = LayerNormalization x two one", floatAttribute("epsilon", 0.5)), func(a, b float64) float64 {
			return (a-b)/math.Sqrt((a-b)*(a-b)/4+0.5) + 1
		}},
		"RMSNorm": {op("y = RMSNormalization x two", floatAttribute("epsilon", 0.5)), func(a, b float64) float64 {
			return 2 * a / math.Sqrt((a*a+b*b)/2+0.5)
		}},
		"a huge mask": {
			slices.Concat(floats("huge", nil, -math.MaxFloat32), ops("a = Abs x; c = GreaterOrEqual a zero; s = Sin x; y = Where c s huge")),
			func(a, _ float64) float64 { return math.Sin(a) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			model, rng := mustRead(t, file(24, input("x", 3, 2), numbers, c.graph)), testkit.Rand(1)
			if model.Network.Inputs() != 2 { // it mixes the samples of a batch
				model = mustRead(t, file(24, row, numbers, c.graph))
			}
			for range 50 {
				a, b := 3*rng.NormFloat64(), 3*rng.NormFloat64()
				got, err := evaluate(model, a, b)
				if want := c.want(a, b); err != nil || !(math.Abs(got[0]-want) <= 1e-12*(1+math.Abs(want))) {
					t.Fatalf("at %v, %v got %v, %v; want %v", a, b, got, err, want)
				}
			}
		})
	}
}

func TestTiesFallAsTheOperatorSays(t *testing.T) {
	x := []float64{math.Nextafter(0.5, 0), 0.5, math.Nextafter(0.5, 1)}
	for lines, want := range map[string][]float64{
		"c = Less x half":                                         {1, 0, 0},
		"c = LessOrEqual x half":                                  {1, 1, 0},
		"c = Equal x half":                                        {0, 1, 0},
		"c = GreaterOrEqual x half":                               {0, 1, 1},
		"c = Greater x half":                                      {0, 0, 1},
		"e = Equal half x; c = Not e":                             {1, 0, 1},
		"l = LessOrEqual x half; g = Less x half; c = Xor l g":    {0, 1, 0},
		"l = LessOrEqual x half; g = Equal x half; c = And l g":   {0, 1, 0},
		"l = Less x half; g = Greater x half; c = Or l g":         {1, 0, 1},
		"d = Sub x half; s = Sign d; c = Equal s zero":            {0, 1, 0},
		"d = Mul x two; f = Floor d; u = Ceil d; c = Equal f u":   {0, 1, 0},
		"d = Mul x two; t = ThresholdedRelu d; c = Less zero t":   {0, 0, 1},
		"d = Sub x half; e = Equal x x; c = CastLike d e":         {1, 0, 1},
		"t = Add x one; u = Add half one; c = Greater t u":        {0, 0, 1},
		"t = Add x one; u = Add half one; c = GreaterOrEqual t u": {0, 1, 1},
	} {
		for _, use := range []string{"y = CastLike c x", "y = Where c one zero", "a = Add x one; p = Where c a x; y = Sub p x"} {
			got, err := evaluate(mustRead(t, file(17, input("x", 3), numbers, ops(lines+";"+use))), x...)
			if err != nil || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
				t.Errorf("%s; %s: got %v, %v; want %v", lines, use, got, err, want)
			}
		}
	}
}

func TestOnlyWhatIsComputedFromMustBeDefined(t *testing.T) {
	graph := slices.Concat(input("x", 2), numbers, floats("some", []int{2}, 1, 0))
	for lines, want := range map[string]int{
		"r = Sqrt x; y = Add r x":                                  2,
		"r = Sqrt x; y = Mul r zero":                               2,
		"r = Log x; y = Sub r r":                                   2,
		"r = Reciprocal x; y = Pow r zero":                         2,
		"r = Sqrt x; y = Div one r":                                2,
		"r = Sqrt x; z = Mul r zero; h = Relu z; y = Tanh h":       2,
		"r = Sqrt x; c = IsNaN r; y = Where c one x":               2,
		"c = IsNaN x; r = Sqrt x; y = Where c r x":                 0,
		"r = Sqrt x; y = Gather r first":                           1,
		"r = Div one x; c = Greater some zero; y = Where c r x":    1,
		"r = Log x; c = Less one zero; s = Sin x; y = Where c r s": 0,
		"r = Log x; c = Less one zero; y = Where c r x":            0,
		"r = Sqrt x; s = Shape r; e = Exp x; y = Expand e s":       0,
		"r = Div one x; s = Shape r; t = Sin x; y = Expand t s":    0,
		"r = Log x; a = Add r x; e = Exp x; y = CastLike e a":      0,
	} {
		net := mustRead(t, file(17, graph, ops(lines))).Network
		g, x := expr.New(2)
		wrapped, err := g.Network(g.Apply(net, x)) // as --scale and --input-mean do
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range []*network.Network{net, wrapped} {
			partial := slices.DeleteFunc(slices.Clone(expr.Of(n).Nodes), func(n expr.Node) bool { return n.Kind == nil || !unit.Partial(n.Kind) })
			if len(partial) != want {
				t.Errorf("%s: %d partial units, want %d", lines, len(partial), want)
			}
		}
	}
}

func TestALargeMatrixOfZerosKeepsWhatMustBeDefined(t *testing.T) {
	const size = 1024
	weights := make([]float32, size*size)
	weights[3*size+5] = 2
	net := mustRead(t, file(13, input("x", 1, size), floats("w", []int{size, size}, weights...), ops("r = Sqrt x; y = MatMul r w"))).Network
	if roots := slices.DeleteFunc(slices.Clone(expr.Of(net).Nodes), func(n expr.Node) bool { return n.Kind != unit.Sqrt }); len(roots) != size {
		t.Errorf("%d roots, want %d", len(roots), size)
	}
}

func TestACurveThatGivesAShapeLeavesTheLayersAlone(t *testing.T) {
	const dense = "m = Gemm x w b; h = Relu m; o = Gemm h w b"
	want := mustRead(t, file(17, row, ops(dense+"; y = Identity o"))).Network
	for _, curve := range []string{"Exp h", "Softplus h", "Log h", "Sqrt h", "Pow h b", "Floor h", "Less h b", "Gelu h", "Div b h"} {
		got := mustRead(t, file(20, row, ops(dense+"; c = "+curve+"; s = Shape c; y = Expand o s"))).Network
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", curve, got, want)
		}
	}
}

func TestCurvesAreNamed(t *testing.T) {
	for lines, want := range map[string][]string{
		"t = Tanh x; y = MatMul t w":                        {"Tanh"},
		"s = Sigmoid x; y = Mul x s":                        {"SiLU"},
		"s = Softplus x; t = Tanh s; y = Mul t x":           {"Mish"},
		"s = Softmax x; y = MatMul s w":                     {"Softmax"},
		"n = LayerNormalization x b; y = Gelu n":            {"LayerNorm", "Gelu"},
		"c = Less x b; m = MatMul x w; y = Where c m x":     {"a choice"},
		"e = Exp x; s = Shape e; t = Sin x; y = Expand t s": {"Sin"},
	} {
		net := mustRead(t, file(20, row, ops(lines))).Network
		if !errors.Is(net.Validate(), network.ErrCurved) || !slices.Equal(net.Curved.Curves(), want) {
			t.Errorf("%s: got %v, want %q", lines, net.Validate(), want)
		}
	}
}

func TestCurvesThatAreRefused(t *testing.T) {
	for want, graph := range map[string][]byte{
		`Atan node "y": this operator is not supported`: ops("e = Exp x; y = Atan e"),
		`Mod node "m": it is supported only between`:    ops("m = Mod x b; y = Exp m"),
		`ArgMax node "i" feeds Sin`:                     slices.Concat(op("i = ArgMax x", across), ops("c = CastLike i x; y = Sin c")),
		"exponent 65 passes the limit":                  slices.Concat(floats("n", nil, 65), op("y = Pow x n")),
		"alpha is 0":                                    op("y = Celu x", floatAttribute("alpha", 0)),
		`"epsilon" holds NaN`:                           op("y = LayerNormalization x b", floatAttribute("epsilon", float32(math.NaN()))),
		"neither none nor tanh":                         op("y = Gelu x", nested(5, texts(1, "approximate"), texts(4, "fast"))),
		"do not make 3 groups":                          op("y = GroupNormalization x b b", intAttribute("num_groups", 3)),
		"slope depends on the input":                    op("y = PRelu x x"),
	} {
		_, err := Read(t.Context(), file(21, row, graph), "", network.ReadOptions{})
		requireError(t, err, want)
	}
}

func TestAJumpSeesTheExactQuotient(t *testing.T) {
	for _, divisor := range []float32{3, 5, 7, 10, 49, -3} {
		for _, jump := range []string{"y = Floor q", "y = Ceil q"} {
			model := mustRead(t, file(24, row, floats("d", nil, divisor), op("q = Div x d"), op(jump)))
			for _, k := range []float64{-2, 1, 3} {
				if got, err := evaluate(model, k*float64(divisor), 0); err != nil || got[0] != k || len(model.Assumed) > 0 {
					t.Errorf("%s of %v·%v/%v is %v, %v, assuming %q", jump, k, divisor, divisor, got, err, model.Assumed)
				}
			}
		}
	}
	folded := mustRead(t, file(24, row, numbers, floats("d", nil, 3), ops("r = Div one d; q = Mul x r; y = Floor q")))
	if len(folded.Assumed) != 1 {
		t.Errorf("a rounded constant before a jump is noted as %q", folded.Assumed)
	}
}

func TestNormalisingTwiceKeepsAnUndefinedScore(t *testing.T) {
	model := mustRead(t, file(24, row, ops("l = Log x; s = LogSoftmax l; z = ReduceLogSumExp s; y = Add x z")))
	if got, err := evaluate(model, 2, 3); err != nil || math.Abs(got[0]-2) > 1e-12 {
		t.Errorf("at 2, 3 got %v, %v; want 2", got, err)
	}
	if got, err := evaluate(model, -2, 3); err == nil {
		t.Errorf("the logarithm of -2 went unnoticed: %v", got)
	}
}
