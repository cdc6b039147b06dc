package main

import (
	"strings"
	"testing"
)

const threeInputs = "input v[3] in [-1, 1]\nbool on[3]\n"

func TestAViolatedForallNamesItsCase(t *testing.T) {
	model, plant := writeFile(t, "m.nnet", plotModel), writeFile(t, "m.inv", threeInputs+"next v = v*[0.5, 0.25, 1]")
	for assert, want := range map[string]any{
		"forall i in 0..2: v[i] <= 1 + (1 - i)/4":                              "i = 2",
		"forall (i, j) in {(0, 0), (1, 2), (2, 2)}: abs(v[i] - v[j]) < 1":      "i = 1, j = 2",
		"forall i in 0..2: i == 1 -> sin(v[i]) < 0.5":                          "i = 1",
		"forall i in 0..2: exactly(1, on) and on[2] -> not on[i]":              "i = 2",
		"forall i in 0..2: at(y0, v[i] = v[i] + 0.1) >= y0":                    "i = 1",
		"always[1, 2] forall i in 0..2: v[i] <= 0.6":                           "i = 2",
		"forall i in 1..2: eventually[0, 3] v[i] <= 0.1":                       "i = 2",
		"forall i in 0..1: always[1, 1] forall j in 0..1: v[i] <= 0.3 + 1 - j": "i = 0, j = 1",
		"not forall i in 0..2: v[i] <= 1":                                      nil,
	} {
		result := cli(t, "verify", model, plant, "--assert", assert, "--json").want(1).object()
		if got := result["asserts"].([]any)[0].(map[string]any)["indices"]; got != want {
			t.Errorf("%s: the indices are %v, not %v", assert, got, want)
		}
	}
	cli(t, "verify", model, plant, "--assert", "forall k in {1}: v[k] < 1").want(1, "fails for k = 1")
}

func TestAVectorThatLeavesItsRangeIsOneWarning(t *testing.T) {
	model, plant := writeFile(t, "m.nnet", plotModel), writeFile(t, "m.inv", threeInputs+"next v = v + 1\nassert always[0, 4] v[0] < 9")
	for _, args := range [][]string{{"verify"}, {"simulate", "--steps=4"}} {
		if got := cli(t, append(args, model, plant)...).want(0).stderr; strings.Count(got, "a run leaves") != 1 {
			t.Errorf("%s warns:\n%s", args[0], got)
		}
	}
	cli(t, "simulate", model, plant, "--steps=1", "--from", writeFile(t, "starts.csv", "0,0,0\n")).want(2, "there is no header")
}
