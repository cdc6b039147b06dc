package expr

import (
	"math"
	"slices"

	"eqtree/internal/unit"
	"eqtree/network"
)

// Curve applies any kind of unit to each value.
func (g *Graph) Curve(z []*Value, kind unit.Kind) []*Value {
	if slope, isHinge := kind.(unit.Hinge); isHinge {
		return g.Unit(z, float64(slope))
	}
	y := make([]*Value, len(z))
	for i, v := range z {
		y[i] = g.curve(atom{argument: v, kind: kind, depth: v.depth + 1})
	}
	return y
}

func (g *Graph) curve(a atom) *Value {
	if g.curved = true; !g.spend(valueCost) {
		return Constant(0)
	}
	a.partOf = g.within
	return g.newAtom(a)
}

// named gives the curves that are made until done is called those names.
func (g *Graph) named(names ...string) (done func()) {
	before := g.within
	g.within = names
	return func() { g.within = before }
}

// Multiply returns a·b, for operands of equal length.
func (g *Graph) Multiply(a, b []*Value) []*Value {
	a, b = constantFirst(a, b)
	y := make([]*Value, len(a))
	for i := range y {
		switch {
		case a[i].isConstant():
			y[i] = g.Scale(b[i:i+1], a[i].bias)[0]
		case a[i].equals(b[i]):
			y[i] = g.Curve(a[i:i+1], unit.Power(2))[0]
		case g.fused(a[i], b[i]) != nil:
			y[i] = g.Curve(a[i:i+1], g.fused(a[i], b[i]))[0]
		case g.fused(b[i], a[i]) != nil:
			y[i] = g.Curve(b[i:i+1], g.fused(b[i], a[i]))[0]
		default:
			y[i] = g.curve(atom{argument: a[i], factor: b[i], depth: max(a[i].depth, b[i].depth) + 1})
		}
		y[i] = y[i].needing(needsOf(y[i], a[i], b[i]))
	}
	return y
}

func (v *Value) equals(w *Value) bool {
	return v.affine().Equal(w.affine())
}

// fused returns the one unit that z·gate is, or nil. Its bounds are much tighter.
func (g *Graph) fused(z, gate *Value) unit.Kind {
	if x := g.argumentOf(gate, unit.Sigmoid); x != nil && x.equals(z) {
		return unit.SiLU
	}
	if x := g.argumentOf(g.argumentOf(gate, unit.Tanh), unit.Softplus); x != nil && x.equals(z) {
		return unit.Mish
	}
	return nil
}

// argumentOf returns z if v is that kind of unit of z, and else nil.
func (g *Graph) argumentOf(v *Value, kind unit.Kind) *Value {
	if v == nil || !v.isAtom() || g.atoms[v.first].kind != kind {
		return nil
	}
	return g.atoms[v.first].argument
}

// Inverse returns 1/z.
func (g *Graph) Inverse(z []*Value) []*Value {
	y := make([]*Value, len(z))
	for i, v := range z {
		if square := g.argumentOf(v, unit.Sqrt); square != nil && v.needs.atom == v.first {
			y[i] = g.Curve([]*Value{square}, unit.InverseSqrt)[0]
		} else {
			y[i] = g.Curve(z[i:i+1], unit.Power(-1))[0]
		}
	}
	return y
}

// Quotient returns a/b, for operands of equal length.
func (g *Graph) Quotient(a, b []*Value) []*Value { return g.Multiply(a, g.Inverse(b)) }

// ELU returns z > 0 ? z : alpha·(exp z - 1).
func (g *Graph) ELU(z []*Value, alpha float64) []*Value {
	if alpha == 1 {
		return g.Curve(z, unit.ELU)
	}
	positive := g.Unit(z, 0)
	return g.Add(positive, g.Scale(g.Sub(g.Curve(z, unit.ELU), positive), alpha))
}

// Standardize returns x over the root of its mean square plus epsilon: RMSNorm without
// its gain, or if centred, LayerNorm. With s the sum of the squares of d = n·(x - mean),
// that is d·√n/√(s + n³·epsilon), so that only √n is not a float, and it is a unit.
func (g *Graph) Standardize(x []*Value, epsilon float64, centred bool) []*Value {
	name := "RMSNorm"
	if centred {
		name = "LayerNorm"
	}
	defer g.named(name)()
	n, ones := float64(len(x)), slices.Repeat(g.one, len(x))
	floor := g.Scale([]*Value{Constant(epsilon)}, n)
	if centred {
		total := g.narrow(g.Combine(x, []Row{{Weights: ones}}))
		x, floor = g.narrow(g.Sub(g.Scale(g.narrow(x), n), repeat(total[0], len(x)))), g.Scale(floor, n*n)
	}
	squares := g.Combine(g.Curve(x, unit.Power(2)), []Row{{Weights: ones}})
	factor := g.Multiply(g.Curve(g.Add(squares, floor), unit.InverseSqrt), g.Curve([]*Value{Constant(n)}, unit.Sqrt))
	y := g.Multiply(x, repeat(factor[0], len(x)))
	for _, v := range y {
		// The squares of the results sum to at most n.
		if epsilon >= 0 && v.isAtom() && g.atoms[v.first].factor != nil {
			g.atoms[v.first].limit = math.Nextafter(math.Sqrt(n), math.Inf(1))
		}
	}
	return y
}

// Choose returns test > 0 ? a : b, for operands of equal length.
func (g *Graph) Choose(test, a, b []*Value) []*Value {
	return g.Select(g.Curve(test, unit.Step{}), a, b)
}

// Select returns a where the flag is 1 and b where it is 0, for operands of equal length.
func (g *Graph) Select(flags, a, b []*Value) []*Value {
	defer g.named(unit.Step{}.Name())()
	y := make([]*Value, len(flags))
	for i := range y {
		flag, yes, no := flags[i:i+1], a[i:i+1], b[i:i+1]
		if !a[i].isConstant() && !b[i].isConstant() {
			y[i] = g.Add(no, g.Multiply(flag, g.Sub(yes, no)))[0]
			continue
		}
		// A mask's constant is huge, and a difference with it would swamp the other side.
		on, off := g.hold(flags[i]), g.hold(g.Sub([]*Value{Constant(1)}, flag)[0])
		y[i] = g.Add(g.Multiply([]*Value{on}, yes), g.Multiply([]*Value{off}, no))[0]
	}
	return y
}

// Softmax returns the softmax of one or more values.
func (g *Graph) Softmax(z []*Value) []*Value {
	if len(z) == 1 {
		return g.Affine(z, []float64{0}, g.one)
	}
	defer g.named("Softmax")()
	return g.Curve(g.Sub(z, unit.Rivals(z, g.logAddExp)), unit.Sigmoid)
}

// LogSoftmax returns the logarithm of Softmax.
func (g *Graph) LogSoftmax(z []*Value) []*Value {
	if len(z) == 1 {
		return g.Scale(z, 0)
	}
	defer g.named("LogSoftmax")()
	return g.Scale(g.Curve(g.Sub(unit.Rivals(z, g.logAddExp), z), unit.Softplus), -1)
}

// LogSumExp returns log Σ exp z, of one or more values.
func (g *Graph) LogSumExp(z []*Value) *Value {
	if len(z) == 1 {
		return z[0]
	}
	defer g.named("LogSumExp")()
	return g.logAddExp(g.LogSumExp(z[:len(z)/2]), g.LogSumExp(z[len(z)/2:]))
}

// logAddExp returns log(exp a + exp b) as a + softplus(b - a), which cannot overflow.
func (g *Graph) logAddExp(a, b *Value) *Value {
	if a.isConstant() { // a masked score is hugely negative, and would swamp the other
		a, b = b, a
	}
	first := g.narrow([]*Value{a})
	return g.Add(first, g.Curve(g.Sub([]*Value{b}, first), unit.Softplus))[0]
}

// curvedNetwork is Network for a graph with curves. If the outputs depend on none,
// it is a chain of layers after all.
func (g *Graph) curvedNetwork(outputs []*Value) (*network.Network, error) {
	net, err := g.asGraph(outputs)
	if err != nil || Of(net).curves != nil {
		return net, err
	}
	straight, x := New(g.inputs)
	return straight.Network(straight.call(Of(net), x))
}

// asGraph returns the network that has a function in place of layers.
func (g *Graph) asGraph(outputs []*Value) (*network.Network, error) {
	b := NewBuilder(g.inputs)
	place := b.inputColumns()
	sum := func(v *Value) Affine {
		a := b.merged(v.affine(), place)
		if !isFinite(a.Bias) || slices.ContainsFunc(a.Weights, func(w float64) bool { return !isFinite(w) }) {
			g.fail("a weight is NaN or infinite")
		}
		return a
	}
	for _, a := range g.atoms[g.inputs:] {
		if slope, _ := a.kind.(unit.Hinge); !isFinite(float64(slope)) {
			g.fail("a unit has the slope %v", slope)
		}
		if a.factor != nil {
			place = append(place, b.multiply(sum(a.argument), sum(a.factor), a.limit))
		} else {
			place = append(place, b.apply(a.kind, sum(a.argument)))
		}
	}
	results := make([]Affine, len(outputs))
	for i, v := range outputs {
		results[i] = sum(v)
	}
	if g.err != nil {
		return nil, g.err
	}
	partial := needsOf(outputs...).atoms()
	for i, id := range partial {
		partial[i] = place[id]
	}
	f, kept := b.Finish(results, partial...)
	for id, a := range g.atoms {
		if _, isHinge := a.kind.(unit.Hinge); id >= g.inputs && !isHinge && kept[place[id]] >= 0 {
			f.addCurves(a.partOf, &f.Nodes[kept[place[id]]-g.inputs])
		}
	}
	return &network.Network{Curved: f, Final: network.None}, nil
}

// addCurves records what a node is called: by the given names, or else by its own.
func (f *Function) addCurves(names []string, n *Node) {
	if names == nil {
		names = []string{n.Name()}
	}
	for _, name := range names {
		if !slices.Contains(f.curves, name) {
			f.curves = append(f.curves, name)
		}
	}
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// call returns the results of f at x.
func (g *Graph) call(f *Function, x []*Value) []*Value {
	defer g.named(f.curves...)()
	columns := slices.Clone(x)
	sum := func(a *Affine) []*Value {
		if a.Index != nil {
			return g.Combine(columns, []Row{{a.Index, a.Weights, a.Bias}})
		}
		return g.Combine(columns[a.First:a.End()], []Row{{Weights: a.Weights, Bias: a.Bias}})
	}
	for i, n := range f.Nodes {
		switch n.Op {
		case Apply:
			columns = append(columns, g.Curve(sum(&n.Argument), n.Kind)...)
		case Multiply:
			columns = append(columns, g.Multiply(sum(&n.Argument), sum(&f.Nodes[i+1].Argument))...)
		case Factor:
			columns = append(columns, Constant(0))
		}
	}
	var results []*Value
	all := needsOf(columns...) // f keeps only the partial units that it needs
	for i := range f.Results {
		results = append(results, sum(&f.Results[i])[0].needing(all))
	}
	return results
}
