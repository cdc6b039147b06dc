package zonotope

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/expr"
	"eqtree/internal/interval"
	"eqtree/internal/kernel"
)

// The bends of the parabolas add up to Σ λ·bend·d², where λ is a unit's effect on the output.
// Its argument's deviation d is a linear function J of the inputs, but for a small rest. So the
// sum is nearly the quadratic form with matrix H = Σ λ·bend·J·Jᵀ, which is half the network's
// Hessian. The units' bends largely cancel in H, and in a sum of their gaps they would not.

const mostBentInputs = 32 // H costs their square for each unit

// backward is the scratch space of that sweep.
type backward struct {
	effects, factors []float64
	weights, guilt   []float64 // for each column: λ·bend, and its error for the size of its argument
	hessian, half    kernel.Matrix
	transposed, full kernel.Matrix
	// The sum of the bends, each bounded alone; how far it is from the quadratic form; and its size.
	bends            interval.Interval
	misfit, bendSize float64
}

// Output returns a result of the last Forward, less another one unless that is negative.
func (p *Pass) Output(result, less int) Form {
	p.effects, p.factors = kernel.Zeros(p.effects, p.stride), kernel.Zeros(p.factors, p.stride)
	p.weights, p.guilt = kernel.Zeros(p.weights, p.function.Columns()), kernel.Zeros(p.guilt, p.function.Columns())
	p.bends, p.misfit, p.bendSize = interval.Interval{}, 0, 0
	constant, size := p.seed(1, &p.function.Results[result])
	if less >= 0 {
		c, s := p.seed(-1, &p.function.Results[less])
		constant, size = constant+c, size+s
	}
	gap := 0.0
	for k := len(p.layers) - 1; k >= 0; k-- {
		l := &p.layers[k]
		clear(p.factors[:len(l.nodes)])
		for _, pair := range l.mirrors { // relu(z) = relu(-z) + z, so that their gaps cancel
			effect := &p.effects[l.first+pair[1]]
			p.effects[l.first+pair[0]] += *effect
			size += math.Abs(*effect) * 4 * p.extents.Data[p.stride+l.first+pair[1]]
			constant, p.factors[pair[1]], *effect = constant+*effect*l.bias[pair[1]], *effect, 0
		}
		for i := range l.nodes {
			column := l.first + i
			if l.nodes[i].Op == expr.Factor {
				p.effects[column] = p.effects[column-1]
			}
			u, effect := &p.units[column], p.effects[column]
			if effect == 0 {
				continue
			}
			p.factors[i] = effect * u.Slope
			constant += effect*u.Value + p.factors[i]*(l.bias[i]-p.arguments.Data[column])
			if size += math.Abs(effect) * p.valueExtents.Data[p.stride+column]; u.Gap != 0 {
				gap += math.Abs(effect) * u.Gap
				p.addBend(column, effect)
			}
		}
		for i, factor := range p.factors[:len(l.nodes)] {
			if factor != 0 && l.span > 0 {
				kernel.AddScaled(p.effects[l.source:][:l.rows.Stride], factor, l.rows.Row(i))
			}
		}
	}
	bends := Ball(p.boundBends())
	sum := p.space.Sum(constant)
	sum.Add(1, &bends)
	for i := range p.inputs {
		sum.Add(p.effects[i], &p.inputs[i])
		p.space.Accuse(&p.inputs[i], kernel.DotAbs(p.jacobian(i), p.guilt[len(p.inputs):])*p.inputs[i].Radius())
	}
	return p.space.Share(sum.Form().Widened(gap + 4*p.gamma*size))
}

func (p *Pass) seed(sign float64, a *expr.Affine) (constant, size float64) {
	size = math.Abs(a.Bias)
	for column, w := range a.Summands() {
		p.effects[column] += sign * w
		size += math.Abs(w) * p.valueExtents.Data[p.stride+column]
	}
	return sign * a.Bias, size
}

// jacobian returns the slope of each node's argument along an input.
func (p *Pass) jacobian(input int) []float64 {
	return p.arguments.Row(1 + input)[len(p.inputs):p.function.Columns()]
}

// addBend takes a unit that is not linear.
func (p *Pass) addBend(column int, effect float64) {
	u := &p.units[column]
	weight, reach := effect*u.Bend, u.radius()
	misfit := math.Abs(weight) * (2*u.linear + u.rest) * u.rest
	p.weights[column], p.guilt[column] = weight, (math.Abs(effect)*u.Gap+misfit)/(u.boxed+tiny)
	p.bends.Lower, p.bends.Upper = p.bends.Lower+min(weight, 0)*reach*reach, p.bends.Upper+max(weight, 0)*reach*reach
	p.misfit, p.bendSize = p.misfit+misfit, p.bendSize+math.Abs(weight)*u.boxed*u.boxed
}

// boundBends writes the quadratic form over the symbols. The square of one lies in [0, 1], and
// the product of two in [-1, 1].
func (p *Pass) boundBends() interval.Interval {
	alone := interval.Interval{Lower: p.bends.Lower * inflate, Upper: p.bends.Upper * inflate}
	inputs, symbols := len(p.inputs), p.deviations.Stride
	if p.bendSize == 0 || inputs > mostBentInputs {
		return alone
	}
	p.half.Reset(inputs, symbols)
	p.transposed.Reshape(symbols, inputs)
	p.full.Reset(symbols, symbols)
	p.hessian.Reshape(inputs, inputs)
	for i := range inputs {
		weighted := floats.MulTo(p.factors[:len(p.function.Nodes)], p.weights[inputs:], p.jacobian(i))
		for k := range i + 1 {
			entry := floats.Dot(weighted, p.jacobian(k))
			p.hessian.Row(i)[k], p.hessian.Row(k)[i] = entry, entry
		}
		for j, w := range p.deviations.Row(i) {
			p.transposed.Data[j*inputs+i] = w
		}
	}
	kernel.MulAdd(p.half, p.hessian, p.deviations, inputs, inputs, symbols)
	kernel.MulAdd(p.full, p.transposed, p.half, symbols, inputs, symbols)
	doubt := p.misfit*inflate + (4*p.gamma+float64(symbols)*4*epsilon)*p.bendSize
	together := interval.Interval{Lower: -doubt, Upper: doubt}
	for j := range symbols {
		row := p.full.Row(j)
		square, all := row[j], p.space.norm(row)
		together.Lower, together.Upper = together.Lower-(all-max(square, 0)), together.Upper+(all+min(square, 0))
		if j < len(p.space.pending) {
			p.space.pending[j] += all
		}
	}
	return alone.Meet(interval.Interval{Lower: together.Lower * inflate, Upper: together.Upper * inflate})
}
