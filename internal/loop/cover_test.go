package loop

import (
	"slices"
	"testing"

	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/testkit"
	"eqtree/internal/zonotope"
)

// Far from 0, the edges of a fine grid are rounded by a good part of a notch.
func TestCellsHoldEveryPointOfAThinPiece(t *testing.T) {
	listed, boxed := 0, 0
	for seed := range testkit.Trials(200) {
		rng, space := testkit.Rand(seed), &zonotope.Space{}
		far := []float64{0, 1e14}[seed%2]
		g := &grid{shear: make(shear, 2), origin: []float64{far + rng.Float64(), rng.Float64()}, size: []float64{0.5 + rng.Float64(), 0.5 + rng.Float64()}, whole: make([]bool, 2), reach: 100}
		if seed%4 == 2 {
			g.shear[1] = []float64{0.75}
		}
		slope := float64(rng.IntN(17)-8) / 4 // so that the points below are exact
		piece := flow.NewPiece(1, box{{Lower: far - 4, Upper: far + 4}, {Lower: -0.125, Upper: 0.125}})
		space.Reset(piece.Set)
		along := piece.Set.Forms[0]
		along.Centre = 0
		piece.Set.Forms[1] = space.Combine(slope, &along, 1, &piece.Set.Forms[1])
		piece.Ranges[1], piece.Set = piece.Set.Forms[1].Range(), space.Keep(piece.Set.Forms)
		var parts []box
		c := g.newCoverer(space)
		if !c.cover(piece, nil, mostPerPiece, func(at cell, e extent) bool { parts = append(parts, g.box(at, e)); return true }) {
			t.Fatalf("seed %d: the piece does not fit", seed)
		}
		listed, boxed = listed+len(parts), boxed+(cellOf(c.last[0])-cellOf(c.first[0])+1)*(cellOf(c.last[1])-cellOf(c.first[1])+1)
		for k := -256; k <= 256; k++ {
			d := float64(k) / 64
			x := g.point([]float64{far + d, slope*d + float64(rng.IntN(3)-1)/8})
			holds := func(side interval.Interval, v float64) bool { return side.Clamp(v) == v }
			if !slices.ContainsFunc(parts, func(b box) bool { return holds(b[0], x[0]) && holds(b[1], x[1]) }) {
				t.Fatalf("seed %d: no cell holds %v", seed, x)
			}
		}
	}
	if 2*listed > boxed {
		t.Errorf("%d cells are listed, of the %d in the pieces' boxes", listed, boxed)
	}
}
