package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

func TestExportCodeByEndingAndName(t *testing.T) {
	dir := t.TempDir()
	built := filepath.Join(dir, "car.eqt")
	cli(t, "build", testkit.Root("examples", "mountaincar", "car.pt"), testkit.Root("examples", "mountaincar", "car.inv"), "-o", built).want(0)
	for name, want := range map[string]string{
		"a.c": "POLICY_OUTPUT_FORCE", "a.go": "\npackage policy\n", "a.py": "INPUT_VELOCITY: Final = 1", "a.smt2": "(define-fun raw.force ",
	} {
		cli(t, "export", built, "-o", filepath.Join(dir, name)).want(0)
		if text, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q (%v)", name, want, err)
		}
	}
	cli(t, "export", built, "--format", "c", "--name", "car").want(0, "car_result car_evaluate(")
	cli(t, "export", built, "--format", "go", "--name", "func").want(2, `"func" cannot name the code`)
	cli(t, "export", built, "--format", "python", "--name", "car").want(2, "--name does not apply")
}
