package zonotope

import (
	"math"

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
	guilt            []float64 // how much error each input causes
	hessian, half    kernel.Matrix
	transposed, full kernel.Matrix
	// The sum of the bends, each bounded alone; how far it is from the quadratic form; and its size.
	bends            interval.Interval
	misfit, bendSize float64
}

// Output returns a result of the last Forward, less another one unless that is negative.
func (p *Pass) Output(result, less int) Form {
	inputs := len(p.inputs)
	p.effects, p.factors, p.guilt = kernel.Zeros(p.effects, p.stride), kernel.Zeros(p.factors, p.stride), kernel.Zeros(p.guilt, inputs)
	p.bends, p.misfit, p.bendSize = interval.Interval{}, 0, 0
	p.hessian.Reset(inputs, inputs)
	constant, size := p.seed(1, &p.function.Results[result])
	if less >= 0 {
		c, s := p.seed(-1, &p.function.Results[less])
		constant, size = constant+c, size+s
	}
	gap := 0.0
	for k := len(p.layers) - 1; k >= 0; k-- {
		l := &p.layers[k]
		for i := range l.nodes {
			column := l.first + i
			if l.nodes[i].Op == expr.Factor {
				p.effects[column] = p.effects[column-1]
			}
			u, effect := &p.units[column], p.effects[column]
			p.factors[i] = effect * u.Slope
			constant += effect*u.Value + p.factors[i]*(l.bias[i]-p.arguments.Data[column])
			if size += math.Abs(effect) * p.valueExtents.Data[p.stride+column]; u.Gap != 0 && effect != 0 {
				gap += math.Abs(effect) * u.Gap
				p.addBend(column, effect)
			}
		}
		kernel.MulAdd(kernel.Matrix{Data: p.effects[l.source:]}, kernel.Matrix{Data: p.factors}, l.rows, 1, len(l.nodes), l.rows.Stride)
	}
	bends := Ball(p.boundBends())
	sum := p.space.Sum(constant)
	sum.Add(1, &bends)
	for i := range p.inputs {
		sum.Add(p.effects[i], &p.inputs[i])
		p.space.Accuse(&p.inputs[i], p.guilt[i]*p.inputs[i].Radius())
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

// addBend takes a unit that is not linear.
func (p *Pass) addBend(column int, effect float64) {
	u, box := &p.units[column], tiny
	for i := range p.gathered {
		p.gathered[i] = p.arguments.Data[(1+i)*p.stride+column]
		box += math.Abs(p.gathered[i]) * p.inputs[i].spread
	}
	weight, reach := effect*u.Bend, u.radius()
	misfit := math.Abs(weight) * (2*u.linear + u.rest) * u.rest
	guilt := (math.Abs(effect)*u.Gap + misfit) / box
	for i, w := range p.gathered {
		p.guilt[i] += guilt * math.Abs(w)
	}
	if weight == 0 {
		return
	}
	p.bends.Lower, p.bends.Upper = p.bends.Lower+min(weight, 0)*reach*reach, p.bends.Upper+max(weight, 0)*reach*reach
	p.misfit, p.bendSize = p.misfit+misfit, p.bendSize+math.Abs(weight)*box*box
	for i := 0; i < len(p.gathered) && len(p.gathered) <= mostBentInputs; i++ {
		row, factor := p.hessian.Row(i)[:i+1], weight*p.gathered[i]
		for k := range row {
			row[k] += factor * p.gathered[k]
		}
	}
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
	for i := range inputs {
		for k := range i {
			p.hessian.Row(k)[i] = p.hessian.Row(i)[k]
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
