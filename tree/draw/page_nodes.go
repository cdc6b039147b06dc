package draw

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/tree"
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
	Forms      []byte `json:"forms"`
	ExactRules []int  `json:"exactRules"`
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
	n.Forms, n.ExactRules = make([]byte, 0, 8*perLeaf*int(t.Leaves())), []int{}
	if n.Remarks, n.Closed = map[int]string{}, []int{}; t.Visits != nil {
		n.Usual = describe.Visited(0, t.Visits.Points)
	}
	var path []int // indices of nodes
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
		n.add(index, at.Node, forms)
		if remark := strings.Join(t.Notes(at), "; "); remark != n.Usual {
			n.Remarks[index] = strings.Replace(remark, "<=", "≤", 1)
		}
		if sides := at.Path(); t.Folds(sides) && (at.Depth == 0 || !t.Folds(sides[:at.Depth-1])) {
			n.Closed = append(n.Closed, index)
		}
	}
	return nil
}

func (n *pageNodes) add(index int, node tree.Node, forms [][]float64) {
	n.Links = binary.LittleEndian.AppendUint32(n.Links, uint32(-1-max(node.Action(), 0)))
	for _, form := range forms {
		n.Forms = appendFloats(n.Forms, form)
	}
	if !node.IsLeaf() && isExact(forms[0], node) {
		n.ExactRules = append(n.ExactRules, index)
	}
}

// isExact reports whether a rule is known not to be rounded. It pays for the exact
// rule only where all coefficients end in zeros, as rounded ones seldom do.
func isExact(rule []float64, node tree.Node) bool {
	if slices.ContainsFunc(rule, func(c float64) bool { return math.Float64bits(c)&0xffff != 0 }) {
		return false
	}
	return slices.EqualFunc(rule, node.ExactRule(), func(c float64, r *big.Rat) bool {
		value, isFloat := r.Float64()
		return isFloat && value == c
	})
}

func appendFloats(out []byte, values []float64) []byte {
	for _, v := range values {
		out = binary.LittleEndian.AppendUint64(out, math.Float64bits(v))
	}
	return out
}
