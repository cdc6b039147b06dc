package bounds

import "math"

// An item is an input that a form and the cut pull to opposite ends: moving it
// gains the cut its relief, and costs the form price for each unit of that.
type item struct{ price, relief float64 }

// maximumAtSolutions bounds a unit's narrowed form with the node's splits, or else with its
// cut. It is infinite if there is neither.
func (b *Bounder) maximumAtSolutions(narrowed []float64) float64 {
	if b.splitCount > 0 {
		if most := b.maximum(narrowed); math.Abs(most) < largest {
			return most
		}
	} else if b.node.Cut != nil {
		return b.maximumUnderCut(narrowed)
	}
	return math.Inf(1)
}

// maximumUnderCut bounds a form over the part of the box where the node's cut is
// not negative. In many dimensions that part is a corner, over which units vary
// far less, although it still touches every face of the box.
//
// For any μ ≥ 0, the maximum of form + μ·cut is such a bound. The best μ solves a
// fractional knapsack: it is the price of the last input that has to move.
func (b *Bounder) maximumUnderCut(form []float64) float64 {
	cut, lower, upper := b.node.Cut[1:], b.node.Box.Lower, b.node.Box.Upper
	items, deficit := b.items[:0], -b.cutPeak
	for i, g := range cut {
		if a := form[1+i]; a*g < 0 {
			relief := math.Abs(g) * (upper[i] - lower[i])
			items, deficit = append(items, item{-a / g, relief}), deficit+relief
		}
	}
	if b.items = items; !(deficit > 0) {
		return math.Inf(1)
	}
	price := lastPrice(items, deficit)
	sum := form[0] + price*b.node.Cut[0]
	for i, g := range cut {
		c := form[1+i] + price*g
		sum += max(c*lower[i], c*upper[i])
	}
	if sum += price * b.cutSlack; !(math.Abs(sum) < largest && price < largest) {
		return math.Inf(1)
	}
	return sum
}

// lastPrice returns the price at which the cheapest items make up the deficit. It
// is a weighted quickselect.
func lastPrice(items []item, deficit float64) (price float64) {
	for len(items) > 0 {
		last := len(items) - 1
		pivot, cheaper, relief := items[last], 0, 0.0
		for i, it := range items[:last] {
			if it.price < pivot.price {
				items[i], items[cheaper] = items[cheaper], it
				cheaper, relief = cheaper+1, relief+it.relief
			}
		}
		switch price = pivot.price; {
		case relief >= deficit:
			items = items[:cheaper]
		case relief+pivot.relief >= deficit:
			return price
		default:
			items, deficit = items[cheaper:last], deficit-relief-pivot.relief
		}
	}
	return price
}
