package exact

import (
	"math/big"
)

// A Short is the usual decimal, ±Digits·10^Exponent, whose digits fit one word. It lies
// well inside the range of a float64.
type Short struct {
	Digits   uint64
	Exponent int
	Negative bool
	Pointed  bool // it was written with a decimal point
}

// ScanShort reads the decimal that text begins with, such as -1.5e-3, and returns its
// length. That is 0 if there is none, or if it is not short.
func ScanShort(text string) (s Short, length int) {
	const mostDigits, mostZeros = 19, 100
	if text == "" {
		return Short{}, 0
	}
	at := 0
	if s.Negative = text[0] == '-'; (text[0]-'+')&^2 == 0 { // either sign, in one test that needs no branch
		at = 1
	}
	first := at
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		s.Digits = 10*s.Digits + uint64(text[at]-'0')
	}
	count := at - first
	if s.Pointed = at < len(text) && text[at] == '.'; s.Pointed {
		var end int
		s.Digits, end = scanDigits(text, at+1, s.Digits)
		s.Exponent, at = at+1-end, end
		count -= s.Exponent
	}
	if count == 0 || count > mostZeros {
		return Short{}, 0
	}
	for ; count > mostDigits; first++ { // leading zeros do not count
		if text[first] == '0' {
			count--
		} else if text[first] != '.' {
			return Short{}, 0
		}
	}
	if at < len(text) && text[at]|0x20 == 'e' {
		return s.withExponent(text, at+1)
	}
	return s, at
}

// withExponent reads one of up to two digits.
func (s Short) withExponent(text string, at int) (Short, int) {
	first := len(text) - len(unsigned(text[at:]))
	power, end := scanDigits(text, first, 0)
	if end == first || end > first+2 {
		return Short{}, 0
	}
	if text[at] == '-' {
		power = -power
	}
	s.Exponent += int(power)
	return s, end
}

// scanDigits appends the digits from a place on to a number, modulo 2^64, and returns where they
// end. It takes eight bytes at a time, as Lemire's fast_float does.
func scanDigits(text string, at int, number uint64) (_ uint64, end int) {
	const each = 0x0101010101010101
	for ; at+8 <= len(text); at += 8 {
		t := text[at : at+8]
		word := uint64(t[0]) | uint64(t[1])<<8 | uint64(t[2])<<16 | uint64(t[3])<<24 | uint64(t[4])<<32 | uint64(t[5])<<40 | uint64(t[6])<<48 | uint64(t[7])<<56
		if word ^= '0' * each; ((word+(0x80-10)*each)|word)&(0x80*each) != 0 {
			break
		}
		word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
		word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
		number = number*1e8 + word*(10000<<32+1)>>32
	}
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		number = 10*number + uint64(text[at]-'0')
	}
	return number, at
}

// parseShort reads a short decimal whose denominator fits one word too, and returns nil for any
// other text. That has only twos and fives, so it needs no gcd.
func parseShort(text string) *big.Rat {
	const mostPlaces = 19
	s, length := ScanShort(text)
	if length == 0 || length < len(text) || s.Exponent > 0 || s.Exponent < -mostPlaces {
		return nil
	}
	numerator, denominator := s.Digits, uint64(1)
	for range -s.Exponent {
		if numerator%2 == 0 {
			numerator /= 2
		} else {
			denominator *= 2
		}
		if numerator%5 == 0 {
			numerator /= 5
		} else {
			denominator *= 5
		}
	}
	r := new(big.Rat).SetUint64(numerator)
	if r.Denom().SetUint64(denominator); s.Negative {
		r.Neg(r)
	}
	return r
}
