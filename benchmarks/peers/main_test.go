//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

// runWith runs a mode on one problem, with shell scripts in place of eqtree and Python.
func runWith(t *testing.T, mode, spec, eqtree, python string) (string, error) {
	t.Helper()
	folder := t.TempDir()
	example := func(name string) string { return testkit.Root("examples", "mountaincar", name) }
	for name, content := range map[string]string{
		"cases.json": fmt.Sprintf(`[{"name": "car", "args": [%q, "spec.inv"], "verdict": "holds"}]`, example("car.onnx")),
		"spec.inv":   spec,
		"eqtree":     "#!/bin/sh\n" + eqtree,
		"python":     "#!/bin/sh\n" + python,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	err := run(t.Context(), []string{
		mode, folder, "--eqtree", filepath.Join(folder, "eqtree"), "--python", filepath.Join(folder, "python"),
		"--nnenum", folder, "--runs", "1", "--peer-timeout", "nnenum=7s",
	}, &out)
	return out.String(), err
}

func requireAll(t *testing.T, out string, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err != nil || !strings.Contains(out, text) {
			t.Errorf("want %q, got %v and\n%s", text, err, out)
		}
	}
}

const box = "input a in [0, 1]\ninput b in [0, 2]\n"

func TestRegionsShowDifferencesTimeOutsAndFailures(t *testing.T) {
	out, err := runWith(t, "regions", box, `echo '{"leaves": 52}'`, `
grep -q '"box":\[\[0,1\],\[0,2\]\]' "$2" || exit 1
grep -q Affinitree "$2" && echo '{"cpu": 2, "regions": 50, "nodes": 99}' > "$3" && exit 0
grep -q nnenum "$2" && kill -ALRM $$
exit 1`)
	requireAll(t, out, err, "| car | 52 |", "| 2.00 | 50 (-2), 99 nodes |", "| > 7.00 |  | > ", "| failed |", "(1 row)")
}

func TestRegionsRefuseADomainThatPeersWouldNotGet(t *testing.T) {
	for _, spec := range []string{box + "assume a < b", "input a in [0, 1]\ninput b", "input a in {0, 1}\ninput b in [0, 1]"} {
		if _, err := runWith(t, "regions", spec, `echo '{"leaves": 1}'`, "exit 1"); err == nil || !strings.Contains(err.Error(), "only a box") {
			t.Errorf("%q: got %v", spec, err)
		}
	}
}

func TestVerifyCountsDisagreement(t *testing.T) {
	out, err := runWith(t, "verify", "", `echo '{"verdict": "violated"}'; exit 1`, `
grep -q nnenum "$2" && kill -ALRM $$
echo '{"cpu": 3, "verdict": "holds"}' > "$3"`)
	requireAll(t, out, err, "says violated", "| eqtree | 0 | 1 | 0 | 0 |", "| nnenum | 0 | 0 | 1 | 0 | > 7.00 |", "| Marabou | 1 | 0 | 0 | 0 | 3.00 |")
}

func TestGeometricMeanIsALowerBoundAfterATimeOut(t *testing.T) {
	var mean geometricMean
	mean.add(2, false)
	mean.add(800, true)
	if got := mean.String(); got != "> 40.0 (2 rows)" {
		t.Error(got)
	}
}

func TestEarlierRequiresTheSameTree(t *testing.T) {
	folder := t.TempDir()
	writer := func(tree string) string {
		path := filepath.Join(folder, tree)
		if err := os.WriteFile(path, []byte("#!/bin/sh\necho "+tree+` > "$4"; echo '{"leaves": 1234}'`), 0o777); err != nil {
			t.Fatal(err)
		}
		return path
	}
	var out strings.Builder
	compare := func(a, b string) error {
		return run(t.Context(), []string{"earlier", folder, "--only", "acrobot-*", "--against", writer(a), "--eqtree", writer(b)}, &out)
	}
	err := compare("oak", "oak")
	requireAll(t, out.String(), err, "| acrobot-prune | 1,234 leaves |", "| acrobot-merge |")
	if err := compare("oak", "elm"); err == nil || !strings.Contains(err.Error(), "different answers") {
		t.Errorf("got %v", err)
	}
}
