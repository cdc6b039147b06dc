//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// widest is the most coefficients that a routine keeps in registers.
const widest = 9

// accumulation holds the arguments of the accumulate routines. Sizes are in bytes.
type accumulation struct {
	dst, src, weights, terms *float64
	rows                     *int32
	count, entries           int
	termSize, skipped        int // skipped is the coefficients that another call handles
}

func accumulateAVX2(dst, src []float64, width int, weights []float64, rows []int32, terms []float64) {
	_, _ = src[len(dst)-1], terms[len(rows)*(width+1)-1]
	a := accumulation{
		dst: &dst[0], src: &src[0], weights: &weights[0], terms: &terms[0], rows: &rows[0],
		count: len(rows), entries: len(dst), termSize: 8 * (width + 1),
	}
	// Wide forms go in slices. The last may overlap the one before, which is
	// harmless since each is computed afresh from src.
	for done := 0; done < width; done += widest {
		a.skipped = 8 * min(done, width-2)
		switch min(width-done, widest) {
		case 1, 2:
			accumulate2(&a)
		case 3:
			accumulate3(&a)
		case 4:
			accumulate4(&a)
		case 5:
			accumulate5(&a)
		case 6:
			accumulate6(&a)
		case 7:
			accumulate7(&a)
		case 8:
			accumulate8(&a)
		case 9:
			accumulate9(&a)
		}
	}
}

// evaluation holds the arguments of the routines over points.
type evaluation struct {
	forms, end, points  *float64 // end is the last entry of forms
	offsets             *int32
	count               int
	margin              *Margin
	masks               *Masks
	first, second, sums *float64 // the ends of ranges, or the factors and sums of Minima
}

func signsAVX2(forms []float64, width int, points []float64, offsets []int32, margin *Margin, masks *Masks) bool {
	e := evaluation{&forms[0], &forms[len(forms)-1], &points[0], &offsets[0], len(offsets), margin, masks, nil, nil, nil}
	switch width {
	case 2:
		signs2(&e)
	case 3:
		signs3(&e)
	case 4:
		signs4(&e)
	case 5:
		signs5(&e)
	case 6:
		signs6(&e)
	case 7:
		signs7(&e)
	case 8:
		signs8(&e)
	case 9:
		signs9(&e)
	default:
		return false
	}
	return true
}

func rangesAVX2(forms []float64, width int, points []float64, offsets []int32, margin *Margin, low, high []float64) bool {
	e := evaluation{&forms[0], &forms[len(forms)-1], &points[0], &offsets[0], len(offsets), margin, nil, &low[0], &high[0], nil}
	switch width {
	case 2:
		ranges2(&e)
	case 3:
		ranges3(&e)
	case 4:
		ranges4(&e)
	case 5:
		ranges5(&e)
	case 6:
		ranges6(&e)
	case 7:
		ranges7(&e)
	case 8:
		ranges8(&e)
	case 9:
		ranges9(&e)
	default:
		return false
	}
	return true
}

func minimaAVX2(forms []float64, width int, points []float64, offsets []int32, margin *Margin, p, q, sums []float64) bool {
	e := evaluation{&forms[0], &forms[len(forms)-1], &points[0], &offsets[0], len(offsets), margin, nil, &p[0], &q[0], &sums[0]}
	switch width {
	case 2:
		minima2(&e)
	case 3:
		minima3(&e)
	case 4:
		minima4(&e)
	case 5:
		minima5(&e)
	case 6:
		minima6(&e)
	case 7:
		minima7(&e)
	case 8:
		minima8(&e)
	case 9:
		minima9(&e)
	default:
		return false
	}
	return true
}

//go:noescape
func addOuterAVX2(matrix, column, row []float64)

//go:noescape
func addScaledAVX2(y []float64, factor float64, x []float64)

//go:noescape
func accumulate2(a *accumulation)

//go:noescape
func accumulate3(a *accumulation)

//go:noescape
func accumulate4(a *accumulation)

//go:noescape
func accumulate5(a *accumulation)

//go:noescape
func accumulate6(a *accumulation)

//go:noescape
func accumulate7(a *accumulation)

//go:noescape
func accumulate8(a *accumulation)

//go:noescape
func accumulate9(a *accumulation)

//go:noescape
func signs2(e *evaluation)

//go:noescape
func signs3(e *evaluation)

//go:noescape
func signs4(e *evaluation)

//go:noescape
func signs5(e *evaluation)

//go:noescape
func signs6(e *evaluation)

//go:noescape
func signs7(e *evaluation)

//go:noescape
func signs8(e *evaluation)

//go:noescape
func signs9(e *evaluation)

//go:noescape
func ranges2(e *evaluation)

//go:noescape
func ranges3(e *evaluation)

//go:noescape
func ranges4(e *evaluation)

//go:noescape
func ranges5(e *evaluation)

//go:noescape
func ranges6(e *evaluation)

//go:noescape
func ranges7(e *evaluation)

//go:noescape
func ranges8(e *evaluation)

//go:noescape
func ranges9(e *evaluation)

//go:noescape
func minima2(e *evaluation)

//go:noescape
func minima3(e *evaluation)

//go:noescape
func minima4(e *evaluation)

//go:noescape
func minima5(e *evaluation)

//go:noescape
func minima6(e *evaluation)

//go:noescape
func minima7(e *evaluation)

//go:noescape
func minima8(e *evaluation)

//go:noescape
func minima9(e *evaluation)
