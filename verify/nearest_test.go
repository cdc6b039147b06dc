package verify

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/testkit"
	"eqtree/network"
)

func argmaxAt(net *network.Network, x []*big.Rat) int {
	scores := net.RawExact(x)
	return slices.Index(scores, slices.MaxFunc(scores, (*big.Rat).Cmp))
}

func TestNearestOnKnownBorders(t *testing.T) {
	net := identity(network.Argmax) // chooses 1 where b > a
	for _, c := range []struct {
		domain string
		a, b   float64
		units  []float64
		want   float64
	}{
		{square, 0.5, 0, nil, 0.125},
		{square, 0, 0.5, nil, 0.125},
		{square, 0.5, 0, []float64{1}, 0.25},
		{square, 0.5, 0, []float64{1, 3}, 0.125},
		{square, 0.25, 0.25, nil, 0},
		{square, 3, 0, []float64{1}, 2},
		{"", 1000, 0, nil, 500},
		{square + "\nassume b <= 0", 0.5, 0, []float64{1}, 0.5},
		{square + "\nassume abs(a - b) >= 0.5", 0.5, 0, []float64{1}, 0.5},
		{square + "\nassume a >= b", 0.5, 0, nil, math.Inf(1)},
		{"input a int in [-4, 4]\ninput b int in [-4, 4]", 2, 0, []float64{1}, 2},
		{square + "\nvar gap in [0.5, 1]\nassume abs(a - b) >= gap", 0.5, 0, []float64{1}, 0.5},
	} {
		x := []*big.Rat{exact.Shortest(c.a), exact.Shortest(c.b)}
		action := argmaxAt(net, x)
		got, err := Nearest(t.Context(), net, parse(t, net, c.domain), x, action, NearestOptions{Units: c.units})
		if err != nil || got.Distance != c.want {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		} else if at := got.At; (at == nil) != math.IsInf(c.want, 1) || at != nil && (argmaxAt(net, at.Inputs) == action || got.Seen > c.want*1.0001+2e-6 || at.Vars[distanceName] != nil) {
			t.Errorf("%+v: the example is %+v, at %v", c, at, got.Seen)
		}
	}
}

func TestNoSampleIsNearerThanNearest(t *testing.T) {
	found := 0
	for seed := range testkit.Trials(30) {
		rng := testkit.Rand(seed)
		net := testkit.Network(rng, 2, 8, 6, 3)
		if seed%3 == 0 {
			net = testkit.DegenerateNetwork(rng, 2, 5, 4, 3)
		}
		net.Final = network.Argmax
		x := []*big.Rat{big.NewRat(rng.Int64N(17)-8, 2), big.NewRat(rng.Int64N(17)-8, 4)}
		action := argmaxAt(net, x)
		got, err := Nearest(t.Context(), net, parse(t, net, "input a in [-4, 4]\ninput b in [-2, 2]"), x, action, NearestOptions{})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		distance := func(y []*big.Rat) float64 {
			return max(math.Abs(exact.Finite(y[0])-exact.Finite(x[0]))/8, math.Abs(exact.Finite(y[1])-exact.Finite(x[1]))/4)
		}
		if got.At != nil {
			if found++; argmaxAt(net, got.At.Inputs) == action || distance(got.At.Inputs) > got.Distance*1.0001+2e-6 {
				t.Errorf("seed %d: %v is no example for %+v", seed, got.At.Inputs, got)
			}
		}
		for i := range int64(17 * 17) {
			if y := []*big.Rat{big.NewRat(i/17-8, 2), big.NewRat(i%17-8, 4)}; distance(y) < got.Distance && argmaxAt(net, y) != action {
				t.Fatalf("seed %d: %v is nearer than %+v", seed, y, got)
			}
		}
	}
	if found < 10 {
		t.Errorf("only %d networks had another action", found)
	}
}

func TestAnInterruptedNearestClaimsNoMoreThanTheTruth(t *testing.T) {
	net, x := identity(network.Argmax), []*big.Rat{big.NewRat(1, 2), new(big.Rat)}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got, err := Nearest(ctx, net, parse(t, net, square), x, 0, NearestOptions{})
	if !errors.Is(err, context.Canceled) || got != nil && got.Distance > 0.125 {
		t.Errorf("got %+v, %v", got, err)
	}
}
