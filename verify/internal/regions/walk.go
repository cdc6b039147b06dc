package regions

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/pattern"
	"eqtree/invariants"
	"eqtree/lp"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree"
)

// A leaf is the end of a path, or a whole subtree that nothing reaches.
type leaf struct {
	path        string
	number      int64
	unreachable int64
	steps       []step
	// A network's leaf has signs. A tree's has outputs or an action.
	signs   pattern.Signs
	outputs []exact.Vector
	action  int

	fidelity tree.Fidelity
	visits   int
}

// A step is one side of a rule.
type step struct {
	*rule
	then bool
}

// A rule is shared by the leaves below it, and is read-only.
type rule struct {
	form    exact.Vector // over the inputs
	inPlace *lp.Form     // over the domain's coordinates
	sifted  *lp.Form     // over the sieve's, if there is one
}

func (s step) row() linear.Row { return linear.Side(s.inPlace, s.then) }

func (s step) formula() *invariants.Formula {
	f := invariants.Greater(termOf(s.form), invariants.Constant(new(big.Rat)))
	if s.then {
		return f
	}
	return invariants.Not(f)
}

func termOf(f exact.Vector) invariants.Term { return invariants.Affine(f.Rats()) }

// outputsAt returns nil once ctx has ended.
func outputsAt(ctx context.Context, net *network.Network, deriver *pattern.Exact, signs pattern.Signs) []exact.Vector {
	outputs := make([]exact.Vector, net.Outputs())
	for i := range outputs {
		if ctx.Err() != nil {
			return nil
		}
		outputs[i] = deriver.Output(signs, i)
	}
	return outputs
}

// A walker follows paths, and keeps away from those that cannot be listed.
type walker struct {
	*List
	ctx         context.Context
	found       func(*leaf)
	visitedOnly bool
	rules       []*rule // on the path, and perhaps beyond it
	// The sieve holds every input that is to be listed. It is nil where the
	// builder's own pruning is enough.
	sieve   *solver.Domain
	sifted  *solver.Region // the sieve on the path
	depth   int            // rules that sifted has pushed
	deriver *pattern.Exact
	leaves  int64 // of the tree, so far
}

// walkInOrder finds the leaves with visits, the most first, and then the others.
func (l *List) walkInOrder(ctx context.Context, found func(*leaf)) error {
	if l.Visits == nil {
		return l.walk(ctx, false, found)
	}
	var visited []*leaf
	if err := l.walk(ctx, true, func(f *leaf) { visited = append(visited, f) }); err != nil {
		return err
	}
	slices.SortStableFunc(visited, func(a, b *leaf) int { return b.visits - a.visits })
	for _, f := range visited {
		found(f)
	}
	if l.VisitedOnly {
		return nil
	}
	return l.walk(ctx, false, func(f *leaf) {
		if f.visits == 0 {
			found(f)
		}
	})
}

// avoids reports whether the walk keeps to recorded points, and none takes the path.
func (w *walker) avoids(path []byte) bool { return w.visitedOnly && w.Visits.At(path) == 0 }

func (l *List) walk(ctx context.Context, visitedOnly bool, found func(*leaf)) error {
	w := &walker{List: l, ctx: ctx, found: found, visitedOnly: visitedOnly, deriver: pattern.NewExact(l.net)}
	if l.where != nil || l.Tree != nil {
		if w.sieve = l.domain; l.where != nil {
			w.sieve = l.where.sieve
		}
		if w.sieve == nil {
			return nil
		}
		if w.sifted = w.sieve.NewRegion(ctx, lp.Auto); w.sifted == nil {
			return nil
		}
	}
	if w.avoids(nil) {
		return nil
	} else if l.Tree == nil {
		return tree.Visit(ctx, l.net, l.spec, w)
	}
	for at, err := range l.Tree.Walk(ctx) {
		if err != nil {
			return err
		}
		if err := w.node(at, at.Path()); err != nil {
			return err
		}
	}
	return nil
}

// follow brings the sieve to a path whose parent it has been on, and reports
// whether anything is left there.
func (w *walker) follow(path []byte) bool {
	if w.sieve == nil || len(path) == 0 {
		return true
	}
	for ; w.depth >= len(path); w.depth-- {
		w.sifted.Pop()
	}
	if w.ctx.Err() != nil || w.depth < len(path)-1 || !w.sifted.Push(linear.Side(w.rules[w.depth].sifted, path[w.depth] == 'T')) {
		return false
	}
	w.depth++
	return true
}

func (w *walker) addRule(depth int, form exact.Vector) *rule {
	r := &rule{form: form, inPlace: w.inPlace(form)}
	if r.sifted = r.inPlace; w.where != nil {
		r.sifted = linear.FromExact(w.sieve.Form(form))
	}
	w.rules = append(w.rules[:depth], r)
	return r
}

// Rule is called by the builder's walk.
func (w *walker) Rule(path []byte, form exact.Vector) (then, otherwise bool) {
	reached, r := w.follow(path), w.addRule(len(path), form)
	if w.visitedOnly {
		return !w.avoids(append(slices.Clip(path), 'T')), !w.avoids(append(slices.Clip(path), 'E'))
	} else if w.sieve == nil || !reached {
		return true, true
	}
	then = w.sifted.Admits(linear.Side(r.sifted, true))
	return then, !then || w.sifted.Admits(linear.Side(r.sifted, false))
}

// Leaf is called by the builder's walk.
func (w *walker) Leaf(path []byte, signs pattern.Signs) {
	if w.follow(path) {
		w.arrive(path, &leaf{signs: slices.Clone(signs), action: -1})
	}
}

func (w *walker) node(at *tree.Cursor, path []byte) error {
	if w.avoids(path) || !w.follow(path) {
		at.Skip()
		count, err := at.Leaves(w.ctx)
		if err == nil && w.where == nil && !w.visitedOnly {
			w.found(&leaf{path: string(path), number: w.leaves + 1, unreachable: count})
		}
		w.leaves += count
		return err
	}
	switch forms, err := at.ExactForms(w.ctx); {
	case err != nil:
		return err
	case at.IsLeaf():
		w.leaves++
		f := &leaf{number: w.leaves, action: at.Action(), fidelity: at.Fidelity(), visits: at.Fidelity().Visits}
		if w.simplified != nil && f.action >= 0 {
			f.outputs = w.scoresOf(f.action)
		}
		for _, output := range forms {
			f.outputs = append(f.outputs, exact.NewVector(output))
		}
		w.arrive(path, f)
	default:
		w.addRule(len(path), exact.NewVector(forms[0]))
	}
	return nil
}

func (w *walker) arrive(path []byte, f *leaf) {
	if w.where != nil && w.sieve.MentionsOutputs() && f.action < 0 && !w.clips() && !w.siftOutputs(f) {
		return
	}
	f.path, f.steps = string(path), stepsOf(w.rules, path)
	if w.Visits != nil {
		f.visits = w.Visits.At(path)
	}
	w.found(f)
}

// siftOutputs reports whether the sieve holds anything under a leaf's formula.
func (w *walker) siftOutputs(f *leaf) bool {
	if f.outputs == nil {
		if f.outputs = outputsAt(w.ctx, w.net, w.deriver, f.signs); f.outputs == nil {
			return false
		}
	}
	forms := make([]*lp.Form, len(f.outputs))
	for i, output := range f.outputs {
		forms[i] = linear.FromExact(w.sieve.Form(output))
	}
	pushes, ok := w.sifted.Bind(forms)
	for range pushes {
		w.sifted.Pop()
	}
	return ok
}

func stepsOf(rules []*rule, path []byte) []step {
	steps := make([]step, len(path))
	for i, side := range path {
		steps[i] = step{rules[i], side == 'T'}
	}
	return steps
}
