package export_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/simplified"
	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree/export"
)

func TestCodeOfSimplifiedTreesAgreesWithEval(t *testing.T) {
	cases := []smalltest.Case{smalltest.Actions(), smalltest.Formulas(network.Tanh, true), smalltest.Formulas(network.None, true)}
	for seed := range 6 {
		cases = append(cases, smalltest.Random(testkit.Rand(seed), 1+8*seed))
	}
	cases[0].Domain += "assume x + y < 1.5\n"
	cases[3].Root.Bound = math.Inf(1)
	var subjects []*codeSubject
	for i, c := range cases {
		subjects = append(subjects, newCodeSubject(fmt.Sprint("case ", i), c.Open(t), true))
	}
	// The shortest decimal of 2^-44 is not the nearest of its length.
	c, leaf := smalltest.Actions(), func(action int) *simplified.Node { return &simplified.Node{Action: action} }
	c.Root = smalltest.Rule("1 1e-100 -5.684341886080802e-14", leaf(0), smalltest.Rule("-1 1e100 5.684341886080802e-14", leaf(1), leaf(2)))
	points := [][]float64{{0x1p-44, 0}, {0x1p-44, 5e-324}, {0x1p-44, -5e-324}, {-math.MaxFloat64, -1.7976931348623157e208}}
	compareCode(t, append(subjects, &codeSubject{"extremes", c.Open(t), points, 0}))
}

func TestZ3SeesTheSimplifiedTreeItself(t *testing.T) {
	for _, c := range []smalltest.Case{smalltest.Actions(), smalltest.Formulas(network.None, true)} {
		script := sourceOf(t, export.SMT2, c.Open(t), "") + "(check-sat)(assert (or"
		for _, x := range append(smalltest.Points(), []string{"0.3", "-0.67"}, []string{"0.3", "0"}) {
			action, outputs := c.At(x)
			wrong := fmt.Sprintf("(distinct action %d)", action)
			if action < 0 {
				wrong = "(distinct raw.force " + smtRational(exact.Shortest(outputs[0])) + ")"
			}
			point := smalltest.Form(strings.Join(x, " "))
			script += fmt.Sprintf("(and (= in.x %s) (= in.y %s) %s)", smtRational(point[0]), smtRational(point[1]), wrong)
		}
		if got := verdictsOfZ3(t, script+"))(check-sat)"); !slices.Equal(got, []string{"sat", "unsat"}) {
			t.Errorf("z3 says %v", got)
		}
	}
}

func TestTextOfASimplifiedTreeRoundsNothing(t *testing.T) {
	c := smalltest.Formulas(network.Tanh, true)
	c.Root.Rule, c.Root.Else.Rule = smalltest.Form("3 -0.7 0.123456789"), smalltest.Form("25 -1 0.30000000000000004")
	text := sourceOf(t, export.Text, c.Open(t), "")
	for _, want := range []string{
		"if 3*x - 0.7*y > -0.123456789:", "if y < 25*x + 0.30000000000000004:",
		"force = clip(2*tanh(0.7*x + 0.1), -1.25, 0.75)  # error <= 0.25 proved, 0.2 seen",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

func TestJSONOfASimplifiedTreeHasNoInfinity(t *testing.T) {
	c := smalltest.Formulas(network.None, true)
	c.Lower[0], c.Root.Then.Bound = math.Inf(-1), math.Inf(1)
	var got struct {
		Bound        *float64
		Lower, Upper []float64
		Nodes        []struct{ Bound *float64 }
	}
	if err := json.Unmarshal([]byte(sourceOf(t, export.JSON, c.Open(t), "")), &got); err != nil {
		t.Fatal(err)
	}
	if got.Bound != nil || got.Nodes[1].Bound != nil || *got.Nodes[3].Bound != 0.5 || got.Lower[0] != -math.MaxFloat64 || got.Upper[0] != 0.75 {
		t.Errorf("got %+v", got)
	}
}
