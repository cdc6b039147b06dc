package check_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/pattern"
	"eqtree/internal/testkit"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/verify/check"
)

// ramps returns x ↦ Σ weights[i]·relu(scale·x - kinks[i]).
func ramps(scale float64, kinks, weights []float64) *network.Network {
	n := len(kinks)
	hidden := network.Layer{In: 1, Out: n, Weights: slices.Repeat([]float64{scale}, n), Slopes: make([]float64, n)}
	for _, kink := range kinks {
		hidden.Bias = append(hidden.Bias, -kink)
	}
	return &network.Network{Final: network.None, Layers: []network.Layer{hidden, {In: n, Out: 1, Weights: weights, Bias: []float64{0}}}}
}

func formula(active uint64) *node { return &node{signs: pattern.Signs{active}} }

func action(index int) *node {
	return &node{Label: treefile.Label{Kind: treefile.ActionLeaf, Index: index}, signs: pattern.Signs{0, 0}}
}

func rule(unit int, then, otherwise *node) *node {
	return &node{treefile.Label{Kind: treefile.UnitRule, Index: unit}, pattern.Signs{0}, then, otherwise}
}

func TestMissingSliverIsFoundAtAnyScale(t *testing.T) {
	whole := rule(0, rule(1, formula(0b11), formula(0b01)), formula(0))
	gapped := rule(0, formula(0b11), formula(0))
	for _, scale := range []float64{1, 0x1p-1060, 1e-300, 1e300, 0x1p1023} {
		for _, weight := range []float64{1, 5e-324, math.MaxFloat64} {
			for _, domain := range []string{"", "input x in [0, 1]", "input x in [-1e400, 1e400]"} {
				net := ramps(scale, []float64{scale / 2, math.Nextafter(scale/2, scale)}, []float64{weight, weight})
				if f := verdict(t, net, domain, whole); f != nil {
					t.Errorf("scale %g, weight %g, %q: the whole tree failed at %v", scale, weight, domain, f.Input)
				}
				if f := verdict(t, net, domain, gapped); f == nil || f.Leaf != 0 || !slices.Equal(f.Path, []bool{true}) {
					t.Errorf("scale %g, weight %g, %q: the gap gave %+v", scale, weight, domain, f)
				}
			}
		}
	}
}

func TestDomainDecidesAtTheLastPoint(t *testing.T) {
	// The scores are 0 and relu(10x - 1), so action 1 starts just after 0.1.
	net := ramps(10, []float64{1}, nil)
	net.Final, net.Layers[1] = network.Argmax, network.Layer{In: 1, Out: 2, Weights: []float64{0, 1}, Bias: []float64{0, 0}}
	for _, c := range []struct {
		domain string
		action int
		right  bool
	}{
		{"input x in [0, 0.1]", 0, true},
		{"input x in [0, 0.1000000000000000000000000000001)", 0, false},
		{"input x in (0.1, inf)", 1, true},
		{"input x in [0.1, inf)", 1, false},
		{"assume x >= 0.1 and x != 0.1", 1, true},
		{"input x int in [-5, 5]\nassume x < 1", 0, true},
		{"input x int in [-5, 5]\nassume x <= 1", 0, false},
		{"var k int in [-1000000, 1000000]\nassume x == k / 10 and x < 0.2", 0, true},
		{"var k int in [-1000000, 1000000]\nassume x == k / 20 and x < 0.2", 0, false},
		{"var v\nassume abs(x - v) <= 0.05 and abs(v) <= 0.05", 0, true},
		{"var v\nassume abs(x - v) <= 0.05 and abs(v) <= 0.0500001", 0, false},
		{"assume y1 > 0", 1, true},
		{"assume y1 >= 0", 1, false},
		{"assume y1 == 2", 1, true},
		{"bool a, b\nassume a or b\nassume a -> x > 3\nassume b -> x > 0.1", 1, true},
		{"bool a, b\nassume a or b\nassume a -> x > 3\nassume b -> x >= 0.1", 1, false},
	} {
		root := action(c.action)
		if f := verdict(t, net, "input x\n"+c.domain, root); (f == nil) != c.right {
			t.Errorf("%q: the failure is %+v", c.domain, f)
		}
	}
}

func TestWiderDomainFails(t *testing.T) {
	net := ramps(1, []float64{1}, []float64{1})
	data := encode(t, net, "input x in [0, 1]", formula(0), nil)
	for domain, right := range map[string]bool{"input x in [-9, 1]": true, "input x in [0, 1.001]": false} {
		result, err := checkBytes(data, check.Options{Spec: parse(t, net, domain)})
		if err != nil || (result.Failure == nil) != right {
			t.Fatalf("%s: %+v, %v", domain, result, err)
		}
		if f := result.Failure; f != nil && (f.Input[0].Cmp(big.NewRat(1, 1)) <= 0 || f.Input[0].Cmp(big.NewRat(1001, 1000)) > 0) {
			t.Errorf("%s: the input is %v", domain, f.Input)
		}
	}
	for _, domain := range []string{"input x\nassume x > 1 and x < 1", "input x\nassume y0 < 0"} {
		if _, err := checkBytes(data, check.Options{Spec: parse(t, net, domain)}); !errors.Is(err, check.ErrEmptyDomain) {
			t.Errorf("%q: the error is %v", domain, err)
		}
	}
}

func TestModelMustMatchToTheLastBit(t *testing.T) {
	build := func() *network.Network { return ramps(1, []float64{0}, []float64{1}) }
	data := encode(t, build(), "input x in [1, 2]", formula(1), nil)
	for mismatch, change := range map[string]func(*network.Network){
		"":                    func(*network.Network) {},
		"weight 0 of layer 2": func(n *network.Network) { n.Layers[1].Weights[0] = math.Nextafter(1, 2) },
		"slope 0 of layer 1":  func(n *network.Network) { n.Layers[0].Slopes[0] = 0.5 },
		"the final step":      func(n *network.Network) { n.Final = network.Tanh },
		"the shape":           func(n *network.Network) { *n = *ramps(1, []float64{0, 1}, []float64{1, 1}) },
	} {
		model := build()
		change(model)
		result, err := checkBytes(data, check.Options{Model: model})
		if err != nil || (result.Failure == nil) != (mismatch == "") {
			t.Fatalf("%q: %+v, %v", mismatch, result, err)
		}
		if f := result.Failure; f != nil && (!strings.HasPrefix(f.Mismatch, mismatch) || f.Input == nil && strings.HasPrefix(mismatch, "weight")) {
			t.Errorf("%q: the failure is %+v", mismatch, f)
		}
	}
}

func TestDamagedFileIsAnError(t *testing.T) {
	net := ramps(1, []float64{0, 1}, []float64{1, 1})
	whole := encode(t, net, "", fullTree(net), nil)
	files := [][]byte{
		encode(t, net, "", fullTree(net), func(s *treefile.Subtree) { s.Leaves++ }),
		encode(t, net, "", fullTree(net), func(s *treefile.Subtree) { s.Leaves-- }),
		encode(t, net, "", fullTree(net), func(s *treefile.Subtree) { s.Depth++ }),
		encode(t, net, "assume (", fullTree(net), nil),
		encode(t, net, "input x in [2, 3]", rule(0, formula(0b11), rule(7, formula(0), formula(0))), func(*treefile.Subtree) {}),
	}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 4
		files = append(files, flipped, whole[:i])
	}
	for i, data := range files {
		if result, err := checkBytes(data, check.Options{}); err == nil {
			t.Errorf("file %d gave %+v", i, result)
		}
	}
}

// constant returns a network whose first score always wins a tie, and its one-leaf tree.
// No bound shows that, so the checker must visit every region.
func constant(t testing.TB, domain string, widths ...int) (*network.Network, []byte) {
	net := testkit.Network(testkit.Rand(1), widths...)
	scores := net.Layers[len(widths)-2]
	copy(scores.Row(1), scores.Row(0))
	net.Final, scores.Bias[1] = network.Argmax, scores.Bias[0]
	return net, encode(t, net, domain, action(0), nil)
}

func TestWorkersChangeNoResult(t *testing.T) {
	_, right := constant(t, "input a in [-3, 3]\ninput b in [-3, 3]", 2, 30, 20, 2)
	net := testkit.Network(testkit.Rand(2), 2, 12, 1)
	wrong := fullTree(net)
	for i, n := range wrong.all() {
		if n.IsLeaf() && i > 3000 {
			n.signs.Flip(0)
		}
	}
	for _, data := range [][]byte{right, encode(t, net, "input a in [-9, 9]\ninput b in [-9, 9]", wrong, nil)} {
		one, err := checkBytes(data, check.Options{Workers: 1})
		if err != nil {
			t.Fatal(err)
		}
		many, err := checkBytes(data, check.Options{Workers: 8})
		if err != nil {
			t.Fatal(err)
		}
		if one.Failure == nil && (many.Failure != nil || many.Regions != one.Regions) ||
			one.Failure != nil && (many.Failure == nil || !reflect.DeepEqual(many.Failure.Path, one.Failure.Path)) {
			t.Errorf("one worker gives %+v, and eight give %+v", one, many)
		}
	}
}

func TestInterruptGivesNoVerdict(t *testing.T) {
	_, data := constant(t, "assume -9 < x0 < 9 and -9 < x1 < 9 and -9 < x2 < 9 and -9 < x3 < 9", 4, 40, 40, 40, 2)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	result, err := check.Tree(ctx, bytes.NewReader(data), int64(len(data)), check.Options{Workers: 3, Progress: func(int64) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestNoInterruptChangesTheVerdict(t *testing.T) {
	net, right := constant(t, "assume -1 < x0 < 1 and -1 < x1 < 1", 2, 6, 6, 2)
	for _, data := range [][]byte{right, encode(t, net, "assume -1 < x0 < 1 and -1 < x1 < 1", action(1), nil)} {
		testkit.Interrupt(t, func(ctx context.Context) (string, error) {
			result, err := check.Tree(ctx, bytes.NewReader(data), int64(len(data)), check.Options{Workers: 1})
			if err != nil {
				return "", err
			}
			return fmt.Sprint("passed: ", result.Failure == nil), nil
		})
	}
}

func BenchmarkRegions(b *testing.B) {
	_, data := constant(b, "assume -1 < x0 < 1 and -1 < x1 < 1 and -1 < x2 < 1 and -1 < x3 < 1", 4, 24, 24, 2)
	var regions int64
	for b.Loop() {
		result, err := checkBytes(data, check.Options{Workers: 1})
		if err != nil {
			b.Fatal(err)
		}
		regions += result.Regions
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(regions), "ns/region")
}
