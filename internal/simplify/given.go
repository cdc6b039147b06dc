package simplify

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/simplified"
	"eqtree/internal/simplify/oblique"
)

// This file bounds the error of a tree that was fitted or edited elsewhere. No rule or
// formula changes, and whatever the file claims of its error is ignored.

// A givenTree is what is read of the JSON that export writes.
type givenTree struct {
	Final         *string
	Scale, Offset []float64
	Lower, Upper  []float64
	Nodes         []struct {
		W, B               json.RawMessage
		Then, Else, Action *int
	}
	taken []bool // the nodes that have a place in the tree
}

func readGiven(data []byte, source *simplified.Source) (*simplified.Tree, error) {
	var g givenTree
	if err := json.Unmarshal(data, &g); err != nil {
		return nil, fmt.Errorf("it is not what `export --format json` writes: %w", err)
	}
	if g.Final != nil && (*g.Final != fmt.Sprint(source.Final) || !slices.Equal(g.Scale, source.Scale) || !slices.Equal(g.Offset, source.Offset)) {
		return nil, errors.New("its final step, scale or offset is not the network's")
	}
	if len(g.Nodes) == 0 || len(g.Nodes) >= 2*MostLeaves {
		return nil, fmt.Errorf("it has %d nodes, and needs 1 to %d", len(g.Nodes), 2*MostLeaves-1)
	}
	g.taken = make([]bool, len(g.Nodes))
	root, err := g.node(0, 0)
	if err != nil {
		return nil, err
	}
	if stray := slices.Index(g.taken, false); stray >= 0 {
		return nil, fmt.Errorf("no rule leads to node %d", stray)
	}
	for _, limits := range [][]float64{g.Lower, g.Upper} {
		for k, limit := range limits {
			if math.Abs(limit) == math.MaxFloat64 { // JSON has no infinity
				limits[k] = math.Copysign(math.Inf(1), limit)
			}
		}
	}
	t := &simplified.Tree{Root: root}
	if len(g.Lower)+len(g.Upper) > 0 {
		t.Lower, t.Upper = g.Lower, g.Upper
	}
	return t, t.Validate(source)
}

func (g *givenTree) node(index, depth int) (n *simplified.Node, err error) {
	switch {
	case index < 0 || index >= len(g.Nodes):
		return nil, fmt.Errorf("there is no node %d", index)
	case g.taken[index]:
		return nil, fmt.Errorf("node %d is reached twice", index)
	case depth > mostDepth:
		return nil, fmt.Errorf("it is more than %d rules deep", mostDepth)
	}
	g.taken[index] = true
	given, n := g.Nodes[index], &simplified.Node{Action: -1}
	var rule []float64
	var constant float64
	var rows [][]float64
	var constants []float64
	switch isLeaf := given.Then == nil && given.Else == nil; {
	case isLeaf && given.Action != nil:
		n.Action = *given.Action
	case isLeaf && errors.Join(json.Unmarshal(given.W, &rows), json.Unmarshal(given.B, &constants)) == nil && len(rows) == len(constants):
		for k, row := range rows {
			n.Formula = append(n.Formula, oblique.Decimals(append(row, constants[k])))
		}
	case given.Then != nil && given.Else != nil && errors.Join(json.Unmarshal(given.W, &rule), json.Unmarshal(given.B, &constant)) == nil:
		n.Rule = oblique.Decimals(append(rule, constant))
		if n.Then, err = g.node(*given.Then, depth+1); err == nil {
			n.Else, err = g.node(*given.Else, depth+1)
		}
	default:
		err = fmt.Errorf("node %d is neither a rule with w, b, then and else, nor a leaf with an action or with rows of w and b", index)
	}
	return n, err
}

// boundGiven proves what it can of a tree, as for one that was fitted with Leaves.
func (j *job) boundGiven(random *rand.Rand, given *simplified.Node, visits []visit) (*oblique.Node, []*claim, error) {
	const spread = 2000
	asking, cancel := j.until(searchShare / 3)
	defer cancel()
	j.Progress(-1, "asking the network")
	inputs := append(j.domain.NewSampler(random).Spread(j.seeds, spread, ended(asking)), j.seeds...)
	for _, v := range visits {
		inputs = append(inputs, j.domain.AtInputs(v.inputs))
	}
	w := j.newWorker(random, inputs)
	w.Stop = ended(asking)
	points, err := w.askAll(inputs)
	if err != nil {
		return nil, nil, err
	}
	root := w.framed(given)
	j.Leaves = root.Leaves()
	claims, err := w.boundLeaves(root, points)
	return root, claims, err
}

// framed gives a subtree its forms over the frame as well. Those only guide the attacks.
func (w *worker) framed(n *simplified.Node) *oblique.Node {
	if !n.IsLeaf() {
		return &oblique.Node{Rule: w.overFrame(n.Rule), Decimals: []simplified.Form{n.Rule}, Then: w.framed(n.Then), Else: w.framed(n.Else)}
	}
	leaf := &oblique.Node{Action: n.Action, Decimals: n.Formula}
	for _, form := range n.Formula {
		leaf.Formula = append(leaf.Formula, w.overFrame(form))
	}
	return leaf
}

func (w *worker) overFrame(form simplified.Form) (over []float64) {
	centre := slices.Clone(w.seeds[0][:w.spec.Inputs]) // an input that is no axis does not vary
	for _, a := range w.Axes {
		centre[a.Input] = a.Centre
		over = append(over, exact.Finite(form[a.Input])*a.Spread)
	}
	constant := exact.Finite(form[len(centre)])
	for i, x := range centre {
		constant += exact.Finite(form[i]) * x
	}
	return append(over, constant)
}
