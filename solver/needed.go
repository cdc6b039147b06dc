package solver

import (
	"slices"

	"eqtree/internal/linear"
)

// Needed drops rows until none follows from the others in the region, and returns the
// places of those that are left. Some point of the region must meet all the rows.
func (r *Region) Needed(rows []linear.Row) []int {
	all := make([]int, len(rows))
	for i := range all {
		all[i] = i
	}
	return r.neededOf(rows, all, nil)
}

// neededOf judges some rows while others hold.
func (r *Region) neededOf(rows []linear.Row, judged, others []int) []int {
	for _, i := range others {
		if !r.Push(rows[i]) { // only after the context has ended
			return judged
		}
		defer r.Pop()
	}
	if len(judged) <= 1 {
		if len(judged) == 0 || r.Admits(rows[judged[0]].Not()) {
			return judged
		}
		return nil
	}
	// Each half is tested with the other one pushed, so that k rows take about
	// k log k pushes and not k².
	early, late := judged[:len(judged)/2], judged[len(judged)/2:]
	early = r.neededOf(rows, early, late)
	return slices.Concat(early, r.neededOf(rows, late, early))
}
