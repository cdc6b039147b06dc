package loop

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"eqtree/internal/plant"
)

// A plan fixes one run: its start, and its choices at every step. Those are drawn from a seed,
// and then edited over some spans of steps, so a plan's size does not grow with the run.
type plan struct {
	start   []float64
	seed    uint64
	extreme float64 // the chance that a drawn choice is at an end of its range
	edits   []edit
}

// An edit sets the choices that are not NaN, at the steps from first to last where that is allowed.
type edit struct {
	first, last int
	values      []float64
}

// begin puts a machine at the plan's start.
func (p *plan) begin(m *plant.Machine) {
	m.Begin()
	copy(m.Given(m.Start), p.start)
}

// choose sets the choices of the machine's step.
func (p *plan) choose(ctx context.Context, m *plant.Machine) error {
	x := m.Given(m.Choices)
	if len(x) == 0 {
		return nil
	}
	for i := range x {
		x[i] = math.NaN()
	}
	if p.edit(m.Step, x); !slices.ContainsFunc(x, math.IsNaN) && m.Allows(m.Choices) {
		return nil
	}
	if err := m.Draw(ctx, m.Choices, m.Seeded(p.seed, m.Step), p.extreme); err != nil || p.edits == nil {
		return err
	}
	drawn := slices.Clone(x)
	if p.edit(m.Step, x); !m.Allows(m.Choices) {
		copy(x, drawn)
	}
	return nil
}

func (p *plan) edit(step int, choices []float64) {
	for _, e := range p.edits {
		for i := 0; i < len(choices) && e.first <= step && step <= e.last; i++ {
			if !math.IsNaN(e.values[i]) {
				choices[i] = e.values[i]
			}
		}
	}
}

// drawPlan returns the kth of a series that favours corners, where most extremes are.
func (j *job) drawPlan(m *plant.Machine, k int) (*plan, error) {
	rng := rand.New(rand.NewPCG(uint64(k), 1))
	p := &plan{seed: rng.Uint64(), extreme: float64(k % 2)}
	m.Begin()
	if copy(m.Given(j.Start), j.middleOf(j.Start.Box)); k > 0 || !m.Allows(j.Start) {
		if err := m.Draw(j.ctx, j.Start, rng, []float64{1, 0, 1, 0.5}[k%4]*min(1, float64(int(4)<<min(len(j.States), 20))/float64(k+1))); err != nil {
			return nil, err
		}
	}
	if p.start = slices.Clone(m.Given(j.Start)); len(j.Choices.Box) > 0 && k%3 > 0 {
		p.edits = []edit{j.drawEdit(m, rng, 0, plant.Never)}
	}
	return p, nil
}

// drawEdit holds all choices at a corner.
func (j *job) drawEdit(m *plant.Machine, rng *rand.Rand, first, last int) edit {
	e := edit{first, last, make([]float64, len(j.Choices.Box))}
	for i := range e.values {
		e.values[i] = j.Choices.At(i, float64(rng.IntN(2)))
	}
	if !j.Choices.OnStates() && m.Draw(j.ctx, j.Choices, rng, 1) == nil {
		copy(e.values, m.Given(j.Choices))
	}
	return e
}

// vary returns a plan near p. Only the steps up to last matter.
func (j *job) vary(m *plant.Machine, p *plan, rng *rand.Rand, last int) *plan {
	const mostEdits = 48
	q := *p
	if choices := len(j.Choices.Box); choices > 0 && rng.IntN(2) == 0 {
		from := last - int(math.Pow(float64(last+2), rng.Float64())) + 1 // what is recent matters most
		e := j.drawEdit(m, rng, from, from+int(math.Pow(float64(last-from+2), rng.Float64()))-1)
		if rng.IntN(4) == 0 {
			e.first, e.last = 0, plant.Never
		}
		if only := rng.IntN(choices); rng.IntN(3) > 0 {
			e.values = slices.Repeat([]float64{math.NaN()}, choices)
			e.values[only] = j.Choices.At(only, []float64{0, 1, 0, 1, rng.Float64()}[rng.IntN(5)])
		}
		if q.edits = append(slices.Clone(p.edits), e); len(q.edits) > mostEdits {
			k := rng.IntN(mostEdits)
			q.edits = slices.Delete(q.edits, k, k+1)
		}
		return &q
	}
	m.Begin()
	x := m.Given(j.Start)
	for range 8 {
		copy(x, p.start)
		scale := math.Pow(1e-13, rng.Float64()*rng.Float64())
		for more := true; more; more = rng.IntN(3) == 0 {
			i := rng.IntN(len(x))
			side := j.Start.Box[i]
			if share := (x[i] - side.Lower) / side.Width(); rng.IntN(2) == 0 {
				move := scale * side.Width()
				x[i] = j.Start.Clamp(i, plant.Short(x[i]+move*rng.NormFloat64(), move/100))
			} else {
				x[i] = j.Start.At(i, 1-math.Round(share*(0.5+rng.Float64())))
			}
		}
		if !slices.Equal(x, p.start) && m.Allows(j.Start) {
			q.start = slices.Clone(x)
			break
		}
	}
	return &q
}
