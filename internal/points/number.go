package points

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"eqtree/internal/exact"
)

var errNotNumber = errors.New("which is not a number; write a finite decimal such as -0.5 or 1e-3, with its sign first, and no units or thousands separators")

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

// clean trims a cell, and makes ASCII of typographic minus signs and full-width characters.
func clean(cell string) string {
	for i := range len(cell) {
		if cell[i] >= utf8.RuneSelf {
			return strings.Map(toASCII, strings.TrimFunc(cell, isBlank))
		}
	}
	return strings.TrimSpace(cell)
}

func toASCII(r rune) rune {
	switch {
	case r == '−' || r == '–':
		return '-'
	case '！' <= r && r <= '～':
		return r - '！' + '!'
	}
	return r
}

// parseDecimal returns the float64 nearest to a decimal within the limits on numbers.
func parseDecimal(text string) (float64, error) {
	const shortExponent = len("e+308")
	long := len(text) > exact.MaxDigits
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9', c == '.', c == '-', c == '+':
		case c == 'e', c == 'E':
			long = long || len(text)-i > shortExponent || len(text)-i == shortExponent && text[i+1] >= '0'
		default: // strconv also knows inf, nan and hexadecimal
			return 0, errNotNumber
		}
	}
	value, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, errNotNumber
	}
	if long {
		if _, err := exact.ParseDecimal(text); err != nil {
			return 0, fmt.Errorf("but %w", err)
		}
	}
	return value, requireFinite(value)
}

func requireFinite(value float64) error {
	if math.IsInf(value, 0) {
		return errors.New("which is beyond the range of a float64, ±1.8e308")
	}
	return nil
}

// isNumber reports whether a cell has the form of a number, with either decimal mark.
func isNumber(cell string) bool {
	_, err := parseDecimal(strings.Replace(clean(cell), ",", ".", 1))
	return !errors.Is(err, errNotNumber)
}

// decimalMark returns the first point or comma in text, or 0.
func decimalMark(text string) byte {
	for i := range len(text) {
		if text[i] == '.' || text[i] == ',' {
			return text[i]
		}
	}
	return 0
}

// looksGrouped reports whether a number's mark could as well separate thousands, as in 1,234.
func looksGrouped(text string) bool {
	digits := strings.TrimLeft(text, "+-")
	mark := strings.IndexAny(digits, ".,")
	return 1 <= mark && mark <= 3 && len(digits) == mark+4 && digits[0] != '0' && strings.Trim(digits[:mark]+digits[mark+1:], "0123456789") == ""
}

func errGrouped(text string) error {
	mark := string(decimalMark(text))
	return fmt.Errorf("where %q may mark decimals or thousands; write %s0 or %s", mark, text, strings.Replace(text, mark, "", 1))
}
