// Eqtree turns a ReLU network into an exactly equivalent decision tree, and
// verifies properties of it. Run `eqtree --help` for the commands.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"eqtree/internal/display"
	"eqtree/internal/fault"
)

const version = "0.1.0"

const (
	exitDone     = 0
	exitFailed   = 1
	exitBadInput = 2
	exitNoAnswer = 3
)

// A command returns one of these after it has printed its result, to set the
// exit code without a further message.
var (
	errFailed  = errors.New("an assert is violated or the check failed")
	errUnknown = errors.New("there is no answer")
)

func main() {
	// A closed pipe must come back as an error, so that unfinished files are removed.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run carries out a command line and returns its exit code.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	return runContext(ctx, args, stdin, stdout, stderr)
}

// runContext is run with the interrupt given as a context.
func runContext(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	in := newInvocation(ctx, stdin, stdout, stderr)
	defer in.close()
	return in.conclude(in.dispatch(args))
}

func (in *invocation) dispatch(args []string) error {
	if len(args) == 0 {
		printOverview(in.stderr)
		return errors.New("name a command")
	}
	switch name, rest := args[0], args[1:]; name {
	case "--version", "-V", "version":
		fmt.Fprintln(in.stdout, "eqtree", version)
		return nil
	case "--help", "-h", "help":
		if len(rest) == 0 || rest[0] == "help" || strings.HasPrefix(rest[0], "-") {
			printOverview(in.stdout)
			return nil
		} else if rest[0] == "invariants" {
			in.stdout.WriteString(invariantsHelp)
			return nil
		}
		return in.execute(rest[0], []string{"--help"})
	default:
		return in.execute(name, rest)
	}
}

func (in *invocation) execute(name string, args []string) (err error) {
	if in.command, err = findCommand(name); err != nil {
		return err
	}
	action := in.defineFlags()
	if err := in.flags.Parse(args); errors.Is(err, pflag.ErrHelp) {
		in.printHelp()
		return nil
	} else if err != nil {
		return in.explainFlagError(err)
	}
	in.args = in.flags.Args()
	if len(in.args) < in.command.minArgs {
		return in.usageError("an argument is missing")
	}
	if in.timeout > 0 {
		in.narrow(context.WithTimeout(in.ctx, in.timeout))
	}
	return action(in)
}

// conclude prints what is left to say about err, and returns the exit code.
func (in *invocation) conclude(err error) int {
	in.stderr.clearBar()
	code, message := exitDone, ""
	switch {
	case err == nil:
	case errors.Is(err, errFailed):
		code = exitFailed
	case errors.Is(err, errUnknown):
		code = exitNoAnswer
	case fault.IsNoAnswer(err):
		code, message = exitNoAnswer, in.describeStop(err)
		if in.json && !in.reported {
			_ = in.writeJSON(map[string]string{"error": message}) // the message goes to stderr too
		}
	default:
		code, message = exitBadInput, withLanguageHint(err)
	}
	if writeErr := in.stdout.Flush(); writeErr != nil {
		message = fmt.Sprintf("cannot write the result: %v", fault.WithoutPath(writeErr))
		if errors.Is(writeErr, syscall.EPIPE) {
			message = "" // the reader, such as head, has all that it wants
		} else if errors.Is(writeErr, context.Canceled) {
			message = in.describeStop(in.ctx.Err()) + "; the result is cut short, as its reader had stalled"
		}
		if code != exitFailed {
			code = exitNoAnswer
		}
	}
	if message != "" {
		fmt.Fprintln(in.stderr, "eqtree:", display.CleanLines(message))
	}
	return code
}

// describeStop puts the user's terms in place of the context package's.
func (in *invocation) describeStop(err error) string {
	return strings.NewReplacer(
		context.DeadlineExceeded.Error(), fmt.Sprintf("no answer within --timeout %v", in.timeout),
		context.Canceled.Error(), "interrupted",
		cmp.Or(context.Cause(in.ctx), context.Canceled).Error(), "interrupted", // it names the signal
	).Replace(err.Error())
}
