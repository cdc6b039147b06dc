package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/atomicfile"
	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/invariants"
)

// An invocation is one run of one command.
type invocation struct {
	// ctx ends on an interrupt, on --timeout, and when stdout fails.
	ctx   context.Context
	args  []string // the arguments that are not flags
	stdin io.Reader
	// stdout is flushed at the end. Its errors are sticky and reported then, so
	// a command need not check each write.
	stdout *bufio.Writer
	stderr *console
	// hurry stops stdout and stderr from waiting for a reader that has stalled.
	hurry     context.CancelFunc
	rawStdout io.Writer // which always waits
	// stdoutIsTerminal tells a command that streams that a progress bar would mix with its results.
	stdoutIsTerminal bool

	json    bool
	workers int
	timeout time.Duration
	options eqtree.Options // only the fields that are flags

	command  *command
	flags    *pflag.FlagSet
	sections []*pflag.FlagSet // the same flags, as the help groups them

	files      []inputFile
	assumed    []string
	named      *invariants.Spec  // whose names the result uses
	enclosed   []string          // the assumptions that an enclosure stands in for
	simplified *describe.Summary // of the first simplified tree that was read
	reported   bool              // a JSON object has begun on stdout
	cleanups   []func()
}

func newInvocation(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) *invocation {
	in := &invocation{stdin: stdin, rawStdout: stdout, stderr: newConsole(stderr), stdoutIsTerminal: isTerminal(stdout)}
	patience, hurry := context.WithCancel(ctx)
	ctx, cancel := context.WithCancel(ctx)
	in.hurry = hurry
	in.narrow(ctx, cancel)
	in.stdout = bufio.NewWriterSize(cancellingWriter{stream.NewWriter(patience, stdout), cancel}, 1<<16)
	in.stderr.out = stream.NewWriter(patience, stderr)
	return in
}

// narrow replaces the command's context by one that may end sooner.
func (in *invocation) narrow(ctx context.Context, cancel context.CancelFunc) {
	in.ctx = ctx
	in.onClose(cancel)
	context.AfterFunc(ctx, in.hurry)
}

// onClose has f run when the command is over.
func (in *invocation) onClose(f func()) { in.cleanups = append(in.cleanups, f) }

func (in *invocation) close() {
	for _, f := range slices.Backward(in.cleanups) {
		f()
	}
}

// warn prints a warning on stderr. What was assumed is printed once, and kept for the JSON.
func (in *invocation) warn(message string) {
	switch note, assumed := strings.CutPrefix(message, notation.Assumed); {
	case strings.HasPrefix(message, notation.Note):
		fmt.Fprintln(in.stderr, display.Clean(message))
	case !assumed:
		fmt.Fprintln(in.stderr, "warning:", display.CleanLines(message))
	case !slices.Contains(in.assumed, note):
		in.assumed = append(in.assumed, note)
		fmt.Fprintln(in.stderr, display.Clean(message))
	}
}

// field prints one line of a summary, or several under one label.
func (in *invocation) field(label string, lines ...string) {
	for _, line := range lines {
		fmt.Fprintf(in.stdout, "%-11s %s\n", label, display.Clean(line))
		label = ""
	}
}

// checkOutput refuses a path that cannot be written or is one of the inputs
// read so far. A long command calls it before it starts.
func (in *invocation) checkOutput(path string) error {
	if path == "" {
		return in.usageError("the name of the output file is empty")
	}
	var inputs []string
	for _, file := range in.files {
		inputs = append(inputs, file.Path)
	}
	if err := atomicfile.CheckApart(path, inputs); err != nil {
		return err
	}
	return atomicfile.CheckTarget(path)
}

// writeOutput writes a file whole or not at all; "-" means stdout.
func (in *invocation) writeOutput(path string, fill func(io.Writer) error) error {
	if path == "-" {
		return fill(in.stdout)
	}
	if err := in.checkOutput(path); err != nil {
		return err
	}
	return atomicfile.Write(in.ctx, path, fill)
}

// A cancellingWriter stops the command once its results can no longer be delivered.
type cancellingWriter struct {
	out    io.Writer
	cancel context.CancelFunc
}

func (w cancellingWriter) Write(data []byte) (int, error) {
	n, err := w.out.Write(data)
	if err != nil {
		w.cancel()
	}
	return n, fault.NoAnswer(err)
}
