package onnx

import (
	"math"
	"slices"
	"strings"

	"eqtree/internal/expr"
)

func (c *call) gemm() *value {
	c.ignore("broadcast")
	a, b := c.input(0), c.input(1)
	// MATLAB leaves out the Flatten after its image input, as Caffe2 allowed. With
	// one sample along one axis, no order of flattening gives another row.
	if a.rank() > 2 && a.shape[0] == 1 && slices.Max(a.shape) == a.count() {
		a = c.reshaped(a, []int{1, a.count()})
	}
	if a.rank() != 2 || b.rank() != 2 {
		c.refuse("the shapes %v and %v are not both matrices", a.shape, b.shape)
	}
	if c.int("transA", 0) != 0 {
		a = c.transposed(a)
	}
	y := c.products(a, b, c.int("transB", 0) != 0)
	alpha, beta := c.float("alpha", 1), c.float("beta", 1)
	if alpha != 1 {
		y = c.multiply(y, scalar(alpha))
	}
	bias := c.optional(2)
	if bias == nil {
		return y
	}
	if beta != 1 {
		bias = c.multiply(bias, scalar(beta))
	}
	return c.add(y, c.broadcast(bias, y.shape))
}

// transposed swaps the axes of a matrix.
func (c *call) transposed(x *value) *value {
	if !x.isConstant() || x.texts != nil {
		return c.permuted(x, []int{1, 0})
	}
	// Weights are large, so they skip the list of positions.
	rows, columns := x.shape[0], x.shape[1]
	y := &value{name: x.name, shape: []int{columns, rows}, element: x.element, numbers: make([]float64, c.size(x.shape))}
	for j := range columns {
		for i := range rows {
			y.numbers[j*rows+i] = x.numbers[i*columns+j]
		}
	}
	return y
}

// block returns the i-th run of elements of the given shape, without copying.
func (v *value) block(i int, shape ...int) *value {
	count := product(shape)
	return &value{
		name: v.name, shape: shape, element: v.element, numbers: run(v.numbers, i, count),
		variables: run(v.variables, i, count), finals: run(v.finals, i, count), texts: run(v.texts, i, count),
	}
}

func run[T any](elements []T, i, count int) []T {
	if len(elements) == 0 {
		return nil
	}
	return elements[i*count : (i+1)*count]
}

// productsPerWork discounts multiplications, which take time but no memory.
const productsPerWork = 2

// products returns a·b, or a·bᵀ if byRows.
func (c *call) products(a, b *value, byRows bool) *value {
	if rows := c.sparseRows(a, b, byRows); rows != nil {
		return c.applyRows(a, rows, len(b.numbers)/sparseShare)
	}
	if !byRows {
		b = c.transposed(b)
	}
	return c.rowProducts(a, b)
}

// sparseShare is the most zeros for each weight that a matrix can have and count as dense.
const sparseShare = 64

// sparseRows returns the weights into each output, if b is a large constant that is nearly
// all zeros and fits a. A row keeps both its ends, and so the span of a dense one.
func (c *call) sparseRows(a, b *value, byRows bool) []expr.Row {
	const large = 1 << 20
	in, out := b.shape[0], b.shape[1]
	if byRows {
		in, out = out, in
	}
	if a.isConstant() || len(b.numbers) < large || b.texts != nil || a.shape[1] != in {
		return nil
	}
	if slices.ContainsFunc(c.operands(a), (*expr.Value).Partial) { // 0 times an undefined value is undefined
		return nil
	}
	c.requireNarrow(max(out, c.size([]int{a.shape[0], out})))
	c.spend(len(b.numbers) / productsPerWork)
	rows, room := make([]expr.Row, out), len(b.numbers)/sparseShare
	for i := range b.shape[0] {
		for j, w := range run(b.numbers, i, b.shape[1]) {
			output, input := j, i
			if byRows {
				output, input = i, j
			}
			if w == 0 && input != 0 && input != in-1 {
				continue
			}
			if room--; room < 0 || !(math.Abs(w) <= math.MaxFloat64) {
				return nil
			}
			rows[output].Index, rows[output].Weights = append(rows[output].Index, input), append(rows[output].Weights, w)
		}
	}
	return rows
}

// rowProducts returns a·bᵀ.
func (c *call) rowProducts(a, b *value) *value {
	if a.isConstant() && !b.isConstant() {
		return c.transposed(c.rowProducts(b, a))
	}
	samples, in, out := a.shape[0], a.shape[1], b.shape[0]
	if b.shape[1] != in || a.count() == 0 || b.count() == 0 {
		c.refuse("the shapes do not fit: %d×%d values meet weights for %d inputs and %d outputs", samples, in, b.shape[1], out)
	}
	c.requireNarrow(max(samples, out))
	if !a.isConstant() {
		c.requireNarrow(c.size([]int{samples, out}))
	}
	if !b.isConstant() {
		return c.innerProducts(a, b)
	}
	weights := c.weights(b, "second factor")
	rows := make([]expr.Row, out)
	for i := range rows {
		rows[i].Weights = weights[i*in : (i+1)*in]
	}
	return c.applyRows(a, rows, len(weights)/productsPerWork)
}

// applyRows combines each row of a, for that much work.
func (c *call) applyRows(a *value, rows []expr.Row, work int) *value {
	parts := make([]*value, a.shape[0])
	for i := range parts {
		c.spend(nodeWork + len(rows) + work)
		parts[i] = c.combine(a.block(i, a.shape[1]), []int{len(rows)}, rows)
	}
	return c.reshaped(c.joined(parts...), []int{len(parts), len(rows)})
}

// innerProducts is rowProducts where both matrices depend on the input.
func (c *call) innerProducts(a, b *value) *value {
	shape := []int{a.shape[0], b.shape[0]}
	terms := c.multiply(c.reshaped(a, []int{shape[0], 1, a.shape[1]}), b)
	lanes, _ := c.lanes(terms.shape, []int{2})
	return c.sums(terms, shape, lanes, nil)
}

func (c *call) matMul() *value { return c.matrixProduct(c.input(0), c.input(1)) }

// matrixProduct is NumPy's matmul: vectors count as matrices, and leading axes broadcast.
func (c *call) matrixProduct(a, b *value) *value {
	if a.rank() == 0 || b.rank() == 0 || a.count() == 0 || b.count() == 0 {
		c.refuse("it cannot multiply the shapes %v and %v", a.shape, b.shape)
	}
	left, right := a.shape, b.shape
	var kept []int
	if a.rank() == 1 {
		left = []int{1, a.count()}
	} else {
		kept = append(kept, left[len(left)-2])
	}
	if b.rank() == 1 {
		right = []int{b.count(), 1}
	} else {
		kept = append(kept, right[len(right)-1])
	}
	leftStack, left := left[:len(left)-2], left[len(left)-2:]
	rightStack, right := right[:len(right)-2], right[len(right)-2:]
	stack := c.commonShape(leftStack, rightStack)
	c.requireNarrow(c.size(stack))
	leftSteps, rightSteps := c.broadcastSteps(leftStack, stack), c.broadcastSteps(rightStack, stack)
	var parts []*value
	for _, at := range positions(stack) {
		parts = append(parts, c.products(a.block(dot(at, leftSteps), left...), b.block(dot(at, rightSteps), right...), false))
	}
	return c.reshaped(c.joined(parts...), slices.Concat(stack, kept))
}

// einsum sorts the axes of two operands into a stack of matrix products.
func (c *call) einsum() *value {
	equation := strings.ReplaceAll(c.text("equation", ""), " ", "")
	a, b := c.input(0), c.input(1)
	left, right, result := c.subscripts(equation, a.rank(), b.rank())
	var stack, rows, inner, columns []rune
	sizes := map[rune]int{}
	for i, letter := range slices.Concat(left, right) {
		size := slices.Concat(a.shape, b.shape)[i]
		inBoth, stays := slices.Contains(left, letter) && slices.Contains(right, letter), slices.Contains(result, letter)
		switch known, seen := sizes[letter]; {
		case seen && known == size:
		case seen || !inBoth && !stays:
			c.refuse("the equation %q broadcasts or sums within one operand; write it with MatMul", equation)
		case inBoth && stays:
			stack = append(stack, letter)
		case inBoth:
			inner = append(inner, letter)
		case i < len(left):
			rows = append(rows, letter)
		default:
			columns = append(columns, letter)
		}
		sizes[letter] = size
	}
	shapeOf := func(letters []rune) (shape []int) {
		for _, letter := range letters {
			shape = append(shape, sizes[letter])
		}
		return shape
	}
	matrices := func(x *value, letters, rows, columns []rune) *value {
		x = c.permuted(x, axesOf(slices.Concat(stack, rows, columns), letters))
		return c.reshaped(x, []int{product(shapeOf(stack)), product(shapeOf(rows)), product(shapeOf(columns))})
	}
	letters := slices.Concat(stack, rows, columns)
	y := c.matrixProduct(matrices(a, left, rows, inner), matrices(b, right, inner, columns))
	return c.permuted(c.reshaped(y, shapeOf(letters)), axesOf(result, letters))
}

func axesOf(wanted, letters []rune) (axes []int) {
	for _, letter := range wanted {
		axes = append(axes, slices.Index(letters, letter))
	}
	return axes
}

// subscripts returns one letter for each axis of the operands and the result.
func (c *call) subscripts(equation string, leftRank, rightRank int) (left, right, result []rune) {
	operands, output, explicit := strings.Cut(equation, "->")
	first, second, _ := strings.Cut(operands, ",")
	// The axes of an ellipsis get letters of their own, aligned at the right.
	const spare = "0123456789"
	widest := 0
	spell := func(term string, rank int) []rune {
		width := min(max(rank-len(term)+len("..."), 0), len(spare))
		if strings.Contains(term, "...") {
			widest = max(widest, width)
		}
		return []rune(strings.Replace(term, "...", spare[len(spare)-width:], 1))
	}
	left, right = spell(first, leftRank), spell(second, rightRank)
	result = []rune(strings.Replace(output, "...", spare[len(spare)-widest:], 1))
	distinct := func(letters []rune) bool {
		return len(slices.Compact(slices.Sorted(slices.Values(letters)))) == len(letters)
	}
	if !explicit || len(left) != leftRank || len(right) != rightRank || !distinct(left) || !distinct(right) || !distinct(result) ||
		slices.Contains(axesOf(result, slices.Concat(left, right)), -1) {
		c.refuse("the equation %q is not a plain product of two operands; write it with MatMul", equation)
	}
	return left, right, result
}
