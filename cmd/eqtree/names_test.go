package main

import (
	"path/filepath"
	"strings"
	"testing"
)

const hingeNames = "input left\ninput right \"the right\"\noutput over, kept\naction stop, drive\n"

// unnamedTree returns the hinge's model, and its tree of actions on a box.
func unnamedTree(t *testing.T) (model, tree string) {
	t.Helper()
	model, _, _ = hingeFiles(t)
	tree = filepath.Join(t.TempDir(), "plain.eqt")
	cli(t, "build", model, "--box", "-2:2,-2:2", "--assume", "x0 + x1 <= 3", "--final", "argmax", "-o", tree).want(0)
	return model, tree
}

func TestExportWithNamesEqualsThatOfATreeBuiltWithThem(t *testing.T) {
	model, tree := unnamedTree(t)
	names := writeFile(t, "names.inv", hingeNames)
	other := writeFile(t, "other.inv", "input v[2]\noutput p, q\naction wait, move\n")
	built := func(spec string) string {
		path := filepath.Join(t.TempDir(), "plain.eqt")
		cli(t, "build", model, spec, "--box", "-2:2,-2:2", "--assume", "x0 + x1 <= 3", "--final", "argmax", "-o", path).want(0)
		return path
	}
	named, vector := built(names), built(other)
	for _, format := range []string{"text", "c", "go", "python", "smt2", "dot", "svg", "html"} {
		if got := cli(t, "export", tree, names, "-f", format).wantStdout(cli(t, "export", named, "-f", format).stdout); strings.Contains(got.stderr, "note:") {
			t.Errorf("names alone gave a message: %s", got.stderr)
		}
	}
	cli(t, "export", tree, names, "--json").want(0, `"inputs":["left","right"]`, `"actions":["stop","drive"]`)
	cli(t, "export", vector, writeFile(t, "w.inv", "input w[2]\n")).want(0, "assume w[0] + w[1] <= 3", "v[0] to w[0]")
	cli(t, "export", named, other).want(0, "assume v[0] + v[1] <= 3", "action = move", "renames", "left to v[0]", "stop to wait")
	cli(t, "export", vector, names).want(2, "give that vector one new name")
	cli(t, "export", named, writeFile(t, "swapped.inv", "input right\ninput left\n")).want(2, "already names")
	cli(t, "export", named, writeFile(t, "swapped.inv", "action drive, stop\n")).want(2, "must agree")
	cli(t, "export", tree, names, other).want(2, "must agree")
	cli(t, "export", tree, "tree.svg").want(2, "-o names the output")
}

func TestExportKeepsTheDomainOfTheTree(t *testing.T) {
	_, tree := unnamedTree(t)
	const own = "input a in [-2, 2]"
	cli(t, "export", tree, writeFile(t, "wide.inv", "input a in [-5, 5]\ninput b\n")).want(0, own, "covers only part of the given domain")
	cli(t, "export", tree, writeFile(t, "narrow.inv", "input a in [0, 1]\ninput b\nassert y0 < 9\n")).
		want(0, own, "not its domain or asserts.")
}

func TestRenamingKeepsTheMeaningOfTheDomain(t *testing.T) {
	model, _ := unnamedTree(t)
	tree := filepath.Join(t.TempDir(), "defined.eqt")
	cli(t, "build", model, writeFile(t, "old.inv", "input a in [-2, 2]\ninput b = 2*a\naction no, yes\nassume action == no or a > 1\n"), "-o", tree).want(0)
	cli(t, "export", tree, writeFile(t, "new.inv", "input c\ninput d\naction off, on\n")).want(0, "input d = 2 * c", "assume action == off or c > 1")
	cli(t, "export", tree, writeFile(t, "new.inv", "input v[2]\n")).want(0, "v[1] == 2 * v[0]")
}

func TestASpecNamesATreeInEveryCommand(t *testing.T) {
	model, tree := unnamedTree(t)
	names := writeFile(t, "names.inv", hingeNames)
	for _, line := range []string{
		"eval --at 1,1 --explain", "regions", "reach", "info", "verify --assert action==stop",
		"plot -o " + filepath.Join(t.TempDir(), "map.svg"), "diff " + model,
	} {
		words := strings.Fields(line)
		got := cli(t, append(append([]string{words[0], tree}, words[1:]...), names)...)
		if got.want(map[string]int{"verify": 1}[words[0]], "left in [-2, 2]"); strings.Contains(got.stdout, "x0") {
			t.Errorf("%s has lost the names:\n%s", line, got.stdout)
		}
	}
	// In check, a SPEC is the whole domain, so one without ranges asks about all inputs.
	cli(t, "check", tree, writeFile(t, "all.inv", "input a\ninput b\n")).want(0, "all inputs, unbounded", "built for   a in [-2, 2]")
}

func TestBoxByName(t *testing.T) {
	model, tree := unnamedTree(t)
	names, vector := writeFile(t, "names.inv", hingeNames), writeFile(t, "v.inv", "input v[2]\n")
	cli(t, "reach", model, names, "--box", "right=-1:1").want(0, "left unbounded, right in [-1, 1]")
	cli(t, "reach", model, names, "--box", "right=-1:1", "--box", "x0 = 0:inf").want(0, "left in [0, inf), right in [-1, 1]")
	cli(t, "reach", model, vector, "--box", "v=-1:1").want(0, "v[0..1] in [-1, 1]")
	cli(t, "reach", model, vector, "--box", "v[1]=-1:1,v[0]=2:3").want(0, "v[0] in [2, 3], v[1] in [-1, 1]")
	cli(t, "reach", tree, "--box", "x1=0:1").want(0, "x0 in [-2, 2], x1 in [0, 1]")
	cli(t, "check", tree, "--box", "x1=0:1").want(0, "domain      x0 in [-2, 2], x1 in [0, 1], assuming")
	cli(t, "check", tree, "--box", "x1=0:3,x0=0:1").want(0, "domain      x0 in [0, 1], x1 in [0, 3]\n")
	for box, message := range map[string]string{
		"rihgt=0:1": `did you mean "right"`, "right=0:1,x1=0:2": "right is given two ranges", "right=0:1,0:1": "some have none",
		"0:1": "as in left=LO:HI", "over=0:1": "not an input", "right=1": `expected ":"`, "right=1:0": "empty", "2=0:1": "not an input",
	} {
		cli(t, "reach", model, names, "--box", box).want(2, message)
	}
	cli(t, "reach", model, "--box", "0:1,0:1", "--box", "x0=0:1").want(2, "some have none")
	cli(t, "reach", model, "--box", "0:1", "--box", "0:2").want(2, "give it once")
}

func TestFloat32BoundsAreShortForPeopleAndExactForMachines(t *testing.T) {
	model, _ := unnamedTree(t)
	const lower, upper = "-1.2000000476837158", "0.699999988079071"
	tree := filepath.Join(t.TempDir(), "single.eqt")
	cli(t, "build", model, "--box", lower+":"+upper+",0:1", "-o", tree).want(0, "x0 in [-1.2, 0.6999999]")
	for _, command := range []string{"info", "export"} {
		cli(t, command, tree).want(0, "input x0 in [-1.2, 0.6999999]", "rounded inward")
		cli(t, command, tree, "--json").want(0, "input x0 in ["+lower+", "+upper+"]")
	}
	cli(t, "regions", tree).want(0, "bounds    x0 in [-1.2, 0.6999999]", "as shown")
	cli(t, "verify", tree, "--assert", "x0 >= -1.2").want(1, "in full, x0 in ["+lower+", "+upper+"]")
	if got := cli(t, "verify", tree, "--assert", "x0 >= -1.3").want(0); strings.Contains(got.stdout, lower) {
		t.Errorf("a proof needs no long bound:\n%s", got.stdout)
	}
	cli(t, "export", tree, "-f", "c").want(0, "input x0 in ["+lower+", "+upper+"]")
	cli(t, "eval", tree, "--at", lower+",0", "--json").want(0, `"inside":true`)
	cli(t, "eval", tree, "--at", "0.7,0").want(0, "outside the domain", "0.6999999]")
}

func TestJSONHasTheNames(t *testing.T) {
	model, tree := unnamedTree(t)
	names := writeFile(t, "names.inv", hingeNames)
	loop := writeFile(t, "loop.inv", "init left == 0 and right == 0\nnext left = left/2\nnext right = right/2\n")
	for _, line := range []string{"verify --assert action==stop", "reach", "reach --steps 2 " + loop, "diff " + model, "check", "regions", "simulate --steps 1 " + loop} {
		words := strings.Fields(line)
		cli(t, append(append([]string{words[0], tree}, words[1:]...), names, "--json")...).
			want(map[string]int{"verify": 1}[words[0]], `"names":{"inputs":["left","right"],"outputs":["over","kept"],"actions":["stop","drive"]}`)
	}
}

func TestScoresTakeTheNamesOfTheirActions(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	actions := writeFile(t, "actions.inv", "action stay, go")
	for want, source := range map[string][]string{"output    stay = ": {actions}, "output    excess = ": {spec, actions}, "output    y0 = ": {"--final=argmax"}} {
		cli(t, append([]string{"verify", model, "--box=0:1,0:1", "--assert", "action == 0"}, source...)...).want(1, want)
	}
}

func TestInfoAccountsForTheLayersOfAClip(t *testing.T) {
	model, _, _ := hingeFiles(t)
	cli(t, "info", model, "--final", "clip:-1:1").want(0, "count as layers")
	if got := cli(t, "info", model).want(0).stdout; strings.Contains(got, "count as layers") {
		t.Errorf("without a clip, it prints\n%s", got)
	}
}
