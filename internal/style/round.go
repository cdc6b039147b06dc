package style

import "math"

// RoundStep returns the least of 1, 2 or 5 times a power of ten that is at least
// the positive size.
func RoundStep(size float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(size))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= size {
			return factor * power
		}
	}
	return 10 * power
}
