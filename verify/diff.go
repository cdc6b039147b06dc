package verify

import (
	"context"
	"errors"
	"fmt"
	"math"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
	"eqtree/network"
)

// A Difference tells how far two networks are apart on a domain.
type Difference struct {
	Gaps []Gap // for each output; nil if either is a simplified tree of actions
	// Pairs has an entry for each action of the first and each of the other, in that order.
	// It is nil unless they choose actions.
	Pairs []Pair
}

// A Gap encloses the largest difference in one output, after the final step.
type Gap struct {
	Name   string
	Proved float64 // no difference is larger; rounded up, and infinite if nothing is proved
	Seen   float64 // the difference at At, as the first network's value less the other's
	At     *Witness
	Tight  bool // Proved is within the precision of Seen
}

// A Pair says whether some input leads the first network to one action and the other to another.
type Pair struct {
	Action, Other int
	Example       *Witness // nil if there is none, or none was found
	Never         bool     // it is proved that there is none
}

// Diff compares net with options.Against. The Precision is relative to each difference, and
// 0 means 1%. Without one, and without a deadline, Diff also stops after a fixed amount of
// work. If ctx ends, what is known so far comes with its error.
func Diff(ctx context.Context, net *network.Network, spec *invariants.Spec, options Options) (*Difference, error) {
	const finest = 1e-9
	if p := options.Precision; p != 0 && !(finest <= p && p <= 1) {
		return nil, fmt.Errorf("--precision is %v, and must lie between %v and 1", p, finest)
	} else if options.Against == nil {
		return nil, errors.New("there is no network to compare with")
	}
	own := *spec // the term adds a variable, whose run has all the other's outputs
	term, _, err := own.ParseTerm("diff", "other(y0)")
	if err != nil {
		return nil, err
	}
	s, err := newSession(ctx, net, &own, options, term)
	if err != nil {
		return nil, err
	}
	start, err := s.start()
	if err != nil {
		return nil, err
	}
	c := s.newComparison(own.Variables[term.Summands[0].Variable].Derivation.Run, start)
	_, patient := ctx.Deadline()
	err = c.run(patient || options.Precision != 0)
	return c.difference(), err
}

// A comparison holds the searches of a Diff.
type comparison struct {
	*session
	theirs   []invariants.Term // the other's outputs, which every witness shows
	brackets []*search.Bracket
	pairs    []Pair
	open     []*problem.Problem // for each pair, until it is decided
}

func (s *session) newComparison(other *invariants.Run, start *problem.Point) *comparison {
	c, n := &comparison{session: s}, s.spec.Outputs
	ours, theirs := s.lowering.Outputs(nil), s.lowering.Outputs(other)
	c.theirs = theirs
	for i := 0; i < n && hasScores(s.net) && hasScores(s.other); i++ {
		c.brackets = append(c.brackets, search.NewBracket(s.ctx, s.domain, ours[n+i].Minus(theirs[n+i]), start))
	}
	chooses := func(action int, scores []invariants.Term) *invariants.Formula {
		return formula.Substitute(s.spec.Chooses(action), func(v int) invariants.Term { return scores[v-s.spec.Raw(0)] })
	}
	for k := 0; k < n*n && s.net.Final == network.Argmax; k++ {
		c.pairs, c.open = append(c.pairs, Pair{Action: k / n, Other: k % n}), append(c.open, s.domain.With(chooses(k/n, ours), chooses(k%n, theirs)))
	}
	return c
}

// run gives every search ever longer turns.
func (c *comparison) run(patient bool) error {
	const firstTurn, usualWork = 128, 150_000
	options, work := c.options, int64(0)
	for options.Budget = firstTurn; (patient || work < usualWork) && options.Budget < 1<<50; options.Budget *= 3 {
		before := work
		for k, p := range c.open {
			if p == nil {
				continue
			}
			found, err := search.Find(c.ctx, p, options)
			if work += 1 + found.Work; found.Point != nil {
				point, _, _ := shorten(c.ctx, p, found.Point)
				c.pairs[k].Example = c.witness(p, point, c.theirs...)
			} else if err != nil {
				return err
			}
			if c.pairs[k].Never = found.Point == nil && found.Undecided == nil; !found.OutOfBudget() {
				c.open[k] = nil
			}
		}
		for _, b := range c.brackets {
			work -= b.Work
			err := b.Narrow(c.ctx, options)
			if work += b.Work; err != nil {
				return err
			}
		}
		if work == before {
			break
		}
	}
	return nil
}

func (c *comparison) difference() *Difference {
	d := &Difference{Pairs: c.pairs}
	for i, b := range c.brackets {
		gap := Gap{Name: c.spec.Variables[c.spec.Output(i)].Name, Proved: math.Inf(1), Seen: b.Seen, Tight: b.IsTight(c.options.Precision)}
		if gap.At = c.witness(c.domain, b.At, c.theirs...); b.Proved != nil {
			gap.Proved = exact.Above(b.Proved)
		}
		d.Gaps = append(d.Gaps, gap)
	}
	return d
}
