package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eqtree/internal/simplified/smalltest"
	"eqtree/network"
)

// The hinge's excess is max(a + b - 1, 0).
const hingeLoop = `state heat
var gust in [-0.1, 0.1]
bool open
step 0.5
init a in [0.4, 0.6] and b == 0.5 and heat == 0
next a = a - excess + gust
next b = b
heat' = if open then a else -heat
`

func TestATraceIsReplayedAsItWasFound(t *testing.T) {
	model, spec, tree := hingeFiles(t)
	loop, trace := writeFile(t, "loop.inv", hingeLoop+"assert always[0, 3] a >= 0.01\nassert always[0, 3] heat <= 1\n"), filepath.Join(t.TempDir(), "trace.csv")
	for _, source := range [][]string{{model, spec, loop}, {tree, loop}} {
		cli(t, append([]string{"verify", "--trace", trace}, source...)...).want(1, "VIOLATED")
		found := readWhole(t, trace)
		replay := cli(t, append([]string{"simulate", "--steps", "6", "--from", trace}, source...)...).want(0)
		if !strings.HasPrefix(found, "run,step,time,a,b,heat,gust,open,excess,same\n") || !strings.Contains(found, "\n1,1,") || strings.Contains(replay.stderr, "warning") {
			t.Fatalf("the trace is\n%s%s", found, replay.stderr)
		}
		for line := range strings.Lines(found) {
			if !strings.Contains(replay.stdout, line) {
				t.Errorf("the replay\n%slacks %s", replay.stdout, line)
			}
		}
	}
}

func TestASimulationIsSeededAndReadByEval(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	args := []string{"simulate", model, spec, writeFile(t, "loop.inv", hingeLoop), "--steps", "3", "--runs", "2"}
	runs := cli(t, args...).want(0, "\n1,3,1.5,").stdout
	if cli(t, args...).stdout != runs || cli(t, append(args, "--seed", "1")...).stdout == runs || strings.Count(runs, "\n") != 9 {
		t.Errorf("got\n%s", runs)
	}
	if got := cliWithInput(t, runs, "eval", model, spec, "-").want(0).stdout; strings.Count(got, ",1\n") != 8 {
		t.Errorf("eval gives\n%s", got)
	}
}

func TestATreeOfWhatIsReachedHoldsEveryRun(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	t.Chdir(t.TempDir())
	loop := writeFile(t, "loop.inv", "init a in [0, 0.1] and b in [0.5, 0.6]\nnext a = 0.8*a - 0.6*b - excess\nnext b = 0.6*same + 0.8*b")
	cli(t, "reach", model, spec, loop, "--steps", "12", "-o", "reached.inv").want(0, "step 12")
	cli(t, "build", model, "reached.inv", "-o", "reached.eqt").want(0)
	runs := cli(t, "simulate", model, spec, loop, "--steps", "12", "--runs", "20").want(0).stdout
	if got := cliWithInput(t, runs, "eval", "reached.eqt", "-").want(0).stdout; strings.Count(got, ",1\n") != 13*20 {
		t.Errorf("a run leaves the tree's domain:\n%s", got)
	}
	cli(t, "eval", "reached.eqt", "--at", "0,0").want(0, ",0\n") // the runs circle around it
}

func TestAnUnfinishedTubeWritesNoFile(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	reached := filepath.Join(t.TempDir(), "reached.inv")
	cli(t, "reach", model, spec, writeFile(t, "loop.inv", "init a == 2\nnext a = a^2\nnext b = b"), "--steps", "20", "-o", reached, "--timeout", "300ms").want(exitNoAnswer)
	if _, err := os.Stat(reached); err == nil {
		t.Error("the file was written")
	}
}

func TestTheDomainOfATreeCutsNoRunShort(t *testing.T) {
	_, _, tree := hingeFiles(t)
	loop := writeFile(t, "loop.inv", "init a == 0 and b == 0\nnext a = same + 1\nnext b = b")
	cli(t, "verify", tree, loop, "--assert", "always[0, 9] a <= 8").want(1, "a run leaves", "acts as the network")
	cli(t, "verify", tree, loop, "--assert", "always a <= 2").want(1)
}

func TestASimplifiedTreeIsItselfTheController(t *testing.T) {
	// The action is right just where x > 0.3, and the force jumps there from 0.03 to 0.31.
	actions := smalltest.Actions().File(t)
	for tree, next := range map[string]string{actions: "if action == right then 1 else 0", smalltest.Formulas(network.None, false).File(t): "force"} {
		verify := func(last, assert string) outcome {
			return cli(t, "verify", tree, writeFile(t, "loop.inv", fmt.Sprintf("init x in [0.2, %s] and y == 0\nnext x = %s\nnext y = y", last, next)), "--assert", assert)
		}
		verify("0.3", "always x <= 0.3").want(0, "not the network")
		verify("0.2999", "always[1, 3] x <= 0.1").want(0)
		verify("0.3001", "always[1, 3] x <= 0.1").want(1, "x = 0.3001")
	}
	cli(t, "simulate", actions, writeFile(t, "loop.inv", "next x = y0"), "--steps", "1").want(exitBadInput, "scores")
}

func TestARangeOfBothATreeAndAFileIsOneWarning(t *testing.T) {
	_, spec, tree := hingeFiles(t)
	loop := writeFile(t, "loop.inv", "next a = a + 1\nnext b = b\nassert always[0, 4] a < 9")
	for want, args := range map[string][]string{"hinge.inv:1:1: a run": {"verify", tree, spec, loop}, "the tree's domain: a run": {"simulate", "--steps=9", tree, loop}} {
		if got := cli(t, args...).want(0, want).stderr; strings.Count(got, "a run leaves") != 1 {
			t.Errorf("%s warns:\n%s", args[0], got)
		}
	}
}

func TestAnUnknownEventuallyClaimsNoTime(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	loop := writeFile(t, "loop.inv", "init a == 0 and b == 0\nnext a = a + 1\nnext b = b")
	for word, want := range map[string]bool{"always": true, "eventually": false} { // each is a tie
		got := cli(t, "verify", model, spec, loop, "--assert", word+"[3, 3] sin(a)^2 + cos(a)^2 == 1").want(exitNoAnswer).stdout
		if strings.Contains(got, "does not fail before") != want {
			t.Errorf("%s gives\n%s", word, got)
		}
	}
}
