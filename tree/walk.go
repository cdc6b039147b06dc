package tree

import (
	"context"
	"iter"
)

// A Cursor is the node that a walk has come to. It is valid until the walk moves on.
type Cursor struct {
	Node
	// Depth is the number of rules above the node.
	Depth int
	// Else is set where the rule above leads here when its form is not positive.
	Else bool

	path          []byte
	children      [2]Node
	read, skipped bool
}

// Children is Node.Children, and spares the walk reading them again.
func (c *Cursor) Children() (then, otherwise Node, err error) {
	if !c.read {
		c.children[0], c.children[1], err = c.Node.Children()
		c.read = err == nil
	}
	return c.children[0], c.children[1], err
}

// Path has a T or an E for the side, then or else, of each rule above the node.
func (c *Cursor) Path() []byte { return c.path }

// Skip leaves out the nodes below this one.
func (c *Cursor) Skip() { c.skipped = true }

// Walk goes through the nodes in pre-order: a rule, its then subtree, and its else
// subtree. An error, from the file or the context, comes last and with no cursor.
func (t *Tree) Walk(ctx context.Context) iter.Seq2[*Cursor, error] {
	return func(yield func(*Cursor, error) bool) {
		type branch struct {
			Node
			depth int
		}
		var waiting []branch // else subtrees
		root, err := t.Root()
		c := &Cursor{Node: root}
		for err == nil {
			if err = ctx.Err(); err != nil {
				break
			}
			if !yield(c, nil) {
				return
			}
			switch last := len(waiting) - 1; {
			case !c.IsLeaf() && !c.skipped:
				_, _, err = c.Children()
				waiting = append(waiting, branch{c.children[1], c.Depth + 1})
				c.Node, c.Depth, c.Else = c.children[0], c.Depth+1, false
				c.path = append(c.path, 'T')
			case last >= 0:
				c.Node, c.Depth, c.Else, waiting = waiting[last].Node, waiting[last].depth, true, waiting[:last]
				c.path = append(c.path[:c.Depth-1], 'E')
			default:
				return
			}
			c.read, c.skipped = false, false
		}
		yield(nil, err)
	}
}
