package build

import (
	"bytes"
	"context"
	"testing"
	"time"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/lp"
	"eqtree/network"
)

// The solvers' answers mean nothing after an interrupt, so none may reach the
// ledger, whenever it comes.
func TestInterruptsLeaveOnlyTrueEntries(t *testing.T) {
	domains := []string{
		"assume x0 > 0",
		"input x0 int in [-3, 3]\ninput x1 int in [-3, 3]\ninput x2 in [-1, 1]",
		"assume x0 in {-1, 0, 2}\nassume x1 != x2",
		"assume y0 > 1 -> x0 < 0\nassume abs(x1) > 1 or y1 == 0",
	}
	for seed := range testkit.Trials(8) {
		rng := testkit.Rand(seed)
		net := testkit.DegenerateNetwork(rng, 3, 4, 3, 3)
		net.Final = network.Argmax
		spec, err := invariants.Parse(invariants.Options{Inputs: 3, Outputs: 3, Final: string(net.Final)}, invariants.Source{Name: "a.inv", Data: []byte(domains[seed%4])})
		if err != nil {
			t.Fatal(err)
		}
		j, err := NewJob(context.Background(), net, spec, Method{Cells: lp.Kind(seed / 4 % 2), Merge: true})
		if err != nil {
			t.Fatal(err)
		}
		calm, interrupted := NewLedger(), NewLedger()
		complete(t, j, calm, []string{""})
		plan, _ := j.Plan(context.Background(), 1)
		for range 20 {
			ctx, cancel := context.WithTimeout(context.Background(), time.Duration(rng.IntN(2000))*time.Microsecond)
			if _, err := j.Run(ctx, interrupted, plan[0], Options{Workers: 2, MaxRegions: 1000}); err != nil && ctx.Err() == nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			cancel()
		}
		complete(t, j, interrupted, []string{""})
		want, _ := nodesOf(j, calm)
		if got, err := nodesOf(j, interrupted); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: got %x (%v), want %x", seed, got, err, want)
		}
	}
}
