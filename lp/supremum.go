package lp

import (
	"math/big"

	"eqtree/internal/linear"
)

// Supremum is Maximize for a row of either sign, without the cost of a point. It
// returns nil where the row is unbounded.
func (c *Cell) Supremum(objective linear.Row) *big.Rat {
	tableau := c.tableau()
	tableau.Optimize(objective)
	solution := c.solveExactly(objective, tableau)
	if solution == nil || solution.Unbounded {
		return nil
	}
	return solution.Value(objective.Form.Exact().Den)
}
