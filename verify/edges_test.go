package verify

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"eqtree/internal/display"
	"eqtree/invariants"
	"eqtree/network"
)

// query states that y0 ≥ 1.5 is unsafe for x0 from lower to upper.
func query(name string, lower, upper int) invariants.Source {
	return invariants.Source{Name: name, Data: fmt.Appendf(nil, `(declare-const X_0 Real)(declare-const X_1 Real)
(declare-const Y_0 Real)(declare-const Y_1 Real)(assert (>= X_0 %d))(assert (<= X_0 %d))(assert (>= Y_0 1.5))`, lower, upper)}
}

func TestNothingElseEmptiesAQuery(t *testing.T) {
	narrow := invariants.Source{Name: "c.inv", Data: []byte("assume x0 > 3")}
	for _, c := range []struct {
		sources []invariants.Source
		refusal string
	}{
		{[]invariants.Source{query("a.vnnlib", 0, 2), query("b.vnnlib", 0, 1)}, "a.vnnlib and b.vnnlib are both VNN-LIB"},
		{[]invariants.Source{query("a.vnnlib", 0, 2), narrow}, "c.inv:1"},
		{[]invariants.Source{query("a.vnnlib", 2, 0), narrow}, ""},
	} {
		spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 2}, c.sources...)
		if err != nil {
			t.Fatal(err)
		}
		report, err := Asserts(t.Context(), identity(network.None), spec, Options{})
		if c.refusal == "" && (err != nil || !report.EmptyDomain) || c.refusal != "" && !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("got %+v and %v, want the refusal %q", report, err, c.refusal)
		}
	}
}

func TestAnInterruptNeverHidesVacuity(t *testing.T) {
	net := identity(network.None)
	spec := parse(t, net, square, "assert y0 > 2 -> false", "assert y1 < 3")
	for reports := 1; ; reports++ {
		ctx, cancel := context.WithCancel(t.Context())
		left := reports
		report, err := Asserts(ctx, net, spec, Options{Progress: func(int64) {
			if left--; left == 0 {
				cancel()
			}
		}})
		if cancel(); err != nil {
			t.Fatal(err)
		}
		if r := report.Results[0]; r.Vacuous != (r.Verdict == Holds) || left > 0 && !r.Vacuous {
			t.Fatalf("interrupted after %d reports: %+v", reports, r)
		}
		if left > 0 {
			return
		}
	}
}

func TestAPrintedRangeHolds(t *testing.T) {
	net := identity(network.None)
	// Each end lies between the float 0.1 and the decimal 0.1.
	const domain = "input a in [-0.1000000000000000055, 0.1000000000000000055]\ninput b in [0, 1]"
	reachable, err := Reach(t.Context(), net, parse(t, net, domain), Options{}, "y0")
	if err != nil {
		t.Fatal(err)
	}
	r := reachable.Ranges[0]
	assert := fmt.Sprintf("assert y0 in [%s, %s]", display.Float(r.Min.Value), display.Float(r.Max.Value))
	if got := decide(t, net, domain, assert).Verdict; got != Holds {
		t.Errorf("%s is %s", assert, got)
	}
}
