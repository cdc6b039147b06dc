package tree_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree"
	"eqtree/tree/export"
)

func specFor(t testing.TB, net *network.Network, text string) *invariants.Spec {
	t.Helper()
	spec, err := invariants.Parse(invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)}, invariants.Source{Name: "test.inv", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func treeFor(t testing.TB, net *network.Network, spec *invariants.Spec) *tree.Tree {
	t.Helper()
	built, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, spec, tree.BuildOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return built
}

// onTenths visits a grid on which degenerate networks have their rules and ties.
func onTenths(visit func(texts []string, x []*big.Rat)) {
	for i := -12; i <= 12; i += 2 {
		for j := -12; j <= 12; j += 2 {
			visit([]string{fmt.Sprintf("%de-1", i), fmt.Sprintf("%de-1", j)}, []*big.Rat{big.NewRat(int64(i), 10), big.NewRat(int64(j), 10)})
		}
	}
}

func TestEvaluatorsGiveTheExactNetworkRounded(t *testing.T) {
	for seed := range 40 {
		net := testkit.DegenerateNetwork(testkit.Rand(seed), 2, 4, 4, 3)
		if seed%2 == 1 {
			net.Final = network.Argmax
		}
		spec := specFor(t, net, "input a in [-1, 1]\ninput b in (-1, 1]")
		evaluators := []*tree.Evaluator{treeFor(t, net, spec).Evaluator(nil), tree.NewEvaluator(net, spec)}
		onTenths(func(texts []string, x []*big.Rat) {
			raw := net.RawExact(x)
			want := tree.Answer{Action: slices.Index(raw, slices.MaxFunc(raw, (*big.Rat).Cmp)), Inside: spec.Domain().Holds(x, nil)}
			if net.Final != network.Argmax {
				want.Action = -1
				for _, r := range raw {
					v, _ := r.Float64()
					want.Outputs = append(want.Outputs, v)
				}
			}
			a, _ := x[0].Float64()
			b, _ := x[1].Float64()
			for _, e := range evaluators {
				if got, err := e.At(t.Context(), []float64{a, b}); err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("seed %d at %v: got %v, %v, want %v", seed, texts, got, err, want)
				}
			}
		})
	}
}

func TestInsideAgreesWithTheSolver(t *testing.T) {
	net := testkit.DegenerateNetwork(testkit.Rand(5), 2, 4, 2)
	for _, text := range []string{
		"input a int in [-1, 1]\ninput b in {0, 0.2, 0.6}",
		"input a\ninput b\nassume a + b == 0.6 or abs(a) + abs(b) < 0.6",
		"input a\ninput b\nassume y0 - y1 >= 0.4 <-> a > b",
		"input a\ninput b\nbool p, q\nassume a > 0 -> p\nassume b >= 0.2 -> q\nassume atmost(1, p, q, a + b < -1)",
		"input a\ninput b\nvar n in [-0.2, 0.2)\nbool p\nassume a + n == b or p and a > 0.8\nassume p -> n > 0.1 + b",
		"input a\ninput b\nvar k int in [-2, 2]\nassume a + y0 == 0.4*k",
		"input a\ninput b\nassume abs(a) + abs(b) + abs(a - 1) + abs(b - 1) + abs(a + b) + abs(a - b) + abs(a + 1) + abs(b + 1) <= 6.2",
		"input a\ninput b\nvar n in [0, 0.2]\nassume abs(a + n) + abs(b) + abs(a - 1) + abs(b - 1) + abs(a + b) + abs(a - b) + abs(a + 1) + abs(b + n) <= 5.2",
	} {
		spec := specFor(t, net, text)
		e, seen := tree.NewEvaluator(net, spec), map[bool]int{}
		onTenths(func(texts []string, x []*big.Rat) {
			formulas := []*invariants.Formula{spec.Domain()}
			for v, value := range slices.Concat(x, net.RawExact(x)) {
				formulas = append(formulas, invariants.Equal(invariants.Var(v), invariants.Constant(value)))
			}
			model, err := solver.Solve(t.Context(), spec, formulas...)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := e.AtDecimals(t.Context(), texts); err != nil || got.Inside != (model != nil) {
				t.Fatalf("%s\nat %v: inside is %v, %v", text, texts, got.Inside, err)
			}
			seen[model != nil]++
		})
		if len(seen) < 2 {
			t.Errorf("%s\ndoes not part the points: %v", text, seen)
		}
	}
}

func TestAModelIsExplainedAsItsTreeIs(t *testing.T) {
	for seed := range 4 {
		net := testkit.Network(testkit.Rand(seed), 2, 5, 5, 2)
		spec := specFor(t, net, "input a in [-1, 1]\ninput b in [-1, 1]\nassume a + b < 1")
		pruned, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, spec, tree.BuildOptions{Compress: tree.Prune})
		if err != nil {
			t.Fatal(err)
		}
		fromTree, fromModel := pruned.Evaluator(nil), tree.NewEvaluator(net, spec)
		onTenths(func(texts []string, _ []*big.Rat) {
			want, treeErr := fromTree.Explain(t.Context(), texts)
			got, modelErr := fromModel.Explain(t.Context(), texts)
			if treeErr != nil || modelErr != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d at %v: got %v, %v, want %v, %v", seed, texts, got, modelErr, want, treeErr)
			}
		})
	}
}

// The layout that the fuzzer needs to get past the checksums.
const preambleBytes, checksumBytes, blockBytes = 12, 4, 1 << 16

func FuzzOpenAndWalk(f *testing.F) {
	var preamble []byte
	for _, final := range []network.Final{network.None, network.Argmax} {
		net := testkit.DegenerateNetwork(testkit.Rand(1), 2, 3, 2, 2)
		net.Final = final
		path := filepath.Join(f.TempDir(), "seed.eqt")
		spec := specFor(f, net, "input a in [-1, 1]\ninput b\nbool p\nassume p -> a > b")
		if _, err := tree.Build(f.Context(), &network.Model{Network: net}, spec, path, tree.BuildOptions{}); err != nil {
			f.Fatal(err)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		preamble = data[:preambleBytes]
		payload := data[preambleBytes : len(data)-checksumBytes]
		if !bytes.Equal(seal(preamble, payload), data) {
			f.Fatal("the fuzzer's files would not reach the decoder")
		}
		f.Add(payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		opened, err := tree.FromBytes(seal(preamble, payload[:min(len(payload), blockBytes)]))
		if err != nil {
			return
		}
		var text bytes.Buffer
		if export.JSON(t.Context(), &text, opened, export.Options{}) == nil && !json.Valid(text.Bytes()) {
			t.Errorf("the export is not JSON: %s", &text)
		}
		// Errors are fine here; panics and hangs are not.
		_ = export.Text(t.Context(), io.Discard, opened, export.Options{MaxDepth: 2})
		_, _ = opened.Evaluator(nil).Explain(t.Context(), slices.Repeat([]string{"0.5"}, opened.Network().Inputs()))
	})
}

func seal(preamble, payload []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Concat(preamble, payload), crc32.ChecksumIEEE(payload))
}

func BenchmarkEvaluator(b *testing.B) {
	rng := testkit.Rand(1)
	net := testkit.Network(rng, 2, 32, 32, 1)
	spec := specFor(b, net, "input a in [0, 1]\ninput b in [0, 1]")
	for name, e := range map[string]*tree.Evaluator{"tree": treeFor(b, net, spec).Evaluator(nil), "model": tree.NewEvaluator(net, spec)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := e.At(b.Context(), []float64{rng.Float64(), rng.Float64()}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
