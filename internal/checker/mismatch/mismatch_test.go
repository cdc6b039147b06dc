package mismatch

import (
	"math"
	"strings"
	"testing"

	"eqtree/internal/simplified"
	"eqtree/network"
)

func TestEveryPartOfASourceIsCompared(t *testing.T) {
	sum := func(column int) simplified.Sum {
		return simplified.Sum{Bias: 1, Columns: []int{column}, Weights: []float64{2}}
	}
	fresh := func() *simplified.Source {
		return &simplified.Source{
			Inputs: 2, Units: []simplified.Unit{{Kind: simplified.Hinge, Of: sum(0)}, {Kind: simplified.Product, Of: sum(1), Times: sum(2)}},
			Outputs: []simplified.Sum{sum(3)}, Final: network.Tanh, Scale: []float64{1}, Offset: []float64{0},
		}
	}
	if got := Sources(fresh(), fresh()); got != "" {
		t.Errorf("equal sources differ: %s", got)
	}
	for want, change := range map[string]func(*simplified.Source){
		"number of inputs":             func(s *simplified.Source) { s.Inputs++ },
		"number of outputs":            func(s *simplified.Source) { s.Outputs = nil },
		"number of units":              func(s *simplified.Source) { s.Units = s.Units[:1] },
		"final step":                   func(s *simplified.Source) { s.Final = network.Sigmoid },
		"scale":                        func(s *simplified.Source) { s.Scale[0]++ },
		"offset":                       func(s *simplified.Source) { s.Offset[0]++ },
		"kind of unit 0":               func(s *simplified.Source) { s.Units[0].Kind = simplified.ELU },
		"parameter of unit 0":          func(s *simplified.Source) { s.Units[0].Parameter = 0.01 },
		"bias of unit 1":               func(s *simplified.Source) { s.Units[1].Of.Bias++ },
		"number of weights of unit 1":  func(s *simplified.Source) { s.Units[1].Of = simplified.Sum{Bias: 1} },
		"column of weight 0 of unit 0": func(s *simplified.Source) { s.Units[0].Of.Columns[0]++ },
		"second factor of unit 1":      func(s *simplified.Source) { s.Units[1].Times.Weights[0]++ },
		"weight 0 of output 0":         func(s *simplified.Source) { s.Outputs[0].Weights[0] = math.Nextafter(2, 3) },
	} {
		model := fresh()
		change(model)
		if got := Sources(fresh(), model); !strings.Contains(got, want) {
			t.Errorf("a change in the %s gives %q", want, got)
		}
	}
}
