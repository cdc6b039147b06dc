package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

func TestDraftReplacesAFileOnlyByForce(t *testing.T) {
	model, _, _ := hingeFiles(t)
	points, spec := writeFile(t, "log.csv", "step,Bus 1 (pu),in\n0,0.95,1\n1,1.05,3\n"), filepath.Join(t.TempDir(), "first.inv")
	cli(t, "draft", model, "--points", points, "-o", spec).want(0, "the ranges of Bus_1_pu, in_ only cover the points", `assumed: the columns "Bus 1 (pu),in"`)
	if answers := cli(t, "eval", model, spec, points).want(0).stdout; strings.Count(answers, ",1\n") != 2 {
		t.Errorf("the points are not inside:\n%s", answers)
	}
	before, _ := os.ReadFile(spec)
	cli(t, "draft", model, "-o", spec).want(2, "--force")
	cli(t, "draft", model, "-o", spec, "--force", "--points", writeFile(t, "bad.csv", "0,1\n2\n")).want(2, "bad.csv:2")
	cli(t, "draft", model, "--points", points, "-o", points, "--force").want(2, "overwrite the input")
	if after, _ := os.ReadFile(spec); string(after) != string(before) {
		t.Errorf("a refusal changed the file to\n%s", after)
	}
	text := cli(t, "draft", model, "-o", spec, "--force", "--json").want(0).object()["text"]
	if after, _ := os.ReadFile(spec); string(after) != text || text != cli(t, "draft", model).want(0, "unbounded").stdout {
		t.Errorf("the file holds\n%s\nand the JSON\n%s", after, text)
	}
}

func TestDraftFindsTheColumnsOrAsks(t *testing.T) {
	model, _, tree := hingeFiles(t)
	for _, csv := range []string{
		"a,b\n1,5\n2,6", "A log\n\na;b\n;\n1;5\n2;6", "# a b\n1 5\n2 6", "\ufeffa\tb\n1\t5\n2\t6", ",a,b,y0\n0,1,5,9\n1,2,6,9", "time,a,b,done\n12:00,1,5,False\n12:01,2,6,True",
	} {
		cliWithInput(t, csv, "draft", model, "--points", "-").want(0, "input a in [1, 2]", "input b in [5, 6]")
	}
	for csv, want := range map[string]string{
		"a,b,c\n1,2,3": "--columns", "x1,b\n1,2": "--columns", "1,n/a\n1,2": "not a number", "a,b\n1,n/a": "not a number", "a,b\n1,": "is empty",
		"a,b\n": "no points", "a,b\nkV,kW\n1,2": "row of units",
	} {
		cliWithInput(t, csv, "draft", model, "--points", "-").want(2, want)
	}
	cliWithInput(t, "x1,x2\n1,2", "draft", model, "--points", "-").want(0, `input x1_ "x1" in [1, 1]`)
	cliWithInput(t, "x1,x0\n1,2", "draft", model, "--points", "-").want(0, "input x0 in [2, 2]")
	cliWithInput(t, "a,b,c\n1,2,3", "draft", model, "--points", "-", "--columns", "c,a").want(0, "input c in [3, 3]  # observed, and never varies\ninput a in [1, 1]")
	cliWithInput(t, "a,b,c\n1,2,3", "draft", model, "--points", "-", "--columns", "c,d").want(2, "d is missing")
	cli(t, "draft", model, "--points", "-", "--columns", "c").want(2, "has 1 name")
	cli(t, "draft", tree).want(2, "needs a model")
}

func TestDraftKeepsWhatAnAgentSays(t *testing.T) {
	cli(t, "draft", testkit.Shared(t, "agents", "discrete_observation.zip")).want(0, "input x0 int in [0, 6]  # the model's\naction action_0, action_1, action_2")
	agent := testkit.Shared(t, "agents", "dict_observation.zip")
	cli(t, "draft", agent).want(0, "input goal[2] in [-2, 2]", "input observation[3] in [-2, 2]")
	cliWithInput(t, "a,b,c,goal_0,goal_1\n0,0,0,0,0", "draft", agent, "--points", "-").want(2, "--columns")
}
