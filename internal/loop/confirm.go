package loop

import (
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/plant"
)

// A Run breaks a claim. Its start and its choices are exact, each as exact.Simplest reads it, and
// the rest is rounded.
type Run struct {
	Steps []plant.Snapshot
	// Between tells that an always is broken after the last step, and before the next.
	Between bool
	// Endless tells that the run goes on for ever without meeting an eventually.
	Endless bool
}

// confirm returns the run of a plan if it surely breaks a claim by some step, and else nil. A run
// breaks an always just if the opposite holds eventually, and the other way round. So it is
// followed like any set of states, under the dual claim.
func (j *job) confirm(p *plan, c plant.Claim, horizon int) *Run {
	m, s := j.machines[0], j.steppers[0]
	s.Follow(c.Dual())
	s.Strict, s.Precision, m.Tolerance = true, finestPrecision, 1e-11
	defer func() { s.Strict, s.Required = false, nil }()
	start := exactly(p.start)
	pieces := []*flow.Piece{flow.NewPiece(0, enclose(start))}
	for p.begin(m); m.Step <= horizon && len(pieces) <= mostForks && j.ctx.Err() == nil; {
		if p.choose(j.ctx, m) != nil || m.Decide() != nil {
			return nil
		}
		choices := exactly(m.Given(j.Choices))
		givens, conditions := slices.Concat(make([]*big.Rat, len(start)), choices, []*big.Rat{big.NewRat(int64(m.Step), 1)}), j.Choices.Conjuncts
		if m.Step == 0 {
			copy(givens, start)
			conditions = slices.Concat(conditions, j.Start.Conjuncts, []int{c.Premise})
		}
		if !j.require(s, conditions, givens) {
			return nil
		}
		if m.Step == 0 && len(s.Required) == 0 && !c.Eventually && c.Covers(0) {
			if holds, known := j.Exactly(j.ctx, c.Condition, givens); known && !holds {
				return j.replay(p, 0, false)
			}
		}
		var next []*flow.Piece
		for _, piece := range pieces {
			var outcome flow.Outcome
			if next, outcome = s.Advance(next, piece, enclose(choices)); outcome != flow.Fine {
				return nil
			}
		}
		if pieces = next; len(pieces) == 0 {
			return j.replay(p, m.Step, !c.Eventually && j.Continuous && (!c.Covers(m.Step) || m.Holds(c.Condition)))
		}
		if m.Advance(nil, nil) != nil {
			return nil
		}
	}
	return nil
}

// replay returns a plan's run up to a step. Only one that is confirmed is held in memory.
func (j *job) replay(p *plan, last int, between bool) *Run {
	m, run := j.machines[0], &Run{Between: between}
	for p.begin(m); p.choose(j.ctx, m) == nil && m.Decide() == nil; {
		if run.Steps = append(run.Steps, m.Snapshot()); m.Step == last {
			return run
		} else if j.ctx.Err() != nil || m.Advance(nil, nil) != nil {
			break
		}
	}
	return nil
}

// require decides what it can of some conditions exactly, and leaves the rest to the stepper. It
// reports false if one fails, or if an integer is none.
func (j *job) require(s *flow.Stepper, conditions []int, givens []*big.Rat) bool {
	for k, isWhole := range slices.Concat(j.Start.Whole, j.Choices.Whole) {
		if isWhole && givens[k] != nil && !givens[k].IsInt() {
			return false
		}
	}
	s.Required = s.Required[:0]
	for _, condition := range conditions {
		if holds, known := j.Exactly(j.ctx, condition, givens); !known {
			s.Required = append(s.Required, condition)
		} else if !holds {
			return false
		}
	}
	return true
}

func exactly(x []float64) []*big.Rat {
	numbers := make([]*big.Rat, len(x))
	for i, v := range x {
		numbers[i] = exact.Simplest(v)
	}
	return numbers
}

func enclose(x []*big.Rat) box {
	b := make(box, len(x))
	for i, v := range x {
		b[i] = interval.Of(v)
	}
	return b
}
