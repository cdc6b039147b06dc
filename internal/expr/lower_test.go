package expr

import (
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

func rat(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// A mirror runs every step twice: on the graph, and on rationals at one point.
type mirror struct {
	g     *Graph
	rng   *rand.Rand
	pool  []*Value
	truth map[*Value]*big.Rat
}

// number draws from few values, so that folds are often exact, and from
// extremes, so that they round, overflow and underflow.
func (m *mirror) number() float64 {
	choices := []float64{0, 1, -1, 0.5, 3, 0.1, 1e300, 1e-300, 5e-324, m.rng.NormFloat64(), float64(float32(m.rng.NormFloat64()))}
	return choices[m.rng.IntN(len(choices))]
}

func (m *mirror) numbers(n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = m.number()
	}
	return numbers
}

func (m *mirror) pick(n int) []*Value {
	values := make([]*Value, n)
	for i := range values {
		values[i] = m.pool[len(m.pool)-1-m.rng.IntN(min(len(m.pool), 8))]
	}
	return values
}

func (m *mirror) step() {
	n := 1 + m.rng.IntN(3)
	a, b, p, q := m.pick(n), m.pick(n), m.numbers(n*n), m.numbers(n)
	larger := func(x, y *big.Rat) *big.Rat { return slices.MaxFunc([]*big.Rat{x, y}, (*big.Rat).Cmp) }
	smaller := func(x, y *big.Rat) *big.Rat { return slices.MinFunc([]*big.Rat{x, y}, (*big.Rat).Cmp) }
	record := func(results []*Value, want func(i int, a, b *big.Rat) *big.Rat) {
		for i, result := range results {
			// A copy keeps a step that returns its operand from overwriting that one's truth.
			result := *result
			m.pool, m.truth[&result] = append(m.pool, &result), want(i, m.truth[a[i]], m.truth[b[i]])
		}
	}
	switch m.rng.IntN(8) {
	case 0:
		record(m.g.Dense(a, p, q), func(i int, _, _ *big.Rat) *big.Rat {
			sum := rat(q[i])
			for j, v := range a {
				sum.Add(sum, new(big.Rat).Mul(rat(p[i*n+j]), m.truth[v]))
			}
			return sum
		})
	case 1:
		record(m.g.Affine(a, p[:n], q), func(i int, a, _ *big.Rat) *big.Rat {
			return new(big.Rat).Add(new(big.Rat).Mul(a, rat(p[i])), rat(q[i]))
		})
	case 2:
		record(m.g.Add(a, b), func(_ int, a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) })
	case 3:
		record(m.g.Sub(a, b), func(_ int, a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) })
	case 4:
		record(m.g.Max(a, b), func(_ int, a, b *big.Rat) *big.Rat { return larger(a, b) })
	case 5:
		record(m.g.Min(a, b), func(_ int, a, b *big.Rat) *big.Rat { return smaller(a, b) })
	case 6:
		record(m.g.Unit(a, q...), func(i int, a, _ *big.Rat) *big.Rat {
			if a.Sign() > 0 {
				return a
			}
			return new(big.Rat).Mul(a, rat(q[i]))
		})
	default:
		low, high := make([]float64, n), make([]float64, n)
		for i := range n {
			low[i] = []float64{min(p[i], q[i]), math.Inf(-1)}[m.rng.IntN(2)]
			high[i] = []float64{max(p[i], q[i]), math.Inf(1)}[m.rng.IntN(2)]
		}
		record(m.g.Clip(a, low, high), func(i int, a, _ *big.Rat) *big.Rat {
			if !math.IsInf(low[i], 0) {
				a = larger(a, rat(low[i]))
			}
			if !math.IsInf(high[i], 0) {
				a = smaller(a, rat(high[i]))
			}
			return a
		})
	}
}

func TestLoweringIsExact(t *testing.T) {
	for seed := range 1500 {
		g, x := New(3)
		m := mirror{g: g, rng: testkit.Rand(seed), truth: map[*Value]*big.Rat{}}
		var point []*big.Rat
		for _, input := range x {
			c := m.number()
			constant := Constant(c)
			m.truth[input], m.truth[constant] = big.NewRat(m.rng.Int64N(41)-20, 7), rat(c)
			m.pool, point = append(m.pool, input, constant), append(point, m.truth[input])
		}
		for range 1 + seed%10 {
			m.step()
		}
		outputs := m.pick(4)
		net, err := g.Network(outputs)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for i, got := range net.RawExact(point) {
			if want := m.truth[outputs[i]]; got.Cmp(want) != 0 {
				t.Fatalf("seed %d: output %d is %s, want %s", seed, i, got.FloatString(30), want.FloatString(30))
			}
		}
	}
}

func TestPlainChainKeepsItsUnits(t *testing.T) {
	for seed := range 300 {
		rng := testkit.Rand(seed)
		want := testkit.DegenerateNetwork(rng, 1+rng.IntN(3), 1+rng.IntN(3), 1+rng.IntN(3), 1+rng.IntN(2))
		if seed%3 == 0 {
			clear(want.Layers[rng.IntN(3)].Weights)
		}
		g, x := New(want.Inputs())
		got, err := g.Network(g.Shift(g.Apply(want, g.Shift(x, 0)), 0))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: got %v, %v, want %v", seed, got, err, want)
		}
	}
}

func TestRoundingIsReported(t *testing.T) {
	for _, c := range []struct {
		name    string
		step    func(*Graph, []*Value) []*Value
		factor  float64
		rounded bool
	}{
		{"by 4", func(g *Graph, x []*Value) []*Value { return g.Divide(x, 4) }, 0.25, false},
		{"by 3", func(g *Graph, x []*Value) []*Value { return g.Divide(x, 3) }, 1.0 / 3, true},
		{"root of 4", func(g *Graph, x []*Value) []*Value {
			return g.Normalize(x, []float64{0}, []float64{3}, 1, []float64{5}, nil)
		}, 2.5, false},
		{"root of 2", func(g *Graph, x []*Value) []*Value {
			return g.Normalize(x, []float64{0}, []float64{1}, 1, nil, nil)
		}, 1 / math.Sqrt2, true},
	} {
		g, x := New(1)
		net, err := g.Network(c.step(g, x))
		if err != nil || net.Raw([]float64{1})[0] != c.factor || g.Rounded() != c.rounded {
			t.Errorf("%s: got %v, %v, rounded %v", c.name, net, err, g.Rounded())
		}
	}
}

func TestFailuresStick(t *testing.T) {
	for want, step := range map[string]func(*Graph, []*Value) []*Value{
		"divides by 0": func(g *Graph, x []*Value) []*Value { return g.Divide(x, 0) },
		"NaN":          func(g *Graph, x []*Value) []*Value { return g.Scale(x, math.NaN()) },
		"limits 2":     func(g *Graph, x []*Value) []*Value { return g.Clip(x, []float64{2}, []float64{1}) },
		"variance -1":  func(g *Graph, x []*Value) []*Value { return g.Normalize(x, g.one, []float64{-1}, 0, nil, nil) },
		"shape":        func(g *Graph, x []*Value) []*Value { return g.Dense(x, []float64{1, 2, 3}, nil) },
		"limit of":     func(g *Graph, x []*Value) []*Value { return g.Unit(repeat(x[0], MaxWeights/valueCost), 0) },
	} {
		g, x := New(2)
		if _, err := g.Network(g.Unit(step(g, x), 0)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
