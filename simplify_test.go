package eqtree_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"eqtree"
	"eqtree/internal/expr/exprtest"
	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
)

// A small is a simplified tree with all that it came from.
type small struct {
	*eqtree.Policy
	*tree.Simplification
	root     tree.Node
	path     string
	net      *network.Network
	ranged   []string
	warnings []string
}

func simplify(t *testing.T, net *network.Network, domain string, options eqtree.SimplifyOptions) *small {
	t.Helper()
	return simplifyIn(t.Context(), t, net, domain, options)
}

func simplifyIn(ctx context.Context, t *testing.T, net *network.Network, domain string, options eqtree.SimplifyOptions) *small {
	t.Helper()
	s := &small{path: filepath.Join(t.TempDir(), "small.eqt"), net: net}
	source, err := eqtree.New(t.Context(), net, eqtree.Options{Text: domain, Warn: func(m string) { s.warnings = append(s.warnings, m) }})
	if err != nil {
		t.Fatal(err)
	}
	report, err := source.Simplify(ctx, s.path, options)
	if err != nil {
		t.Fatal(err)
	}
	s.ranged = report.Recorded
	if s.Policy, err = eqtree.Load(t.Context(), s.path, eqtree.Options{Warn: func(string) {}}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	s.Simplification = s.Tree().Simplified()
	if s.root, err = s.Tree().Root(); err != nil {
		t.Fatal(err)
	}
	return s
}

// errors returns the tree's at those of the points that lie in the domain.
func (s *small) errors(t *testing.T, points [][]float64) (errors []float64) {
	t.Helper()
	answers, err := s.Evaluate(t.Context(), points...)
	if err != nil {
		t.Fatal(err)
	}
	for i, a := range answers {
		y, e := s.net.Raw(points[i]), 0.0
		if s.net.Finish(y); a.Action >= 0 {
			e = slices.Max(y) - y[a.Action]
		}
		for k, output := range a.Outputs {
			e = max(e, math.Abs(output-y[k]))
		}
		if a.Inside {
			errors = append(errors, e)
		}
	}
	return errors
}

// wantSound tries the claims on some points and on the checker, and returns the largest error met.
func (s *small) wantSound(t *testing.T, points [][]float64) float64 {
	t.Helper()
	errors := s.errors(t, points)
	if len(errors) == 0 {
		t.Fatal("no point lies in the domain")
	}
	if worst := slices.Max(errors); worst > s.Bound+1e-12 || s.Seen > s.Bound {
		t.Errorf("the bound is %v, but %v was seen and %v is met", s.Bound, s.Seen, worst)
	}
	result, err := eqtree.Check(t.Context(), s.path, eqtree.CheckOptions{Options: eqtree.Options{Warn: func(string) {}}})
	if err != nil || result.Failure != nil {
		t.Errorf("the check gives %+v, %v", result, err)
	}
	return slices.Max(errors)
}

// grid returns the points of the square [-1, 1]² whose coordinates are multiples of 1/40.
func grid() (points [][]float64) {
	for i := -40; i <= 40; i++ {
		for j := -40; j <= 40; j++ {
			points = append(points, []float64{float64(i) / 40, float64(j) / 40})
		}
	}
	return points
}

const square = "input x0 in [-1, 1]\ninput x1 in [-1, 1]\n"

// spanOn returns about how far an output or a score varies.
func spanOn(net *network.Network, points [][]float64) (span float64) {
	first := net.Raw(points[0])
	net.Finish(first)
	for _, x := range points {
		y := net.Raw(x)
		net.Finish(y)
		for k := range y {
			span = max(span, math.Abs(y[k]-first[k]))
		}
	}
	return span
}

func TestSimplifiedTreesKeepTheirClaims(t *testing.T) {
	finals := []network.Final{network.None, network.Tanh, network.Argmax, network.Sigmoid, network.Softmax}
	for seed := range testkit.Trials(len(finals)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			rng := testkit.Rand(seed)
			net := testkit.Network(rng, 2, 6, 5, 2)
			if seed%2 == 1 {
				net, _ = exprtest.Network(rng, false, 2, 3, 2)
			}
			if net.Final = finals[seed%len(finals)]; net.Final == network.Tanh {
				net.Scale, net.Offset = []float64{2, -0.5}, []float64{1, 0}
			}
			limit := spanOn(net, grid()) / 5
			s := simplify(t, net, square, eqtree.SimplifyOptions{Error: limit, Seed: uint64(seed)})
			if worst := s.wantSound(t, grid()); s.Bound > limit || s.Seen < 0.9*worst {
				t.Errorf("for an error of %v, %v is proved and %v was seen, where %v is met", limit, s.Bound, s.Seen, worst)
			}
			if seed%2 == 1 {
				return
			}
			s = simplify(t, net, square, eqtree.SimplifyOptions{Leaves: 2})
			if worst := s.wantSound(t, grid()); s.Tree().Leaves() > 2 || s.Bound > 1.03*s.Seen+1e-6 || s.Seen < 0.9*worst {
				t.Errorf("%d leaves have the bound %v, and %v was seen, where %v is met", s.Tree().Leaves(), s.Bound, s.Seen, worst)
			}
		})
	}
}

func TestSimplifyFindsThePlainTree(t *testing.T) {
	// |x0 + 2·x1 - 0.5| + 3·x0
	net := &network.Network{Final: network.None, Layers: []network.Layer{
		{In: 2, Out: 2, Weights: []float64{1, 2, 1, 0}, Bias: []float64{-0.5, 0}, Slopes: []float64{-1, 1}},
		{In: 2, Out: 1, Weights: []float64{1, 3}, Bias: []float64{0}},
	}}
	for _, options := range []eqtree.SimplifyOptions{{Error: 0.001}, {Leaves: 4}} {
		s := simplify(t, net, square, options)
		then, otherwise, _ := s.root.Children()
		leaves := []string{fmt.Sprint(then.Formula()), fmt.Sprint(otherwise.Formula())}
		if slices.Sort(leaves); s.wantSound(t, grid()) > 1e-12 || fmt.Sprint(leaves) != "[[[2 -2 0.5]] [[4 2 -0.5]]]" {
			t.Errorf("%+v gives %d leaves, with %v and the bound %v", options, s.Tree().Leaves(), leaves, s.Bound)
		}
	}
}

func TestSimplifyFindsWhereTwoScoresMeet(t *testing.T) {
	net := testkit.Network(testkit.Rand(1), 4, 2)
	net.Final, net.Layers[0].Bias = network.Argmax, []float64{0, 0}
	for _, limit := range []float64{1e-2, 1e-5} {
		s := simplify(t, net, square+"input x2 in [-1, 1]\ninput x3 in [-1, 1]", eqtree.SimplifyOptions{Error: limit})
		if s.Tree().Leaves() != 2 || s.Bound > limit {
			t.Errorf("a linear policy gets %d leaves for an error of %v, and %v is proved", s.Tree().Leaves(), limit, s.Bound)
		}
	}
}

// Where three scores are close, the best split of a leaf that barely fails is a sliver.
func TestSimplifyMeetsAnErrorInActions(t *testing.T) {
	for seed := range testkit.Trials(2) {
		net := testkit.Network(testkit.Rand(seed), 2, 8, 8, 4)
		net.Final = network.Argmax
		limit := spanOn(net, grid()) / 100
		s := simplify(t, net, square, eqtree.SimplifyOptions{Error: limit})
		if s.wantSound(t, grid()); s.Bound > limit || s.Tree().Depth() > 12 {
			t.Errorf("seed %d gives the depth %d, and the bound %v for %v", seed, s.Tree().Depth(), s.Bound, limit)
		}
	}
}

func TestSimplifyKeepsToDomainsThatAreNoBoxes(t *testing.T) {
	net := testkit.Network(testkit.Rand(3), 2, 8, 8, 1)
	limit := spanOn(net, grid()) / 40
	whole := simplify(t, net, square, eqtree.SimplifyOptions{Error: limit}).Tree().Leaves()
	for name, domain := range map[string]string{
		"diamond":  "assume abs(x0) + abs(x1) <= 0.3",
		"triangle": "assume x0 >= 0 and x1 > 0 and x0 + x1 <= 0.4",
		"corners":  square + "assume x0 > 0.8 and x1 > 0.8 or x0 < -0.8 and x1 < -0.8",
		"line":     square + "assume x0 == 2*x1",
		"lines":    square + "assume x0 == 0.5 or x0 == -0.25",
		"integer":  "input x0 int in [0, 1]\ninput x1 in [-1, 1]",
		"hidden":   "var t in [0, 1]\nbool b\nassume x0 == t and (b -> x1 == t) and (not b -> x1 == 0)",
		"point":    square + "assume x0 == 0.1 and x1 == 0.2",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := simplify(t, net, domain, eqtree.SimplifyOptions{Error: limit})
			if worst := s.wantSound(t, grid()); s.Bound > limit || s.Tree().Leaves() >= whole || s.Seen < 0.9*worst-1e-12 {
				t.Errorf("%d leaves err by %v to %v, and %v is met, where the square needs %d for %v", s.Tree().Leaves(), s.Seen, s.Bound, worst, whole, limit)
			}
		})
	}
}

func TestTheSeedDecidesTheSimplifiedTree(t *testing.T) {
	net := testkit.Network(testkit.Rand(1), 2, 8, 8, 3)
	for _, options := range []eqtree.SimplifyOptions{{Error: spanOn(net, grid()) / 10}, {Leaves: 3, Points: grid()[3000:3300]}} {
		var files [][]byte
		for _, run := range [][2]int{{1, 1}, {1, 5}, {2, 5}} {
			options.Seed, options.Workers = uint64(run[0]), run[1]
			data, err := os.ReadFile(simplify(t, net, square, options).path)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, data)
		}
		if !bytes.Equal(files[0], files[1]) || options.Leaves == 0 && bytes.Equal(files[1], files[2]) {
			t.Errorf("with %d leaves, the workers matter or the seed does not", options.Leaves)
		}
		net.Final = network.Argmax
	}
}

func cloud(rng *rand.Rand, n int) (points [][]float64) {
	for range n {
		points = append(points, []float64{math.Round(1e4*rng.NormFloat64()) / 1e4, rng.NormFloat64(), float64(rng.IntN(2))})
	}
	return points
}

func TestSimplifyFitsRecordedPoints(t *testing.T) {
	// Action 1 is taken where |x0 + x1| > 0.5. The flag x2 plays no part.
	net := &network.Network{Final: network.Argmax, Layers: []network.Layer{
		{In: 3, Out: 1, Weights: []float64{1, 1, 0}, Bias: []float64{0}, Slopes: []float64{-1}},
		{In: 1, Out: 2, Weights: []float64{0, 1}, Bias: []float64{0.5, 0}},
	}}
	rng := testkit.Rand(1)
	points := append(cloud(rng, 200), []float64{0, 11, 0})
	s := simplify(t, net, "input x0\ninput x1 in [-10, 10]\ninput x2 in [0, inf]", eqtree.SimplifyOptions{Leaves: 6, Points: points})
	if s.Tree().Leaves() != 3 || s.Points != 200 || s.Agreeing != 200 || s.Fidelity.Visits != 200 || s.wantSound(t, cloud(rng, 2000)) > 0 {
		t.Errorf("%d leaves give %+v", s.Tree().Leaves(), s.Simplification)
	}
	if rule := s.root.Rule(); rule[2] != 0 || math.Abs(rule[0]) != 1 || rule[0] != rule[1] {
		t.Errorf("the first rule is %v", rule)
	}
	ranges := fmt.Sprintf("x0 in [%v, %v], x1 in [-10, 10], x2 in [0, 1]", slices.MinFunc(points, slices.Compare)[0], slices.MaxFunc(points, slices.Compare)[0])
	if fmt.Sprint(s.ranged) != "[x0 x2]" || s.Spec().Summary != ranges {
		t.Errorf("%v got recorded ranges, and the domain is %s", s.ranged, s.Spec().Summary)
	}
	if len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "1 point lies outside") || !strings.HasSuffix(s.warnings[0], "index 200") {
		t.Errorf("the warnings are %q", s.warnings)
	}
}

func TestWeighingGapsPrefersTheActionThatLosesLeast(t *testing.T) {
	// Action 0 wins by a little on 70% of the line, and loses by much on the rest.
	net := &network.Network{Final: network.Argmax, Layers: []network.Layer{
		{In: 1, Out: 1, Weights: []float64{1}, Bias: []float64{-0.7}, Slopes: []float64{0}},
		{In: 1, Out: 2, Weights: []float64{0, 100}, Bias: []float64{0.01, 0}},
	}}
	for want, weigh := range []bool{false, true} {
		s := simplify(t, net, "input x0 in [0, 1]", eqtree.SimplifyOptions{Leaves: 1, WeighGaps: weigh})
		if got := s.root.Action(); got != want {
			t.Errorf("with WeighGaps %v, the action is %d", weigh, got)
		}
	}
}

// A lastMoment is always about to reach its deadline, and never does. So every step that
// takes a share of the time left is cut short at once.
type lastMoment struct{ context.Context } //nolint:containedctx // it is one

func (lastMoment) Deadline() (time.Time, bool) { return time.Now().Add(time.Microsecond), true }

func TestLeavesEndWithASoundBoundHoweverShortTheTime(t *testing.T) {
	for _, final := range []network.Final{network.Tanh, network.Argmax} {
		for _, points := range [][][]float64{nil, grid()[:500]} {
			net := testkit.Network(testkit.Rand(1), 2, 8, 8, 3)
			net.Final = final
			s := simplifyIn(lastMoment{t.Context()}, t, net, square, eqtree.SimplifyOptions{Leaves: 4, Points: points})
			if s.wantSound(t, grid()); math.IsInf(s.Bound, 0) || s.Points != len(points) || !strings.Contains(fmt.Sprint(s.warnings), "cut the search short") {
				t.Errorf("%v gives %+v, with the warnings %q", final, s.Simplification, s.warnings)
			}
		}
	}
}

func TestAnInterruptedSimplifyWritesNothing(t *testing.T) {
	source, err := eqtree.New(t.Context(), testkit.Network(testkit.Rand(1), 2, 8, 8, 1), eqtree.Options{Text: square})
	if err != nil {
		t.Fatal(err)
	}
	for stage, want := range map[string]string{"growing": "still erred by", "shrinking": "nothing was proved yet", "proving": "0 of them were proved"} {
		folder := t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		_, err := source.Simplify(ctx, filepath.Join(folder, "small.eqt"), eqtree.SimplifyOptions{Error: 0.3, Progress: func(_ float64, now string) {
			if strings.HasPrefix(now, stage) {
				cancel()
			}
		}})
		cancel()
		if left, _ := os.ReadDir(folder); !eqtree.IsNoAnswer(err) || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("an interrupt while %s gives %v, and leaves %v", stage, err, left)
		}
	}
}
