// Package testkit holds what the tests of several packages share.
package testkit

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"eqtree/network"
)

// root is found before any test changes the working folder.
var root = findRoot()

func findRoot() string {
	folder, _ := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
	}
	return folder
}

// Root returns a path inside the repository.
func Root(elements ...string) string { return filepath.Join(append([]string{root}, elements...)...) }

// Shared returns a path inside ../shared, and skips the test where it is absent.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	path := Root(append([]string{"..", "shared"}, elements...)...)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("skipped: needs %s", filepath.Join(append([]string{"..", "shared"}, elements...)...))
	}
	return path
}

// Rand returns a generator with a fixed seed.
func Rand(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// Network returns a ReLU network of the given widths, inputs first, with normal
// float32 weights: in general position, like a trained one.
func Network(rng *rand.Rand, widths ...int) *network.Network {
	return fill(widths, func() float64 { return float64(float32(rng.NormFloat64())) })
}

// DegenerateNetwork returns a network with weights from -2 to 2 in whole steps
// and mixed slopes, so that rules coincide, meet in points and vanish.
func DegenerateNetwork(rng *rand.Rand, widths ...int) *network.Network {
	net := fill(widths, func() float64 { return float64(rng.IntN(5) - 2) })
	for _, l := range net.Layers {
		for i := range l.Slopes {
			l.Slopes[i] = []float64{0, 0, 0, 0, 0.5, -1, 1}[rng.IntN(7)]
		}
	}
	return net
}

// WithoutBiases zeroes the biases of net, so that all its planes pass through the origin.
func WithoutBiases(net *network.Network) *network.Network {
	for _, l := range net.Layers {
		clear(l.Bias)
	}
	return net
}

// Sparse zeroes most weights and half the biases of net, so that it is flat on whole regions.
func Sparse(rng *rand.Rand, net *network.Network) *network.Network {
	thin := func(values []float64, kept float64) {
		for i := range values {
			if rng.Float64() >= kept {
				values[i] = 0
			}
		}
	}
	for _, l := range net.Layers {
		thin(l.Weights, 0.35)
		thin(l.Bias, 0.5)
	}
	return net
}

func fill(widths []int, draw func() float64) *network.Network {
	tensor := func(size int) []float64 {
		values := make([]float64, size)
		for i := range values {
			values[i] = draw()
		}
		return values
	}
	net := &network.Network{Final: network.None}
	for k := 1; k < len(widths); k++ {
		l := network.Layer{In: widths[k-1], Out: widths[k], Weights: tensor(widths[k-1] * widths[k]), Bias: tensor(widths[k])}
		if k < len(widths)-1 {
			l.Slopes = make([]float64, l.Out)
		}
		net.Layers = append(net.Layers, l)
	}
	return net
}

// Clip limits the one output of a network to [-0.25, 0.5], by two units side by side or in a row.
func Clip(net *network.Network, inRow bool) {
	l := net.Layers[len(net.Layers)-1]
	net.Layers = net.Layers[:len(net.Layers)-1]
	if inRow {
		net.Layers = append(net.Layers,
			network.Layer{In: l.In, Out: 1, Weights: l.Weights, Bias: []float64{l.Bias[0] + 0.25}, Slopes: []float64{0}},
			network.Layer{In: 1, Out: 1, Weights: []float64{-1}, Bias: []float64{0.75}, Slopes: []float64{0}},
			network.Layer{In: 1, Out: 1, Weights: []float64{-1}, Bias: []float64{0.5}})
		return
	}
	net.Layers = append(net.Layers,
		network.Layer{In: l.In, Out: 2, Weights: slices.Repeat(l.Weights, 2), Bias: []float64{l.Bias[0] + 0.25, l.Bias[0] - 0.5}, Slopes: []float64{0, 0}},
		network.Layer{In: 2, Out: 1, Weights: []float64{1, -1}, Bias: []float64{-0.25}})
}

// Trials returns how many seeds a property test tries: the usual number, times
// the environment variable EQTREE_TRIALS for a longer hunt.
func Trials(usual int) int {
	factor, _ := strconv.Atoi(os.Getenv("EQTREE_TRIALS"))
	return usual * max(factor, 1)
}
