//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"eqtree/internal/testkit"
)

// These commands never end by themselves, so a test hangs if one misses its stop.

// stopBothWays runs a command until its time-out, and again until an interrupt.
func stopBothWays(t *testing.T, stdin io.Reader, stdout io.Writer, args ...string) {
	t.Helper()
	const soon = 100 * time.Millisecond
	var stderr bytes.Buffer
	code := runContext(t.Context(), append(slices.Clone(args), "--timeout", soon.String()), stdin, stdout, &stderr)
	outcome{t, args, code, "", stderr.String()}.want(exitNoAnswer, "--timeout")

	ctx, interrupt := context.WithCancel(t.Context())
	defer time.AfterFunc(soon, interrupt).Stop()
	stderr.Reset()
	code = runContext(ctx, args, stdin, stdout, &stderr)
	outcome{t, args, code, "", stderr.String()}.want(exitNoAnswer, "interrupted")
}

// idlePipe returns the ends of a pipe that nobody else reads or writes.
func idlePipe(t *testing.T) (*io.PipeReader, *io.PipeWriter) {
	r, w := io.Pipe()
	t.Cleanup(func() { r.Close() })
	return r, w
}

// idleFile returns a named pipe that nobody has opened.
func idleFile(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := syscall.Mkfifo(path, 0o666); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { // this frees whatever still waits for it
		if file, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
			file.Close()
		}
	})
	return path
}

func TestAStopEndsTheWaitForAPipe(t *testing.T) {
	model, spec, tree := hingeFiles(t)
	out := filepath.Join(t.TempDir(), "out.png")
	var group sync.WaitGroup
	try := func(name string, stdout io.Writer, args ...string) {
		stdin, _ := idlePipe(t)
		group.Go(func() { t.Run(name+"/"+args[0], func(t *testing.T) { stopBothWays(t, stdin, stdout, args...) }) })
	}
	for _, args := range [][]string{
		{"build", "-o", out}, {"split", "--parts", "2", "-o", t.TempDir()}, {"eval", "--at", "0,0"}, {"info"},
		{"plot", "-o", out}, {"verify", "--assert", "true"}, {"reach"}, {"regions"}, {"bench"}, {"simulate", "--steps", "1"},
	} {
		try("model", io.Discard, slices.Concat(args, []string{idleFile(t, "model.onnx")})...)
		try("spec", io.Discard, slices.Concat(args, []string{model, idleFile(t, "spec.inv")})...)
	}
	try("spec", io.Discard, "check", tree, idleFile(t, "spec.inv"))
	try("model", io.Discard, "check", tree, "--model", idleFile(t, "model.onnx"))

	loop := writeFile(t, "loop.inv", "next a = a/2")
	try("points", io.Discard, "simulate", model, spec, loop, "--steps", "1", "--from", idleFile(t, "starts.csv"))
	try("points", io.Discard, "eval", tree, "-")
	try("points", io.Discard, "eval", tree, idleFile(t, "points.csv"))
	try("points", io.Discard, "plot", tree, "-o", out, "--points", "-")
	try("points", io.Discard, "plot", tree, "-o", out, "--points", idleFile(t, "points.csv"))

	for _, args := range [][]string{{"export", tree}, {"regions", model, spec}, {"eval", tree, "--at", "0,0"}, {"info", tree, "--json"}, {"simulate", tree, loop, "--steps", "9"}} {
		_, stalled := idlePipe(t)
		try("stdout", stalled, args...)
	}
	try("output", io.Discard, "export", tree, "-o", idleFile(t, "tree.json"))
	try("output", io.Discard, "build", model, spec, "-o", idleFile(t, "tree.eqt"))
	group.Wait()
	if files, _ := os.ReadDir(filepath.Dir(out)); len(files) > 0 {
		t.Errorf("stopped commands left %v", files)
	}
}

func TestVerifyIsUnknownWhenTimeRunsOutWhileLoading(t *testing.T) {
	result := filepath.Join(t.TempDir(), "result.txt")
	object := cli(t, "verify", verifyCar, idleFile(t, "query.vnnlib"), "--timeout", "1ms", "--json", "--result", result).want(3).object()
	if got := fmt.Sprintln(object["verdict"], object["error"], readWhole(t, result)); got != "unknown no answer within --timeout 1ms timeout\n\n" {
		t.Errorf("the verdict, the error and the result are %q", got)
	}
}

func TestAStopEndsALongSearch(t *testing.T) {
	model := saveWeights(t, testkit.Network(testkit.Rand(1), 16, 64, 64, 64, 1).Layers...)
	box := "--box=" + strings.Repeat("-1:1,", 15) + "-1:1"
	for _, args := range [][]string{
		{"build", "-o", filepath.Join(t.TempDir(), "out.eqt")}, {"reach"}, {"regions", "--format", "csv"},
	} {
		t.Run(args[0], func(t *testing.T) { stopBothWays(t, nil, io.Discard, append(args, model, box)...) })
	}
}

func TestAStopEndsALongRun(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	loop := writeFile(t, "loop.inv", "next a = sin(time)*same\nnext b = a\nassert eventually[2e9, 2e9] a < 3")
	for _, args := range [][]string{{"simulate", "--steps", "2000000000"}, {"reach", "--steps", "inf"}} {
		t.Run(args[0], func(t *testing.T) { stopBothWays(t, nil, io.Discard, append(args, model, spec, loop)...) })
	}
	cli(t, "verify", model, spec, loop, "--timeout", "100ms").want(exitNoAnswer, "unknown", "time ran out")
}

func TestAStopEndsALongExplanation(t *testing.T) {
	breakers := filepath.Join(testkit.Shared(t, "field"), "breakers")
	at := "--at=" + strings.Repeat("0.99,", 14) + strings.Repeat("0.5,", 10) + "1,1,1,1,1,1"
	args := []string{"eval", breakers + ".zip", breakers + ".inv", "--normalize", breakers + ".pkl", "--explain"}
	stopBothWays(t, nil, io.Discard, append(args, slices.Repeat([]string{at}, 1000)...)...)
}

func TestAStoppedCheckTellsHowFarItGot(t *testing.T) {
	_, _, tree := hingeFiles(t)
	cli(t, "check", tree, idleFile(t, "domain.inv"), "--timeout", "1s").want(exitNoAnswer, "got through about 0 regions, for a tree of 2 leaves")
}
