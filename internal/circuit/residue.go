package circuit

import "slices"

// A Residue is what is left of a literal once some leaves have a truth. It holds only
// the open nodes that still matter, so a search that reduces one residue to the next
// pays nothing for what it has settled. Its storage is reused.
type Residue struct {
	// Leaves holds the names of the open leaves. Leaf i is the residue's node i + 1,
	// and the gates follow, each after its arguments.
	Leaves []int32
	Root   Literal

	gates []span
	args  []Literal
}

// A span is a gate whose arguments are args[first:end].
type span struct{ need, first, end int32 }

// Residue returns all that root depends on. meaning gives each leaf a name, as the
// node of a literal, or makes it True or False. Leaves of one name become one, and
// stand in the order of their names.
func (c *Circuit) Residue(root Literal, meaning func(node int) Literal) *Residue {
	whole, renamed := new(Residue), make([]Literal, len(c.Nodes))
	for i := 1; i < len(c.Nodes); i++ {
		if c.Nodes[i].Args == nil {
			if renamed[i] = meaning(i); renamed[i].Node() > 0 {
				whole.Leaves = append(whole.Leaves, int32(renamed[i].Node()))
			}
		}
	}
	slices.Sort(whole.Leaves)
	whole.Leaves = slices.Compact(whole.Leaves)
	for i, n := range c.Nodes {
		if n.Args != nil {
			first := len(whole.args)
			for _, arg := range n.Args {
				whole.args = append(whole.args, renamed[arg.Node()].Under(arg))
			}
			whole.gates = append(whole.gates, span{int32(n.Need), int32(first), int32(len(whole.args))})
			renamed[i] = LiteralOf(len(whole.Leaves)+len(whole.gates), true)
		} else if place, is := slices.BinarySearch(whole.Leaves, int32(renamed[i].Node())); is {
			renamed[i] = LiteralOf(place+1, true).Under(renamed[i])
		}
	}
	whole.Root = renamed[root.Node()].Under(root)
	r := new(Residue)
	new(Reducer).Reduce(r, whole, slices.Repeat([]Truth{Open}, len(whole.Leaves)))
	return r
}

// Size returns about the work of reducing r.
func (r *Residue) Size() int { return 1 + len(r.Leaves) + len(r.args) }

// Gate returns the arguments of an open literal, each to be taken Under it, and how
// many of them make it true. A leaf has none.
func (r *Residue) Gate(l Literal) (args []Literal, quorum int) {
	if l.Node() <= len(r.Leaves) {
		return nil, 0
	}
	s := r.gates[l.Node()-len(r.Leaves)-1]
	g := Gate{int(s.need), r.args[s.first:s.end]}
	return g.Args, g.quorum(l)
}

// A Reducer is the scratch space of Reduce.
type Reducer struct {
	// stands holds for each node a constant, or the open node that it equals.
	stands  []Literal
	renamed []Literal // False for a node that is not needed
}

// Reduce makes r what is left of from, given a truth for each of its leaves.
func (d *Reducer) Reduce(r, from *Residue, truths []Truth) {
	r.Leaves, r.gates, r.args = r.Leaves[:0], r.gates[:0], r.args[:0]
	if r.Root = d.evaluate(from, truths); r.Root.Node() == 0 {
		return
	}
	stands, firstGate := d.stands, len(from.Leaves)+1
	d.renamed = slices.Grow(d.renamed[:0], len(stands))[:len(stands)]
	renamed := d.renamed
	for i := range renamed {
		renamed[i] = False
	}
	renamed[r.Root.Node()] = True
	for i := r.Root.Node(); i >= firstGate; i-- {
		if g := from.gates[i-firstGate]; renamed[i] != False {
			for _, arg := range from.args[g.first:g.end] {
				renamed[stands[arg.Node()].Node()] = True
			}
		}
	}
	for i, name := range from.Leaves {
		if renamed[i+1] != False {
			r.Leaves = append(r.Leaves, name)
			renamed[i+1] = LiteralOf(len(r.Leaves), true)
		}
	}
	for i, g := range from.gates {
		if renamed[firstGate+i] == False {
			continue
		}
		first := len(r.args)
		for _, arg := range from.args[g.first:g.end] {
			if l := stands[arg.Node()].Under(arg); l == True {
				g.need--
			} else if l != False {
				r.args = append(r.args, renamed[l.Node()].Under(l))
			}
		}
		r.gates = append(r.gates, span{g.need, int32(first), int32(len(r.args))})
		renamed[firstGate+i] = LiteralOf(len(r.Leaves)+len(r.gates), true)
	}
	r.Root = renamed[r.Root.Node()].Under(r.Root)
}

// Refutes reports whether the truths of its leaves make r false.
func (d *Reducer) Refutes(r *Residue, truths []Truth) bool { return d.evaluate(r, truths) == False }

// evaluate finds what each node stands for, and returns that of the root.
func (d *Reducer) evaluate(r *Residue, truths []Truth) Literal {
	stands := append(d.stands[:0], True)
	for i, truth := range truths[:len(r.Leaves)] {
		stands = append(stands, [...]Literal{No: False, Yes: True, Open: LiteralOf(i+1, true)}[truth])
	}
	for _, g := range r.gates {
		var open int32
		var meaning Literal
		for _, arg := range r.args[g.first:g.end] {
			if l := stands[arg.Node()].Under(arg); l == True {
				g.need--
			} else if l != False {
				open, meaning = open+1, l
			}
		}
		if g.need <= 0 || g.need > open {
			meaning = Constant(g.need <= 0)
		} else if open > 1 {
			meaning = LiteralOf(len(stands), true)
		}
		stands = append(stands, meaning)
	}
	d.stands = stands
	return stands[r.Root.Node()].Under(r.Root)
}
