package best

import (
	"cmp"

	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
)

// A label is what a node says, with the pattern under which it says it.
type label struct {
	treefile.Label
	signs pattern.Signs
}

// A part is a subtree that one worker improves, or a rule above such subtrees.
type part struct {
	ref             treefile.Ref
	parent          *part
	rule            label
	then, otherwise *part
	leaves          int
	improved        *Tree
}

// carve lists the largest subtrees that are small enough to be parts.
func (r *round) carve(ref treefile.Ref, parent *part) (p *part, err error) {
	limit := cmp.Or(r.partLeaves, partLeaves)
	p = &part{ref: ref, parent: parent}
	if p.leaves, err = r.count(ref, limit); err != nil || p.leaves <= limit || r.ctx.Err() != nil {
		r.parts = append(r.parts, p)
		return p, err
	}
	n, err := r.nodes.Node(ref)
	if err != nil {
		return nil, err
	}
	p.rule = label{n.Label, ref.Signs}
	if p.then, err = r.carve(n.Then, p); err != nil {
		return nil, err
	}
	p.otherwise, err = r.carve(n.Else, p)
	return p, err
}

// count returns a subtree's leaves, or some number above the limit.
func (r *round) count(ref treefile.Ref, limit int) (int, error) {
	n, err := r.nodes.Node(ref)
	if err != nil || n.IsLeaf() {
		return 1, err
	}
	then, err := r.count(n.Then, limit)
	if err != nil || then > limit {
		return then, err
	}
	otherwise, err := r.count(n.Else, limit-then)
	return then + otherwise, err
}

// assemble appends the tree with its improved parts, and describes it in s.
func (r *round) assemble(out []byte, p *part, s *treefile.Subtree) (_ []byte, err error) {
	switch {
	case p.improved != nil:
		*s = p.improved.Subtree
		return append(out, p.improved.Data...), nil
	case p.then == nil:
		return append(out, r.tree.Data[p.ref.Start:p.ref.End]...), r.describe(p, s)
	}
	var then, otherwise treefile.Subtree
	if out, err = r.assemble(out, p.then, &then); err != nil {
		return nil, err
	}
	if out, err = r.assemble(out, p.otherwise, &otherwise); err != nil {
		return nil, err
	}
	return treefile.NewEncoder(r.first).Rule(out, p.rule.Label, p.rule.signs, &then, &otherwise, s), nil
}

// describe sums up a part whose bytes stay as they are.
func (r *round) describe(p *part, s *treefile.Subtree) error {
	*s = treefile.Subtree{Size: p.ref.End - p.ref.Start, Signs: p.ref.Signs}
	encoder := treefile.NewEncoder(r.first)
	for stack := []treefile.Ref{p.ref}; len(stack) > 0; {
		ref := stack[len(stack)-1]
		n, err := r.nodes.Node(ref)
		if err != nil {
			return err
		}
		s.Known, s.Depth = max(s.Known, encoder.Needs(n.Label)), max(s.Depth, ref.Depth-p.ref.Depth)
		if stack = stack[:len(stack)-1]; n.IsLeaf() {
			s.Leaves++
		} else {
			stack = append(stack, n.Then, n.Else)
		}
	}
	return nil
}
