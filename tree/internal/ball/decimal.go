package ball

import (
	"math"

	"eqtree/internal/exact"
)

// exactPower is the largest power of ten that is a float64.
const exactPower = 22

var powersOfTen = func() (powers [exactPower + 1]float64) {
	for i := range powers {
		powers[i] = math.Pow10(i)
	}
	return powers
}()

// Decimal returns a settled ball around a decimal such as -1.5e-3. It declines
// text of any other form, and a decimal that is very long, large or small.
func Decimal(text string) (b Ball, ok bool) {
	const longest, chunkDigits = 200, 15 // a chunk of digits is a float64
	if s, length := exact.ScanShort(text); length == len(text) && length > 0 && -exactPower <= s.Exponent && s.Exponent <= 0 {
		return short(s), true
	}
	if len(text) > longest {
		return Ball{}, false
	}
	text, sign := cutSign(text)
	var chunk int64
	var pending, digits, exponent int
	flush := func() {
		b = b.MultiplyAdd(math.Pow10(pending), Ball{Hi: float64(int64(sign) * chunk)})
		chunk, pending = 0, 0
	}
	for fractional := false; text != "" && text[0]|0x20 != 'e'; text = text[1:] {
		switch c := text[0]; {
		case c == '.' && !fractional:
			fractional = true
		case c < '0' || c > '9':
			return Ball{}, false
		default:
			if pending == chunkDigits {
				flush()
			}
			chunk, pending, digits = 10*chunk+int64(c-'0'), pending+1, digits+1
			if fractional {
				exponent--
			}
		}
	}
	flush()
	power, ok := exponentOf(text)
	b = b.timesPowerOfTen(exponent + power)
	// The second test declines what has overflowed, or sunk into the radius.
	return b, ok && digits > 0 && b.Radius <= 0x1p-80*math.Abs(b.Hi)
}

// short is over for a whole number, where no part can come near underflow.
func short(s exact.Short) Ball {
	const lowBits = 1<<11 - 1 // without which it is a float64
	high, low := twoSum(2*float64(int64(s.Digits&^lowBits>>1)), float64(int64(s.Digits&lowBits)))
	var negative uint64 // a coin toss, so no branch
	if s.Negative {
		negative = 1
	}
	d := math.Float64frombits(math.Float64bits(powersOfTen[-s.Exponent]) | negative<<63)
	hi := high / d
	lo := (math.FMA(-hi, d, high) + low) / d
	sum, rest := twoSum(hi, lo)
	return Ball{sum + 0, rest, 4 * roundoff * math.Abs(lo)}
}

func cutSign(text string) (rest string, sign int) {
	switch {
	case text != "" && text[0] == '-':
		return text[1:], -1
	case text != "" && text[0] == '+':
		return text[1:], 1
	}
	return text, 1
}

// exponentOf reads nothing, or an e with up to three digits.
func exponentOf(text string) (power int, ok bool) {
	if text == "" {
		return 0, true
	}
	text, sign := cutSign(text[1:])
	if text == "" || len(text) > 3 {
		return 0, false
	}
	for _, c := range []byte(text) {
		if c < '0' || c > '9' {
			return 0, false
		}
		power = 10*power + int(c-'0')
	}
	return sign * power, true
}

func (b Ball) timesPowerOfTen(exponent int) Ball {
	for ; exponent > 0; exponent -= min(exponent, exactPower) {
		b = b.MultiplyAdd(math.Pow10(min(exponent, exactPower)), Ball{})
	}
	for ; exponent < 0; exponent += min(-exponent, exactPower) {
		b = b.over(math.Pow10(min(-exponent, exactPower)))
	}
	return b
}

// over returns b/d for a moderate d ≥ 1. The remainder of a rounded quotient is a
// float64, so only its sum with Lo and the second quotient are rounded.
func (b Ball) over(d float64) Ball {
	hi := b.Hi / d
	lo := (math.FMA(-hi, d, b.Hi) + b.Lo) / d
	q := Ball{hi, lo, b.Radius/d + 3*roundoff*math.Abs(lo)}
	q.Settle()
	return q
}
