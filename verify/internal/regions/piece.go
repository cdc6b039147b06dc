package regions

import (
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/solver"
)

// A wall is form > 0, or form ≥ 0 if it is not strict, over the inputs.
type wall struct {
	form   exact.Vector
	strict bool
}

func (s step) wall() wall {
	if s.then {
		return wall{s.form, true}
	}
	return wall{s.form.Neg(), false}
}

// A piece is a polyhedron of inputs whose points all lie in a region, as far as
// their integer inputs are whole.
type piece struct {
	walls  []wall
	member []*big.Rat
}

// same reports whether two pieces have equal walls and equal integer inputs.
func (p piece) same(q piece, spec *invariants.Spec) bool {
	for i, value := range p.member {
		if spec.Variables[i].Integer && value.Cmp(q.member[i]) != 0 {
			return false
		}
	}
	return slices.EqualFunc(p.walls, q.walls, func(a, b wall) bool { return a.strict == b.strict && a.form.Equal(b.form) })
}

// pieceAround returns a piece that holds a model of f, and on which f stays true
// with the model's Booleans and free numbers.
func pieceAround(spec *invariants.Spec, f *invariants.Formula, model *solver.Model, outputs []exact.Vector) piece {
	var definitions []*invariants.Formula // addWall puts each maximum itself in its place
	for _, variable := range spec.Variables {
		if variable.Auxiliary {
			definitions = append(definitions, variable.Definition)
		}
	}
	comparisons, _ := circuit.Implicant(f, model.Values, model.Bools, func(int) bool { return false }, definitions...)
	w := &wallMaker{spec: spec, model: model, outputs: outputs, pinned: map[int]invariants.Term{}}
	for _, c := range comparisons {
		w.addWall(c.Slack(), c.Holds)
	}
	return piece{w.walls, model.Values[:spec.Inputs]}
}

type wallMaker struct {
	spec    *invariants.Spec
	model   *solver.Model
	outputs []exact.Vector
	walls   []wall
	calls   int
	pinned  map[int]invariants.Term
}

// addWall adds walls that imply t > 0, or t ≥ 0, and that the model satisfies.
func (w *wallMaker) addWall(t invariants.Term, strict bool) {
	// A sum of k absolute values has 2^k walls. Past this many, or many more that turn
	// out constant, each maximum is held to the branch that it takes at the model.
	const mostWalls, mostCalls = 512, 1 << 14
	if w.calls++; w.calls > mostCalls || len(w.walls) >= mostWalls {
		t = w.pin(t)
	}
	if len(t.Summands) == 0 {
		return
	}
	last := t.Summands[len(t.Summands)-1]
	if last.Variable < w.spec.Inputs {
		entries := make([]*big.Rat, w.spec.Inputs+1)
		for _, s := range t.Summands {
			entries[s.Variable] = s.Coefficient
		}
		entries[w.spec.Inputs] = t.Constant
		w.walls = append(w.walls, wall{exact.NewVector(entries), strict})
		return
	}
	put := func(value invariants.Term) {
		w.addWall(formula.Replace(t, last.Variable, value), strict)
	}
	switch terms := w.spec.Variables[last.Variable].Maximum; {
	case last.Variable < w.spec.Raw(w.spec.Outputs):
		put(termOf(w.outputs[last.Variable-w.spec.Inputs]))
	case terms == nil:
		put(invariants.Constant(w.model.Values[last.Variable]))
	case last.Coefficient.Sign() > 0: // a maximum is at least any of its terms
		largest, _ := formula.Largest(terms, w.model.Values)
		put(largest)
	default:
		for _, term := range terms {
			put(term)
		}
	}
}

// pin returns t with each maximum in the branch that it takes at the model, and
// adds the walls of that branch when it first meets it.
func (w *wallMaker) pin(t invariants.Term) invariants.Term {
	return formula.SubstituteTerm(t, func(v int) invariants.Term {
		terms := w.spec.Variables[v].Maximum
		if terms == nil {
			return invariants.Var(v)
		}
		if _, known := w.pinned[v]; !known {
			largest, _ := formula.Largest(terms, w.model.Values)
			w.pinned[v] = w.pin(largest)
			for _, term := range terms {
				w.addWall(w.pinned[v].Minus(w.pin(term)), false)
			}
		}
		return w.pinned[v]
	})
}
