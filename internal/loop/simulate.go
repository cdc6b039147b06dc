package loop

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"eqtree/internal/plant"
)

// A Script fixes the start of a run, and any of its choices. What is NaN or missing is drawn.
type Script struct {
	Start   []float64 // nil for a random one
	Choices [][]float64
}

// A Simulator follows one run after another, in floats.
type Simulator struct {
	m      *plant.Machine
	warn   func(string) // is told once of each thing that a user may not have meant
	warned map[any]bool
}

// NewSimulator returns one for one goroutine.
func NewSimulator(p *plant.Plant, warn func(string)) *Simulator {
	return &Simulator{warn: warn, m: p.NewMachine(), warned: map[any]bool{}}
}

// Run yields the steps of a run up to the last, or to its stop, until yield returns false.
func (s *Simulator) Run(ctx context.Context, script Script, rng *rand.Rand, last int, yield func(plant.Snapshot) bool) error {
	m := s.m
	if m.Begin(); script.Start == nil {
		if err := m.Draw(ctx, m.Start, rng, 0); errors.Is(err, plant.ErrNoStart) {
			return fmt.Errorf("%w, or give the starts with --from", err)
		} else if err != nil {
			return err
		}
	} else if copy(m.Given(m.Start), script.Start); !m.Contains(m.Start) {
		s.warnOnce(m.Start, "a run begins outside the start set, "+m.Where())
	}
	for ctx.Err() == nil {
		if err := s.choose(ctx, script, rng); err != nil {
			return err
		}
		if err := m.Decide(); err != nil {
			return err
		}
		for _, r := range m.Ranges {
			if m.HasLeft(r) && !s.warned[r.Statement.Position] {
				s.warnOnce(r.Statement.Position, r.Warning(m.Where()))
			}
		}
		if !yield(m.Snapshot()) || m.Step >= last || m.Holds(m.Stop) {
			return nil
		}
		if err := m.Advance(nil, nil); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *Simulator) choose(ctx context.Context, script Script, rng *rand.Rand) error {
	m := s.m
	if err := m.Draw(ctx, m.Choices, rng, 0); err != nil || m.Step >= len(script.Choices) {
		return err
	}
	for i, given := range script.Choices[m.Step] {
		if !math.IsNaN(given) {
			m.Given(m.Choices)[i] = given
		}
	}
	if !m.Contains(m.Choices) {
		s.warnOnce(m.Choices, fmt.Sprintf("the choices that were given are not allowed %s", m.Where()))
	}
	return nil
}

func (s *Simulator) warnOnce(about any, message string) {
	if !s.warned[about] {
		s.warned[about] = true
		s.warn(message)
	}
}
