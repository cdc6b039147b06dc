package bounds

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/interval"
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
	Crowded          // too many units are open; nothing more is known
)

// An enclosure is what bounding finds out about a node.
type enclosure struct {
	system *System
	stop   func() bool
	node   *Node
	net    *Net
	gamma  float64

	// For each column of net:
	values     []interval.Interval
	magnitudes []float64
	// For each open unit of net:
	ranges     []Range
	bands      []band
	slacks     []float64
	doubts     []float64 // the part of its band's gap that no split removes
	pull       []float64 // how much each input moves it; Inputs entries a unit
	quadratics quadratics
	pairs      []pair // ascending by their second units
	// For each condition of net:
	conditionSlacks []float64
	forms           kernel.Matrix // linear bounds over the inputs on it, then on its negation
	peaks           []float64     // the maximum of each form
	tops            []float64     // the same, or less where the units' values show it
}

func (e *enclosure) unit(u int) *Unit { return &e.system.Units[e.ranges[u].Unit] }

// column returns the column of open unit u.
func (e *enclosure) column(u int) int { return 1 + e.system.Inputs + u }

// A Bounder is one worker's scratch space. After Bound, it and the helpers that were
// made from it speak of that node.
type Bounder struct {
	enclosure
	reduction
	splitter
	lines kernel.Lines // the bands again, for the kernel
	// For each column, if the system is curved: its values again.
	centres, radii    []float64
	work, factors     kernel.Matrix
	inherited         []Range // of the units still to come
	cutPeak, cutSlack float64
	items             []item
	differences       []difference
	common            []float64
	feeders           []int // the open units that feed a network
}

// NewBounder returns a bounder that cuts long work short once stop reports true.
func NewBounder(s *System, stop func() bool) *Bounder {
	return &Bounder{enclosure: enclosure{system: s, stop: stop}}
}

// Ranges returns the ranges of the open units. It is valid until the next Bound.
func (b *Bounder) Ranges() []Range { return b.ranges }

// Bound reduces from, the net of any ancestor of the node or nil for the whole system,
// into the node's own net. It records in node.Sides each side that it proves.
func (b *Bounder) Bound(node *Node, from, into *Net) Outcome {
	return b.BoundUpTo(math.MaxInt, node, from, into)
}

// BoundUpTo is Bound, but gives up once more than so many units are open.
func (b *Bounder) BoundUpTo(mostOpen int, node *Node, from, into *Net) Outcome {
	columns, layers := 1+b.system.function.Columns(), len(b.system.function.Layers)
	if from != nil {
		columns, layers = from.conditions().width, len(from.hidden())
	}
	if outcome := b.start(node, into, columns); outcome != Bounded {
		return outcome
	}
	for k := range layers {
		if !b.substitute(from, k) || len(b.magnitudes) > 256 && b.stop() {
			return Overflow
		}
		if outcome := b.boundUnits(); outcome != Bounded {
			return outcome
		}
		if len(b.ranges) > mostOpen {
			return Crowded
		}
	}
	if !b.substitute(from, layers) {
		return Overflow
	}
	return b.boundConditions()
}

func (b *Bounder) start(node *Node, into *Net, columns int) Outcome {
	b.node, b.net, b.inherited = node, into, node.Ranges
	into.layers = into.layers[:0]
	b.gamma = float64(columns+len(node.Sides)+8) * 0x1p-51
	b.ranges, b.bands, b.slacks, b.doubts, b.pull = b.ranges[:0], b.bands[:0], b.slacks[:0], b.doubts[:0], b.pull[:0]
	b.lines = kernel.Lines{Slope: b.lines.Slope[:0], SlopeGap: b.lines.SlopeGap[:0], Offset: b.lines.Offset[:0], OffsetGap: b.lines.OffsetGap[:0]}
	b.centres, b.radii, b.pairs, b.feeders = b.centres[:0], b.radii[:0], b.pairs[:0], b.feeders[:0]
	b.quadratics.list, b.quadratics.deviations.Data = b.quadratics.list[:0], b.quadratics.deviations.Data[:0]
	b.values, b.magnitudes = append(b.values[:0], interval.Point(1)), append(b.magnitudes[:0], 1)
	for i := range node.Box.Lower {
		b.values, b.magnitudes = append(b.values, node.Box.At(i)), append(b.magnitudes, node.Box.At(i).Magnitude())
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
	b.loadSplits()
	b.startReduction(b.system.Inputs)
	return Bounded
}

// boundConditions bounds the conditions, and keeps those that are not proved.
func (b *Bounder) boundConditions() Outcome {
	b.appendAssumedUnits()
	sides, l := b.node.Sides, &b.current
	b.work.Reshape(2*len(l.ids), l.rows.Stride)
	for i := range l.ids {
		bothSigns(b.work, i, l.rows.Row(i), b.rowSlacks[i])
	}
	if !b.backSubstitute(b.net.layers, 2*len(l.ids), 0) {
		return Overflow
	}
	kept := b.net.push(l.width, len(l.ids))
	b.forms.Reset(2*len(l.ids), 1+b.system.Inputs)
	b.conditionSlacks, b.peaks, b.tops = b.conditionSlacks[:0], b.peaks[:0], b.tops[:0]
	for i, id := range l.ids {
		above, below := b.work.Row(2*i), b.work.Row(2*i+1)
		b.joinQuadratics(above)
		b.joinQuadratics(below)
		peak, depth := b.maximum(above), b.maximum(below)
		top, bottom := peak, depth
		if b.system.Curved {
			values := b.sumOfValues(i)
			top, bottom = min(peak, values.Upper), min(depth, -values.Lower)
		}
		switch side := sides[id]; {
		case !(math.Abs(peak) < largest && math.Abs(depth) < largest):
			return Overflow
		case top < 0 && side == AssumedAbove || bottom < 0 && side == AssumedBelow:
			return Empty
		case top < 0 && !b.system.Watched:
			sides[id] = Below
		case bottom < 0 && !b.system.Watched:
			sides[id] = Above
		default:
			copy(b.forms.Row(len(b.peaks)), above)
			copy(b.forms.Row(len(b.peaks)+1), below)
			b.peaks, b.tops = append(b.peaks, peak, depth), append(b.tops, top, bottom)
			b.conditionSlacks = append(b.conditionSlacks, b.rowSlacks[i])
			kept.append(id, l.rows.Row(i), l.errors[i])
		}
	}
	return Bounded
}

// bothSigns sets rows 2i and 2i+1 of m to upper bounds on row and its negation.
func bothSigns(m kernel.Matrix, i int, row []float64, slack float64) {
	above, below := m.Row(2*i), m.Row(2*i+1)
	copy(above, row)
	floats.ScaleTo(below, -1, row)
	above[0] += slack
	below[0] += slack
}

// backSubstitute replaces the first rows of b.work by upper bounds over the inputs,
// as CROWN and DeepPoly do: from the last layer down, a unit gives way to the
// line above or below it, by the sign of its coefficient.
// The rows from firstPaired on use the pairs. It reports false if told to stop.
func (b *Bounder) backSubstitute(layers []layer, rows, firstPaired int) bool {
	const longProduct = 1 << 22
	m := b.work
	for k := len(layers) - 1; k >= 0 && rows > 0; k-- {
		l := &layers[k]
		if rows*len(l.rows.Data) > longProduct && b.stop() {
			return false
		}
		b.factors.Reshape(rows, len(l.ids))
		pairs, first := b.pairsOf(l), l.width-b.column(0)
		b.common = kernel.Zeros(b.common, len(pairs))
		for r := range rows {
			row := m.Row(r)
			if len(pairs) > 0 && r >= firstPaired {
				row[0] += b.takeCommon(row, pairs, b.common)
			}
			row[0] += b.lines.Substitute(b.factors.Row(r), row[l.width:][:len(l.ids)], first)
			if len(pairs) > 0 && r >= firstPaired {
				passCommon(b.factors.Row(r), first, pairs, b.common)
			}
		}
		kernel.MulAdd(m, b.factors, l.rows, rows, len(l.ids), l.rows.Stride)
	}
	return true
}

// CeilingOn bounds condition k of a watched system, or its negation, on a part of the node's box.
func (b *Bounder) CeilingOn(part Box, k int, negated bool) float64 {
	row := 2 * k
	if negated {
		row++
	}
	return min(part.maximum(b.forms.Row(row)), b.tops[row])
}

// maximum returns the largest value over the box of a form over the inputs.
func (e *enclosure) maximum(form []float64) float64 { return e.node.Box.maximum(form) }

func (b *Box) maximum(form []float64) float64 {
	lower := b.Lower
	upper, coefficients := b.Upper[:len(lower)], form[1:][:len(lower)]
	sum := form[0]
	for i, c := range coefficients {
		sum += max(c*lower[i], c*upper[i])
	}
	return sum
}
