package build

// This file makes the walker the source of its forms, for what floats cannot decide.

import (
	"math/big"
	"math/bits"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
)

type derivedForm struct {
	entry int64
	form  exact.Vector
}

// Exact derives the form with this key on the current path: a unit, then an
// output, then the lead of one output over another.
func (w *walker) Exact(key int) exact.Vector {
	units, outputs := w.first.Units(), w.net.Outputs()
	switch output := key - units; {
	case output >= outputs:
		return w.domain.Form(w.domainDeriver().Lead(w.signs, output/outputs-1, output%outputs))
	case output >= 0:
		return w.domain.Form(w.domainDeriver().Output(w.signs, output))
	}
	if w.derived == nil {
		w.derived = make([]derivedForm, units)
	}
	layer, _ := w.first.Locate(key)
	d := &w.derived[key]
	if d.entry != w.entries[layer] {
		*d = derivedForm{w.entries[layer], w.domain.Form(w.domainDeriver().Unit(w.signs, key))}
	}
	return d.form
}

// zeros is what is known of the first layer at one point.
type zeros struct {
	known, zero pattern.Signs
	all         bool // every form is zero there
}

// VanishesAt reports whether the form with this key is zero at a point because all that feeds
// it is. That is so at the origin of a network without biases, where every rule passes.
func (w *walker) VanishesAt(key int, point []big.Int, kept *any) bool {
	if len(w.layers) == 1 || len(point) != w.start.Width {
		return false
	}
	isDirection, wiring := point[len(point)-1].Sign() == 0, w.wires()
	memo, found := (*kept).(*zeros)
	if !found {
		memo = &zeros{pattern.New(w.first[1]), pattern.New(w.first[1]), isDirection || wiring.Unbiased}
		*kept = memo
		for unit := 0; unit < w.first[1] && memo.all; unit++ {
			memo.all = w.zeroAt(unit, point, memo)
		}
	}
	if memo.all {
		return true
	}
	switch last, outputs, output := len(w.layers)-1, w.net.Outputs(), key-w.first.Units(); {
	case output >= outputs:
		wiring.Trace(w.signs, last, output/outputs-1, output%outputs)
	case output >= 0:
		wiring.Trace(w.signs, last, output)
	default:
		layer, index := w.first.Locate(key)
		wiring.Trace(w.signs, layer, index)
	}
	for word, zero := range memo.zero {
		for rest := wiring.Passing[word] &^ zero; rest != 0; rest &= rest - 1 {
			if unit := 64*word + bits.TrailingZeros64(rest); unit < w.first[1] && !w.zeroAt(unit, point, memo) {
				return false
			}
		}
	}
	return isDirection || !wiring.Biased
}

// zeroAt reports whether a unit of the first layer is zero at a point.
func (w *walker) zeroAt(unit int, point []big.Int, memo *zeros) bool {
	if !memo.known.Active(unit) {
		memo.known.Set(unit, true)
		memo.zero.Set(unit, exact.Dot(w.Exact(unit).Num, point).Sign() == 0)
	}
	return memo.zero.Active(unit)
}
