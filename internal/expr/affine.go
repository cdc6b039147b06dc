package expr

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"eqtree/internal/interval"
)

// An Affine is Bias plus a weighted sum of a function's columns. It is dense, with
// Weights[k] on column First+k, unless Index lists the columns, in ascending order.
// Its slices are shared, so they are never written.
type Affine struct {
	Bias    float64
	Weights []float64
	First   int
	Index   []int
}

// A Summand is Weight times a column.
type Summand struct {
	Column int
	Weight float64
}

// sparseBelow is the share of its span that a sum must fill to be stored dense. A
// matrix product is about that much faster, weight for weight, than a scattered sum.
const sparseBelow = 0.25

// NewAffine takes summands of distinct columns and nonzero weights, and reorders them.
func NewAffine(bias float64, summands ...Summand) Affine {
	a := Affine{Bias: bias}
	if len(summands) == 0 {
		return a
	}
	slices.SortFunc(summands, byColumn)
	a.First = summands[0].Column
	if span := summands[len(summands)-1].Column + 1 - a.First; float64(len(summands)) >= sparseBelow*float64(span) {
		a.Weights = make([]float64, span)
		for _, s := range summands {
			a.Weights[s.Column-a.First] = s.Weight
		}
		return a
	}
	a.Index, a.Weights = make([]int, len(summands)), make([]float64, len(summands))
	for k, s := range summands {
		a.Index[k], a.Weights[k] = s.Column, s.Weight
	}
	return a
}

func byColumn(s, t Summand) int { return cmp.Compare(s.Column, t.Column) }

// End returns the column after a's last.
func (a *Affine) End() int {
	if a.Index != nil {
		return a.Index[len(a.Index)-1] + 1
	}
	return a.First + len(a.Weights)
}

// Summands yields each column that has a weight, and that weight.
func (a *Affine) Summands() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for k, w := range a.Weights {
			column := a.First + k
			if a.Index != nil {
				column = a.Index[k]
			}
			if w != 0 && !yield(column, w) {
				return
			}
		}
	}
}

// Mentions reports whether a has a weight on one of the marked columns.
func (a *Affine) Mentions(marked []bool) bool {
	for column := range a.Summands() {
		if marked[column] {
			return true
		}
	}
	return false
}

// shifted returns a with each column c at place[c], in the form that NewAffine
// gives, if that needs no new weights.
func (a *Affine) shifted(place []int) (Affine, bool) {
	n := len(a.Weights)
	if a.Index != nil && n > 0 {
		return a.shiftedSparse(place)
	}
	if n == 0 || a.Weights[0] == 0 || a.Weights[n-1] == 0 {
		return Affine{}, false
	}
	first, filled := place[a.First], 0
	for k, column := range place[a.First:][:n] {
		if column != first+k {
			return Affine{}, false
		}
		if a.Weights[k] != 0 {
			filled++
		}
	}
	return Affine{Bias: a.Bias, Weights: a.Weights, First: first}, float64(filled) >= sparseBelow*float64(n)
}

func (a *Affine) shiftedSparse(place []int) (Affine, bool) {
	last, same := -1, true
	for k, column := range a.Index {
		if place[column] <= last || a.Weights[k] == 0 {
			return Affine{}, false
		}
		last, same = place[column], same && place[column] == column
	}
	moved := Affine{Bias: a.Bias, Weights: a.Weights, First: place[a.Index[0]], Index: a.Index}
	if !same {
		moved.Index = make([]int, len(a.Index))
		for k, column := range a.Index {
			moved.Index[k] = place[column]
		}
	}
	return moved, float64(len(a.Index)) < sparseBelow*float64(last+1-moved.First)
}

// placed lists a's summands with each column c at place[c].
func (a *Affine) placed(place []int) (summands []Summand) {
	if a.Index != nil {
		summands = make([]Summand, 0, len(a.Index))
	}
	for column, w := range a.Summands() {
		summands = append(summands, Summand{place[column], w})
	}
	return summands
}

// Moved returns a with each column c at place[c], which must keep them apart.
func (a *Affine) Moved(place []int) Affine {
	if moved, ok := a.shifted(place); ok {
		return moved
	}
	return NewAffine(a.Bias, a.placed(place)...)
}

// Equal reports whether two results of NewAffine or Moved are the same sum.
func (a *Affine) Equal(b *Affine) bool {
	return a.Bias == b.Bias && a.First == b.First && slices.Equal(a.Weights, b.Weights) && slices.Equal(a.Index, b.Index)
}

// Enclose holds a's value for any values of the columns in the given intervals.
func (a *Affine) Enclose(columns []interval.Interval) interval.Interval {
	sum := interval.Sum{}.Add(a.Bias, interval.Point(1))
	for column, w := range a.Summands() {
		sum = sum.Add(w, columns[column])
	}
	return sum.Interval()
}

func (a *Affine) hash() uint64 {
	const prime = 0x9e3779b97f4a7c15
	h := math.Float64bits(a.Bias+0) ^ uint64(a.First)
	for column, w := range a.Summands() {
		h = (h^h>>32^math.Float64bits(w))*prime + uint64(column)
	}
	return h
}
