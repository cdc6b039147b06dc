package regions

import (
	"cmp"
	"math/big"
	"slices"

	"eqtree/internal/exact"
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
	w := &wallMaker{spec: spec, model: model, outputs: outputs, reasons: map[*invariants.Formula]*reason{}}
	for _, variable := range spec.Variables {
		if variable.Auxiliary { // addWall puts the maximum itself in its place
			w.reasons[variable.Definition] = &reason{holds: true, kept: true}
		}
	}
	w.explain(f)
	w.keep(f)
	return piece{w.walls, model.Values[:spec.Inputs]}
}

type wallMaker struct {
	spec    *invariants.Spec
	model   *solver.Model
	outputs []exact.Vector
	reasons map[*invariants.Formula]*reason
	walls   []wall
}

// A reason is a formula's truth at the model, and the arguments that settle it.
type reason struct {
	holds bool
	args  []*invariants.Formula
	cost  float64 // about how many comparisons it rests on
	kept  bool
}

func (w *wallMaker) explain(f *invariants.Formula) *reason {
	if r := w.reasons[f]; r != nil {
		return r
	}
	var truths, falsehoods []*invariants.Formula
	for _, arg := range f.Args {
		if w.explain(arg).holds {
			truths = append(truths, arg)
		} else {
			falsehoods = append(falsehoods, arg)
		}
	}
	r := &reason{args: f.Args}
	switch f.Op {
	case invariants.OpPositive:
		r.holds, r.cost = f.Term.Eval(w.model.Values).Sign() > 0, 1
	case invariants.OpBool:
		r.holds = w.model.Bools[f.N]
	case invariants.OpNot:
		r.holds = len(truths) == 0
	case invariants.OpIff:
		r.holds = len(truths) != 1
	case invariants.OpAnd:
		if r.holds = len(falsehoods) == 0; !r.holds {
			r.args = w.cheapest(falsehoods, 1)
		}
	case invariants.OpOr:
		if r.holds = len(truths) > 0; r.holds {
			r.args = w.cheapest(truths, 1)
		}
	case invariants.OpAtMost:
		if r.holds = len(truths) <= f.N; r.holds {
			r.args = w.cheapest(falsehoods, len(f.Args)-f.N)
		} else {
			r.args = w.cheapest(truths, f.N+1)
		}
	}
	for _, arg := range r.args {
		r.cost += w.reasons[arg].cost
	}
	w.reasons[f] = r
	return r
}

func (w *wallMaker) cheapest(args []*invariants.Formula, count int) []*invariants.Formula {
	slices.SortStableFunc(args, func(a, b *invariants.Formula) int { return cmp.Compare(w.reasons[a].cost, w.reasons[b].cost) })
	return args[:max(count, 0)]
}

// keep adds the walls within which f keeps its truth.
func (w *wallMaker) keep(f *invariants.Formula) {
	r := w.reasons[f]
	if r.kept {
		return
	}
	r.kept = true
	for _, arg := range r.args {
		w.keep(arg)
	}
	if f.Op == invariants.OpPositive && r.holds {
		w.addWall(f.Term, true)
	} else if f.Op == invariants.OpPositive {
		w.addWall(f.Term.Times(big.NewRat(-1, 1)), false)
	}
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
		w.addWall(t.Plus(value.Minus(invariants.Var(last.Variable)).Times(last.Coefficient)), strict)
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
