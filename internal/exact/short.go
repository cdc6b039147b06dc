package exact

import (
	"math/big"
	"strings"
)

// parseShort reads the usual decimal, whose digits fit one word and which has no exponent,
// and returns nil for any other text. Its denominator has only twos and fives, so it needs no gcd.
func parseShort(text string) *big.Rat {
	const mostDigits = 19
	whole, fraction, _ := strings.Cut(unsigned(text), ".")
	if count := len(whole) + len(fraction); count == 0 || count > mostDigits {
		return nil
	}
	numerator, denominator := uint64(0), uint64(1)
	for _, digits := range [2]string{whole, fraction} {
		for _, digit := range []byte(digits) {
			if digit-'0' > 9 {
				return nil
			}
			numerator = 10*numerator + uint64(digit-'0')
		}
	}
	for range len(fraction) {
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
	if r.Denom().SetUint64(denominator); text[0] == '-' {
		r.Neg(r)
	}
	return r
}
