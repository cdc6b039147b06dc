package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// plotLoop halves a and b at each step, whatever plotModel does.
func plotLoop(t *testing.T, more string) []string {
	return []string{"plot", writeFile(t, "m.nnet", plotModel), writeFile(t, "m.inv", "input a in [-1, 1]\ninput b in [-1, 1]\ninput gap in [-1, 1]\nnext a = a/2\nnext b = b/2\n"+more)}
}

func TestPlotKeepsWhatIsProvedApartFromSamples(t *testing.T) {
	source, output := plotLoop(t, "assert \"<small>\": always[1, 3] a <= 0.6\nassert always[1, 3] b <= 0.4"), filepath.Join(t.TempDir(), "p.svg")
	cli(t, append(source, "--steps", "3", "--runs", "4", "-o", output)...).want(0, "steps 0 to 3 and 4 sample runs", "a, b, over time", "VIOLATED")
	picture, _ := os.ReadFile(output)
	for _, want := range []string{"proved: the range", "sampled: 4 runs", "confirmed: 1 counterexample", "forbidden by &#34;&lt;small&gt;", "0.6, which holds", "0.4, which is VIOLATED"} {
		if !strings.Contains(string(picture), want) {
			t.Errorf("the picture lacks %q", want)
		}
	}
	for flags, plane := range map[string]bool{"--axes=b,a": true, "--of=b,a": false, "--axes=time,b": false, "--axes=b": false} {
		result := cli(t, append(source, "--steps", "0", "--runs", "0", "-o", output, "--json", flags)...).want(0).object()
		if result["plane"] != plane || result["states"].([]any)[0] != "b" || result["runs"] != 0.0 || len(result["asserts"].([]any)) != 2 {
			t.Errorf("%s: got %v", flags, result)
		}
	}
}

func TestPlotDrawsATubeAsFarAsItGoes(t *testing.T) {
	output := filepath.Join(t.TempDir(), "p.png")
	cli(t, append(plotLoop(t, "stop time >= 2"), "--steps", "9", "-o", output)...).want(0, "steps 0 to 2")
	escapes := plotLoop(t, "state c\ninit c == 0.3\nc' = c^2")
	cli(t, append(escapes, "--steps", "9", "-o", output+".png")...).want(3, "steps 0 to 3", "drawn only to step 3 of 9")
	plotWritten(t, output+".png", "\x89PNG")
}

func TestPlotExplainsMistakesAboutLoops(t *testing.T) {
	source, output := plotLoop(t, ""), filepath.Join(t.TempDir(), "p.png")
	for want, flags := range map[string]string{
		"they need --steps":  "--runs=3",
		"takes no --surface": "--steps=3 --surface",
		"at most 5000 steps": "--steps=inf",
		"from 0 to 200":      "--steps=3 --runs=-1",
		"either --axes":      "--steps=3 --axes=a,b --of=a",
		"two different":      "--steps=3 --axes=a,a",
		"choose from a, b":   "--steps=3 --of=y0",
	} {
		cli(t, append(append(source, "-o", output), strings.Fields(flags)...)...).want(2, want)
	}
	cli(t, append(plotLoop(t, "state c\ninit c == 0\nnext c = c"), "--axes=c,a", "-o", output)...).want(2, "c is a state", "only inputs", "--steps")
	cli(t, append([]string{"plot", "--steps=3", "-o", output}, plotSource(t)...)...).want(2, "no closed loop")
	if _, err := os.Stat(output); err == nil {
		t.Error("a failed plot left a file")
	}
}

// The switching makes this tube come from a grid, whose cells reach beyond the clip.
func TestATubeHasNoSpikesWhereItIsCovered(t *testing.T) {
	loop := writeFile(t, "m.inv", `input a in [-9, 9]
input b in [-9, 9]
input gap in [0, 0]
init a in [-0.1, 0.1] and b in [-0.1, 0.1]
var d in [-0.1, 0.1]
next a = clip(a + 0.1*b, -0.1, 0.1)
next b = 0.9*b + d + (if a + b > 0 then -0.3 else 0.3)`)
	const clipped = "a in [-0.10001, 0.10001]"
	cli(t, "reach", plotSource(t)[0], loop, "--steps", "30").want(0, "step 8      "+clipped, "step 16     "+clipped)
}
