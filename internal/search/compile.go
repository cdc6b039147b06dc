package search

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"sync"

	"eqtree/internal/bounds"
	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// A program is a problem in the forms that the search works on.
type program struct {
	*problem.Problem
	live []bool
	free []int // the variable of each input of the function
	// function holds all that the formula depends on, and a condition for each atom.
	// The terms of the spec are rounded in it.
	function    *expr.Function
	system      *bounds.System
	variables   []int // the variable of each unit, or -1 for a hidden one
	outputs     int   // of the live runs
	tanhs       int   // how many of those are tanh
	firstNarrow int   // from this unit on, no layer is wider than a clip of the outputs
	booleans
	limits     []limit
	conditions []int  // the logic node of each condition
	watched    []int  // the soft conditions, unless they are many
	soft       []bool // by condition: it compares outputs, and may be met with room to spare
	layout     func() *layout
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
	g := &program{Problem: p, live: p.Live()}
	return g.build(g.addAtoms)
}

// compileConditions returns a program without logic, whose conditions are the terms.
func compileConditions(p *problem.Problem, terms []invariants.Term) *program {
	g := &program{Problem: p, live: p.Live(terms...)}
	return g.build(func(columns []int) (conditions []expr.Affine, soft []bool) {
		for _, t := range terms {
			conditions = append(conditions, rounded(t, columns))
		}
		return conditions, make([]bool, len(terms))
	})
}

// build makes the function, given its conditions over the columns of the variables.
func (g *program) build(conditionsOver func(columns []int) ([]expr.Affine, []bool)) *program {
	p, columns := g.Problem, make([]int, len(g.Variables))
	for v, variable := range p.Variables {
		if g.live[v] && variable.Kind == problem.Free {
			columns[v], g.free = len(g.free), append(g.free, v)
		}
	}
	b := expr.NewBuilder(len(g.free))
	var named, kept []int
	runs := p.LiveRuns(g.live)
	raw, places := make([][]expr.Affine, len(p.Runs)), make([][]int, len(p.Runs))
	for v, variable := range p.Variables {
		switch {
		case !g.live[v] || variable.Kind == problem.Free:
			continue
		case variable.Kind == problem.Raw:
			r, run := variable.Run, &p.Runs[variable.Run]
			if raw[r] == nil {
				inputs := make([]int, len(run.Inputs))
				for i, input := range run.Inputs {
					inputs[i] = columns[input]
				}
				raw[r], places[r] = b.Include(netOf(run, runs), inputs, len(runs) > 1)
				g.outputs += len(raw[r])
			}
			columns[v] = b.Append(unit.Identity, raw[r][v-run.First])
		case variable.IsProduct():
			columns[v] = b.AppendProduct(rounded(variable.Of, columns), rounded(variable.By, columns))
		default:
			columns[v] = b.Append(variable.Unit, rounded(variable.Of, columns))
		}
		named, kept = append(named, v), append(kept, columns[v])
	}
	conditions, soft := conditionsOver(columns)
	pairs := g.pairColumns(runs, places, columns)
	for _, pair := range pairs {
		b.Align(pair[0], pair[1])
	}
	var place, tanhs []int
	g.function, place = b.Finish(conditions, kept...)
	g.variables = slices.Repeat([]int{-1}, len(g.function.Nodes))
	for _, v := range named {
		id := place[columns[v]] - len(g.free)
		if g.variables[id] = v; p.Variables[v].IsTanh() {
			tanhs = append(tanhs, id)
		}
	}
	g.system, g.tanhs = bounds.NewSystem(g.function, soft, tanhs...), len(tanhs)
	for _, v := range named {
		g.system.Units[place[columns[v]]-len(g.free)].Feeds = len(runs) > 0 && v < p.Runs[runs[len(runs)-1]].First && !p.Variables[v].IsRaw() && p.Variables[v].Curved
	}
	for _, pair := range pairs {
		if first, second := place[pair[0]], place[pair[1]]; first >= 0 && second >= 0 {
			g.system.Pair(first-len(g.free), second-len(g.free))
		}
	}
	g.findNarrow()
	g.soft, g.layout = soft, sync.OnceValue(g.newLayout)
	return g
}

// netOf returns the function to bound for a run. Several runs keep their units, which are paired.
func netOf(run *problem.Run, runs []int) *expr.Function {
	if len(runs) > 1 {
		return run.Net
	}
	return run.Net.WithoutMirrors()
}

func (g *program) findNarrow() {
	first := 0
	for _, end := range g.function.Layers {
		hidden := 0
		for _, v := range g.variables[first:end] {
			if v < 0 {
				hidden++
			}
		}
		if first = end; hidden > 3*g.outputs+1 {
			g.firstNarrow = end
		}
	}
}

// isDerived reports whether a unit comes from the spec or a final step.
func (g *program) isDerived(id int) bool {
	return g.variables[id] >= 0 && g.Variables[g.variables[id]].Kind == problem.Derived
}

func (g *program) addAtoms(columns []int) (conditions []expr.Affine, soft []bool) {
	g.logic = circuit.New()
	g.goal = g.logic.Add(g.Formula, g.logic.Atom)
	equalities, onOutputs := formula.Equalities(g.Formula), g.Dependence(func(v problem.Variable) bool { return v.IsRaw() || v.Curved })
	for node := range g.logic.Nodes {
		if !g.logic.Nodes[node].IsAtom() {
			continue
		}
		t := formula.Normalized(g.logic.Nodes[node].Formula.Term)
		if len(t.Summands) == 1 && g.Variables[t.Summands[0].Variable].Kind == problem.Free {
			g.limits = append(g.limits, g.newLimit(node, columns[t.Summands[0].Variable], t))
			continue
		}
		if t = moderate(t); onOutputs(t) && !equalities[formula.Key(t)] {
			g.watched = append(g.watched, len(conditions))
		}
		g.conditions, conditions = append(g.conditions, node), append(conditions, rounded(t, columns))
	}
	soft = make([]bool, len(conditions))
	for _, k := range g.watched {
		soft[k] = true
	}
	if len(g.watched) > mostWatched {
		g.watched = nil
	}
	return conditions, soft
}

// moderate scales a normalised term so that y < 1e308 does not overflow.
func moderate(t invariants.Term) invariants.Term {
	if size := new(big.Rat).Abs(t.Constant); size.Cmp(problem.Rat(farthest)) > 0 {
		return t.Times(size.Inv(size))
	}
	return t
}

func (g *program) newLimit(node, input int, t invariants.Term) limit {
	s, threshold := t.Summands[0], new(big.Rat).Neg(t.Constant)
	l := limit{node: node, input: input, sign: float64(s.Coefficient.Sign()), threshold: exact.Down(threshold)}
	l.least, l.most = l.threshold, exact.Up(threshold)
	if g.Variables[s.Variable].Integer {
		floor := new(big.Rat).SetInt(exact.Floor(threshold))
		l.most = exact.Up(floor)
		l.least = exact.Down(floor.Add(floor, big.NewRat(1, 1)))
	}
	return l
}

// rounded returns t over the columns of its variables. No weight rounds to zero, so
// that the sum depends on all that t does.
func rounded(t invariants.Term, columns []int) expr.Affine {
	summands := make([]expr.Summand, len(t.Summands))
	for k, s := range t.Summands {
		weight, _ := s.Coefficient.Float64()
		summands[k] = expr.Summand{Column: columns[s.Variable], Weight: cmp.Or(weight, math.SmallestNonzeroFloat64)}
	}
	bias, _ := t.Constant.Float64()
	return expr.NewAffine(bias, summands...)
}

// box returns the declared ends of the free variables, rounded outward.
func (g *program) box() bounds.Box {
	var box bounds.Box
	for _, v := range g.free {
		ends := g.Variables[v].Ends()
		box.Lower, box.Upper = append(box.Lower, ends.Lower), append(box.Upper, ends.Upper)
	}
	return box
}

// farthest is the widest range that counts as bounded. Over a wider one, the biases
// of a network would drown in rounding errors.
const farthest = 0x1p40
