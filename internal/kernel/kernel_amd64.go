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

// evaluation holds the arguments of the signs routines.
type evaluation struct {
	forms, end, points *float64 // end is the last entry of forms
	offsets            *int32
	count              int
	margin             *Margin
	masks              *Masks
}

func signsAVX2(forms []float64, width int, points []float64, offsets []int32, margin *Margin, masks *Masks) bool {
	e := evaluation{&forms[0], &forms[len(forms)-1], &points[0], &offsets[0], len(offsets), margin, masks}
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
