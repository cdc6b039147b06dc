package export

import (
	"context"
	"math"
)

// This file lets a walk skip the top of the tree. The domain's box is cut into
// equal cells, and each cell records the deepest node that all of its points pass
// through. With few inputs, most walks then start a few rules above their leaf.

const (
	minGridRules = 32 // a smaller tree is walked as quickly from its root
	minGridSide  = 4
	cellsPerRule = 16
	maxCells     = 1 << 18
	// overlap, in cells, exceeds the rounding in the computation of a point's cell.
	overlap = 1e-6
)

// An axis puts input x in the slice trunc((x - Origin)·Density), below Slices.
type axis struct {
	Input, Slices   int
	Origin, Density float64
}

// A grid has a starting node for each cell. The last axis varies fastest.
type grid struct {
	Axes   []axis
	Starts []int
}

// newGrid returns nil where a grid would not pay, or the box does not allow one.
func newGrid(ctx context.Context, t *tables, lower, upper []float64) *grid {
	const moderate = 1e150
	g, size := &grid{}, 1.0
	for i := range lower {
		if size = max(size, math.Abs(lower[i]), math.Abs(upper[i])); upper[i]-lower[i] > 1/moderate {
			g.Axes = append(g.Axes, axis{Input: i, Origin: lower[i]})
		}
	}
	side := gridSide(min(cellsPerRule*len(t.children), maxCells), len(g.Axes))
	if size > moderate || len(t.children) < minGridRules || side < minGridSide {
		return nil
	}
	for k := range g.Axes {
		a := &g.Axes[k]
		a.Slices, a.Density = side, (float64(side)-overlap)/(upper[a.Input]-a.Origin)
	}
	// The corners' own rounding costs less than the point's margin once more.
	f := gridFiller{ctx, t, g, append([]float64(nil), lower...), append([]float64(nil), upper...), 4 * t.margin() * size}
	f.fill(0, t.root)
	return g
}

// gridSide returns the largest side with side^axes ≤ cells.
func gridSide(cells, axes int) (side int) {
	for ; axes > 0; side++ {
		rest := cells
		for range axes {
			rest /= side + 1
		}
		if rest == 0 {
			break
		}
	}
	return side
}

type gridFiller struct {
	ctx          context.Context
	tables       *tables
	grid         *grid
	lower, upper []float64 // of the cells being filled
	margin       float64
}

// fill appends the starts of all cells that share the slices of the axes before k.
func (f *gridFiller) fill(k, node int) {
	node = f.descend(node)
	if k == len(f.grid.Axes) {
		f.grid.Starts = append(f.grid.Starts, node)
		return
	}
	a := f.grid.Axes[k]
	lower, upper := f.lower[a.Input], f.upper[a.Input]
	for slice := 0; slice < a.Slices && f.ctx.Err() == nil; slice++ {
		f.lower[a.Input] = a.Origin + (float64(slice)-overlap)/a.Density
		f.upper[a.Input] = a.Origin + (float64(slice+1)+overlap)/a.Density
		f.fill(k+1, node)
	}
	f.lower[a.Input], f.upper[a.Input] = lower, upper
}

// descend follows the rules that have one sign on the whole box.
func (f *gridFiller) descend(node int) int {
	for node >= 0 {
		rule := f.tables.rule(node)
		least, most := rule[len(f.lower)], rule[len(f.lower)]
		for i := range f.lower {
			// The conversions forbid fusing, so that every CPU writes the same file.
			a, b := float64(rule[i]*f.lower[i]), float64(rule[i]*f.upper[i])
			least, most = least+min(a, b), most+max(a, b)
		}
		switch {
		case least > f.margin:
			node = f.tables.children[node][0]
		case most < -f.margin:
			node = f.tables.children[node][1]
		default:
			return node
		}
	}
	return node
}
