package eqtree

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/notation"
)

// Renamed returns a tree's policy with the names of its invariants, and on the domain that
// the tree was built for. Its Tree is the one to export. It warns of whatever else the
// invariants say. It shares the policy's files, and needs no Close.
func (p *Policy) Renamed(ctx context.Context) (*Policy, error) {
	if p.tree == nil {
		return nil, fmt.Errorf("%s is a model, and this needs a tree; build one first", p.path)
	} else if p.spec == p.tree.Spec() {
		return p, nil
	}
	t, err := p.tree.Renamed(p.spec)
	if err == nil {
		err = p.guardCoverage(ctx, false)
	}
	if err != nil {
		return nil, err
	}
	var unused []string
	if t.Spec().Readable() != p.spec.Readable() {
		unused = append(unused, "domain")
	}
	if len(p.spec.Asserts) > 0 {
		unused = append(unused, "asserts")
	}
	if p.spec.Loop != nil {
		unused = append(unused, "plant")
	}
	if last := len(unused) - 1; last >= 0 {
		list := strings.TrimPrefix(strings.Join(unused[:last], ", ")+" or "+unused[last], " or ")
		p.warn(fmt.Sprintf("%sonly the spec's names are used, not its %s. The domain is the tree's own: %s", notation.Note, list, t.Spec().Summary))
	}
	return p.derived(t.Spec(), t), nil
}

// renamings lists the names of a tree that its invariants replace, since those may have
// been written for another model.
func (p *Policy) renamings() string {
	if p.tree == nil || p.spec == p.tree.Spec() {
		return ""
	}
	var changes []string
	compare := func(unnamed string, before, after []string) {
		for i, old := range before {
			if old != after[i] && old != unnamed+strconv.Itoa(i) {
				changes = append(changes, old+" to "+after[i])
			}
		}
	}
	own := p.tree.Spec()
	compare("x", notation.InputNames(own), notation.InputNames(p.spec))
	compare("y", notation.OutputNames(own), notation.OutputNames(p.spec))
	compare("", own.Actions, p.spec.Actions)
	return display.Abridge(changes)
}
