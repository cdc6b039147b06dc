package regions

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/solver"
)

// Written out, each of these conditions has 2^40 walls or more.
func TestPiecesOfManyMaximaHaveFewWallsAndStayInside(t *testing.T) {
	sum := "0"
	for i := range 40 {
		sum += fmt.Sprintf(" + abs(x0 - %d*x1/40)", i)
	}
	for _, condition := range []string{
		sum + " < 20",
		strings.Repeat("abs(", 200) + "x0" + strings.Repeat(" - x1/300)", 200) + " < 0.2",
		strings.Repeat("abs(", 200) + "x0" + strings.Repeat(")", 200) + " < 0.6",
	} {
		spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 1, Box: "-1:1,-1:1", Assume: []string{condition}})
		if err != nil {
			t.Fatal(err)
		}
		modelAt := func(x, y int64) *solver.Model {
			values := make([]*big.Rat, len(spec.Variables))
			values[0], values[1] = big.NewRat(x, 4), big.NewRat(y, 4)
			for v := spec.Output(1); v < len(values); v++ {
				_, values[v] = formula.Largest(spec.Variables[v].Maximum, values)
			}
			return &solver.Model{Values: values}
		}
		p, inside := pieceAround(spec, spec.Domain(), modelAt(2, 3), nil), 0
		for i := range int64(81) {
			at := modelAt(i%9-4, i/9-4).Values
			if slices.ContainsFunc(p.walls, func(w wall) bool { sign := w.form.Eval(at[:2]).Sign(); return sign < 0 || sign == 0 && w.strict }) {
				continue
			}
			if inside++; !spec.Domain().Holds(at, nil) {
				t.Errorf("%.40s: the piece holds %v", condition, at[:2])
			}
		}
		if inside == 0 || len(p.walls) > 5000 {
			t.Errorf("%.40s: %d walls hold %d points", condition, len(p.walls), inside)
		}
	}
}
