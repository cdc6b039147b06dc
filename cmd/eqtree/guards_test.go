package main

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

func TestEveryCommandSaysOnceWhatItAssumed(t *testing.T) {
	const relu = "the activation is relu, as the file holds only weights; --activation names another"
	const final = "no tanh or other function follows the last layer; --final names one"
	model, spec, tree := hingeFiles(t)
	t.Chdir(t.TempDir())
	lines := [][]string{
		{"build", model, spec}, {"bench", model, spec, "--runs", "1"}, {"split", model, spec, "--parts", "2", "-o", "."},
		{"build", "part-1.eqp"}, {"build", "part-2.eqp"}, {"join", "part-1.eqb", "part-2.eqb", "-o", "joined.eqt"},
		{"export", tree}, {"export", tree, "-o", "tree.c"}, {"check", tree}, {"check", tree, "--model", model}, {"diff", model, tree}, {"draft", model},
		{"simulate", model, spec, writeFile(t, "loop.inv", "next x0 = x0/2"), "--steps", "1"},
	}
	for _, source := range [][]string{{model, spec}, {tree}} {
		for _, rest := range [][]string{
			{"eval", "--at", "0,0"}, {"eval", "--at", "0,0", "--explain"}, {"info"}, {"info", "--estimate"},
			{"plot", "-o", "plot.svg"}, {"verify", "--assert", "excess >= 0"}, {"reach"}, {"regions"}, {"simplify", "--error", "100"},
		} {
			lines = append(lines, slices.Concat(rest, source))
		}
	}
	for _, c := range listedCommands() {
		if !slices.ContainsFunc(lines, func(args []string) bool { return args[0] == c.name }) {
			t.Errorf("%s is not tried", c.name)
		}
	}
	for _, args := range lines {
		text, json := cli(t, args...).want(0), cli(t, append(args, "--json")...).want(0)
		if want := "assumed: " + relu + "\nassumed: " + final + "\n"; text.stderr != want || json.stderr != want {
			t.Errorf("eqtree %q said %q, and with --json %q", args, text.stderr, json.stderr)
		}
		if got := fmt.Sprint(json.object()["assumed"]); got != "["+relu+" "+final+"]" {
			t.Errorf("eqtree %q has %s as assumed", args, got)
		}
	}
	if told := cli(t, "eval", model, "--at", "0,0", "--activation", "relu", "--final", "tanh", "--json").want(0); told.stderr != "" || fmt.Sprint(told.object()["assumed"]) != "[]" {
		t.Errorf("with both flags, eval says %s%s", told.stderr, told.stdout)
	}
}

func TestEveryCommandOnTheWholeDomainNeedsOne(t *testing.T) {
	agent := testkit.Shared(t, "formats", "sb3_ppo_vecnormalize", "model.zip")
	t.Chdir(t.TempDir())
	for _, args := range [][]string{
		{"build"}, {"split", "--parts", "2", "-o", "."}, {"bench"}, {"info", "--estimate"},
		{"plot", "-o", "plot.svg"}, {"verify", "--assert", "y0 < 1.5"}, {"reach"}, {"regions"},
	} {
		cli(t, append(args, agent)...).want(2, "has no domain", "--normalize")
	}
	cli(t, "info", agent).want(0, "VecNormalize")
}

func TestRegionsCSVRepeatsNoColumn(t *testing.T) {
	model, _, _ := hingeFiles(t)
	tree := filepath.Join(t.TempDir(), "hinge.eqt")
	for _, names := range [][2]string{{"leaf", "rules"}, {"path", "region"}, {"where", "formula"}, {"reachable", `b "path"`}} {
		spec := writeFile(t, "names.inv", fmt.Sprintf("input %s in [0, 1]\ninput %s in [0, 1]", names[0], names[1]))
		cli(t, "build", model, spec, "-o", tree).want(0)
		for _, source := range [][]string{{model, spec}, {tree}} {
			table := cli(t, append([]string{"regions", "--format", "csv", "--where", "y1 >= 0"}, source...)...).want(0).stdout
			rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
			if err != nil || len(slices.Compact(slices.Sorted(slices.Values(rows[0])))) != len(rows[0]) {
				t.Fatalf("%v in\n%s", err, table)
			}
			if formula := rows[1][slices.IndexFunc(rows[1], func(cell string) bool { return strings.Contains(cell, "; ") })]; strings.Contains(formula, `"`) {
				t.Errorf("the formula %s is quoted twice", formula)
			}
			// The second output is the first input, so eval shows which column it took for that.
			answers := strings.Split(cliWithInput(t, table, append([]string{"eval"}, source...)...).want(0).stdout, "\n")
			for i, row := range rows[1:] {
				if want := "," + row[slices.Index(rows[0], names[0])] + ",1"; !strings.HasSuffix(answers[i+1], want) {
					t.Errorf("the point of %q is answered by %s", row, answers[i+1])
				}
			}
		}
	}
}

func TestALimitBlamesTheStrategyThatKeepsDeadBranches(t *testing.T) {
	build := []string{"build", verifyCar, verifyCarSpec, "--compress", "prune", "-o", filepath.Join(t.TempDir(), "car.eqt"), "--max-leaves"}
	cli(t, append(build, "52")...).want(0, "52 leaves")
	cli(t, append(build, "51")...).want(3, "the network has more regions")
	if out := cli(t, append(build, "52", "--strategy", "interval")...).want(3, "--strategy interval keeps dead branches", "use --strategy auto"); strings.Contains(out.stderr, "eqtree: the network has") {
		t.Errorf("the network is blamed: %s", out.stderr)
	}
}
