package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"eqtree/network"
	"eqtree/tree/export"
)

// Each driver takes the file of points, the number of answers to print, and the
// seconds. It prints a line per contender: a name, nanoseconds per point and the
// answers, between tabs.
//
//go:embed drivers
var drivers embed.FS

// timePrograms times the contenders that run in a process of their own.
func (w *workload) timePrograms(ctx context.Context) (trees, networks []timing, err error) {
	if err := w.writeFiles(ctx); err != nil {
		return nil, nil, err
	}
	argmax := w.tree.Network().Final == network.Argmax
	trees, err = w.timeProgram(ctx, []string{"go", "build", "-buildvcs=false", "-o", "go.exe", "main.go", "policy.go", "answer.go"}, "./go.exe")
	if err != nil {
		return nil, nil, err
	}
	inC, err := w.timeProgram(ctx, []string{"cc", "-O2", fmt.Sprintf("-DANSWER=%s", map[bool]string{true: "action", false: "outputs[0]"}[argmax]),
		"-o", "c.exe", "main.c", "policy.c", "-lm"}, "./c.exe")
	if err != nil {
		fmt.Fprintln(os.Stderr, "skipped the generated C:", err)
	}
	model, _ := filepath.Abs(w.modelPath)
	python := w.python
	if filepath.Base(python) != python {
		python, _ = filepath.Abs(python)
	}
	networks, err = w.timeProgram(ctx, nil, python, "runtime.py", model, strconv.Itoa(w.tree.Network().Inputs()), strconv.FormatBool(argmax))
	if err != nil {
		fmt.Fprintln(os.Stderr, "skipped ONNX Runtime:", err)
	}
	return append(trees, inC...), networks, ctx.Err()
}

func (w *workload) writeFiles(ctx context.Context) error {
	var inGo, inC bytes.Buffer
	if err := export.Go(ctx, &inGo, w.tree, export.Options{}); err != nil {
		return err
	}
	if err := export.C(ctx, &inC, w.tree, export.Options{}); err != nil {
		return err
	}
	points, err := binary.Append(nil, binary.NativeEndian, w.points)
	if err != nil {
		return err
	}
	answer := "r.Outputs[0]"
	if w.tree.Network().Final == network.Argmax {
		answer = "float64(r.Action)"
	}
	files := map[string][]byte{
		"points": points, "policy.c": inC.Bytes(),
		"policy.go": bytes.Replace(inGo.Bytes(), []byte("\npackage policy\n"), []byte("\npackage main\n"), 1),
		"answer.go": []byte("package main\nfunc answer(r Result) float64 { return " + answer + " }\n"),
	}
	for _, name := range []string{"main.go.txt", "main.c", "runtime.py"} {
		if files[strings.TrimSuffix(name, ".txt")], err = fs.ReadFile(drivers, "drivers/"+name); err != nil {
			return err
		}
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(w.dir, name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (w *workload) timeProgram(ctx context.Context, compile []string, command ...string) (timings []timing, err error) {
	if compile != nil {
		if _, err := w.output(ctx, compile); err != nil {
			return nil, err
		}
	}
	text, err := w.output(ctx, append(command, "points", strconv.Itoa(checked), fmt.Sprint(w.seconds)))
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		numbers := make([]float64, max(len(fields)-1, 1))
		for i, field := range fields[1:] {
			if numbers[i], err = strconv.ParseFloat(field, 64); err != nil {
				return nil, err
			}
		}
		timings = append(timings, timing{fields[0], numbers[0], numbers[1:]})
	}
	return timings, nil
}

func (w *workload) output(ctx context.Context, command []string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = w.dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(stdout), nil
}
