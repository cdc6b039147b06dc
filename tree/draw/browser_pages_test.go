package draw_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/describe"
	"eqtree/internal/exact"
	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/draw"
)

// A samplePage is a tree for the browser tests, with points at which they compare it with eval.
type samplePage struct {
	tree    *tree.Tree
	points  [][]string
	options draw.PageOptions
}

// An evaluated point has eval's outputs or action, and the place of its leaf in pre-order.
type evaluated struct {
	Point  []string  `json:"point"`
	Values []float64 `json:"values"`
	Slack  float64   `json:"slack"`
	Inside bool      `json:"inside"`
	Node   int       `json:"node"`
}

// writeSamplePages writes NAME.html for each, and evaluated.json for all.
func writeSamplePages(t *testing.T, folder string) {
	write := func(name string, content []byte) {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	all := map[string][]evaluated{}
	for name, sample := range samplePages(t) {
		var page bytes.Buffer
		if err := draw.Page(t.Context(), &page, sample.tree, sample.options); err != nil {
			t.Fatal(err)
		}
		write(name+".html", page.Bytes())
		for _, point := range sample.points {
			all[name] = append(all[name], evaluate(t, sample.tree, point))
		}
	}
	write("evaluated.json", must(json.Marshal(all)))
}

func evaluate(t *testing.T, built *tree.Tree, point []string) evaluated {
	why := must(built.Evaluator(nil).Explain(t.Context(), point))
	e := evaluated{Point: point, Values: why.Outputs, Inside: why.Inside}
	if why.Action >= 0 {
		e.Values = []float64{float64(why.Action)}
	} else if describe.Source(built).Final != network.None {
		e.Slack = 1e-14 // libraries differ in the last digits of exp
	}
	at := must(built.Root())
	for _, step := range why.Steps {
		then, otherwise, err := at.Children()
		if err != nil {
			t.Fatal(err)
		}
		if at, e.Node = then, e.Node+1; !step.Then {
			at, e.Node = otherwise, e.Node+2*int(must(then.Leaves(t.Context())))-1
		}
	}
	return e
}

func samplePages(t *testing.T) map[string]samplePage {
	const longName = "accelerate_as_hard_as_the_engine_allows_to_the_left_hand_side"
	pages := map[string]samplePage{
		"grid":      {tree: build(t, gridController(), gridSpec)},
		"xor":       {tree: build(t, xor(), square)},
		"undecided": {tree: build(t, xor(), square+"var n int in [-1000, 1000]\nassume a == n / 1000")},
		"markup":    {tree: build(t, xor(), markedUp), options: draw.PageOptions{Title: markup}},
		"sliders": {tree: build(t, random(network.None, 4, 5, 1),
			"input a in [-1.2000000476837158203125, 0.60000002384185791015625]\ninput b in [-0.07, 0.07]\ninput c in [-3, 3]\ninput d in [-3, 0.699999988079071044921875]")},
		"islands": {tree: build(t, random(network.None, 5, 5, 1),
			square+"input c in [-3, 3]\ninput d int in [-2, 2]\ninput e\nassume abs(c) > 2 or c == d\nassume d == 0 -> a > 0.5")},
		"vectors": {tree: build(t, random(network.None, 6, 3, 4), "input v[6] in [0.9, 1.1]\noutput q[4]")},
		"long":    {tree: build(t, random(network.Argmax, 3, 8, 3), square+"input "+longName+" in [-123456.789, 987654.321]\naction "+longName+"_0, stay, right")},
		"colors": {
			tree:   build(t, random(network.Argmax, 2, 6, 3), square+"bool far\nassume far -> abs(a) + abs(b) > 0.5\nassume far or a > 0.2"),
			points: lattice(20),
		},
	}
	visited := build(t, xor(), square)
	visits := must(visited.Evaluator(nil).Visits(t.Context(), [][]string{{"0.9", "0"}}))
	pages["visits"] = samplePage{tree: visited, options: draw.PageOptions{Visits: visits}}
	folded := build(t, random(network.None, 2, 4, 1), square)
	visits = must(folded.Evaluator(nil).Visits(t.Context(), [][]string{{"0.9", "0.9"}}))
	pages["folded"] = samplePage{tree: folded, options: draw.PageOptions{Visits: visits, VisitedOnly: true}}

	clipped := smalltest.Formulas(network.None, true)
	clipped.Root.Else.Rule = smalltest.Form("-0.123456789 10 7")
	pages["simplified formulas"] = samplePage{tree: clipped.Open(t)}
	pages["simplified"] = samplePage{tree: smalltest.Actions().Open(t), points: [][]string{{"0.3", "-0.67"}, {"0.3", "-0.66999999999999999999"}, {"0.30000000000000000001", "0"}}}
	for seed := range 7 {
		points := append(smalltest.Points()[10*seed:][:12], []string{"3", "0"})
		pages[fmt.Sprint("simplified ", seed)] = samplePage{tree: smalltest.Random(testkit.Rand(seed), 9).Open(t), points: points}
	}
	for _, e := range examples() {
		pages[e.name] = samplePage{tree: build(t, e.net, e.spec), points: samples(testkit.Rand(1), e.net.Inputs(), 24)}
	}
	near := [][]string{{"2." + strings.Repeat("0", 400) + "1"}, {"1e-999"}, {"1"}, {"1/3"}}
	for digits := 0; digits < 1000; digits += 37 {
		near = append(near, []string{fmt.Sprintf("0.9999999999999999%03d", digits)})
	}
	pages["near tie"] = samplePage{tree: build(t, nearTie(), "input a in [0, 2]"), points: near}
	for name, level := range map[string]tree.Compression{"on rules": tree.Merge, "on moved rules": tree.Best} {
		net := random(network.Argmax, 2, 5, 4, 4, 3)
		built, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, parse(net, ""), tree.BuildOptions{Workers: 1, Compress: level})
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = samplePage{tree: built, points: pointsOnRules(t, built)}
	}
	return pages
}

// pointsOnRules returns fractions that lie exactly on a rule that they come to, each with its neighbours.
func pointsOnRules(t *testing.T, built *tree.Tree) (points [][]string) {
	hair := must(exact.ParseDecimal("1e-60"))
	for at, err := range built.Walk(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		for tenths := int64(-30); tenths <= 30 && !at.IsLeaf() && at.ExactRule()[0].Sign() != 0; tenths++ {
			rule, b := at.ExactRule(), big.NewRat(tenths, 10)
			a := new(big.Rat).Mul(rule[1], b)
			a.Neg(a.Quo(a.Add(a, rule[2]), rule[0]))
			steps := must(built.Evaluator(nil).Explain(t.Context(), []string{a.String(), b.String()})).Steps
			if len(steps) > at.Depth && slices.Equal(steps[at.Depth].Rule, at.Rule()) {
				for _, near := range []*big.Rat{a, new(big.Rat).Add(a, hair), new(big.Rat).Sub(a, hair)} {
					points = append(points, []string{near.String(), b.String()})
				}
				break
			}
		}
	}
	if len(points) < 30 {
		t.Fatalf("only %d points lie on or beside a rule", len(points))
	}
	return points[max(0, len(points)-60):]
}

// lattice returns side² points of the square.
func lattice(side int) (points [][]string) {
	at := func(step int) string { return fmt.Sprint((float64(step)+0.3)*2/float64(side) - 1) }
	for k := range side * side {
		points = append(points, []string{at(k % side), at(k / side)})
	}
	return points
}

// gridController sets reactive power by the voltage, with a dead band, and backs off under sun or a far tap.
func gridController() *network.Network {
	sum := []float64{25, -25, -0.8, -0.1, 0.1}
	return &network.Network{Final: network.None, Layers: []network.Layer{
		{In: 3, Out: 5, Weights: []float64{-1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, -1}, Bias: []float64{0.99, -1.01, -0.5, -2, -2}, Slopes: make([]float64, 5)},
		{In: 5, Out: 2, Weights: slices.Concat(sum, sum), Bias: []float64{1, -1}, Slopes: make([]float64, 2)},
		{In: 2, Out: 1, Weights: []float64{1, -1}, Bias: []float64{-1}},
	}}
}

const gridSpec = `input voltage in [0.9, 1.1]
input solar in [0, 1]
input tap int in [-4, 4]
output q
bool night, storm
assume night -> solar == 0
assume storm -> solar <= 0.3
assume tap >= 3 -> night or storm`
