package bounds

import (
	"math"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/kernel"
)

// reduction carries rows from an ancestor's columns over to the node's.
type reduction struct {
	kept     []int // the old column of each new one
	products []int // the new columns of the products
	// The units substituted away: their old columns, and each one's value as a slope
	// times a row over the new columns.
	gone       []int
	goneSlopes []float64
	goneSlacks []float64
	goneRows   rowList
	// For each column of the whole system: minus its new column, or 1 plus its place among the gone, or 0.
	places                 []int32
	placedKept, placedGone int
	// The arguments of units that were assumed on a side since the ancestor.
	assumed       layer // but for its rows
	assumedRows   rowList
	assumedSlacks []float64

	current       layer // the layer just substituted
	currentColumn int   // the old column of its first unit
	rowSlacks     []float64
	sources       []int // its rows in the old layer
}

// A rowList holds rows that never get shorter, end to end.
type rowList struct {
	data           []float64
	starts, widths []int
}

func (r *rowList) reset() { r.data, r.starts, r.widths = r.data[:0], r.starts[:0], r.widths[:0] }

func (r *rowList) row(i int) []float64 { return r.data[r.starts[i]:][:r.widths[i]] }

// reserve makes room for so many more numbers, and if it has to move them, for as many as are wanted.
func (r *rowList) reserve(more, wanted int) {
	if len(r.data)+more > cap(r.data) {
		r.data = append(make([]float64, 0, len(r.data)+wanted), r.data...)
	}
}

// add returns the list's own copy of the row.
func (r *rowList) add(row []float64) []float64 {
	r.starts, r.widths, r.data = append(r.starts, len(r.data)), append(r.widths, len(row)), append(r.data, row...)
	return r.data[len(r.data)-len(row):]
}

func (r *reduction) startReduction(inputs int) {
	r.kept, r.placedKept, r.placedGone = r.kept[:0], 0, 0
	for column := range 1 + inputs {
		r.kept = append(r.kept, column)
	}
	r.products, r.gone, r.goneSlopes, r.goneSlacks = r.products[:0], r.gone[:0], r.goneSlopes[:0], r.goneSlacks[:0]
	r.assumed.ids, r.assumed.errors, r.assumedSlacks = r.assumed.ids[:0], r.assumed.errors[:0], r.assumedSlacks[:0]
	r.goneRows.reset()
	r.assumedRows.reset()
}

// substitute rewrites layer k of an ancestor's net, or of the whole system, over the
// new columns, as b.current. It reports false on overflow.
func (b *Bounder) substitute(from *Net, k int) bool {
	l := &b.current
	l.ids, l.errors, l.width = l.ids[:0], l.errors[:0], len(b.kept)
	b.sources, b.rowSlacks = b.sources[:0], b.rowSlacks[:0]
	if from != nil {
		b.substituteReduced(&from.layers[k])
	} else {
		b.substituteWhole(k)
	}
	for i, size := range b.rowSlacks {
		if len(b.gone) > 0 {
			l.errors[i] = (l.errors[i]+b.gamma*size)*inflate + tiny
			size = b.size(l.rows.Row(i))
		}
		if !(size+l.errors[i] < largest) {
			return false
		}
		b.rowSlacks[i] = (l.errors[i]+b.gamma*size)*inflate + tiny
	}
	return true
}

// take lists a row of the old layer, unless it is a proved condition. No unit's row
// may be left out, as its place gives its column.
func (b *Bounder) take(id int32, source int) {
	if side := b.node.Sides[id]; int(id) < len(b.system.Units) || side == Open || side.Assumed() {
		b.current.ids, b.sources = append(b.current.ids, id), append(b.sources, source)
	}
}

func (b *Bounder) substituteReduced(old *layer) {
	l := &b.current
	b.currentColumn = old.width
	for i, id := range old.ids {
		b.take(id, i)
	}
	l.rows.Reset(len(l.ids), kernel.Stride(l.width))
	b.factors.Reshape(len(l.ids), len(b.gone))
	for i, source := range b.sources {
		from := old.rows.Row(source)
		b.rowSlacks = append(b.rowSlacks, b.gatherKept(l.rows.Row(i), from, 0, 0, len(b.kept)))
		l.errors = append(l.errors, old.errors[source]+b.gatherGone(b.factors.Row(i), from, 0, 0, len(b.gone)))
	}
	b.addGone(0, len(b.gone))
}

func (b *Bounder) substituteWhole(k int) {
	f, l := b.system.function, &b.current
	first, end := 0, len(f.Nodes)+len(f.Results)
	if k > 0 {
		first = f.Layers[k-1]
	}
	if k < len(f.Layers) {
		end = f.Layers[k]
	}
	b.currentColumn = 1 + f.Inputs() + first
	b.place(1 + f.Columns())
	sum := func(id int32) *expr.Affine {
		if int(id) < len(f.Nodes) {
			return &f.Nodes[id].Argument
		}
		return &f.Results[int(id)-len(f.Nodes)]
	}
	// The dense rows take the units gone from firstGone to endGone in one product.
	firstGone, endGone, spans := len(b.gone), 0, 0
	for id := int32(first); int(id) < end; id++ {
		b.take(id, 0)
		if from, to := within(b.gone, sum(id)); from < to && sum(id).Index == nil {
			firstGone, endGone, spans = min(firstGone, from), max(endGone, to), spans+to-from
		}
	}
	firstGone = min(firstGone, endGone)
	// That is a waste if each row is short, and they lie far apart.
	scattered := 8*spans < len(l.ids)*(endGone-firstGone)
	if scattered {
		firstGone = endGone
	}
	l.rows.Reset(len(l.ids), kernel.Stride(l.width))
	const layersAhead = 4
	b.goneRows.reserve(len(l.rows.Data), min(layersAhead*len(l.rows.Data), (len(f.Nodes)+len(f.Results)-first)*l.rows.Stride))
	b.factors.Reset(len(l.ids), endGone-firstGone)
	for i, id := range l.ids {
		a, row := sum(id), l.rows.Row(i)
		size, err := b.copyKept(row, a), 0.0
		if from, to := within(b.gone, a); a.Index != nil || scattered {
			err = b.scatterGone(row, a)
		} else if from < to {
			err = b.gatherGone(b.factors.Row(i)[from-firstGone:], a.Weights, 1+a.First, from, to)
		}
		b.rowSlacks, l.errors = append(b.rowSlacks, size), append(l.errors, err)
	}
	b.addGone(firstGone, endGone)
}

// within returns the run of some old columns that lies in a's span.
func within(columns []int, a *expr.Affine) (from, to int) {
	from, _ = slices.BinarySearch(columns, 1+a.First)
	to, _ = slices.BinarySearch(columns, 1+a.End())
	return from, to
}

// copyKept sets row to the part of a that is on kept columns, and returns its size.
func (b *Bounder) copyKept(row []float64, a *expr.Affine) float64 {
	row[0] = a.Bias
	size := math.Abs(a.Bias)
	if a.Index == nil {
		from, to := within(b.kept, a)
		size += b.gatherKept(row, a.Weights, 1+a.First, from, to)
	}
	for k, column := range a.Index {
		if j := -b.places[1+column]; j > 0 {
			row[j] = a.Weights[k]
			size += math.Abs(row[j]) * b.magnitudes[j]
		}
	}
	for _, j := range b.products {
		row[j+1] = row[j]
		size += math.Abs(row[j]) * b.magnitudes[j]
	}
	return size
}

// gatherKept fills the new columns from..to of row, and returns their size. old holds
// the coefficients of the old columns from offset on.
func (b *Bounder) gatherKept(row, old []float64, offset, from, to int) (size float64) {
	kept := b.kept[from:to]
	row, magnitudes := row[from:][:len(kept)], b.magnitudes[from:][:len(kept)]
	for j, column := range kept {
		factor := old[column-offset]
		row[j], size = factor, size+math.Abs(factor)*magnitudes[j]
	}
	return size
}

// gatherGone stores the factors on the gone rows from..to, and returns the error that
// those bring along.
func (b *Bounder) gatherGone(factors, old []float64, offset, from, to int) (err float64) {
	gone := b.gone[from:to]
	factors, slopes, slacks := factors[:len(gone)], b.goneSlopes[from:][:len(gone)], b.goneSlacks[from:][:len(gone)]
	for j, column := range gone {
		factors[j] = old[column-offset] * slopes[j]
		err += math.Abs(factors[j]) * slacks[j]
	}
	return err
}

// scatterGone adds the gone rows that a sum mentions one by one, and returns their error.
func (b *Bounder) scatterGone(row []float64, a *expr.Affine) (err float64) {
	for column, w := range a.Summands() {
		if j := int(b.places[1+column]) - 1; j >= 0 {
			factor, source := w*b.goneSlopes[j], b.goneRows.row(j)
			kernel.AddScaled(row[:len(source)], factor, source)
			err += math.Abs(factor) * b.goneSlacks[j]
		}
	}
	return err
}

// place enters the columns that were kept or have gone since the last call.
func (r *reduction) place(columns int) {
	if r.placedKept == 0 {
		r.places = kernel.Zeros(r.places, columns)
	}
	for ; r.placedKept < len(r.kept); r.placedKept++ {
		r.places[r.kept[r.placedKept]] = -int32(r.placedKept)
	}
	for ; r.placedGone < len(r.gone); r.placedGone++ {
		r.places[r.gone[r.placedGone]] = 1 + int32(r.placedGone)
	}
}

// addGone adds b.factors times the gone rows from first to end. Rows of early layers
// are short, so each run of one width gets its own product.
func (b *Bounder) addGone(first, end int) {
	l, rows := &b.current, &b.goneRows
	for start := first; start < end && len(l.ids) > 0; {
		width := rows.widths[start]
		next, _ := slices.BinarySearch(rows.widths[:end], width+1)
		kernel.MulAdd(l.rows, b.factors.At(0, start-first), kernel.Matrix{Data: rows.data[rows.starts[start]:], Stride: width}, len(l.ids), next-start, width)
		start = next
	}
}

func (b *Bounder) size(row []float64) float64 {
	return kernel.DotAbs(row[:len(b.magnitudes)], b.magnitudes)
}

// eliminate substitutes slope times row i of the current layer into the layers to
// come. It returns its copy of the row.
func (b *Bounder) eliminate(i int, slope, slack float64) []float64 {
	b.gone, b.goneSlopes, b.goneSlacks = append(b.gone, b.currentColumn+i), append(b.goneSlopes, slope), append(b.goneSlacks, slack)
	return b.goneRows.add(b.current.rows.Row(i))
}

// eliminateSide eliminates a kink or a jump whose side is known.
func (b *Bounder) eliminateSide(i int, u *Unit, side Side) {
	if l := &b.current; side.Assumed() {
		b.assumed.ids, b.assumed.errors = append(b.assumed.ids, l.ids[i]), append(b.assumed.errors, l.errors[i])
		b.assumedSlacks = append(b.assumedSlacks, b.rowSlacks[i])
		b.assumedRows.add(l.rows.Row(i))
	}
	switch {
	case side.Passes() && u.Shape == Jump:
		b.eliminateLine(i, band{offset: 1})
	case side.Passes():
		b.eliminate(i, 1, b.rowSlacks[i])
	case u.Slope != 0:
		b.eliminate(i, u.Slope, b.rowSlacks[i])
	}
}

// eliminateLine replaces unit i by the middle of its band, or of the two of a product.
// Their gaps, which include the slacks of their rows, become its error.
func (b *Bounder) eliminateLine(i int, bands ...band) {
	row, slack := b.eliminate(i, 1, 0), tiny
	clear(row)
	for k, band := range bands {
		kernel.AddScaled(row, band.slope, b.current.rows.Row(i+k))
		row[0] += band.offset
		slack += band.offsetGap + b.gamma*math.Abs(band.offset)
	}
	b.goneSlacks[len(b.gone)-1] = slack * inflate
}

// appendAssumedUnits makes conditions of the newly assumed units.
func (b *Bounder) appendAssumedUnits() {
	l := &b.current
	l.ids, l.errors = append(l.ids, b.assumed.ids...), append(l.errors, b.assumed.errors...)
	b.rowSlacks = append(b.rowSlacks, b.assumedSlacks...)
	for i := range b.assumed.ids {
		end := len(l.rows.Data)
		l.rows.Data = slices.Grow(l.rows.Data, l.rows.Stride)[:end+l.rows.Stride]
		clear(l.rows.Data[end+copy(l.rows.Data[end:], b.assumedRows.row(i)):])
	}
}
