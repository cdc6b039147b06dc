package flow

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/interval"
	"eqtree/internal/plant"
	"eqtree/internal/plant/planttest"
	"eqtree/internal/testkit"
	"eqtree/network"
)

// stepperFor follows the first claim of some lines, or else only the runs.
func stepperFor(t *testing.T, net *network.Network, steps int, lines ...string) *Stepper {
	t.Helper()
	p, err := plant.New(t.Context(), net, planttest.Parse(t, net, lines...), true)
	if err != nil {
		t.Fatalf("%v in %q", err, lines)
	}
	s := NewSteppers(t.Context(), p, 1)[0]
	if s.Precision = 1e-7; p.Claims == nil {
		s.Follow(p.Watch(steps))
	} else {
		s.Follow(p.Claims[0][0])
	}
	return s
}

// waves returns the pieces of each step, and whether it got to the end of them all.
func waves(s *Stepper) (all [][]*Piece, done bool) {
	const mostPieces, mostSteps = 64, 100
	for wave := []*Piece{s.Start(s.Plant.Start.Box)}; len(wave) > 0; {
		all, wave = append(all, wave), nil
		for _, piece := range all[len(all)-1] {
			var outcome Outcome
			if wave, outcome = s.Advance(wave, piece, s.Choices.Box); outcome != Fine || len(wave) > mostPieces || len(all) > mostSteps {
				return all, false
			}
		}
	}
	return all, true
}

// mayHold looks along the axes, and along directions in which a zonotope is far thinner than its box.
func mayHold(s *Stepper, piece *Piece, x []float64, tolerance float64) bool {
	isNear := func(values interval.Interval, v float64) bool { return math.Abs(values.Clamp(v)-v) <= tolerance }
	for i, v := range x {
		if !isNear(piece.Ranges[i], v) {
			return false
		}
	}
	rng, direction := testkit.Rand(0), make([]float64, len(x))
	s.Space().Reset(piece.Set)
	for range 40 {
		sum := 0.0
		for i, v := range x {
			direction[i] = rng.Float64() - 0.5
			sum += direction[i] * v
		}
		if !isNear(s.Space().Along(direction, piece.Set.Forms), sum) {
			return false
		}
	}
	return true
}

func forRandomPlants(t *testing.T, trials int, test func(seed int, rng *rand.Rand, c *planttest.Case)) {
	for seed := range testkit.Trials(trials) {
		rng := testkit.Rand(seed)
		test(seed, rng, planttest.Random(t, rng))
	}
}

func TestPiecesHoldEveryRunOfARandomPlant(t *testing.T) {
	const steps, trials = 8, 60
	finished := 0
	forRandomPlants(t, trials, func(seed int, rng *rand.Rand, c *planttest.Case) {
		s := stepperFor(t, c.Net, steps, c.Text)
		all, done := waves(s)
		if done {
			finished++
		}
		for _, x := range slices.Concat(c.Runs(rng, 8, steps)...) {
			if !x.IsStep || !done && x.Step >= len(all) {
				continue
			}
			if x.Step >= len(all) || !slices.ContainsFunc(all[x.Step], func(p *Piece) bool { return mayHold(s, p, x.States[:], c.Error) }) {
				t.Fatalf("seed %d: no piece holds %+v of\n%s", seed, x, c.Text)
			}
		}
	})
	if finished < trials*3/4 {
		t.Errorf("only %d plants were followed to the end", finished)
	}
}

// No search for a run comes first here, so only the enclosures stand between a claim and its proof.
func TestNoClaimIsProvedThatARunBreaks(t *testing.T) {
	const steps, trials = 4, 60
	proved := map[string]int{}
	forRandomPlants(t, trials, func(seed int, rng *rand.Rand, c *planttest.Case) {
		state, peaks := rng.IntN(3), interval.Empty()
		from, to := c.Window(rng, steps)
		for _, run := range c.Runs(rng, 8, steps) {
			peaks = peaks.Hull(interval.Point(planttest.Peak(run, state, from, to)))
		}
		proves := func(word, comparison string, limit float64) bool {
			_, done := waves(stepperFor(t, c.Net, steps, c.Text, fmt.Sprintf("assert %s[%v, %v] %s %s %v", word, from, to, planttest.States[state], comparison, max(limit, -9))))
			return done
		}
		between := map[bool]float64{true: 2e-3}[c.Continuous] // a peak may lie between two instants
		if !math.IsInf(peaks.Upper, 0) && proves("always", "<=", peaks.Upper-c.Error) || proves("eventually", ">=", peaks.Lower+c.Error+between) {
			t.Fatalf("seed %d: in [%v, %v], state %d has peaks in %v, but the opposite is proved of\n%s", seed, from, to, state, peaks, c.Text)
		}
		if proves("always", "<=", peaks.Upper+0.1) {
			proved["always"]++
		}
		if proves("eventually", ">=", peaks.Lower-0.1) {
			proved["eventually"]++
		}
	})
	if min(proved["always"], proved["eventually"]) < trials/2 {
		t.Errorf("of the claims with room to spare, only %v were proved", proved)
	}
}

func TestClosedFormsAreEnclosedTightly(t *testing.T) {
	net := testkit.Network(testkit.Rand(1), 1, 2, 1)
	for _, c := range []struct {
		plant string // of x from 0.5, and of v from 0
		x     func(t float64) float64
		width float64
	}{
		{"x' = -x; v' = 0", func(t float64) float64 { return math.Exp(-t) / 2 }, 1e-9},
		{"x' = v; v' = -400*x", func(t float64) float64 { return math.Cos(20*t) / 2 }, 1e-7},
		{"x' = x*(1 - x); v' = 0", func(t float64) float64 { return 1 / (1 + math.Exp(-t)) }, 1e-9},
		{"x' = 0.9*x^2; v' = 0", func(t float64) float64 { return 1 / (2 - 0.9*t) }, 1e-7},
		{"x' = -x^3; v' = 0", func(t float64) float64 { return 1 / math.Sqrt(4+2*t) }, 1e-9},
		{"x' = 1/x; v' = 0", func(t float64) float64 { return math.Sqrt(0.25 + 2*t) }, 1e-9},
		{"x' = x^-2; v' = 0", func(t float64) float64 { return math.Cbrt(0.125 + 3*t) }, 1e-9},
		{"x' = sqrt(x); v' = 0", func(t float64) float64 { return math.Pow(math.Sqrt(0.5)+t/2, 2) }, 1e-9},
		{"x' = exp(-x); v' = 0", func(t float64) float64 { return math.Log(math.Exp(0.5) + t) }, 1e-9},
		{"x' = x*log(x); v' = 0", func(t float64) float64 { return math.Pow(0.5, math.Exp(t)) }, 1e-9},
		{"x' = sin(x); v' = 0", func(t float64) float64 { return 2 * math.Atan(math.Tan(0.25)*math.Exp(t)) }, 1e-9},
		{"x' = tanh(x); v' = 0", func(t float64) float64 { return math.Asinh(math.Sinh(0.5) * math.Exp(t)) }, 1e-9},
		{"x' = sigmoid(v); v' = 1", func(t float64) float64 { return 0.5 + math.Log((1+math.Exp(t))/2) }, 1e-9},
		{"x' = cos(pi*time); v' = 0", func(t float64) float64 { return 0.5 + math.Sin(math.Pi*t)/math.Pi }, 1e-9},
		{"x' = -300*(x - 1); v' = 0", func(t float64) float64 { return 1 - math.Exp(-300*t)/2 }, 1e-9},
		// The arms of the max are equal at the start, though one of them leads at all other times.
		{"x' = x + max(0, v^2); v' = 1", func(t float64) float64 { return 2.5*math.Exp(t) - t*t - 2*t - 2 }, 1e-8},
		{"x' = abs(v - 0.7); v' = 1", func(t float64) float64 { return 0.5 + (0.49+(t-0.7)*math.Abs(t-0.7))/2 }, 1e-6},
		{"x' = if time > 0.3 then 1 else 0; v' = 0", func(t float64) float64 { return 0.5 + max(t-0.3, 0) }, 1e-6},
		// A state with a next is held for the period, and moves only then.
		{"x' = v; next v = v + 1", func(t float64) float64 { return 0.5 + t*(4*t-1)/2 }, 1e-9},
		{"next x = v + 0.5; v' = 1", func(t float64) float64 { return 0.5 + max(t-0.25, 0) }, 1e-9},
	} {
		const steps = 8
		s := stepperFor(t, net, steps, "input x; state v; step 0.25; init x == 0.5 and v == 0", c.plant)
		s.Precision = 1e-13
		all, done := waves(s)
		if !done || len(all) != steps+1 {
			t.Errorf("%s: got to step %d", c.plant, len(all)-1)
		}
		for k, wave := range all {
			got, want := wave[0].Ranges[0], c.x(float64(k)/4)
			if len(wave) > 1 || math.Abs(got.Clamp(want)-want) > 2e-15*(1+math.Abs(want)) || got.Width() > c.width {
				t.Errorf("%s: step %d has %v, want %v", c.plant, k, got, want)
			}
		}
	}
}

func TestARunThatSlidesAlongAJumpIsEnclosed(t *testing.T) {
	s := stepperFor(t, testkit.Network(testkit.Rand(1), 1, 2, 1), 3, "input x; step 0.25; init x == 0.3; x' = if x > 0 then -1 else 1")
	all, done := waves(s)
	if last := all[len(all)-1][0].Ranges[0]; !done || last.Clamp(0) != 0 || last.Width() > 1 {
		t.Errorf("done: %t, with %v", done, last)
	}
}

func TestAPieceDoesNotGrowWithTheHorizon(t *testing.T) {
	const steps = 3000
	for _, motions := range []string{"next x = 0.6*x - 0.6*v + w; next v = 0.6*sin(x) + 0.6*v", "x' = v + w; v' = -sin(x) - v"} {
		s := stepperFor(t, testkit.Network(testkit.Rand(1), 1, 2, 1), steps, "input x; state v; var w in [-0.01, 0.01]; step 0.25; init x in [0, 0.1] and v == 0", motions)
		var symbols, storage [2]int // the most in each half of the run
		for pieces := []*Piece{s.Start(s.Plant.Start.Box)}; pieces[0].Step < steps; {
			half := 2 * pieces[0].Step / steps
			next, outcome := s.Advance(nil, pieces[0], s.Choices.Box)
			if pieces = next; outcome != Fine {
				t.Fatalf("%s: the outcome is %d", motions, outcome)
			}
			symbols[half], storage[half] = max(symbols[half], pieces[0].Set.Symbols()), max(storage[half], s.Space().Mark())
		}
		if 4*symbols[1] > 5*symbols[0] || 4*storage[1] > 5*storage[0] {
			t.Errorf("%s: %v symbols, and %v numbers stored", motions, symbols, storage)
		}
	}
}
