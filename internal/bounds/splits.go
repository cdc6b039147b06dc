package bounds

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
)

// A split at a unit confines the solutions to a half-space, over which the other units vary
// less. For any multipliers μ ≥ 0, form + Σ μ·split bounds a form there. This file picks them
// for all units of a layer at once, by a few steps of the primal-dual hybrid gradient method
// (Chambolle and Pock), which are matrix products. The ranges come close to those of two
// linear programs for each unit, for about the price of one in all.

// leastSplitInputs is where splits at units, and not halvings, start to do most of the work.
const leastSplitInputs = 8

// splitter holds the splits and the cut, and the scratch space to apply them.
type splitter struct {
	splits     kernel.Matrix // as they are, with the slack in each one's constant
	splitCount int
	// Below, each input runs from -1 to 1, each split has length 1, and a form is a column.
	splitScales, formScales, halfWidths []float64
	ascent, descent                     kernel.Matrix // the splits, times the step of the points; and of the multipliers
	slopes, points                      kernel.Matrix
	multipliers, ahead, mixer           kernel.Matrix
	narrowed                            kernel.Matrix // each form, with its multiples of the splits
}

// Splits returns forms over the inputs that are not negative at the node's solutions, for the
// Splits of its children: one for each assumed side. It is nil where they would not pay.
func (b *Bounder) Splits() (forms [][]float64) {
	if b.system.Inputs < leastSplitInputs {
		return nil
	}
	for i, id := range b.net.conditions().ids {
		if side := b.node.Sides[id]; side.Assumed() && !b.system.soft(id) {
			forms = append(forms, slices.Clone(b.forms.Row(formIndex(i, side))))
		}
	}
	return forms
}

// SplitsAt returns the Splits of the two children that assume open unit u above and below 0.
func (b *Bounder) SplitsAt(u int) (above, below [][]float64) {
	if b.system.Inputs < leastSplitInputs {
		return nil, nil
	}
	k := slices.IndexFunc(b.net.layers, func(l layer) bool { return b.column(u) < l.width+len(l.ids) })
	l, earlier := &b.net.layers[k], slices.Clip(b.Splits())
	b.work.Reshape(2, l.rows.Stride)
	bothSigns(b.work, 0, l.rows.Row(b.column(u)-l.width), b.slacks[u])
	if !b.backSubstitute(b.net.layers[:k], 2, 2) {
		return earlier, earlier
	}
	form := func(row int) []float64 { return slices.Clone(b.work.Row(row)[:1+b.system.Inputs]) }
	return append(earlier, form(0)), append(earlier, form(1))
}

// loadSplits prepares the node's splits, and its cut as one more.
func (b *Bounder) loadSplits() {
	if b.splitCount = len(b.node.Splits); b.splitCount == 0 {
		return
	}
	forms, n, box := b.node.Splits, b.system.Inputs, b.node.Box
	if b.node.Cut != nil {
		forms, b.splitCount = append(slices.Clip(forms), b.node.Cut), b.splitCount+1
	}
	b.splits.Reset(len(forms), kernel.Stride(1+n))
	b.ascent.Reset(n, len(forms))
	b.descent.Reset(len(forms), 1+n)
	b.splitScales = kernel.Zeros(b.splitScales, len(forms))
	for k, form := range forms {
		size := b.size(form)
		if !(size < largest) {
			continue
		}
		copy(b.splits.Row(k), form)
		b.splits.Row(k)[0] += 2*b.gamma*size + tiny
		centre, squares, scaled := form[0], tiny, b.descent.Row(k)
		for i, c := range form[1:] {
			scaled[i] = c * (box.Upper[i] - box.Lower[i]) / 2
			centre, squares = centre+c*(box.Upper[i]+box.Lower[i])/2, squares+scaled[i]*scaled[i]
		}
		scaled[n], b.splitScales[k] = centre, 1/math.Sqrt(squares)
		for i := range scaled {
			if scaled[i] *= b.splitScales[k]; i < n {
				b.ascent.Row(i)[k] = pointStep * scaled[i]
			}
			scaled[i] *= -multiplierStep
		}
	}
}

// The product of the two step sizes must stay below about 1 over the splits' squared norm.
const splitSteps, pointStep, multiplierStep = 16, 0.7, 0.6

// applySplits stores in b.narrowed the first rows of b.work, each with multiples of the splits.
func (b *Bounder) applySplits(rows int) {
	n, k, lanes := b.system.Inputs, b.splitCount, kernel.Stride(rows)
	b.loadForms(rows)
	b.multipliers.Reset(k, lanes)
	b.ahead.Reset(k, lanes)
	for step := range splitSteps {
		if step > 0 {
			kernel.MulAdd(b.points, b.ascent, b.ahead, n, k, lanes)
			kernel.AddWithin(b.points.Data[:n*lanes], 1, b.slopes.Data, -1, 1)
		}
		copy(b.ahead.Data, b.multipliers.Data)
		kernel.MulAdd(b.multipliers, b.descent, b.points, k, 1+n, lanes)
		kernel.AddWithin(b.multipliers.Data, 0, b.ahead.Data, 0, largest)
		kernel.AddWithin(b.ahead.Data, -2, b.multipliers.Data, -largest, largest)
		floats.Scale(-1, b.ahead.Data) // twice the new multipliers, less the old
	}
	b.mixer.Reshape(rows, k)
	for r := range rows {
		for j, scale := range b.splitScales {
			multiplier := b.multipliers.Data[j*lanes+r] * scale * b.formScales[r]
			if !(multiplier > 0 && multiplier < largest) {
				multiplier = 0
			}
			b.mixer.Data[r*k+j] = multiplier
		}
	}
	b.mixSplits(rows)
}

// mixSplits is sound for any multipliers in b.mixer that are not negative. Each multiple of a
// split brings its own slack along, and that of a form allows for one more term for each side.
func (b *Bounder) mixSplits(rows int) {
	b.narrowed.Reshape(rows, b.splits.Stride)
	for r := range rows {
		copy(b.narrowed.Row(r), b.work.Row(r))
	}
	kernel.MulAdd(b.narrowed, b.mixer, b.splits, rows, b.splitCount, b.splits.Stride)
}

// loadForms scales the first rows of b.work, and starts each one's point near its best corner.
func (b *Bounder) loadForms(rows int) {
	n, lanes, box := b.system.Inputs, kernel.Stride(rows), b.node.Box
	b.slopes.Reset(n, lanes)
	b.points.Reset(n+1, lanes)
	b.formScales, b.halfWidths = b.formScales[:0], b.halfWidths[:0]
	for i := range n {
		b.halfWidths = append(b.halfWidths, (box.Upper[i]-box.Lower[i])/2)
	}
	for r := range rows {
		form := b.work.Row(r)[1:][:n]
		mean := kernel.DotAbs(form, b.halfWidths)/float64(n) + tiny
		scale := pointStep / mean
		for i, c := range form {
			b.slopes.Data[i*lanes+r] = c * b.halfWidths[i] * scale
		}
		b.formScales, b.points.Data[n*lanes+r] = append(b.formScales, mean), 1
	}
	kernel.AddWithin(b.points.Data[:n*lanes], 10, b.slopes.Data, -1, 1)
}
