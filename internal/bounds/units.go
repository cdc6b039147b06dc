package bounds

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/interval"
	"eqtree/internal/kernel"
	"eqtree/internal/unit"
)

// An argument is a row of the current layer, with its linear bounds over the inputs.
type argument struct {
	row          int
	above, below []float64
	// The same with multiples of the node's splits, if it has any.
	narrowedAbove, narrowedBelow []float64
	own                          interval.Interval // what those give, without the node's constraints
	Range
}

// boundUnits bounds the open units of the layer just substituted, and sorts all
// its units into those that stay and those that are eliminated.
func (b *Bounder) boundUnits() Outcome {
	sides, l := b.node.Sides, &b.current
	open := 0
	b.work.Reshape(3*len(l.ids), l.rows.Stride)
	for i, id := range l.ids {
		if sides[id] == Open {
			bothSigns(b.work, open, l.rows.Row(i), b.rowSlacks[i])
			open++
		}
	}
	rows, firstPaired := b.listDifferences(open), 0
	if rows > open { // the units of a layer with pairs each belong to one run
		firstPaired = 2 * open
	}
	if !b.backSubstitute(b.net.layers, 2*rows, firstPaired) {
		return Overflow
	}
	b.boundDifferences(open)
	narrowed := b.work
	if b.splitCount > 0 && open > 0 {
		b.applySplits(2 * open)
		narrowed = b.narrowed
	}
	kept := b.net.push(l.width, open)
	open = 0
	var x, z argument // x is the first half of a product
	for i, id := range l.ids {
		u := &b.system.Units[id]
		if sides[id] != Open {
			b.eliminateSide(i, u, sides[id])
			continue
		}
		z.row, z.Unit, z.above, z.below = i, id, b.work.Row(2*open), b.work.Row(2*open+1)
		z.narrowedAbove, z.narrowedBelow = narrowed.Row(2*open), narrowed.Row(2*open+1)
		open++
		if outcome := b.boundArgument(&z, u); outcome != Bounded {
			return outcome
		}
		moderate := true
		switch u.Shape {
		case Kink, Jump:
			b.placeSided(&z, u)
		case Curve:
			moderate = b.placeCurve(&z, u)
		case Product:
			x = z
		case Factor:
			moderate = b.placeProduct(&x, &z)
		}
		if !moderate {
			return Overflow
		}
	}
	if b.keepPairs(len(b.ranges) - len(kept.ids)); len(kept.ids) == 0 {
		b.net.layers = b.net.hidden()
	}
	return Bounded
}

func (b *Bounder) boundArgument(z *argument, u *Unit) Outcome {
	z.own = interval.Interval{Lower: -b.maximum(z.below), Upper: b.maximum(z.above)}
	if !((1+math.Abs(u.Slope))*z.own.Magnitude() < largest) {
		return Overflow
	}
	// Lines know nothing of saturation, or that a square is not negative.
	if b.system.Curved {
		z.own = z.own.Meet(b.sumOfValues(z.row))
	}
	if u.rightOnly {
		z.own.Lower = max(z.own.Lower, 0)
	}
	z.Interval, z.Split = z.own, false
	for len(b.inherited) > 0 && b.inherited[0].Unit < z.Unit {
		b.inherited = b.inherited[1:]
	}
	if len(b.inherited) > 0 && b.inherited[0].Unit == z.Unit {
		z.Interval, z.Split = z.Meet(b.inherited[0].Interval), b.inherited[0].Split
	}
	if !u.Final && (!u.HasSides() || z.Lower < 0 && 0 < z.Upper) {
		z.Lower, z.Upper = max(z.Lower, -b.maximumAtSolutions(z.narrowedBelow)), min(z.Upper, b.maximumAtSolutions(z.narrowedAbove))
	}
	if z.Lower > z.Upper {
		return Empty
	}
	return Bounded
}

// sumOfValues encloses row i of the current layer by the values of its columns.
func (b *Bounder) sumOfValues(i int) interval.Interval {
	row := b.current.rows.Row(i)[:b.current.width]
	for _, values := range b.values[len(b.centres):len(row)] {
		centre, radius := values.Ball()
		b.centres, b.radii = append(b.centres, centre), append(b.radii, radius)
	}
	centre, radius := floats.Dot(row, b.centres), kernel.DotAbs(row, b.radii)+b.rowSlacks[i]
	return interval.Interval{Lower: centre - radius, Upper: centre + radius}
}

// A width of so many times a row's slack is as good as none.
const sliver = 8

// coarsen reports whether a nearly linear unit may be eliminated.
func (b *Bounder) coarsen() bool {
	b.node.Coarse = !b.node.Fine
	return b.node.Coarse
}

// sliverBand follows the longer piece of a hinge.
func (b *Bounder) sliverBand(z *argument, u *Unit) band {
	_, slope := u.Kind.Estimate(z.Lower + z.Upper)
	return band{slope: slope, offsetGap: math.Abs(1-u.Slope)*min(-z.Lower, z.Upper) + math.Abs(slope)*b.rowSlacks[z.row]}
}

func (b *Bounder) placeSided(z *argument, u *Unit) {
	side := &b.node.Sides[z.Unit]
	switch {
	case z.Upper <= 0:
		*side = Below
	case z.Lower > 0 || z.Lower == 0 && u.Shape == Kink:
		*side = Above
	case u.Shape == Kink && min(-z.Lower, z.Upper) <= sliver*b.rowSlacks[z.row] && b.coarsen():
		b.eliminateLine(z.row, b.sliverBand(z, u))
		return
	default:
		lines := u.Kind.Relax(z.Interval)
		b.keep(z, b.newBand(&lines, b.rowSlacks[z.row]), lines.Values, 0)
		return
	}
	b.eliminateSide(z.row, u, *side)
}

// placeCurve reports false if the curve's values are too large.
func (b *Bounder) placeCurve(z *argument, u *Unit) bool {
	lines := u.Kind.Relax(z.Interval)
	band := b.newBand(&lines, b.rowSlacks[z.row])
	size := lines.Values.Magnitude() + (math.Abs(band.slope)+math.Abs(band.slopeGap))*z.Magnitude()
	if !(size+math.Abs(band.offset)+band.offsetGap < largest) {
		return false
	}
	// A range that a split has narrowed is a constraint, and must stay.
	if !u.Final && isStraight(&lines, b.gamma*size) && (z.own == z.Interval || b.isStraightOver(z.own, u, size)) && b.coarsen() {
		b.eliminateLine(z.row, band)
		return true
	}
	if b.keep(z, band, lines.Values, lines.Doubt); u.square {
		b.noteQuadratic(len(b.ranges)-1, z, z, band.slope/2, band.slope/2)
	}
	return true
}

// isStraight reports whether the lines are as close as rounding lets them get.
func isStraight(lines *unit.Relaxation, noise float64) bool {
	return lines.Above.Slope == lines.Below.Slope && lines.Above.Intercept-lines.Below.Intercept <= 4*lines.Doubt+noise
}

func (b *Bounder) isStraightOver(z interval.Interval, u *Unit, size float64) bool {
	lines := u.Kind.Relax(z)
	return isStraight(&lines, b.gamma*size)
}

// placeProduct reports false if the product is too large.
func (b *Bounder) placeProduct(x, y *argument) bool {
	values := b.system.function.Nodes[x.Unit].Capped(x.Times(y.Interval)).Plus(interval.Interval{Lower: -tiny, Upper: tiny}) // subnormal ends would be slow
	if !(values.Magnitude() < largest) {
		return false
	}
	isConstant := func(z *argument) bool { return z.own.Upper-z.own.Lower <= sliver*b.rowSlacks[z.row] }
	product, factor := b.productBands(x.Interval, y.Interval, b.rowSlacks[x.row], b.rowSlacks[y.row])
	if (isConstant(x) || isConstant(y)) && b.coarsen() {
		b.eliminateLine(x.row, product, factor)
		return true
	}
	b.keep(x, product, values, 0)
	b.keep(y, factor, interval.Interval{}, 0)
	// The factor's coefficient stands in for the product's, and so do its errors.
	last := len(b.magnitudes) - 1
	b.magnitudes[last] = b.magnitudes[last-1]
	b.products = append(b.products, last-1)
	b.noteQuadratic(len(b.ranges)-2, x, y, factor.slope, product.slope)
	return true
}

// keep gives a row of the current layer a column.
func (b *Bounder) keep(z *argument, band band, values interval.Interval, doubt float64) {
	b.net.conditions().append(z.Unit, b.current.rows.Row(z.row), b.current.errors[z.row])
	b.kept = append(b.kept, b.currentColumn+z.row)
	b.values, b.magnitudes = append(b.values, values), append(b.magnitudes, values.Magnitude()*inflate+tiny)
	b.ranges, b.bands = append(b.ranges, z.Range), append(b.bands, band)
	l := &b.lines
	l.Slope, l.SlopeGap = append(l.Slope, band.slope), append(l.SlopeGap, band.slopeGap)
	l.Offset, l.OffsetGap = append(l.Offset, band.offset), append(l.OffsetGap, band.offsetGap)
	b.slacks, b.doubts = append(b.slacks, b.rowSlacks[z.row]), append(b.doubts, doubt)
	for j := 1; j <= b.system.Inputs; j++ {
		b.pull = append(b.pull, math.Abs(z.above[j])+math.Abs(z.below[j]))
	}
	if b.pullThroughFeeders(z); b.system.Units[z.Unit].Feeds {
		b.feeders = append(b.feeders, len(b.ranges)-1)
	}
}

// pullThroughFeeders counts the gaps of the units before a network as the pull of their
// inputs. Lines alone would show none for the cosine of a whole turn.
func (b *Bounder) pullThroughFeeders(z *argument) {
	n, box := b.system.Inputs, b.node.Box
	pull := b.pull[len(b.pull)-n:]
	for _, u := range b.feeders {
		if column := b.column(u); column < b.current.width {
			own, total := b.pull[u*n:][:n], tiny
			for i, p := range own {
				total += p * (box.Upper[i] - box.Lower[i])
			}
			floats.AddScaled(pull, 4*(math.Abs(z.above[column])+math.Abs(z.below[column]))*b.bands[u].offsetGap/total, own)
		}
	}
}
