package bounds

import (
	"math"

	"eqtree/internal/kernel"
	"eqtree/internal/squash"
)

// dual holds one Lagrangian bound. Any weights ≥ 0 on the assumed conditions
// make a sum that is ≥ 0 at every solution. If λ is a unit's coefficient in the
// sum, then for any κ
//
//	λ·unit(z) ≤ κ·z + max over z's range of (λ·unit(z) - κ·z),
//
// which takes the sum down to the inputs. So the weights and the κ may come from
// any heuristic, and only this file has to be right about rounding.
type dual struct {
	weights []float64 // for each condition of the net
	passed  []float64 // κ for each open unit
	form    []float64 // the sum; in the end a bound over the inputs, followed by each λ
	losses  []float64 // what each unit's relaxation adds to the bound
	noise   float64   // the part of the bound that is rounding error
	bound   float64
}

// certify computes the bound for the current weights. With chosen set it uses
// the κ in passed, and otherwise the units' usual lines.
func (b *Bounder) certify(chosen bool) {
	conditions := b.net.conditions()
	b.form, b.losses = kernel.Zeros(b.form, conditions.rows.Stride), kernel.Zeros(b.losses, len(b.ranges))
	sum := kernel.Matrix{Data: b.form, Stride: len(b.form)}
	b.factors.Reset(1, len(conditions.ids))
	b.noise = tiny
	for i, id := range conditions.ids {
		if side, w := b.node.Sides[id], b.weights[i]; side.Assumed() && w > 0 && w < largest {
			b.factors.Data[i] = w * side.sign()
			b.noise += w * b.conditionSlacks[i]
		}
	}
	kernel.MulAdd(sum, b.factors, conditions.rows, 1, len(conditions.ids), sum.Stride)
	offset, firstUnit := 0.0, 1+b.circuit.Inputs
	for k := len(b.net.layers) - 2; k >= 0; k-- {
		l := &b.net.layers[k]
		for i, id := range l.ids {
			u, unit, weight := l.width-firstUnit+i, b.circuit.Units[id], b.form[l.width+i]
			if !chosen {
				b.passed[u] = weight*b.bands[u].slope + math.Abs(weight)*b.bands[u].slopeGap
			}
			b.losses[u] = unit.excess(weight, b.passed[u], b.ranges[u])
			if offset += b.losses[u]; unit.Tanh {
				b.noise += math.Abs(weight) * squash.Error // already in the loss, but a tie must allow for it
			}
			b.noise += math.Abs(b.passed[u])*b.slacks[u] + b.gamma*math.Abs(b.losses[u])
		}
		passed := kernel.Matrix{Data: b.passed[l.width-firstUnit:], Stride: len(l.ids)}
		kernel.MulAdd(sum, passed, l.rows, 1, len(l.ids), l.rows.Stride)
	}
	b.form[0] += offset + b.noise*inflate
	if b.bound = b.maximum(b.form); !(math.Abs(b.bound) < largest) {
		b.bound = math.Inf(1)
	}
}

// Clip shrinks box, a copy of the node's, to the part that the linear bounds
// leave possible. It follows a call of Optimize that did not refute the node.
func (b *Bounder) Clip(box Box) {
	b.clip(box, b.form, b.bound)
	for i, id := range b.net.conditions().ids {
		if side := b.node.Sides[id]; side.Assumed() {
			row := formIndex(i, side)
			b.clip(box, b.forms.Row(row), b.peaks[row])
		}
	}
}

// formIndex returns the row of Bounder.forms that bounds condition i on a side.
func formIndex(i int, side Side) int {
	if side.Passes() {
		return 2 * i
	}
	return 2*i + 1
}

// clip applies form ≥ 0, where peak is the form's maximum: an input can move at
// most peak/|coefficient| from its best end.
func (b *Bounder) clip(box Box, form []float64, peak float64) {
	whole := b.node.Box
	for i, c := range form[1:][:len(box.Lower)] {
		reach := peak/math.Abs(c)*inflate + tiny
		switch {
		case !(reach < whole.Upper[i]-whole.Lower[i]):
		case c > 0:
			box.Lower[i] = max(box.Lower[i], math.Nextafter(whole.Upper[i]-reach, math.Inf(-1)))
		default:
			box.Upper[i] = min(box.Upper[i], math.Nextafter(whole.Lower[i]+reach, math.Inf(1)))
		}
	}
}

// Blame shares out the looseness of the last bound. It returns an estimate of the
// gain from splitting each open unit, and stores one for halving each input.
func (b *Bounder) Blame(box Box, inputs []float64) (units []float64) {
	// A unit whose line passes through its kink adds nothing to the bound directly,
	// but it loosens the ranges of later units.
	const idleShare = 0.2
	clear(inputs)
	b.blame = kernel.Zeros(b.blame, len(b.ranges))
	for u, r := range b.ranges {
		unit, weight := b.circuit.Units[r.Unit], b.form[1+len(inputs)+u]
		band := b.bands[u]
		loss := b.losses[u]
		if unit.Tanh {
			loss = 2 * math.Abs(weight) * band.offsetGap
		} else {
			loss += idleShare * math.Abs(weight) * band.offsetGap
		}
		b.blame[u] = loss
		pull, total := b.pull[u*len(inputs):][:len(inputs)], tiny
		for i, p := range pull {
			total += p * (box.Upper[i] - box.Lower[i])
		}
		for i, p := range pull {
			inputs[i] += loss / total * p * (box.Upper[i] - box.Lower[i])
		}
	}
	return b.blame
}
