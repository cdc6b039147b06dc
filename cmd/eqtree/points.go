package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/internal/points"
	"eqtree/tree"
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

// visits counts the points on a policy's tree, and names those outside its domain. It
// returns nil without the flag.
func (f *pointsFlag) visits(in *invocation, policy *eqtree.Policy) (*points.Table, *tree.Visits, error) {
	table, err := f.read(in, policy)
	if table == nil {
		return nil, nil, err
	}
	visits, err := policy.Visits(in.ctx, table.Texts())
	if err != nil {
		return nil, nil, err
	}
	var lines []string
	for _, i := range visits.Outside {
		lines = append(lines, strconv.Itoa(table.Rows[i].Line))
	}
	if lines != nil {
		in.warn(fmt.Sprintf("%s: %s outside the domain, and in no region. Lines: %s",
			table.Name, display.Count(len(lines), "point lies", "points lie"), display.Abridge(lines)))
	}
	return table, visits, nil
}

// defineVisited defines --visited. Its help starts with what the command then does.
func defineVisited(flags *pflag.FlagSet, value *bool, action string) {
	flags.BoolVar(value, "visited", false, action+" what no recorded point reaches")
}
