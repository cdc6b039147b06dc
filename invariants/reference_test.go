package invariants

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"eqtree/internal/testkit"
)

// An example whose fence gives the numbers of inputs and outputs starts a file. Any other continues it.
func TestTheExamplesOfTheReferenceParse(t *testing.T) {
	for _, name := range []string{"invariants.md", "loops.md"} {
		t.Run(name, func(t *testing.T) { parseExamples(t, testkit.Root("docs", name)) })
	}
}

func parseExamples(t *testing.T, path string) {
	page, err := os.ReadFile(path)
	examples := regexp.MustCompile("(?s)```inv([ 0-9]*)\r?\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(examples) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("limits.inv", nil, 0o666); err != nil {
		t.Fatal(err)
	}
	var options Options
	var text string
	for _, example := range examples {
		if n, _ := fmt.Sscan(example[1], &options.Inputs, &options.Outputs); n > 0 {
			text = ""
		}
		text += example[2]
		mustParse(t, options, text)
	}
}
