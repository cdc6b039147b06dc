package main

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"eqtree/invariants"
)

func TestTheExamplesOfTheLanguageParse(t *testing.T) {
	help := cli(t, "help", "invariants").want(0).stdout
	heading := regexp.MustCompile(`(\d+) inputs? and (\d+) outputs?:\n((?:\n|  .*\n)+)`)
	for _, example := range heading.FindAllStringSubmatch(help, -1) {
		inputs, _ := strconv.Atoi(example[1])
		outputs, _ := strconv.Atoi(example[2])
		spec, err := invariants.Parse(invariants.Options{Inputs: inputs, Outputs: outputs}, invariants.Source{Name: "help", Data: []byte(example[3])})
		if err != nil || len(spec.Asserts) == 0 {
			t.Errorf("%v in\n%s", err, example[3])
		}
	}
	if rest := heading.ReplaceAllString(help, ""); strings.Contains(rest, "\n  ") {
		t.Errorf("an example was not tried:\n%s", rest)
	}
}

func TestFaultsInTheLanguagePointToItsHelp(t *testing.T) {
	const hint = "eqtree help invariants"
	model, _, _ := hingeFiles(t)
	cli(t, "help").want(0, hint)
	cli(t, "help", "invariant").want(2, hint)
	cli(t, "verify", model, "--assert", "y0 => 1").want(2, hint)
	cli(t, "verify", model, writeFile(t, "bad.inv", "inptu a\n")).want(2, hint)
	for _, other := range []string{"--box=1", writeFile(t, "bad.vnnlib", "(declare-const X_0 Real)\n(assert (<= X_0")} {
		if got := cli(t, "verify", model, other).want(2); strings.Contains(got.stderr, hint) {
			t.Errorf("%s is not in the invariant language: %s", other, got.stderr)
		}
	}
}

func TestANewcomersSlipsAreExplained(t *testing.T) {
	_, tree := unnamedTree(t)
	names := writeFile(t, "names.inv", hingeNames)
	cli(t, "verify", tree, "--assert", "action == drive").want(2, "the actions have no names yet")
	cli(t, "verify", tree, names, "--assert", `action == "drive"`).want(2, "without quotation marks")
	cli(t, "verify", tree, names, "--assert", "action - 1 < 0").want(2, "if action == 0 then")
	cli(t, "reach", tree, names, "--of", "drive").want(2, "or kept for its score")
	cli(t, "info", tree, writeFile(t, "empty.inv", "")).want(0, "empty.inv is empty")
}
