package export_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/network/modelfile"
	"eqtree/tree"
	"eqtree/tree/export"
)

// A codeSubject is a tree, and points at which to compare its code with eval.
type codeSubject struct {
	name   string
	tree   *tree.Tree
	points [][]float64
	// The first typed points are short decimals, whose domain must be decided.
	typed int
}

func codeTree(t *testing.T, net *network.Network, final network.Final, text string) *tree.Tree {
	t.Helper()
	net.Final = final
	options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(final)}
	spec, err := invariants.Parse(options, invariants.Source{Name: "test.inv", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	built, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, spec, tree.BuildOptions{})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return built
}

// newCodeSubject draws tenths, which lie on bounds and on the rules of degenerate
// networks; then their neighbouring floats, random points, and extremes.
func newCodeSubject(name string, built *tree.Tree, decidable bool) *codeSubject {
	s, rng, inputs := &codeSubject{name: name, tree: built}, testkit.Rand(1), built.Network().Inputs()
	draw := func(count int, coordinate func(v invariants.Variable) float64) {
		for range count {
			x := make([]float64, inputs)
			for i := range x {
				x[i] = coordinate(built.Spec().Variables[i])
			}
			s.points = append(s.points, x)
		}
	}
	tenth := func(v invariants.Variable) float64 {
		if v.Integer && rng.IntN(4) > 0 {
			return float64(rng.IntN(5) - 2)
		}
		return float64(rng.IntN(23)-11) / 10
	}
	draw(500, tenth)
	if decidable {
		s.typed = len(s.points)
	}
	draw(300, func(v invariants.Variable) float64 {
		x := tenth(v)
		return math.Nextafter(x, x+float64(rng.IntN(3)-1))
	})
	draw(200, func(v invariants.Variable) float64 {
		if v.Lower == nil || v.Upper == nil || v.Integer {
			return tenth(v) * (1 + rng.Float64()*float64(rng.IntN(2)))
		}
		lower, _ := v.Lower.Float64()
		upper, _ := v.Upper.Float64()
		return lower + (upper-lower)*rng.Float64()
	})
	extremes := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300, -1e300, 5e-324, -5e-324, math.Copysign(0, -1), 1e17, 1}
	draw(40, func(invariants.Variable) float64 { return extremes[rng.IntN(len(extremes))] })
	return s
}

// affineLayer returns a layer from rows that end in the bias.
func affineLayer(slopes []float64, rows ...[]float64) network.Layer {
	l := network.Layer{In: len(rows[0]) - 1, Out: len(rows), Slopes: slopes}
	for _, row := range rows {
		l.Weights, l.Bias = append(l.Weights, row[:l.In]...), append(l.Bias, row[l.In])
	}
	return l
}

const (
	codeSquare = "input a in [-1, 1]\ninput b in (-1, 1]\n"
	// codeKinks has more kinks than the parser takes apart, so it needs maxima.
	codeKinks = "assume abs(a) + abs(b) + abs(a - 1) + abs(b - 1) + abs(a + b) + abs(a - b) + abs(a + 1) + abs(b + 1) <= 6.2"
	// codeNames holds keywords, names that collide once cleaned, and hostile labels.
	codeNames = `input int_ "*/ /* ??/ ???/ \" ''' ` + "`\ufeff\u202e" + ` {{.}} \\" in [-1, 1]
input names in [-1, 1]
input func in [0, 0]
input Func in [0, 0]
input func_2 in [0, 0]
input 速度 in [0, 0]
input größe in [0, 0]
input ite in [0, 0]
input lambda in [0, 0]
action while, None, tree
`
)

// codeDomains are over two inputs. Short decimals are always decided in those marked so.
var codeDomains = []struct {
	text      string
	decidable bool
}{
	{"input a in (-0.3, 0.1]\ninput b in [-0.7, 1/3)", true},
	{"input a\ninput b in (0, inf)\nassume a >= b or a + b == 0.3 or 3*a < -1", true},
	{"input a int in [-1, 2]\ninput b in {0, 0.1, 0.2, -0.7}\nassume a != 0 <-> b > 0.1 - a/10", true},
	{codeSquare + "bool p, q, r\nassume a > 0 -> p\nassume b >= 0.2 <-> q\nassume atmost(1, p, q, a + b < -1, r)\nassume a < -0.8 -> r", true},
	{codeSquare + "var n in (-0.2, 0.2]\nvar k int in [-2, 2]\nbool p\nassume a + n == 0.5*k or p and a > 0.8\nassume p <-> n > 0.1 + b", true},
	{codeSquare + "var k int in [-100000, 100000]\nassume a < 0 or a == k/5", false},
	{codeSquare + "assume y0 - y1 >= 0.4 or a > b", false},
	{codeSquare + codeKinks, false},
}

func codeSubjects(t *testing.T) (subjects []*codeSubject) {
	finals := []network.Final{network.Argmax, network.None}
	for i, domain := range codeDomains {
		built := codeTree(t, testkit.DegenerateNetwork(testkit.Rand(i), 2, 5, 4, 3), finals[i%2], domain.text)
		subjects = append(subjects, newCodeSubject(domain.text, built, domain.decidable))
	}
	for i, final := range []network.Final{network.Tanh, network.Sigmoid, network.Softmax} {
		net := testkit.Network(testkit.Rand(i), 2, 12, 12, 2)
		net.Scale, net.Offset = []float64{2, -0.5}, []float64{-1, 0}
		subjects = append(subjects, newCodeSubject(string(final), codeTree(t, net, final, codeSquare), true))
	}
	// Rounded, the rule 10a - 1 > 0 can send 0.1 to the leaf of 0.2, whose formula is far off there.
	gaps := &network.Network{Layers: []network.Layer{
		affineLayer([]float64{0, 0}, []float64{10, -1}, []float64{10, -1.5}), affineLayer(nil, []float64{1, 1000, 0}),
	}}
	// The formula of a > 0 is 1e400·a, beyond float64, while the network's layers are not.
	steep := &network.Network{Layers: []network.Layer{affineLayer([]float64{0}, []float64{1e200, 0}), affineLayer(nil, []float64{1e200, 0})}}
	overflow := &codeSubject{"overflow", codeTree(t, steep, network.None, "input a in [-1, 1]"), [][]float64{{-1}, {0}, {1e-300}, {0.5}}, 4}
	names := newCodeSubject("names", codeTree(t, testkit.Network(testkit.Rand(3), 9, 6, 3), network.Argmax,
		strings.Replace(codeNames, "tree", strings.Repeat("long", 1100), 1)), true)
	for _, x := range names.points[:400] {
		clear(x[2:])
	}
	// Spelled plainly, v[1], v_1 and V[1] would share a constant, and so would v[10] and v1[0].
	vectors := newCodeSubject("vectors", codeTree(t, testkit.Network(testkit.Rand(5), 17, 3, 2), network.None,
		"input v[11] in [-1, 1]\ninput v_1 in [-1, 1]\ninput V[2] in [-1, 1]\ninput v1[1] in [-1, 1]\ninput 电压[2] in [-1, 1]\noutput q[2]"), true)
	return append(subjects, names, vectors, overflow,
		newCodeSubject("gaps", codeTree(t, gaps, network.None, "input a in {0, 0.1, 0.2}"), true),
		newCodeSubject("one leaf", codeTree(t, testkit.Network(testkit.Rand(4), 2, 1), network.Argmax, ""), true))
}

func TestCodeAgreesWithEval(t *testing.T) { compareCode(t, codeSubjects(t)) }

func TestCodeAgreesWithEvalOnSharedModels(t *testing.T) {
	var subjects []*codeSubject
	for _, files := range [][3]string{
		{"invariants", "tenths.onnx", "decimal_on_a_rule.inv"}, {"invariants", "steps.onnx", "integer_on_a_rule.inv"},
		{"invariants", "xor.onnx", "xor_ordered.inv"}, {"invariants", "car.onnx", "car_forty_flags.inv"},
		{"invariants", "car.onnx", "car_hidden_variable.inv"}, {"workloads", "dqn-car.onnx", "dqn-car.inv"},
	} {
		model, err := modelfile.Read(testkit.Shared(t, files[0], files[1]), network.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(testkit.Shared(t, files[0], files[2]))
		if err != nil {
			t.Fatal(err)
		}
		final := model.Network.Final
		if strings.Contains(string(text), "action") {
			final = network.Argmax
		}
		subjects = append(subjects, newCodeSubject(files[2], codeTree(t, model.Network, final, string(text)), true))
	}
	compareCode(t, subjects)
}

func compareCode(t *testing.T, subjects []*codeSubject) {
	answers := make([][]tree.Answer, len(subjects))
	for i, s := range subjects {
		eval := s.tree.Evaluator(nil)
		for _, x := range s.points {
			answer := tree.Answer{Action: -1, Outputs: slices.Repeat([]float64{math.NaN()}, s.tree.Network().Outputs())}
			if !slices.ContainsFunc(x, func(v float64) bool { return v-v != 0 }) {
				var err error
				if answer, err = eval.At(t.Context(), x); err != nil {
					t.Fatal(err)
				}
			}
			answers[i] = append(answers[i], answer)
		}
	}
	for _, target := range codeTargets {
		t.Run(target.name, func(t *testing.T) {
			for i, replies := range target.replies(t, subjects) {
				s := subjects[i]
				if !slices.ContainsFunc(replies, func(r codeReply) bool { return r.fromTree }) {
					t.Errorf("%s\nthe tree never answered", s.name)
				}
				for k, reply := range replies {
					if err := s.judge(k, reply, answers[i][k]); err != nil {
						t.Errorf("%s\nat %v: %v: got %+v, and eval says %+v", s.name, s.points[k], err, reply, answers[i][k])
						break
					}
				}
			}
		})
	}
}

func (s *codeSubject) judge(k int, got codeReply, want tree.Answer) error {
	const outside, undecided, inside = 0, 1, 2
	switch {
	case got.domain == inside && !want.Inside || got.domain == outside && want.Inside:
		return errors.New("wrong domain")
	case got.domain == undecided && k < s.typed:
		return errors.New("undecided")
	case s.tree.Simplified() != nil:
		if got.fromTree == slices.ContainsFunc(s.points[k], func(v float64) bool { return v-v != 0 }) {
			return errors.New("a simplified tree answers just the finite points")
		}
	case got.fromTree && got.domain != inside:
		return errors.New("the tree answered off its domain")
	}
	net, x, tolerance := s.tree.Network(), s.points[k], 1e-11
	for _, v := range x {
		tolerance = max(tolerance, 1e-11*math.Abs(v))
	}
	if net.Final == network.Argmax {
		// The network, in floating point, may break a near tie otherwise.
		action, scores := int(got.answer[0]), net.Raw(x)
		if action != want.Action && (got.fromTree || min(action, want.Action) < 0 || scores[want.Action]-scores[action] > tolerance) {
			return errors.New("wrong action")
		}
		return nil
	}
	for i, y := range want.Outputs {
		if math.IsNaN(y) != math.IsNaN(got.answer[i]) || y != got.answer[i] && math.Abs(y-got.answer[i]) > max(tolerance, 1e-11*min(math.Abs(y), math.MaxFloat64)) {
			return fmt.Errorf("wrong output %d", i)
		}
	}
	return nil
}

func TestCodeRefusesABadName(t *testing.T) {
	built := codeTree(t, testkit.Network(testkit.Rand(1), 2, 1), network.None, "")
	for _, name := range []string{"func", "main", "9lives", "a b", "a\n", "_"} {
		if err := export.Go(t.Context(), io.Discard, built, export.Options{Name: name}); err == nil {
			t.Errorf("a Go package was named %q", name)
		}
	}
}

func TestExportsStopWithTheirContext(t *testing.T) {
	built := codeTree(t, testkit.Network(testkit.Rand(1), 2, 4, 4, 2), network.None, "")
	for _, write := range []func(context.Context, io.Writer, *tree.Tree, export.Options) error{export.C, export.Text, export.JSON, export.SMT2} {
		testkit.Interrupt(t, func(ctx context.Context) (string, error) {
			var out strings.Builder
			err := write(ctx, &out, built, export.Options{})
			nodes, _, _ := strings.Cut(out.String(), "\n],\"error\":") // with which JSON ends early
			return nodes, err
		})
	}
}
