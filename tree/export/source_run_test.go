package export_test

import (
	"bytes"
	"context"
	"fmt"
	"go/format"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/export"
)

// The drivers here read lines of a subject's number and a point. For each they
// print the domain (0 outside, 1 undecided, 2 inside), whether the tree answered,
// and the outputs or the action. One program serves all subjects, to compile once.

type codeTarget struct {
	name, program string
	// prepare writes and compiles the code in dir, and returns its command line.
	prepare func(t *testing.T, dir string, subjects []*codeSubject) []string
}

var codeTargets = []codeTarget{{"c", "cc", prepareC}, {"go", "go", prepareGo}, {"python", "python3", preparePython}}

func needProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("skipped: needs %s on PATH", name)
	}
}

func runProgram(t *testing.T, dir, stdin string, command ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.3000s%.3000s", command[0], err, stdout, &stderr)
	}
	return string(stdout)
}

func writeSource(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func sourceOf(t *testing.T, write func(context.Context, io.Writer, *tree.Tree, export.Options) error, built *tree.Tree, name string) string {
	t.Helper()
	var text strings.Builder
	if err := write(t.Context(), &text, built, export.Options{Name: name}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func prepareC(t *testing.T, dir string, subjects []*codeSubject) []string {
	command := []string{"cc", "-std=c99", "-O1", "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Werror", "-o", "driver", "main.c"}
	var includes, cases string
	for i, s := range subjects {
		name := fmt.Sprint("p", i)
		writeSource(t, dir, name+".c", sourceOf(t, export.C, s.tree, name))
		command = append(command, name+".c")
		includes += fmt.Sprintf("#define P%d_DECLARATIONS_ONLY\n#include \"p%[1]d.c\"\n", i)
		answer := fmt.Sprintf(`for (int j = 0; j < P%d_OUTPUTS; j++) printf(" %%.17g", r.outputs[j] == r.outputs[j] ? r.outputs[j] : NAN);`, i)
		if s.tree.Network().Final == network.Argmax {
			answer = `printf(" %d", r.action);`
		}
		cases += fmt.Sprintf("if (subject == %d) { p%[1]d_result r = p%[1]d_evaluate(x); printf(\"%%d %%d\", (int)r.domain, r.from_tree); %s }\n", i, answer)
	}
	writeSource(t, dir, "main.c", "#include <math.h>\n#include <stdio.h>\n"+includes+`
int main(void) {
    int subject;
    double x[100];
    while (scanf("%d", &subject) == 1) {
        for (int j = 0; getchar() == ' '; j++) if (scanf("%lf", &x[j]) != 1) return 1;
`+cases+"puts(\"\");\n}\nreturn 0;\n}\n")
	runProgram(t, dir, "", append(command, "-lm")...)
	return []string{filepath.Join(dir, "driver")}
}

func prepareGo(t *testing.T, dir string, subjects []*codeSubject) []string {
	var imports, cases string
	for i, s := range subjects {
		name := fmt.Sprint("p", i)
		source := sourceOf(t, export.Go, s.tree, name)
		if formatted, err := format.Source([]byte(source)); err != nil || string(formatted) != source {
			t.Errorf("%s: gofmt would change the code (%v)", s.name, err)
		}
		writeSource(t, dir, name+"/policy.go", source)
		imports += fmt.Sprintf("import \"driver/%s\"\n", name)
		answer := "Outputs"
		if s.tree.Network().Final == network.Argmax {
			answer = "Action"
		}
		cases += fmt.Sprintf("case \"%d\": r := p%[1]d.Evaluate([p%[1]d.Inputs]float64(x)); show(int(r.Domain), r.FromTree, r.%s)\n", i, answer)
	}
	writeSource(t, dir, "go.mod", "module driver\n\ngo 1.20\n")
	writeSource(t, dir, "main.go", "package main\n"+imports+`import ("bufio"; "fmt"; "os"; "strconv"; "strings")
var out = bufio.NewWriter(os.Stdout)
func show(domain int, fromTree bool, answer any) {
	fmt.Fprintln(out, domain, map[bool]int{true: 1}[fromTree], strings.Trim(fmt.Sprint(answer), "[]"))
}
func main() {
	defer out.Flush()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fields := strings.Fields(lines.Text())
		x := make([]float64, len(fields)-1)
		for i := range x { x[i], _ = strconv.ParseFloat(fields[i+1], 64) }
		switch fields[0] {
`+cases+"}}}\n")
	runProgram(t, dir, "", "go", "vet", "./...")
	runProgram(t, dir, "", "go", "build", "-buildvcs=false", "-o", "driver.exe")
	return []string{filepath.Join(dir, "driver.exe")}
}

func preparePython(t *testing.T, dir string, subjects []*codeSubject) []string {
	for i, s := range subjects {
		writeSource(t, dir, fmt.Sprintf("p%d.py", i), sourceOf(t, export.Python, s.tree, ""))
	}
	for _, linter := range [][]string{{"ruff", "check", "--isolated", "."}, {"mypy", "--strict", "."}} {
		t.Run(linter[0], func(t *testing.T) {
			needProgram(t, linter[0])
			runProgram(t, dir, "", linter...)
		})
	}
	return []string{"python3", "-W", "error", "-c", `
import importlib, sys
for line in sys.stdin:
    subject, *x = line.split()
    answer, domain, from_tree = importlib.import_module("p" + subject).evaluate(map(float, x))
    print(domain.value, int(from_tree), *(answer if isinstance(answer, tuple) else [answer]))
`}
}

// A codeReply is what generated code said about a point.
type codeReply struct {
	domain   int
	fromTree bool
	answer   []float64
}

// replies returns the code's reply to each point of each subject.
func (target codeTarget) replies(t *testing.T, subjects []*codeSubject) [][]codeReply {
	needProgram(t, target.program)
	dir := t.TempDir()
	var input strings.Builder
	for i, s := range subjects {
		for _, x := range s.points {
			fmt.Fprintln(&input, i, strings.Trim(fmt.Sprint(x), "[]"))
		}
	}
	lines := strings.Split(runProgram(t, dir, input.String(), target.prepare(t, dir, subjects)...), "\n")
	replies := make([][]codeReply, len(subjects))
	for i, s := range subjects {
		for _, line := range lines[:len(s.points)] {
			var numbers []float64
			for field := range strings.FieldsSeq(line) {
				v, err := strconv.ParseFloat(field, 64)
				if err != nil {
					t.Fatal(err)
				}
				numbers = append(numbers, v)
			}
			replies[i] = append(replies[i], codeReply{int(numbers[0]), numbers[1] == 1, numbers[2:]})
		}
		lines = lines[len(s.points):]
	}
	return replies
}
