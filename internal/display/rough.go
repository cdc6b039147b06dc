package display

import (
	"fmt"
	"math"
	"strconv"

	"eqtree/internal/exact"
)

// Roughly writes a guess at a count, to two digits.
func Roughly(count float64) string {
	if count >= 1e12 {
		return fmt.Sprintf("%.1e", min(count, math.MaxFloat64))
	}
	return Grouped(strconv.FormatFloat(exact.Significant(math.Round(count), 2), 'f', 0, 64))
}

// Duration writes a guess at a time, in a unit that makes it at least 2.
func Duration(seconds float64) string {
	units := []struct {
		name    string
		seconds float64
	}{{"years", 365.25 * 86400}, {"days", 86400}, {"hours", 3600}, {"minutes", 60}}
	for _, unit := range units {
		if seconds >= 2*unit.seconds {
			return Roughly(seconds/unit.seconds) + " " + unit.name
		}
	}
	return Roughly(max(seconds, 1)) + " s"
}
