package domain

// This file picks the next case split. It is not trusted: a split on any open
// leaf is sound.

// A chooser is the scratch space of choose.
type chooser struct {
	guesses []truth // with each open comparison as it is at a sample point
	seen    []bool  // by literal
}

// choose returns the literal of an open leaf, to be tried first. In order, it
// prefers one that the assumptions force; one that mends an assumption which a
// sample point breaks; any comparison, as it is at that point; and a Boolean.
// Comparisons go before Booleans because few of their combinations have room.
func (s *Search) choose() literal {
	if l, found := s.descend(s.root, s.forces, func(literal) bool { return true }); found {
		return l
	}
	guesses := s.guess()
	broken := func(l literal) bool { return truthOf(guesses, l) == no }
	if l, found := s.descend(s.root, broken, broken); found {
		return l
	}
	always := func(literal) bool { return true }
	if l, found := s.descend(s.root, always, func(l literal) bool { return s.gates[l.gate()].form != nil }); found {
		if broken(l) {
			return l.not()
		}
		return l
	}
	l, _ := s.descend(s.root, always, always)
	return l
}

// forces reports whether l can be true only if all its open arguments help.
func (s *Search) forces(l literal) bool {
	g := &s.gates[l.gate()]
	sure, possible := g.count(s.truths)
	if l.negated() {
		return sure == g.need-1
	}
	return possible == g.need
}

// descend looks for an accepted open leaf that would help to make start true,
// through the open gates that it may enter.
func (s *Search) descend(start literal, enter, accept func(literal) bool) (literal, bool) {
	seen := append(s.chooser.seen[:0], make([]bool, 2*len(s.gates))...)
	s.chooser.seen = seen
	var visit func(literal) (literal, bool)
	visit = func(l literal) (literal, bool) {
		if seen[l] || s.truth(l) != open {
			return 0, false
		}
		seen[l] = true
		g := &s.gates[l.gate()]
		if g.leaf {
			return l, accept(l)
		}
		if enter(l) {
			for _, arg := range g.args {
				if leaf, found := visit(arg ^ l&1); found {
					return leaf, true
				}
			}
		}
		return 0, false
	}
	return visit(start)
}

func (s *Search) guess() []truth {
	guesses, point := append(s.chooser.guesses[:0], s.truths...), s.Cell.Sample()
	s.chooser.guesses = guesses
	for i, g := range s.gates {
		if g.form == nil || guesses[i] != open {
			continue
		}
		entries := g.form.Approximate
		value := entries[len(entries)-1]
		for k, a := range entries[:len(entries)-1] {
			value += a * point[k]
		}
		if guesses[i] = no; value > 0 {
			guesses[i] = yes
		}
	}
	s.propagate(guesses)
	return guesses
}
