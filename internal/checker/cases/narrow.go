package cases

import (
	"slices"

	"eqtree/internal/checker/cell"
)

// A large domain has many alternatives or holes, of which a small cell meets few. What has
// one truth on a cell has it on all its parts, so a walk down a tree proves that once, and
// goes on with a domain that has a smaller circuit.

// These limits affect speed only.
const (
	manyAlternatives = 8 // repay a test of each at every cell
	manyGates        = 96
	manyRows         = 64 // make a climb too dear to spend on each of many comparisons
	// Up to so many disjunctions are tried in all their combinations.
	fewDisjunctions = 3
)

// findWide marks the assumptions that have many alternatives.
func (d *Domain) findWide() {
	dearer := max(1, d.Columns-3) // climbs are, and fewer comparisons miss a cell
	d.large = len(d.gates) > manyGates*dearer*dearer && slices.ContainsFunc(d.gates, d.comparesInputs)
	for _, l := range d.gates[d.root.gate()].args {
		if g := &d.gates[l.gate()]; !l.negated() && !g.leaf && g.need == 1 && len(g.args) >= manyAlternatives {
			g.wide, d.large = true, true
		}
	}
}

func (d *Domain) comparesInputs(g gate) bool {
	return g.form != nil && len(g.form.Approximate) == d.Columns+1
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
	if !s.large || len(s.gates) == 1 {
		return s.Domain
	} else if !s.load(shape, nil) {
		return nil
	}
	if len(s.gates) > manyGates {
		s.Cell.Tighten()
	}
	j := judge{Search: s, boxSign: s.Cell.BoxSigns(), verdicts: make([]truth, len(s.gates)), done: make([]bool, len(s.gates))}
	if unions, ok := s.unions(); ok && len(unions) > 1 {
		j.unions = unions
	}
	if j.truth(s.root) == no {
		return nil
	} else if !slices.ContainsFunc(j.verdicts, func(t truth) bool { return t != open }) {
		return s.Domain
	}
	return s.given(j.verdicts)
}

// A judge finds truths that gates have at all points of the domain in the cell, and asks only what can matter.
type judge struct {
	*Search
	boxSign  func(*cell.Affine) int
	verdicts []truth
	done     []bool
	unions   [][][]cell.Row // if the root is several, and nothing else
}

func (j *judge) truth(l literal) truth {
	if i := l.gate(); !j.done[i] && j.ctx.Err() == nil {
		j.verdicts[i], j.done[i] = j.decide(&j.gates[i]), true
	}
	return truthOf(j.verdicts, l)
}

func (j *judge) decide(g *gate) truth {
	if g.leaf {
		return j.compare(g)
	}
	return g.evaluate(func(arg literal) truth {
		if g.wide && len(g.args) >= manyAlternatives && j.truth(arg) == open && !arg.negated() && !j.gates[arg.gate()].leaf && j.isImpossible(arg, g) {
			j.verdicts[arg.gate()] = no
		}
		return j.truth(arg)
	})
}

func (j *judge) compare(g *gate) truth {
	if g.form == nil {
		return open
	}
	switch sign := j.boxSign(g.form); {
	case sign != 0 || !j.comparesInputs(*g) || len(j.Cell.Shape().Rows) > manyRows && len(j.gates) > manyRows/2:
		return truth(sign)
	case j.Cell.ClearlyExcludes(cell.Positive(g.form)):
		return no
	case j.Cell.ClearlyExcludes(cell.Positive(g.form).Not()):
		return yes
	}
	return open
}

// isImpossible reports whether the cell excludes the comparisons that an alternative of g
// implies outright, on their own or together with the other unions.
func (j *judge) isImpossible(l literal, g *gate) bool {
	rows, _ := j.implied(nil, l, 3)
	own := slices.IndexFunc(j.gates[j.root.gate()].args, func(arg literal) bool { return &j.gates[arg.gate()] == g })
	return j.excludesWith(rows, func() bool {
		return j.unions != nil && own >= 0 && j.excludesAll(slices.Concat(j.unions[:own], j.unions[own+1:]))
	})
}

// excludesWith reports whether the cell excludes the rows, or else what further says with them pushed.
func (s *Search) excludesWith(rows []cell.Row, further func() bool) bool {
	for _, r := range rows {
		if s.Cell.Excludes(r) {
			return true
		}
		s.Cell.Push(r)
		defer s.Cell.Pop()
	}
	return further()
}

// implied appends the comparisons that l needs, through so many levels of conjunctions,
// and reports whether it needs nothing else.
func (d *Domain) implied(rows []cell.Row, l literal, levels int) (_ []cell.Row, all bool) {
	switch g := &d.gates[l.gate()]; {
	case g.form != nil && l.negated():
		return append(rows, cell.Positive(g.form).Not()), true
	case g.form != nil:
		return append(rows, cell.Positive(g.form)), true
	case levels > 0 && !g.leaf && !l.negated() && g.need == len(g.args):
		all = true
		for _, arg := range g.args {
			var whole bool
			rows, whole = d.implied(rows, arg, levels-1)
			all = all && whole
		}
	}
	return rows, all
}

// unions returns the assumptions as lists of convex alternatives, if they are a few wide ones.
func (d *Domain) unions() (all [][][]cell.Row, ok bool) {
	root := &d.gates[d.root.gate()]
	if len(root.args) == 0 || len(root.args) > fewDisjunctions || root.need != len(root.args) || len(d.integers) > 0 {
		return nil, false
	}
	for _, l := range root.args {
		g := &d.gates[l.gate()]
		if !g.wide || g.need != 1 || l.negated() { // narrowing may have made it true
			return nil, false
		}
		alternatives := make([][]cell.Row, len(g.args))
		for k, arg := range g.args {
			if alternatives[k], ok = d.implied(nil, arg, 3); !ok {
				return nil, false
			}
		}
		all = append(all, alternatives)
	}
	return all, true
}

// excludesAll reports whether the cell excludes each choice of one alternative from every union.
// Unlike a case split it negates none of them, so those that touch make no ties.
func (s *Search) excludesAll(unions [][][]cell.Row) bool {
	if len(unions) == 0 {
		s.remember(s.Cell.Sample())
		return false
	}
	return !slices.ContainsFunc(unions[0], func(rows []cell.Row) bool {
		return s.ctx.Err() != nil || !s.excludesWith(rows, func() bool { return s.excludesAll(unions[1:]) })
	})
}

// given returns a copy of d with some gates' truths put in, and without the gates that the
// root then does not need.
func (d *Domain) given(truths []truth) *Domain {
	n := *d
	n.gates, n.bools = nil, map[int]literal{}
	if t := truthOf(truths, d.root); t != open {
		n.root = n.constant(t == yes)
		return &n
	}
	copies := slices.Repeat([]literal{-1}, len(d.gates))
	var visit func(l literal) literal
	visit = func(l literal) literal {
		if i := l.gate(); copies[i] < 0 {
			g := d.gates[i]
			g.args = nil
			for _, arg := range d.gates[i].args {
				if t := truthOf(truths, arg); t == open {
					g.args = append(g.args, visit(arg))
				} else if t == yes {
					g.need--
				}
			}
			copies[i] = n.add(g)
		}
		return copies[l.gate()] ^ l&1
	}
	n.root = visit(d.root)
	for name, l := range d.bools {
		if copied := copies[l.gate()]; copied >= 0 {
			n.bools[name] = copied
		}
	}
	return &n
}
