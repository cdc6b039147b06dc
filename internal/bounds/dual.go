package bounds

import (
	"math"
	"slices"

	"eqtree/internal/kernel"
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
	weights  []float64 // for each condition of the net
	passed   []float64 // κ for each open unit
	shares   []float64 // if set, they give the κ of hinges, by lineOf
	form     []float64 // the sum; in the end a bound over the inputs, followed by each λ
	losses   []float64 // what each unit's relaxation adds to the bound
	common   []float64 // for each pair, the multiple of its difference that was taken out
	noise    float64   // the part of the bound that is rounding error
	bound    float64
	sumSlack float64 // the part of the noise that the conditions bring
	// quadraticShare is what is left of the losses of products and squares.
	quadraticShare float64
	factors        kernel.Matrix
}

// certify computes the bound for the current weights. With chosen set it uses
// the κ in passed, and otherwise the units' usual lines.
func (o *Optimizer) certify(chosen bool) {
	conditions := o.net.conditions()
	o.form, o.losses = kernel.Zeros(o.form, conditions.rows.Stride), kernel.Zeros(o.losses, len(o.ranges))
	sum := kernel.Matrix{Data: o.form, Stride: len(o.form)}
	o.factors.Reset(1, len(conditions.ids))
	o.noise = tiny
	for i, id := range conditions.ids {
		if side, w := o.node.Sides[id], o.weights[i]; side.Assumed() && w > 0 && w < largest {
			o.factors.Data[i] = w * side.sign()
			o.noise += w * o.conditionSlacks[i]
		}
	}
	kernel.MulAdd(sum, o.factors, conditions.rows, 1, len(conditions.ids), sum.Stride)
	if o.sumSlack = o.noise; len(o.pairs) > 0 {
		o.joint.sum = append(o.joint.sum[:0], o.form...)
	}
	offset, firstUnit := 0.0, 1+o.system.Inputs
	o.common = kernel.Zeros(o.common, len(o.pairs))
	common := o.common
	for k := len(o.net.layers) - 2; k >= 0; k-- {
		l, pairs := &o.net.layers[k], []pair(nil)
		if !chosen {
			pairs = o.pairsOf(l)
			offset += o.takeCommon(o.form, pairs, common[len(common)-len(pairs):])
		}
		for i := range l.ids {
			u := l.width - firstUnit + i
			weight, band := o.form[l.width+i], &o.bands[u]
			if !chosen {
				o.passed[u] = weight*band.slope + math.Abs(weight)*band.slopeGap
			} else if o.shares != nil {
				slope, _, _ := o.lineOf(u, weight, o.shares[u])
				o.passed[u] = weight * slope
			}
			switch shape := o.unit(u).Shape; {
			case !chosen && shape != Kink:
				o.losses[u] = weight*band.offset + math.Abs(weight)*band.offsetGap
			case shape == Product:
				o.losses[u] = o.excess(u, weight, o.passed[u], o.passed[u+1])
			case shape != Factor:
				o.losses[u] = o.excess(u, weight, o.passed[u], 0)
			}
			offset += o.losses[u]
			// The doubt is in the loss already, but a tie must allow for it.
			o.noise += math.Abs(o.passed[u])*o.slacks[u] + o.gamma*math.Abs(o.losses[u]) + math.Abs(weight)*o.doubts[u]
		}
		passed := kernel.Matrix{Data: o.passed[l.width-firstUnit:], Stride: len(l.ids)}
		passCommon(passed.Data, l.width-firstUnit, pairs, common[len(common)-len(pairs):])
		common = common[:len(common)-len(pairs)]
		if o.shares != nil {
			o.addRows(l, passed.Data)
		} else {
			kernel.MulAdd(sum, passed, l.rows, 1, len(l.ids), l.rows.Stride)
		}
	}
	o.form[0] += offset + o.noise*inflate
	if o.quadraticShare = 1; !chosen {
		o.quadraticShare = o.joinQuadratics(o.form)
	}
	if o.bound = o.maximum(o.form); !(math.Abs(o.bound) < largest) {
		o.bound = math.Inf(1)
	}
}

// Cut returns the last joint bound as a form over the inputs, for the Cut of the
// node's children. It is nil if there is no such bound.
func (o *Optimizer) Cut() []float64 {
	if len(o.binding) == 0 || math.IsInf(o.bound, 1) {
		return nil
	}
	return slices.Clone(o.form[:1+o.system.Inputs])
}

// Ceilings bounds a condition, and its negation, at the node's solutions. There every
// term of the joint bound's sum is at most the whole.
func (o *Optimizer) Ceilings(id int) (above, below float64) {
	ceilings := [2]float64{math.Inf(1), math.Inf(1)}
	side, i := o.node.Sides[id], slices.Index(o.net.conditions().ids, int32(id))
	if i >= 0 {
		copy(ceilings[:], o.tops[2*i:])
	}
	if own := formIndex(0, side); side != Open {
		ceilings[1-own] = min(ceilings[1-own], 0)
		if i >= 0 && side.Assumed() && o.weights[i] > 0 && o.weights[i] < largest {
			ceilings[own] = min(ceilings[own], o.bound/o.weights[i]*inflate)
		}
	}
	return ceilings[0], ceilings[1]
}

// Clip shrinks box, a copy of the node's, to the part that the linear bounds
// leave possible. It follows a call of Optimize that did not refute the node.
func (o *Optimizer) Clip(box Box) {
	o.clip(box, o.form, o.bound)
	for i, id := range o.net.conditions().ids {
		if side := o.node.Sides[id]; side.Assumed() {
			row := formIndex(i, side)
			o.clip(box, o.forms.Row(row), o.peaks[row])
		}
	}
}

// formIndex returns the row of enclosure.forms that bounds condition i on a side.
func formIndex(i int, side Side) int {
	if side.Passes() {
		return 2 * i
	}
	return 2*i + 1
}

// clip applies form ≥ 0, where peak is the form's maximum: an input can move at
// most peak/|coefficient| from its best end.
func (o *Optimizer) clip(box Box, form []float64, peak float64) {
	whole := o.node.Box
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
