// Package kernel holds the hot floating-point loops. Each has a portable
// version, and an AVX2/FMA one that is chosen at run time. The two round
// differently, so callers' error bounds hold for any order of summation, fused
// or not.
//
// Affine forms are stored in groups of Lanes. A group is one vector of radii and
// then one vector per coefficient, the constant last.
package kernel

import "math"

// Lanes is the number of forms in a group.
const Lanes = 4

// Accumulate sets dst to src plus a sum of forms. Term k is a radius and width
// coefficients at terms[k*(width+1):], and form i takes it weights[rows[k]+i]
// times; radii grow by the magnitude of that. dst must not overlap src.
func Accumulate(dst, src []float64, width int, weights []float64, rows []int32, terms []float64) {
	if accelerated && width > 1 && len(rows) > 0 {
		accumulateAVX2(dst, src, width, weights, rows, terms)
		return
	}
	accumulatePortable(dst, src, width, weights, rows, terms)
}

func accumulatePortable(dst, src []float64, width int, weights []float64, rows []int32, terms []float64) {
	copy(dst, src)
	size := Lanes * (width + 1)
	for k, row := range rows {
		term := terms[k*(width+1):][:width+1]
		for g := 0; g*size < len(dst); g++ {
			w := (*[Lanes]float64)(weights[int(row)+g*Lanes:])
			group := dst[g*size:][:size]
			for lane, v := range w {
				group[lane] += math.Abs(v) * term[0]
			}
			for c, factor := range term[1:] {
				column := (*[Lanes]float64)(group[(c+1)*Lanes:])
				column[0] += w[0] * factor
				column[1] += w[1] * factor
				column[2] += w[2] * factor
				column[3] += w[3] * factor
			}
		}
	}
}

// A Margin says how far a computed value must be from zero to have a known sign:
//
//	radius·Norm + |slopes|₁·Error + (|form|₁·Norm)·Rounding
//
// The last product overflows before any value can, and then nothing is known.
type Margin struct{ Norm, Error, Rounding float64 }

// Masks has one bit per form, set where its values clear the margin.
type Masks struct{ SomePositive, SomeNegative, AllPositive, AllNegative uint64 }

// Signs evaluates up to 64 forms at one or more points, each of which is width
// homogeneous coordinates at points[offset:].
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
		inf := math.Inf(1)
		low, high := [Lanes]float64{inf, inf, inf, inf}, [Lanes]float64{-inf, -inf, -inf, -inf}
		for _, offset := range offsets {
			var a, b, c, d float64
			for k, x := range points[offset:][:width] {
				column := (*[Lanes]float64)(group[(k+1)*Lanes:])
				a, b, c, d = a+x*column[0], b+x*column[1], c+x*column[2], d+x*column[3]
			}
			low = [Lanes]float64{min(low[0], a), min(low[1], b), min(low[2], c), min(low[3], d)}
			high = [Lanes]float64{max(high[0], a), max(high[1], b), max(high[2], c), max(high[3], d)}
		}
		for lane := range Lanes {
			slopes := 0.0
			for k := 1; k < width; k++ {
				slopes += math.Abs(group[k*Lanes+lane])
			}
			norm := slopes + math.Abs(group[width*Lanes+lane])
			m := group[lane]*margin.Norm + slopes*margin.Error + float64(norm*margin.Norm)*margin.Rounding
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

// AddScaled adds factor·x to y, whose length is a multiple of Lanes.
func AddScaled(y []float64, factor float64, x []float64) {
	x = x[:len(y)]
	if accelerated {
		addScaledAVX2(y, factor, x)
		return
	}
	addScaledPortable(y, factor, x)
}

func addScaledPortable(y []float64, factor float64, x []float64) {
	for i, v := range x {
		y[i] += factor * v
	}
}

// Padded rounds n up to whole groups.
func Padded(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }
