package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// plotModel is y0 = relu(x0 - x1) + relu(x2) and y1 = -y0, on a cube.
const plotModel = "2,3,2,3,\n3,2,2,\n0,\n-1,-1,-1,\n1,1,1,\n0,0,0,0,\n1,1,1,1,\n1,-1,0,\n0,0,1,\n0,\n0,\n1,1,\n-1,-1,\n0,\n0,\n"

func plotSource(t *testing.T) []string {
	return []string{writeFile(t, "m.nnet", plotModel), writeFile(t, "m.inv", "input a in [-1, 1]\ninput b in [-1, 1]\ninput gap in [-1, 1]")}
}

func plotWritten(t *testing.T, path, start string) {
	t.Helper()
	if data, err := os.ReadFile(path); err != nil || !strings.HasPrefix(string(data), start) {
		t.Errorf("%s does not start with %q: %v", path, start, err)
	}
}

func TestPlotDrawsASlice(t *testing.T) {
	source, folder := plotSource(t), t.TempDir()
	png, svg := filepath.Join(folder, "p.PNG"), filepath.Join(folder, "p.svg")
	recorded := writeFile(t, "run.csv", "gap,b,a\n0,0,0.5\n0,0,7\n")
	cli(t, "plot", source[0], source[1], "-o", png, "--points", recorded).want(0, "2 regions", "gap = 0", "1 of the 2 points")
	plotWritten(t, png, "\x89PNG")
	result := cli(t, "plot", source[0], source[1], "-o", svg, "--axes", "gap,x0", "--fix", "b=0.25", "--of", "y1", "--surface", "--view", "-40,20", "--json").want(0).object()
	if result["regions"] != 4.0 || result["fixed"].(map[string]any)["b"] != 0.25 || result["axes"].([]any)[0].(map[string]any)["name"] != "gap" {
		t.Errorf("got %v", result)
	}
	plotWritten(t, svg, "<?xml")
}

func TestPlotExplainsMistakes(t *testing.T) {
	source, output := plotSource(t), filepath.Join(t.TempDir(), "p.png")
	for want, flags := range map[string][]string{
		"end the name":        {"-o", output + ".jpg"},
		"did you mean gap":    {"--axes", "gpa"},
		"two different":       {"--axes", "a,x0"},
		"choose from y0, y1":  {"--of", "torque"},
		"add --surface":       {"--view", "10,10"},
		"between 0 and 90":    {"--surface", "--view", "10,100"},
		"cannot read":         {"--points", output + ".csv"},
		"shows the action":    {"--final", "argmax", "--of", "y0"},
		"a > 2":               {"--assume", "a > 2"},
		"--assume:1":          {"--assume", "y0 > 2.5"},
		"plot needs -o FILE,": {"-o", ""},
	} {
		cli(t, append([]string{"plot", source[0], source[1], "-o", output}, flags...)...).want(2, want)
	}
	if _, err := os.Stat(output); err == nil {
		t.Error("a failed plot left a file")
	}
}

func TestExportWritesPictures(t *testing.T) {
	source, folder := plotSource(t), t.TempDir()
	built := filepath.Join(folder, "m.eqt")
	cli(t, "build", source[0], source[1], "-o", built).want(0)
	for name, start := range map[string]string{"t.html": "<!doctype html>", "t.svg": "<svg", "t.gv": "digraph", "t.pdf": "%PDF", "t.png": "\x89PNG"} {
		cli(t, "export", built, "-o", filepath.Join(folder, name)).want(0)
		plotWritten(t, filepath.Join(folder, name), start)
	}
	cli(t, "export", built, "--format", "dot", "--max-depth", "1").want(0, "a > b", "2 leaves")
	cli(t, "plot", built, "-o", filepath.Join(folder, "p.svg"), "--compress", "best").want(2, "is a tree already")
}
