package main

import (
	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/points"
)

// A pointsFlag is the value of --points: a path, "-" for stdin, or nothing.
type pointsFlag struct{ path string }

// definePoints defines --points. Its help ends with what the command does with them.
func definePoints(flags *pflag.FlagSet, purpose string) *pointsFlag {
	f := &pointsFlag{}
	onceFlag(flags, &f.path, "points", "recorded inputs in a CSV `FILE`, "+purpose)
	return f
}

// read returns all the points as inputs of the policy, or nil without the flag.
func (f *pointsFlag) read(in *invocation, policy *eqtree.Policy) (*points.Table, error) {
	if f.path == "" {
		return nil, nil
	}
	feed, err := in.openPoints(f.path)
	if err != nil {
		return nil, err
	}
	spec := policy.Spec()
	return feed.Table(spec.Variables[:spec.Inputs], in.warn, in.stderr.progress)
}
