package search

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/bounds"
	"eqtree/internal/problem"
	"eqtree/internal/testkit"
	"eqtree/network"
)

func mustFind(t *testing.T, p *problem.Problem, workers int) *problem.Point {
	t.Helper()
	result, err := Find(t.Context(), p, Options{Workers: workers})
	if err != nil || result.Undecided != nil {
		t.Fatalf("got %+v, %v", result, err)
	}
	return result.Point
}

// alternative draws a small box and a limit on the outputs that is just out of reach there, unless it is to be met.
// The oracle is the exact network at one corner, and the sum of the weights' sizes as a Lipschitz constant.
func alternative(rng *rand.Rand, net *network.Network, met bool) string {
	corner, width := []*big.Rat{big.NewRat(int64(rng.IntN(9)-4), 10), big.NewRat(int64(rng.IntN(201)-100), 100)}, int64(rng.IntN(2))
	y, sign, other := net.RawExact(corner), int64(1-2*rng.IntN(2)), int64(rng.IntN(3))
	value := new(big.Rat).Add(y[0], y[1].Mul(y[1], big.NewRat(other, 1)))
	value.Mul(value, big.NewRat(sign, 1))
	comparison := ">="
	if !met {
		steepness := 3.0
		for _, l := range net.Layers {
			steepness *= float64(l.In) * max(slices.Max(l.Weights), -slices.Min(l.Weights))
		}
		value.Add(value, big.NewRat(width*int64(math.Ceil(steepness)), 1e6))
		comparison = ">"
	}
	return fmt.Sprintf("(a - %s in [0, %d/1e6] and b - %s in [0, %[2]d/1e6] and %[4]d * (y0 + %[5]d * y1) %[6]s %[7]s)",
		corner[0].RatString(), width, corner[1].RatString(), sign, other, comparison, value.RatString())
}

func TestTheSieveKeepsTheOneAlternativeThatIsMet(t *testing.T) {
	const count = 2 * mostAlternatives
	for seed := range testkit.Trials(16) {
		rng := testkit.Rand(seed)
		net, met := testkit.Network(rng, 2, 6, 6, 2), rng.IntN(count+count/3)
		alternatives := make([]string, count)
		for k := range alternatives {
			alternatives[k] = alternative(rng, net, k == met)
		}
		p := problemFor(t, net, "input a"+[]string{"", " in [-1, 1]"}[seed%2]+"\ninput b\nassert not ("+strings.Join(alternatives, " or ")+")")
		d := longDisjunction(p)
		if d == nil {
			t.Fatalf("seed %d: the disjunction is not found", seed)
		}
		// Those without width are ties, which only the exact solver can refute.
		if left := len(slices.Concat(d.sift(t.Context())...)); left > 3*count/4 {
			t.Errorf("seed %d: the sieve leaves %d of %d", seed, left, count)
		}
		point := mustFind(t, p, 1)
		if (point != nil) != (met < count) || !reflect.DeepEqual(point, mustFind(t, p, 3)) {
			t.Fatalf("seed %d: got %v, and alternative %d of %d is met", seed, point, met, count)
		}
	}
}

func TestAStoppedSieveRefutesNothing(t *testing.T) {
	net := testkit.Network(testkit.Rand(1), 1, 4, 1)
	p := problemFor(t, net, "input a in [0, 100]\nassert forall i in 0..99: a in [i, i + 1] -> y0 > 1e9")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, p, Options{}); err == nil || longDisjunction(p) == nil || mustFind(t, p, 1) == nil {
		t.Errorf("got %v", err)
	}
}

// One input is free, and the limit is the network's exact value at one of its ends.
func TestPinnedInputsKeepTheirExactValues(t *testing.T) {
	const inputs = 20
	for seed := range testkit.Trials(20) {
		rng := testkit.Rand(seed)
		net, x, text := testkit.Network(rng, inputs, 5, 4, 1), make([]*big.Rat, inputs), ""
		for i := range x {
			x[i] = big.NewRat(int64(rng.IntN(61)-30), 30)
			text += fmt.Sprintf("input v%d in [%s, %[2]s + %d/1e9]\n", i, x[i].RatString(), seed%2*(i/(inputs-1)))
		}
		first := net.RawExact(x)[0]
		x[inputs-1].Add(x[inputs-1], big.NewRat(int64(seed%2), 1e9))
		most := slices.MaxFunc([]*big.Rat{first, net.RawExact(x)[0]}, (*big.Rat).Cmp).RatString()
		p := problemFor(t, net, text+"assert y0 < "+most)
		if q, _ := p.Bounded(t.Context()); len(compile(q.Pinned()).free) != 1 {
			t.Fatalf("seed %d: the inputs are not pinned", seed)
		}
		if point := mustFind(t, p, 1); point == nil || net.RawExact(point.Values[:inputs])[0].RatString() != most {
			t.Errorf("seed %d: got %v", seed, point)
		}
		if point := mustFind(t, problemFor(t, net, text+"assert y0 <= "+most), 1); point != nil {
			t.Errorf("seed %d: got %v", seed, point)
		}
	}
}

func TestAProbeSolvesACrowdedRoot(t *testing.T) {
	const inputs = 300
	net := testkit.Network(testkit.Rand(1), inputs, 240, 3)
	p := problemFor(t, net, fmt.Sprintf("input x[%d] in [-1, 1]\nassert y0 < 1e6 and y1 < 1e6 and y2 < 1000", inputs))
	q, _ := p.Bounded(t.Context())
	g := compile(q)
	w, n := newWorker(t.Context(), g, p.Confirm), g.root(g.box())
	w.task, w.stopped = &task{}, func() bool { return false }
	if w.propagate(n); w.bound(n, nil, w.net(0)) == bounds.Bounded || !n.crowded || w.task.found == nil {
		t.Fatalf("crowded %t, found %v", n.crowded, w.task.found)
	}
	if y := net.RawExact(w.task.found.Values[:inputs])[2]; y.Cmp(big.NewRat(1000, 1)) < 0 {
		t.Errorf("the output is %v", y)
	}
}

// The network's exact values at the points are the oracle.
func TestTheSieveTakesADomainOfManyPoints(t *testing.T) {
	for seed := range testkit.Trials(10) {
		rng := testkit.Rand(seed)
		net, points, outputs := testkit.Network(rng, 2, 6, 6, 1), []string{}, []*big.Rat{}
		for range 2 * mostAlternatives {
			a, b := big.NewRat(int64(rng.IntN(201)-100), 30), big.NewRat(int64(rng.IntN(201)-100), 30)
			points, outputs = append(points, fmt.Sprintf("(a == %v and b == %v)", a, b)), append(outputs, net.RawExact([]*big.Rat{a, b})[0])
		}
		for comparison, holds := range map[string]bool{"<": false, "<=": true} {
			p := problemFor(t, net, fmt.Sprintf("input a\ninput b\nassume %s\nassert y0 %s %v", strings.Join(points, " or "), comparison, slices.MaxFunc(outputs, (*big.Rat).Cmp)))
			if point := mustFind(t, p, 2); longDisjunction(p) == nil || (point == nil) != holds {
				t.Fatalf("seed %d, %s: got %v", seed, comparison, point)
			}
		}
	}
}
