package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// An outcome is what one command line did.
type outcome struct {
	t              *testing.T
	args           []string
	code           int
	stdout, stderr string
}

func cli(t *testing.T, args ...string) outcome { return cliWithInput(t, "", args...) }

func cliWithInput(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := run(args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{t, args, code, stdout.String(), stderr.String()}
}

// want requires the exit code, and each text on stdout or stderr.
func (o outcome) want(code int, texts ...string) outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Fatalf("eqtree %q exited %d, want %d\n%s%s", o.args, o.code, code, o.stdout, o.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			o.t.Errorf("eqtree %q did not print %q\n%s%s", o.args, text, o.stdout, o.stderr)
		}
	}
	return o
}

// object requires stdout to be one JSON object.
func (o outcome) object() (object map[string]any) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &object); err != nil {
		o.t.Fatalf("eqtree %q printed no JSON object: %v\n%s", o.args, err, o.stdout)
	}
	return object
}

// writeFile puts a file in a new temporary folder, and returns its path.
func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	for _, c := range listedCommands() {
		cli(t, "--help").want(0, c.summary)
		help := cli(t, "help", c.name).want(0, "Usage:", "Examples:\n", "eqtree "+c.name)
		if flag := cli(t, c.name, "--help").want(0); flag.stdout != help.stdout {
			t.Errorf("%s --help differs from help %[1]s", c.name)
		}
	}
}

func TestUsageErrors(t *testing.T) {
	cli(t, "--version").want(0, "eqtree 0.1.0\n")
	cli(t).want(2, "Commands:")
	cli(t, "exprot").want(2, "did you mean `eqtree export`")
	cli(t, "help", "zzzzzz").want(2, "the commands are")
	cli(t, "--json", "export").want(2, "name a command before --json")
	cli(t, "export").want(2, "usage: eqtree export TREE")
	cli(t, "export", "a.eqt", "--fromat", "json").want(2, "did you mean --format")
	for _, bad := range []string{"0", "-1", "nan", "soon", ""} {
		cli(t, "export", "a.eqt", "--timeout", bad).want(2, "90s, 5m or plain seconds")
	}
}
