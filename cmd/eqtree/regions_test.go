package main

import (
	"encoding/csv"
	"fmt"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

func regionsOfCar(t *testing.T, args ...string) outcome {
	car := testkit.Root("examples", "mountaincar", "car")
	return cli(t, append([]string{"regions", car + ".onnx", car + ".inv"}, args...)...)
}

func TestRegionsAreTheSameOnAnyNumberOfWorkers(t *testing.T) {
	one := regionsOfCar(t, "--format", "csv", "--workers", "1").want(0).stdout
	if many := regionsOfCar(t, "--format", "csv", "--workers", "5").want(0).stdout; many != one || strings.Count(one, "\n") != 53 {
		t.Errorf("want a header and 52 equal rows, got\n%s\nand\n%s", one, many)
	}
	if first := regionsOfCar(t, "--format", "csv", "--limit", "3").want(0).stdout; !strings.HasPrefix(one, first) || strings.Count(first, "\n") != 4 {
		t.Errorf("--limit 3 printed\n%s", first)
	}
}

func TestRegionsCSVHoldsPointsForEval(t *testing.T) {
	car := testkit.Root("examples", "mountaincar", "car")
	line := []string{"--assume", "position == 10 * velocity"}
	table := regionsOfCar(t, append(line, "--format", "csv")...).want(0).stdout
	answers := cliWithInput(t, table, append([]string{"eval", car + ".onnx", car + ".inv", "-"}, line...)...).want(0).stdout
	if rows := strings.Count(table, "\n") - 1; rows < 2 || strings.Count(answers, ",1\n") != rows {
		t.Errorf("not all of %d points are inside:\n%s", rows, answers)
	}
}

func TestRegionsOfATree(t *testing.T) {
	xor, built := testkit.Root("examples", "xor"), filepath.Join(t.TempDir(), "xor.eqt")
	cli(t, "build", filepath.Join(xor, "xor.onnx"), filepath.Join(xor, "bits.inv"), "--strategy", "none", "-o", built).want(0)
	cli(t, "regions", built, "--assume", "a <= b").want(0, "leaf 3      path ET\n", "2 of 4 leaves", "unreachable 2 leaves: 1-2\n")
	object := cli(t, "regions", built, "--json").want(0).object()
	if got := fmt.Sprint(object["listed"], object["leaves"], object["unreachable"], object["complete"]); got != "3 4 [map[first:1 last:1]] true" {
		t.Errorf("listed, leaves, unreachable and complete are %s", got)
	}
	rows, err := csv.NewReader(strings.NewReader(cli(t, "regions", built, "--format", "csv").want(0).stdout)).ReadAll()
	if err != nil || len(rows) != 5 || !slices.Equal(rows[1][:4], []string{"1", "0", "TT", ""}) || !slices.Equal(rows[2][:5], []string{"2", "1", "TE", "a > b", "xor = a - b"}) {
		t.Errorf("rows %q, error %v", rows, err)
	}
}

func TestRegionsJSON(t *testing.T) {
	xor := testkit.Root("examples", "xor", "xor.onnx")
	object := cli(t, "regions", xor, "--assume", "3 * x0 == 1", "--where", "x1 < 0", "--format", "json", "--limit", "1").want(0).object()
	region := object["regions"].([]any)[0].(map[string]any)
	for field, want := range map[string]string{
		"rules": "b:0 text:x0 > x1 then:true w:[1 -1]", "formula": "w:[[1 -1]]", "ranges": "[[0 <nil>]]", "point": "[1/3 ",
		"bounds": "[<nil> 0.333333334]", "inner": "[[1/3 1/3] [<nil> 0.33333333", "where": "holds:somewhere",
	} {
		if got := fmt.Sprint(region[field]); !strings.Contains(got, want) {
			t.Errorf("%s is %s, want %s", field, got, want)
		}
	}
	if object["complete"] != false {
		t.Error("a list that --limit ended is called complete")
	}
	if object := regionsOfCar(t, "--where", "force > 9", "--json").want(0).object(); fmt.Sprint(object["regions"], object["complete"]) != "[] true" {
		t.Errorf("an empty list is %v", object)
	}
	if object := regionsOfCar(t, "--timeout", "1ns", "--json").want(3, "--timeout").object(); object["complete"] == true || object["error"] == nil {
		t.Errorf("a list that timed out is %v", object)
	}
}

func TestRegionsRefuseBadInputBeforePrinting(t *testing.T) {
	for want, args := range map[string][]string{
		"velocity":         {"--where", "velocty > 0"},
		"--where is empty": {"--where", " "},
		"given twice":      {"--where", "true", "--where", "true"},
		"at least 1":       {"--limit", "0"},
		"from 1 to 17":     {"--digits", "99"},
		"choose text":      {"--format", "xml"},
		"drop one":         {"--format", "csv", "--json"},
		"position > 1":     {"--assume", "position > 1", "--format", "csv"},
		"force > 9":        {"--assume", "force > 9", "--format", "csv"},
	} {
		if o := regionsOfCar(t, args...).want(2, want); o.stdout != "" {
			t.Errorf("%q printed %s", args, o.stdout)
		}
	}
}

func TestRegionsNumbersAreExact(t *testing.T) {
	for _, text := range []string{"0", "-10", "0.001", "1/3", "-1.25e-9", "1e-300", "-12e8", "10.000000001", "1/300000000"} {
		r, _ := new(big.Rat).SetString(text)
		if got := regionsNumber(r, ""); got != text {
			t.Errorf("%s is written as %s", text, got)
		}
	}
}
