package draw_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
)

func parse(net *network.Network, text string) *invariants.Spec {
	options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)}
	return must(invariants.Parse(options, invariants.Source{Name: "test.inv", Data: []byte(text)}))
}

func build(t *testing.T, net *network.Network, text string) *tree.Tree {
	t.Helper()
	built, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, parse(net, text), tree.BuildOptions{Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func random(final network.Final, widths ...int) *network.Network {
	net := testkit.Network(testkit.Rand(7), widths...)
	net.Final = final
	return net
}

// xor is relu(a - b) + relu(b - a).
func xor() *network.Network {
	return &network.Network{Final: network.None, Layers: []network.Layer{
		{In: 2, Out: 2, Weights: []float64{1, -1, -1, 1}, Bias: []float64{0, 0}, Slopes: []float64{0, 0}},
		{In: 2, Out: 1, Weights: []float64{1, 1}, Bias: []float64{0}},
	}}
}

// nearTie picks an action by the sign of 0.1·(0.3·a) - 0.03·1, which no float64 rule holds exactly.
func nearTie() *network.Network {
	return &network.Network{Final: network.Argmax, Layers: []network.Layer{
		{In: 1, Out: 1, Weights: []float64{0.3}, Bias: []float64{0}, Slopes: []float64{1}},
		{In: 1, Out: 2, Weights: []float64{0, 0.1}, Bias: []float64{0.03, 0}},
	}}
}

const square = "input a in [-1, 1]\ninput b in [-1, 1]\n"

type example struct {
	name string
	net  *network.Network
	spec string
}

// examples have every final step and every kind of domain, all within about ±1.
func examples() []example {
	scaled := random(network.Tanh, 2, 5, 4, 2)
	scaled.Scale, scaled.Offset = []float64{2, -3}, []float64{0.5, 0}
	var inputs, sizes []string
	for i := range 24 {
		inputs, sizes = append(inputs, fmt.Sprintf("input p%d in [-2, 2]\n", i)), append(sizes, fmt.Sprintf("abs(p%d)", i))
	}
	return []example{
		{"bits", xor(), "input a in {0, 1}\ninput b in {0, 1}"},
		{"half open", scaled, "input a in (-1, 1]\ninput b in [-0.5, 1)"},
		{"hole", random(network.Argmax, 2, 6, 3), square + "assume abs(a) + abs(b) > 0.5"},
		{"ties", degenerate(), square},
		{"line", random(network.Sigmoid, 2, 5, 1), square + "assume a == b or a == 0.5 and b == -0.5"},
		{"unbounded", random(network.Softmax, 2, 4, 3), ""},
		{"one input", random(network.None, 1, 6, 1), "input a in [-1, 1]\nassume a != 0"},
		{"integer", random(network.None, 3, 5, 2), square + "input c int in [-1, 1]\nassume c == 0 -> a > b"},
		{"booleans", random(network.None, 2, 4, 1), square + "bool p, q, r\nassume exactly(2, p, q, r)\nassume p -> a > 0\nassume q -> b > 0\nassume r <-> a + b < 0.5"},
		{"free number", random(network.None, 2, 4, 1), square + "var n in (-0.5, 0.5]\nassume abs(a - n) < 0.25 and b >= abs(n)"},
		{"free integer", random(network.None, 2, 4, 1), square + "var n int in [-1000, 1000]\nassume a == n / 2"},
		{"outputs", random(network.Argmax, 2, 5, 3), square + "assume y1 > y0 or a > 0.5"},
		{"many kinks", random(network.None, 24, 1), strings.Join(inputs, "") + "assume " + strings.Join(sizes, " + ") + " <= 15"},
	}
}

func degenerate() *network.Network {
	net := testkit.DegenerateNetwork(testkit.Rand(3), 2, 4, 3, 3)
	net.Final = network.Argmax
	return net
}

// samples returns points on a coarse grid, which meet boundaries, and on a fine one.
func samples(rng *rand.Rand, inputs, count int) [][]string {
	points := make([][]string, count)
	for k := range points {
		for range inputs {
			value := float64(rng.IntN(2401)-1200) / 1000
			if k%3 > 0 {
				value = float64(rng.IntN(5)-2) / 2
			}
			points[k] = append(points[k], fmt.Sprint(value))
		}
	}
	return points
}

// markup would break out of HTML, XML, a script, a DOT string or a template.
const markup = `</script><img src=x onerror=alert(1)>]]>&amp;{{data}}'`

const markedUp = "input a \"" + markup + "\" in [0, 1]\ninput 速度 in [0, 1]\nassume a >= 速度"
