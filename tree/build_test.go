package tree_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
)

// A problem is a network on a domain.
type problem struct {
	model *network.Model
	spec  *invariants.Spec
}

func newProblem(t testing.TB, net *network.Network, domain string) problem {
	t.Helper()
	options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)}
	spec, err := invariants.Parse(options, invariants.Source{Name: "a.inv", Data: []byte(domain)})
	if err != nil {
		t.Fatal(err)
	}
	return problem{&network.Model{Network: net}, spec}
}

func (p problem) file(t testing.TB, options tree.BuildOptions) ([]byte, *tree.Summary) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.eqt")
	summary, err := tree.Build(context.Background(), p.model, p.spec, path, options)
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data, summary
}

const square = "input x0 in [-2, 2]\ninput x1 in [-2, 2]\n"

// Each domain holds many points of the half grid, on which the rules of
// degenerate networks often lie.
var planeDomains = []string{
	square,
	"",
	"input x0 in (0, inf)\ninput x1 in (-inf, 1)",
	"input x0 in {-1, 0, 1.5}\ninput x1 int in [-2, 2]",
	"input x0 int in [-2, 2]\ninput x1 in [-2, 2]",
	square + "assume x0 == x1 + 0.5",
	square + "assume x0 + x1 == 1 or x0 < -1 or abs(x0) + abs(x1) <= 0.5",
	square + "assume x0 != x1 and x1 != 0",
	square + "bool a, b\nassume exactly(1, a, b)\nassume a -> x0 > 1\nassume b -> x1 <= -1",
	square + "assume y0 >= y1",
	square + "assume y0 > 1 -> x0 < 0\nassume y1 < 3 or y0 == 0",
}

func randomPlaneNetwork(rng *rand.Rand) *network.Network {
	widths := []int{2, 2 + rng.IntN(3), 1 + rng.IntN(3), 3}
	if rng.IntN(6) == 0 {
		widths = []int{2, 3}
	}
	net := testkit.DegenerateNetwork(rng, widths...)
	if rng.IntN(4) == 0 {
		net = testkit.Network(rng, widths...)
	}
	if rng.IntN(2) == 0 {
		net.Final = network.Argmax
	}
	return net
}

// contains tells whether x is in one of the planeDomains.
func (p problem) contains(x []*big.Rat) bool {
	values := slices.Concat(x, p.model.Network.RawExact(x))
	for i, v := range x {
		if p.spec.Variables[i].Integer && !v.IsInt() {
			return false
		}
	}
	return p.spec.Domain().Holds(values, []bool{true, false}) || p.spec.Domain().Holds(values, []bool{false, true})
}

// requireEqualAt compares the tree with the network, if x is in the domain.
func (p problem) requireEqualAt(t *testing.T, root tree.Node, x []*big.Rat) (inside bool) {
	if inside = p.contains(x); inside {
		p.requireSameAnswer(t, root, x)
	}
	return inside
}

// requireSameAnswer walks the tree in exact arithmetic.
func (p problem) requireSameAnswer(t *testing.T, root tree.Node, x []*big.Rat) {
	raw, node := p.model.Network.RawExact(x), root
	for !node.IsLeaf() {
		then, otherwise, err := node.Children()
		if err != nil {
			t.Fatal(err)
		}
		if exact.NewVector(node.ExactRule()).Eval(x).Sign() > 0 {
			otherwise = then
		}
		node = otherwise
	}
	if best := slices.MaxFunc(raw, (*big.Rat).Cmp); p.spec.Actions != nil && node.Action() != slices.Index(raw, best) {
		t.Fatalf("at %v the action is %d, but the scores are %v", x, node.Action(), raw)
	}
	for i, formula := range node.ExactFormula() {
		if got := exact.NewVector(formula).Eval(x); got.Cmp(raw[i]) != 0 {
			t.Fatalf("at %v output %d is %v, want %v", x, i, got, raw[i])
		}
	}
}

func TestTreeEqualsNetwork(t *testing.T) {
	compared := 0
	for seed := range testkit.Trials(4 * len(planeDomains)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p := newProblem(t, randomPlaneNetwork(testkit.Rand(seed)), planeDomains[seed%len(planeDomains)])
			for _, options := range []tree.BuildOptions{{Compress: tree.Prune}, {}, {Strategy: tree.Interval}, {Strategy: tree.None}} {
				built, _, err := tree.BuildInMemory(context.Background(), p.model, p.spec, options)
				if err != nil && strings.Contains(err.Error(), "leave no input") {
					built, _, err = tree.BuildInMemory(context.Background(), p.model, p.spec, tree.BuildOptions{Strategy: tree.None})
					defer func(before int) {
						if compared != before {
							t.Error("a domain with points was called empty")
						}
					}(compared)
				}
				if err != nil {
					t.Fatal(err)
				}
				root, _ := built.Root()
				for i := range 81 {
					if p.requireEqualAt(t, root, []*big.Rat{big.NewRat(int64(i%9-4), 2), big.NewRat(int64(i/9-4), 2)}) {
						compared++
					}
				}
			}
		})
	}
	if compared < 1000 {
		t.Errorf("only %d points were compared", compared)
	}
}

func TestCompleteStrategiesWriteTheSameFile(t *testing.T) {
	for seed := range testkit.Trials(3 * len(planeDomains)) {
		p := newProblem(t, randomPlaneNetwork(testkit.Rand(seed)), planeDomains[seed%len(planeDomains)])
		if _, _, err := tree.BuildInMemory(context.Background(), p.model, p.spec, tree.BuildOptions{}); err != nil {
			continue // the assumptions about outputs leave nothing
		}
		for _, level := range []tree.Compression{tree.Prune, tree.Merge} {
			want, _ := p.file(t, tree.BuildOptions{Compress: level, Workers: 1})
			for _, strategy := range []tree.Strategy{tree.Vertex, tree.Simplex, tree.After} {
				if got, _ := p.file(t, tree.BuildOptions{Compress: level, Strategy: strategy, Workers: 3}); !bytes.Equal(got, want) {
					t.Fatalf("seed %d: %s writes another file under %s", seed, strategy, level)
				}
			}
		}
	}
}

func TestCellKindsAgreeInMoreDimensions(t *testing.T) {
	for seed := range testkit.Trials(12) {
		rng, inputs := testkit.Rand(seed), 3+seed%3
		net := [](func(*rand.Rand, ...int) *network.Network){testkit.Network, testkit.DegenerateNetwork}[seed%2](rng, inputs, 4, 3, 3, 1)
		domain := ""
		for i := range inputs * (seed / 2 % 3) / 2 { // none, half or all are bounded
			domain += fmt.Sprintf("assume -1 <= x%d < 2\n", i)
		}
		p := newProblem(t, net, domain)
		want, _ := p.file(t, tree.BuildOptions{Strategy: tree.Simplex})
		if got, _ := p.file(t, tree.BuildOptions{Strategy: tree.Vertex}); !bytes.Equal(got, want) {
			t.Fatalf("seed %d: vertices and the simplex disagree", seed)
		}
	}
}

func largerProblem(t testing.TB, final network.Final, domain string) problem {
	net := testkit.Network(testkit.Rand(7), 3, 20, 20, 3)
	net.Final = final
	return newProblem(t, net, "assume max(abs(x0), abs(x1), abs(x2)) <= 2\n"+domain)
}

func TestWorkersDoNotChangeTheFile(t *testing.T) {
	for _, p := range []problem{
		largerProblem(t, network.None, ""),
		largerProblem(t, network.Argmax, "assume x0 > 0.5 or x1 + x2 < -1"),
		largerProblem(t, network.None, "assume y0 > y1"),
	} {
		want, alone := p.file(t, tree.BuildOptions{Workers: 1})
		for _, workers := range []int{2, 16} {
			got, together := p.file(t, tree.BuildOptions{Workers: workers})
			if !bytes.Equal(got, want) || together.PrunedLinear != alone.PrunedLinear || together.PrunedBoolean != alone.PrunedBoolean {
				t.Errorf("%d workers give %+v, and one gives %+v", workers, together, alone)
			}
		}
	}
}

func TestMergeCollapsesOnlyWhatIsExactlyEqual(t *testing.T) {
	// The output is relu(x0) + weight·relu(x1): without the weight, x1 does not matter.
	for weight, leaves := range map[float64]int64{0: 2, 1e-300: 4} {
		net := &network.Network{Final: network.None, Layers: []network.Layer{
			{In: 2, Out: 2, Weights: []float64{0, 1, 1, 0}, Bias: []float64{0, 0}, Slopes: []float64{0, 0}},
			{In: 2, Out: 1, Weights: []float64{weight, 1}, Bias: []float64{0}},
		}}
		if _, summary := newProblem(t, net, square).file(t, tree.BuildOptions{}); summary.Leaves != leaves || summary.Stages[0].Leaves != 4 {
			t.Errorf("with weight %g: %+v, want %d leaves", weight, summary, leaves)
		}
	}
}

func TestFailedBuildLeavesTheOlderFile(t *testing.T) {
	cancelled, cancel := context.WithCancel(context.Background())
	cancel()
	for _, c := range []struct {
		ctx      context.Context
		domain   string
		options  tree.BuildOptions
		message  string
		noAnswer bool
	}{
		{context.Background(), "", tree.BuildOptions{MaxLeaves: 10}, "--max-leaves 10", true},
		{context.Background(), "", tree.BuildOptions{Strategy: tree.After}, "2^40 = 1,099,511,627,776", true},
		{context.Background(), "", tree.BuildOptions{Strategy: "fast"}, "no strategy", false},
		{context.Background(), "assume x1 > 0\nassume x0 > 3", tree.BuildOptions{}, "a.inv:3", false},
		{context.Background(), "assume x1 > 0\nassume y0 > 1e6", tree.BuildOptions{}, "a.inv:3", false},
		{cancelled, "", tree.BuildOptions{}, "canceled", true},
	} {
		p, path := largerProblem(t, network.None, c.domain), filepath.Join(t.TempDir(), "a.eqt")
		if err := os.WriteFile(path, []byte("older"), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := tree.Build(c.ctx, p.model, p.spec, path, c.options)
		if err == nil || !strings.Contains(err.Error(), c.message) || strings.Contains(err.Error(), "a.inv:2") || fault.IsNoAnswer(err) != c.noAnswer {
			t.Errorf("%q with %+v: got %v, want %q", c.domain, c.options, err, c.message)
		}
		data, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(filepath.Dir(path)); string(data) != "older" || len(files) != 1 {
			t.Errorf("%q: the folder holds %v, and the file %q", c.message, files, data)
		}
	}
}

func TestEstimateIsNearTheTruth(t *testing.T) {
	p := largerProblem(t, network.None, "")
	_, summary := p.file(t, tree.BuildOptions{Compress: tree.Prune})
	estimate, err := tree.EstimateLeaves(context.Background(), p.model, p.spec)
	if ratio := estimate / float64(summary.Leaves); err != nil || ratio < 0.5 || ratio > 2 {
		t.Errorf("estimated %g of %d leaves (%v)", estimate, summary.Leaves, err)
	}
}

func TestEstimateCountsWhatEachLevelVisits(t *testing.T) {
	p := largerProblem(t, network.Argmax, "")
	_, pruned := p.file(t, tree.BuildOptions{Compress: tree.Prune})
	_, merged := p.file(t, tree.BuildOptions{})
	estimate, err := tree.EstimateBuild(t.Context(), p.model, p.spec)
	for _, ratio := range []float64{estimate.Leaves / float64(pruned.Leaves), estimate.Regions / float64(merged.Stages[0].Leaves)} {
		if err != nil || ratio < 0.4 || ratio > 2.5 || estimate.Seconds <= 0 || estimate.Unfinished {
			t.Errorf("estimated %+v of %d leaves and %v (%v)", estimate, pruned.Leaves, merged.Stages, err)
		}
	}
}

func TestAHopelessBuildStopsAndSaysWhatHelps(t *testing.T) {
	p := newProblem(t, testkit.Network(testkit.Rand(1), 30, 64, 64, 1), "")
	_, err := tree.Build(t.Context(), p.model, p.spec, filepath.Join(t.TempDir(), "t.eqt"), tree.BuildOptions{})
	if err == nil || !strings.Contains(err.Error(), "far more") || !strings.Contains(err.Error(), "`simplify`") {
		t.Errorf("got %v", err)
	}
}

func (p problem) buildParts(t *testing.T, parts int) (built []string) {
	paths, err := tree.Split(context.Background(), p.model, p.spec, parts, t.TempDir(), tree.BuildOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		if _, err := tree.BuildPart(context.Background(), path, path+".built", tree.BuildOptions{}); err != nil {
			t.Fatal(err)
		}
		built = append(built, path+".built")
	}
	return built
}

func TestJoinWritesTheFileOfOneBuild(t *testing.T) {
	problems := []problem{largerProblem(t, network.Argmax, ""), largerProblem(t, network.None, "assume y0 > y1 and (x0 > 1 or x1 > 1)")}
	for seed, domain := range planeDomains[:9] { // some have fewer leaves than parts
		problems = append(problems, newProblem(t, randomPlaneNetwork(testkit.Rand(seed)), domain))
	}
	for i, p := range problems {
		built, path := p.buildParts(t, 1+i%3*2), filepath.Join(t.TempDir(), "joined.eqt")
		slices.Reverse(built)
		_, err := tree.Join(context.Background(), built, path, tree.BuildOptions{})
		got, readErr := os.ReadFile(path)
		if want, _ := p.file(t, tree.BuildOptions{}); !bytes.Equal(got, want) {
			t.Errorf("problem %d: the joined file differs (%v)", i, errors.Join(err, readErr))
		}
	}
}

func TestJoinNamesEveryFaultyPart(t *testing.T) {
	built := largerProblem(t, network.None, "").buildParts(t, 5)
	other := largerProblem(t, network.None, "assume x0 > 1").buildParts(t, 5)
	data, _ := os.ReadFile(built[1])
	data[len(data)-20] ^= 1
	if err := errors.Join(os.WriteFile(built[1], data, 0o666), os.Truncate(built[2], 8000)); err != nil {
		t.Fatal(err)
	}
	unbuilt := strings.TrimSuffix(built[4], ".built")
	_, err := tree.Join(context.Background(), []string{built[0], built[1], built[2], built[0], other[3], unbuilt}, filepath.Join(t.TempDir(), "a.eqt"), tree.BuildOptions{})
	for _, want := range []string{
		built[1] + ": the part is damaged", built[2] + ": the part is damaged", built[0] + " repeats part 1",
		other[3] + " is from another job", unbuilt + " is not built", "part 4, 5;",
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error lacks %q:\n%v", want, err)
		}
	}
}
