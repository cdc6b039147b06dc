package invariants

import (
	"maps"
	"slices"
	"strconv"

	"eqtree/invariants/internal/syntax"
)

// A point gives new values to some inputs and vars, as terms of the present ones.
type point map[int]Term

// A shift restates terms and formulas at another point, or for the other network.
// It works on meanings and not on syntax, so a let follows it too.
type shift struct {
	*scope
	expr   *syntax.Expr // the at or other
	other  bool
	moved  point
	origin *trail      // of the at
	inputs []int       // those of moved, ascending
	bools  map[int]int // the Booleans that have copies

	terms    map[int]Term
	formulas map[*Formula]*Formula
	trails   map[*trail]*trail
	runs     map[*Run]*Run
}

func (s *scope) newShift(e *syntax.Expr) *shift {
	s.spend(16, e.At)
	return &shift{scope: s, expr: e, terms: map[int]Term{}, formulas: map[*Formula]*Formula{}, trails: map[*trail]*trail{}, runs: map[*Run]*Run{}}
}

// shiftTo returns the shift to a point, with which the inputs that are defined as terms move too.
func (s *scope) shiftTo(moved point, e *syntax.Expr) *shift {
	h := s.newShift(e)
	h.moved = moved
	for _, d := range s.following(moved, e.At) {
		if _, given := moved[d.input]; !given {
			if t := h.term(d.term); !isSame(t, d.term) {
				moved[d.input] = t
			}
		}
	}
	return h.settled()
}

func (h *shift) settled() *shift {
	for _, v := range slices.Sorted(maps.Keys(h.moved)) {
		if v < h.spec.Inputs {
			h.inputs = append(h.inputs, v)
		}
	}
	return h
}

// isSame reports whether a shift has left a term as it was.
func isSame(a, b Term) bool {
	return a.Constant.Cmp(b.Constant) == 0 && slices.EqualFunc(a.Summands, b.Summands, func(m, n Summand) bool {
		return m.Variable == n.Variable && m.Coefficient.Cmp(n.Coefficient) == 0
	})
}

// value shifts v, and makes it follow from origin too.
func (h *shift) value(v value, origin operand) value {
	h.spend(1, h.expr.At)
	switch v.sort {
	case numberSort:
		v.term = h.term(v.term)
	case conditionSort:
		if v.formula = h.guarded(h.formula(v.formula), origin.trail); v.premise != nil {
			v.premise = h.formula(v.premise)
		}
	default:
		if v.sort == actionSort {
			v.items = h.scores(v)
		}
		items := make([]value, len(v.items))
		for k, item := range v.items {
			items[k] = h.value(item, origin)
		}
		if v.items = items; v.isCollection() {
			return v
		}
	}
	v.trail = h.trail(v.trail)
	return v.from(origin)
}

func (h *shift) term(t Term) Term {
	terms, changed := make([]Term, len(t.Summands)+1), false
	h.spend(len(terms), h.expr.At)
	for i, m := range t.Summands {
		terms[i] = h.variable(m.Variable)
		changed = changed || !isSame(terms[i], Var(m.Variable))
	}
	if !changed {
		return t
	}
	for i, m := range t.Summands {
		terms[i] = h.scaled(terms[i], m.Coefficient, h.expr.At)
	}
	terms[len(t.Summands)] = Constant(t.Constant)
	return h.total(terms, h.expr.At)
}

func (h *shift) variable(v int) Term {
	if t, moved := h.moved[v]; moved {
		return t
	} else if v < len(h.numbers) && !h.isOutput(v) {
		return Var(v)
	}
	t, known := h.terms[v]
	if !known {
		h.spend(16, h.expr.At) // also bounds this recursion
		t = h.rederive(v)
		h.terms[v] = t
	}
	return t
}

// rederive shifts an output, a kink or a hidden variable.
func (h *shift) rederive(v int) Term {
	if h.isOutput(v) {
		return h.output(nil, v-h.spec.Inputs)
	}
	d := Derivation{}
	switch {
	case v >= firstKink:
		d.Args, d.If = h.kinks[v-firstKink].args, h.kinks[v-firstKink].test
	case h.spec.Variables[v].Auxiliary:
		d.Args = h.spec.Variables[v].Maximum
	default:
		if d = *h.spec.Variables[v].Derivation; d.Run != nil {
			return h.output(d.Run, d.N)
		}
	}
	args, test := make([]Term, len(d.Args)), d.If
	for i, t := range d.Args {
		args[i] = h.term(t)
	}
	if test != nil {
		test = h.formula(test)
	}
	switch {
	case test == d.If && slices.EqualFunc(args, d.Args, isSame):
		return Var(v)
	case test != nil:
		return h.choice(test, args[0], args[1])
	case d.Op == "":
		return h.maximum(args)
	case d.Op == "*":
		return h.product(args[0], args[1], h.expr, h.expr.At)
	}
	d.Args = args
	return h.derived(d, h.expr)
}

// output shifts output n of a run, where nil is the network at the present point.
func (h *shift) output(from *Run, n int) Term {
	run, known := h.runs[from]
	if !known {
		run = h.run(from)
		h.runs[from] = run
	}
	if run == nil {
		return Var(h.spec.Inputs + n)
	}
	// Without a final step here, an output's name is its raw value. The other network may have one.
	if h.other && n < h.spec.Outputs && !h.squashes() {
		n += h.spec.Outputs
	}
	return h.derived(Derivation{Op: "output", Run: run, N: n}, h.expr)
}

// nameOf returns what to call an output of a run in a message.
func (s *scope) nameOf(run *Run, n int) string {
	name := s.spec.Variables[s.spec.Raw(n%s.spec.Outputs)].Name
	if n < s.spec.Outputs && s.squashes() {
		name = "raw(" + name + ")"
	}
	if run.Other {
		name = "other(" + name + ")"
	}
	if run.Inputs != nil {
		name = "at(" + name + ", ...)"
	}
	return name
}

func (h *shift) run(from *Run) *Run {
	run, values := &Run{Other: h.other}, point{}
	for _, v := range h.inputs {
		values[v] = h.moved[v]
	}
	if from != nil {
		if run.Other = h.other || from.Other; h.other && from.Other {
			h.expr.At.Failf("there is only one other network, so other cannot hold another other")
		}
		for i, v := range from.Inputs {
			values[v] = h.term(from.Values[i])
		}
	}
	key := strconv.FormatBool(run.Other)
	for _, v := range slices.Sorted(maps.Keys(values)) {
		if t := h.withAuxiliaries(values[v], h.expr.At); !isSame(t, Var(v)) {
			run.Inputs, run.Values, key = append(run.Inputs, v), append(run.Values, t), key+";"+strconv.Itoa(v)+"="+termKey(t)
			h.spend(len(key)/64, h.expr.At)
		}
	}
	if !run.Other && run.Inputs == nil {
		return nil
	} else if h.scope.runs[key] == nil {
		h.scope.runs[key] = run
	}
	return h.scope.runs[key]
}

func (h *shift) formula(f *Formula) *Formula {
	g := h.formulas[f]
	if g != nil {
		return g
	}
	h.spend(4+len(f.Args), h.expr.At) // also bounds this recursion
	g = f
	if n, copied := h.bools[f.N]; f.Op == OpBool && copied {
		g = &Formula{Op: OpBool, N: n}
	} else if f.Op == OpPositive {
		if t := h.term(f.Term); !isSame(t, f.Term) {
			g = h.positive(t, h.expr.At)
		}
	} else if trail, isGuarded := h.guards[f]; isGuarded {
		g = h.guarded(h.formula(f.Args[0]), h.trail(trail))
	} else {
		g = withArgs(f, h.formula)
	}
	h.formulas[f] = g
	return g
}

// withArgs returns f with each argument replaced, or f itself if none changes.
func withArgs(f *Formula, replace func(*Formula) *Formula) *Formula {
	args := make([]*Formula, len(f.Args))
	for i, arg := range f.Args {
		args[i] = replace(arg)
	}
	if slices.Equal(args, f.Args) {
		return f
	}
	return &Formula{Op: f.Op, N: f.N, Args: args}
}

// trail shifts the points of inner ats, and the partial terms.
func (h *shift) trail(t *trail) *trail {
	if t == nil {
		return nil
	} else if known := h.trails[t]; known != nil {
		return known
	}
	h.spend(4+len(t.earlier), h.expr.At)
	shifted := &trail{}
	switch {
	case t.partial != 0:
		shifted = partialTrail(h.variable(t.partial).Summands[0].Variable, h.origin)
	case t.when != nil:
		shifted.when = h.formula(t.when)
	case t.point != nil:
		h.spend(len(h.moved), h.expr.At)
		shifted.point = point{}
		maps.Copy(shifted.point, h.moved)
		for _, v := range slices.Sorted(maps.Keys(t.point)) {
			shifted.point[v] = h.term(t.point[v])
		}
	}
	for _, earlier := range t.earlier {
		shifted.earlier = append(shifted.earlier, h.trail(earlier))
	}
	shifted.moves = t.moves || slices.ContainsFunc(shifted.earlier, (*trail).hasPoints)
	h.trails[t] = shifted
	return shifted
}
