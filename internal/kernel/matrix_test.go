package kernel

import (
	"slices"
	"testing"

	"eqtree/internal/testkit"
)

// Small whole numbers make every order of summation exact.
func TestKernelsMatchTheDefinition(t *testing.T) {
	rng := testkit.Rand(1)
	random := func(rows, stride int) Matrix {
		m := Matrix{make([]float64, rows*stride), stride}
		for i := range m.Data {
			m.Data[i] = float64(rng.IntN(19) - 9)
		}
		return m
	}
	for range 300 {
		m, k, n := rng.IntN(11), rng.IntN(9), Block*rng.IntN(4)
		a, b, c := random(m, k+rng.IntN(3)), random(k, n+rng.IntN(3)), random(m+1, n+rng.IntN(3))
		want := slices.Clone(c.Data)
		for i := range m {
			for j := range n {
				for l := range k {
					want[i*c.Stride+j] += a.Row(i)[l] * b.Row(l)[j]
				}
			}
		}
		for name, kernel := range map[string]func(c, a, b Matrix, m, k, n int){"native": MulAdd, "portable": mulAddPortable} {
			got := Matrix{slices.Clone(c.Data), c.Stride}
			if kernel(got, a, b, m, k, n); !slices.Equal(got.Data, want) {
				t.Fatalf("%s kernel, %d×%d×%d: got %v, want %v", name, m, k, n, got.Data, want)
			}
		}
	}
}

func TestEqualColumnsStayEqual(t *testing.T) {
	rng := testkit.Rand(2)
	for range 100 {
		m, k, n := 1+rng.IntN(11), 1+rng.IntN(9), Block*(1+rng.IntN(5))
		a, b := Matrix{make([]float64, m*k), k}, Matrix{nil, n}
		for i := range a.Data {
			a.Data[i] = rng.NormFloat64()
		}
		for range k {
			b.Data = append(b.Data, slices.Repeat([]float64{rng.NormFloat64()}, n)...)
		}
		for name, kernel := range map[string]func(c, a, b Matrix, m, k, n int){"native": MulAdd, "portable": mulAddPortable} {
			c := Matrix{make([]float64, m*n), n}
			kernel(c, a, b, m, k, n)
			for i := range m {
				if slices.Min(c.Row(i)) != slices.Max(c.Row(i)) {
					t.Fatalf("%s kernel, %d×%d×%d: row %d is %v", name, m, k, n, i, c.Row(i))
				}
			}
		}
	}
}
