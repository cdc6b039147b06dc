package main

import (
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
	asserts := cli(t, plot("--assert", "y0 < 1", "--assert", "y0 <= 2", "--assert", "y0*a < 0.5", "--json")...).want(0).object()["asserts"].([]any)
	for i, want := range [][2]any{{"violated", false}, {"holds", false}, {"violated", true}} {
		if a := asserts[i].(map[string]any); a["verdict"] != want[0] || a["sampled"] != want[1] {
			t.Errorf("got %v, want %v", a, want)
		}
	}
	// y0 reaches 3 off the slice.
	if picture, _ := os.ReadFile(output); !strings.Contains(string(picture), "holds on this slice, proved") {
		t.Error("the picture does not limit its proof to the slice")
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
