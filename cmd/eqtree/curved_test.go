package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryCommandTakesOrRefusesACurvedNetwork(t *testing.T) {
	const model, box, noTree = "../../network/modelfile/testdata/weights/hidden_tanh.pt", "--box=-1:1,-1:1", "a curved network has no exact tree"
	folder, built := t.TempDir(), filepath.Join(t.TempDir(), "car.eqt")
	out := filepath.Join(folder, "out")
	cli(t, "build", servedModel, "--box=0:0.1,0:0.01", "-o", built).want(0)
	tried := map[string]bool{"join": true} // it takes no model
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"info", model}, 0, "Tanh inside"},
		{[]string{"draft", model}, 0, "input x1"},
		{[]string{"eval", model, "--at", "0,0"}, 0, "y0,inside"},
		{[]string{"verify", model, box, "--assert", "y0 <= 100"}, 0, "holds"},
		{[]string{"reach", model, box}, 0, "y0"},
		{[]string{"simulate", model, box, writeFile(t, "loop.inv", "next x0 = y0"), "--steps", "1"}, 0, "run,step,time,x0"},
		{[]string{"diff", model, model, box}, 0, "proved to be the same"},
		{[]string{"plot", model, box, "--axes", "x0", "-o", built + ".svg"}, 0, "interpolated from 641 samples"},
		{[]string{"plot", model, box, "--axes", "x0", "-o", built + ".svg", "--json"}, 0, `"regions":null,"sampled":true,"samples":641`},
		{[]string{"plot", model, box, "-o", out + ".svg", "--compress", "best"}, 2, "builds no tree"},
		{[]string{"build", model, box, "-o", out}, 2, "has Tanh inside"},
		{[]string{"build", model, box, "-o", out}, 2, "`eqtree simplify` fits a small tree"},
		{[]string{"simplify", model, box, "--error", "0.5", "-o", built + ".small"}, 0, "not the network"},
		{[]string{"split", model, box, "--parts", "2", "-o", out}, 2, noTree},
		{[]string{"regions", model, box}, 2, noTree},
		{[]string{"bench", model, box}, 2, noTree},
		{[]string{"info", model, box, "--estimate"}, 2, noTree},
		{[]string{"eval", model, "--at", "0,0", "--explain"}, 0, "has no regions"},
		{[]string{"check", built, "--model", model}, 2, noTree},
		{[]string{"check", model}, 2, "tree"},
		{[]string{"export", model, "--format", "text"}, 2, "tree"},
		{[]string{"serve", model}, 0, ""},
	} {
		cli(t, c.args...).want(c.code, c.want)
		tried[c.args[0]] = true
	}
	for _, c := range listedCommands() {
		if !tried[c.name] {
			t.Errorf("%s was not tried", c.name)
		}
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("the refusals left %v, %v", left, err)
	}
}

func TestAnUnfinishedRangeIsStillEnclosed(t *testing.T) {
	args := []string{"reach", "../../examples/mountaincar/car.pt", "--activation", "tanh"} // on unbounded inputs
	cli(t, args...).want(3, "unfinished  y0 is proved to lie within [-")
	var report struct {
		Complete   bool
		Unfinished []struct {
			Min, Max struct{ Proved, Seen float64 }
		}
	}
	if err := json.Unmarshal([]byte(cli(t, append(args, "--json")...).stdout), &report); err != nil || report.Complete || len(report.Unfinished) != 1 {
		t.Fatalf("got %+v, %v", report, err)
	}
	if r := report.Unfinished[0]; !(r.Min.Proved < r.Min.Seen && r.Min.Seen < r.Max.Seen && r.Max.Seen < r.Max.Proved) {
		t.Errorf("the values seen are not within those proved: %+v", r)
	}
}

func TestAnEnclosureAsksForTheRangesThatItLacks(t *testing.T) {
	model, _, _ := hingeFiles(t)
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"var t\ninput a = cos(t)\ninput b = sin(t)":                                    "",
		"var t\ninput a = tanh(t)\ninput b = sigmoid(2*t)":                             "t\n",
		"var t in [0, 1]\nvar u in [0, 1]\ninput a in [0, 1]\ninput b = tanh(t*u + a)": "",
		"var t\nvar u in [0, 1]\ninput a in [0, 1]\ninput b = sin(t*u + a)":            "t\n",
	} {
		got := cli(t, "build", model, writeFile(t, "m.inv", text), "-o", "m.eqt").want(0, "enclosure").stderr
		if _, names, _ := strings.Cut(got, "give a range to "); names != want {
			t.Errorf("%s\ngives %s", text, got)
		}
		cli(t, "check", "m.eqt").want(0)
	}
}
