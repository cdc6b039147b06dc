package best

import (
	"encoding/binary"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/treefile"
	"eqtree/tree/internal/best/sketch"
)

// A node's ID is the place of its rule or its answer in the part's catalog. Nodes
// never change, so trees share them.
type node = sketch.Node

// A catalog numbers the rules and the answers of one part. Leaves have the same
// number only if they have the same action, or exactly the same formula.
type catalog struct {
	*worker
	rules   []rule
	answers []label
	leaves  []*node          // by answer
	byKey   map[string]int   // rules
	byPrint map[uint64][]int // answers
	key     []byte
}

type rule struct {
	label
	// Over the domain's coordinates, each once it has been needed.
	form    *linear.Form
	shifted [2]*linear.Form
}

func (w *worker) newCatalog() *catalog {
	return &catalog{worker: w, byKey: map[string]int{}, byPrint: map[uint64][]int{}}
}

// decode reads encoded nodes itself: they are no file yet, which tree.Walk needs.
func (c *catalog) decode(ref treefile.Ref) (*node, error) {
	n, err := c.nodes.Node(ref)
	if err == nil {
		err = c.ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	if n.IsLeaf() {
		return c.addAnswer(label{n.Label, ref.Signs}), nil
	}
	then, err := c.decode(n.Then)
	if err != nil {
		return nil, err
	}
	otherwise, err := c.decode(n.Else)
	if err != nil {
		return nil, err
	}
	return sketch.NewRule(c.addRule(label{n.Label, ref.Signs}), then, otherwise), nil
}

func (c *catalog) addRule(l label) int {
	c.key = binary.AppendUvarint(binary.AppendUvarint(append(c.key[:0], byte(l.Kind)), uint64(l.Index)), uint64(l.Other))
	needed := c.encoder.Needs(l.Label)
	for word := 0; 64*word < needed; word++ {
		c.key = binary.LittleEndian.AppendUint64(c.key, l.signs[word]&(1<<uint(needed-64*word)-1))
	}
	id, known := c.byKey[string(c.key)]
	if !known {
		id = len(c.rules)
		c.byKey[string(c.key)], c.rules = id, append(c.rules, rule{label: l})
	}
	return id
}

func (c *catalog) addAnswer(l label) *node {
	key := uint64(l.Index)
	if l.Kind == treefile.FormulaLeaf {
		key = c.prints.of(l.signs)
	}
	for _, id := range c.byPrint[key] {
		if l.Kind == treefile.ActionLeaf || c.sameFormula(l, c.answers[id]) {
			return c.leaves[id]
		}
	}
	leaf := &node{ID: len(c.answers), Leaves: 1}
	c.byPrint[key], c.answers, c.leaves = append(c.byPrint[key], leaf.ID), append(c.answers, l), append(c.leaves, leaf)
	return leaf
}

// sameFormula may miss a match once the context has ended, and the part is then dropped.
func (c *catalog) sameFormula(a, b label) bool {
	if slices.Equal(a.signs, b.signs) {
		return true
	}
	for i := range c.Network.Outputs() {
		if c.ctx.Err() != nil || !c.Domain.Form(c.deriver.Output(a.signs, i).Sub(c.deriver.Output(b.signs, i))).IsZero() {
			return false
		}
	}
	return true
}

func (c *catalog) form(id int) *linear.Form {
	r := &c.rules[id]
	if r.form == nil {
		var f exact.Vector
		if r.Kind == treefile.UnitRule {
			f = c.deriver.Unit(r.signs, r.Index)
		} else {
			f = c.deriver.Lead(r.signs, r.Index, r.Other)
		}
		r.form = linear.FromExact(c.Domain.Form(f))
	}
	return r.form
}

// encode appends a tree, and describes it in s.
func (c *catalog) encode(out []byte, n *node, s *treefile.Subtree) []byte {
	if n.IsLeaf() {
		return c.encoder.Leaf(out, c.answers[n.ID].Label, c.answers[n.ID].signs, s)
	}
	var then, otherwise treefile.Subtree
	out = c.encode(c.encode(out, n.Then, &then), n.Else, &otherwise)
	return c.encoder.Rule(out, c.rules[n.ID].Label, c.rules[n.ID].signs, &then, &otherwise, s)
}
