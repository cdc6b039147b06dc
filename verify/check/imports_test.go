package check_test

import (
	"go/build"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

// A fault that the checker shared with the builder or the bounds engine could hide itself.
func TestSharesNoSearchOrGeometry(t *testing.T) {
	allowed := []string{"verify/check", "invariants", "network", "internal/parallel", "internal/display", "internal/exact", "internal/fault", "internal/pattern", "internal/simplified", "internal/treefile"}
	seen := map[string]bool{}
	var visit func(path string)
	visit = func(path string) {
		if seen[path] {
			return
		}
		seen[path] = true
		if !slices.ContainsFunc(allowed, func(a string) bool { return path == a || strings.HasPrefix(path, a+"/internal/") }) && !strings.HasPrefix(path, "internal/checker/") {
			t.Errorf("the checker depends on %s", path)
		}
		pkg, err := build.ImportDir(testkit.Root(path), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Imports {
			if inside, found := strings.CutPrefix(name, "eqtree/"); found {
				visit(inside)
			}
		}
	}
	visit("verify/check")
	if !seen["internal/checker/propose"] || !seen["internal/checker/enclose"] {
		t.Error("the walk missed the checker's own packages")
	}
}
