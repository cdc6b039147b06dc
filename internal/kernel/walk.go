package kernel

import (
	"math"
	"sync/atomic"
)

// The fields of a rule's record.
const (
	LinksField  = iota // the node for a positive value in the low half, and the other in the high half
	MarginField        // times a point's norm, the error of the form's value there
	FormField          // the constant last
)

// A Walk takes points down a tree of affine rules, a level at a time, so that their waits for
// memory overlap. A link is 1 plus the number of a rule's record, negative for a leaf, and 0 for a
// node that is missing. Other goroutines may be filling in those.
type Walk struct {
	Records []uint64
	Points  []float64 // laid out as records are
	Stride  int       // of both, in whole groups; the padding is 0
	Links   []int32   // where each point is
	Moving  []int32   // the points that are at a rule, and have not stopped
}

// SetPoint takes the coordinates of point k, and a bound on them and 1.
func (w *Walk) SetPoint(k int, x []float64, norm float64) {
	point := w.Points[k*w.Stride:][:FormField+len(x)+1]
	point[MarginField], point[FormField+len(x)] = norm, 1
	for i, v := range x {
		point[FormField+i] = v
	}
}

// Step moves each point one node down. It stops one at a leaf, before a missing node, and where
// its value is within the margin.
func (w *Walk) Step() {
	if accelerated {
		w.Moving = w.Moving[:stepAVX2(w)]
	} else {
		w.stepPortable()
	}
}

func (w *Walk) stepPortable() {
	kept := w.Moving[:0]
	for _, k := range w.Moving {
		point := w.Points[int(k)*w.Stride:][:w.Stride]
		_, next, certain := follow(w.Records[int(w.Links[k]-1)*w.Stride:], point[FormField:], 0, point[MarginField])
		if certain && next != 0 {
			if w.Links[k] = next; next > 0 {
				kept = append(kept, k)
			}
		}
	}
	w.Moving = kept
}

// Follow returns the side of one rule that a point takes, 0 where it is positive, and the link there.
func Follow(record []uint64, x []float64, norm float64) (side int, next int32, certain bool) {
	return follow(record, x, math.Float64frombits(record[FormField+len(x)]), norm)
}

func follow(record []uint64, x []float64, value, norm float64) (side int, next int32, certain bool) {
	for j, bits := range record[FormField:][:len(x)] {
		value += math.Float64frombits(bits) * x[j]
	}
	side = int(math.Float64bits(value) >> 63)
	return side, int32(atomic.LoadUint64(&record[LinksField]) >> (32 * side & 63)), math.Abs(value) > math.Float64frombits(record[MarginField])*norm
}
