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

func TestSparseKernelsMatchTheProduct(t *testing.T) {
	rng := testkit.Rand(2)
	numbers := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(rng.IntN(19) - 9)
		}
		return values
	}
	for range 300 {
		const rows = 12
		n := Block * (1 + rng.IntN(10))
		stride, index := n+rng.IntN(3), rng.Perm(rows)[:1+rng.IntN(rows)]
		m, weights, start, dense := Matrix{numbers(rows * stride), stride}, numbers(len(index)), numbers(n), make([]float64, rows)
		for k, i := range index {
			dense[i] = weights[k]
		}
		want, native, portable := slices.Clone(start), slices.Clone(start), slices.Clone(start)
		mulAddPortable(Matrix{want, n}, Matrix{dense, rows}, m, 1, rows, n)
		Gather(native, weights, index, m)
		if gatherPortable(portable, weights, index, m); !slices.Equal(native, want) || !slices.Equal(portable, want) {
			t.Fatalf("Gather gives %v and %v, want %v", native, portable, want)
		}
		want, native, portable = slices.Clone(m.Data), slices.Clone(m.Data), slices.Clone(m.Data)
		mulAddPortable(Matrix{want, stride}, Matrix{dense, 1}, Matrix{start, n}, rows, 1, Block)
		Scatter(Matrix{native, stride}, weights, index, start)
		if scatterPortable(Matrix{portable, stride}, weights, index, (*[Block]float64)(start)); !slices.Equal(native, want) || !slices.Equal(portable, want) {
			t.Fatalf("Scatter gives %v and %v, want %v", native, portable, want)
		}
	}
}
