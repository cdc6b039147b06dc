package display

import (
	"math"
	"strconv"
	"strings"
)

// Bounds returns the ends of a domain's range as a person should see them. An end that is a
// float32 in a long spelling becomes a short decimal: -1.2000000476837158 becomes -1.2. Ends only
// move inward, by about one step of a float32, so what is proved on a range holds on the one
// shown: float32(0.7) is below 0.7, and as an upper end becomes 0.6999999. Nothing may compute
// with the results, and they are not for ranges that enclose a result, which must not shrink.
func Bounds(lower, upper float64) (shownLower, shownUpper float64) {
	if shownLower, shownUpper = -shortBelow(-lower), shortBelow(upper); shownLower < shownUpper {
		return shownLower, shownUpper
	}
	return lower, upper
}

// Written returns the decimal that was most likely written to get v: its shortest as a
// float32 if it is a float32 in a long spelling, and else v. It may lie on either side of v.
func Written(v float64) float64 {
	const longestPlain = len("1.23456789012") // 0.0009765625 is a float32, and was meant
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', -1, 64), "e")
	if float64(float32(v)) != v || len(mantissa) <= longestPlain || v == math.Trunc(v) && math.Abs(v) < 1<<53 {
		return v
	}
	return shortest32(float32(v))
}

// shortBelow returns Written(v), or where that is above v, the next such decimal below.
func shortBelow(v float64) float64 {
	if written := Written(v); written <= v {
		return written
	}
	return shortest32(math.Nextafter32(float32(v), float32(math.Inf(-1))))
}

func shortest32(v float32) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'e', -1, 32), 64)
	return short
}
