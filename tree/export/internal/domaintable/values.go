package domaintable

import (
	"math"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

const (
	roundoff = 0x1p-53
	// slack covers second-order terms, and the roundings in the bounds themselves,
	// for sums of up to 2^30 terms.
	slack = 1 + 0x1p-20
	// underflow exceeds all that a sum loses below the smallest normal number.
	underflow = 0x1p-900
	// hugeValue leaves room below the largest float64.
	hugeValue = 1e300
)

// A bound holds two multiples of the point's size: one for the magnitude of a
// number, whether true or computed, and one for the distance between the two.
type bound struct{ magnitude, err float64 }

// A value is a variable that generated code can compute.
type value struct {
	index int
	bound
}

// sumBound bounds constant + Σ weight·value, added in any order, fused or not. A
// term meets one rounding in its weight, one in its product and one per addition.
// The bound itself is always fused, so that every CPU writes the same file.
func sumBound(constant float64, count int, term func(int) (weight float64, of bound)) bound {
	sum := bound{math.Abs(constant), underflow}
	for i := range count {
		weight, of := term(i)
		sum.magnitude = math.FMA(math.Abs(weight), of.magnitude, sum.magnitude)
		sum.err = math.FMA(math.Abs(weight), of.err, math.FMA(underflow, of.magnitude, sum.err))
	}
	sum.err = math.FMA(float64(count+2)*roundoff, sum.magnitude, sum.err) * slack
	return bound{math.FMA(sum.magnitude, slack, sum.err), sum.err}
}

// fits reports whether numbers within b can be computed, and lowers Limit so that
// they do not overflow.
func (c *compiler) fits(b bound) bool {
	if !(b.magnitude < hugeValue) {
		return false
	}
	c.Limit = min(c.Limit, hugeValue/b.magnitude)
	return true
}

func (c *compiler) define(variable int, b bound) {
	c.values[variable] = value{c.Values, b}
	c.Values++
}

func (c *compiler) defineValues(maxima []int) {
	for i, v := range c.spec.Variables[:c.spec.Inputs] {
		c.define(i, bound{slack, roundoff}) // the shortest decimal is within half an ulp
		if v.Integer {
			c.Integers = append(c.Integers, i)
		}
	}
	if formula.MentionsOutputs(c.spec, c.spec.Domain()) {
		c.defineOutputs()
	}
	for _, variable := range maxima {
		c.defineMaximum(variable, c.spec.Variables[variable].Maximum)
	}
}

func (c *compiler) defineOutputs() {
	bounds := make([]bound, c.spec.Inputs)
	for i := range bounds {
		bounds[i] = c.values[i].bound
	}
	for _, l := range c.net.Layers {
		next := make([]bound, l.Out)
		for i := range next {
			next[i] = sumBound(l.Bias[i], l.In, func(j int) (float64, bound) { return l.Row(i)[j], bounds[j] })
			if l.Slopes != nil { // a unit stretches no distance by more than its steeper side
				next[i] = sumBound(0, 1, func(int) (float64, bound) { return max(1, math.Abs(l.Slopes[i])), next[i] })
			}
			if !c.fits(next[i]) {
				return
			}
		}
		bounds = next
	}
	c.ReadsOutputs = true
	for i, b := range bounds {
		c.define(c.spec.Raw(i), b)
	}
}

// defineMaximum leaves a variable unknown if generated code cannot compute it.
func (c *compiler) defineMaximum(variable int, args []invariants.Term) {
	var largest bound
	forms := make([]rounded, len(args))
	for i, arg := range args {
		var ok bool
		if forms[i], ok = c.round(arg); !ok {
			return
		}
		largest = bound{max(largest.magnitude, forms[i].magnitude), max(largest.err, forms[i].err)}
	}
	for _, f := range forms {
		c.Maxima = append(c.Maxima, Candidate{c.sum(f.terms, f.constant), c.Values})
	}
	c.define(variable, largest)
}

// A rounded is a term in float64.
type rounded struct {
	terms    []Term
	constant float64
	bound
}

// round reports false if generated code cannot compute t.
func (c *compiler) round(t invariants.Term) (r rounded, ok bool) {
	for _, s := range t.Summands {
		v, computable := c.values[s.Variable]
		if !computable {
			return r, false
		}
		weight, _ := s.Coefficient.Float64()
		r.terms = append(r.terms, Term{v.index, weight})
	}
	r.constant, _ = t.Constant.Float64()
	r.bound = sumBound(r.constant, len(r.terms), func(i int) (float64, bound) {
		return r.terms[i].Weight, c.values[t.Summands[i].Variable].bound
	})
	return r, c.fits(r.bound)
}
