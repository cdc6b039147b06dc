// Package domaintable compiles a domain into tables with which generated code tells
// whether a point belongs to it, using float64 arithmetic alone.
//
// A float64 input stands for its shortest decimal. The tables answer in three
// values, and "unknown" is the answer wherever rounding, or a free variable that
// was too costly to eliminate, leaves room for doubt.
// docs/error-bounds.md describes the margins.
package domaintable

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/internal/projected"
)

// A Plan is a domain as tables. A point is in the domain if it is in the box, its
// integer inputs are whole, and the literal Root is true.
//
// Forms read a vector of values: the inputs, the raw outputs if ReadsOutputs, and
// then the maxima. Truths are numbered: true, unknown, the tests, the gates. A
// literal is twice that number, plus one for its negation.
type Plan struct {
	Lower, Upper []float64 // inclusive and finite
	Integers     []int

	Values       int
	ReadsOutputs bool
	// Limit is the largest size of a point at which no form can overflow. The
	// size of a point is its largest magnitude, and at least 1.
	Limit    float64
	Terms    []Term
	Maxima   []Candidate
	Tests    []Test
	Gates    []Gate
	Literals []Literal
	Root     Literal
}

// A Literal is a truth or its negation.
type Literal = circuit.Literal

const (
	always, never         = circuit.True, circuit.False
	unknown       Literal = 2
	constants             = 2 // the truths that stand for those literals
)

// A Term is a multiple of one value.
type Term struct {
	Value  int
	Weight float64
}

// A Sum is Constant plus the sum of Terms[First:End].
type Sum struct {
	First, End int
	Constant   float64
}

// A Candidate raises a value, which starts at -∞, to a form over earlier values.
type Candidate struct {
	Sum
	Value int
}

// A Test is the comparison "form > 0". The computed form is off by less than
// Margin times the point's size, and a Margin of 0 means that its sign is exact.
type Test struct {
	Sum
	Margin float64
	// Whole says that the form has exact integer coefficients and reads only
	// inputs, so that short decimals can be put into it without rounding.
	Whole bool
}

// A Gate holds if at least Need of Literals[First:End] do.
type Gate struct{ First, End, Need int }

// IsBox reports whether the box and the integers are all there is to check.
func (p *Plan) IsBox() bool { return p.Root == always }

// Truths returns the length of the vector of truths.
func (p *Plan) Truths() int { return constants + len(p.Tests) + len(p.Gates) }

type compiler struct {
	*Plan
	spec   *invariants.Spec
	net    *network.Network
	values map[int]value // by variable
}

// Compile returns the plan for the domain of spec.
func Compile(ctx context.Context, spec *invariants.Spec, net *network.Network) (*Plan, error) {
	// Each call of the generated code evaluates the whole circuit.
	domain, err := projected.New(ctx, spec, projected.Options{MaxSize: 40_000, MaxChoices: 4_096, KeepMaxima: true, KeepFree: true})
	if err != nil {
		return nil, err
	}
	c := &compiler{
		Plan: &Plan{
			Lower: slices.Repeat([]float64{-math.MaxFloat64}, spec.Inputs),
			Upper: slices.Repeat([]float64{math.MaxFloat64}, spec.Inputs),
			Limit: hugeValue,
		},
		spec: spec, net: net, values: map[int]value{},
	}
	c.defineValues(domain.Maxima)
	planes := make([]comparison, len(domain.Planes))
	for i, plane := range domain.Planes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		planes[i] = c.positive(plane)
	}
	c.declareBox()
	var rest []Literal
	for _, l := range domain.Conjuncts(domain.Root) {
		if l.Node() >= len(planes) || !c.narrowBox(planes[l.Node()], l.Negated()) {
			rest = append(rest, l)
		}
	}
	c.emit(planes, domain.Gates(), rest)
	return c.Plan, nil
}

// declareBox adds nothing to the domain, but bounds an input that lies in a set.
func (c *compiler) declareBox() {
	for i, v := range c.spec.Variables[:c.spec.Inputs] {
		if v.Lower != nil {
			c.narrowBox(exceeds(i, -1, new(big.Rat).Neg(v.Lower)), true)
		}
		if v.Upper != nil {
			c.narrowBox(exceeds(i, 1, v.Upper), true)
		}
	}
}

// narrowBox moves a bound on one input into the box, and reports whether the box
// now implies the comparison, or its negation.
func (c *compiler) narrowBox(n comparison, negated bool) bool {
	if n.terms == nil {
		return n.truth == always && !negated || n.truth == never && negated
	}
	if n.test.Margin != 0 || len(n.terms) != 1 {
		return false
	}
	// The test is sign·x > edge, and its negation -sign·x ≥ -edge.
	i, sign, edge := n.terms[0].Value, n.terms[0].Weight, -n.test.Constant
	if negated {
		sign, edge = -sign, -edge
	} else {
		edge = math.Nextafter(edge, math.MaxFloat64)
	}
	if sign > 0 {
		c.Lower[i] = max(c.Lower[i], edge)
	} else {
		c.Upper[i] = min(c.Upper[i], -edge)
	}
	return true
}

// emit writes the conjunction of the conjuncts, with the tests and gates that it
// depends on.
func (c *compiler) emit(planes []comparison, all []circuit.Gate, conjuncts []Literal) {
	all = append(slices.Clip(all), circuit.Gate{Need: len(conjuncts), Args: conjuncts})
	needed := make([]bool, len(planes)+len(all))
	needed[len(needed)-1] = true
	for i, gate := range slices.Backward(all) {
		for _, arg := range gate.Args {
			needed[arg.Node()] = needed[arg.Node()] || needed[len(planes)+i]
		}
	}
	renamed := make([]Literal, len(needed))
	rename := func(l Literal) Literal { return renamed[l.Node()].Under(l) }
	for i, n := range planes {
		if renamed[i] = n.truth; needed[i] && n.terms != nil {
			renamed[i] = Literal(2 * c.Truths())
			n.test.Sum = c.sum(n.terms, n.test.Constant)
			c.Tests = append(c.Tests, n.test)
		}
	}
	for i, gate := range all {
		switch node := len(planes) + i; {
		case !needed[node] || gate.Need == 0:
			renamed[node] = always
		case len(gate.Args) == 1:
			renamed[node] = rename(gate.Args[0])
		default:
			renamed[node] = Literal(2 * c.Truths())
			c.Gates = append(c.Gates, Gate{len(c.Literals), len(c.Literals) + len(gate.Args), gate.Need})
			for _, arg := range gate.Args {
				c.Literals = append(c.Literals, rename(arg))
			}
		}
	}
	c.Root = renamed[len(renamed)-1]
}

func (c *compiler) sum(terms []Term, constant float64) Sum {
	c.Terms = append(c.Terms, terms...)
	return Sum{len(c.Terms) - len(terms), len(c.Terms), constant}
}
