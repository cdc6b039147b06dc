package prunetest

import (
	"math"
	"math/rand/v2"

	"eqtree/internal/testkit"
	"eqtree/network"
)

// Every network has two inputs, and meets every domain.
var domains = []string{
	"input a in [-2, 2]\ninput b in [-2, 2]",
	"input a in [0, 1]\ninput b in [-1, 0]",
	"input a in (-1, 0.1)\ninput b in [-0.3, 1)",
	"input a\ninput b",
	"input a\ninput b in [-1, 1]\nassume a >= 0",
	"input a in [-2, 2]\ninput b in [-2, 2]\nassume a + b == 1",
	"input a in [-2, 2]\ninput b in [1, 1]",
	"input a int in [-2, 2]\ninput b in {-1, 0, 0.5}",
	"input a in [-2, 2]\ninput b in [-2, 2]\nassume abs(a) >= 1 or b > 1.5",
	"input a in [-2, 2]\ninput b in [-2, 2]\nvar slack in [0, 1]\nbool mode\nassume mode -> a + b <= slack\nassume not mode -> a >= 1",
	"input a in [-1e-30, 1e-30]\ninput b in [-1e30, 1e30]",
}

// A kind of network is drawn at random, and then changed layer by layer.
type kind struct {
	name   string
	draw   func(rng *rand.Rand, widths ...int) *network.Network
	change func(l *network.Layer)
}

var kinds = []kind{
	{"in general position", testkit.Network, func(*network.Layer) {}},
	{"with whole weights", testkit.DegenerateNetwork, func(*network.Layer) {}},
	{"with whole weights and no biases", testkit.DegenerateNetwork, func(l *network.Layer) { clear(l.Bias) }},
	{"with nearly equal units", testkit.Network, func(l *network.Layer) {
		copy(l.Row(1), l.Row(0))
		l.Bias[1] = math.Nextafter(l.Bias[0], math.Inf(1))
	}},
	{"with tiny weights", testkit.Network, scaleBy(0x1p-400)},
	{"with huge weights", testkit.Network, scaleBy(0x1p400)},
}

func scaleBy(factor float64) func(*network.Layer) {
	return func(l *network.Layer) {
		for _, tensor := range [][]float64{l.Weights, l.Bias} {
			for i := range tensor {
				tensor[i] *= factor
			}
		}
	}
}

// network ends in argmax for every other seed, as only that asks about ties.
func (k kind) network(seed int) *network.Network {
	net := k.draw(testkit.Rand(seed), 2, 3, 3, 3)
	for i := range net.Layers {
		k.change(&net.Layers[i])
	}
	if seed%2 == 1 {
		net.Final = network.Argmax
	}
	return net
}
