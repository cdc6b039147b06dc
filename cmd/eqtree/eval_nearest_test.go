package main

import (
	"fmt"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

func TestEvalGivesScoresAndTheNearestOtherAction(t *testing.T) {
	model, _, formulas := hingeFiles(t) // its first score wins where b >= 1, or a <= 0
	spec := writeFile(t, "actions.inv", "input a in [-2, 2]\ninput b in [-2, 2]\naction stay, go\n")
	tree := formulas + ".actions"
	cli(t, "build", model, spec, "-o", tree).want(0)
	for _, source := range [][]string{{tree}, {model, spec}} {
		eval := func(flags ...string) outcome {
			return cli(t, append(append([]string{"eval", "--at", "1,0.5"}, source...), flags...)...)
		}
		eval("--scores").wantStdout("action,score.stay,score.go,inside\n1,0.5,1,1\n")
		eval("--nearest", "--unit", "1").want(0, "action,distance,nearest.action,nearest.a,nearest.b,inside\n1,0.5,0,")
		eval("--explain", "--scores", "--nearest").want(0, "stay = 0.5, go = 1", "action = stay at a = ", "0.125 of each input's range, proved", "a by 0.5, b by 0.5")
		eval("--explain", "--nearest", "--assume", "a > 0 and b < 1").want(0, "no input of the domain gets another action")
		eval("--nearest", "--assume", "a > 0 and b < 1").want(0, "1,inf,,,,1")
		point := eval("--scores", "--nearest", "--json").want(0).object()["points"].([]any)[0].(map[string]any)
		nearest := point["nearest"].(map[string]any)
		if got := fmt.Sprint(point["scores"], nearest["distance"], nearest["units"], nearest["at"].(map[string]any)["action"]); got != "[0.5 1] 0.125 [4 4] 0" {
			t.Errorf("got %s", got)
		}
		eval("--nearest", "--unit", "b=2,a=1").wantStdout(eval("--nearest", "--unit", "1,2").stdout)
		eval("--nearest", "--unit", "c=2,a=1").want(2, "--unit: ")
		eval("--nearest", "--unit", "0").want(2, "positive")
		eval("--nearest", "--unit", "1,2,3").want(2, "each of the 2 inputs")
		eval("--unit", "1").want(2, "--nearest")
	}
	cli(t, "eval", formulas, "--at", "0,0", "--scores").want(2, "for discrete actions", "leave them out\n")
	cli(t, "eval", model, "--at", "0,0", "--nearest").want(2, "leave them out, or", "--final argmax")
	cli(t, "eval", model, "--at", "0,0", "--nearest", "--final", "tanh").want(2, "leave them out\n")
}

func TestEvalPrintsOnlyTheRulesThatBoundTheRegion(t *testing.T) {
	args := []string{"eval", testkit.Shared(t, "zoo", "dqn-MountainCar-v0.zip"), "--at", "-0.5,0.01", "--explain"}
	_, rules, _ := strings.Cut(cli(t, args...).want(0).stdout, "\nrules")
	rules, _, _ = strings.Cut(rules, "\nanswer")
	path := cli(t, append(args, "--json")...).want(0).stdout
	if printed := strings.Count(rules, "\n") + 1; printed != 6 || strings.Count(path, `"bounding":true`) != 6 || strings.Count(path, `"bounding"`) != 23 {
		t.Errorf("got %s\nand %s", rules, path)
	}
}
