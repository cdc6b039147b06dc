package main

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

var (
	exampleSession = regexp.MustCompile("(?s)```console\n(.*?)```")
	examplePrompt  = regexp.MustCompile(`(?m)^\$ `)
	exampleWord    = regexp.MustCompile(`'[^']*'|\S+`)
	// These lines show one witness among many, and any other would be as true.
	exampleWitness = regexp.MustCompile(`^  (input|with|output|other|seen|values|min|max|start|step|fails for) `)
)

// examplePattern matches an output as a README shows it, where ... is any lines, or the rest of one.
func examplePattern(shown string) *regexp.Regexp {
	pattern := `\A`
	for line := range strings.Lines(shown) {
		switch label := exampleWitness.FindString(line); {
		case line == "...\n":
			pattern += `(.*\n)*`
		case label != "":
			pattern += label + `.*\n`
		case strings.HasSuffix(line, "...\n"):
			pattern += regexp.QuoteMeta(strings.TrimSuffix(line, "...\n")) + `.*\n`
		default:
			pattern += regexp.QuoteMeta(line)
		}
	}
	return regexp.MustCompile(pattern + `\z`)
}

func TestExamplesPrintWhatTheirReadmesShow(t *testing.T) {
	for page, name := range map[string]string{
		"examples/grid/README.md": "grid", "examples/mountaincar/README.md": "mountaincar", "examples/xor/README.md": "xor",
		"examples/pendulum/README.md": "pendulum", "docs/loops.md": "pendulum", "README.md": "tutorial", "docs/tutorial.md": "tutorial",
		"docs/build.md": "mountaincar", "docs/check.md": "mountaincar", "docs/regions.md": "mountaincar", "docs/verify.md": "mountaincar",
	} {
		t.Run(page, func(t *testing.T) {
			folder := t.TempDir()
			if err := os.CopyFS(folder, os.DirFS(testkit.Root("examples", name))); err != nil {
				t.Fatal(err)
			}
			readme, err := os.ReadFile(testkit.Root(page))
			t.Chdir(folder)
			sessions := exampleSession.FindAllStringSubmatch(string(readme), -1)
			if len(sessions) == 0 {
				t.Fatalf("no commands to run: %v", err)
			}
			for _, session := range sessions {
				exampleReplay(t, session[1])
			}
		})
	}
}

func exampleReplay(t *testing.T, session string) {
	var last outcome
	for _, step := range examplePrompt.Split(session, -1)[1:] {
		command, shown, _ := strings.Cut(step, "\n")
		printed := strconv.Itoa(last.code) + "\n"
		if command != "echo $?" {
			words := exampleWord.FindAllString(command, -1)
			for i, word := range words {
				words[i] = strings.Trim(word, "'")
			}
			last = cli(t, words[1:]...)
			if printed = last.stdout; last.code > exitFailed || strings.Contains(last.stderr, "warning") {
				t.Fatalf("%s exited %d: %s", command, last.code, last.stderr)
			}
		}
		if !examplePattern(shown).MatchString(printed) {
			t.Errorf("%s printed\n%s\nbut the README shows\n%s", command, printed, shown)
		}
	}
}

func TestGridControllerIsWhatItsScriptPrints(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip("skipped: needs python3")
	}
	for _, version := range []string{"controller", "retuned"} {
		printed, err := exec.CommandContext(t.Context(), python, testkit.Root("examples", "grid", "make_controller.py"), version).Output()
		if err != nil {
			t.Fatal(err)
		}
		if kept, err := os.ReadFile(testkit.Root("examples", "grid", version+".nnet")); err != nil || string(kept) != string(printed) {
			t.Errorf("%s.nnet differs from what make_controller.py prints (%v):\n%s", version, err, printed)
		}
	}
}

func TestReadmesQuoteTheirFiles(t *testing.T) {
	for page, names := range map[string][]string{
		"examples/grid/README.md":        {"grid/grid.inv", "grid/properties.inv", "grid/plant.inv"},
		"examples/mountaincar/README.md": {"mountaincar/loop.inv"},
		"examples/pendulum/README.md":    {"pendulum/pendulum.inv"},
		"docs/tutorial.md":               {"tutorial/car.inv", "tutorial/plant.inv"},
		"README.md":                      {"tutorial/car.inv"},
	} {
		readme, _ := os.ReadFile(testkit.Root(page))
		for _, name := range names {
			text, err := os.ReadFile(testkit.Root("examples", name))
			if _, rest, _ := strings.Cut(string(text), "\n"); err != nil || !strings.Contains(string(readme), rest) {
				t.Errorf("%s does not show %s (%v)", page, name, err)
			}
		}
	}
}
