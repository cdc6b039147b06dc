package expr

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/display"
	"eqtree/internal/interval"
	"eqtree/network"
)

// Match pairs the nodes of f with those of g that do nearly the same on a box, as those of
// a rounded, pruned or retrained copy do. It only proposes.
func Match(f, g *Function, box []interval.Interval) (pairs [][2]int) {
	if f == g {
		for i := range f.Nodes {
			pairs = append(pairs, [2]int{i, i})
		}
		return pairs
	}
	const samples = 16
	traces := [2][][samples]float64{make([][samples]float64, len(f.Nodes)), make([][samples]float64, len(g.Nodes))}
	rng, x := rand.New(rand.NewPCG(0, 0)), make([]float64, len(box))
	for k := range samples {
		for i, side := range box {
			if x[i] = side.Clamp(rng.NormFloat64()); side.IsFinite() {
				x[i] = side.Lower + rng.Float64()*(side.Upper-side.Lower)
			}
		}
		for which, h := range [2]*Function{f, g} {
			for i, z := range h.Arguments(x) {
				traces[which][i][k] = z
			}
		}
	}
	nearest := func(trace *[samples]float64, among [][samples]float64) (best int) {
		least := math.Inf(1)
		for i := range among {
			if d := floats.Distance(trace[:], among[i][:], 1); d < least {
				best, least = i, d
			}
		}
		return best
	}
	var firsts [2]int
	for k := range min(len(f.Layers), len(g.Layers)) {
		ours, theirs := traces[0][firsts[0]:f.Layers[k]], traces[1][firsts[1]:g.Layers[k]]
		for i := range ours {
			if j := nearest(&ours[i], theirs); nearest(&theirs[j], ours) == i {
				pairs = append(pairs, [2]int{firsts[0] + i, firsts[1] + j})
			}
		}
		firsts = [2]int{f.Layers[k], g.Layers[k]}
	}
	return pairs
}

// Comparable tells why one network cannot stand beside another in a spec.
func Comparable(net, other *network.Network) error {
	shape := func(n *network.Network) string {
		return display.Size(n.Inputs(), "input") + " and " + display.Size(n.Outputs(), "output")
	}
	switch {
	case shape(net) != shape(other):
		return fmt.Errorf("the two networks do not match: the first has %s, and the other %s", shape(net), shape(other))
	case (net.Final == network.Argmax) != (other.Final == network.Argmax):
		return errors.New("the two networks do not match: only one of them chooses an action; give both an `action` line or --final argmax")
	// A comparison of two softmax outputs has been read as one of their scores.
	case net.Final == network.Softmax && (other.Final != net.Final || !slices.Equal(net.Scale, other.Scale) || !slices.Equal(net.Offset, other.Offset)):
		return errors.New("the two networks do not match: the other one does not end in the same softmax")
	}
	return nil
}
