//go:build unix

package main

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	gonumlp "gonum.org/v1/gonum/optimize/convex/lp"

	"eqtree/internal/testkit"
	"eqtree/lp"
)

// A query asks whether a form is positive anywhere on the unit cube cut by some
// rows, each at least 0. Forms have their constant last. The rows are in general
// position, as gonum's simplex can cycle where many planes meet in a point.
type query struct {
	rows [][]float64
	form []float64

	exactRows []*lp.Form
	exactForm *lp.Form
}

func randomQuery(rng *rand.Rand, dim, rows int) (q query) {
	inside := make([]float64, dim)
	for i := range inside {
		inside[i] = rng.Float64()
	}
	withValueInside := func(value float64) (form []float64, exact *lp.Form) {
		for range dim {
			form = append(form, rng.NormFloat64())
		}
		form = append(form, value-floats.Dot(form, inside))
		entries := make([]*big.Rat, len(form))
		for i, v := range form {
			entries[i] = new(big.Rat).SetFloat64(v)
		}
		return form, lp.NewForm(entries)
	}
	for range rows {
		row, exact := withValueInside(0.01 + 0.3*rng.Float64())
		q.rows, q.exactRows = append(q.rows, row), append(q.exactRows, exact)
	}
	q.form, q.exactForm = withValueInside(-0.2 * float64(dim) * rng.Float64())
	return q
}

// cell returns the cube with the first rows.
func (q query) cell(kind lp.Kind, rows int) *lp.Cell {
	dim := len(q.form) - 1
	cell := lp.NewCell(context.Background(), slices.Repeat([]*big.Rat{new(big.Rat)}, dim), slices.Repeat([]*big.Rat{big.NewRat(1, 1)}, dim), lp.Options{Kind: kind})
	for _, row := range q.exactRows[:rows] {
		cell.Push(row, false)
	}
	return cell
}

// reaches is the feasibility query: can the cell take form > 0 as one more row?
func (q query) reaches(cell *lp.Cell) bool {
	feasible := cell.Push(q.exactForm, true)
	if feasible {
		cell.Pop()
	}
	return feasible
}

// standardForm returns a function that has gonum maximise the form, with one slack
// for each row and each upper bound. That is smaller than what its Convert makes.
func (q query) standardForm() func() (float64, error) {
	dim := len(q.form) - 1
	height := len(q.rows) + dim
	a, b, c := mat.NewDense(height, dim+height, nil), make([]float64, height), make([]float64, dim+height)
	for i, row := range q.rows {
		floats.ScaleTo(a.RawRowView(i)[:dim], -1, row[:dim])
		b[i] = row[dim]
	}
	for j := range dim {
		a.Set(len(q.rows)+j, j, 1)
		b[len(q.rows)+j], c[j] = 1, -q.form[j]
	}
	for i := range height {
		a.Set(i, dim+i, 1)
	}
	return func() (float64, error) {
		least, _, err := gonumlp.Simplex(c, a, b, 1e-10, nil)
		return q.form[dim] - least, err
	}
}

// gonumMaximum reports false where gonum fails or hangs. It cannot be cancelled,
// so a call that hangs is left running.
func (q query) gonumMaximum() (maximum float64, ok bool) {
	answer := make(chan float64, 1)
	go func() {
		defer close(answer)
		if v, err := q.standardForm()(); err == nil {
			answer <- v
		}
	}()
	select {
	case maximum, ok = <-answer:
	case <-time.After(20 * time.Second):
	}
	return maximum, ok
}

func TestCellsAgreeWithGonum(t *testing.T) {
	const gonumError = 1e-7
	trials, answers := testkit.Trials(200), map[bool]int{}
	for seed := range trials {
		rng := testkit.Rand(seed)
		q := randomQuery(rng, 1+rng.IntN(6), 1+rng.IntN(16))
		want, ok := q.gonumMaximum()
		if !ok || math.Abs(want) < gonumError {
			continue
		}
		answers[want > 0]++
		for _, kind := range []lp.Kind{lp.Simplex, lp.Vertices} {
			cell := q.cell(kind, len(q.rows))
			if got := q.reaches(cell); got != (want > 0) {
				t.Errorf("seed %d, kind %d: feasible is %t, but gonum's maximum is %g", seed, kind, got, want)
			}
			if got, _ := cell.Maximize(q.exactForm).Value.Float64(); math.Abs(got-want) > gonumError {
				t.Errorf("seed %d, kind %d: the maximum is %g, but gonum's is %g", seed, kind, got, want)
			}
		}
	}
	if min(answers[true], answers[false]) < trials/10 {
		t.Errorf("too few of %d trials were compared on each side: %v", trials, answers)
	}
}

// BenchmarkFeasibility times one query three ways: by gonum, which always starts
// afresh; on a new cell, all rows included; and as in a build, where the parent
// cell is at hand and one row is new.
func BenchmarkFeasibility(b *testing.B) {
	const problems = 64
	for _, size := range []struct{ dim, rows int }{{2, 10}, {4, 20}, {8, 30}} {
		var queries []query
		for seed := range problems {
			q := randomQuery(testkit.Rand(seed), size.dim, size.rows)
			if _, ok := q.gonumMaximum(); ok {
				queries = append(queries, q)
			}
		}
		measure := func(name string, prepare func(query) func()) {
			b.Run(fmt.Sprintf("inputs=%d/rows=%d/%s", size.dim, size.rows, name), func(b *testing.B) {
				var asks []func()
				for _, q := range queries {
					asks = append(asks, prepare(q))
				}
				for i := 0; b.Loop(); i++ {
					asks[i%len(asks)]()
				}
			})
		}
		measure("gonum", func(q query) func() {
			solve := q.standardForm()
			return func() { _, _ = solve() }
		})
		measure("new-cell", func(q query) func() {
			return func() { q.reaches(q.cell(lp.Auto, size.rows)) }
		})
		measure("from-parent", func(q query) func() {
			parent := q.cell(lp.Auto, size.rows-1)
			return func() {
				parent.Push(q.exactRows[size.rows-1], false)
				q.reaches(parent)
				parent.Pop()
			}
		})
	}
}
