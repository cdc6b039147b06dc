package tensor

import (
	"math"
	"slices"
	"testing"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		element Type
		data    string
		want    []float64
	}{
		{Float16, "\x00\x3c\x00\xc1\x01\x00\xff\x03\xff\x7b\x00\xfc", []float64{1, -2.5, 0x1p-24, 1023 * 0x1p-24, 65504, math.Inf(-1)}},
		{BFloat16, "\x80\x3f\x49\xc0\x01\x00", []float64{1, -3.140625, 0x1p-133}},
		{Float32, "\x00\x00\xc0\x3f\x00", []float64{1.5}},
		{Float64, "\x9a\x99\x99\x99\x99\x99\xb9\x3f", []float64{0.1}},
		{Int8, "\xff\x7f", []float64{-1, 127}},
		{Uint16, "\xff\xff", []float64{65535}},
		{Int32, "\xfe\xff\xff\xff", []float64{-2}},
		{Bool, "\x00\x02", []float64{0, 1}},
	} {
		if got := c.element.Decode([]byte(c.data)); !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.element, got, c.want)
		}
	}
}

// Each 16-bit float must convert to itself, and each midpoint to the even neighbour.
func TestConvertRoundsToEven(t *testing.T) {
	for _, element := range []Type{Float16, BFloat16} {
		for bits := uint64(0); !math.IsInf(element.FromBits(bits+1), 0); bits++ {
			v, next := element.FromBits(bits), element.FromBits(bits+1)
			if element.Convert(-v) != -v || element.Convert((v+next)/2) != element.FromBits(bits+bits%2) {
				t.Fatalf("%v: wrong near %v", element, v)
			}
		}
	}
	if Int64.Convert(-2.9) != -2 || Uint8.Convert(257) != 1 || !math.IsInf(Float16.Convert(65520), 1) {
		t.Error("wrong truncation, wrapping or overflow")
	}
}

func TestCountRefuses(t *testing.T) {
	for _, shape := range [][]int{{-1}, {1 << 30, 1 << 30, 16}, {0, 1 << 30}, make([]int, 33)} {
		if count, err := Count(shape); err == nil {
			t.Errorf("%v counts as %d", shape, count)
		}
	}
}
