package domain

import (
	"context"
	"slices"

	"eqtree/invariants"
	"eqtree/solver"
	"eqtree/tree/internal/point"
)

const (
	maxVerdictBytes = 16 << 20
	maxWitnesses    = 16
)

// A search finds values of the free bools and vars, and keeps what it can to
// spare the solver on later points.
type search struct {
	*Test
	// verdicts are keyed by the truths of all gates. They are kept where those say
	// all that matters of the point, as no open comparison mentions it.
	verdicts map[string]bool
	key      []byte
	// witnesses are the solver's latest models, the last that served first.
	witnesses []witness
	trial     []truth               // per gate, under the witness being tried
	rests     []*invariants.Formula // per gate, what is left of it at the point
	mixed     bool                  // a comparison in rests depends on the point
}

type witness struct {
	*solver.Model
	rounded []float64
}

func newSearch(t *Test) *search {
	n := len(t.gates)
	return &search{Test: t, verdicts: map[string]bool{}, key: make([]byte, n), trial: make([]truth, n), rests: make([]*invariants.Formula, n)}
}

// satisfiable decides a point that three-valued logic has left open.
func (s *search) satisfiable(ctx context.Context) (bool, error) {
	for i, value := range s.truths {
		s.key[i] = byte(value)
	}
	if verdict, known := s.verdicts[string(s.key)]; known {
		return verdict, nil
	}
	root := len(s.gates) - 1
	if s.tryWitnesses(root) {
		return true, nil
	}
	clear(s.rests)
	s.mixed = false
	model, err := solver.Solve(ctx, s.spec, s.rest(root))
	if err != nil {
		return false, err
	}
	s.remember(model)
	return model != nil, nil
}

func (s *search) remember(model *solver.Model) {
	if !s.mixed {
		const entryBytes = 48
		if len(s.verdicts)*(len(s.key)+entryBytes) > maxVerdictBytes {
			clear(s.verdicts)
		}
		s.verdicts[string(s.key)] = model != nil
	} else if model != nil {
		w := witness{model, make([]float64, len(model.Values))}
		for v, value := range model.Values {
			w.rounded[v], _ = value.Float64()
		}
		s.witnesses = slices.Insert(s.witnesses[:min(len(s.witnesses), maxWitnesses-1)], 0, w)
	}
}

func (s *search) tryWitnesses(root int) bool {
	for i, w := range s.witnesses {
		clear(s.trial)
		if s.holds(root, w) {
			copy(s.witnesses[1:i+1], s.witnesses[:i])
			s.witnesses[0] = w
			return true
		}
	}
	return false
}

// holds returns a gate's truth when the witness gives the free bools and vars.
func (s *search) holds(place int, w witness) bool {
	if s.truth(place) != open {
		return s.truth(place) == yes
	}
	if s.trial[place] == unvisited {
		switch g := &s.gates[place]; g.Op {
		case invariants.OpBool:
			s.trial[place] = truthOf(w.Bools[g.N])
		case invariants.OpPositive:
			s.trial[place] = truthOf(s.positiveWith(g, w))
		default:
			s.trial[place] = g.combine(func(arg int) truth { return truthOf(s.holds(arg, w)) })
		}
	}
	return s.trial[place] == yes
}

func (s *search) positiveWith(g *gate, w witness) bool {
	var sum point.Sum
	for i, summand := range g.Term.Summands {
		if v := summand.Variable; s.settled[v] {
			sum = sum.Add(g.rounded[i], s.nearest(v))
		} else {
			sum = sum.Add(g.rounded[i], w.rounded[v])
		}
	}
	if positive, certain := sum.Add(g.rounded[len(g.rounded)-1], 1).Positive(len(g.rounded)); certain {
		return positive
	}
	return s.substitute(g.Term).Eval(w.Values).Sign() > 0
}

// rest returns a gate's formula over the free bools and vars alone.
func (s *search) rest(place int) *invariants.Formula {
	if s.rests[place] != nil {
		return s.rests[place]
	}
	g := &s.gates[place]
	f := &invariants.Formula{Op: g.Op, N: g.N}
	switch value := s.truth(place); {
	case value == yes:
		f = invariants.And()
	case value == no:
		f = invariants.Or()
	case g.Op == invariants.OpPositive:
		f.Term, s.mixed = s.substitute(g.Term), s.mixed || g.settled > 0
	default:
		for _, arg := range g.args {
			f.Args = append(f.Args, s.rest(arg))
		}
	}
	s.rests[place] = f
	return f
}
