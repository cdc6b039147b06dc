// Package planttest draws closed loops for tests, each with a reference in floats that shares no
// code with package plant.
package planttest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/expr/exprtest"
	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
)

// Period is that of every loop, and Instants is how often in it a continuous run is recorded.
const Period, Instants = 0.25, 200

// States are the names of those of every loop.
var States = [3]string{"a", "b", "c"}

// A Case is a loop without asserts. Its network reads a, and a term of b and c.
type Case struct {
	Net        *network.Network
	Text       string
	Continuous bool
	MaySlide   bool // a rate jumps with a state
	// Error bounds that of the reference, with room to spare.
	Error float64

	start    [3][2]float64
	slanted  bool // the start set is cut by a + b <= its middle
	gust     float64
	flows    [3]bool
	motions  [3]term
	observed term
	stop     func(*Instant) bool
	control  func(x []float64) float64
}

// An Instant is a run at one time.
type Instant struct {
	States [3]float64
	Inputs []float64
	Time   float64
	Step   int
	IsStep bool
	Choice
	control float64
}

// A Choice is held for one step.
type Choice struct {
	Gust float64
	Push bool
}

// Random returns a loop in discrete or continuous time, or with both kinds of state.
func Random(t testing.TB, rng *rand.Rand) *Case {
	c := &Case{Continuous: rng.IntN(2) == 0, Error: 1e-9, slanted: rng.IntN(4) == 0, gust: float64(rng.IntN(2)) / 16}
	g := generator{rng: rng, control: c.drawController(t, rng), timed: rng.IntN(4) == 0, pushed: rng.IntN(3) == 0}
	c.observed = []term{state(1), unary("sin(%s)", math.Sin, state(1)), binary("(%s + 0.5*%s)", func(x, y float64) float64 { return x + y/2 }, state(1), state(2))}[rng.IntN(3)]
	lines := []string{"state b", "state c", "input a", "input seen = " + c.observed.text, fmt.Sprintf("var gust in [-%v, %[1]v]", c.gust), "bool push", fmt.Sprint("step ", Period)}
	width := []float64{0, 1.0 / 256, 1.0 / 32, 1.0 / 8}[rng.IntN(4)]
	for i, name := range States {
		lower := float64(rng.IntN(33)-16) / 32
		c.start[i], c.motions[i], c.flows[i] = [2]float64{lower, lower + width}, g.term(3), c.Continuous && (i < 2 || rng.IntN(2) == 0)
		format := map[bool]string{false: "next %s = 0.6*%[1]s + 0.4*%s", true: "%s' = %s - 0.5*%[1]s"}[c.flows[i]]
		lines = append(lines, fmt.Sprintf("init %s in [%v, %v]", name, lower, lower+width), fmt.Sprintf(format, name, c.motions[i].text))
	}
	if c.slanted {
		lines = append(lines, fmt.Sprint("init a + b <= ", c.start[0][0]+c.start[1][1]))
	}
	if c.stop = func(*Instant) bool { return false }; rng.IntN(4) == 0 {
		limit := c.start[1][1] + 0.0137
		c.stop, lines = func(x *Instant) bool { return x.States[1] > limit }, append(lines, fmt.Sprint("stop b > ", limit))
	}
	switch {
	case c.Continuous && g.jumps:
		c.Error, c.MaySlide = 1e-2, true
	case c.Continuous:
		c.Error = 1e-6
	}
	c.Text = strings.Join(lines, "\n")
	return c
}

// drawController returns the text of the control.
func (c *Case) drawController(t testing.TB, rng *rand.Rand) string {
	c.Net = testkit.Network(rng, 2, 5, 4, 2)
	raw := expr.Of(c.Net).Raw
	switch rng.IntN(5) {
	case 0:
		c.Net.Final, c.control = network.Argmax, func(x []float64) float64 { return map[bool]float64{true: 1, false: -1}[raw(x)[1] > raw(x)[0]] }
		return "(if action == 1 then 1 else -1)"
	case 1:
		c.Net.Final, c.control = network.Tanh, func(x []float64) float64 { return math.Tanh(raw(x)[0]) }
		return "y0"
	case 2:
		c.Net, raw = exprtest.Network(rng, false, 2, 4, 4, 2)
	case 3:
		small := smalltest.Formulas(network.None, rng.IntN(2) == 0)
		c.Net, raw = small.Open(t).Network(), func(x []float64) []float64 {
			_, outputs := small.At([]string{exact.String(exact.Shortest(x[0])), exact.String(exact.Shortest(x[1]))})
			return outputs
		}
	}
	c.control = func(x []float64) float64 { return min(max(raw(x)[0], -1), 1) }
	return "min(max(y0, -1), 1)"
}

// Parse reads some lines for a network. A semicolon ends a line too.
func Parse(t testing.TB, net *network.Network, lines ...string) *invariants.Spec {
	t.Helper()
	text := strings.ReplaceAll(strings.Join(lines, "\n"), "; ", "\n")
	spec, err := invariants.Parse(invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)}, invariants.Source{Name: "a.inv", Data: []byte(text)})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return spec
}

// Runs returns random ones. Many begin at a corner, and keep to the ends of their choices.
func (c *Case) Runs(rng *rand.Rand, count, steps int) (runs [][]Instant) {
	for len(runs) < count {
		share := []func() float64{rng.Float64, func() float64 { return float64(rng.IntN(2)) }}[len(runs)%2]
		var start [3]float64
		for i, side := range c.start {
			start[i] = side[0] + share()*(side[1]-side[0])
		}
		choices := make([]Choice, steps+1)
		for k := range choices {
			if choices[k] = (Choice{c.gust * (2*share() - 1), rng.IntN(2) == 0}); len(runs)%4 == 1 {
				choices[k] = choices[0]
			}
		}
		if c.Allows(start, choices) {
			runs = append(runs, c.Run(start, choices))
		}
	}
	return runs
}

// Allows reports whether a run may have that start and those choices.
func (c *Case) Allows(start [3]float64, choices []Choice) bool {
	for i, side := range c.start {
		if start[i] < side[0] || start[i] > side[1] {
			return false
		}
	}
	return !(c.slanted && start[0]+start[1] > c.start[0][0]+c.start[1][1]+1e-15) && !slices.ContainsFunc(choices, func(ch Choice) bool { return math.Abs(ch.Gust) > c.gust })
}

// Run returns the one with a step for each choice, unless it stops before.
func (c *Case) Run(start [3]float64, choices []Choice) (run []Instant) {
	x := Instant{States: start}
	for k, choice := range choices {
		x.Time, x.Step, x.IsStep, x.Choice = float64(k)*Period, k, true, choice
		x.Inputs = []float64{x.States[0], c.observed.at(&x)}
		x.control = c.control(x.Inputs)
		if run = append(run, x); c.stop(&x) || k == len(choices)-1 {
			break
		}
		before := x
		for j := 1; c.Continuous && j <= Instants; j++ {
			x.States, x.Time, x.IsStep = c.rungeKutta(x, Period/Instants), (float64(k)+float64(j)/Instants)*Period, false
			if j < Instants {
				run = append(run, x)
			}
		}
		for i, flows := range c.flows {
			if !flows {
				x.States[i] = 0.6*before.States[i] + 0.4*c.motions[i].at(&before)
			}
		}
	}
	return run
}

func (c *Case) rungeKutta(x Instant, h float64) [3]float64 {
	next, stage, rates := x.States, x, [3]float64{}
	for s, share := range [4]float64{0, 0.5, 0.5, 1} {
		for i := range rates {
			stage.States[i], stage.Time = x.States[i]+share*h*rates[i], x.Time+share*h
		}
		for i, flows := range c.flows {
			if flows {
				rates[i] = c.motions[i].at(&stage) - stage.States[i]/2
				next[i] += h * rates[i] * [4]float64{1, 2, 2, 1}[s] / 6
			}
		}
	}
	return next
}

// Peak returns the largest value of a state in a window, or -Inf if the run stops before that.
func Peak(run []Instant, state int, from, to float64) float64 {
	peak := math.Inf(-1)
	for _, x := range run {
		if from-1e-12 <= x.Time && x.Time <= to+1e-12 {
			peak = max(peak, x.States[state])
		}
	}
	return peak
}

// Window returns one that ends by a step. In continuous time, its ends mostly lie between steps.
func (c *Case) Window(rng *rand.Rand, steps int) (from, to float64) {
	const inTime = 40 // the ends lie on a grid of so many to a unit of time, and so at instants
	first, last := rng.IntN(steps*10+1), rng.IntN(steps*10+1)
	if first, last = min(first, last), max(first, last); !c.Continuous {
		last = (last + 9) / 10 * 10
	}
	return float64(first) / inTime, float64(last) / inTime
}
