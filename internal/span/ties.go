package span

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/lp"
)

// freePerDirection is how many coordinates may move along each direction near a tie. It affects speed only.
const freePerDirection = 3

// settle decides what a game has left too close to call. Such rows usually meet in a face that
// passes through the game's point, so it first frees only a few coordinates of that point.
func (c *Cell) settle(rows []linear.Row) bool {
	c.Ties++
	point := make([]float64, c.box.Dim())
	for i, k := range c.game.corners {
		if k != nil && c.game.value(i) > 0 {
			floats.AddScaled(point, c.game.value(i), c.place(k.slopes, c.work))
		}
	}
	var few, all []int
	for _, d := range c.directions {
		var used []int
		for i := range point {
			if d.Exact().Num[i].Sign() != 0 {
				used = append(used, i)
			}
		}
		reach := func(i int) float64 { return math.Abs(d.Floats[i]) * min(point[i]-c.box.Low[i], c.box.High[i]-point[i]) }
		slices.SortFunc(used, func(i, j int) int { return cmp.Compare(reach(j), reach(i)) })
		few, all = append(few, used[:min(len(used), freePerDirection)]...), append(all, used...)
	}
	return c.meetNear(rows, point, few) || c.meetNear(rows, point, all)
}

// meetNear reports whether the rows have a common point at which all coordinates but the free
// ones are those of a point, or the nearest in the box.
func (c *Cell) meetNear(rows []linear.Row, point []float64, free []int) bool {
	slices.Sort(free)
	free = slices.Compact(free)
	fixed := slices.Clone(c.box.Lower)
	for i, x := range point {
		if x >= c.box.High[i] {
			fixed[i] = c.box.Upper[i]
		} else if x > c.box.Low[i] { // between the bounds' nearest floats is between the bounds
			fixed[i] = new(big.Rat).SetFloat64(x)
		}
	}
	var lower, upper []*big.Rat
	for _, i := range free {
		lower, upper, fixed[i] = append(lower, c.box.Lower[i]), append(upper, c.box.Upper[i]), nil
	}
	at := exact.NewVector(fixed)
	var forms []*linear.Form
	for _, d := range c.directions {
		f := exact.Vector{Num: make([]big.Int, len(free)+1), Den: new(big.Int).Mul(d.Exact().Den, at.Den)}
		for k, i := range free {
			f.Num[k].Mul(&d.Exact().Num[i], at.Den)
		}
		f.Num[len(free)].Set(exact.Dot(at.Num, d.Exact().Num))
		forms = append(forms, linear.FromExact(f))
	}
	forms = append(forms, one(len(free)))
	lifted := make([]linear.Row, len(rows))
	for i, r := range rows {
		lifted[i] = linear.Row{Form: linear.Combine(r.Form.Exact().Rats(), forms), Sign: r.Sign, Strict: r.Strict}
	}
	return lp.NewCell(c.ctx, lower, upper, lp.Options{Kind: lp.Simplex, Counters: c.counters}).Confine(lifted) < 0
}
