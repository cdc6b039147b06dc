package cases

import (
	"slices"

	"eqtree/internal/checker/cell"
)

// An enclosure of a curve, or a large set, is one assumption with many alternatives, of which
// a small cell meets few. Those that miss a cell miss all its parts, so a walk down a tree
// refutes each once, and goes on with a domain that has a smaller circuit.

// manyAlternatives is how many repay a test of each at every cell.
const manyAlternatives = 8

// findWide lists the assumptions that have many alternatives.
func (d *Domain) findWide() {
	for _, l := range d.gates[d.root.gate()].args {
		if g := &d.gates[l.gate()]; !l.negated() && !g.leaf && g.need == 1 && len(g.args) >= manyAlternatives {
			d.wide = append(d.wide, l.gate())
		}
	}
}

// In makes s a search in d, which must come from Narrow or be the domain of NewSearch.
func (s *Search) In(d *Domain) *Search {
	s.Domain, s.truths = d, s.truths[:len(d.gates)]
	clear(s.truths)
	return s
}

// Narrow returns a domain that has the same points in the shape, whatever the outputs
// are, or nil if it proves that there are none.
func (s *Search) Narrow(shape cell.Shape) *Domain {
	if len(s.wide) == 0 {
		return s.Domain
	} else if !s.load(shape, nil) {
		return nil
	}
	kept := map[int][]literal{}
	for _, g := range s.wide {
		switch live := slices.DeleteFunc(slices.Clone(s.gates[g].args), s.isImpossible); {
		case len(live) == 0:
			return nil
		case len(live) < len(s.gates[g].args):
			kept[g] = live
		}
	}
	if len(kept) == 0 {
		return s.Domain
	}
	return s.with(kept)
}

// isImpossible reports whether the cell excludes the comparisons that l implies outright.
func (s *Search) isImpossible(l literal) bool {
	rows := s.implied(nil, l, 3)
	for _, r := range rows {
		if s.Cell.Excludes(r) {
			return true
		}
		s.Cell.Push(r)
		defer s.Cell.Pop()
	}
	return false
}

// implied appends the comparisons that l needs, through so many levels of conjunctions.
func (d *Domain) implied(rows []cell.Row, l literal, levels int) []cell.Row {
	switch g := &d.gates[l.gate()]; {
	case g.form != nil && l.negated():
		return append(rows, cell.Positive(g.form).Not())
	case g.form != nil:
		return append(rows, cell.Positive(g.form))
	case levels > 0 && !l.negated() && g.need == len(g.args):
		for _, arg := range g.args {
			rows = d.implied(rows, arg, levels-1)
		}
	}
	return rows
}

// with returns a copy of d in which some gates have other arguments, without the gates
// that the root then does not need.
func (d *Domain) with(args map[int][]literal) *Domain {
	n := *d
	n.gates, n.wide, n.bools = nil, nil, map[int]literal{}
	copies := make([]*literal, len(d.gates))
	var visit func(l literal) literal
	visit = func(l literal) literal {
		if i := l.gate(); copies[i] == nil {
			g := d.gates[i]
			if kept, changed := args[i]; changed {
				g.args = kept
			}
			g.args = slices.Clone(g.args)
			for k, arg := range g.args {
				g.args[k] = visit(arg)
			}
			copied := n.add(g)
			copies[i] = &copied
		}
		return *copies[l.gate()] ^ l&1
	}
	n.root = visit(d.root)
	for _, g := range d.wide {
		n.wide = append(n.wide, copies[g].gate())
	}
	for name, l := range d.bools {
		if copied := copies[l.gate()]; copied != nil {
			n.bools[name] = *copied
		}
	}
	return &n
}
