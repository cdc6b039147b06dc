package distance

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/simplified"
	"eqtree/invariants"
	"eqtree/network"
)

// A fixture is one leaf, with a plain evaluation of its error by the bounds engine's graph.
type fixture struct {
	source       *simplified.Source
	net          *network.Network
	spec         *invariants.Spec
	lower, upper []float64
	path         []Step
	node         *simplified.Node
}

func dense(rng *rand.Rand, first, count int) simplified.Sum {
	s := simplified.Sum{Bias: rng.NormFloat64() / 2}
	for i := range count {
		s.Columns, s.Weights = append(s.Columns, first+i), append(s.Weights, rng.NormFloat64()*1.5/math.Sqrt(float64(count)))
	}
	return s
}

// layered returns a network whose units are drawn from some kinds, with the inputs' width first.
func layered(rng *rand.Rand, kinds []simplified.Kind, widths ...int) *simplified.Source {
	s := &simplified.Source{Inputs: widths[0], Final: network.None}
	first, count := 0, widths[0]
	for _, width := range widths[1 : len(widths)-1] {
		var layer []simplified.Unit
		for range width {
			u := simplified.Unit{Kind: kinds[rng.IntN(len(kinds))], Of: dense(rng, first, count)}
			switch u.Kind {
			case simplified.Hinge:
				u.Parameter = []float64{0, 0, 0, 0.1, -1}[rng.IntN(5)]
			case simplified.Product:
				u.Times = dense(rng, first, count)
			case simplified.Power:
				u.Parameter = []float64{2, 3, -1, -2}[rng.IntN(4)]
			}
			if u.Parameter < 0 && u.Kind == simplified.Power || slices.Contains([]simplified.Kind{simplified.Log, simplified.Sqrt, simplified.InverseSqrt}, u.Kind) {
				s.Units = append(s.Units, simplified.Unit{Kind: simplified.Power, Parameter: 2, Of: u.Of})
				u.Of = simplified.Sum{Bias: 0.5, Columns: []int{s.Inputs + len(s.Units) - 1}, Weights: []float64{1}}
			}
			layer = append(layer, u)
		}
		first, count, s.Units = s.Inputs+len(s.Units), width, append(s.Units, layer...)
	}
	for range widths[len(widths)-1] {
		s.Outputs = append(s.Outputs, dense(rng, first, count))
	}
	return s
}

func randomForm(rng *rand.Rand, inputs int) (form simplified.Form) {
	for range inputs + 1 {
		form = append(form, big.NewRat(int64(rng.IntN(21)-10), 10))
	}
	return form
}

// newFixture returns a leaf with no rule above it, and the action 0 or formulas of 0.
func newFixture(t testing.TB, source *simplified.Source, domain string) *fixture {
	t.Helper()
	f := &fixture{source: source, node: &simplified.Node{}}
	var err error
	if f.net, err = expr.Restore(source); err != nil {
		t.Fatal(err)
	}
	options := invariants.Options{Inputs: source.Inputs, Outputs: len(source.Outputs), Final: string(source.Final), Scale: source.Scale, Offset: source.Offset}
	if f.spec, err = invariants.Parse(options, invariants.Source{Name: "domain", Data: []byte(domain)}); err != nil {
		t.Fatal(err)
	}
	if source.Final != network.Argmax {
		zero := slices.Repeat(simplified.Form{new(big.Rat)}, source.Inputs+1)
		f.node = &simplified.Node{Action: -1, Formula: slices.Repeat([]simplified.Form{zero}, len(source.Outputs))}
	}
	return f
}

// domains of two inputs, within [-1, 2]².
var domains = []string{
	"input x in [-1, 2]\ninput y in [-0.5, 0.7]",
	"input x in [-1, 1]\ninput y in [0.3, 0.3]",
	"input x\ninput y\nassume x >= -1 and y > -1 and x + y <= 1",
	"input x in [-1, 1]\ninput y in [-1, 1]\nassume x + 2*y == 0.5",
	"input x in [-1, 1]\ninput y in [-1, 1]\nassume abs(x) + abs(y) >= 0.8",
	"input x in [-1, 1]\ninput y\nassume y == -1 or y == 0.1 or (y > 1 and y < 1.5)",
	"input x in [-1, 1]\ninput y int in [-1, 2]",
}

func randomFixture(t testing.TB, rng *rand.Rand) *fixture {
	kinds := [][]simplified.Kind{{simplified.Hinge}, {simplified.Tanh}, simplified.Kinds}[rng.IntN(3)]
	widths := [][]int{{2, 3}, {2, 5, 2}, {2, 4, 4, 3, 2}, {2, 16, 12, 1}}[rng.IntN(4)]
	if len(kinds) > 1 {
		widths = []int{2, 4, 3, 2}
	}
	source := layered(rng, kinds, widths...)
	source.Final = []network.Final{network.None, network.Tanh, network.Sigmoid, network.Softmax, network.Argmax}[rng.IntN(5)]
	if source.Final != network.None && source.Final != network.Argmax {
		for range source.Outputs {
			source.Scale, source.Offset = append(source.Scale, 2*rng.NormFloat64()), append(source.Offset, rng.NormFloat64())
		}
	}
	f := newFixture(t, source, domains[rng.IntN(len(domains))])
	for range rng.IntN(4) {
		f.path = append(f.path, Step{randomForm(rng, 2), rng.IntN(2) == 0})
	}
	if source.Final == network.Argmax {
		f.node.Action = rng.IntN(len(source.Outputs))
	}
	clipped := rng.IntN(3) == 0
	for i := range f.node.Formula {
		if f.node.Formula[i] = randomForm(rng, 2); clipped {
			f.lower, f.upper = append(f.lower, []float64{-0.3, math.Inf(-1)}[rng.IntN(2)]), append(f.upper, 0.4)
		}
	}
	return f
}

func (f *fixture) prover(t testing.TB, workers int) *Prover {
	t.Helper()
	p, err := New(t.Context(), f.source, f.spec, f.lower, f.upper, workers)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (f *fixture) leaf(t testing.TB) *Leaf { return f.prover(t, 1).Leaf(t.Context(), f.path, f.node) }

// reaches reports whether an input lies in the domain and takes the path.
func (f *fixture) reaches(x []*big.Rat) bool {
	values := slices.Concat(x, slices.Repeat([]*big.Rat{new(big.Rat)}, len(f.spec.Variables)-len(x)))
	for v, variable := range f.spec.Variables {
		for i, term := range variable.Maximum {
			if value := term.Eval(values); i == 0 || value.Cmp(values[v]) > 0 {
				values[v] = value
			}
		}
		if variable.Integer && !values[v].IsInt() {
			return false
		}
	}
	return f.spec.Domain().Holds(values, nil) &&
		!slices.ContainsFunc(f.path, func(s Step) bool { return (exact.NewVector(s.Rule).Eval(x).Sign() > 0) != s.Then })
}

func (f *fixture) errorAt(x []*big.Rat) (largest float64) {
	want := f.net.Raw(floats(x))
	if f.node.Action >= 0 {
		return slices.Max(want) - want[f.node.Action]
	}
	var got []float64
	for _, form := range f.node.Formula {
		got = append(got, exact.Finite(exact.NewVector(form).Eval(x)))
	}
	f.net.Finish(want)
	f.net.Finish(got)
	for i, y := range got {
		if f.lower != nil {
			y = min(max(y, f.lower[i]), f.upper[i])
		}
		largest = max(largest, math.Abs(y-want[i]))
	}
	return largest
}

// sampled returns the largest error on a grid that holds the corners of the domains, or -1.
func (f *fixture) sampled() float64 {
	largest := -1.0
	for i := range 31 * 31 {
		if x := []*big.Rat{big.NewRat(int64(i/31-10), 10), big.NewRat(int64(i%31-10), 10)}; f.reaches(x) {
			largest = max(largest, f.errorAt(x))
		}
	}
	return largest
}
