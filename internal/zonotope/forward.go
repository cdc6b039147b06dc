package zonotope

import (
	"math"

	"eqtree/internal/expr"
	"eqtree/internal/kernel"
	"eqtree/internal/unit"
)

// A Pass takes forms through a network, in two sweeps.
//
// Forward, it finds the range of each unit's argument, and a parabola around the unit on that.
// A column is there a centre, a multiple of each input's deviation, and a radius for the rest.
// So the cost grows with the inputs and not with their symbols. Only the open hinges of early
// layers get symbols, as radii would grow fast with the depth.
//
// Backward, it replaces each unit in an output by its parabola. A gap then counts once, times
// the true effect of its unit on that output.
type Pass struct {
	*Network
	space  *Space
	inputs []Form

	deviations kernel.Matrix // the weights of each input
	// values and arguments have a row of centres, one for each input, and one for each symbol.
	values, arguments kernel.Matrix
	rows              int
	// A row of radii and a row of sizes, for the values and for the arguments.
	valueExtents, extents kernel.Matrix
	units                 []relaxed
	slopes                []float64
	gathered, mixed       []float64
	backward
}

// relaxed is what the forward sweep has found for a node.
type relaxed struct {
	unit.Parabola         // around the centre of its argument
	linear, rest  float64 // the argument's radius: what the inputs explain, and what not
	boxed         float64 // the first, if the inputs did not move together
}

const mostHingeSymbols = 24

// NewPass returns the scratch space for one goroutine.
func (n *Network) NewPass(space *Space) *Pass {
	p, rows := &Pass{Network: n, space: space}, 1+n.function.Inputs()+mostHingeSymbols+3
	p.values.Reset(rows, n.stride)
	p.arguments.Reset(rows, n.stride)
	p.valueExtents.Reset(4, n.stride)
	p.extents.Reset(4, n.stride)
	p.units, p.slopes, p.gathered = make([]relaxed, n.stride), make([]float64, n.stride), make([]float64, n.function.Inputs())
	return p
}

// Forward starts a pass. It reports false if a unit may be undefined, or a number too large.
func (p *Pass) Forward(inputs []Form) bool {
	p.inputs, p.rows = append(p.inputs[:0], inputs...), 1+len(inputs)
	p.deviations.Reset(len(inputs), kernel.Stride(p.space.symbols+1))
	p.mixed = kernel.Zeros(p.mixed, p.deviations.Stride)
	for i := range inputs {
		x := &inputs[i]
		copy(p.deviations.Row(i), x.Weights)
		p.values.Row(0)[i], p.values.Row(1 + i)[i] = x.Centre, 1
		p.valueExtents.Row(0)[i], p.valueExtents.Row(1)[i] = x.Slack, x.Size()
	}
	for k := range p.layers {
		l := &p.layers[k]
		if p.sumArguments(l); !p.relax(l) {
			return false
		}
		p.passOn(l, k+2 < len(p.layers))
	}
	return true
}

func (p *Pass) sumArguments(l *layer) {
	// The kernel is several times as fast on four rows at once. Those to spare are never read.
	width, rows := l.columns.Stride, kernel.Padded(p.rows)
	if p.rows%kernel.Lanes == 1 {
		rows = p.rows
	}
	for r := range rows {
		if clear(p.arguments.Row(r)[l.first:][:width]); r >= p.rows {
			clear(p.values.Row(r)[l.source:][:l.span])
		}
	}
	copy(p.arguments.Row(0)[l.first:], l.bias)
	kernel.MulAdd(p.arguments.At(0, l.first), p.values.At(0, l.source), l.columns, rows, l.span, width)
	radii, sizes := p.extents.Row(0)[l.first:][:width], p.extents.Row(1)[l.first:][:width]
	clear(radii)
	clear(sizes)
	kernel.MulAdd(p.extents.At(0, l.first), p.valueExtents.At(0, l.source), l.sizes, 4, l.span, width)
	units := p.units[l.first:][:len(l.nodes)]
	for i := range units {
		sizes[i] = (sizes[i]+math.Abs(l.bias[i]))*(1+p.gamma) + tiny
		radii[i] = radii[i]*(1+p.gamma) + p.gamma*sizes[i]
		units[i].linear, units[i].rest = 0, radii[i]
	}
	for r := 1; r < p.rows; r++ {
		row := p.arguments.Row(r)[l.first:][:len(units)]
		if r <= len(p.inputs) {
			spread := p.inputs[r-1].spread
			for i, w := range row {
				units[i].linear += math.Abs(w) * spread
			}
			continue
		}
		for i, w := range row {
			units[i].rest += math.Abs(w)
		}
	}
}

// relax finds the parabola of each node.
func (p *Pass) relax(l *layer) bool {
	centres, sizes := p.arguments.Row(0), p.extents.Row(1)
	for i := range l.nodes {
		n, column := &l.nodes[i], l.first+i
		u, centre := &p.units[column], centres[column]
		if u.boxed = u.linear; !(sizes[column] < Largest) {
			return false
		}
		slope, isHinge := n.Hinge()
		if !isHinge || slope != 1 && math.Abs(centre) < u.radius() {
			p.tighten(column)
		}
		switch radius := u.radius(); {
		case isHinge && (slope == 1 || centre >= radius):
			u.Parabola = unit.Parabola{Value: centre, Slope: 1}
		case isHinge && centre <= -radius:
			u.Parabola = unit.Parabola{Value: slope * centre, Slope: slope}
		case n.Op == expr.Apply:
			if u.Parabola = unit.Around(n.Kind, centre, radius); !(math.Abs(u.Value)+math.Abs(u.Slope)+u.Gap < Largest) {
				return false
			}
		case n.Op == expr.Factor: // each half has its share of the tangent plane
			x := &p.units[column-1]
			x.Parabola = unit.Parabola{Value: centres[column-1] * centre, Slope: centre, Gap: x.radius() * radius}
			u.Parabola = unit.Parabola{Slope: centres[column-1]}
		}
	}
	return true
}

func (u *relaxed) radius() float64 { return (u.linear + u.rest) * inflate }

// tighten uses that the inputs move together.
func (p *Pass) tighten(column int) {
	for i := range p.gathered {
		p.gathered[i] = p.arguments.Data[(1+i)*p.stride+column]
	}
	clear(p.mixed)
	kernel.MulAdd(kernel.Matrix{Data: p.mixed}, kernel.Matrix{Data: p.gathered}, p.deviations, 1, len(p.gathered), len(p.mixed))
	u := &p.units[column]
	u.linear = min(u.linear, p.space.norm(p.mixed)+p.gamma*u.linear)
}

// passOn turns the layer's arguments into its values.
func (p *Pass) passOn(l *layer, withSymbols bool) {
	units, slopes := p.units[l.first:][:len(l.nodes)], p.slopes[l.first:][:len(l.nodes)]
	centres, radii, sizes := p.values.Row(0)[l.first:], p.valueExtents.Row(0)[l.first:], p.valueExtents.Row(1)[l.first:]
	for i := range units {
		u := &units[i]
		reach := u.radius()
		sag := u.Bend * reach * reach / 2
		slopes[i], centres[i] = u.Slope, u.Value+sag
		sizes[i] = math.Abs(u.Value) + math.Abs(u.Slope)*p.extents.Row(1)[l.first+i]*2 + 2*math.Abs(sag) + u.Gap
		radii[i] = math.Abs(u.Slope)*p.extents.Row(0)[l.first+i] + math.Abs(sag) + u.Gap + 4*epsilon*sizes[i]
	}
	for r := 1; r < p.rows; r++ {
		values := p.values.Row(r)[l.first:][:len(slopes)]
		for i, w := range p.arguments.Row(r)[l.first:][:len(slopes)] {
			values[i] = w * slopes[i]
		}
	}
	for i := range l.nodes {
		column := l.first + i
		if _, isHinge := l.nodes[i].Hinge(); isHinge && withSymbols && units[i].Gap > 0 && p.rows <= len(p.inputs)+mostHingeSymbols {
			clear(p.values.Row(p.rows))
			p.values.Row(p.rows)[column], radii[i] = units[i].Gap, radii[i]-units[i].Gap+4*epsilon*sizes[i]
			p.rows++
		} else if l.nodes[i].Op == expr.Factor {
			for r := 1; r < p.rows; r++ {
				p.values.Row(r)[column-1] += p.values.Row(r)[column]
			}
			radii[i-1], sizes[i-1] = radii[i-1]+radii[i]+4*epsilon*sizes[i-1], sizes[i-1]+sizes[i]
		}
	}
}
