package search

import (
	"eqtree/internal/expr"
	"eqtree/internal/interval"
)

// pairColumns returns the columns that do the same in two runs, so that bounds can follow
// their differences. places has the columns of each live run's network.
func (g *program) pairColumns(runs []int, places [][]int, columns []int) (pairs [][2]int) {
	if len(runs) < 2 {
		return nil
	}
	ranges := g.Ranges(g.live)
	for ; len(runs) > 1; runs = runs[2:] {
		first, second := runs[0], runs[1]
		if g.Feeds(first, second) {
			continue
		}
		var box []interval.Interval
		for _, v := range g.Runs[first].Inputs {
			box = append(box, ranges[v])
		}
		if f, h := g.Runs[first].Net, g.Runs[second].Net; f.Inputs() == h.Inputs() {
			for _, nodes := range expr.Match(f, h, box) {
				pairs = append(pairs, [2]int{places[first][f.Inputs()+nodes[0]], places[second][f.Inputs()+nodes[1]]})
			}
		}
		for v, u := range g.Counterparts(second, first, g.live) {
			if u >= 0 && !g.Variables[v].IsRaw() {
				pairs = append(pairs, [2]int{columns[u], columns[v]})
			}
		}
	}
	return pairs
}
