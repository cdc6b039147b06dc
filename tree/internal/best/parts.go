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
	merged          treefile.Subtree // what the bytes at ref hold
	improved        *Tree
}

// carve lists the largest subtrees that are small enough to be parts.
func (r *round) carve(ref treefile.Ref, parent *part) (p *part, err error) {
	limit := int64(cmp.Or(r.partLeaves, partLeaves))
	p = &part{ref: ref, parent: parent}
	if p.merged, err = r.describe(ref, limit); err != nil || p.merged.Leaves <= limit || r.ctx.Err() != nil {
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

// describe sums up a subtree, or as much of it as passes the limit on leaves. Carving
// keeps the result, so that no walk is left to do when time has run out.
func (r *round) describe(root treefile.Ref, limit int64) (treefile.Subtree, error) {
	s := treefile.Subtree{Size: root.End - root.Start, Signs: root.Signs}
	encoder := treefile.NewEncoder(r.first)
	for stack := []treefile.Ref{root}; len(stack) > 0 && s.Leaves <= limit; {
		ref := stack[len(stack)-1]
		n, err := r.nodes.Node(ref)
		if err != nil {
			return s, err
		}
		s.Known, s.Depth = max(s.Known, encoder.Needs(n.Label)), max(s.Depth, ref.Depth-root.Depth)
		if stack = stack[:len(stack)-1]; n.IsLeaf() {
			s.Leaves++
		} else {
			stack = append(stack, n.Then, n.Else)
		}
	}
	return s, nil
}

// assemble appends the tree with its improved parts, and describes it in s.
func (r *round) assemble(out []byte, p *part, s *treefile.Subtree) []byte {
	switch {
	case p.improved != nil:
		*s = p.improved.Subtree
		return append(out, p.improved.Data...)
	case p.then == nil:
		*s = p.merged
		return append(out, r.tree.Data[p.ref.Start:p.ref.End]...)
	}
	var then, otherwise treefile.Subtree
	out = r.assemble(r.assemble(out, p.then, &then), p.otherwise, &otherwise)
	return treefile.NewEncoder(r.first).Rule(out, p.rule.Label, p.rule.signs, &then, &otherwise, s)
}

func (p *part) leaves() int { return int(p.merged.Leaves) }
