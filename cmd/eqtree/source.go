package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/describe"
	"eqtree/internal/notation"
	"eqtree/internal/points"
	"eqtree/internal/stream"
	"eqtree/internal/treefile"
	"eqtree/tree"
)

// load reads `SOURCE [SPEC...]` with the flags, for a command that needs a linear domain.
func (in *invocation) load(args []string) (*eqtree.Policy, error) {
	policy, err := in.loadAsWritten(args)
	if err != nil {
		return nil, err
	}
	in.enclosed = notation.Nonlinear(policy.Spec())
	return policy.Enclosed(in.ctx)
}

// loadAsWritten is load for a command that takes nonlinear assumptions as they are.
func (in *invocation) loadAsWritten(args []string) (*eqtree.Policy, error) {
	return in.loadWith(args[0], in.optionsWith(args[1:]))
}

// loadWith keeps a policy open until the command is over.
func (in *invocation) loadWith(path string, options eqtree.Options) (*eqtree.Policy, error) {
	policy, err := eqtree.Load(in.ctx, path, options)
	if err == nil {
		in.onClose(func() { policy.Close() })
		in.named = policy.Spec()
		in.simplified = cmp.Or(in.simplified, describe.Summarize(policy.Tree()))
	}
	return policy, err
}

// loadModel is load for `MODEL [SPEC...]`.
func (in *invocation) loadModel(args []string) (*eqtree.Policy, error) {
	policy, err := in.load(args)
	if err == nil && policy.Tree() != nil {
		return nil, fmt.Errorf("%s is a tree, and %s needs a model here; give the file that it was built from", args[0], in.command.name)
	}
	return policy, err
}

// loadTree reads `TREE [SPEC...]`, without the flags.
func (in *invocation) loadTree(path string, specs ...string) (*eqtree.Policy, error) {
	if start, err := stream.Start(path); err == nil && !treefile.IsTree(start) {
		if _, err := tree.Open(path); err != nil { // it says what the file is, and what to do
			return nil, err
		}
	}
	return in.loadWith(path, eqtree.Options{Specs: specs, Warn: in.warn, OnFile: in.noteInput})
}

// openPoints keeps a file of points, or stdin for "-", open until the command is over.
func (in *invocation) openPoints(path string) (*points.Feed, error) {
	feed, err := points.Open(in.ctx, path, in.stdin)
	if err == nil && path != "-" {
		in.onClose(feed.Close)
		in.noteInput(path, nil)
	}
	return feed, err
}

func (in *invocation) optionsWith(specs []string) eqtree.Options {
	options := in.options
	options.Specs, options.Warn, options.OnFile = specs, in.warn, in.noteInput
	return options
}

// hasSourceFlags reports whether any flag says how to read a model, or gives invariants.
func (in *invocation) hasSourceFlags() (given bool) {
	for _, section := range in.sections[1:] {
		section.VisitAll(func(f *pflag.Flag) { given = given || f.Changed })
	}
	return given
}

// simplificationOf returns nil unless a policy is a simplified tree.
func simplificationOf(src *eqtree.Policy) *tree.Simplification {
	if src.Tree() == nil {
		return nil
	}
	return src.Tree().Simplified()
}

func isSimplified(src *eqtree.Policy) bool { return simplificationOf(src) != nil }

// bookOf returns the words for a policy's rules. Digits, if positive, replaces the default.
func bookOf(src *eqtree.Policy, digits int) *notation.Book {
	if src.Tree() != nil {
		return describe.Book(src.Tree(), src.Spec(), digits)
	}
	book := notation.New(src.Spec(), src.Model().Network)
	book.Digits = cmp.Or(digits, book.Digits)
	return book
}
