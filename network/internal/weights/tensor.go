package weights

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"eqtree/network/internal/limit"
	"eqtree/network/internal/tensor"
)

// A Tensor is a view of stored bytes, decoded only if the network uses it.
type Tensor struct {
	Type      tensor.Type // zero for a type that cannot be read
	Shape     []int
	Strides   []int // in elements, one for each dimension; nil for row-major order
	Offset    int   // in elements
	BigEndian bool
	Storage   func() ([]byte, error)
}

// Stored returns a Storage of bytes that are already at hand.
func Stored(data []byte) func() ([]byte, error) {
	return func() ([]byte, error) { return data, nil }
}

// ColumnMajor returns the strides of a shape whose first index varies fastest.
func ColumnMajor(shape []int) []int {
	strides, step := make([]int, len(shape)), 1
	for i, size := range shape {
		strides[i], step = step, step*size
	}
	return strides
}

func (t *Tensor) strides() []int {
	if t.Strides != nil {
		return t.Strides
	}
	reversed := slices.Clone(t.Shape)
	slices.Reverse(reversed)
	strides := ColumnMajor(reversed)
	slices.Reverse(strides)
	return strides
}

// transposed returns the view of a matrix with its two indices swapped.
func (t *Tensor) transposed() *Tensor {
	view, strides := *t, t.strides()
	view.Shape, view.Strides = []int{t.Shape[1], t.Shape[0]}, []int{strides[1], strides[0]}
	return &view
}

// Values returns the elements in row-major order.
func (t *Tensor) Values() ([]float64, error) {
	if t.Type == 0 {
		return nil, errors.New("it is quantized, sparse, complex or of another type that cannot be read; save it as dense float32")
	}
	count, err := tensor.Count(t.Shape)
	if err != nil || count == 0 {
		return nil, err
	}
	data, err := t.Storage()
	if err != nil {
		return nil, err
	}
	strides, stored := t.strides(), len(data)/t.Type.Size()
	// A stride of 0 repeats elements, which must not let a few bytes fill the memory.
	if !t.within(strides, stored) || count > max(stored, limit.Width) {
		return nil, fmt.Errorf("its shape %v does not fit the %d numbers stored; copy or save the file again", t.Shape, stored)
	}
	values, index, at := make([]float64, count), make([]int, len(t.Shape)), t.Offset
	for i := range values {
		values[i] = t.element(data, at)
		for d := len(index) - 1; d >= 0; d-- {
			if index[d]++; index[d] < t.Shape[d] {
				at += strides[d]
				break
			}
			index[d], at = 0, at-strides[d]*(t.Shape[d]-1)
		}
	}
	return values, nil
}

// within reports whether the view stays inside so many stored elements.
func (t *Tensor) within(strides []int, stored int) bool {
	room := stored - 1 - t.Offset
	for d, size := range t.Shape {
		if room < 0 || size > 1 && strides[d] > room/(size-1) {
			return false
		}
		room -= strides[d] * (size - 1)
	}
	return room >= 0
}

func (t *Tensor) element(data []byte, i int) float64 {
	switch size := t.Type.Size(); {
	case t.BigEndian:
		var word [8]byte
		copy(word[:], data[i*size:][:size])
		return t.Type.FromBits(bits.ReverseBytes64(binary.LittleEndian.Uint64(word[:])) >> (64 - 8*size))
	case t.Type == tensor.Float32: // nearly every weight
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return t.Type.At(data, i)
}
