package draft

import (
	"context"
	"math"
	"math/big"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"eqtree/internal/exact"
)

// Linear equations are found by Gram-Schmidt on a sample of the points: an input that
// leaves almost no residual is a sum of the inputs before it. The weights of that sum are
// rounded to short decimals, and its error is then bounded on all the points.

// equations returns one for each input that depends on earlier ones.
func (all columns) equations(ctx context.Context) (found []Suggestion) {
	var (
		independent columns
		spreads     []float64   // of their samples
		basis       [][]float64 // orthonormal, with the same span as those
		recipes     [][]float64 // the weights of the samples, each over its spread, in each basis vector
	)
	for _, c := range all {
		rest := c.sample(2000 + 2*len(all))
		if ctx.Err() != nil || len(rest) < len(basis)+1+evidence {
			break
		}
		floats.AddConst(-stat.Mean(rest, nil), rest)
		spread := floats.Norm(rest, 2)
		if !(spread > 1e-300 && spread < 1e300) {
			continue
		}
		floats.Scale(1/spread, rest)
		recipe := append(make([]float64, len(basis)), 1)
		for k, b := range basis {
			share := floats.Dot(rest, b)
			floats.AddScaled(rest, -share, b)
			floats.AddScaled(recipe[:k+1], -share, recipes[k])
		}
		residual := floats.Norm(rest, 2)
		if residual > tolerance {
			floats.Scale(1/residual, rest)
			floats.Scale(1/residual, recipe)
			independent, spreads, basis, recipes = append(independent, c), append(spreads, spread), append(basis, rest), append(recipes, recipe)
			continue
		}
		s := sum{columns{c}, []float64{1}}
		for k, other := range independent {
			if math.Abs(recipe[k]) > max(2*residual, 1e-10) { // else it only fits the noise
				s.columns, s.weights = append(s.columns, other), append(s.weights, recipe[k]*spread/spreads[k])
			}
		}
		if suggestion, holds := s.suggest(ctx); holds {
			found = append(found, suggestion)
		}
	}
	return found
}

// sample returns at most so many values, evenly spaced.
func (c *column) sample(most int) []float64 {
	sample := make([]float64, min(most, len(c.values)))
	for k := range sample {
		sample[k] = c.values[k*len(c.values)/len(sample)]
	}
	return sample
}

// A sum is weighted inputs that seem to add up to a constant. The first has weight 1.
type sum struct {
	columns columns
	weights []float64
}

// extent returns the least and the largest value of the sum, and a bound on their error.
func (s sum) extent() (least, most, rounding float64) {
	values := make([]float64, len(s.columns[0].values))
	for k, c := range s.columns {
		floats.AddScaled(values, s.weights[k], c.values)
		rounding += math.Abs(s.weights[k]) * (floats.Norm(c.values, math.Inf(1)) + 1e-290) // for underflow
	}
	// Each term is rounded as a weight, as a value and as a product, and then in each addition.
	return floats.Min(values), floats.Max(values), rounding * float64(len(s.columns)+4) * 0x1p-52
}

// suggest rounds the weights and the constant as far as keeps the fit.
func (s sum) suggest(ctx context.Context) (suggestion Suggestion, holds bool) {
	least, most, rounding := s.extent()
	first := s.columns[0].values
	allowed := 2*(most-least) + 4*rounding
	if len(s.columns) < 2 || !(allowed <= 8*tolerance*(floats.Max(first)-floats.Min(first))) || !(rounding < 1e280) {
		return suggestion, false
	}
	fitted := slices.Clone(s.weights)
	for digits := 1; digits <= 17 && ctx.Err() == nil; digits++ {
		for k, w := range fitted {
			s.weights[k] = exact.Significant(w, digits)
		}
		if least, most, rounding = s.extent(); most-least <= allowed {
			break
		}
	}
	middle, constant := (least+most)/2, 0.0
	for digits := 1; math.Abs(constant-middle) > (most-least)/2+rounding; digits++ {
		constant = exact.Significant(middle, digits)
	}
	var term strings.Builder
	weights := make([]*big.Rat, len(s.weights))
	for k, c := range s.columns {
		term.WriteString(summand(s.weights[k], c.name))
		weights[k] = exact.Shortest(s.weights[k])
	}
	bound := max(most-constant, constant-least) + 2*rounding
	return equation(ctx, "equation", strings.TrimPrefix(term.String(), " + "), constant, bound, len(first), func(p int) *big.Rat {
		total := new(big.Rat)
		for k, c := range s.columns {
			value := c.exact(p)
			total.Add(total, value.Mul(value, weights[k]))
		}
		return total
	}), true
}
