package bounds

import (
	"math"

	"eqtree/internal/kernel"
)

// Rounding errors are bounded row by row. A row's size is Σ|coefficient|·|column|
// at most, over the box. Whatever is done with a multiple a of the row (summing it
// with others, then evaluating the sum over the box) takes fewer than 4·columns
// roundings of 2^-53 each, fused or not, and so errs by at most |a|·gamma·size.
// Together with the row's inherited error, that is its slack.
const (
	// inflate covers the rounding in computing an error bound itself.
	inflate = 1 + 0x1p-20
	// No column or size may pass largest. Then underflow, which loses
	// 2^-1074 an operation, costs less than tiny in all.
	largest = 0x1p300
	tiny    = 0x1p-400
)

// Outcome is the result of bounding a node.
type Outcome int

// The outcomes.
const (
	Bounded  Outcome = iota
	Empty            // no point of the box meets the assumed sides
	Overflow         // the numbers are too large; nothing more is known
)

// A Node is a part of the search space.
type Node struct {
	Box    Box
	Sides  []Side
	Ranges []Range   // ascending by unit; that of a tanh unit is also a constraint
	Cut    []float64 // nil, or a form over the inputs that is not negative at any solution
}

// A Bounder is one worker's scratch space. After Bound, its other methods speak
// of that node.
type Bounder struct {
	circuit *Circuit
	stop    func() bool
	node    *Node
	net     *Net
	gamma   float64

	// For each column of net:
	magnitudes []float64
	// For each open unit of net:
	ranges []Range
	bands  []band
	slacks []float64
	pull   []float64 // how much each input moves it; Inputs entries a unit
	// For each condition of net:
	conditionSlacks []float64
	forms           kernel.Matrix // linear bounds over the inputs on it, then on its negation
	peaks           []float64     // the maximum of each form

	cutPeak, cutSlack float64
	items             []item

	reduction
	work, factors kernel.Matrix
	dual
	program
	climber
}

// NewBounder returns a bounder that cuts long work short once stop reports true.
func NewBounder(c *Circuit, stop func() bool) *Bounder { return &Bounder{circuit: c, stop: stop} }

// Ranges returns the ranges of the open units. It is valid until the next Bound.
func (b *Bounder) Ranges() []Range { return b.ranges }

// Bound reduces from, the net of any ancestor of the node, into the node's own
// net. It records in node.Sides each side that it proves.
func (b *Bounder) Bound(node *Node, from, into *Net) Outcome {
	b.node, b.net = node, into
	into.layers = into.layers[:0]
	b.gamma = float64(from.conditions().width+len(node.Sides)+8) * 0x1p-51
	b.ranges, b.bands, b.slacks, b.pull = b.ranges[:0], b.bands[:0], b.slacks[:0], b.pull[:0]
	b.magnitudes = append(b.magnitudes[:0], 1)
	for i, lower := range node.Box.Lower {
		b.magnitudes = append(b.magnitudes, max(-lower, node.Box.Upper[i]))
		if !(b.magnitudes[1+i] < largest) {
			return Overflow
		}
	}
	if node.Cut != nil {
		b.cutPeak, b.cutSlack = b.maximum(node.Cut), b.gamma*b.size(node.Cut)*inflate+tiny
		if b.cutPeak+b.cutSlack < 0 {
			return Empty
		}
	}
	b.startReduction(b.circuit.Inputs, from)
	inherited := node.Ranges
	for k := range from.hidden() {
		if !b.substitute(&from.layers[k]) || len(b.magnitudes) > 256 && b.stop() {
			return Overflow
		}
		if outcome := b.boundUnits(&inherited); outcome != Bounded {
			return outcome
		}
	}
	if !b.substitute(from.conditions()) {
		return Overflow
	}
	return b.boundConditions()
}

// boundUnits bounds the open units of the layer just substituted, and sorts all
// its units into those that stay and those that are eliminated.
func (b *Bounder) boundUnits(inherited *[]Range) Outcome {
	sides, l := b.node.Sides, &b.current
	open := 0
	b.work.Reshape(2*len(l.ids), l.rows.Stride)
	for i, id := range l.ids {
		if sides[id] == Open {
			bothSigns(b.work, open, l.rows.Row(i), b.rowSlacks[i])
			open++
		}
	}
	b.backSubstitute(b.work, 2*open, b.net.layers)
	kept := b.net.push(l.width, open)
	open = 0
	for i, id := range l.ids {
		unit := b.circuit.Units[id]
		if sides[id] == Open {
			above, below := b.work.Row(2*open), b.work.Row(2*open+1)
			open++
			r := Range{id, -b.maximum(below), b.maximum(above)}
			if !((1+math.Abs(unit.Slope))*r.magnitude() < largest) {
				return Overflow
			}
			if r = intersect(r, inherited); b.node.Cut != nil && !unit.Tanh && r.Lower < 0 && 0 < r.Upper {
				r.Lower, r.Upper = max(r.Lower, -b.maximumUnderCut(below)), min(r.Upper, b.maximumUnderCut(above))
			}
			switch {
			case r.Lower > r.Upper:
				return Empty
			case !unit.Tanh && r.Upper <= 0:
				sides[id] = Below
			case !unit.Tanh && r.Lower >= 0:
				sides[id] = Above
			default:
				kept.append(id, l.rows.Row(i), l.errors[i])
				b.keep(i, r, above, below)
				continue
			}
		}
		b.eliminate(i, unit, sides[id])
	}
	if len(kept.ids) == 0 {
		b.net.layers = b.net.hidden()
	}
	return Bounded
}

// intersect narrows r by the unit's inherited range, and advances past that.
func intersect(r Range, inherited *[]Range) Range {
	rest := *inherited
	for len(rest) > 0 && rest[0].Unit < r.Unit {
		rest = rest[1:]
	}
	if len(rest) > 0 && rest[0].Unit == r.Unit {
		r.Lower, r.Upper = max(r.Lower, rest[0].Lower), min(r.Upper, rest[0].Upper)
	}
	*inherited = rest
	return r
}

// keep gives row i of the current layer a column.
func (b *Bounder) keep(i int, r Range, above, below []float64) {
	unit := b.circuit.Units[r.Unit]
	lower, upper := unit.values(r)
	b.kept = append(b.kept, b.currentColumn+i)
	b.magnitudes = append(b.magnitudes, max(-lower, upper)*inflate+tiny)
	b.ranges = append(b.ranges, r)
	b.slacks = append(b.slacks, b.rowSlacks[i])
	b.bands = append(b.bands, newBand(unit, r, b.rowSlacks[i], b.gamma))
	for j := 1; j <= b.circuit.Inputs; j++ {
		b.pull = append(b.pull, math.Abs(above[j])+math.Abs(below[j]))
	}
}

// boundConditions bounds the conditions, and keeps those that are not proved.
func (b *Bounder) boundConditions() Outcome {
	b.appendAssumedUnits()
	sides, l := b.node.Sides, &b.current
	b.work.Reshape(2*len(l.ids), l.rows.Stride)
	for i := range l.ids {
		bothSigns(b.work, i, l.rows.Row(i), b.rowSlacks[i])
	}
	b.backSubstitute(b.work, 2*len(l.ids), b.net.layers)
	kept := b.net.push(l.width, len(l.ids))
	b.forms.Reset(2*len(l.ids), 1+b.circuit.Inputs)
	b.conditionSlacks, b.peaks = b.conditionSlacks[:0], b.peaks[:0]
	for i, id := range l.ids {
		above, below := b.work.Row(2*i), b.work.Row(2*i+1)
		peak, depth := b.maximum(above), b.maximum(below)
		switch side := sides[id]; {
		case !(math.Abs(peak) < largest && math.Abs(depth) < largest):
			return Overflow
		case peak < 0 && side == AssumedAbove || depth < 0 && side == AssumedBelow:
			return Empty
		case peak < 0:
			sides[id] = Below
		case depth < 0:
			sides[id] = Above
		default:
			copy(b.forms.Row(len(b.peaks)), above)
			copy(b.forms.Row(len(b.peaks)+1), below)
			b.peaks = append(b.peaks, peak, depth)
			b.conditionSlacks = append(b.conditionSlacks, b.rowSlacks[i])
			kept.append(id, l.rows.Row(i), l.errors[i])
		}
	}
	return Bounded
}

// bothSigns sets rows 2i and 2i+1 of m to upper bounds on row and its negation.
func bothSigns(m kernel.Matrix, i int, row []float64, slack float64) {
	above, below := m.Row(2 * i)[:len(row)], m.Row(2*i + 1)[:len(row)]
	for j, v := range row {
		above[j], below[j] = v, -v
	}
	above[0] += slack
	below[0] += slack
}

// backSubstitute replaces each row of m by an upper bound over the inputs alone,
// as CROWN and DeepPoly do: from the last layer down, a unit gives way to the
// line above or below it, by the sign of its coefficient.
func (b *Bounder) backSubstitute(m kernel.Matrix, rows int, layers []layer) {
	for k := len(layers) - 1; k >= 0 && rows > 0; k-- {
		l := &layers[k]
		bands := b.bands[l.width-1-b.circuit.Inputs:][:len(l.ids)]
		b.factors.Reshape(rows, len(bands))
		for r := range rows {
			row := m.Row(r)
			coefficients, factors := row[l.width:][:len(bands)], b.factors.Row(r)[:len(bands)]
			offset := 0.0
			for i := range bands {
				a, band := coefficients[i], &bands[i]
				size := math.Abs(a)
				factors[i] = a*band.slope + size*band.slopeGap
				offset += a*band.offset + size*band.offsetGap
			}
			row[0] += offset
		}
		kernel.MulAdd(m, b.factors, l.rows, rows, len(bands), l.rows.Stride)
	}
}

// maximum returns the largest value over the box of a form over the inputs.
func (b *Bounder) maximum(form []float64) float64 {
	lower := b.node.Box.Lower
	upper, coefficients := b.node.Box.Upper[:len(lower)], form[1:][:len(lower)]
	sum := form[0]
	for i, c := range coefficients {
		sum += max(c*lower[i], c*upper[i])
	}
	return sum
}
