package point

import (
	"context"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/invariants"
	"eqtree/solver"
)

const (
	maxVerdictBytes = 16 << 20
	maxWitnesses    = 16
)

// A search finds values of the free bools and vars, and keeps what it can to
// spare the solver on later points.
type search struct {
	*Domain
	// verdicts are keyed by the truths of all nodes. They are kept where those say
	// all that matters of the point, as no open comparison mentions it.
	verdicts map[string]bool
	key      []byte
	// witnesses are the solver's latest models, the last that served first.
	witnesses []witness
	tried     witness
	trial     *circuit.Evaluator // under the witness being tried
	mixed     bool               // an open comparison depends on the point
}

type witness struct {
	*solver.Model
	rounded []float64
}

func newSearch(d *Domain) *search {
	s := &search{Domain: d, verdicts: map[string]bool{}, key: make([]byte, len(d.atoms))}
	s.trial = d.circuit.NewEvaluator(s.truthInTrial)
	return s
}

// satisfiable decides a point that three-valued logic has left open.
func (s *search) satisfiable(ctx context.Context) (bool, error) {
	for i, value := range s.truths.Truths {
		s.key[i] = byte(value)
	}
	if verdict, known := s.verdicts[string(s.key)]; known {
		return verdict, nil
	}
	if s.tryWitnesses() {
		return true, nil
	}
	s.mixed = false
	model, err := solver.Solve(ctx, s.spec, s.truths.Rest(s.root, s.rest))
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

func (s *search) tryWitnesses() bool {
	for i, w := range s.witnesses {
		s.tried = w
		if s.trial.Reset(); s.trial.Holds(s.root) {
			copy(s.witnesses[1:i+1], s.witnesses[:i])
			s.witnesses[0] = w
			return true
		}
	}
	return false
}

// truthInTrial returns a leaf's truth when a witness gives the free bools and vars.
func (s *search) truthInTrial(node int) circuit.Truth {
	switch a := s.atoms[node]; {
	case a == nil:
		return circuit.TruthOf(s.tried.Bools[s.circuit.Nodes[node].Formula.N])
	case a.free > 0:
		return circuit.TruthOf(s.positiveWith(a, s.tried))
	}
	return s.truths.Truth(circuit.LiteralOf(node, true))
}

func (s *search) positiveWith(a *atom, w witness) bool {
	var sum Sum
	for i, summand := range a.Summands {
		if v := summand.Variable; s.settled[v] {
			sum = sum.Add(a.rounded[i], s.nearest(v))
		} else {
			sum = sum.Add(a.rounded[i], w.rounded[v])
		}
	}
	if positive, certain := sum.Add(a.rounded[len(a.rounded)-1], 1).Positive(len(a.rounded)); certain {
		return positive
	}
	return s.substitute(a.Term).Eval(w.Values).Sign() > 0
}

// rest returns an open leaf over the free bools and vars alone.
func (s *search) rest(node int) *invariants.Formula {
	a := s.atoms[node]
	if a == nil || a.settled == 0 {
		return s.circuit.Nodes[node].Formula
	}
	s.mixed = true
	return &invariants.Formula{Op: invariants.OpPositive, Term: s.substitute(a.Term)}
}
