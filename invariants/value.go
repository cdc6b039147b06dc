package invariants

import (
	"slices"

	"eqtree/invariants/internal/syntax"
)

type sort int

const (
	numberSort sort = iota
	conditionSort
	actionSort
	temporalSort // some claims about runs
	listSort     // a vector, a list or a tuple
	setSort
)

func (k sort) String() string {
	return [...]string{"a number", "a condition", "the action", "a claim about runs", "a list", "a set"}[k]
}

// A value is the meaning of an expression.
type value struct {
	sort    sort
	term    Term     // of a number; it may mention kinks
	formula *Formula // of a condition
	premise *Formula // of an implication
	items   []value  // of a list or a set; the scores of an action, unless it is the plain one; claims
	window  *Window  // of one claim
	indices string   // the same, within a forall
	// A list leaves these to its items.
	squashed *syntax.Expr // a mention of an output after tanh, sigmoid or softmax, if there is one
	trail    *trail
}

func numberValue(t Term) value { return value{sort: numberSort, term: t} }

func conditionValue(f *Formula) value { return value{sort: conditionSort, formula: f} }

func (v *value) isCollection() bool { return v.sort >= listSort }

func (v *value) isConstant() bool { return v.sort == numberSort && len(v.term.Summands) == 0 }

// A trail records what a value was computed with, even if that has cancelled from
// its term. nil is empty.
type trail struct {
	point   point    // of an at
	partial int      // the variable of a root, logarithm or quotient, or 0; it is defined where the earlier points count
	when    *Formula // if set, the earlier points count only where it holds, as in an arm of an if
	earlier []*trail
	moves   bool // it or an earlier one has a point
}

func joinTrails(all []*trail) *trail {
	switch all = slices.Compact(slices.DeleteFunc(all, func(t *trail) bool { return t == nil })); len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	return &trail{earlier: all, moves: slices.ContainsFunc(all, (*trail).hasPoints)}
}

func (t *trail) hasPoints() bool { return t != nil && t.moves }

// onlyIf returns t for a value that is used only where the test holds.
func (t *trail) onlyIf(test *Formula) *trail {
	if !t.hasPoints() {
		return t
	}
	return &trail{when: test, earlier: []*trail{t}, moves: true}
}

// partialTrail returns that of a partial term, whose argument has the given trails.
func partialTrail(variable int, of ...*trail) *trail {
	t := &trail{partial: variable}
	if earlier := joinTrails(of); earlier != nil {
		t.earlier, t.moves = []*trail{earlier}, earlier.moves
	}
	return t
}

// steps returns t and all that is earlier, each once.
func (t *trail) steps() (all []*trail) {
	seen := map[*trail]bool{nil: true}
	for pending := []*trail{t}; len(pending) > 0; pending = pending[1:] {
		if t := pending[0]; !seen[t] {
			seen[t], all, pending = true, append(all, t), append(pending, t.earlier...)
		}
	}
	return all
}

// An operand is a value with the expression to blame for it.
type operand struct {
	value
	expr *syntax.Expr
}

func (s *scope) operand(e *syntax.Expr) operand { return operand{s.lower(e), e} }

func (s *scope) operands(args []*syntax.Expr) []operand {
	all := make([]operand, len(args))
	for i, e := range args {
		all[i] = s.operand(e)
	}
	return all
}

// from returns v as computed from the operands.
func (v value) from(args ...operand) value {
	var trails []*trail
	for i := range args {
		if v.squashed == nil {
			v.squashed = args[i].squashed
		}
		if args[i].trail != nil {
			trails = append(trails, args[i].trail)
		}
	}
	if trails != nil {
		v.trail = joinTrails(append(trails, v.trail))
	}
	return v
}

func (x *operand) require(want sort) {
	if x.sort == want {
		return
	}
	cure := [...]string{
		"compare it with something, as in x0 > 0",
		"count conditions with sum, exactly, atmost or atleast, or join them with and, or, ->",
		"compare it with an action's name or index, as in: if action == 0 then -1 else 1",
		"always and eventually belong in an assert, and combine only by and, forall and C -> always P",
		"pick an item, as in v[0], or go over all with forall, exists or sum",
		"use it after in",
	}[x.sort]
	x.expr.At.Failf("%s is %s where %s is needed; %s", syntax.Quote(x.expr.String()), x.sort, want, cure)
}

func (x *operand) number() Term {
	x.require(numberSort)
	return x.term
}

func (x *operand) condition() *Formula {
	x.require(conditionSort)
	return x.formula
}

// whole returns a constant whole number, of which what says the role.
func (x *operand) whole(what string) int {
	const largest = 1 << 30
	t := x.number()
	if n := t.Constant.Num(); len(t.Summands) > 0 || !t.Constant.IsInt() {
		x.expr.At.Failf("%s must be a constant whole number, and %s is not", what, syntax.Quote(x.expr.String()))
	} else if n.BitLen() > 30 {
		x.expr.At.Failf("%s must lie within ±%d", what, largest)
	}
	return int(t.Constant.Num().Int64())
}

// truthValue reports whether f is plainly always true or always false, and which.
func truthValue(f *Formula) (holds, known bool) {
	const depth = 4 // of a negated chain of equations
	var evaluate func(f *Formula, levels int) (holds, known bool)
	evaluate = func(f *Formula, levels int) (holds, known bool) {
		if levels == 0 || f.Op != OpNot && f.Op != OpAnd && f.Op != OpOr {
			return false, false
		}
		count := 0
		for _, arg := range f.Args {
			if holds, known = evaluate(arg, levels-1); !known {
				return false, false
			} else if holds {
				count++
			}
		}
		return f.Op == OpNot && count == 0 || f.Op == OpAnd && count == len(f.Args) || f.Op == OpOr && count > 0, true
	}
	return evaluate(f, depth+1)
}
