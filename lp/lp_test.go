package lp

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/testkit"
)

// inequality is entries·(x, 1) > 0, or ≥ 0.
type inequality struct {
	entries []*big.Rat
	strict  bool
}

// feasible is Fourier-Motzkin elimination, which shares nothing with the cells.
func feasible(system []inequality, n int) bool {
	for v := range n {
		var next []inequality
		for _, p := range system {
			if p.entries[v].Sign() == 0 {
				next = append(next, p)
			}
			for _, q := range system {
				if p.entries[v].Sign() <= 0 || q.entries[v].Sign() >= 0 {
					continue
				}
				sum := inequality{strict: p.strict || q.strict}
				factor := new(big.Rat).Quo(p.entries[v], q.entries[v])
				for c := range p.entries {
					term := new(big.Rat).Mul(factor, q.entries[c])
					sum.entries = append(sum.entries, term.Sub(p.entries[c], term))
				}
				next = append(next, sum)
			}
		}
		system = next
	}
	return !slices.ContainsFunc(system, func(p inequality) bool { return !p.holdsAt(p.entries[n].Sign()) })
}

func (p inequality) holdsAt(sign int) bool { return sign > 0 || sign == 0 && !p.strict }

func negated(entries []*big.Rat) []*big.Rat { return exact.NewVector(entries).Neg().Rats() }

var numberFamilies = map[string]func(*rand.Rand) *big.Rat{
	"degenerate": func(rng *rand.Rand) *big.Rat { return big.NewRat(int64(rng.IntN(5)-2), 1) },
	"tenths":     func(rng *rand.Rand) *big.Rat { return big.NewRat(int64(rng.IntN(7)-3), 10) },
	"generic":    func(rng *rand.Rand) *big.Rat { return new(big.Rat).SetFloat64(rng.NormFloat64()) },
	"nearly degenerate": func(rng *rand.Rand) *big.Rat {
		nudge := new(big.Rat).SetFrac(big.NewInt(int64(rng.IntN(3)-1)), new(big.Int).Lsh(big.NewInt(1), uint(40+rng.IntN(30))))
		return nudge.Add(nudge, big.NewRat(int64(rng.IntN(3)-1), 1))
	},
	"extreme": func(rng *rand.Rand) *big.Rat {
		r, _ := exact.ParseDecimal(fmt.Sprintf("%de%d", rng.IntN(7)-3, []int{-330, -200, -20, 0, 0, 0, 20, 200, 310}[rng.IntN(9)]))
		return r
	},
}

type scene struct {
	rng    *rand.Rand
	draw   func(*rand.Rand) *big.Rat
	n      int
	cell   *Cell
	system []inequality
}

func newScene(rng *rand.Rand, draw func(*rand.Rand) *big.Rat, n int, kind Kind) *scene {
	s := &scene{rng: rng, draw: draw, n: n}
	lower, upper := make([]*big.Rat, n), make([]*big.Rat, n)
	bounded := rng.IntN(2) == 0
	for i := range n {
		ends := []*big.Rat{draw(rng), draw(rng)}
		slices.SortFunc(ends, (*big.Rat).Cmp)
		for side, bounds := range [][]*big.Rat{lower, upper} {
			if bounded || rng.IntN(2) == 0 {
				bounds[i] = ends[side]
				row := linear.NewBox(lower, upper).Side(i, side == 1)
				s.system = append(s.system, inequality{entries: exact.Vector{Num: row.Integers(), Den: big.NewInt(1)}.Rats()})
			}
		}
	}
	s.cell = NewCell(context.Background(), lower, upper, Options{Kind: kind})
	return s
}

func (s *scene) entries() []*big.Rat {
	if len(s.system) > 0 && s.rng.IntN(6) == 0 {
		return negated(s.system[s.rng.IntN(len(s.system))].entries)
	}
	entries := make([]*big.Rat, s.n+1)
	for i := range entries {
		entries[i] = s.draw(s.rng)
	}
	return entries
}

func (s *scene) admits(entries []*big.Rat, strict bool) bool {
	return feasible(append(slices.Clone(s.system), inequality{entries, strict}), s.n)
}

func (s *scene) requireInside(t *testing.T, point []*big.Rat) {
	t.Helper()
	for _, p := range s.system {
		if !p.holdsAt(exact.NewVector(p.entries).Eval(point).Sign()) {
			t.Fatalf("%v is outside %v", point, p)
		}
	}
}

func (s *scene) checkSigns(t *testing.T, entries []*big.Rat) {
	f := NewForm(entries)
	var want Signs
	if s.admits(entries, true) {
		want |= Positive
	}
	if s.admits(negated(entries), true) {
		want |= Negative
	}
	batch := linear.Forms{Width: s.n + 1, Source: sameForm{f}}
	batch.Resize(1)
	batch.Set(0, f)
	positive, negative := s.cell.SignsOf(&batch, 0, 1)
	if got := s.cell.Signs(f); got != want || Signs(positive|negative<<1) != want {
		t.Fatalf("signs of %v on %v: got %b and %b%b, want %b", entries, s.system, got, negative, positive, want)
	}
}

type sameForm struct{ *Form }

func (s sameForm) Exact(int) exact.Vector { return s.Form.Exact() }

func (s *scene) checkOptimum(t *testing.T, entries []*big.Rat) {
	optimum := s.cell.Maximize(NewForm(entries))
	s.requireInside(t, optimum.Point)
	s.requireInside(t, s.cell.Point())
	excess := slices.Clone(entries)
	if optimum.Value == nil {
		excess[s.n], _ = new(big.Rat).SetString("-1e5000")
		if !s.admits(excess, true) {
			t.Fatalf("%v is bounded on %v", entries, s.system)
		}
		return
	}
	excess[s.n] = new(big.Rat).Sub(entries[s.n], optimum.Value)
	attains := exact.NewVector(excess).Eval(optimum.Point).Sign() == 0
	if s.admits(excess, true) || s.admits(excess, false) != optimum.Attained || attains != optimum.Attained {
		t.Fatalf("the supremum of %v on %v is not %+v", entries, s.system, optimum)
	}
}

func (s *scene) explore(t *testing.T, depth int) {
	s.checkSigns(t, s.entries())
	if depth == 0 {
		s.checkOptimum(t, s.entries())
		return
	}
	descend := func(p inequality) {
		s.system = append(s.system, p)
		s.explore(t, depth-1)
		s.system = s.system[:len(s.system)-1]
		s.cell.Pop()
	}
	entries, strict := s.entries(), s.rng.IntN(2) == 0
	if s.rng.IntN(3) == 0 && s.admits(entries, true) && s.admits(negated(entries), false) {
		s.cell.Split(NewForm(entries))
		s.cell.Enter(true)
		descend(inequality{entries, true})
		s.cell.Enter(false)
		descend(inequality{negated(entries), false})
		return
	}
	want := s.admits(entries, strict)
	if got := s.cell.Push(NewForm(entries), strict); got != want {
		t.Fatalf("pushing %v (strict %v) on %v: got %v", entries, strict, s.system, got)
	}
	if want {
		descend(inequality{entries, strict})
	} else {
		s.explore(t, depth-1)
	}
}

func TestCellsAgreeWithElimination(t *testing.T) {
	for name, draw := range numberFamilies {
		for _, kind := range []Kind{Simplex, Vertices} {
			t.Run(fmt.Sprint(name, "/", kind), func(t *testing.T) {
				for seed := range testkit.Trials(40) {
					n := seed % 4
					newScene(testkit.Rand(seed), draw, n, kind).explore(t, 7-n)
				}
			})
		}
	}
}

func TestBlockersExplainARefusal(t *testing.T) {
	refusals := 0
	for seed := range testkit.Trials(150) {
		s := newScene(testkit.Rand(seed), numberFamilies[[]string{"degenerate", "generic"}[seed%2]], 2, Simplex)
		box := len(s.system)
		for range 8 {
			p := inequality{s.entries(), s.rng.IntN(2) == 0}
			if s.cell.Push(NewForm(p.entries), p.strict) {
				s.system = append(s.system, p)
				continue
			}
			refusals++
			core := append(slices.Clone(s.system[:box]), p)
			for _, i := range s.cell.Blockers() {
				core = append(core, s.system[box+i])
			}
			if feasible(core, s.n) {
				t.Fatalf("seed %d: %v is feasible", seed, core)
			}
		}
	}
	if refusals == 0 {
		t.Fatal("nothing was refused")
	}
}

func TestPolygonWithMoreEdgesThanFacetBits(t *testing.T) {
	two := big.NewRat(2, 1)
	cell := NewCell(context.Background(), negated([]*big.Rat{two, two}), []*big.Rat{two, two}, Options{})
	for k := int64(-50); k <= 50; k++ { // tangents of the parabola y = x²
		if !cell.Push(NewForm([]*big.Rat{big.NewRat(-2*k, 50), big.NewRat(1, 1), big.NewRat(k*k, 2500)}), false) {
			t.Fatalf("tangent %d was refused", k)
		}
	}
	if got := cell.Signs(NewForm([]*big.Rat{nil, big.NewRat(1, 1), nil})); got != Positive {
		t.Errorf("y has signs %b, want only positive", got)
	}
}

func ExampleCell() {
	one, minusOne := big.NewRat(1, 1), big.NewRat(-1, 1)
	square := NewCell(context.Background(), []*big.Rat{minusOne, minusOne}, []*big.Rat{one, one}, Options{})
	square.Push(NewForm([]*big.Rat{minusOne, minusOne, nil}), true) // x + y < 0
	optimum := square.Maximize(NewForm([]*big.Rat{one, nil, nil}))
	fmt.Println(optimum.Value.RatString(), optimum.Attained)
	// Output: 1 false
}
