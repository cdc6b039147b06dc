package display

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"

	"eqtree/internal/exact"
)

const (
	// DefaultDigits is how many significant digits a number has unless it needs more.
	DefaultDigits = 5
	// MaxDigits tell any two float64s apart.
	MaxDigits = 17
)

// Number rounds v to at least the given significant digits. It adds digits where
// v would pass for a round number that it is not: on an integer input,
// "tap > 2" and "tap > 1.9999999" are different rules.
func Number(v float64, digits int) string {
	var buffer [32]byte
	for ; digits < MaxDigits && !math.IsInf(v, 0) && !math.IsNaN(v); digits++ {
		// This is exact.Significant with the digits kept, whose last two are tested.
		text := strconv.AppendFloat(buffer[:0], v, 'e', digits-1, 64)
		rounded, err := strconv.ParseFloat(string(text), 64)
		if err == nil && (rounded == v || !bytes.Contains(text, []byte("00e"))) {
			return Float(rounded)
		}
	}
	return Float(v)
}

// Float writes the shortest decimal that reads back as v, with an exponent only
// where v is very large or small.
func Float(v float64) string { return string(AppendFloat(nil, v)) }

// AppendFloat appends Float(v) to out. For a finite v, that is valid JSON.
func AppendFloat(out []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case v == 0:
		return append(out, '0')
	case math.IsInf(v, 1):
		return append(out, "inf"...)
	case math.IsInf(v, -1):
		return append(out, "-inf"...)
	case !(size >= 1e-5 && size < 1e15):
		return strconv.AppendFloat(out, v, 'e', -1, 64)
	}
	// Format 'f' appends a digit at a time, and it is quicker to move the point of 'e'.
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], math.Abs(v), 'e', -1, 64)
	end := len(text) - len("e+00")
	power, digits := int(10*(text[end+2]-'0')+text[end+3]-'0'), text[:end]
	if end > 1 {
		text[1], digits = text[0], text[1:end]
	}
	if v < 0 {
		out = append(out, '-')
	}
	switch {
	case text[end+1] == '-':
		return append(append(out, "0.0000"[:1+power]...), digits...)
	case len(digits) <= power+1:
		return append(append(out, digits...), "00000000000000"[:power+1-len(digits)]...)
	}
	return append(append(append(out, digits[:power+1]...), '.'), digits[power+1:]...)
}

// Values writes names with their values in full: "position = -0.5, velocity = 0".
func Values(names []string, values []float64) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = names[i] + " = " + Float(v)
	}
	return strings.Join(parts, ", ")
}

// ExactValues writes each name with its exact value.
func ExactValues(names []string, values []*big.Rat) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = name + " = " + exact.String(values[i])
	}
	return strings.Join(parts, ", ")
}
