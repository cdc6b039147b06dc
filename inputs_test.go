package eqtree_test

import (
	"slices"
	"strings"
	"testing"

	"eqtree"
	"eqtree/network"
)

const agents = "network/modelfile/testdata/agents/"

func TestADictNamesAndTypesTheInputs(t *testing.T) {
	for _, c := range []struct {
		options eqtree.Options
		want    []string
	}{
		{eqtree.Options{}, []string{"speed in [-2, 2]", "gear int in [0, 2]", "goal_xy_0 in [-1, 3]", "goal_xy_1 in [-1, 3]", "doors_0 int in [0, 1]", "doors_1 int in [0, 1]"}},
		{eqtree.Options{Read: network.ReadOptions{Normalize: agents + "one_key.pkl"}, Text: "var speed in [0, 1]", Fix: "gear=1"},
			[]string{"x0 in [-2, 2]", "gear int in {1}", "goal_xy_0 in [-1, 3]", "goal_xy_1 in [-1, 3]", "doors_0 int in [0, 1]", "doors_1 int in [0, 1]"}},
		{eqtree.Options{Text: "input v\ninput g in [1, 2]\ninput a\ninput b\ninput c\ninput d"},
			[]string{"v in [-2, 2]", "g int in [1, 2]", "a in [-1, 3]", "b in [-1, 3]", "c int in [0, 1]", "d int in [0, 1]"}},
	} {
		c.options.Warn = func(string) {}
		policy, err := eqtree.Load(t.Context(), agents+"dict_sac.zip", c.options)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for line := range strings.Lines(policy.Spec().Text) {
			if input, ok := strings.CutPrefix(strings.TrimSpace(line), "input "); ok {
				got = append(got, input)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q, want %q", c.options, got, c.want)
		}
	}
}
