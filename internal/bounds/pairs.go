package bounds

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/interval"
	"eqtree/internal/unit"
)

// Two runs, or a network and a copy of it, have units f(z) and f(z') whose arguments differ
// little. The lines of each are as loose as its range is wide, so they cannot show that the
// two nearly cancel. But f(z') - f(z) = k·δ, for δ = z' - z and some k between f's least and
// largest slope, and that has lines in δ which are as tight as δ is small. So δ is bounded
// like any argument, and what a sum has of f(z') - f(z) gives way to those lines. This is the
// idea of ReluDiff and NeuroDiff, in back-substitution.

// Pair declares two units to be counterparts. It ignores those that bounds cannot pair.
func (s *System) Pair(first, second int) {
	first, second = min(first, second), max(first, second)
	a, b := &s.Units[first], &s.Units[second]
	if first != second && a.Kind == b.Kind && !a.paired && !b.paired && (a.Shape == Kink && !a.Passive() || a.Shape == Curve && !a.square) {
		a.paired, b.paired, b.twin, s.paired = true, true, int32(second-first), true
	}
}

// A pair is two open units of one layer, with the band of the second's value less the first's.
type pair struct {
	first, second int
	band
	gap    float64
	slopes interval.Interval
	size   float64 // of δ
}

// A difference is δ for two rows of the current layer.
type difference struct {
	first, second int
	interval.Interval
}

// listDifferences appends two rows to b.work for each pair of open units, after so many.
func (b *Bounder) listDifferences(rows int) int {
	l := &b.current
	b.differences = b.differences[:0]
	for j := 0; b.system.paired && j < len(l.ids); j++ {
		id := l.ids[j]
		first := id - b.system.Units[id].twin
		if i, found := slices.BinarySearch(l.ids[:j], first); found && b.node.Sides[id] == Open && b.node.Sides[first] == Open {
			row := b.work.Row(2 * rows)
			floats.SubTo(row, l.rows.Row(j), l.rows.Row(i))
			bothSigns(b.work, rows, row, b.rowSlacks[i]+b.rowSlacks[j])
			b.differences, rows = append(b.differences, difference{first: i, second: j}), rows+1
		}
	}
	return rows
}

// boundDifferences reads the rows that listDifferences made, once they are over the inputs.
func (b *Bounder) boundDifferences(rows int) {
	for k := range b.differences {
		above, below := b.work.Row(2*(rows+k)), b.work.Row(2*(rows+k)+1)
		d := interval.Interval{Lower: -b.maximum(below), Upper: b.maximum(above)}
		if b.node.Cut != nil {
			d = d.Meet(interval.Interval{Lower: -b.maximumUnderCut(below), Upper: b.maximumUnderCut(above)})
		}
		b.differences[k].Interval = d
	}
}

// keepPairs gives a band to each pair that stays open, if that is tighter than their own.
// The layer's open units start at first.
func (b *Bounder) keepPairs(first int) {
	open := func(row int) (int, bool) {
		u, found := slices.BinarySearchFunc(b.ranges[first:], b.current.ids[row], func(r Range, id int32) int { return int(r.Unit - id) })
		return first + u, found
	}
	for _, d := range b.differences {
		u, firstOpen := open(d.first)
		v, secondOpen := open(d.second)
		if !firstOpen || !secondOpen || !(d.Lower < d.Upper && d.Magnitude() < largest) {
			continue
		}
		x, y := b.ranges[u], b.ranges[v]
		slopes := b.unit(u).Kind.Derivative(interval.Interval{Lower: min(x.Lower, y.Lower), Upper: max(x.Upper, y.Upper)})
		if !(slopes.Magnitude()*d.Magnitude() < largest) {
			continue
		}
		lines := productLines(slopes, d.Interval)
		band := b.newBand(&lines, b.slacks[u]+b.slacks[v])
		if gap := band.gapAt(d.Middle()); gap < b.bands[u].gapAt(x.Middle())+b.bands[v].gapAt(y.Middle()) {
			b.pairs = append(b.pairs, pair{u, v, band, gap, slopes, d.Magnitude()})
		}
	}
}

// productLines bounds k·δ by lines in δ. Its largest value is convex in δ, and its least concave.
func productLines(k, d interval.Interval) (lines unit.Relaxation) {
	above := func(k interval.Interval) unit.Line {
		top := func(x float64) float64 { return max(k.Lower*x, k.Upper*x) }
		slope := k.Clamp((top(d.Upper) - top(d.Lower)) / (d.Upper - d.Lower))
		rest := max((k.Lower-slope)*d.Lower, (k.Upper-slope)*d.Upper, (k.Lower-slope)*d.Upper, (k.Upper-slope)*d.Lower)
		return unit.Line{Slope: slope, Intercept: rest + rounding*2*k.Magnitude()*d.Magnitude() + tiny}
	}
	below := above(interval.Interval{Lower: -k.Upper, Upper: -k.Lower})
	return unit.Relaxation{Above: above(k), Below: unit.Line{Slope: -below.Slope, Intercept: -below.Intercept}}
}

// gapAt returns half the distance between the two lines.
func (b band) gapAt(z float64) float64 { return b.slopeGap*z + b.offsetGap }

// pairsOf returns the pairs of a layer of the net.
func (e *enclosure) pairsOf(l *layer) []pair {
	from := func(u int) int {
		return sort.Search(len(e.pairs), func(i int) bool { return e.pairs[i].second >= u })
	}
	first := l.width - e.column(0)
	return e.pairs[from(first):from(first+len(l.ids))]
}

// takeCommon takes out of a sum the multiple of each pair's difference that it has, and
// stores those multiples. It returns what their bands add to the sum's constant.
func (e *enclosure) takeCommon(sum []float64, pairs []pair, common []float64) (offset float64) {
	units := sum[e.column(0):]
	for k := range pairs {
		p := &pairs[k]
		a, b := units[p.first], units[p.second]
		c := max(min(b, -a), min(max(b, -a), 0)) // the median of b, -a and 0, without a branch
		units[p.first], units[p.second] = a+c, b-c
		offset += c*p.offset + math.Abs(c)*p.offsetGap
		common[k] = c
	}
	return offset
}

// passCommon adds the slopes of those bands to the factors on the arguments, which
// start with that of open unit first.
func passCommon(factors []float64, first int, pairs []pair, common []float64) {
	for k := range pairs {
		p := &pairs[k]
		factor := common[k]*p.slope + math.Abs(common[k])*p.slopeGap
		factors[p.first-first] -= factor
		factors[p.second-first] += factor
	}
}

// UsesPairs reports whether some open units have been bounded as pairs.
func (o *Optimizer) UsesPairs() bool { return len(o.pairs) > 0 }
