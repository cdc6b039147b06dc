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
	w := &wallMaker{spec: spec, model: model, outputs: outputs}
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
}

// addWall adds walls that imply t > 0, or t ≥ 0, and that the model satisfies.
func (w *wallMaker) addWall(t invariants.Term, strict bool) {
	// A sum of k absolute values has 2^k walls. Past this many, each maximum is
	// held to the branch that it takes at the model.
	const mostWalls = 512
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
		put(w.greatest(terms))
	case len(w.walls) < mostWalls:
		for _, term := range terms {
			put(term)
		}
	default:
		greatest := w.greatest(terms)
		for _, term := range terms {
			w.addWall(greatest.Minus(term), false)
		}
		put(greatest)
	}
}

func (w *wallMaker) greatest(terms []invariants.Term) invariants.Term {
	return slices.MaxFunc(terms, func(a, b invariants.Term) int { return a.Eval(w.model.Values).Cmp(b.Eval(w.model.Values)) })
}
