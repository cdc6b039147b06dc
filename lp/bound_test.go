package lp

import (
	"math"
	"math/big"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/kernel"
	"eqtree/internal/linear"
	"eqtree/internal/testkit"
)

type listed []*Form

func (l listed) Exact(i int) exact.Vector { return l[i].Exact() }

// batch returns random forms, singly and together.
func (s *scene) batch(count int) (listed, *linear.Forms) {
	forms, batch := make(listed, count), &linear.Forms{Width: s.n + 1}
	batch.Resize(count)
	for i := range forms {
		entries := s.entries()
		if i%8 != 0 { // far from the cell, as most units are
			entries[s.n] = new(big.Rat).Mul(entries[s.n], big.NewRat(20, 1))
		}
		forms[i] = NewForm(entries)
		batch.Set(i, forms[i])
	}
	batch.Source = forms
	return forms, batch
}

// requireFloor reports whether the floor is close to the exact infimum, which it must not pass.
func requireFloor(t *testing.T, floor float64, infimum *big.Rat) (tight bool) {
	t.Helper()
	if math.IsNaN(floor) || math.IsInf(floor, -1) {
		return false
	}
	if math.IsInf(floor, 1) || new(big.Rat).SetFloat64(floor).Cmp(infimum) > 0 {
		t.Fatalf("the floor %v is above %v", floor, infimum)
	}
	near, _ := infimum.Float64()
	return near-floor < 1e-6
}

func TestBoundsHoldTheExactExtremes(t *testing.T) {
	for name, draw := range numberFamilies {
		for _, kind := range []Kind{Simplex, Vertices} {
			tight := 0
			for seed := range testkit.Trials(14) {
				s := newScene(testkit.Rand(seed), draw, 1+seed%5, kind)
				for range 8 {
					s.cell.Push(NewForm(s.entries()), false)
				}
				can, onVertices := s.cell.CanBound()
				if !can {
					continue
				}
				infimum := func(f *Form) *big.Rat { return new(big.Rat).Neg(s.cell.Maximize(f.Neg()).Value) }
				forms, batch := s.batch(26)
				low, high := make([]float64, kernel.Padded(batch.Len)), make([]float64, kernel.Padded(batch.Len))
				s.cell.Ranges(batch, low, high)
				positive, negative := s.cell.SignsOf(batch, 0, 1<<batch.Len-1)
				for i, f := range forms {
					least, negatedGreatest := infimum(f), infimum(f.Neg())
					requireFloor(t, low[i], least)
					requireFloor(t, -high[i], negatedGreatest)
					if negative>>i&1 != 0 != (least.Sign() < 0) || positive>>i&1 != 0 != (negatedGreatest.Sign() < 0) {
						t.Fatalf("%s, seed %d: form %d has the wrong signs", name, seed, i)
					}
				}

				// A sum of minima is the least of the sums with one choice in each.
				forms, batch = s.batch(2)
				p, q := []float64{1, -3, 0, 0}, []float64{1, -3, 0, 0}
				if onVertices {
					q[0] = 2
				}
				least := infimum(linear.Combine([]*big.Rat{big.NewRat(1, 1), big.NewRat(-3, 1)}, forms))
				if other := infimum(linear.Combine([]*big.Rat{big.NewRat(int64(q[0]), 1), big.NewRat(-3, 1)}, forms)); other.Cmp(least) < 0 {
					least = other
				}
				if floor, _ := s.cell.Floor(batch, p, q); requireFloor(t, floor, least) {
					tight++
				}
			}
			if tight < 4 && name != "extreme" {
				t.Errorf("%s, kind %d: only %d floors were tight", name, kind, tight)
			}
		}
	}
}
