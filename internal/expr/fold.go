package expr

import (
	"math"
	"slices"
)

// A Row is Bias + Σ Weights[k]·x[Index[k]], where no index occurs twice. A nil
// Index stands for 0, 1, 2 and so on.
type Row struct {
	Index   []int
	Weights []float64
	Bias    float64
}

func (r *Row) operand(x []*Value, k int) *Value {
	if r.Index == nil {
		return x[k]
	}
	return x[r.Index[k]]
}

// maxFoldWork bounds the multiplications spent on saving one layer.
const maxFoldWork = 1 << 25

// Combine returns the value of each row over x, without rounding.
func (g *Graph) Combine(x []*Value, rows []Row) []*Value {
	if y := g.foldRows(x, rows, maxFoldWork); y != nil {
		return y
	}
	held := make([]*Value, len(x))
	for i, v := range x {
		held[i] = v
		if !v.isConstant() {
			held[i] = g.hold(v)
		}
	}
	if y := g.foldRows(held, rows, math.MaxInt); y != nil {
		return y
	}
	// Constants and repeated atoms still make sums. Over distinct atoms there is no arithmetic left.
	for i, v := range x {
		held[i] = g.unit(v, 1)
	}
	if y := g.foldRows(held, rows, math.MaxInt); y != nil {
		return y
	}
	g.fail("a weight is NaN or infinite")
	return zeros(len(rows))
}

// foldRows returns nil if a row would round, or take more than the given work.
func (g *Graph) foldRows(x []*Value, rows []Row, work int) []*Value {
	if g.err != nil {
		return zeros(len(rows))
	}
	depth, consecutive := 0, false
	if slices.ContainsFunc(rows, func(r Row) bool { return r.Index == nil }) {
		depth, consecutive = consecutiveAtoms(x)
	}
	values, y := make([]Value, len(rows)), make([]*Value, len(rows))
	spent, skipped := g.spent, g.skipped
	for i := range rows {
		row := &rows[i]
		if consecutive && row.Index == nil && len(row.Weights) == len(x) {
			values[i] = Value{first: x[0].first, weights: row.Weights, bias: row.Bias, depth: depth}
		} else if !g.fold(&values[i], x, row, &work) {
			g.spent, g.skipped = spent, skipped
			return nil
		}
		y[i] = &values[i]
	}
	if g.curved {
		inheritNeeds(y, x, rows)
	}
	g.spend(valueCost * len(rows))
	return y
}

// consecutiveAtoms recognises the input of an ordinary dense layer, whose
// weights can be used where they lie.
func consecutiveAtoms(x []*Value) (depth int, ok bool) {
	for i, v := range x {
		if !v.isAtom() || v.first != x[0].first+i {
			return 0, false
		}
		depth = max(depth, v.depth)
	}
	return depth, len(x) > 0
}

// A value is stored sparse if it fills less than one part in sparseShare of its span.
const sparseShare = 16

// fold sets sum to the row's value and reports whether that was exact.
func (g *Graph) fold(sum *Value, x []*Value, row *Row, work *int) bool {
	first, end, variables, summands, spans := math.MaxInt, 0, 0, 2, 0
	var shared *Value
	sum.bias = row.Bias
	for k, c := range row.Weights {
		v := row.operand(x, k)
		if !addProduct(&sum.bias, c, v.bias) {
			return false
		}
		if v.isConstant() {
			continue
		}
		span := v.span()
		first, end = min(first, v.first), max(end, v.first+span)
		sum.depth = max(sum.depth, v.depth)
		variables++
		if c != 0 {
			summands, spans = summands+len(v.weights), spans+span
		}
		if c == 1 {
			shared = v
		}
	}
	if variables == 0 {
		return true
	}
	sum.first = first
	if variables == 1 && shared != nil {
		sum.weights, sum.index = shared.weights, shared.index
		return true
	}
	if *work -= spans; *work < 0 {
		return false
	}
	if sparseShare*summands < end-first {
		g.skipped += end - first - 2*summands
		return g.spend(2*summands) && g.foldSparse(sum, x, row, append(make([]int, 0, summands), first, end-1))
	}
	if !g.spend(end - first) {
		return false
	}
	sum.weights = make([]float64, end-first)
	return addRow(sum.weights, first, x, row)
}

// foldSparse sets sum's weights, given the ends of its span.
func (g *Graph) foldSparse(sum *Value, x []*Value, row *Row, index []int) (exact bool) {
	g.sums = append(g.sums, make([]float64, len(g.atoms)-len(g.sums))...)
	exact = addRow(g.sums, 0, x, row)
	for k, c := range row.Weights {
		if c != 0 {
			for id := range row.operand(x, k).affine().Summands() {
				index = append(index, id)
			}
		}
	}
	slices.Sort(index)
	sum.index = slices.Compact(index)
	sum.weights = make([]float64, len(sum.index))
	for k, id := range sum.index {
		sum.weights[k], g.sums[id] = g.sums[id], 0
	}
	return exact
}

// addRow adds the row's weights to sums, which start at atom first, and reports whether that was exact.
func addRow(sums []float64, first int, x []*Value, row *Row) bool {
	for k, c := range row.Weights {
		if c == 0 {
			continue
		}
		for id, w := range row.operand(x, k).affine().Summands() {
			if !addProduct(&sums[id-first], c, w) {
				return false
			}
		}
	}
	return true
}

func addProduct(sum *float64, a, b float64) bool {
	product, productExact := Product(a, b)
	total, sumExact := Sum(*sum, product)
	*sum = total
	return productExact && sumExact
}

// minCheckedProduct is where a product's rounding error could itself underflow,
// and so go unseen.
const minCheckedProduct = 0x1p-900

// Product returns a·b rounded, and whether it is finite and certainly exact.
func Product(a, b float64) (float64, bool) {
	p := float64(a * b) // the conversion forbids fusing with a later sum
	if math.Abs(p) < minCheckedProduct {
		return p, a == 0 || b == 0 || math.Abs(a) == 1 || math.Abs(b) == 1
	}
	return p, math.FMA(a, b, -p) == 0
}

// Sum returns a+b rounded, and whether it is finite and exact.
func Sum(a, b float64) (float64, bool) {
	// Taking the larger operand from the rounded sum never rounds.
	s := a + b
	return s, s-a == b && s-b == a
}
