package best

import (
	"math/big"
	"testing"

	"eqtree/internal/linear"
	"eqtree/internal/testkit"
	"eqtree/lp"
)

func TestContradictionsLeaveNoPoint(t *testing.T) {
	proved := 0
	for seed := range testkit.Trials(2000) {
		rng := testkit.Rand(seed)
		cell, empty := lp.NewCell(t.Context(), make([]*big.Rat, 2), make([]*big.Rat, 2), lp.Options{Kind: lp.Simplex}), false
		rows := make([]linear.Row, 2+rng.IntN(3))
		for i := range rows {
			entry := func() *big.Rat { return big.NewRat(rng.Int64N(3)-1, 1) }
			rows[i] = linear.Row{Form: lp.NewForm([]*big.Rat{entry(), entry(), entry()}), Sign: float64(1 - 2*rng.IntN(2)), Strict: rng.IntN(2) == 0}
			empty = empty || !cell.PushRow(rows[i])
		}
		if contradict(rows) {
			if proved++; !empty {
				t.Fatalf("seed %d: rows that hold together were called contradictory", seed)
			}
		}
	}
	if proved == 0 {
		t.Error("nothing was proved")
	}
}

func TestTiedRowsAreFound(t *testing.T) {
	row := func(strict bool, entries ...int64) linear.Row {
		var rats []*big.Rat
		for _, v := range entries {
			rats = append(rats, big.NewRat(v, 7))
		}
		return linear.Row{Form: lp.NewForm(rats), Sign: 1, Strict: strict}
	}
	path := []linear.Row{row(true, 5, 1, -3, 9), row(false, 1, 2, 0, -1), row(true, -4, 1, 1, 8), row(false, 0, -1, 3, 2)}
	var finder tieFinder
	// Twice the second row and the fourth add up to the opposite of this one.
	if tied := finder.find(path, row(true, -2, -3, -3, 0)); len(tied) != 3 || !contradict(tied) {
		t.Errorf("a strict row is not refuted by the %d rows found", len(tied))
	}
	if contradict(finder.find(path, row(false, -2, -3, -3, 0))) {
		t.Error("a row that holds on the ridge was refuted")
	}
}
