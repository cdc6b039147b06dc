package exact

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// The limits admit every float64 written out in full, and keep one number from
// taking more than a few kilobytes.
const (
	MaxDigits   = 1200
	MaxExponent = 1200
)

// ErrNotDecimal marks text that does not have the form of a number.
var ErrNotDecimal = errors.New("not a number")

// ParseDecimal returns the exact value of a decimal such as -1.5e-3.
func ParseDecimal(text string) (*big.Rat, error) {
	if r := parseShort(text); r != nil {
		return r, nil
	}
	mantissa, exponent := text, "0"
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		mantissa, exponent = text[:i], text[i+1:]
	}
	digits := strings.Replace(unsigned(mantissa), ".", "", 1)
	if !allDigits(digits) || !allDigits(unsigned(exponent)) {
		return nil, ErrNotDecimal
	}
	if len(digits) > MaxDigits {
		return nil, fmt.Errorf("a number may have at most %d digits", MaxDigits)
	}
	if e, err := strconv.Atoi(exponent); err != nil || e < -MaxExponent || e > MaxExponent {
		return nil, fmt.Errorf("a number's exponent must lie within ±%d", MaxExponent)
	}
	r, ok := new(big.Rat).SetString(text)
	if !ok {
		return nil, ErrNotDecimal
	}
	return r, nil
}

// ParseFraction is ParseDecimal that also takes a quotient of two decimals, such as 1/3.
func ParseFraction(text string) (*big.Rat, error) {
	above, below, isFraction := strings.Cut(text, "/")
	r, err := ParseDecimal(above)
	if err != nil || !isFraction {
		return r, err
	}
	divisor, err := ParseDecimal(below)
	if err != nil {
		return nil, err
	}
	if divisor.Sign() == 0 {
		return nil, errors.New("a division by zero")
	}
	return r.Quo(r, divisor), nil
}

func unsigned(s string) string {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		return s[1:]
	}
	return s
}

func allDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// Shortest returns the shortest decimal that rounds to the finite f, which is
// what a binary float means as a point.
func Shortest(f float64) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64))
	return r
}

// Least returns the smaller of a finite f and its shortest decimal. What is proved to be
// at most that is at most f, however f is read.
func Least(f float64) *big.Rat {
	return slices.MinFunc([]*big.Rat{new(big.Rat).SetFloat64(f), Shortest(f)}, (*big.Rat).Cmp)
}

// String writes r as a decimal where it has a finite one, and else as a
// fraction.
func String(r *big.Rat) string {
	if places, finite := r.FloatPrec(); finite {
		return r.FloatString(places)
	}
	return r.RatString()
}

// Compact is String, but with an exponent in place of more than eight zeros.
func Compact(r *big.Rat) string {
	const mostZeros = 8
	text := String(r)
	whole, fraction, _ := strings.Cut(unsigned(text), ".")
	significant := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(significant, "0")
	if len(whole+fraction)-len(digits) <= mostZeros || strings.Contains(text, "/") {
		return text
	}
	sign := text[:len(text)-len(unsigned(text))]
	return sign + strings.TrimSuffix(digits[:1]+"."+digits[1:], ".") + "e" + strconv.Itoa(len(significant)-len(fraction)-1)
}

// Significant returns the float64 nearest to v rounded to that many significant
// digits, or an infinity where that overflows.
func Significant(v float64, digits int) float64 {
	var buffer [32]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], v, 'e', digits-1, 64)), 64)
	return rounded
}
