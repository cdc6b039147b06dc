package draw

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/tree"
	"eqtree/tree/internal/origin"
)

// The limits keep a page below about 100 MB, which browsers open in seconds.
const (
	maxPageLeaves       = 250_000
	maxPageCoefficients = 8_000_000
)

// pageNodes lists a tree in pre-order.
type pageNodes struct {
	// Links has an int32 per node: a rule's else child, or -1 - a leaf's action.
	Links []byte `json:"links"`
	// Forms has the float64 coefficients of each rule and formula.
	Forms []byte `json:"forms"`
	// Origins has what it takes to work out each rule of an exact tree without rounding.
	Origins [][]int `json:"origins"`
	// Visits and Bounds have the figures of the leaves that have any.
	Visits map[int]int     `json:"visits"`
	Bounds map[int]float64 `json:"bounds"`
	// Remarks has the visits and the bound of each node, but for those that have only
	// the Usual remark. Closed lists the subtrees that start so.
	Remarks map[int]string `json:"remarks"`
	Usual   string         `json:"usual"`
	Closed  []int          `json:"closed"`
}

func (n *pageNodes) read(ctx context.Context, t *describe.Tree) error {
	spec := t.Spec()
	perLeaf := spec.Inputs + 1
	if spec.Actions == nil {
		perLeaf *= 1 + spec.Outputs
	}
	if most := int64(min(maxPageLeaves, maxPageCoefficients/perLeaf)); t.Leaves() > most {
		return fault.NoAnswer(fmt.Errorf("the tree has %s, and a page for this network holds %s; build a slice with --fix NAME=VALUE or --box and export that, or draw one with `eqtree plot`",
			display.Count(t.Leaves(), "leaf", "leaves"), display.Count(most, "leaf", "leaves")))
	}
	n.Forms, n.Origins = make([]byte, 0, 8*perLeaf*int(t.Leaves())), [][]int{}
	n.Visits, n.Bounds = map[int]int{}, map[int]float64{}
	if n.Remarks, n.Closed = map[int]string{}, []int{}; t.Visits != nil {
		n.Usual = describe.Visited(0, t.Visits.Points)
	}
	var path []int // indices of nodes
	var origins originWriter
	for at, err := range t.Walk(ctx) {
		if err != nil {
			return err
		}
		index := len(n.Links) / 4
		if path = append(path[:at.Depth], index); at.Else {
			binary.LittleEndian.PutUint32(n.Links[4*path[at.Depth-1]:], uint32(index))
		}
		forms, err := at.Forms(ctx)
		if err != nil {
			return err
		}
		n.add(at.Node, forms)
		if t.Simplified() == nil {
			n.Origins = append(n.Origins, origins.next(at))
		}
		if at.IsLeaf() {
			n.measure(index, t, at)
		}
		if remark := strings.Join(t.Notes(at), "; "); remark != n.Usual {
			n.Remarks[index] = strings.Replace(remark, "<=", "≤", 1)
		}
		if sides := at.Path(); t.Folds(sides) && (at.Depth == 0 || !t.Folds(sides[:at.Depth-1])) {
			n.Closed = append(n.Closed, index)
		}
	}
	return nil
}

func (n *pageNodes) add(node tree.Node, forms [][]float64) {
	n.Links = binary.LittleEndian.AppendUint32(n.Links, uint32(-1-max(node.Action(), 0)))
	for _, form := range forms {
		n.Forms = appendFloats(n.Forms, form)
	}
}

func (n *pageNodes) measure(index int, t *describe.Tree, leaf *tree.Cursor) {
	if t.Visits != nil && t.Visits.At(leaf.Path()) > 0 {
		n.Visits[index] = t.Visits.At(leaf.Path())
	}
	if t.Simplified() != nil && !math.IsInf(leaf.Fidelity().Bound, 1) {
		n.Bounds[index] = leaf.Fidelity().Bound
	}
}

// An originWriter holds the patterns of the rules above the node that a walk has come to.
type originWriter struct{ above []pattern.Signs }

// next returns nothing for a leaf. For a rule it returns a unit and -1, or two outputs, and
// then the units whose side differs from that at the rule above; above the root, none is active.
func (w *originWriter) next(at *tree.Cursor) []int {
	if at.IsLeaf() {
		return []int{}
	}
	label, signs := origin.Of(at.Node)
	list := []int{label.Index, -1}
	if label.Kind == treefile.ScoreRule {
		list[1] = label.Other
	}
	for i, changed := range signs {
		if at.Depth > 0 {
			changed ^= w.above[at.Depth-1][i]
		}
		for ; changed != 0; changed &= changed - 1 {
			list = append(list, 64*i+bits.TrailingZeros64(changed))
		}
	}
	w.above = append(w.above[:at.Depth], signs)
	return list
}

func appendFloats(out []byte, values []float64) []byte {
	for _, v := range values {
		out = binary.LittleEndian.AppendUint64(out, math.Float64bits(v))
	}
	return out
}
