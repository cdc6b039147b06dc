package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eqtree/internal/simplified/smalltest"
)

func TestPlotHatchesWhereAnAssertFails(t *testing.T) {
	source, output := plotSource(t), filepath.Join(t.TempDir(), "p.svg")
	plot := func(more ...string) []string {
		return append([]string{"plot", source[0], source[1], "-o", output}, more...)
	}
	asserts := cli(t, plot("--assert", "y0 < 1", "--assert", "y0 <= 2", "--assert", "y0*a < 0.5", "--fix", "gap=0", "--json")...).want(0).object()["asserts"].([]any)
	for i, want := range [][2]any{{"violated", false}, {"holds", false}, {"violated", true}} {
		if a := asserts[i].(map[string]any); a["slice"] != want[0] || a["verdict"] != "violated" || a["sampled"] != want[1] {
			t.Errorf("got %v, want %v", a, want)
		}
	}
	// y0 reaches 3 off the slice.
	if picture, _ := os.ReadFile(output); !strings.Contains(string(picture), "VIOLATED off this slice") {
		t.Error("the picture hides the failure off the slice")
	}
	claims := writeFile(t, "claims.inv", "next a = a/2\nassert y0 < 1\nassert always a < 2\nassert other(y0) > 0")
	cli(t, plot(claims)...).want(0, "VIOLATED", "claims.inv:3:1: this assert is about runs", "claims.inv:4:1: this assert is about two networks")
	if result := cli(t, plot(claims, "--no-asserts", "--json")...).want(0).object(); len(result["asserts"].([]any)) != 0 {
		t.Errorf("got %v", result)
	}
	loop := writeFile(t, "loop.inv", "next a = a/2")
	cli(t, plot(loop, "--assert", "always a < 2")...).want(2, "plot --steps")
	cli(t, plot(loop, "--assert", "y0 < 1", "--steps", "1")...).want(0, "only plot without --steps")
	cli(t, plot("--assert", "y0 < 1", "--no-asserts")...).want(2, "either --assert or --no-asserts")
}

func TestASliceIsNeverTakenForAProof(t *testing.T) {
	source, output := plotSource(t), filepath.Join(t.TempDir(), "p.svg")
	const claim = "abs(gap) > 0.5 and b > 0 -> y0 < 1.2" // vacuous on the default slice
	inSpec := writeFile(t, "claim.inv", "assert "+claim)
	plot := func(more ...string) []string {
		return append([]string{"plot", source[0], source[1], "-o", output}, more...)
	}
	for _, c := range []struct {
		flags                []string
		want, text, inLegend string // want has the axes, and the verdicts on the domain and the slice
	}{
		{[]string{"--assert", claim}, "b gap violated violated", "(on this slice)", "fails: "},
		{[]string{"--assert", "gap*gap*y0 < 2"}, "a gap violated violated", "(on this slice)", "fails"},
		{[]string{"--assert", claim, "--axes", "a,b"}, "a b violated violated", "(on this slice)", "fails: "},
		{[]string{"--assert", claim, "--fix", "gap=0"}, "a b violated holds", "see it    --fix gap=", "VIOLATED off this slice"},
		{[]string{inSpec}, "a b violated holds", "(off this slice", "--fix gap="},
		{[]string{"--assert", "y0 <= 3"}, "a b holds holds", "(on the whole domain", "holds on the whole domain"},
		{[]string{"--assert", "y0 <= 3", "--fix", "a=0"}, "b gap holds holds", "(on the whole domain", "holds on the whole domain"},
		{[]string{"--assert", "y0 <= 3", "--fix", "a=0", os.DevNull}, "b gap unknown holds", "proved only on this slice", "not decided on the whole domain"},
	} {
		result := cli(t, append(plot(c.flags...), "--json")...).want(0).object()
		axes, a := result["axes"].([]any), result["asserts"].([]any)[0].(map[string]any)
		if got := fmt.Sprintln(axes[0].(map[string]any)["name"], axes[1].(map[string]any)["name"], a["verdict"], a["slice"]); got != c.want+"\n" {
			t.Errorf("%v: got %s", c.flags, got)
		}
		cli(t, plot(c.flags...)...).want(0, c.text, "\n"+strings.Replace(a["verdict"].(string), "violated", "VIOLATED", 1)+" ")
		if picture := readWhole(t, output); !strings.Contains(picture, c.inLegend) || strings.Contains(picture, "holds") != (a["verdict"] == "holds") {
			t.Errorf("%v: the legend lacks %q, or is wrong about a proof", c.flags, c.inLegend)
		}
		if fix, found := a["fix"].(string); found {
			cli(t, plot(inSpec, "--fix", fix)...).want(0, "(on this slice)")
		}
	}
}

func TestPlotStretchesAnUnboundedAxisToACounterexample(t *testing.T) {
	model, spec := plotSource(t)[0], writeFile(t, "m.inv", "input a in [0, inf]\ninput b in [-1, 1]\ninput gap in [0, 0]")
	output := filepath.Join(t.TempDir(), "p.svg")
	cli(t, "plot", model, spec, "-o", output, "--assert", "a < 1000").want(0, "VIOLATED", "(on this slice)")
	cli(t, "plot", model, spec, writeFile(t, "claim.inv", "assert a < 1000"), "-o", output).want(0, "VIOLATED", "(off this slice", "input     a = ")
	if strings.Contains(readWhole(t, output), "--fix") {
		t.Error("the picture suggests the slice that it shows")
	}
}

func TestPlotDrawsScores(t *testing.T) {
	source, folder := plotSource(t), t.TempDir()
	names, built, output := writeFile(t, "names.inv", "action go, stay"), filepath.Join(folder, "m.eqt"), filepath.Join(folder, "p.pdf")
	cli(t, "build", source[0], source[1], names, "-o", built).want(0)
	for _, from := range [][]string{{built}, {source[0], source[1], names}} {
		result := cli(t, append([]string{"plot", "--scores", "--of", "stay", "-o", output, "--json"}, from...)...).want(0).object()
		if scores := result["scores"].([]any); len(scores) != 1 || scores[0] != "stay" {
			t.Errorf("got %v", result)
		}
		plotWritten(t, output, "%PDF")
	}
	cli(t, "plot", built, "--scores", "--of", "sty", "-o", output).want(2, "did you mean stay")
	cli(t, "plot", built, "--scores", "--steps", "1", "-o", output).want(2, "takes no --scores")
	cli(t, "plot", source[0], source[1], "--scores", "-o", output).want(2, "no scores")
	cli(t, "plot", smalltest.Actions().File(t), "--scores", "-o", output).want(2, "no scores")
}

func TestANameWithoutGlyphsLeavesNoFile(t *testing.T) {
	model, spec, output := writeFile(t, "m.nnet", plotModel), writeFile(t, "m.inv", "input 速度 in [0, 1]\ninput b in [0, 1]\ninput c in [0, 1]"), filepath.Join(t.TempDir(), "p")
	cli(t, "plot", model, spec, "-o", output+".pdf").want(2, "速度", "write SVG")
	if _, err := os.Stat(output + ".pdf"); err == nil {
		t.Error("a failed plot left a file")
	}
	cli(t, "plot", model, spec, "-o", output+".svg").want(0)
}
