package verify

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

// gridAgent makes up an agent of power-grid size: 30 inputs, two layers of 64, and
// 4 tanh outputs. Each input, whose full range is [-1, 1], is free within a radius
// of an operating point, and three Booleans tie some of them together.
func gridAgent(radius float64) (*network.Network, string) {
	rng := testkit.Rand(1)
	net := testkit.Network(rng, 30, 64, 64, 4)
	net.Final = network.Tanh
	for _, l := range net.Layers {
		for i := range l.Weights {
			l.Weights[i] *= math.Sqrt(2 / float64(l.In)) // He's scale keeps the units alive
		}
		for i := range l.Bias {
			l.Bias[i] /= 10
		}
	}
	var spec strings.Builder
	for i := range 30 {
		centre := float64(rng.IntN(161)-80) / 100
		fmt.Fprintf(&spec, "input bus%d in [%.2f, %.2f]\nlet d%d = bus%d - (%.2f)\n", i, centre-radius, centre+radius, i, i, centre)
	}
	spec.WriteString(`bool night, storm, outage
assume night -> d0 + d1 + d2 <= 0
assume not night -> d3 >= 0
assume d4 > 0.025 or d5 > 0.025 -> storm
assume outage <-> d6 < -0.04
assume outage -> storm and d7 <= d8
assume atmost(1, night, storm)
`)
	return net, spec.String()
}

// Each limit lies within 0.001 of the true end of its term's range, where no plain
// bound can decide it.
func BenchmarkGridAgent(b *testing.B) {
	net, domain := gridAgent(0.05) // 5% of the range in all
	for _, c := range []struct {
		name, assert string
		want         Verdict
	}{
		{"range", "-0.453 < y0 < 0.089", Holds},
		{"sum", "y0 + y1 - y2 + y3 < -0.325", Holds},
		{"sum_violated", "y0 + y1 - y2 + y3 < -0.326", Violated},
		{"with_input", "y1 - 2 * d3 < -0.187", Holds},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if got := decide(b, net, domain, "assert "+c.assert).Verdict; got != c.want {
					b.Fatalf("%s, want %s", got, c.want)
				}
			}
		})
	}
	b.Run("reach", func(b *testing.B) {
		for b.Loop() {
			if _, err := Reach(b.Context(), net, parse(b, net, domain), Options{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// With 5% of the range to either side, most of the 128 units can switch.
func BenchmarkGridAgentWide(b *testing.B) {
	net, domain := gridAgent(0.1)
	for _, limit := range []string{"0.5", "0.4"} {
		b.Run("below_"+limit, func(b *testing.B) {
			for b.Loop() {
				if got := decide(b, net, domain, "assert y0 < "+limit).Verdict; got != Holds {
					b.Fatal(got)
				}
			}
		})
	}
}
