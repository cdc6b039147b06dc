package expr

import (
	"encoding/binary"
	"math"

	"eqtree/internal/unit"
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

func joinSamples(a, b int) int {
	switch {
	case a == noSample:
		return b
	case b == noSample || b == a:
		return a
	}
	return manySamples
}

// A formula is a unit of an argument, or the product of two earlier formulas.
type formula struct {
	kind     unit.Kind
	argument string
	factors  [2]int
}

// Repeats reports whether outputs[s] depends on sample s alone, through the same
// formulas for every s. It takes one place per input. False proves nothing.
func (g *Graph) Repeats(places []Place, outputs [][]*Value) bool {
	if g.err != nil {
		return false
	}
	formulas, roles := map[formula]int{}, make([]role, len(g.atoms))
	number := func(f formula) int {
		if _, known := formulas[f]; !known {
			formulas[f] = g.inputs + len(formulas)
		}
		return formulas[f]
	}
	var key []byte
	roleOf := func(v *Value, kind unit.Kind) role {
		key = binary.LittleEndian.AppendUint64(key[:0], math.Float64bits(v.bias))
		sample := noSample
		for id, w := range v.affine().Summands() {
			term := roles[id]
			key = binary.LittleEndian.AppendUint64(binary.AppendUvarint(key, uint64(term.formula)), math.Float64bits(w))
			sample = joinSamples(sample, term.sample)
		}
		return role{number(formula{kind: kind, argument: string(key)}), sample}
	}
	for id, a := range g.atoms {
		switch {
		case id < g.inputs:
			roles[id] = role{places[id].Position, places[id].Sample}
		case a.factor != nil:
			x, y := roleOf(a.argument, unit.Identity), roleOf(a.factor, unit.Identity)
			roles[id] = role{number(formula{factors: [2]int{x.formula, y.formula}}), joinSamples(x.sample, y.sample)}
		default:
			roles[id] = roleOf(a.argument, a.kind)
		}
	}
	for sample, values := range outputs {
		if len(values) != len(outputs[0]) {
			return false
		}
		for i, v := range values {
			if r := roleOf(v, unit.Identity); r.formula != roleOf(outputs[0][i], unit.Identity).formula || r.sample != sample && r.sample != noSample {
				return false
			}
		}
	}
	return true
}
