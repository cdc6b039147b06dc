package expr

import (
	"encoding/binary"
	"math"
)

// A Place says which sample of a batch an input belongs to, and where in it.
type Place struct{ Sample, Position int }

// A role is what a value computes from one sample, whichever that is.
type role struct{ formula, sample int }

// The samples of values that read none, or several.
const (
	noSample    = -1
	manySamples = -2
)

// Repeats reports whether outputs[s] depends on sample s alone, through the same
// formulas for every s. It takes one place per input. False proves nothing.
func (g *Graph) Repeats(places []Place, outputs [][]*Value) bool {
	if g.err != nil {
		return false
	}
	formulas, roles := map[string]int{}, make([]role, len(g.atoms))
	var key []byte
	roleOf := func(v *Value, slope float64) role {
		key = binary.LittleEndian.AppendUint64(key[:0], math.Float64bits(slope))
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v.bias))
		sample := noSample
		for j, w := range v.weights {
			if w == 0 {
				continue
			}
			term := roles[v.first+j]
			key = binary.LittleEndian.AppendUint64(binary.AppendUvarint(key, uint64(term.formula)), math.Float64bits(w))
			if sample == noSample {
				sample = term.sample
			} else if term.sample != noSample && term.sample != sample {
				sample = manySamples
			}
		}
		if _, known := formulas[string(key)]; !known {
			formulas[string(key)] = g.inputs + len(formulas)
		}
		return role{formulas[string(key)], sample}
	}
	for id, a := range g.atoms {
		if id < g.inputs {
			roles[id] = role{places[id].Position, places[id].Sample}
		} else {
			roles[id] = roleOf(a.argument, a.slope)
		}
	}
	for sample, values := range outputs {
		if len(values) != len(outputs[0]) {
			return false
		}
		for i, v := range values {
			if r := roleOf(v, 1); r.formula != roleOf(outputs[0][i], 1).formula || r.sample != sample && r.sample != noSample {
				return false
			}
		}
	}
	return true
}
