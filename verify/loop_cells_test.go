package verify

import (
	"strings"
	"testing"

	"eqtree/internal/plant/planttest"
)

// The first window opens long after the runs have closed in, on a scale far below that of the start set.
// In the second, the whole start set is too wide a piece ever to be seen to arrive.
func TestWindowsWithoutAnEnd(t *testing.T) {
	const swing = "input x; state y; init x in [-1, 1] and y in [-1, 1]; next x = 0.9*x + 0.3*sin(y); next y = 0.9*y - 0.3*u; assert "
	for claim, want := range map[string]Verdict{
		"always[300, inf] abs(x) <= 0.000001":   Holds,
		"always[300, inf] abs(x) <= 0.00000001": Violated,
		"eventually abs(x) + abs(y) <= 0.001":   Holds,
	} {
		if report, err := verifyLoop(t, 20000, swing+claim); err != nil || report.Verdict != want {
			t.Errorf("%s: got %+v and %v, want %s", claim, report, err, want)
		}
	}
}

// Each push moves both states, so the runs fill a thin slab, and the grid has to follow it.
func TestTheSetOfASwitchingLoopFollowsItsRuns(t *testing.T) {
	spec := planttest.Parse(t, wire, "input x; state y; output u; var w in [-0.01, 0.01]",
		"init x in [-0.1, 0.1] and y in [-0.1, 0.1]; let push = if u > 0 then -0.5 else 0.5",
		"next x = x + push + w; next y = y + 2*push + 0.05*(2*x - y)", "assert always abs(y - 2*x) <= 0.6")
	report, err := Asserts(t.Context(), wire, spec, Options{})
	if err != nil || report.Verdict != Holds {
		t.Fatalf("got %+v and %v", report, err)
	}
	tube, err := Enclose(t.Context(), wire, spec, TubeOptions{Steps: Forever})
	if err != nil || !strings.HasSuffix(tube.Set.Along[1], "*x + y") {
		t.Fatalf("got %+v and %v", tube, err)
	}
	for step, err := range Simulate(t.Context(), wire, spec, SimulateOptions{Steps: 200, Runs: 50}) {
		for i, v := range step.States {
			if err != nil || v < tube.Steps[0].Min[i] || v > tube.Steps[0].Max[i] {
				t.Fatalf("%+v, %v is not in %+v", step, err, tube.Steps)
			}
		}
	}
	// A steady gust takes y - 2x to -0.4, which no short run shows.
	spec = planttest.Parse(t, wire, "input x; state y; output u; var w in [-0.01, 0.01]",
		"init x == 0 and y == 0; let push = if u > 0 then -0.5 else 0.5",
		"next x = x + push + w; next y = y + 2*push + 0.05*(2*x - y)", "assert always abs(y - 2*x) <= 0.399")
	if report, err = Asserts(t.Context(), wire, spec, Options{}); err != nil || report.Verdict != Violated {
		t.Errorf("got %+v and %v", report, err)
	}
}
