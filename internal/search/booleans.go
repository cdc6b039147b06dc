package search

import (
	"sync"

	"eqtree/internal/circuit"
	"eqtree/internal/pieces"
	"eqtree/internal/problem"
)

// mostRemembered bounds the size, in nodes of the formula, of all the sessions that
// outlast their tasks.
const mostRemembered = 1 << 17

// booleans is the Boolean structure of a program's formula.
type booleans struct {
	logic *circuit.Circuit
	goal  circuit.Literal

	prepare  sync.Once
	question *pieces.Question
}

// A memory is what gini has learned about the formula. It belongs to a place in the
// round and not to a worker, so that the models do not depend on who takes a task.
type memory struct{ session *pieces.Session }

// trim ends the session of a late place, where the formula is large.
func (m *memory) trim(g *program, place int) {
	if place*len(g.logic.Nodes) > mostRemembered {
		m.session = nil
	}
}

// refuted reports whether gini shows that the node's decisions cannot be met in its
// box, whatever the network does, or else whether its model ended the task.
func (w *worker) refuted(n *node) bool {
	w.prepare.Do(func() { w.question = pieces.NewQuestion(w.ctx, w.Spec(0).Variables, w.logic, w.goal) })
	m := w.task.memory
	if m.session == nil {
		m.session = w.question.NewSession(w.ctx)
	}
	ranges := make([]pieces.Range, len(w.free))
	for i, v := range w.free {
		ranges[i] = pieces.Range{Variable: v, Lower: problem.Rat(n.Box.Lower[i]), Upper: problem.Rat(n.Box.Upper[i])}
	}
	var assumed []circuit.Literal
	for d := n.decisions; d != nil; d = d.earlier {
		assumed = append(assumed, d.literal)
	}
	w.task.work += exactWork
	values := m.session.Solve(ranges, assumed)
	if w.task.err = w.ctx.Err(); values == nil || w.task.err != nil {
		return true
	}
	for _, r := range ranges { // one that the formula does not mention may be anywhere
		if value := &values[r.Variable]; (*value).Cmp(r.Lower) < 0 {
			*value = r.Lower
		} else if (*value).Cmp(r.Upper) > 0 {
			*value = r.Upper
		}
	}
	w.try(values)
	return w.finished()
}
