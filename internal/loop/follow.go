package loop

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/flow"
)

// A course says how to follow a piece.
type course struct {
	menu      []box // the choices, in parts that are followed apart
	mostForks int
	lastStep  int // past which a piece is given up, if positive
	budget    int64
	// visit is shown each piece, the first too, and reports whether to follow it further.
	visit func(*flow.Piece) bool
	// mostError is that of each state, past which a piece is given up.
	mostError []float64
}

// An ending is how that went.
type ending struct {
	flow.Outcome
	// Before this step, nothing failed. If all is fine, it is the last that any piece got to.
	step    int
	widest  int // the state whose error was largest for its scale
	forked  bool
	counted bool // the claim was judged on some piece
}

func (e *ending) isFine() bool { return e.Outcome == flow.Fine }

func (e *ending) isFailure() bool {
	return !e.isFine() && e.Outcome != flow.Stopped && e.Outcome != flow.Paused
}

// follow goes depth first, so that it holds few pieces at a time.
func (j *job) follow(s *flow.Stepper, first *flow.Piece, c *course) (end ending) {
	if first == nil {
		return end
	}
	pending, forks := []*flow.Piece{first}, 0
	s.Limit, s.MostError = s.Work+c.budget, c.mostError
	defer func() { s.Limit, s.MostError = math.MaxInt64, nil }()
	for len(pending) > 0 {
		piece := pending[len(pending)-1]
		pending, end.step = pending[:len(pending)-1], max(end.step, piece.Step)
		if c.visit != nil && !c.visit(piece) {
			continue
		}
		before := len(pending)
		if end.Outcome = s.Check(piece.Set); c.lastStep > 0 && piece.Step > c.lastStep {
			end.Outcome = flow.Doubt
		}
		for k := 0; k < len(c.menu) && end.Outcome == flow.Fine; k++ {
			pending, end.Outcome = s.Advance(pending, piece, c.menu[k])
			end.counted = end.counted || s.Judged
		}
		if forks += max(len(pending)-before-len(c.menu), 0); forks > c.mostForks && end.Outcome == flow.Fine {
			end.Outcome = flow.Forked
		}
		if end.forked = forks > 0; !end.isFine() {
			end.step = piece.Step
			end.widest, _ = s.Loosest(piece.Set)
			if len(pending) > 0 {
				end.step = min(end.step, pending[0].Step)
			}
			return end
		}
	}
	return end
}

// blamedSide returns the side of a box to halve after the stepper has followed it, or -1.
func blamedSide(s *flow.Stepper, b, whole box) int {
	const fairness = 0.02 // so that no side is passed over for ever
	blame := slices.Clone(s.Space().Blame)
	if total := floats.Sum(blame); total > 0 && len(blame) == len(b) {
		floats.Scale(1/total, blame)
	} else {
		blame = make([]float64, len(b))
	}
	widest := b.widestShare(whole)
	return b.best(func(i int) float64 { return blame[i] + fairness*b.relativeWidth(i, whole)/widest })
}

// precisionFor lets the integrator's error shrink with the box that is followed.
func precisionFor(b, whole box) float64 {
	return max(1e-6*b.widestShare(whole), finestPrecision)
}

const finestPrecision = 1e-13
