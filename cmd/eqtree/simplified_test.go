package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/network"
)

func TestEveryCommandSaysThatASimplifiedTreeIsNotTheNetwork(t *testing.T) {
	for _, c := range []smalltest.Case{smalltest.Actions(), smalltest.Formulas(network.Tanh, true)} {
		path, out := c.File(t), filepath.Join(t.TempDir(), "out.svg")
		commands := [][]string{{"eval", "--at", "0,0"}, {"info"}, {"regions"}, {"reach"}, {"verify", "--assert", "x <= 1"}, {"plot", "-o", out}, {"plot", "--surface", "-o", out}}
		for _, format := range formatNames("") {
			commands = append(commands, []string{"export", "--format", format, "-o", out})
		}
		for _, args := range commands {
			result := cli(t, append(args, path, "--json")...).want(0, "is a simplified tree, not the network").object()
			if claims, _ := result["simplified"].(map[string]any); claims["bound"] != 0.75 || claims["seen"] != 0.2 {
				t.Errorf("%v gives %v", args, result)
			}
			file, _ := os.ReadFile(out)
			// PDF and PNG hold the SVG's words, but not as plain text.
			if args[0] == "export" && args[2] != "json" && args[2] != "pdf" && args[2] != "png" && (!strings.Contains(string(file), "not the network") || !strings.Contains(string(file), "0.25 proved")) {
				t.Errorf("%v does not say what it shows:\n%.2000s", args, file)
			}
		}
	}
}

func TestCommandsSpeakOfTheSimplifiedTreeItself(t *testing.T) {
	actions, clipped := smalltest.Actions().File(t), smalltest.Formulas(network.None, true).File(t)
	cli(t, "eval", actions, "--at", "0.3,-0.67", "--at", "0.30000000000000000001,0", "--at", "7,0").want(0, "1,1\n2,1\n2,0\n", "the tree answers there")
	cli(t, "eval", clipped, "--at", "1,0", "--explain").want(0, "force = clip(0.7*x + 0.1, -1.25, 0.75)", "force = 0.75", "error <= 0.25 proved, 0.2 seen")
	cli(t, "eval", clipped, "--assume", "force <= 0.45", "--at", "0.5,0", "--at", "0.50000000000000000001,0").want(0, "0.45,1\n0.45,0\n")
	cli(t, "verify", actions, "--assert", "x >= 0.3 -> action == right").want(1, "x = 0.3")
	cli(t, "reach", clipped).want(0, "force in [-1.25, 0.75]")
	cli(t, "info", actions).want(0, "format version 2", "at most 0.75 everywhere", "an error of 0.2 at", "97.0% of the 100 points")
	cli(t, "regions", actions, "--visited", "--format", "csv").want(0, "action,visits,bound,seen,", "\n2,1,ET,x <= 0.3 and y > 0.1*x - 0.7,0,70,0.5,0.125,")
	cli(t, "export", actions, "--visited").want(0, "... 1 leaf  # no point; error <= 0.75 proved")
}

func TestWhatNeedsANetworkRefusesASimplifiedTree(t *testing.T) {
	actions, out := smalltest.Actions().File(t), filepath.Join(t.TempDir(), "out")
	cli(t, "build", actions, "-o", out, "--resume").want(2, "needs a model")
	cli(t, "split", actions, "-o", out, "--parts", "2").want(2, "needs a model")
	cli(t, "info", actions, "--estimate").want(2, "needs a model")
	cli(t, "export", actions, "--format", "svg", "--show-pruned").want(2, "rules of its own")
	cli(t, "verify", actions, "--assert", "y0 <= 1").want(2, "no scores")
	cli(t, "verify", actions, "--assert", "y0 <= y1").want(2, "no scores")
	cli(t, "reach", actions, "--of", "y0").want(2, "no scores")
	cli(t, "regions", actions, "--where", "y0 > 0.5").want(2, "no scores")
	cli(t, "regions", smalltest.Formulas(network.Tanh, true).File(t), "--where", "force > 0").want(2, "use `verify`")
}

func TestInfoSamplesASimplifiedTreeAtNewPoints(t *testing.T) {
	c := smalltest.Actions()
	c.Source.Layers = []network.Layer{{In: 2, Out: 3, Weights: []float64{0, 0, 0, 0, 1, 0}, Bias: []float64{0, -1, 0}}}
	// The network goes right from x = 0 on, and the tree from 0.3.
	points := writeFile(t, "p.csv", "-1,0\n0.25,0\n0.5,0\n1,0\n2,0\n")
	cli(t, "info", c.File(t), "--points", points).want(0, "an error of 0.25 at one of them", "75.0% of the 4 points inside")
}

func TestRecordedPointsOnAnExactTree(t *testing.T) {
	model, path := testkit.Root("examples", "xor", "xor.onnx"), filepath.Join(t.TempDir(), "xor.eqt")
	cli(t, "build", model, "--box", "0:1,0:1", "-o", path).want(0)
	points := writeFile(t, "p.csv", "x0,x1\n"+strings.Repeat("0,1\n", 18)+"5,5\n1,0\n0.2,0.4\n")
	for _, source := range [][]string{{path}, {model, "--box", "0:1,0:1"}} {
		info := cli(t, append([]string{"info", "--points", points, "--json"}, source...)...).want(0, "1 point lies outside the domain", "Lines: 20").object()
		if got := info["points"].(map[string]any); got["count"] != 21.0 || got["outside"] != 1.0 || got["cover90"] != 1.0 || got["cover99"] != 2.0 {
			t.Errorf("got %v", got)
		}
		cli(t, append([]string{"regions", "--points", points, "--limit", "1"}, source...)...).want(0, "19, or 90.5%", "90.5% of them are in those listed")
		one, picture := writeFile(t, "one.csv", "0.1,0.9\n"), filepath.Join(t.TempDir(), "p.svg")
		cli(t, append([]string{"plot", "--points", one, "--visited", "-o", picture}, source...)...).want(0, "with 1 region")
		if svg, _ := os.ReadFile(picture); !strings.Contains(string(svg), ">100%<") {
			t.Error("the map does not tell the region's share")
		}
	}
	for _, format := range []string{"text", "dot", "svg", "html"} {
		cli(t, "export", path, "--format", format, "--points", points).want(0, "90.5% of the points", "1 outside the domain")
		cli(t, "export", path, "--format", format, "--visited").want(2, "add --points")
	}
	cli(t, "export", path, "--json", "--points", points).want(0, `"recorded":21`, `"visits":19}`)
	cliWithInput(t, "0.1,0.9\n", "export", path, "--points", "-", "--visited").want(0, "... 1 leaf  # no point")
	cli(t, "export", path, "--format", "c", "--points", points).want(2, "does not apply")
	cli(t, "regions", path, "--visited").want(2, "add --points")
	for _, command := range []string{"info", "regions", "export"} {
		cli(t, command, path, "--points", writeFile(t, "bad.csv", "0,1\n0,nan\n")).want(2, "bad.csv:2")
	}
}

func TestTheReleasedSimplifiedFilePassesCheck(t *testing.T) {
	cli(t, "check", testkit.Root("tree", "testdata", "v2-simplified.eqt")).want(0, "at most 0.21")
}
