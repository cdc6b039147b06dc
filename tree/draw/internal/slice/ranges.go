package slice

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/style"
	"eqtree/network"
)

const (
	// farthest is as good as infinite, and leaves room to multiply.
	farthest = 1e150
	// narrowest is the least width of a range, as a share of its distance from
	// zero, that float64 can still fill with pixels.
	narrowest = 1e-12
)

func finite(r *big.Rat) float64 {
	value, _ := r.Float64()
	return min(max(value, -farthest), farthest)
}

// shownRange turns an input's bounds, which may be nil, into a range to draw.
func shownRange(lower, upper *big.Rat, first []expr.Affine, input int, points [][]float64) Input {
	low, high := -farthest, farthest
	if lower != nil {
		low = finite(lower)
	}
	if upper != nil {
		high = finite(upper)
	}
	shown := Input{Lower: low, Upper: high, Cropped: low == -farthest || high == farthest}
	if shown.Cropped {
		from, to := interest(first, input, points)
		if low == -farthest {
			shown.Lower = min(from, high-max(to-from, math.Abs(high))/2)
		}
		if high == farthest {
			shown.Upper = max(to, low+max(to-from, math.Abs(low))/2)
		}
	}
	if size := max(math.Abs(shown.Lower), math.Abs(shown.Upper)); shown.Upper-shown.Lower <= max(narrowest*size, 1/farthest) {
		pad := 1.0
		if size > 1/farthest {
			pad = style.RoundStep(size / 10)
		}
		shown.Lower, shown.Upper = decimalSum(shown.Lower, -pad), decimalSum(shown.Upper, pad)
	}
	return shown
}

// decimalSum adds two numbers as they are written, so that the sum is short too.
func decimalSum(a, b float64) float64 {
	return finite(new(big.Rat).Add(exact.Shortest(a), exact.Shortest(b)))
}

// firstLayer returns the sums that read only the inputs.
func firstLayer(net *network.Network) (sums []expr.Affine) {
	if net.Curved == nil {
		for unit, bias := range net.Layers[0].Bias {
			sums = append(sums, expr.Affine{Bias: bias, Weights: net.Layers[0].Row(unit)})
		}
		return sums
	}
	f := expr.Of(net)
	for _, node := range f.Nodes[:f.Layers[0]] {
		sums = append(sums, node.Argument)
	}
	return sums
}

// interest returns where things happen along an input: around the recorded
// points, or else around most places where a first-layer rule crosses its axis.
func interest(first []expr.Affine, input int, points [][]float64) (from, to float64) {
	from, to = math.Inf(1), math.Inf(-1)
	for _, point := range points {
		from, to = min(from, point[input]), max(to, point[input])
	}
	if pad := (to - from) / 10; pad > 0 && max(-from, to) < farthest {
		return from - pad, to + pad
	}
	var crossings []float64
	for _, sum := range first {
		for column, weight := range sum.Summands() {
			if at := math.Abs(sum.Bias / weight); column == input && at > 1/farthest && at < farthest/10 {
				crossings = append(crossings, at)
			}
		}
	}
	if crossings == nil {
		return -1, 1
	}
	slices.Sort(crossings)
	reach := style.RoundStep(2 * crossings[len(crossings)/2])
	return -reach, reach
}

func middle(input Input, integer bool) *big.Rat {
	if len(input.Stops) > 0 {
		return input.Stops[len(input.Stops)/2]
	}
	value := between(exact.Shortest(input.Lower), exact.Shortest(input.Upper))
	if integer {
		value.SetInt(exact.Floor(value))
	}
	return value
}

// between returns a short decimal within a hundredth of an interval of its middle.
// It counts places, not significant digits, so that a middle near 0 becomes 0.
func between(lower, upper *big.Rat) *big.Rat {
	center := new(big.Rat).Add(lower, upper)
	center.Quo(center, big.NewRat(2, 1))
	slack := new(big.Rat).Sub(upper, lower)
	slack.Quo(slack, big.NewRat(100, 1))
	for places := 0; places < exact.MaxExponent && slack.Sign() > 0; places++ {
		rounded, _ := new(big.Rat).SetString(center.FloatString(places))
		if miss := new(big.Rat).Sub(rounded, center); miss.Abs(miss).Cmp(slack) <= 0 {
			return rounded
		}
	}
	return center
}
