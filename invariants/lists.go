package invariants

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"eqtree/internal/display"
	"eqtree/invariants/internal/syntax"
)

// This file expands what stands for several values: lists, indices and quantifiers.

// itemwise applies an operation to its operands, or if some are lists, to their
// items in turn.
func (s *scope) itemwise(e *syntax.Expr, args []operand, operation func(*scope, *syntax.Expr, []operand) value) value {
	return s.forItems(e, args, func(args []operand) value { return operation(s, e, args).from(args...) })
}

// forItems is itemwise for an operation that says itself what its result follows from.
func (s *scope) forItems(e *syntax.Expr, args []operand, operation func([]operand) value) value {
	first := slices.IndexFunc(args, func(x operand) bool { return x.sort == listSort })
	if first < 0 {
		return operation(args)
	}
	v := value{sort: listSort, items: make([]value, len(args[first].items))}
	for _, x := range args {
		if x.sort == listSort && len(x.items) != len(v.items) {
			x.expr.At.Failf("%s has %s, and %s has %d", syntax.Quote(x.expr.String()), display.Size(len(x.items), "item"), syntax.Quote(args[first].expr.String()), len(v.items))
		}
	}
	picked := slices.Clone(args)
	for k := range v.items {
		s.spend(len(args), e.At)
		for i, x := range args {
			if x.sort == listSort {
				picked[i].value = x.items[k]
			}
		}
		v.items[k] = s.forItems(e, picked, operation)
	}
	return v
}

// flatten appends the operands, and in place of a list or a set all that it holds.
func (s *scope) flatten(flat []operand, args ...operand) []operand {
	for _, x := range args {
		if !x.isCollection() {
			flat = append(flat, x)
			continue
		}
		s.spend(len(x.items), x.expr.At)
		for _, item := range x.items {
			flat = s.flatten(flat, operand{item, x.expr})
		}
	}
	return flat
}

func (s *scope) collection(e *syntax.Expr) value {
	v := value{sort: listSort}
	switch e.Kind {
	case syntax.Each:
		last := len(e.Args) - 1
		s.expand(e.Args[:last], func() { v.items = append(v.items, s.lower(e.Args[last])) })
		return v
	case syntax.Range:
		first, end := s.wholeRange(e)
		for i := first; i < end; i++ {
			v.items = append(v.items, numberValue(Constant(big.NewRat(int64(i), 1))))
		}
		return v
	case syntax.Set:
		v.sort = setSort
	}
	for _, arg := range e.Args {
		if item := s.lower(arg); arg.Kind == syntax.Each {
			v.items = append(v.items, item.items...)
		} else {
			v.items = append(v.items, item)
		}
	}
	return v
}

// wholeRange returns the first number of A..B, and the one after its last.
func (s *scope) wholeRange(e *syntax.Expr) (first, end int) {
	const role = "an end of a range"
	ends := s.operands(e.Args)
	first, end = ends[0].whole(role), ends[1].whole(role)+1
	// One that follows an index may run out, as j in i + 1..13 does. Any other that is
	// empty would make its statement say nothing.
	if end <= first && len(s.indices) == 0 {
		e.At.Failf("the range %d..%d is empty; its lower end comes first, and both ends count", first, end-1)
	}
	end = max(first, end)
	s.spend(end-first, e.At)
	return first, end
}

// An index is a name that a quantifier or a sum has bound, with its present value.
type index struct {
	name string
	value
}

func (s *scope) index(name string) *index {
	for i := range s.indices {
		if s.indices[i].name == name {
			return &s.indices[i]
		}
	}
	return nil
}

// expand calls visit for all values of the indices.
func (s *scope) expand(binders []*syntax.Expr, visit func()) {
	const mostIndices = 64
	if len(binders) == 0 {
		visit()
		return
	}
	pattern, over, outer := binders[0].Args[0], s.operand(binders[0].Args[1]), len(s.indices)
	names := []*syntax.Expr{pattern}
	if pattern.Kind == syntax.Tuple {
		names = pattern.Args
	}
	if !over.isCollection() {
		over.expr.At.Failf("an index runs over a range such as 0..3, a set or a list, and %s is %s", syntax.Quote(over.expr.String()), over.sort)
	} else if outer+len(names) > mostIndices {
		pattern.At.Failf("at most %d indices may be in use at once", mostIndices)
	}
	for _, item := range s.distinctMembers(over.value) {
		s.spend(1, pattern.At)
		parts := []value{item}
		if len(names) > 1 {
			if parts = item.items; item.sort != listSort || len(parts) != len(names) {
				pattern.At.Failf("%s needs tuples of %d, and %s holds %s", pattern, len(names), syntax.Quote(over.expr.String()), describeValue(item))
			}
		}
		for i, name := range names {
			s.bind(name, parts[i])
		}
		s.expand(binders[1:], visit)
		s.indices = s.indices[:outer]
	}
}

// distinctMembers returns the items of a list, and those of a set without its repeated constants.
func (s *scope) distinctMembers(v value) []value {
	if v.sort != setSort {
		return v.items
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(v.items), func(item value) bool {
		if !item.isConstant() && (item.sort != listSort || slices.ContainsFunc(item.items, func(part value) bool { return !part.isConstant() })) {
			return false
		}
		s.work += len(item.items)
		key := writeConstants(item)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func (s *scope) bind(name *syntax.Expr, v value) {
	switch sym := s.symbols[name.Text]; {
	case isPositional(name.Text):
		refusePositional(name)
	case sym != nil:
		name.At.Failf("%s already names the %s at %s; choose another name for the index", syntax.Quote(name.Text), sym.word, sym.at)
	case s.index(name.Text) != nil, slices.Contains(s.spec.Actions, name.Text), s.final == "argmax" && strings.EqualFold(name.Text, "action"):
		name.At.Failf("%s is in use here already; choose another name for the index", syntax.Quote(name.Text))
	}
	s.indices = append(s.indices, index{name.Text, v})
}

// writeConstants writes a constant or a tuple of them, and of anything else its sort.
func writeConstants(v value) string {
	if v.isConstant() {
		return numeral(v.term.Constant)
	} else if v.sort != listSort {
		return v.sort.String()
	}
	parts := make([]string, len(v.items))
	for i, part := range v.items {
		if parts[i] = part.sort.String(); part.isConstant() {
			parts[i] = numeral(part.term.Constant)
		}
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func describeValue(v value) string {
	if text := writeConstants(v); len(text) <= display.LongestQuote {
		return text
	}
	return v.sort.String()
}

// describeIndices says where in an expansion the work has stopped.
func (s *scope) describeIndices() string {
	if len(s.indices) == 0 {
		return ""
	}
	return "where " + s.writeIndices()
}

func (s *scope) writeIndices() string {
	var parts []string
	for _, i := range s.indices {
		parts = append(parts, i.name+" = "+describeValue(i.value))
	}
	return strings.Join(parts, ", ")
}

func (s *scope) quantified(e *syntax.Expr) value {
	each := e.Args[0]
	last := len(each.Args) - 1
	var cases []operand
	var named []Case
	s.expand(each.Args[:last], func() {
		if body := each.Args[last]; e.Text == "forall" {
			v, indices := s.claimOrTemporal(body), s.writeIndices()
			v.items = slices.Clone(v.items) // a let may share them
			for k := range v.items {
				v.items[k].indices = cmp.Or(v.items[k].indices, indices)
			}
			cases, named = append(cases, operand{v, body}), append(named, Case{indices, v.formula})
		} else {
			cases = append(cases, s.operand(body))
			cases[len(cases)-1].require(conditionSort)
		}
	})
	if e.Text == "forall" {
		all := junction(OpAnd, cases)
		if all.sort == conditionSort {
			s.cases[all.formula] = named
		}
		return all
	}
	return junction(OpOr, cases)
}

func (s *scope) indexed(e *syntax.Expr) value {
	// One element must not cost as much as its whole vector.
	if base := e.Args[0]; base.Kind == syntax.Name && s.index(base.Text) == nil && len(e.Args) == 2 {
		if sym := s.find(base.Text); sym != nil && sym.elements != nil {
			return s.valueOf(s.symbolAt(e), e)
		}
	}
	return s.pick(s.operand(e.Args[0]), e.Args[1:])
}

// symbolAt returns the symbol that a name stands for, an element of one, or a run of its elements.
func (s *scope) symbolAt(e *syntax.Expr) *symbol {
	if e.Kind == syntax.Name {
		return s.lookup(e)
	} else if e.Kind != syntax.Index || e.Args[0].Kind != syntax.Name {
		return &symbol{}
	}
	vector := s.lookup(e.Args[0])
	if vector.elements == nil || len(e.Args) > 2 {
		s.pick(s.operand(e.Args[0]), e.Args[1:]) // refuses all but a let
		return vector
	}
	first, end := s.positions(e.Args[0], len(vector.elements), e.Args[1])
	if e.Args[1].Kind != syntax.Range {
		return vector.elements[first]
	}
	return &symbol{word: vector.word, elements: vector.elements[first:end]}
}

func (s *scope) pick(x operand, indices []*syntax.Expr) value {
	if len(indices) == 0 {
		return x.value
	} else if x.sort != listSort {
		indices[0].At.Failf("this index is one too many: %s gives %s here, not a list", syntax.Quote(x.expr.String()), x.sort)
	}
	first, end := s.positions(x.expr, len(x.items), indices[0])
	if indices[0].Kind != syntax.Range {
		return s.pick(operand{x.items[first], x.expr}, indices[1:])
	}
	v := value{sort: listSort}
	for _, item := range x.items[first:end] {
		v.items = append(v.items, s.pick(operand{item, x.expr}, indices[1:]))
	}
	return v
}

// positions returns the items that an index or a range picks from a list of that length.
func (s *scope) positions(list *syntax.Expr, length int, e *syntax.Expr) (first, end int) {
	if e.Kind == syntax.Range {
		if first, end = s.wholeRange(e); first == end {
			return 0, 0
		}
	} else {
		x := s.operand(e)
		first = x.whole("an index")
		end = first + 1
	}
	for _, i := range [2]int{first, end - 1} {
		if i < 0 || i >= length {
			e.At.Failf("the index %d is out of range: %s has %s, counted from 0", i, syntax.Quote(list.String()), display.Size(length, "item"))
		}
	}
	return first, end
}
