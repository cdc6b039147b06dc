package verify

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/search"
	"eqtree/invariants"
	"eqtree/network"
)

// A Reachable tells what a network can do on a domain.
type Reachable struct {
	Ranges []Range
	// Unfinished holds, after an error, the curved terms that were begun.
	Unfinished []Unfinished
	// Actions holds an example of each action that some input leads to, ascending
	// by index. It is nil unless the final step is argmax.
	Actions []*Witness
}

// A Range is the smallest interval that holds every value of a term.
type Range struct {
	Name     string
	Min, Max End
}

// An End is an infimum or a supremum.
type End struct {
	Value    float64 // rounded outward, and infinite where the term is unbounded
	Attained bool
	// Approximate marks the end of a term that depends on a curve. Value then lies
	// outside the range by at most about Precision of itself, or of 1 if that
	// is more, and Attained is not known.
	Approximate bool
	Precision   float64  // of an approximate end
	At          *Witness // attains the end, or comes that close to it; else nil
}

// An Unfinished tells how far the search for a term's range got.
type Unfinished struct {
	Name     string
	Min, Max OpenEnd
}

// An OpenEnd says that the true end lies between Seen and Proved.
type OpenEnd struct {
	Proved float64  // rounded outward, and infinite if nothing is
	At     *Witness // the farthest point met, or nil
	Seen   float64  // the term's value there
	Narrow []string // as in a Standing
}

// Reach finds the range of each of the terms, which are in the invariant
// language. Without terms, it finds the ranges of the outputs, and the reachable
// actions. Of softmax outputs it takes the raw values, whose ranges are exact.
//
// If ctx ends, Reach returns its error along with the ranges that were finished,
// what it knows of the others, and the actions if they were finished.
func Reach(ctx context.Context, net *network.Network, spec *invariants.Spec, options Options, terms ...string) (*Reachable, error) {
	const finest = 1e-11
	if p := options.Precision; p != 0 && !(finest <= p && p <= 1) {
		return nil, fmt.Errorf("--precision is %v, and must lie between %v and 1", p, finest)
	}
	own := *spec // parsing a term may add variables
	own.Variables = own.Variables[:len(own.Variables):len(own.Variables)]
	names, objectives, err := objectivesOf(net, &own, terms)
	if err != nil {
		return nil, err
	}
	s, err := newSession(ctx, net, &own, options, objectives...)
	if err != nil {
		return nil, err
	}
	reachable := &Reachable{}
	if err := s.requireDefined(); err != nil {
		return reachable, err
	}
	start, err := s.mustFind(s.domain)
	if err != nil {
		return reachable, err
	}
	if start == nil {
		return nil, s.conflict()
	}
	if net.Final == network.Argmax && len(terms) == 0 {
		if reachable.Actions, err = s.actions(); err != nil {
			return reachable, err
		}
	}
	return reachable, s.ranges(reachable, names, objectives, start)
}

func objectivesOf(net *network.Network, spec *invariants.Spec, terms []string) (names []string, objectives []invariants.Term, err error) {
	for _, text := range terms {
		term, _, err := spec.ParseTerm("--of", text)
		if err != nil {
			return nil, nil, err
		}
		names, objectives = append(names, text), append(objectives, term)
	}
	if net.Final == network.Argmax && net.Curved != nil && expr.Of(net).IsTree() { // it has no scores
		return names, objectives, nil
	}
	for i := 0; i < spec.Outputs && len(terms) == 0; i++ {
		name, variable := spec.Variables[spec.Output(i)].Name, spec.Output(i)
		if net.Final == network.Softmax {
			name, variable = "raw("+name+")", spec.Raw(i)
		}
		names, objectives = append(names, name), append(objectives, invariants.Var(variable))
	}
	return names, objectives, nil
}

// roundUp returns the least float that is at least r, both as it is and as the
// shortest decimal that it is printed as. So a printed range holds as an assert.
func roundUp(r *big.Rat) float64 {
	f := exact.Up(r)
	if !math.IsInf(f, 0) && exact.Shortest(f).Cmp(r) < 0 {
		return math.Nextafter(f, math.Inf(1))
	}
	return f
}

func (s *session) actions() (examples []*Witness, err error) {
	for action := range s.spec.Outputs {
		p := s.within(s.spec.Chooses(action))
		point, err := s.mustFind(p)
		if point != nil {
			point, _, err = s.sturdiest(p, search.Result{Point: point})
			examples = append(examples, s.witness(point))
		}
		if err != nil {
			return nil, err
		}
	}
	return examples, nil
}
