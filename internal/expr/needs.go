package expr

import (
	"slices"

	"eqtree/internal/unit"
)

// A partial unit, such as a root or a quotient, must be defined wherever an output is
// computed from it, even if it cancels or is multiplied by 0. One that no output is
// computed from need not be. Weights cannot tell the two apart, so values keep track.

// needs is a set of partial atoms: its own and those of the earlier sets. nil is empty.
type needs struct {
	atom    int // or noAtom
	earlier []*needs
}

const noAtom = -1

// needsOf returns the union of the values' needs.
func needsOf(values ...*Value) *needs {
	var sets []*needs
	for _, v := range values {
		if v != nil && v.needs != nil {
			sets = append(sets, v.needs)
		}
	}
	switch sets = slices.Compact(sets); len(sets) {
	case 0:
		return nil
	case 1:
		return sets[0]
	}
	return &needs{noAtom, sets}
}

func (a *atom) needs(id int) *needs {
	inherited := needsOf(a.argument, a.factor)
	if a.kind != nil && unit.Partial(a.kind) {
		return &needs{id, []*needs{inherited}}
	}
	return inherited
}

// Partial reports whether v is computed from a partial unit.
func (v *Value) Partial() bool { return v.needs != nil }

// needing returns v with other needs. A value that has any is never plainly constant,
// since steps fold those into bare numbers.
func (v *Value) needing(n *needs) *Value {
	if v.needs == n {
		return v
	}
	w := *v
	w.needs, w.held = n, nil
	if n != nil && w.isConstant() {
		w.first, w.index, w.weights = 0, nil, []float64{0}
	}
	return &w
}

// inheritNeeds gives each new value in y the needs of its row's operands.
func inheritNeeds(y, x []*Value, rows []Row) {
	all := needsOf(x...)
	if all == nil {
		return
	}
	var operands []*Value
	for i := range rows {
		if y[i].needs = all; len(rows[i].Weights) < len(x) {
			operands = operands[:0]
			for k := range rows[i].Weights {
				operands = append(operands, rows[i].operand(x, k))
			}
			y[i].needs = needsOf(operands...)
		}
	}
}

// atoms lists the members.
func (n *needs) atoms() (ids []int) {
	seen := map[*needs]bool{nil: true}
	for pending := []*needs{n}; len(pending) > 0; {
		n, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if seen[n] {
			continue
		}
		if seen[n], pending = true, append(pending, n.earlier...); n.atom != noAtom {
			ids = append(ids, n.atom)
		}
	}
	return ids
}
