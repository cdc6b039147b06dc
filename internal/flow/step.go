package flow

import (
	"context"
	"math"
	"slices"

	"eqtree/internal/interval"
	"eqtree/internal/plant"
	"eqtree/internal/zonotope"
)

// A Piece holds some states of one step. It is immutable.
type Piece struct {
	Step   int
	Set    *zonotope.Set
	Ranges []interval.Interval
	// IsStart tells that only those of its states count that are in the start set.
	IsStart bool
}

// NewPiece returns the states of a box.
func NewPiece(step int, box []interval.Interval) *Piece {
	return &Piece{Step: step, Set: zonotope.Box(box), Ranges: box}
}

// An Outcome tells how a step went.
type Outcome int

// The outcomes. Those from Doubt to Forked are failures, which a smaller piece may avoid.
const (
	Fine      Outcome = iota
	Doubt             // the claim may be broken
	Undefined         // a term may be, or the numbers are too large
	Stiff             // no substep is short enough
	Forked            // into too many parts
	Stopped           // by the context
	Paused            // at the limit of work
)

// A Stepper follows one claim. It is for one goroutine.
type Stepper struct {
	*evaluator
	Claim plant.Claim
	// Precision is about the relative error that integration may add in a period.
	Precision float64
	// Strict is for confirming one run. Nothing is then assumed of the choices, and each
	// Required condition must be shown to hold.
	Strict   bool
	Required []int
	// Inputs, if set, is shown what the network reads at each step.
	Inputs func(forms []zonotope.Form, ranges []interval.Interval)
	// Judged tells that the last Advance had some run in the window.
	Judged bool
	// Work counts about a unit for each microsecond, the same on every machine. Past Limit, a piece is Paused.
	Work, Limit int64
	// MostError, if set, has for each state the error at which a piece is of no more use.
	MostError []float64

	ctx      context.Context
	stepWork int64
	carried  []int // the numbers that a step hands on: the states, then what the flow needs
	forms    []zonotope.Form
	integrator
}

// NewSteppers returns one for each worker.
func NewSteppers(ctx context.Context, p *plant.Plant, workers int) []*Stepper {
	const multiplicationsPerWork, nodesPerWork = 8000, 4
	network, steppers := zonotope.NewNetwork(p.Network), make([]*Stepper, workers)
	stepWork := int64(2 + network.Cost()/multiplicationsPerWork + len(p.Nodes)/nodesPerWork)
	for i := range steppers {
		space := &zonotope.Space{}
		s := &Stepper{evaluator: newEvaluator(p, space), ctx: ctx, stepWork: stepWork, Limit: math.MaxInt64}
		s.deciding, s.pass = true, network.NewPass(space)
		s.forming, s.bounding, s.looking = newSeries(p, space), newSeries(p, space), newEvaluator(p, space)
		steppers[i] = s
	}
	return steppers
}

// Follow sets the claim.
func (s *Stepper) Follow(c plant.Claim) {
	s.Claim, s.carried, s.tests, s.switches = c, nil, nil, nil
	var rates []int
	for i, state := range s.States {
		if s.carried = append(s.carried, state.Motion); state.Flows {
			s.carried[i], rates = i, append(rates, state.Motion)
		}
	}
	if !s.Continuous {
		return
	}
	for _, id := range s.Cone(func(n *plant.Node) bool { return n.Moving }, rates...) {
		if n := &s.Nodes[id]; !n.Moving && n.IsCondition() {
			s.switches = append(s.switches, id)
		}
	}
	for _, id := range s.Cone(func(n *plant.Node) bool { return n.Moving || n.IsCondition() }, slices.Concat(rates, s.Flowing, c.Partial, []int{c.Condition})...) {
		if n := &s.Nodes[id]; !n.Moving && n.IsCondition() {
			s.tests = append(s.tests, id)
		} else if !n.Moving || id == s.Clock {
			s.carried = append(s.carried, id)
		}
	}
	s.held = make([]truth, len(s.tests))
}

// Space returns the one in which the stepper computes. Its blame is for the caller to read and clear.
func (s *Stepper) Space() *zonotope.Space { return s.space }

// Advance appends the pieces that hold the next states of all runs from a piece, under some
// choices, but for runs that have ended or of which the claim asks no more.
func (s *Stepper) Advance(next []*Piece, from *Piece, choices []interval.Interval) ([]*Piece, Outcome) {
	const mostForks = 256
	s.script, s.Judged = s.script[:0], false
	for range mostForks {
		piece, outcome := s.step(from, choices)
		if s.undefined {
			return next, Undefined
		} else if outcome != Fine {
			return next, outcome
		} else if piece != nil {
			next = append(next, piece)
		}
		for s.script = s.script[:s.used]; len(s.script) > 0 && s.script[len(s.script)-1]; {
			s.script = s.script[:len(s.script)-1]
		}
		if len(s.script) == 0 {
			return next, Fine
		}
		s.script[len(s.script)-1] = true
	}
	return next, Forked
}

func (s *Stepper) step(from *Piece, choices []interval.Interval) (*Piece, Outcome) {
	s.Work += s.stepWork
	s.begin()
	s.space.Reset(from.Set)
	for i := range s.States {
		s.set(i, value{from.Set.Forms[i], from.Ranges[i]})
	}
	for i, side := range choices {
		s.set(s.Choices.First+i, value{s.space.Choose(side), side})
	}
	s.set(s.Clock, ball(interval.Point(float64(from.Step))))
	if goesOn, outcome := s.judge(from); !goesOn {
		return nil, outcome
	}
	for _, id := range s.carried {
		s.value(id)
	}
	for _, id := range s.switches {
		s.decide(id)
	}
	for k, id := range s.tests {
		s.held[k] = s.truth(id)
	}
	set, ranges := s.narrowed(s.carried)
	if set == nil || s.undefined {
		return nil, Fine
	}
	if s.Continuous {
		var outcome Outcome
		if set, outcome = s.flow(from.Step, set, ranges); set == nil {
			return nil, outcome
		}
	}
	states := len(s.States)
	set.Forms = set.Forms[:states]
	if set.Symbols() > s.mostSymbols() {
		s.space.Reset(set)
		set = s.space.Reduce(set, s.mostSymbols()/2)
	}
	return &Piece{Step: from.Step + 1, Set: set, Ranges: ranges[:states]}, Fine
}

// Loosest returns the state whose error is largest for its MostError, and that share.
func (s *Stepper) Loosest(set *zonotope.Set) (state int, share float64) {
	for i, most := range s.MostError {
		if own := set.Error(i) / most; own > share {
			state, share = i, own
		}
	}
	return state, share
}

// Check returns the reason not to go on with a set, if there is one.
func (s *Stepper) Check(set *zonotope.Set) Outcome {
	switch _, looseness := s.Loosest(set); {
	case s.ctx.Err() != nil:
		return Stopped
	case looseness > 1:
		return Doubt
	case s.Work > s.Limit:
		return Paused
	}
	return Fine
}

func (s *Stepper) mostSymbols() int { return 24 + 8*len(s.States) }

// narrowed returns some nodes on the states that the cuts leave, or nil if they leave none.
func (s *Stepper) narrowed(nodes []int) (*zonotope.Set, []interval.Interval) {
	for _, id := range nodes {
		s.value(id)
	}
	s.forms = s.forms[:0]
	ranges := make([]interval.Interval, len(nodes))
	for k, id := range nodes {
		s.forms, ranges[k] = append(s.forms, s.values[id].Form), s.values[id].Interval
	}
	set := s.space.Keep(append(s.forms, s.cuts...))
	for range s.cuts {
		if !s.space.Restrict(set, true) {
			return nil, nil
		}
	}
	for k := 0; k < len(ranges) && len(s.cuts) > 0; k++ {
		if ranges[k] = ranges[k].Meet(set.Forms[k].Range()); ranges[k].Lower > ranges[k].Upper {
			return nil, nil
		}
	}
	return set, ranges
}
