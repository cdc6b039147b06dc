package bounds

import (
	"math"
	"slices"

	"eqtree/internal/kernel"
)

// reduction carries rows from an ancestor's columns over to the node's.
type reduction struct {
	kept []int // the old column of each new one
	// The units substituted away: their old columns and slopes, and their
	// pre-activations over the new columns.
	gone       []int
	goneSlopes []float64
	goneSlacks []float64
	goneWidths []int
	goneRows   kernel.Matrix
	// The pre-activations of units that were assumed on a side since the ancestor.
	assumed       layer
	assumedSlacks []float64

	current       layer // the layer just substituted
	currentColumn int   // the old column of its first unit
	rowSlacks     []float64
	sources       []int // its rows in the old layer
}

func (r *reduction) startReduction(inputs int, from *Net) {
	r.kept = r.kept[:0]
	for column := range 1 + inputs {
		r.kept = append(r.kept, column)
	}
	r.gone, r.goneSlopes, r.goneSlacks, r.goneWidths = r.gone[:0], r.goneSlopes[:0], r.goneSlacks[:0], r.goneWidths[:0]
	stride := from.conditions().rows.Stride
	r.goneRows = kernel.Matrix{Data: r.goneRows.Data[:0], Stride: stride}
	r.assumed = layer{ids: r.assumed.ids[:0], errors: r.assumed.errors[:0], rows: kernel.Matrix{Data: r.assumed.rows.Data[:0], Stride: stride}}
	r.assumedSlacks = r.assumedSlacks[:0]
}

// appendRow adds a row to m, cut or padded to its stride.
func appendRow(m *kernel.Matrix, row []float64) {
	end := len(m.Data)
	m.Data = slices.Grow(m.Data, m.Stride)[:end+m.Stride]
	clear(m.Data[end+copy(m.Data[end:], row):])
}

// substitute rewrites an old layer over the new columns, as b.current. It
// reports false on overflow.
func (b *Bounder) substitute(old *layer) bool {
	l := &b.current
	l.ids, l.errors, l.width = l.ids[:0], l.errors[:0], len(b.kept)
	b.currentColumn, b.sources, b.rowSlacks = old.width, b.sources[:0], b.rowSlacks[:0]
	for i, id := range old.ids {
		// Only a condition's row may be left out: a unit's place gives its column.
		if side := b.node.Sides[id]; int(id) < len(b.circuit.Units) || side == Open || side.Assumed() {
			l.ids, b.sources = append(l.ids, id), append(b.sources, i)
		}
	}
	skipped, _ := slices.BinarySearch(b.gone, old.first)
	gone := b.gone[skipped:]
	slopes, slacks := b.goneSlopes[skipped:][:len(gone)], b.goneSlacks[skipped:][:len(gone)]
	l.rows.Reset(len(l.ids), kernel.Stride(l.width))
	b.factors.Reshape(len(l.ids), len(gone))
	for i, source := range b.sources {
		from, factors := old.rows.Row(source), b.factors.Row(i)[:len(gone)]
		row, magnitudes := l.rows.Row(i)[:len(b.kept)], b.magnitudes[:len(b.kept)]
		size, err := 0.0, old.errors[source]
		for j, column := range b.kept {
			row[j] = from[column]
			size += math.Abs(row[j]) * magnitudes[j]
		}
		for j, column := range gone {
			factors[j] = from[column] * slopes[j]
			err += math.Abs(factors[j]) * slacks[j]
		}
		if len(gone) > 0 {
			err = (err+b.gamma*size)*inflate + tiny
		}
		l.errors, b.rowSlacks = append(l.errors, err), append(b.rowSlacks, size)
	}
	// Rows of early layers are short, so each run of one width gets its own product.
	for start, widths := 0, b.goneWidths[skipped:]; start < len(gone) && len(l.ids) > 0; {
		end, _ := slices.BinarySearch(widths, widths[start]+1)
		kernel.MulAdd(l.rows, b.factors.At(0, start), b.goneRows.At(skipped+start, 0), len(l.ids), end-start, widths[start])
		start = end
	}
	for i, size := range b.rowSlacks {
		if len(gone) > 0 {
			size = b.size(l.rows.Row(i))
		}
		if !(size+l.errors[i] < largest) {
			return false
		}
		b.rowSlacks[i] = (l.errors[i]+b.gamma*size)*inflate + tiny
	}
	return true
}

func (b *Bounder) size(row []float64) float64 {
	sum := 0.0
	for j, v := range row[:len(b.magnitudes)] {
		sum += math.Abs(v) * b.magnitudes[j]
	}
	return sum
}

// eliminate substitutes row i of the current layer into the layers to come.
func (b *Bounder) eliminate(i int, unit Unit, side Side) {
	l := &b.current
	if side.Assumed() {
		b.assumed.ids, b.assumed.errors = append(b.assumed.ids, l.ids[i]), append(b.assumed.errors, l.errors[i])
		b.assumedSlacks = append(b.assumedSlacks, b.rowSlacks[i])
		appendRow(&b.assumed.rows, l.rows.Row(i))
	}
	slope := unit.Slope
	if side.Passes() {
		slope = 1
	}
	if slope != 0 {
		b.gone, b.goneSlopes = append(b.gone, b.currentColumn+i), append(b.goneSlopes, slope)
		b.goneSlacks, b.goneWidths = append(b.goneSlacks, b.rowSlacks[i]), append(b.goneWidths, l.rows.Stride)
		appendRow(&b.goneRows, l.rows.Row(i))
	}
}

// appendAssumedUnits makes conditions of the newly assumed units.
func (b *Bounder) appendAssumedUnits() {
	l := &b.current
	l.ids, l.errors = append(l.ids, b.assumed.ids...), append(l.errors, b.assumed.errors...)
	b.rowSlacks = append(b.rowSlacks, b.assumedSlacks...)
	for i := range b.assumed.ids {
		appendRow(&l.rows, b.assumed.rows.Row(i))
	}
}
