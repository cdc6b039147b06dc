package build

// This file stops the work on a subtree whose outcome bounds can tell. The tree is the
// same with or without it, so when to ask is a matter of speed alone. That depends only
// on the path, so that every worker visits the same regions.

import (
	"eqtree/internal/linear"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/tree/internal/ahead"
)

// A foresight is what bounds have shown of the current subtree, and their means.
type foresight struct {
	bounder *ahead.Bounder // nil where nothing can be gained
	merges  bool
	gate    int // the first layer of a clip

	champion int  // the action of every leaf, or -1
	constant bool // all leaves merge into the first
}

// Foresees reports whether bounds may spare the build some of its work.
func (j *Job) Foresees() bool { return j.foresees(j.Method) }

func (j *Job) foresees(m Method) bool {
	return m.Pruning == During && !m.Exhaustive && !j.domain.MentionsOutputs() && (j.net.Final == network.Argmax || m.Merge && ahead.FirstGate(j.net) > 0)
}

// foresee lets the walker stop early in the tree of this method.
func (w *walker) foresee(m Method) {
	if !w.foresees(m) {
		return
	}
	var maps []*linear.Map
	for _, l := range w.layers {
		maps = append(maps, l.affine)
	}
	w.ahead.bounder, w.ahead.merges, w.ahead.gate, w.tracks = ahead.New(w.net, maps), m.Merge, ahead.FirstGate(w.net), true
}

// A patience says how large a subtree must promise to be to repay a question.
type patience struct {
	open int // units, in the layer before the scores or the clip
	wait int // rules between questions in an earlier layer, for each layer still to come
}

// On the simplex, a question costs two linear programs for each unit that may be open.
var onVertices, onSimplex = patience{2, 2}, patience{5, 6}

// worthAsking reports whether bounds are likely to pay at a node of this layer.
func (w *walker) worthAsking(layer, open int) bool {
	a := &w.ahead
	if a.bounder == nil || a.champion >= 0 || a.constant || len(w.path) < w.prefix {
		return false
	}
	later := len(w.layers) - 2 - layer // hidden layers
	if w.net.Final != network.Argmax {
		later = a.gate - 1 - layer
	}
	if later < 0 || later > 0 && !a.merges || later == 0 && open < onVertices.open {
		return false
	}
	can, vertices := w.region.Hull().CanBound()
	policy := onSimplex
	if vertices {
		policy = onVertices
	}
	switch {
	case !can:
		return false
	case !a.merges:
		return vertices && open >= 2*policy.open
	case later == 0:
		return open >= policy.open
	}
	return len(w.path)%(1+later*policy.wait) == 0
}

// lookAhead asks about a node whose decided units have all been added to partial. It
// reports whether that has finished the subtree.
func (w *walker) lookAhead(s *stage, open []int32, result *subtree) (finished bool) {
	a := &w.ahead
	node := ahead.Node{Cell: w.region.Hull(), Layer: s.layer, Forms: s.forms, Open: open, Partial: s.partial}
	switch {
	case w.net.Final != network.Argmax:
		a.constant = a.bounder.Constant(&node)
	case !a.merges:
		a.champion = a.bounder.Champion(&node)
		w.tracks = a.champion < 0
	default:
		if winner := a.bounder.Winner(&node); winner >= 0 {
			w.leaf(treefile.Label{Kind: treefile.ActionLeaf, Index: winner}, probe{}, result)
			return true
		}
	}
	return false
}

// forget ends the subtree that lookAhead was asked about.
func (w *walker) forget() { w.ahead.champion, w.ahead.constant, w.tracks = -1, false, true }

// untrackedLeaf makes a leaf for which the outputs were not worked out.
func (w *walker) untrackedLeaf(result *subtree) {
	label := treefile.Label{Kind: treefile.FormulaLeaf}
	if w.ahead.champion >= 0 {
		label = treefile.Label{Kind: treefile.ActionLeaf, Index: w.ahead.champion}
		w.pending.Pruned += int64(w.net.Outputs() - 1)
	}
	w.leaf(label, probe{}, result)
}
