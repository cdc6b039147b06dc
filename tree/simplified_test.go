package tree_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
)

// The graph is what verify and reach see.
func TestSimplifiedTreeAndItsGraphFollowTheDecimals(t *testing.T) {
	for seed := range testkit.Trials(60) {
		c := smalltest.Random(testkit.Rand(seed), 1+seed%7)
		opened := c.Open(t)
		for name, e := range map[string]*tree.Evaluator{"tree": opened.Evaluator(nil), "graph": tree.NewEvaluator(opened.Network(), opened.Spec())} {
			for _, x := range append(smalltest.Points(), []string{"3", "-2"}) {
				got, err := e.AtDecimals(t.Context(), x)
				action, outputs := c.At(x)
				if err != nil || got.Action != action || !floats.EqualApprox(got.Outputs, outputs, 1e-12) || got.Inside != (x[0] != "3") {
					t.Fatalf("seed %d: at %v the %s gives %+v (%v), want %d %v", seed, x, name, got, err, action, outputs)
				}
			}
		}
	}
}

func TestSimplifiedTreeKeepsItsClaims(t *testing.T) {
	c := smalltest.Actions()
	opened := c.Open(t)
	s := opened.Simplified()
	if s.Fidelity != (tree.Fidelity{Bound: 0.75, Seen: 0.2, Visits: 100}) || s.Points != 100 || s.Agreeing != 97 ||
		opened.Leaves() != 3 || opened.Depth() != 2 || opened.FormatVersion() != 2 {
		t.Errorf("got %+v", s)
	}
	if x := []float64{0.3, -0.4}; !slices.Equal(s.Source.Raw(x), c.Source.Raw(x)) || s.Source.Final != network.Argmax {
		t.Error("the source changed")
	}
	why, err := opened.Evaluator(nil).Explain(t.Context(), []string{"0.3", "-0.67"}) // on both rules
	if err != nil || why.Action != 1 || len(why.Steps) != 2 || why.Steps[0].Then || why.Steps[1].Then || why.Fidelity.Bound != 0.75 {
		t.Errorf("got %+v, %v", why, err)
	}
}

func TestDamagedSimplifiedFilesAreRefused(t *testing.T) {
	data := smalltest.Formulas(network.Tanh, true).Bytes(t)
	for i := range data {
		changed := bytes.Clone(data)
		changed[i] ^= 4
		for _, damaged := range [][]byte{data[:i], changed} {
			if _, err := tree.FromBytes(damaged); err == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
	c := smalltest.Formulas(network.None, false)
	c.Domain += "assume force > 0\n"
	if _, err := tree.FromBytes(c.Bytes(t)); err == nil || !strings.Contains(err.Error(), "cannot mention outputs") {
		t.Errorf("got %v", err)
	}
}
