package eqtree_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eqtree"
	"eqtree/tree"
	"eqtree/verify"
)

// hingeTree builds the hinge on the unit square, under further assumptions.
func hingeTree(t *testing.T, assumptions string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "hinge.eqt")
	policy, err := eqtree.New(t.Context(), hinge, eqtree.Options{Text: "input a in [0, 1]\ninput b in [0, 1]\noutput y\n" + assumptions})
	if err == nil {
		_, err = policy.Build(t.Context(), path, tree.BuildOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func loadWithWarnings(t *testing.T, path string, options eqtree.Options) (*eqtree.Policy, *[]string) {
	t.Helper()
	warnings := new([]string)
	options.Warn = func(message string) { *warnings = append(*warnings, message) }
	policy, err := eqtree.Load(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { policy.Close() })
	return policy, warnings
}

func TestOnlyAWiderDomainThanTheTreesGetsAWarning(t *testing.T) {
	const plain, cut, switched = "", "assume a + b <= 1.5", "bool storm\nassume storm -> a <= 0.25\nassume not storm -> b <= 0.75"
	for _, c := range []struct {
		tree    string
		options eqtree.Options
		most    float64
		warns   bool
	}{
		{plain, eqtree.Options{Assume: []string{"b > 0.02"}}, 1, false},
		{plain, eqtree.Options{Fix: "a=0.5"}, 0.5, false},
		{plain, eqtree.Options{Box: "0:0.5,0:1"}, 0.5, false},
		{plain, eqtree.Options{Text: "input a in [0, 0.25]\ninput b"}, 0.25, false},
		{plain, eqtree.Options{Text: "bool calm\nassume calm -> a <= 0.5\nassume calm or b <= 0.5"}, 0.5, false},
		{plain, eqtree.Options{Box: "0:2,0:1"}, 1, true},
		{cut, eqtree.Options{Assume: []string{"a >= 0.75"}}, 0.5, false},
		{cut, eqtree.Options{Box: "0:0.75,0:0.75"}, 0.5, false},
		{cut, eqtree.Options{Box: "0:1,0:1"}, 0.5, true},
		{switched, eqtree.Options{Assume: []string{"storm"}}, 0.25, false},
		{switched, eqtree.Options{Box: "0:1,0:0.75"}, 0.75, false},
		{switched, eqtree.Options{Box: "0:1,0:1"}, 0.75, true},
	} {
		c.options.Assert = []string{fmt.Sprint("y <= ", c.most)}
		policy, warnings := loadWithWarnings(t, hingeTree(t, c.tree), c.options)
		if report, err := policy.Verify(t.Context(), verify.Options{}); err != nil || report.Verdict != verify.Holds {
			t.Errorf("%+v: verify gave %+v, %v", c, report, err)
		}
		if reached, err := policy.Reach(t.Context(), eqtree.ReachOptions{}); err != nil || reached.Ranges[0].Max.Value != c.most {
			t.Errorf("%+v: reach gave %+v, %v", c, reached, err)
		}
		if partial := strings.Count(fmt.Sprint(*warnings), "covers only part"); c.warns && partial != 2 || !c.warns && len(*warnings) > 0 {
			t.Errorf("%+v: the warnings are %q", c, *warnings)
		}
	}
}

func query(highA, highB, unsafe string) eqtree.Options {
	return eqtree.Options{Text: `(declare-const X_0 Real)(declare-const X_1 Real)(declare-const Y_0 Real)
(assert (<= 0 X_0 ` + highA + `))(assert (<= 0 X_1 ` + highB + `))(assert (>= Y_0 ` + unsafe + `))`}
}

func TestATreeAnswersJustTheQueriesThatItCovers(t *testing.T) {
	for _, c := range []struct {
		tree, highA, highB, unsafe string
		want                       verify.Verdict // none for a refusal
	}{
		{"bool storm\nassume storm -> a >= 0.5\nassume not storm -> a <= 0.5", "1", "1", "1.5", verify.Holds},
		{"bool storm\nassume storm -> a >= 0.5\nassume not storm -> a <= 0.5", "1", "1", "1", verify.Violated},
		{"bool storm\nassume storm -> a > 0.5\nassume not storm -> a < 0.5", "1", "1", "1.5", ""},
		{"bool storm\nassume storm -> a > 0.5\nassume not storm -> a < 0.5", "0.25", "1", "0.5", verify.Holds},
		{"bool p\nbool q\nassume p or q\nassume p -> a <= 0.5\nassume q -> b <= 0.5", "1", "0.5", "0.5", verify.Violated},
		{"bool p\nbool q\nassume p or q\nassume p -> a <= 0.5\nassume q -> b <= 0.5", "1", "0.75", "0.6", ""},
		{"var slack in [0, 0.5]\nassume a - b == slack or a <= b", "0.5", "1", "0.75", verify.Holds},
		{"var slack in [0, 0.5]\nassume a - b == slack or a <= b", "0.75", "1", "0.8", ""},
		{"var k int in [0, 4]\nassume k <= 4*a <= k + 1", "1", "1", "1.5", verify.Holds},
		{"var k int in [0, 4]\nassume k <= 4*a <= k + 0.5", "1", "1", "1.5", ""},
		{"", "1.5", "1", "1.25", ""},
	} {
		policy, warnings := loadWithWarnings(t, hingeTree(t, c.tree), query(c.highA, c.highB, c.unsafe))
		report, err := policy.Verify(t.Context(), verify.Options{})
		if c.want == "" && (err == nil || !strings.Contains(err.Error(), "leaves the tree's domain")) ||
			c.want != "" && (err != nil || report.Verdict != c.want || len(*warnings) > 0) {
			t.Errorf("%+v: got %+v, %v, with the warnings %q", c, report, err, *warnings)
		}
	}
}

func TestAQueryIsUnknownUntilTheTreeIsShownToCoverIt(t *testing.T) {
	policy, _ := loadWithWarnings(t, hingeTree(t, ""), query("9", "9", "5"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if report, err := policy.Verify(ctx, verify.Options{}); err == nil && report.Verdict != verify.Unknown {
		t.Errorf("the verdict is %s", report.Verdict)
	}
}

func TestBuildSparesTheFilesThatWereRead(t *testing.T) {
	path := hingeTree(t, "")
	policy, _ := loadWithWarnings(t, path, eqtree.Options{})
	if _, err := policy.Build(t.Context(), path+"2", tree.BuildOptions{}); err == nil || !strings.Contains(err.Error(), "is a tree") {
		t.Errorf("building a tree again gave %v", err)
	}
	spec := filepath.Join(t.TempDir(), "spec.inv")
	if err := os.WriteFile(spec, []byte("assume x0 > 0"), 0o666); err != nil {
		t.Fatal(err)
	}
	policy, err := eqtree.New(t.Context(), hinge, eqtree.Options{Specs: []string{spec}})
	if err == nil {
		_, err = policy.Build(t.Context(), spec, tree.BuildOptions{})
	}
	if kept, _ := os.ReadFile(spec); err == nil || string(kept) != "assume x0 > 0" {
		t.Errorf("building over the invariants gave %v, and left %q", err, kept)
	}
}
