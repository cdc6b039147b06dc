package lp

import (
	"math/big"
	"math/bits"
	"slices"

	"eqtree/internal/linear"
	"eqtree/lp/internal/exactsimplex"
	"eqtree/lp/internal/primalsimplex"
)

// Signs returns the strict signs that f takes on the cell.
func (c *Cell) Signs(f *Form) (signs Signs) {
	if c.Admits(linear.Row{Form: f, Sign: 1, Strict: true}) {
		signs |= Positive
	}
	if c.Admits(linear.Row{Form: f, Sign: -1, Strict: true}) {
		signs |= Negative
	}
	return signs
}

// SignsOf is Signs for the wanted ones among forms 64·word to 64·word + 63.
func (c *Cell) SignsOf(forms *linear.Forms, word int, wanted uint64) (positive, negative uint64) {
	if polytope := c.polytope(len(c.rows)); polytope != nil {
		return polytope.SignsOf(forms, word, wanted)
	}
	positive, negative = c.tableau().WitnessedSigns(forms, word)
	for open := wanted &^ (positive & negative); open != 0; open &= open - 1 {
		bit := open & -open
		forms.Get(64*word+bits.TrailingZeros64(open), &c.form)
		low, high := c.box.Range(&c.form)
		if positive&bit == 0 && !(high < 0) && c.search(linear.Row{Form: &c.form, Sign: 1, Strict: true}) {
			positive |= bit
		}
		if negative&bit == 0 && !(low > 0) && c.search(linear.Row{Form: &c.form, Sign: -1, Strict: true}) {
			negative |= bit
		}
	}
	return positive & wanted, negative & wanted
}

// Admits reports whether a row holds anywhere on the cell.
func (c *Cell) Admits(row linear.Row) bool {
	polytope := c.polytope(len(c.rows))
	if polytope == nil {
		return c.tableau().Witnessed(row) || c.search(row)
	}
	positive, negative, zero := polytope.Signs(row.Form)
	if row.Sign < 0 {
		positive, negative = negative, positive
	}
	if positive || row.Strict || !zero {
		return positive
	}
	// The row holds on a face of the closure, which the cell may not reach.
	closed := c.box.Bounded() && !slices.ContainsFunc(c.rows, func(r linear.Row) bool { return r.Strict })
	return !negative || closed || c.search(row)
}

// search is Admits by linear programming.
func (c *Cell) search(row linear.Row) bool {
	if c.Err() != nil {
		return true
	}
	tableau := c.tableau()
	switch tableau.Reaches(row) {
	case primalsimplex.Positive:
		return true
	case primalsimplex.Negative:
		c.blockers = tableau.Support
		return false
	}
	solution := c.solveExactly(row, tableau)
	if solution == nil {
		return true
	}
	c.blockers = solution.Support
	return solution.Sign > 0 || solution.Sign == 0 && solution.Attained && !row.Strict
}

// solveExactly returns nil once the context has ended.
func (c *Cell) solveExactly(objective linear.Row, start *primalsimplex.Tableau) *exactsimplex.Solution {
	c.counters.Exact++
	solution := exactsimplex.Maximize(c.ctx, c.box, c.rows, objective.Integers(), start.Tight())
	if solution == nil || !solution.Feasible {
		return nil
	}
	return solution
}

// Blockers explains a refusal that a cell of kind Simplex has just given: the
// constraints at these places in the stack, with the box, rule the row out. The
// slice is valid until the next query.
func (c *Cell) Blockers() []int { return c.blockers }

// Maximize returns the supremum of f on the cell.
func (c *Cell) Maximize(f *Form) Optimum {
	objective, tableau := linear.Row{Form: f, Sign: 1}, c.tableau()
	tableau.Optimize(objective)
	solution := c.solveExactly(objective, tableau)
	if solution == nil {
		point := make([]*big.Rat, c.box.Dim())
		for i := range point {
			point[i] = new(big.Rat)
		}
		return Optimum{Point: point}
	}
	optimum := Optimum{Attained: solution.Attained, Point: solution.Point()}
	if !solution.Unbounded {
		optimum.Value = f.Exact().Eval(solution.Limit())
	}
	return optimum
}

// Point returns a point of the cell, well inside it where that is easy.
func (c *Cell) Point() []*big.Rat {
	if point := c.tableau().Interior(); point != nil {
		return point
	}
	return c.Maximize(NewForm(make([]*big.Rat, c.box.Dim()+1))).Point
}

// Estimate returns a point in or near the cell, which proves nothing. It is valid
// until the next query.
func (c *Cell) Estimate() []float64 { return c.tableau().Estimate() }

// Extent returns about the least and greatest value of f on the cell, or large
// ones where it is unbounded. It proves nothing.
func (c *Cell) Extent(f *Form) (low, high float64) {
	if polytope := c.polytope(len(c.rows)); polytope != nil {
		return polytope.Extent(f)
	}
	tableau := c.tableau()
	return -tableau.Optimize(linear.Row{Form: f, Sign: -1}), tableau.Optimize(linear.Row{Form: f, Sign: 1})
}
