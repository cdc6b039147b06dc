// Package tensor turns the bytes of a stored tensor into float64 values. Every
// floating-point type converts without rounding.
package tensor

import (
	"encoding/binary"
	"fmt"
	"math"

	"eqtree/network/internal/limit"
)

// A Type is the way one element is stored.
type Type int

// The element types. The zero Type is none of them.
const (
	Float16 Type = iota + 1
	BFloat16
	Float32
	Float64
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Bool
)

var types = [...]struct {
	name string
	size int
}{
	Float16: {"float16", 2}, BFloat16: {"bfloat16", 2}, Float32: {"float32", 4}, Float64: {"float64", 8},
	Int8: {"int8", 1}, Int16: {"int16", 2}, Int32: {"int32", 4}, Int64: {"int64", 8},
	Uint8: {"uint8", 1}, Uint16: {"uint16", 2}, Uint32: {"uint32", 4}, Uint64: {"uint64", 8},
	Bool: {"bool", 1},
}

func (t Type) String() string { return types[t].name }

// Size returns the bytes in one element.
func (t Type) Size() int { return types[t].size }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return Float16 <= t && t <= Float64 }

// Decode returns the little-endian elements in data, ignoring a partial last
// one. Integers beyond 2^53 round.
func (t Type) Decode(data []byte) []float64 {
	size := t.Size()
	values := make([]float64, len(data)/size)
	if t == Float32 { // nearly every weight, so worth a loop of its own
		for i := 0; i < len(values) && len(data) >= 4; i, data = i+1, data[4:] { // in this form it needs no bounds checks
			values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
		}
		return values
	}
	for i := range values {
		values[i] = t.At(data, i)
	}
	return values
}

// At returns element i of the little-endian data.
func (t Type) At(data []byte, i int) float64 {
	var word [8]byte
	copy(word[:], data[i*t.Size():(i+1)*t.Size()])
	return t.FromBits(binary.LittleEndian.Uint64(word[:]))
}

// FromBits returns the element whose encoding is the low end of bits.
func (t Type) FromBits(bits uint64) float64 {
	spare := 64 - 8*t.Size()
	switch t {
	case Float16:
		return half(uint16(bits))
	case BFloat16:
		return float64(math.Float32frombits(uint32(bits) << 16))
	case Float32:
		return float64(math.Float32frombits(uint32(bits)))
	case Float64:
		return math.Float64frombits(bits)
	case Int8, Int16, Int32, Int64:
		return float64(int64(bits<<spare) >> spare)
	case Bool:
		return float64(min(uint8(bits), 1))
	default:
		return float64(bits << spare >> spare)
	}
}

// half decodes IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
func half(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	var magnitude float64
	switch {
	case exponent == 0:
		magnitude = fraction * 0x1p-24
	case exponent < 0x1f:
		magnitude = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		magnitude = math.Inf(1)
	default:
		return math.NaN()
	}
	if bits>>15 == 1 {
		return -magnitude
	}
	return magnitude
}

// Convert returns v as a cast to t leaves it: rounded to the nearest float, or
// truncated and wrapped to an integer.
func (t Type) Convert(v float64) float64 {
	switch t {
	case Float16:
		return roundToFormat(v, 11, -24, 65504)
	case BFloat16:
		return roundToFormat(v, 8, -133, 0x1.fep127)
	case Float32:
		return roundToFormat(v, 24, -149, math.MaxFloat32)
	case Float64:
		return v
	case Bool:
		if v == 0 {
			return 0
		}
		return 1
	}
	if !(math.Abs(v) < 1<<63) { // Go leaves this conversion to the processor
		return v
	}
	return t.FromBits(uint64(int64(v)))
}

func roundToFormat(v float64, precision, leastExponent int, largest float64) float64 {
	_, exponent := math.Frexp(v)
	unit := math.Ldexp(1, max(exponent-precision, leastExponent))
	if v = math.RoundToEven(v/unit) * unit; math.Abs(v) > largest {
		return math.Copysign(math.Inf(1), v)
	}
	return v
}

// Count returns the number of elements in a shape that a file declares, or an
// error if the shape is impossible or past the limits.
func Count(shape []int) (int, error) {
	if len(shape) > limit.Rank {
		return 0, fmt.Errorf("a shape has %d dimensions, and the limit is %d", len(shape), limit.Rank)
	}
	// An empty dimension does not excuse the others, which callers multiply too.
	count, extent := 1, int64(1)
	for _, size := range shape {
		if size < 0 {
			return 0, fmt.Errorf("the shape %v has a negative dimension", shape)
		}
		extent *= int64(min(max(size, 1), limit.TensorSize+1))
		if extent > limit.TensorSize {
			return 0, fmt.Errorf("the shape %v is past the limit of %d numbers in a tensor", shape, limit.TensorSize)
		}
		count *= size
	}
	return count, nil
}

// RequireFinite reports the first NaN or infinity in the named tensor.
func RequireFinite(name string, values []float64) error {
	for i, v := range values {
		if !(math.Abs(v) <= math.MaxFloat64) {
			return fmt.Errorf("the tensor %q holds %v at element %d; training may have diverged, so use an earlier checkpoint", name, v, i)
		}
	}
	return nil
}
