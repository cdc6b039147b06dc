// Package prunetest looks for wrong answers of a pruning strategy.
package prunetest

import (
	"bytes"
	"context"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree"
	"eqtree/tree/prune"
	"eqtree/verify/check"
)

// Sound builds trees with the options, and returns an error if a feasible branch is
// ever pruned. The networks are small and seeded, and are chosen to break
// tolerances: they have ties, slivers, and tiny and overflowing weights. The domains
// are open, closed, unbounded, flat, integer and not convex.
//
// The independent checker judges every tree. With a Pruner, each branch that it
// excludes also goes to the exact solver, and the error gives an input that takes
// the branch. To pass is evidence, and no proof, of soundness on other networks.
func Sound(ctx context.Context, options tree.BuildOptions) error {
	folder, err := os.MkdirTemp("", "prunetest")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if options.Pruner != nil {
		options.Pruner = audited{options.Pruner}
	}
	for k, kind := range kinds {
		for d, domain := range domains {
			if err := judge(ctx, kind.network(k*len(domains)+d), domain, filepath.Join(folder, "tree.eqt"), options); err != nil {
				return fmt.Errorf("on a network %s, and the domain {%s}: %w", kind.name, strings.ReplaceAll(domain, "\n", "; "), err)
			}
		}
	}
	return nil
}

func judge(ctx context.Context, net *network.Network, domain, path string, options tree.BuildOptions) error {
	spec, err := invariants.Parse(invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)},
		invariants.Source{Name: "domain", Data: []byte(domain)})
	if err != nil {
		return err
	}
	if _, err := tree.Build(ctx, &network.Model{Network: net}, spec, path, options); err != nil {
		return err
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	result, err := check.Tree(ctx, bytes.NewReader(file), int64(len(file)), check.Options{Workers: 1})
	if err != nil || result.Failure == nil {
		return err
	}
	return fmt.Errorf("the tree differs from the network at %s", display.ExactValues(notation.InputNames(spec), result.Failure.Input))
}

// An audited strategy fails on its first wrong answer.
type audited struct{ prune.Strategy }

func (a audited) Start(ctx context.Context, domain *invariants.Spec) (prune.Path, error) {
	path, err := a.Strategy.Start(ctx, domain)
	return &auditedPath{path, ctx, domain, []*invariants.Formula{domain.Domain()}}, err
}

type auditedPath struct {
	prune.Path
	ctx    context.Context
	domain *invariants.Spec
	stack  []*invariants.Formula
}

func (p *auditedPath) Push(c prune.Constraint) {
	p.stack = append(p.stack, formulaOf(c))
	p.Path.Push(c)
}

func (p *auditedPath) Pop() {
	p.stack = p.stack[:len(p.stack)-1]
	p.Path.Pop()
}

func (p *auditedPath) Excludes(c prune.Constraint) (bool, error) {
	if excluded, err := p.Path.Excludes(c); !excluded || err != nil {
		return false, err
	}
	point, err := solver.Solve(p.ctx, p.domain, append(slices.Clip(p.stack), formulaOf(c))...)
	if point == nil {
		return err == nil, err
	}
	return false, fmt.Errorf("below %s, it excludes the constraint %v (strict: %t), and so the input %s",
		display.Count(len(p.stack)-1, "rule", "rules"), c.Floats, c.Strict, display.ExactValues(notation.InputNames(p.domain), point.Values))
}

func formulaOf(c prune.Constraint) *invariants.Formula {
	term, zero := invariants.Affine(c.Exact()), invariants.Constant(new(big.Rat))
	if c.Strict {
		return invariants.Greater(term, zero)
	}
	return invariants.AtLeast(term, zero)
}
