package expr

import (
	"math"
	"math/big"
	"slices"
)

// Dense returns weights·x + bias, for weights in rows of len(x). A nil bias is zero.
func (g *Graph) Dense(x []*Value, weights, bias []float64) []*Value {
	in := max(len(x), 1)
	out := len(weights) / in
	if len(weights) != len(x)*out || bias != nil && len(bias) != out {
		g.fail("%d weights and %d biases do not fit the shape of %d inputs", len(weights), len(bias), len(x))
		return zeros(out)
	}
	if !g.spend(valueCost * out) {
		return zeros(out)
	}
	rows := make([]Row, out)
	for i := range rows {
		rows[i].Weights = weights[i*in : (i+1)*in]
		if bias != nil {
			rows[i].Bias = bias[i]
		}
	}
	return g.Combine(x, rows)
}

// Affine returns scale·x + offset, value by value.
func (g *Graph) Affine(x []*Value, scale, offset []float64) []*Value {
	if !g.fits(len(x), scale, offset) {
		return zeros(len(x))
	}
	rows, index, factors := make([]Row, len(x)), make([]int, len(x)), make([]float64, len(x))
	for i := range rows {
		index[i], factors[i] = i, at(scale, i)
		rows[i] = Row{Index: index[i : i+1], Weights: factors[i : i+1], Bias: at(offset, i)}
	}
	return g.Combine(x, rows)
}

// Scale returns factors·x.
func (g *Graph) Scale(x []*Value, factors ...float64) []*Value {
	return g.Affine(x, factors, []float64{0})
}

// Shift returns x + offsets.
func (g *Graph) Shift(x []*Value, offsets ...float64) []*Value {
	return g.Affine(x, g.one, offsets)
}

// Add returns a + b, for operands of equal length.
func (g *Graph) Add(a, b []*Value) []*Value { return g.pairwise(a, b, 1) }

// Sub returns a − b, for operands of equal length.
func (g *Graph) Sub(a, b []*Value) []*Value { return g.pairwise(a, b, -1) }

func (g *Graph) pairwise(a, b []*Value, sign float64) []*Value {
	rows, index, weights := make([]Row, len(a)), make([]int, 2*len(a)), []float64{1, sign}
	for i := range rows {
		index[2*i], index[2*i+1] = i, len(a)+i
		rows[i] = Row{Index: index[2*i : 2*i+2], Weights: weights}
		if b[i].isConstant() { // as a bias it never needs a unit of its own
			rows[i] = Row{Index: index[2*i : 2*i+1], Weights: g.one, Bias: sign * b[i].bias}
		} else if a[i].isConstant() {
			rows[i] = Row{Index: index[2*i+1 : 2*i+2], Weights: weights[1:], Bias: a[i].bias}
		}
	}
	return g.Combine(slices.Concat(a, b), rows)
}

// Reciprocal returns 1/divisor, rounded once.
func (g *Graph) Reciprocal(divisor float64) float64 {
	factor := 1 / divisor
	if math.IsInf(factor, 0) || math.IsInf(divisor, 0) || math.IsNaN(factor) {
		g.fail("the network divides by %v", divisor)
		return 0
	}
	if product, exact := Product(factor, divisor); !exact || product != 1 {
		g.rounded = true
	}
	return factor
}

// Divide returns x times the reciprocals of the divisors.
func (g *Graph) Divide(x []*Value, divisors ...float64) []*Value {
	factors := make([]float64, len(divisors))
	for i, divisor := range divisors {
		factors[i] = g.Reciprocal(divisor)
	}
	return g.Scale(x, factors...)
}

// Normalize returns gain·(x − mean)/sqrt(variance + epsilon) + offset. Only the
// factor gain/sqrt(variance + epsilon) is rounded. A nil gain is 1, and a nil
// offset is 0.
func (g *Graph) Normalize(x []*Value, mean, variance []float64, epsilon float64, gain, offset []float64) []*Value {
	if gain == nil {
		gain = g.one
	}
	if offset == nil {
		offset = []float64{0}
	}
	if !g.fits(len(x), mean, variance, gain, offset) {
		return zeros(len(x))
	}
	negated, factors := make([]float64, len(x)), make([]float64, len(x))
	for i := range x {
		negated[i] = -at(mean, i)
		factors[i] = g.overRoot(at(gain, i), at(variance, i), epsilon)
	}
	return g.Affine(g.Shift(x, negated...), factors, offset)
}

// rootPrecision leaves the final conversion as the only rounding that shows.
const rootPrecision = 192

func (g *Graph) overRoot(gain, variance, epsilon float64) float64 {
	if sum := variance + epsilon; !(sum > 0) || math.IsInf(sum, 0) || math.IsNaN(gain) {
		g.fail("a normalisation has the variance %v, epsilon %v and gain %v", variance, epsilon, gain)
		return 0
	}
	root := new(big.Float).SetPrec(rootPrecision).Add(big.NewFloat(variance), big.NewFloat(epsilon))
	root.Sqrt(root)
	factor, accuracy := root.Quo(big.NewFloat(gain), root).Float64()
	if _, exact := Sum(variance, epsilon); !exact || accuracy != big.Exact {
		g.rounded = true
	}
	return factor
}

// Unit returns z > 0 ? z : slope·z. Slope 0 is ReLU, and −1 is abs.
func (g *Graph) Unit(z []*Value, slopes ...float64) []*Value {
	if !g.fits(len(z), slopes) {
		return zeros(len(z))
	}
	y := make([]*Value, len(z))
	for i, v := range z {
		slope := at(slopes, i)
		switch scaled, exact := Product(slope, v.bias); {
		case v.isConstant() && v.bias > 0:
			y[i] = v
		case v.isConstant() && exact:
			y[i] = Constant(scaled)
		default:
			y[i] = g.unit(v, slope)
		}
	}
	return y
}

// Max returns a + relu(b − a), for operands of equal length.
func (g *Graph) Max(a, b []*Value) []*Value {
	a, b = constantFirst(a, b)
	excess := g.Sub(b, a)
	return g.Add(g.narrow(a), g.Unit(excess, 0))
}

// Min returns a − relu(a − b), for operands of equal length.
func (g *Graph) Min(a, b []*Value) []*Value {
	a, b = constantFirst(a, b)
	excess := g.Sub(a, b)
	return g.Sub(g.narrow(a), g.Unit(excess, 0))
}

// constantFirst swaps operands so that what passes beside the unit is a
// constant, which needs no skip connection.
func constantFirst(a, b []*Value) (first, second []*Value) {
	first, second = slices.Clone(a), slices.Clone(b)
	for i := range b {
		if b[i].isConstant() {
			first[i], second[i] = b[i], a[i]
		}
	}
	return first, second
}

// narrow holds each value that would otherwise carry several atoms past a layer.
func (g *Graph) narrow(x []*Value) []*Value {
	y := slices.Clone(x)
	for i, v := range x {
		if len(v.weights) > 1 {
			y[i] = g.hold(v)
		}
	}
	return y
}

// Clip returns low + relu(x − low) − relu(x − high). An infinite limit costs no unit.
func (g *Graph) Clip(x []*Value, low, high []float64) []*Value {
	if !g.fits(len(x), low, high) {
		return zeros(len(x))
	}
	var excesses []Row
	results := make([]Row, len(x))
	for i := range x {
		lo, hi := at(low, i), at(high, i)
		if !(lo <= hi) || math.IsInf(lo, 1) || math.IsInf(hi, -1) {
			g.fail("a clip has the limits %v and %v", lo, hi)
			return zeros(len(x))
		}
		unit, index := len(excesses), []int{i}
		above := func(level float64) Row { return Row{Index: index, Weights: g.one, Bias: -level} }
		switch noLow, noHigh := math.IsInf(lo, 0), math.IsInf(hi, 0); {
		case noLow && noHigh:
			// The empty row marks a value that passes unchanged.
		case noLow:
			excesses = append(excesses, Row{Index: index, Weights: []float64{-1}, Bias: hi})
			results[i] = Row{Index: []int{unit}, Weights: []float64{-1}, Bias: hi}
		case noHigh:
			excesses = append(excesses, above(lo))
			results[i] = Row{Index: []int{unit}, Weights: g.one, Bias: lo}
		default:
			excesses = append(excesses, above(lo), above(hi))
			results[i] = Row{Index: []int{unit, unit + 1}, Weights: []float64{1, -1}, Bias: lo}
		}
	}
	y := g.Combine(g.Unit(g.Combine(x, excesses), 0), results)
	for i := range y {
		if results[i].Index == nil {
			y[i] = x[i]
		}
	}
	return y
}
