package treefile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"eqtree/internal/exact"
	"eqtree/internal/simplified"
	"eqtree/network"
)

// A Simplified is all that the file of a simplified tree holds.
type Simplified struct {
	Source  *simplified.Source
	Domain  string   // names and assumptions, in the invariant language
	Assumed []string // defaults that stood in when the model was read
	Tree    *simplified.Tree
}

// outline is the JSON part of a simplified tree's file. Readers ignore unknown fields.
type outline struct {
	Inputs   int           `json:"inputs"`
	Units    int           `json:"units"`
	Outputs  int           `json:"outputs"`
	Curves   []string      `json:"curves,omitempty"`
	Final    network.Final `json:"final"`
	Scale    []float64     `json:"scale,omitempty"`
	Offset   []float64     `json:"offset,omitempty"`
	Lower    []*float64    `json:"lower,omitempty"`
	Upper    []*float64    `json:"upper,omitempty"`
	Domain   string        `json:"domain"`
	Assumed  []string      `json:"assumed,omitempty"`
	Points   int           `json:"points"`
	Agreeing int           `json:"agreeing"`
	Nodes    []storedNode  `json:"nodes"`
}

type storedNode struct {
	Rule    []json.Number   `json:"rule,omitempty"`
	Action  *int            `json:"action,omitempty"`
	Formula [][]json.Number `json:"formula,omitempty"`
	Bound   *float64        `json:"bound,omitempty"`
	Seen    float64         `json:"seen,omitempty"`
	Visits  int             `json:"visits,omitempty"`
	Proof   int             `json:"proof,omitempty"` // its size
}

func (s *Simplified) validate() error {
	if err := s.Source.Validate(); err != nil {
		return err
	}
	return s.Tree.Validate(s.Source)
}

// Write writes the whole file, unless it would not open again.
func (s *Simplified) Write(out io.Writer) error {
	if err := s.validate(); err != nil {
		return fmt.Errorf("the simplified tree cannot be stored: %w", err)
	}
	source, t := s.Source, s.Tree
	o := outline{
		Inputs: source.Inputs, Units: len(source.Units), Outputs: len(source.Outputs), Curves: source.Curves,
		Final: source.Final, Scale: source.Scale, Offset: source.Offset, Lower: mapped(t.Lower, unlessInfinite), Upper: mapped(t.Upper, unlessInfinite),
		Domain: s.Domain, Assumed: s.Assumed, Points: t.Points, Agreeing: t.Agreeing,
	}
	var proofs [][]byte
	for n := range t.Root.Walk() {
		o.Nodes, proofs = append(o.Nodes, storeNode(n)), append(proofs, n.Proof)
	}
	text, _ := json.Marshal(o) // its numbers are finite
	blocks, err := begin(out, SimplifiedVersion)
	for _, part := range append([][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, appendGraph(nil, source)}, proofs...) {
		if err == nil {
			_, err = blocks.Write(part)
		}
	}
	if err != nil {
		return err
	}
	return blocks.flush()
}

func storeNode(n *simplified.Node) storedNode {
	if !n.IsLeaf() {
		return storedNode{Rule: storeForm(n.Rule), Proof: len(n.Proof)}
	}
	stored := storedNode{Formula: mapped(n.Formula, storeForm), Bound: unlessInfinite(n.Bound), Seen: n.Seen, Visits: n.Visits, Proof: len(n.Proof)}
	if n.Action >= 0 {
		stored.Action = &n.Action
	}
	return stored
}

func storeForm(form simplified.Form) (numbers []json.Number) {
	for _, c := range form {
		numbers = append(numbers, json.Number(exact.Compact(c)))
	}
	return numbers
}

func unlessInfinite(v float64) *float64 {
	if math.IsInf(v, 0) {
		return nil
	}
	return &v
}

// orInfinite returns the inverse of unlessInfinite, for infinities of that sign.
func orInfinite(sign int) func(*float64) float64 {
	return func(v *float64) float64 {
		if v == nil {
			return math.Inf(sign)
		}
		return *v
	}
}

func mapped[A, B any](list []A, convert func(A) B) (converted []B) {
	for _, a := range list {
		converted = append(converted, convert(a))
	}
	return converted
}

// ReadSimplified reads the whole of a simplified tree's file, which is the first size
// bytes. Its source and its tree are well formed, and its claims are not tested.
func ReadSimplified(in io.ReaderAt, size int64) (*Simplified, error) {
	blocks, version, err := openPayload(in, size)
	if err != nil {
		return nil, err
	} else if version != SimplifiedVersion {
		return nil, errors.New("the tree is exact, and this needs a simplified one")
	}
	data, err := blocks.read(0, blocks.size)
	if err != nil {
		return nil, err
	}
	var o outline
	if data, err = cutJSON(data, &o); err != nil {
		return nil, err
	}
	s := &Simplified{
		Source: &simplified.Source{Inputs: o.Inputs, Final: o.Final, Scale: o.Scale, Offset: o.Offset, Curves: o.Curves},
		Domain: o.Domain, Assumed: o.Assumed,
		Tree: &simplified.Tree{Lower: mapped(o.Lower, orInfinite(-1)), Upper: mapped(o.Upper, orInfinite(1)), Points: o.Points, Agreeing: o.Agreeing},
	}
	d := &decoder{data: data, nodes: o.Nodes}
	d.graph(s.Source, o.Units, o.Outputs)
	if s.Tree.Root = d.subtree(0); len(d.data)+len(d.nodes) > 0 {
		d.fail(errors.New("something follows its last leaf"))
	}
	if d.err == nil {
		d.err = s.validate()
	}
	if d.err != nil {
		return nil, damaged("%v", d.err)
	}
	return s, nil
}

// subtree takes the nodes of one subtree from the front of the list.
func (d *decoder) subtree(depth int) *simplified.Node {
	n := &simplified.Node{Action: -1}
	if len(d.nodes) == 0 || depth > MaxDepth {
		d.fail(errors.New("its nodes are not a tree"))
	}
	if d.err != nil {
		return n
	}
	stored := d.nodes[0]
	d.nodes, n.Proof = d.nodes[1:], d.bytes(stored.Proof)
	if stored.Rule != nil {
		n.Rule, n.Then, n.Else = d.form(stored.Rule), d.subtree(depth+1), d.subtree(depth+1)
		return n
	}
	if stored.Action != nil {
		n.Action = *stored.Action
	}
	n.Formula, n.Bound, n.Seen, n.Visits = mapped(stored.Formula, d.form), orInfinite(1)(stored.Bound), stored.Seen, stored.Visits
	return n
}

func (d *decoder) form(numbers []json.Number) (form simplified.Form) {
	for _, text := range numbers {
		c, err := exact.ParseDecimal(string(text))
		if err != nil {
			d.fail(fmt.Errorf("the coefficient %.20q: %w", text, err))
		}
		form = append(form, c)
	}
	return form
}
