package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"eqtree/internal/plant"
	"eqtree/internal/plant/planttest"
	"eqtree/internal/testkit"
	"eqtree/network"
)

// wire passes its one input on.
var wire = &network.Network{Final: network.None, Layers: []network.Layer{
	{In: 1, Out: 2, Weights: []float64{1, -1}, Bias: make([]float64, 2), Slopes: make([]float64, 2)},
	{In: 2, Out: 1, Weights: []float64{1, -1}, Bias: make([]float64, 1)},
}}

// verifyLoop decides the asserts of a loop around the wire.
func verifyLoop(t *testing.T, most int64, text string) (*Report, error) {
	t.Helper()
	ctx, options := within(t, most)
	return Asserts(ctx, wire, planttest.Parse(t, wire, "output u", text), options)
}

// notHolds stands for a claim that is false, though no run that shows it need be found.
const notHolds Verdict = "violated or unknown"

// Most of these come in pairs, on the two sides of what is true.
func TestTheMeaningOfALoop(t *testing.T) {
	const (
		counter = "input x; init x == 0; next x = x + 1; "
		ramp    = "input x; init x == 0; x' = 1; "
		arch    = "input x; state v; init x == 0 and v == 2; x' = v; v' = -4; " // x is 0 at steps 0 and 1, and 1/2 between
		mixed   = "input x; state n; init x == 0 and n == 0; x' = 1; next n = n + 1; "
		gusty   = "input x; var w in [-0.1, 0.1]; init x == 0; next x = 0.5*u + w; "
		turning = "input x; state y; var w in [-0.01, 0.01]; init x in [-0.1, 0.1] and y in [-0.1, 0.1]; next x = 0.6*u - 0.6*y + w; next y = 0.6*u + 0.6*y; "
		needle  = "(if abs(u - 0.6180339887) <= 1e-11 then 1 else 0)" // which no search finds
	)
	for _, c := range []struct {
		text string
		want Verdict
	}{
		// Windows are closed, and need not begin or end at a step.
		{counter + "assert always[0, 3] x <= 3", Holds},
		{counter + "assert always[0, 3] x < 3", Violated},
		{counter + "assert always[0.5, 3.9] x in [1, 3]", Holds},
		{counter + "assert eventually[2, 3] x == 2", Holds},
		{counter + "assert eventually[2.1, 3.9] x != 3", Violated},
		{counter + "step 0.1; assert always[0.3, 0.3] x == 3", Holds},
		{ramp + "assert always[0.3, 1.7] x in [0.299, 1.701]", Holds},
		{ramp + "assert always[0.3, 1.7] x >= 0.301", Violated},
		{ramp + "assert always[0.3, 1.7] x <= 1.699", Violated},
		{ramp + "assert eventually[0.3, 1.7] x >= 1.699", Holds},
		{ramp + "assert eventually[0.3, 1.7] x <= 0.301", Holds},
		{ramp + "assert eventually[0.3, 1.7] (x >= 1.701 or x <= 0.299)", Violated},
		{ramp + "assert eventually[0.3, 0.3] abs(x - 0.3) <= 1e-6", Holds},
		{arch + "assert always[0, 1] x <= 0.5001", Holds},
		{arch + "assert always[0, 1] x <= 0.4999", Violated},
		{arch + "assert eventually[0, 1] x >= 0.4999", Holds},
		{ramp + "assert always[0, 1] abs(x - 0.6180339887) >= 1e-12", notHolds},
		// A state with a next keeps its value up to the next step, and not at it.
		{mixed + "assert always[0, 0.99] n == 0", Holds},
		{mixed + "assert always[0, 1] n == 0", Violated},
		{mixed + "assert eventually[0.5, 1.5] n == 1 and x <= 1.01", Holds},
		{mixed + "assert eventually[0, 2] n == 1 and x <= 0.99", Violated},
		{mixed + "assert eventually[0, 2] n == 0 and x >= 1", notHolds},
		{ramp + "assert always[0, 3] x - u <= 1.001", Holds},
		{ramp + "assert always[0, 3] x - u <= 0.99", Violated},
		{"input x; state y; init x == 1 and y == 2; next x = y; next y = x; assert always x + y == 3", Holds},
		// The step at which a run stops still counts.
		{counter + "stop x >= 3; assert always x <= 3", Holds},
		{counter + "stop x >= 3; assert always x <= 2", Violated},
		{counter + "stop x >= 3; assert eventually x == 3", Holds},
		{counter + "stop x >= 3; assert eventually x == 4", Violated},
		{ramp + "stop x >= 1.5; assert always x <= 2.01", Holds},
		{ramp + "stop x >= 1.5; assert always x <= 1.99", Violated},
		{"input x; init x in [0, 1]; next x = x + 1; stop " + needle + " > 0; assert eventually[0, 5] x >= 3", notHolds},
		// A premise is about step 0 alone.
		{"input x; init x in [0, 1]; next x = x + 1; assert x <= 0.5 -> always[0, 2] x <= 2.501", Holds},
		{"input x; init x in [0, 1]; next x = x + 1; assert x <= 0.5 -> always[0, 2] x <= 2.499", Violated},
		{"input x; bool b; init x == 0; next x = if b then 1 else 0; assert not b -> always[0, 1] x == 0", Holds},
		{"input x; bool b; init x == 0; next x = if b then 1 else 0; assert not b -> always x == 0", Violated},
		// The time is no state to come back to.
		{"input x; step 0.5; init x == 0; next x = time; assert always[1, 5] x == time - 0.5", Holds},
		{"input x; init x == 0; next x = if time == 1e7 then 1 else 0; assert always x <= 0.5", notHolds},
		{"input x; init x == 0; x' = if time > 1e7 then 1 else -x; assert always x <= 0.5", notHolds},
		{"input x; var time in [0, 1]; init x == 0; next x = time; assert always x <= 1", Holds},
		// Neither a range nor a whole start binds a state later on.
		{"input x in [0, 1]; next x = x + 1e-9; assert always x <= 2", notHolds},
		{"input x; assume u <= 1; init x == 0; next x = x + 1e-9; assert always x <= 2", notHolds},
		{"state s; input x = 2*s; assume x <= 1; init s == 0; next s = s + 1e-9; assert always s <= 2", notHolds},
		{"state s; input x = 2*s; init s == 0; next s = s + 1e-9; assert always x <= 2", notHolds},
		{"input x int in [0, 1]; next x = x/2; assert always (x <= 0.1 or x >= 0.4)", Violated},
		{"input x in {0, 1}; state y; init y == 1; next x = x + 1; next y = x*y; assert always[0, 4] y <= 23", Violated},
		{"input x int in [0, 3]; next x = if x == 3 then 0 else x + 1; assert always x in {0, 1, 2, 3}", Holds},
		{"input x int in [0, 3]; next x = if x == 3 then 0 else x + 1; assert always[2, inf] x <= 3.5", Holds},
		// All is chosen anew at every step.
		{gusty + "assert always abs(x) <= 0.2", Holds},
		{gusty + "assert always abs(x) <= 0.1999", Violated},
		{"input x; state y; var w in [-1, 1]; init x == 0 and y == 0; next x = w; next y = x - w; assert always[0, 2] y <= 1.99", Violated},
		{"input x; var w in [0, 1]; var z in [0, 1]; assume w + z <= 1; init x == 0; next x = x + w + z; assert always[0, 2] x <= 2.5", Holds},
		{"input x; var w in [0, 1]; var z in [0, 1]; assume w + z <= 1; init x == 0; next x = x + w + z; assert always[0, 2] x <= 1.99", Violated},
		{"input x; var w in (0, 1); init x == 0.5; next x = w; assert always x > 0 and x < 1", Holds},
		{"state s; input x in [0, 1]; init s == 0; next s = 0.5*s + " + needle + "; assert always s <= 0.5", notHolds},
		{"input x; init x in [0, 1]; next x = 2*" + needle + "; assert always[0, 2] x <= 1.5", notHolds},
		{"input x; state s; init x in [0, 1] and s == 0; x' = 0; s' = " + needle + " - s; assert always s <= 0.5", notHolds},
		// For ever.
		{turning + "assert always abs(x) <= 0.2", Holds},
		{turning + "assert always abs(x) <= 0.125", Violated},
		{"input x; step 0.25; init x in [-1, 1]; x' = -u; assert always[5, inf] abs(x) <= 0.05", Holds},
		{"input x; init x in [0, 1e-9]; next x = 1.0000001*x; assert always[1, inf] x <= 1", notHolds},
		{"input x; init x in [0, 1]; next x = 0.5*x; assert eventually x <= 0.001", Holds},
		{"input x; init x in [0, 1]; next x = 0.5*x; assert eventually x >= 2", Violated},
		// In floats, these three tenths add up to more.
		{"input x; init x == 0; next x = x + 0.1; assert always[0, 3] x <= 0.3 + 1e-12", Holds},
	} {
		report, err := verifyLoop(t, map[bool]int64{true: 800, false: 1e6}[c.want == notHolds], c.text)
		if err != nil {
			t.Errorf("%s: %v", c.text, err)
		} else if got := report.Verdict; got != c.want && (c.want != notHolds || got == Holds) || report.Results[0].Vacuous {
			t.Errorf("%s: %s (%v), want %s", c.text, got, report.Results[0].Reason, c.want)
		}
	}
}

func TestRoundingBreaksNoClaim(t *testing.T) {
	for _, text := range []string{
		"input x; init x == 0; next x = x + 0.1; assert always[0, 3] x <= 0.3",
		"input x; init x == 0; next x = x + 0.1; assert eventually[0, 10] x == 1",
		"input x; init x in [0, 1/3]; next x = 3*x; assert always[0, 1] x <= 1",
		"input x; init x == 0; next x = x + 1e-7; assert eventually x >= 1",
		"input x; init x in [0, 1); next x = x; assert always[1, 2] x < 1",
		"input x; state v; init x == 0 and v == 1; x' = v; v' = -x; assert always[0, 7] x^2 + v^2 <= 1",
	} {
		if report, err := verifyLoop(t, 60, text); err != nil || report.Verdict == Violated {
			t.Errorf("%s: %+v, %v", text, report, err)
		}
	}
}

func TestWhatAVerdictComesWith(t *testing.T) {
	for text, isRight := range map[string]func(r Result, c *Course) bool{
		"input x; init x in [0, 1]; next x = x + 1; assert eventually x >= 4.5":                    func(_ Result, c *Course) bool { return *c.By == 5 },
		"input x; init x in [0, 1]; x' = 1; assert eventually[0, 4.7] x >= 4.5":                    func(_ Result, c *Course) bool { return 4.5 <= *c.By && *c.By <= 4.7 },
		"input x; init x == 0; next x = x + 1; assert (eventually x >= 7) and (eventually x >= 2)": func(_ Result, c *Course) bool { return *c.By == 7 },
		"input x; init x in [0, 1]; next x = u/2; assert always x <= 1":                            func(_ Result, c *Course) bool { return c.Inductive },
		"input x; step 0.25; init x in [-1, 1]; x' = -u; assert always abs(x) <= 2": func(_ Result, c *Course) bool {
			return len(c.Sets) == 1 && c.Sets[0].Lower[0] <= 0 && 0 <= c.Sets[0].Upper[0]
		},
		"input x; init x in [0, 1]; next x = u/2; assert eventually x >= 2": func(_ Result, c *Course) bool { return c.Endless },
		"input x; init x == 0; x' = 1; assert always x <= 2.5":              func(_ Result, c *Course) bool { return c.Between && len(c.Trace) == 3 },
		"input x; init x == 0; next x = x + 1; assert always x <= 2.5":      func(_ Result, c *Course) bool { return !c.Between && len(c.Trace) == 4 },
		"input x; init x == 0; x' = 1; assert always[0, 9] abs(x - 2.6180339887) >= 1e-12": func(r Result, c *Course) bool {
			return r.Verdict == Violated || r.Verdict == Unknown && c.Until == 2
		},
		// It fails at step 5, for one start in 10^11.
		"input x; state n; init x in [0, 1] and n == 0; next x = x; next n = n + 1; assert always (n < 5 or abs(x - 0.6180339887) > 1e-11)": func(r Result, c *Course) bool {
			return r.Verdict == Violated || r.Verdict == Unknown && 1 <= c.Until && c.Until <= 5
		},
		"input x; init x in [0, 1]; next x = u/2; assert x > 5 -> always x <= 1":         func(r Result, _ *Course) bool { return r.Vacuous },
		"input x; init x in [0, 1]; x' = -u; assert x > 5 -> eventually x >= 9":          func(r Result, _ *Course) bool { return r.Vacuous },
		"input x; init x == 0; next x = x + 1; stop x >= 2; assert always[5, 9] x <= -1": func(r Result, _ *Course) bool { return r.Vacuous },
	} {
		report, err := verifyLoop(t, 3000, text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if r := report.Results[0]; !isRight(r, r.Course) {
			t.Errorf("%s: %+v with %+v", text, r, r.Course)
		}
	}
}

func TestAssertsOfBothKindsKeepTheirOrder(t *testing.T) {
	report, err := verifyLoop(t, 1e6, "input x in [0, 1]; next x = x + 1; assert always[0, 3] x <= 2; assert u <= 1; assert always[0, 3] x <= 9; assert u <= 0.5")
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []Verdict{Violated, Holds, Holds, Violated} {
		if r := report.Results[i]; r.Verdict != want || (r.Course != nil) != (i%2 == 0) {
			t.Errorf("assert %d: %+v", i, r)
		}
	}
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], `a run leaves "x in [0, 1]"`) {
		t.Errorf("the warnings are %q", report.Warnings)
	}
}

// Nothing cancels these, so a hang shows as one.
func TestABadLoopIsRefusedOrUnknown(t *testing.T) {
	for text, want := range map[string]string{
		"input x; state y; init x == 0 and y == 0; next x = x":               "the state y has no dynamics",
		"state y; input x; init y == 0; next y = u":                          "x is chosen anew at every step",
		"input x; init x >= 0; next x = x":                                   "unbounded in x",
		"input x in [0, 1]; init x >= 2; next x = x":                         "the start set is empty",
		"input x; init x > 0 and x < 0; next x = x":                          "the start set is empty",
		"input x int in [0, 3]; init x in [0.2, 0.8]; next x = x":            "the start set is empty",
		"input x; init x in [0, 1] and x^2 > 2; next x = x":                  "the start set is empty",
		"input x; var w in [0, 1]; init x == w; next x = x":                  "init is about the states",
		"input x; var w in [0, 1]; assume w >= 2; init x == 0; next x = w":   "no choice is left at any step",
		"input x; var w in [0, 1]; assume w >= x; init x == 0; next x = x+1": "no choice is left at step 2",
		// Induction proves this before the first sampled runs get so far.
		"input x; var w in [0, 1]; assume w >= x; init x == 0; next x = x + 1/1024": "no choice is left at step 1025",
		"input x; init x == 2; next x = log(x)":                                     `"log(x)" at a.inv:4`,
		"input x; init x == 2; next x = 1/(x - 1)":                                  "undefined along a run",
		"input x; init x == 1; x' = -1 - sqrt(x)":                                   "undefined along a run",
		"input x; init x == 1; next x = x - 1; stop sqrt(x) > 9":                    "undefined along a run",
		"input x; init x in [1, 2]; next x = x^2 + 1":                               "escapes to infinity",
		"input x; init x in [1, 2]; x' = x^2":                                       "escapes to infinity",
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			spec := planttest.Parse(t, wire, "output u", text, "assert always x >= -9")
			report, err := Asserts(t.Context(), wire, spec, Options{})
			if err == nil && report.Verdict == Unknown {
				err = report.Results[0].Reason
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %+v and %v, want %q", text, report, err, want)
			}
			ctx, options := within(t, 200)
			if tube, err := Enclose(ctx, wire, spec, TubeOptions{options, 1100, true}); err == nil || tube != nil && tube.Invariants != "" {
				t.Errorf("%s: it has a tube", text)
			}
			for _, err = range Simulate(t.Context(), wire, spec, SimulateOptions{Steps: 1100, Runs: 1}) {
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: a simulation ends with %v, want %q", text, err, want)
			}
		})
	}
}

func TestATermThatIsUndefinedAtOnePointNeverHolds(t *testing.T) {
	for _, text := range []string{
		"input x; state y; init x in [0, 1] and y == 0; next x = x; next y = 0*y + tanh(1/(x - 0.6180339887)); assert always abs(y) <= 2",
		"input x; state y; init x in [0, 1] and y == 0; next x = x; next y = 1/(x - 0.6180339887); assert always[0, 3] x <= 2",
		"input x; init x == 0; x' = 1; assert always[0, 1] tanh(1/(x - 0.6180339887)) <= 2",
		"input x; state y; init x == 0 and y == 0; x' = 1; y' = 0*log(abs(x - 0.6180339887)); assert always[0, 1] y <= 2",
	} {
		if report, err := verifyLoop(t, 60, text); err == nil && report.Verdict != Unknown || err != nil && !errors.Is(err, plant.ErrUndefined) {
			t.Errorf("%s: %+v, %v", text, report, err)
		}
	}
}

func TestAnInterruptedLoopIsNeverDecidedWrongly(t *testing.T) {
	const turning = "input x; state y; output u; init x in [-0.1, 0.1] and y in [-0.1, 0.1]; next x = 0.6*u - 0.6*y; next y = 0.6*sin(u) + 0.6*y; "
	for _, assert := range []string{"always abs(x) <= 0.2", "always[0, 9] y <= 0.11", "eventually[3, 30] abs(x) <= 0.01", "eventually x >= 1", "x > 1 -> always x^2 + y^2 <= 1"} {
		spec := planttest.Parse(t, wire, turning+"assert "+assert)
		testkit.Interrupt(t, func(ctx context.Context) (string, error) {
			report, err := Asserts(ctx, wire, spec, Options{Workers: 1})
			if err != nil {
				return "", err
			} else if r := report.Results[0]; r.Verdict == Unknown {
				return "", r.Reason
			}
			return fmt.Sprint(report.Verdict, report.Results[0].Vacuous), nil
		})
	}
	spec := planttest.Parse(t, wire, turning)
	testkit.Interrupt(t, func(ctx context.Context) (text string, _ error) {
		for step, err := range Simulate(ctx, wire, spec, SimulateOptions{Steps: 20, Runs: 2}) {
			if err != nil {
				return text, err
			}
			text += fmt.Sprintln(step.States)
		}
		return text, nil
	})
	for _, steps := range []int{3, Forever} {
		testkit.Interrupt(t, func(ctx context.Context) (string, error) {
			tube, err := Enclose(ctx, wire, spec, TubeOptions{Options{Workers: 1}, steps, false})
			for x, y, k := 0.1, -0.1, 0; tube != nil && k < len(tube.Steps); x, y, k = 0.6*x-0.6*y, 0.6*math.Sin(x)+0.6*y, k+1 {
				if r := tube.Steps[k]; x < r.Min[0]-1e-15 || x > r.Max[0]+1e-15 || y < r.Min[1]-1e-15 || y > r.Max[1]+1e-15 {
					t.Errorf("%+v misses a run", r)
				}
			}
			return "", err
		})
	}
}

// Every step forks, and the whole window has too many runs. The first fork is pending all along.
func TestAnUnknownIsProvedOnShorterWindows(t *testing.T) {
	const doubling = "input x; init x in [0, 1]; next x = if u < 0.5 then 2*u else 2*u - 1; "
	for _, failing := range []int{6, 60} {
		report, err := verifyLoop(t, 3000, fmt.Sprintf("%sassert always[0, 60] (time < %d or abs(sin(x)^2 + cos(x)^2 - 1) <= 0)", doubling, failing))
		if err != nil {
			t.Fatal(err)
		}
		if r := report.Results[0]; r.Verdict != Unknown || r.Course.Until < 6 || r.Course.Until > float64(failing) {
			t.Errorf("with a tie at step %d, it is %s until %v", failing, r.Verdict, r.Course.Until)
		}
	}
}

func TestAnUnknownTellsThatNoStartWasFound(t *testing.T) {
	report, err := verifyLoop(t, 200, "input x; state y; init x in [0.1, 1] and y in [0, 1] and x + sin(x) == y + exp(y) - 1; next x = x; next y = y; assert always[0, 3] x + sin(x) <= y + exp(y) - 1")
	if err != nil {
		t.Fatal(err)
	}
	if told := fmt.Sprint(report.Warnings, report.Results[0].Reason); strings.Count(told, "as a definition") != 1 {
		t.Errorf("it is %s: %s", report.Verdict, told)
	}
}
