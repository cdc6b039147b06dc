package verify

import (
	"context"
	"fmt"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/fault"
	"eqtree/internal/formula"
	"eqtree/internal/search"
	"eqtree/invariants"
	"eqtree/network"
)

// A Reachable tells what a network can do on a domain.
type Reachable struct {
	Ranges []Range
	// Unfinished holds, after an error, the other terms, unless it came before the first was begun.
	Unfinished []Unfinished
	// Actions holds an example of each action that some input leads to, ascending
	// by index. It is nil unless the final step is argmax.
	Actions []*Witness
	// OpenActions takes the place of Actions if an error came before they were finished.
	OpenActions *OpenActions
}

// OpenActions tells how far the search for the reachable actions got.
type OpenActions struct {
	Decided int        // the actions below this index are decided
	Found   []*Witness // an example of each of those that some input leads to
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
// and what it knows of the others and of the actions.
func Reach(ctx context.Context, net *network.Network, spec *invariants.Spec, options Options, terms ...string) (*Reachable, error) {
	const finest = 1e-11
	if p := options.Precision; p != 0 && !(finest <= p && p <= 1) {
		return nil, fmt.Errorf("--precision is %v, and must lie between %v and 1", p, finest)
	}
	own := *spec // parsing a term may add variables
	own.Variables = own.Variables[:len(own.Variables):len(own.Variables)]
	objectives, err := objectivesOf(net, &own, terms)
	if err != nil {
		return nil, err
	}
	var mentioned []invariants.Term
	for _, o := range objectives {
		mentioned = slices.AppendSeq(append(mentioned, o.term), formula.Terms(o.given))
	}
	s, err := newSession(ctx, net, &own, options, mentioned...)
	if err != nil {
		return nil, err
	}
	reachable := &Reachable{}
	start, err := s.start()
	if fault.IsNoAnswer(err) {
		return reachable, err
	} else if err != nil {
		return nil, err
	}
	if net.Final == network.Argmax && len(terms) == 0 {
		actions, err := s.actions()
		if err != nil {
			if fault.IsNoAnswer(err) {
				reachable.OpenActions = actions
			}
			return reachable, err
		}
		reachable.Actions = actions.Found
	}
	return reachable, s.ranges(reachable, objectives, start)
}

// An objective is a term whose range is wanted, where its moved points are in the domain.
type objective struct {
	name  string
	term  invariants.Term
	given *invariants.Formula
}

func objectivesOf(net *network.Network, spec *invariants.Spec, terms []string) (objectives []objective, err error) {
	for _, text := range terms {
		term, given, err := spec.ParseTerm("--of", text)
		if err != nil {
			return nil, err
		}
		objectives = append(objectives, objective{text, term, given})
	}
	for i := 0; i < spec.Outputs && len(terms) == 0 && hasScores(net); i++ {
		name, variable := spec.Variables[spec.Output(i)].Name, spec.Output(i)
		if net.Final == network.Softmax {
			name, variable = "raw("+name+")", spec.Raw(i)
		}
		objectives = append(objectives, objective{name, invariants.Var(variable), invariants.And()})
	}
	return objectives, nil
}

// hasScores is false for a simplified tree of actions.
func hasScores(net *network.Network) bool {
	return net.Final != network.Argmax || net.Curved == nil || !expr.Of(net).IsTree()
}

func (s *session) actions() (*OpenActions, error) {
	actions := &OpenActions{}
	for action := range s.spec.Outputs {
		p := s.within(s.spec.Chooses(action))
		point, err := s.mustFind(p)
		if point != nil {
			point, _, err = s.sturdiest(p, search.Result{Point: point})
			actions.Found = append(actions.Found, s.witness(p, point))
		}
		if point != nil || err == nil {
			actions.Decided++
		}
		if err != nil {
			return actions, err
		}
	}
	return actions, nil
}
