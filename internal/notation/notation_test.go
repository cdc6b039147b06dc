package notation

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"eqtree/invariants"
	"eqtree/network"
)

func book(t *testing.T, net *network.Network, text string) *Book {
	t.Helper()
	spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 2, Final: string(net.Final), Scale: net.Scale, Offset: net.Offset}, invariants.Source{Name: "a.inv", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return New(spec, net)
}

const car = "input position in [-1.2, 0.6]\ninput velocity in [-0.07, 0.07]\noutput a\noutput b\n"

func TestRulesAreSolvedForTheInputThatMattersMost(t *testing.T) {
	b := book(t, &network.Network{}, car)
	for _, c := range []struct {
		form            []float64
		then, otherwise string
	}{
		{[]float64{-3, 250, -1}, "velocity > 0.012*position + 0.004", "velocity <= 0.012*position + 0.004"},
		{[]float64{-3, 3, 0}, "position < velocity", "position >= velocity"},
		{[]float64{0, 3, 1}, "velocity > -0.33333", "velocity <= -0.33333"},
		{[]float64{2, 0, 0}, "position > 0", "position <= 0"},
		{[]float64{0, 0, -1}, "-1 > 0", "-1 <= 0"},
		{[]float64{1e-200, 0, 1e200}, "1e-200*position + 1e+200 > 0", "1e-200*position + 1e+200 <= 0"},
	} {
		if then, otherwise := b.Rule(c.form), b.Side(c.form, false); then != c.then || otherwise != c.otherwise {
			t.Errorf("%v reads %q and %q", c.form, then, otherwise)
		}
	}
}

func TestANarrowDomainGetsMoreDigits(t *testing.T) {
	b := book(t, &network.Network{}, "input p in [1234.5678, 1234.5679]\ninput q in [0, 1]")
	if got, want := b.Rule([]float64{1, 0, -1234.56781234567}), "p > 1234.56781235"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFormulasShowTheFinalStep(t *testing.T) {
	forms := [][]float64{{0.5, -1, 0}, {0, 0, 0}}
	for _, c := range []struct {
		net  network.Network
		want []string
	}{
		{network.Network{Final: network.None}, []string{"a = 0.5*position - velocity", "b = 0"}},
		{network.Network{Final: network.Tanh, Scale: []float64{2, 1}, Offset: []float64{0, -3}}, []string{"a = 2*tanh(0.5*position - velocity)", "b = tanh(0) - 3"}},
		{network.Network{Final: network.Softmax}, []string{"raw(a) = 0.5*position - velocity", "raw(b) = 0", "a, b = softmax(raw(a), raw(b))"}},
	} {
		if got := book(t, &c.net, car).Formula(forms); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestALongDomainIsAbridgedAndSaysSo(t *testing.T) {
	long, many := "assume position > 0"+strings.Repeat(" or velocity > 0.01", 100), ""
	for k := range 130 {
		many += fmt.Sprintf("assume position < %d\n", k+1)
	}
	for text, want := range map[string]string{long: " ... (1,919 characters)\n# Abridged", many: "< 100\n... (30 more lines)\n# Abridged", "assume position > 0": "position > 0"} {
		spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 2}, invariants.Source{Name: "a.inv", Data: []byte(car + text)})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(Domain(spec), "\n"); !strings.Contains(got, want) || strings.Contains(got, "Abridged") != strings.Contains(want, "Abridged") {
			t.Errorf("got\n%s", got)
		}
	}
}
