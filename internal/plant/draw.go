package plant

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/search"
	"eqtree/invariants"
)

// This file draws points of a region. It works in floats, so a point on a face may lie
// outside by a rounding error.

// Given returns the machine's values of a region's nodes, for the caller to read or to set.
func (m *Machine) Given(r *Region) []float64 { return m.Values[r.First:][:len(r.Names)] }

// Allows is Contains for values that lie in the region's box.
func (m *Machine) Allows(r *Region) bool { return r.IsBox || m.Contains(r) }

// HasLeft reports whether the run is clearly outside a range, at a step that is decided.
func (m *Machine) HasLeft(r Range) bool { return m.Step > 0 && m.Margin(r.Node) < -1e-9 }

// Contains reports whether those lie in the region.
func (m *Machine) Contains(r *Region) bool {
	m.run(r.cone)
	return m.Holds(r.Condition) || m.Margin(r.Condition) > -1e-13 && m.onFace(r)
}

// onFace reports whether no comparison that fails is exactly at its limit, as a strict one may be.
func (m *Machine) onFace(r *Region) bool {
	return !slices.ContainsFunc(r.Conjuncts, func(c int) bool { return !m.Holds(c) && m.Margin(c) == 0 })
}

// Seeded returns the machine's generator, started afresh.
func (m *Machine) Seeded(seed uint64, step int) *rand.Rand {
	m.source.Seed(seed, uint64(step)*0x9e3779b97f4a7c15)
	return m.rng
}

// Draw sets them at random. Each is at an end of its range with the given chance.
func (m *Machine) Draw(ctx context.Context, r *Region, rng *rand.Rand, extreme float64) error {
	const tries, triesWithCorners = 400, 40
	x := m.Given(r)
	for try := 0; try < tries && (try < triesWithCorners || len(r.corners) < 2); try++ {
		for i := range x {
			share := rng.Float64()
			if rng.Float64() < extreme || try%4 == 3 && rng.IntN(2) == 0 {
				share = float64(rng.IntN(2))
			}
			x[i] = r.At(i, share)
		}
		if extreme *= 0.9; m.Allows(r) {
			return nil
		}
	}
	if r.corners == nil {
		return m.solve(ctx, r)
	}
	from := r.corners[rng.IntN(len(r.corners))]
	for range triesWithCorners {
		to, share := r.corners[rng.IntN(len(r.corners))], float64(rng.IntN(101))/100
		for i := range x {
			x[i] = r.Clamp(i, Short(from[i]+share*(to[i]-from[i]), 1e-12*r.Box[i].Width()))
		}
		if m.Allows(r) {
			return nil
		}
	}
	copy(x, from)
	return nil
}

// ErrNoChoice is wrapped by the error for a step at which nothing may be chosen.
var ErrNoChoice = errors.New("no choice is left")

// ErrNoStart tells that a start set is too thin to draw from.
var ErrNoStart = fault.NoAnswer(errors.New("no point of the start set was found, so no run can be tried; write an equation between curves as a definition, as in input c = cos(angle)"))

// solve asks the exact engine for a choice at the present states.
func (m *Machine) solve(ctx context.Context, r *Region) error {
	if r == m.Start {
		return ErrNoStart
	}
	m.solves++
	formulas := slices.Clone(r.formulas)
	for i, v := range m.Start.variables {
		formulas = append(formulas, invariants.Equal(invariants.Var(v), invariants.Constant(exact.Simplest(m.Values[i]))))
	}
	if m.Timed {
		formulas = append(formulas, invariants.Equal(invariants.Var(m.spec.Loop.Clock), constant(int64(m.Step)).Times(m.Period)))
	}
	found, err := search.Find(ctx, m.lowering(r).Problem(formulas...), solving)
	switch {
	case err != nil:
		return err
	case found.Point != nil:
		copy(m.Given(r), r.floats(found.Point))
		return nil
	case found.Undecided != nil:
		return fault.NoAnswer(fmt.Errorf("no choice was found %s; write an equation between curves as a definition", m.Where()))
	}
	return fmt.Errorf("%w %s: the assumptions rule out every value of what is chosen", ErrNoChoice, m.Where())
}

// Where names the step and the states.
func (m *Machine) Where() string {
	return fmt.Sprintf("at step %d, with %s", m.Step, display.Values(m.Start.Names, m.Given(m.Start)))
}
