package enclose

import "math"

// A Band says that a unit of the arguments z and w stays within Doubt of
// Slopes[0]·z + Slopes[1]·w + Offset, and in Image. Only a product has a w.
type Band struct {
	Slopes        [2]float64
	Offset, Doubt float64
	Image         Interval
}

// along returns the band of a function that is slope·z plus a number in rest.
func along(slope float64, rest, image Interval) Band {
	offset, doubt := rest.Ball()
	return Band{[2]float64{slope}, offset, doubt, image}
}

// Product bounds z·w, which for any p and q is q·z + p·w - p·q + (z - p)·(w - q).
func Product(z, w Interval) Band {
	p, q := z.Middle(), w.Middle()
	band := along(q, z.shifted(-p).times(w.shifted(-q)).Minus(Exactly(p).Scaled(q)), z.times(w))
	band.Slopes[1] = p
	return band
}

// A Hinge is z > 0 ? z : slope·z, for the slope that it holds.
type Hinge float64

// Estimate implements Function.
func (h Hinge) Estimate(z float64) float64 {
	if z > 0 {
		return z
	}
	return float64(h) * z
}

// Band implements Function. It has no doubt where z has one sign.
func (h Hinge) Band(z Interval) Band {
	slope := float64(h)
	if z.Lower >= 0 || slope == 1 {
		return Band{Slopes: [2]float64{1}, Image: z}
	}
	var left Interval // the image of the negative part
	if slope != 0 {
		left = Interval{z.Lower, min(z.Upper, 0)}.Scaled(slope)
	}
	if slope < 0 {
		left = left.Within(notNegative)
	}
	if z.Upper <= 0 {
		return Band{Slopes: [2]float64{slope}, Image: left}
	}
	// The hinge less any line is linear on each side, so it is extreme at an end or at 0.
	chord := (z.Upper - slope*z.Lower) / z.width()
	rest := Exactly(slope).shifted(-chord).Scaled(z.Lower).hull(Exactly(1).shifted(-chord).Scaled(z.Upper)).hull(Interval{})
	return along(chord, rest, left.hull(Interval{0, z.Upper}))
}

// A stairs never falls, and is computed without rounding.
type stairs func(z float64) float64

func (s stairs) Estimate(z float64) float64 { return s(z) }

func (s stairs) Band(z Interval) Band {
	image := Interval{s(z.Lower), s(z.Upper)}
	if image.Lower == image.Upper {
		return Band{Offset: image.Lower, Image: image}
	}
	return along(0, image, image)
}

// A curve has a continuous slope. Its enclosures are NaN if it may be undefined.
type curve struct {
	at func(z float64) Interval
	// image encloses it on z, given its values at the ends. It is nil if those are the
	// extremes, and the curve is defined between any two points at which it is.
	image func(z, ends Interval) Interval
	// bend encloses its second derivative on z, given its image.
	bend func(z, image Interval) Interval
}

// Shorter pieces follow a curve more closely, and each costs one evaluation.
const (
	pieceWidth = 0.25
	mostPieces = 8
)

func (c *curve) Estimate(z float64) float64 { return c.at(z).Middle() }

// Band takes the slope of the chord, and bounds the rest piece by piece.
func (c *curve) Band(z Interval) Band {
	first, last := c.at(z.Lower), c.at(z.Upper)
	slope := (last.Middle() - first.Middle()) / z.width()
	if !(math.Abs(slope) <= math.MaxFloat64) {
		slope = 0
	}
	pieces := 1
	for pieces < mostPieces && float64(pieces)*pieceWidth < z.width() {
		pieces++
	}
	piece, left := Exactly(z.Lower), first
	leftRest := first.Minus(piece.Scaled(slope))
	image, rest := first, leftRest
	for remaining := pieces; remaining > 0; remaining-- {
		piece.Lower, piece.Upper = piece.Upper, z.Upper
		right := last
		if remaining > 1 {
			piece.Upper = piece.Lower + piece.width()/float64(remaining)
			right = c.at(piece.Upper)
		}
		rightRest := right.Minus(Exactly(piece.Upper).Scaled(slope))
		values := left.hull(right)
		if c.image != nil {
			values = c.image(piece, values)
		}
		gap := sag(piece, c.bend(piece, values))
		values = values.Within(left.hull(right).Plus(gap))
		rest = rest.hull(values.Minus(piece.Scaled(slope)).Within(leftRest.hull(rightRest).Plus(gap)))
		image, left, leftRest = image.hull(values), right, rightRest
	}
	if !(rest.width() < image.width()) {
		return along(0, image, image)
	}
	return along(slope, rest, image)
}

// sag encloses a function less its chord on z, given its second derivative. At x that
// is -f"(ξ)·(x - lower)·(upper - x)/2, where the product is at most a quarter of the
// squared width.
func sag(z, bend Interval) Interval {
	width := up(z.width())
	return bend.hull(Interval{}).Scaled(-up(width * width / 8))
}
