package verify

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"eqtree/internal/interval"
	"eqtree/internal/plant/planttest"
	"eqtree/internal/testkit"
	"eqtree/invariants"
)

// replayed returns the reference's run with the start and the choices of some steps, and one step more.
func replayed(t *testing.T, c *planttest.Case, steps []Step) []planttest.Instant {
	t.Helper()
	var choices []planttest.Choice
	for _, s := range append(slices.Clip(steps), steps[len(steps)-1]) {
		choices = append(choices, planttest.Choice{Gust: s.Vars[0], Push: s.Bools[0]})
	}
	if !c.Allows([3]float64(steps[0].States), choices) {
		t.Fatalf("%v and %v are not allowed in\n%s", steps[0].States, choices, c.Text)
	}
	return c.Run([3]float64(steps[0].States), choices)
}

// quickPlant draws one on which no run can slide along a jump, as that takes many substeps.
func quickPlant(t *testing.T, rng *rand.Rand) *planttest.Case {
	for {
		if c := planttest.Random(t, rng); !c.MaySlide {
			return c
		}
	}
}

func stepsOf(run []planttest.Instant) []planttest.Instant {
	return slices.DeleteFunc(slices.Clone(run), func(x planttest.Instant) bool { return !x.IsStep })
}

func TestASimulationFollowsTheReference(t *testing.T) {
	for seed := range testkit.Trials(60) {
		c := planttest.Random(t, testkit.Rand(seed))
		var steps []Step
		for s, err := range Simulate(t.Context(), c.Net, planttest.Parse(t, c.Net, c.Text), SimulateOptions{Steps: 5, Runs: 1, Seed: uint64(seed)}) {
			if steps = append(steps, s); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		want := stepsOf(replayed(t, c, steps))
		if len(steps) != min(len(want), 6) {
			t.Fatalf("seed %d: %d steps, want %d", seed, len(steps), len(want))
		}
		for k, s := range steps {
			if !slices.EqualFunc(slices.Concat(s.States, s.Inputs, []float64{s.Time}), slices.Concat(want[k].States[:], want[k].Inputs, []float64{want[k].Time}), func(x, y float64) bool { return math.Abs(x-y) <= c.Error }) {
				t.Fatalf("seed %d: got %+v, want %+v of\n%s", seed, s, want[k], c.Text)
			}
		}
	}
}

func TestVerdictsOnRandomPlantsMatchTheirRuns(t *testing.T) {
	const steps, trials = 4, 24
	verdicts := map[Verdict]int{}
	for seed := range testkit.Trials(trials) {
		rng := testkit.Rand(seed)
		c := planttest.Random(t, rng)
		state, peaks, eventually := rng.IntN(3), interval.Empty(), seed%2 == 0
		from, to := c.Window(rng, steps)
		for _, run := range c.Runs(rng, 8, steps) {
			peaks = peaks.Hull(interval.Point(max(planttest.Peak(run, state, from, to), -9)))
		}
		for _, room := range []float64{-0.003 - c.Error, 0.02} {
			word, comparison, limit := "always", "<=", peaks.Upper+room
			if eventually {
				word, comparison, limit = "eventually", ">", peaks.Lower-room
			}
			assert := fmt.Sprintf("assert %s[%v, %v] %s %s %v", word, from, to, planttest.States[state], comparison, limit)
			ctx, options := within(t, 20)
			report, err := Asserts(ctx, c.Net, planttest.Parse(t, c.Net, c.Text, assert), options)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			wrong := report.Verdict == Holds && room < 0 && peaks.Upper > -9
			if verdicts[report.Verdict]++; report.Verdict == Violated {
				peak := planttest.Peak(replayed(t, c, report.Results[0].Course.Trace), state, from, to)
				wrong = eventually && peak > limit+c.Error || !eventually && peak < limit-c.Error-0.002
			}
			if wrong {
				t.Fatalf("seed %d: %s is the verdict on\n%s\n%s", seed, report.Verdict, c.Text, assert)
			}
		}
	}
	if min(verdicts[Holds], verdicts[Violated]) < trials/2 {
		t.Errorf("the verdicts are %v", verdicts)
	}
}

// The premise is true, and no arithmetic can confirm that. So no run ends the work early, and the
// proofs, by halving, by cells and by induction, must fail on their own.
func TestNoMethodProvesALimitThatARunExceeds(t *testing.T) {
	const steps, trials = 40, 12
	proved := 0
	for seed := range testkit.Trials(trials) {
		rng := testkit.Rand(seed)
		c := quickPlant(t, rng)
		for c.Continuous && seed%5 > 0 {
			c = quickPlant(t, rng)
		}
		state, from, peak := rng.IntN(3), float64(rng.IntN(3)*rng.IntN(6))*planttest.Period, -9.0
		for _, run := range c.Runs(rng, map[bool]int{false: 16, true: 2}[c.Continuous], steps) {
			peak = max(peak, planttest.Peak(run, state, from, math.Inf(1)))
		}
		for _, room := range []float64{-1e-5, 0.1} {
			assert := fmt.Sprintf("assert sin(pi) >= 0 -> always[%v, inf] %s <= %v", from, planttest.States[state], peak+room)
			ctx, options := within(t, 300)
			report, err := Asserts(ctx, c.Net, planttest.Parse(t, c.Net, c.Text, assert), options)
			if err != nil || report.Verdict == Violated || report.Verdict == Holds && room < 0 && peak > -9 {
				t.Fatalf("seed %d: %+v, %v for\n%s\n%s", seed, report, err, c.Text, assert)
			} else if report.Verdict == Holds {
				proved++
			}
		}
	}
	if proved < trials/4 {
		t.Errorf("only %d limits with room to spare were proved", proved)
	}
}

// isInDomain is for one whose assumptions are about the inputs alone.
func isInDomain(spec *invariants.Spec, inputs []float64) bool {
	values := slices.Repeat([]*big.Rat{new(big.Rat)}, len(spec.Variables))
	for i, x := range inputs {
		values[i] = new(big.Rat).SetFloat64(x)
	}
	return spec.Domain().Holds(values, nil)
}

func TestTubesAndReachedInputsHoldEveryRun(t *testing.T) {
	const trials = 12
	whole := map[bool]int{}
	for seed := range testkit.Trials(trials) {
		rng := testkit.Rand(seed)
		c := quickPlant(t, rng)
		endless := !c.Continuous && seed%3 > 0
		ctx, options := within(t, 100)
		tube, err := Enclose(ctx, c.Net, planttest.Parse(t, c.Net, c.Text), TubeOptions{options, map[bool]int{false: 5, true: Forever}[endless], true})
		if tube == nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		var reached *invariants.Spec
		if err == nil {
			reached, whole[endless] = planttest.Parse(t, c.Net, tube.Invariants), whole[endless]+1
		}
		for _, x := range stepsOf(slices.Concat(c.Runs(rng, 6, map[bool]int{false: 5, true: 30}[endless])...)) {
			k := map[bool]int{false: x.Step}[endless]
			if k >= len(tube.Steps) && err != nil {
				continue
			}
			for i, v := range x.States {
				if k >= len(tube.Steps) || v < tube.Steps[k].Min[i]-c.Error || v > tube.Steps[k].Max[i]+c.Error {
					t.Fatalf("seed %d: %+v is not in %+v, for\n%s", seed, x, tube.Steps, c.Text)
				}
			}
			// A run from a single start is enclosed more tightly than the reference follows it.
			if reached != nil && (x.Step == 0 || tube.Steps[k].Max[0]-tube.Steps[k].Min[0] > 1000*c.Error) && !isInDomain(reached, x.Inputs) {
				t.Fatalf("seed %d: %v, at step %d of\n%s\nis not in\n%s", seed, x.Inputs, x.Step, c.Text, tube.Invariants)
			}
		}
	}
	if whole[false] < trials/4 || whole[true] < trials/8 {
		t.Errorf("only %d tubes with an end and %d without were finished", whole[false], whole[true])
	}
}

func TestInputsAreEnclosedThoughNoStartIsFound(t *testing.T) {
	ctx, options := within(t, 50)
	spec := planttest.Parse(t, wire, "input x; state y; init x in [0, 1] and y in [0, 1] and x^2 + sin(y)^2*exp(x) == 0.7; next x = x/2; next y = y")
	tube, err := Enclose(ctx, wire, spec, TubeOptions{options, 2, true})
	if err != nil {
		t.Fatal(err)
	}
	if reached := planttest.Parse(t, wire, tube.Invariants); !isInDomain(reached, []float64{0.83}) || !isInDomain(reached, []float64{0.01}) {
		t.Errorf("got\n%s", tube.Invariants)
	}
}

func TestLoopsDoNotDependOnWorkers(t *testing.T) {
	for seed := range testkit.Trials(4) {
		c := quickPlant(t, testkit.Rand(seed))
		spec := planttest.Parse(t, c.Net, c.Text, "assert always[0, 2] a <= 0.3; assert eventually[0, 2] c >= 0.1", map[bool]string{false: "assert always[1, inf] abs(b) <= 3"}[c.Continuous])
		var first []any
		for _, workers := range []int{1, 3} {
			ctx, options := within(t, 100)
			options.Workers = workers
			report, err := Asserts(ctx, c.Net, spec, options)
			ctx, options = within(t, 100)
			options.Workers = workers
			tube, _ := Enclose(ctx, c.Net, spec, TubeOptions{options, 4, true})
			if got := []any{report, tube}; first == nil {
				first = got
			} else if err != nil || !reflect.DeepEqual(got, first) {
				t.Errorf("seed %d: %+v and %+v, with the error %v; one worker gives %+v and %+v", seed, report, tube, err, first[0], first[1])
			}
		}
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestALongSimulationTakesNoMoreMemory(t *testing.T) {
	const steps = 100_000
	spec := planttest.Parse(t, wire, "input x; var w in [-1, 1]; init x == 0; next x = 0.5*y0 + w")
	var live []int64
	for s, err := range Simulate(t.Context(), wire, spec, SimulateOptions{Steps: steps, Runs: 1}) {
		if err != nil {
			t.Fatal(err)
		} else if s.Step%steps == 0 {
			live = append(live, liveBytes())
		}
	}
	if live[1]-live[0] > steps {
		t.Errorf("the heap grew from %d to %d bytes", live[0], live[1])
	}
}
