package main

import (
	"encoding/json"
	"math"
	"path/filepath"
	"testing"

	"eqtree/network"
)

// steeperHinge returns the model (1.25·relu(a + b - 1), a), to go beside that of hingeFiles.
func steeperHinge(t *testing.T) string {
	return saveWeights(t,
		network.Layer{In: 2, Out: 2, Weights: []float64{1, 1, 1, 0}, Bias: []float64{-1, 10}},
		network.Layer{In: 2, Out: 2, Weights: []float64{1.25, 0, 0, 1}, Bias: []float64{0, -10}})
}

func diffOf(t *testing.T, code int, args ...string) (report diffReport) {
	t.Helper()
	if err := json.Unmarshal([]byte(cli(t, append([]string{"diff", "--json"}, args...)...).want(code).stdout), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func TestDiffTakesAModelOrATreeOnEitherSide(t *testing.T) {
	model, spec, tree := hingeFiles(t)
	steeper, steeperTree := steeperHinge(t), filepath.Join(t.TempDir(), "steeper.eqt")
	cli(t, "build", steeper, spec, "-o", steeperTree).want(0)
	for _, args := range [][]string{{model, steeper, spec}, {tree, steeper}, {model, steeperTree}, {tree, steeperTree}} {
		report := diffOf(t, 0, args...)
		excess, same := report.Outputs[0], report.Outputs[1]
		there := -0.25 * (excess.At.Inputs[0] + excess.At.Inputs[1] - 1)
		if !report.Complete || excess.Name != "excess" || *excess.Bound < 0.75 || *excess.Bound > -1.01*there || math.Abs(excess.Seen-there) > 1e-9 || *same.Bound != 0 {
			t.Errorf("%v: %+v, with bounds %v and %v", args, report, *excess.Bound, *same.Bound)
		}
	}
	cli(t, "diff", model, tree).want(0, "excess is proved to be the same everywhere")
	cli(t, "diff", tree, steeper, "--assume", "a + b <= 1").want(0, "excess is proved to be the same everywhere")
}

func TestDiffOfASimplifiedTreeIsItsError(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	small := filepath.Join(t.TempDir(), "small.eqt")
	fitted := cli(t, "simplify", model, spec, "--leaves", "1", "-o", small, "--json").want(0).object()
	for _, args := range [][]string{{model, small}, {small, model}} {
		gaps := diffOf(t, 0, args...).Outputs
		if gap := gaps[0]; max(*gap.Bound, *gaps[1].Bound) < fitted["seen"].(float64)-1e-9 || math.Abs(gap.Seen) > fitted["bound"].(float64) || !gap.Tight {
			t.Errorf("%v: %+v does not fit %v", args, gap, fitted)
		}
	}
}

func TestDiffListsThePairsOfActions(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	args := []string{model, steeperHinge(t), spec, writeFile(t, "actions.inv", "action shed, hold"), "--points", writeFile(t, "points.csv", "a,b\n2,0.9\n2,0\n-1,0\n1,1.5\n")}
	report := diffOf(t, 0, args...)
	for k, pair := range report.Actions { // a steeper first score cannot lose where it won
		if *pair.Occurs != (k != 1) || *pair.Occurs && (*pair.Example.Action != k/2 || *pair.Example.Runs[0].Action != k%2) {
			t.Errorf("%+v", pair)
		}
	}
	if len(report.Actions) != 4 || report.Points.Differing != 1 {
		t.Errorf("%+v, %+v", report, report.Points)
	}
	cli(t, append([]string{"diff"}, args...)...).want(0, "never       shed where the other takes hold", "DIFFER      hold where the other takes shed", "1 of 4 points")
}

func TestDiffCountsPoints(t *testing.T) {
	_, _, tree := hingeFiles(t)
	steeper, points := steeperHinge(t), writeFile(t, "points.csv", "the b,a\n0,0\n1,1\n1,2\n-2,2\n")
	for tolerance, differing := range map[string]int{"0": 2, "0.25": 1, "0.5": 0} {
		if p := diffOf(t, 0, tree, steeper, "--points", points, "--tolerance", tolerance).Points; p.Count != 4 || p.Differing != differing || p.Share != float64(differing)/4 || p.Largest[0] != 0.5 {
			t.Errorf("tolerance %s: %+v", tolerance, p)
		}
	}
}

// Without --timeout, so that a search with no end would hang the test.
func TestDiffEndsOnAnUnboundedDomain(t *testing.T) {
	model, _, _ := hingeFiles(t)
	steeper := steeperHinge(t)
	if report := diffOf(t, exitNoAnswer, model, steeper); report.Complete || report.Outputs[0].Bound != nil || *report.Outputs[1].Bound != 0 {
		t.Errorf("%+v", report)
	}
	cli(t, "diff", model, steeper).want(exitNoAnswer, "bound every input")
	cli(t, "diff", model, model).want(0, "same everywhere")
}

func TestNetworksThatDoNotMatchAreRefused(t *testing.T) {
	model, spec, tree := hingeFiles(t)
	narrow := saveWeights(t, network.Layer{In: 3, Out: 1, Weights: []float64{1, 2, 3}, Bias: []float64{0}})
	for _, args := range [][]string{
		{"diff", model, narrow}, {"diff", narrow, model}, {"diff", tree, narrow}, {"diff", narrow, tree},
		{"verify", model, spec, "--against", narrow, "--assert", "other(y0) < 9"},
	} {
		cli(t, args...).want(2, "2 inputs and 2 outputs", "3 inputs and 1 output")
	}
	cli(t, "verify", tree, "--assert", "other(y0) < 9").want(2, "--assert:1:1", "--against")
	cli(t, "diff", model, tree, "--tolerance", "-1").want(2, "--tolerance")
	cli(t, "diff", model, tree, "--precision", "2").want(2, "--precision")
}

func TestACounterexampleShowsBothRuns(t *testing.T) {
	_, _, tree := hingeFiles(t)
	point := []string{"verify", tree, "--against", steeperHinge(t), "--assume", "b == 1", "--assume", "a == 1 or a == 2", "--assert"}
	cli(t, append(point, "at(excess, a = a + 1) <= excess")...).want(1, "a = 1, b = 1\n", "  at        a = 2\n  output    excess = 2, same = 2\n")
	cli(t, append(point, "other(excess) - excess < 0.5")...).want(1, "  output    excess = 2, same = 2\n  other     excess = 2.5, same = 2\n")
	cli(t, append(point, "at(excess, a = a + 0.5) < -9")...).want(0, "vacuous")
}
