package draw_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// webTools holds the browser tests, and the library that they drive browsers with.
const webTools = "../../.ci/web-tools"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// findProgram returns the first of some programs that is on PATH, or skips the test.
func findProgram(t *testing.T, names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("skipped: needs %s on PATH", names[0])
	return ""
}

// TestPageInBrowsers writes the sample pages, and runs the browser tests on them.
// EQTREE_PAGE_TESTS, a regular expression, picks some of those by name.
func TestPageInBrowsers(t *testing.T) {
	node := findProgram(t, "node")
	if _, err := os.Stat(filepath.Join(webTools, "node_modules", "puppeteer-core")); err != nil {
		t.Skip("skipped: needs the packages that .ci/web installs")
	}
	must(os.ReadDir(filepath.Join(webTools, "browser"))) // so that go test's cache sees a change there
	pages := t.TempDir()
	writeSamplePages(t, pages)
	programs := map[string][]string{"chromium": {"chromium", "chromium-browser", "google-chrome"}, "firefox": {"firefox-esr", "firefox"}}
	for _, setup := range []string{
		"chromium-desktop-light", "chromium-phone-dark", "firefox-desktop-dark", "firefox-phone-light",
		"chromium-desktop-dark", "chromium-phone-light",
	} {
		t.Run(setup, func(t *testing.T) {
			browser, _, _ := strings.Cut(setup, "-")
			program := findProgram(t, programs[browser]...)
			t.Parallel()
			// No deadline: a killed node would leave its browser behind, and each of its waits has a limit.
			run := exec.Command(node, "--test-reporter=spec", "--test-name-pattern="+cmp.Or(os.Getenv("EQTREE_PAGE_TESTS"), "."),
				filepath.Join(webTools, "browser", "main.js"), setup, program, pages)
			report, err := run.CombinedOutput()
			if t.Logf("%s", report); err != nil {
				t.Error(err)
			}
		})
	}
}
