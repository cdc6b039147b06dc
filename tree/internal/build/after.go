package build

import (
	"bytes"
	"context"

	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
)

// A fullTree is a place in the unpruned tree that the After strategy prunes. The
// methods of a nil one do nothing.
type fullTree struct {
	nodes    *treefile.Nodes
	root, at *treefile.Ref
}

// buildFull builds the unpruned tree in memory.
func (j *Job) buildFull(ctx context.Context, options Options) (*fullTree, error) {
	unpruned := *j
	unpruned.Method = Method{Pruning: None}
	ledger := NewLedger()
	if _, err := unpruned.Run(ctx, ledger, []string{""}, Options{Workers: options.Workers, MaxRegions: options.MaxRegions}); err != nil {
		return nil, err
	}
	tree, err := unpruned.Assemble(ctx, ledger)
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, tree.Root.Size))
	if err := tree.WriteNodes(ctx, data); err != nil {
		return nil, err
	}
	return &fullTree{nodes: treefile.InMemory(j.net, data.Bytes()), root: &treefile.Ref{End: tree.Root.Size, Signs: tree.Root.Signs}}, nil
}

func (t *fullTree) rewind() {
	if t != nil {
		t.at = t.root
	}
}

func (t *fullTree) position() *treefile.Ref {
	if t == nil {
		return nil
	}
	return t.at
}

// follow moves to a child of the current rule.
func (t *fullTree) follow(then bool) { t.seek(t.position(), then) }

// seek moves to a child of the rule at a position.
func (t *fullTree) seek(position *treefile.Ref, then bool) {
	if t != nil {
		t.at = t.child(position, then)
	}
}

func (t *fullTree) child(position *treefile.Ref, then bool) *treefile.Ref {
	node, _ := t.nodes.Node(*position) // the bytes are our own
	if then {
		return &node.Then
	}
	return &node.Else
}

// dropSettled moves past the rules of the units before limit, each to its one live
// branch. They are settled where During settles them: a unit that vanishes on a
// flat region would get another sign further down, and the trees would differ.
func (t *fullTree) dropSettled(limit int, signs pattern.Signs) (next treefile.Label) {
	for t != nil {
		node, _ := t.nodes.Node(*t.at)
		if node.Kind != treefile.UnitRule || node.Index >= limit {
			return node.Label
		}
		t.follow(signs.Active(node.Index))
	}
	return next
}
