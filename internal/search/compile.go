package search

import (
	"math"
	"math/big"

	"eqtree/internal/bounds"
	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// A program is a problem in the forms that the search works on.
type program struct {
	*problem.Problem
	live    []bool
	free    []int // the variable of each input of the circuit
	columns []int // each live variable's column in the circuit
	// The circuit's units are the network's, numbered as in package pattern, then
	// its raw outputs, then one for each of these variables.
	derived      []int
	firstDerived int
	tanhs        int // how many of them are tanh
	firstNarrow  int // from this unit on, no layer is wider than a clip of the outputs
	circuit      bounds.Circuit
	booleans
	limits     []limit
	conditions []int // the logic node of each condition of the circuit
}

// A limit is an atom over one free variable, sign·x > threshold. It needs no row:
// the box decides it, and it cuts the box.
type limit struct {
	node, input int
	sign        float64
	threshold   float64 // rounded down, which changes no comparison with a float
	least, most float64 // for sign·x, if the atom is true and if it is false
}

func compile(p *problem.Problem) *program {
	g := &program{Problem: p, live: p.Live(), columns: make([]int, len(p.Variables))}
	for v, variable := range p.Variables {
		if g.live[v] && variable.Kind == problem.Free {
			g.free = append(g.free, v)
			g.columns[v] = len(g.free)
		}
	}
	g.circuit.Inputs = len(g.free)
	g.addNetwork()
	g.addDerived()
	g.addAtoms()
	return g
}

func (g *program) nextColumn() int { return 1 + len(g.free) + len(g.circuit.Units) }

func (g *program) addNetwork() {
	first := 1
	for _, l := range g.Net.Layers {
		units, rows := make([]bounds.Unit, l.Out), make([]bounds.Row, l.Out)
		for i := range rows {
			units[i].Slope, rows[i] = 1, bounds.Row{Constant: l.Bias[i], First: first, Coefficients: l.Row(i)}
			if l.Slopes != nil {
				units[i].Slope = l.Slopes[i]
			}
		}
		first = g.nextColumn()
		if g.circuit.AddLayer(units, rows); l.Out > 3*g.Net.Outputs()+1 {
			g.firstNarrow = len(g.circuit.Units)
		}
	}
	for i := range g.Net.Outputs() {
		g.columns[g.Net.Inputs()+i] = first + i
	}
	g.firstDerived = len(g.circuit.Units)
}

// addDerived adds the live hinges and tanh variables, each in the first layer
// that follows what it depends on.
func (g *program) addDerived() {
	depths := make([]int, len(g.Variables))
	var layers [][]int
	for v, variable := range g.Variables {
		if !g.live[v] || variable.Kind != problem.Hinge && variable.Kind != problem.Tanh {
			continue
		}
		for _, s := range variable.Of.Summands {
			depths[v] = max(depths[v], depths[s.Variable])
		}
		if depths[v]++; depths[v] > len(layers) {
			layers = append(layers, nil)
		}
		layers[depths[v]-1] = append(layers[depths[v]-1], v)
	}
	for _, layer := range layers {
		units, rows := make([]bounds.Unit, len(layer)), make([]bounds.Row, len(layer))
		for i, v := range layer {
			units[i].Tanh, rows[i] = g.Variables[v].Kind == problem.Tanh, g.row(g.Variables[v].Of)
			if g.columns[v] = g.nextColumn() + i; units[i].Tanh {
				g.tanhs++
			}
		}
		g.circuit.AddLayer(units, rows)
		g.derived = append(g.derived, layer...)
	}
}

func (g *program) addAtoms() {
	g.logic = circuit.New()
	g.goal = g.logic.Add(g.Formula, g.logic.Atom)
	equalities := formula.Equalities(g.Formula)
	var rows []bounds.Row
	var soft []bool
	for node := range g.logic.Nodes {
		if !g.logic.Nodes[node].IsAtom() {
			continue
		}
		t := formula.Normalized(g.logic.Nodes[node].Formula.Term)
		if len(t.Summands) == 1 && g.Variables[t.Summands[0].Variable].Kind == problem.Free {
			g.limits = append(g.limits, g.newLimit(node, t))
			continue
		}
		if size := new(big.Rat).Abs(t.Constant); size.Cmp(problem.Rat(farthest)) > 0 {
			t = t.Times(size.Inv(size)) // y < 1e308 must not overflow
		}
		g.conditions, rows = append(g.conditions, node), append(rows, g.row(t))
		soft = append(soft, g.Depends(t, problem.Raw) && !equalities[formula.Key(t)])
	}
	g.circuit.Finish(rows, soft)
}

func (g *program) newLimit(node int, t invariants.Term) limit {
	s, threshold := t.Summands[0], new(big.Rat).Neg(t.Constant)
	l := limit{node: node, input: g.columns[s.Variable] - 1, sign: float64(s.Coefficient.Sign()), threshold: exact.Down(threshold)}
	l.least, l.most = l.threshold, exact.Up(threshold)
	if g.Variables[s.Variable].Integer {
		floor := new(big.Rat).SetInt(exact.Floor(threshold))
		l.most = exact.Up(floor)
		l.least = exact.Down(floor.Add(floor, big.NewRat(1, 1)))
	}
	return l
}

func (g *program) row(t invariants.Term) bounds.Row {
	row := bounds.Row{First: 1, Coefficients: make([]float64, g.nextColumn()-1)}
	row.Constant, _ = t.Constant.Float64()
	for _, s := range t.Summands {
		row.Coefficients[g.columns[s.Variable]-1], _ = s.Coefficient.Float64()
	}
	return row
}

// box returns the declared ends of the free variables, rounded outward.
func (g *program) box() bounds.Box {
	var box bounds.Box
	for _, v := range g.free {
		lower, upper := ends(g.Variables[v])
		box.Lower, box.Upper = append(box.Lower, lower), append(box.Upper, upper)
	}
	return box
}

// farthest is the widest range that counts as bounded. Over a wider one, the biases
// of a network would drown in rounding errors.
const farthest = 0x1p40

func ends(v problem.Variable) (lower, upper float64) {
	lower, upper = math.Inf(-1), math.Inf(1)
	if v.Lower != nil {
		lower = exact.Down(v.Lower)
	}
	if v.Upper != nil {
		upper = exact.Up(v.Upper)
	}
	return lower, upper
}
