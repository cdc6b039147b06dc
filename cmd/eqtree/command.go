package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"eqtree/internal/display"
)

// A command is one verb of the command line. Each has its own file, whose init
// function registers it.
type command struct {
	name     string
	usage    string // what follows the name, such as "SOURCE [SPEC...]"
	summary  string // one short line for the overview
	details  string // a paragraph for the command's help
	examples []string
	minArgs  int
	hidden   bool // left out of the overview
	groups   flagGroups
	// setup defines the command's own flags, and returns what to do once they
	// are parsed.
	setup func(flags *pflag.FlagSet) func(in *invocation) error
}

var commands []*command

func register(c *command) { commands = append(commands, c) }

// listedCommands returns the visible commands in the order of a usual workflow.
func listedCommands() []*command {
	order := []string{"draft", "build", "simplify", "eval", "info", "export", "plot", "verify", "reach", "simulate", "diff", "regions", "check", "bench", "split", "join"}
	rank := func(c *command) int { return (slices.Index(order, c.name) + len(order) + 1) % (len(order) + 1) }
	listed := slices.DeleteFunc(slices.Clone(commands), func(c *command) bool { return c.hidden })
	slices.SortStableFunc(listed, func(a, b *command) int { return rank(a) - rank(b) })
	return listed
}

func findCommand(name string) (*command, error) {
	if i := slices.IndexFunc(commands, func(c *command) bool { return c.name == name }); i >= 0 {
		return commands[i], nil
	}
	if strings.HasPrefix(name, "-") {
		return nil, fmt.Errorf("name a command before %s; `eqtree --help` lists them", name)
	}
	var names []string
	for _, c := range listedCommands() {
		names = append(names, c.name)
	}
	if nearest := display.Nearest(name, append(names, "invariants")); nearest != "" {
		if nearest == "invariants" {
			nearest = "help invariants"
		}
		return nil, fmt.Errorf("there is no command %q; did you mean `eqtree %s`?", name, nearest)
	}
	return nil, fmt.Errorf("there is no command %q; the commands are %s", name, strings.Join(names, ", "))
}

const placeholders = `A SOURCE is a MODEL (PyTorch, ONNX, Stable-Baselines3, ...) or a TREE (.eqt).
A SPEC is an invariant file (.inv) or a VNN-LIB file. It gives names, asserts, and the domain:
the inputs that can occur. "eqtree help invariants" shows the language.
`

func printOverview(w io.Writer) {
	fmt.Fprint(w, "eqtree turns a ReLU network into an exactly equivalent decision tree, and verifies it.\n\nCommands:\n")
	for _, c := range listedCommands() {
		fmt.Fprintf(w, "  %-8s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nExamples:\n")
	for _, c := range listedCommands() {
		if len(c.examples) > 0 {
			fmt.Fprintf(w, "  %s\n", c.examples[0])
		}
	}
	fmt.Fprint(w, "\n", placeholders, `Exit codes: 0 done, 1 violated or failed, 2 bad input, 3 no answer.
Run "eqtree help COMMAND" for a command's flags, and "eqtree --version" for the version.
`)
}

func (in *invocation) printHelp() {
	const width = 100
	c := in.command
	fmt.Fprintf(in.stdout, "eqtree %s: %s\n\nUsage:\n  eqtree %s %s\n", c.name, c.summary, c.name, c.usage)
	if c.details != "" {
		fmt.Fprintf(in.stdout, "\n%s\n", strings.TrimSpace(c.details))
	}
	if len(c.examples) > 0 {
		fmt.Fprintf(in.stdout, "\nExamples:\n  %s\n", strings.Join(c.examples, "\n  "))
	}
	for _, section := range in.sections {
		if section.HasAvailableFlags() {
			fmt.Fprintf(in.stdout, "\n%s:\n%s", section.Name(), section.FlagUsagesWrapped(width))
		}
	}
	if strings.Contains(c.usage, "SPEC") {
		fmt.Fprint(in.stdout, "\n", placeholders)
	}
}

// usageError reports a command line that makes no sense, with the right form.
func (in *invocation) usageError(format string, args ...any) error {
	return fmt.Errorf("%s\nusage: eqtree %s %s (see `eqtree help %[2]s`)", fmt.Sprintf(format, args...), in.command.name, in.command.usage)
}

func (in *invocation) explainFlagError(err error) error {
	var unknown *pflag.NotExistError
	if errors.As(err, &unknown) {
		var names []string
		in.flags.VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				names = append(names, f.Name)
			}
		})
		typed := unknown.GetSpecifiedName()
		if short := unknown.GetSpecifiedShortnames(); short != "" {
			typed = short
		}
		if nearest := display.Nearest(typed, names); nearest != "" {
			return in.usageError("%v; did you mean --%s?", err, nearest)
		}
	}
	return in.usageError("%v", err)
}
