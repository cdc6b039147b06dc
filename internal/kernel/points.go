package kernel

import "math"

// The routines here evaluate forms at one or more points, each of which is width
// homogeneous coordinates at points[offset:].

// A Margin says how far a computed value must be from zero to have a known sign:
//
//	radius·Norm + |slopes|₁·Error + (|form|₁·Norm)·Rounding
//
// The last product overflows before any value can, and then nothing is known.
type Margin struct{ Norm, Error, Rounding float64 }

func (m *Margin) of(group []float64, width int) (margins [Lanes]float64) {
	for lane := range margins {
		slopes := 0.0
		for k := 1; k < width; k++ {
			slopes += math.Abs(group[k*Lanes+lane])
		}
		norm := slopes + math.Abs(group[width*Lanes+lane])
		margins[lane] = group[lane]*m.Norm + slopes*m.Error + float64(norm*m.Norm)*m.Rounding
	}
	return margins
}

func valuesAt(group, point []float64) (a, b, c, d float64) {
	for k, x := range point {
		column := (*[Lanes]float64)(group[(k+1)*Lanes:])
		a, b, c, d = a+x*column[0], b+x*column[1], c+x*column[2], d+x*column[3]
	}
	return a, b, c, d
}

func extremes(group []float64, width int, points []float64, offsets []int32) (low, high [Lanes]float64) {
	inf := math.Inf(1)
	low, high = [Lanes]float64{inf, inf, inf, inf}, [Lanes]float64{-inf, -inf, -inf, -inf}
	for _, offset := range offsets {
		a, b, c, d := valuesAt(group, points[offset:][:width])
		low = [Lanes]float64{min(low[0], a), min(low[1], b), min(low[2], c), min(low[3], d)}
		high = [Lanes]float64{max(high[0], a), max(high[1], b), max(high[2], c), max(high[3], d)}
	}
	return low, high
}

// Masks has one bit per form, set where its values clear the margin.
type Masks struct{ SomePositive, SomeNegative, AllPositive, AllNegative uint64 }

// Signs sets the masks of up to 64 forms.
func Signs(forms []float64, width int, points []float64, offsets []int32, margin *Margin, masks *Masks) {
	if accelerated && signsAVX2(forms, width, points, offsets, margin, masks) {
		return
	}
	*masks = signsPortable(forms, width, points, offsets, margin)
}

func signsPortable(forms []float64, width int, points []float64, offsets []int32, margin *Margin) (masks Masks) {
	size := Lanes * (width + 1)
	for g := 0; g*size < len(forms); g++ {
		group := forms[g*size:][:size]
		low, high := extremes(group, width, points, offsets)
		for lane, m := range margin.of(group, width) {
			shift := g*Lanes + lane
			masks.SomePositive |= bit(high[lane] > m) << shift
			masks.SomeNegative |= bit(low[lane] < -m) << shift
			masks.AllPositive |= bit(low[lane] > m) << shift
			masks.AllNegative |= bit(high[lane] < -m) << shift
		}
	}
	return masks
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Ranges sets each form's least value less its margin, and its greatest plus it.
func Ranges(forms []float64, width int, points []float64, offsets []int32, margin *Margin, low, high []float64) {
	count := len(forms) / (width + 1)
	if low, high = low[:count], high[:count]; !accelerated || !rangesAVX2(forms, width, points, offsets, margin, low, high) {
		rangesPortable(forms, width, points, offsets, margin, low, high)
	}
}

func rangesPortable(forms []float64, width int, points []float64, offsets []int32, margin *Margin, low, high []float64) {
	for first := 0; first < len(low); first += Lanes {
		group := forms[first*(width+1):]
		least, greatest := extremes(group, width, points, offsets)
		for lane, m := range margin.of(group, width) {
			low[first+lane], high[first+lane] = least[lane]-m, greatest[lane]+m
		}
	}
}

// Minima works out Σ min(p[i]·z, q[i]·z) at each point, where z is the value of form
// i. It fills sums with vectors whose lanes are yet to be added up: first that of
// Σ (|p[i]| + |q[i]|)·margin, and then one for each point.
func Minima(forms []float64, width int, points []float64, offsets []int32, margin *Margin, p, q, sums []float64) {
	count := len(forms) / (width + 1)
	p, q, sums = p[:count], q[:count], sums[:Lanes*(len(offsets)+1)]
	if clear(sums); !accelerated || !minimaAVX2(forms, width, points, offsets, margin, p, q, sums) {
		minimaPortable(forms, width, points, offsets, margin, p, q, sums)
	}
}

func minimaPortable(forms []float64, width int, points []float64, offsets []int32, margin *Margin, p, q, sums []float64) {
	for first := 0; first < len(p); first += Lanes {
		group := forms[first*(width+1):]
		for i, offset := range offsets {
			a, b, c, d := valuesAt(group, points[offset:][:width])
			for lane, z := range [Lanes]float64{a, b, c, d} {
				sums[(i+1)*Lanes+lane] += min(p[first+lane]*z, q[first+lane]*z)
			}
		}
		for lane, m := range margin.of(group, width) {
			sums[lane] += (math.Abs(p[first+lane]) + math.Abs(q[first+lane])) * m
		}
	}
}
