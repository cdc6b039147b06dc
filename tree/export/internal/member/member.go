// Package member compiles a domain into tables with which generated code tells
// whether a point belongs to it, using float64 arithmetic alone.
//
// A float64 input stands for its shortest decimal. The tables answer in three
// values, and "unknown" is the answer wherever rounding, or a free variable that
// was too costly to eliminate, leaves room for doubt.
package member

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/invariants"
	"eqtree/network"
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

// A Term is a multiple of one value.
type Term struct {
	Value  int
	Weight float64
}

// A Form is Constant plus the sum of Terms[First:End].
type Form struct {
	First, End int
	Constant   float64
}

// A Candidate raises a value, which starts at -∞, to a form over earlier values.
type Candidate struct {
	Form
	Value int
}

// A Test is the comparison "form > 0". The computed form is off by less than
// Margin times the point's size, and a Margin of 0 means that its sign is exact.
type Test struct {
	Form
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
	circuit
	spec     *invariants.Spec
	net      *network.Network
	values   map[int]value // by variable
	literals map[*invariants.Formula]Literal
}

// Compile returns the plan for the domain of spec.
func Compile(ctx context.Context, spec *invariants.Spec, net *network.Network) (*Plan, error) {
	c := &compiler{
		Plan: &Plan{
			Lower: slices.Repeat([]float64{-math.MaxFloat64}, spec.Inputs),
			Upper: slices.Repeat([]float64{math.MaxFloat64}, spec.Inputs),
			Limit: hugeValue,
		},
		circuit: newCircuit(), spec: spec, net: net,
		values: map[int]value{}, literals: map[*invariants.Formula]Literal{},
	}
	domain := withoutFreeNumbers(ctx, spec)
	c.defineValues(domain)
	domain.Walk(func(f *invariants.Formula) {
		if _, given := c.literals[f]; !given && ctx.Err() == nil {
			c.literals[f] = c.translate(f)
		}
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var rest []Literal
	for _, l := range c.withoutBooleans(c.conjuncts(c.and(c.literals[domain], c.declaredBox()))) {
		if !c.narrowBox(l) {
			rest = append(rest, l)
		}
	}
	c.emit(c.and(rest...))
	return c.Plan, nil
}

func (c *compiler) translate(f *invariants.Formula) Literal {
	args := make([]Literal, len(f.Args))
	for i, arg := range f.Args {
		args[i] = c.literals[arg]
	}
	switch f.Op {
	case invariants.OpPositive:
		return c.positive(f.Term)
	case invariants.OpBool:
		return c.intern(node{kind: freeBoolean, number: f.N})
	case invariants.OpNot:
		return args[0].not()
	case invariants.OpAnd:
		return c.and(args...)
	case invariants.OpOr:
		return c.atLeast(1, args...)
	case invariants.OpIff:
		return c.choose(args[0], args[1], args[1].not())
	default:
		return c.atLeast(f.N+1, args...).not()
	}
}

// declaredBox adds nothing to the domain, but bounds an input that lies in a set.
func (c *compiler) declaredBox() Literal {
	var bounds []Literal
	for i, v := range c.spec.Variables[:c.spec.Inputs] {
		if v.Lower != nil {
			bounds = append(bounds, c.exceeds(i, -1, new(big.Rat).Neg(v.Lower)).not())
		}
		if v.Upper != nil {
			bounds = append(bounds, c.exceeds(i, 1, v.Upper).not())
		}
	}
	return c.and(bounds...)
}

// narrowBox moves a bound on one input into the box, and reports whether l is one.
func (c *compiler) narrowBox(l Literal) bool {
	n := c.node(l)
	if n.kind != comparison || n.test.Margin != 0 || len(n.terms) != 1 {
		return false
	}
	// The test is sign·x > edge, and its negation -sign·x ≥ -edge.
	i, sign, edge := n.terms[0].Value, n.terms[0].Weight, -n.test.Constant
	if l.negated() {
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

// emit writes the tests and gates that root depends on.
func (c *compiler) emit(root Literal) {
	needed := make([]bool, len(c.nodes))
	needed[root.index()] = true
	for i, n := range slices.Backward(c.nodes) {
		for _, arg := range n.args {
			needed[arg.index()] = needed[arg.index()] || needed[i]
		}
	}
	renamed := slices.Repeat([]Literal{unknown}, len(c.nodes))
	renamed[always.index()] = always
	rename := func(l Literal) Literal { return renamed[l.index()] | l&1 }
	for i, n := range c.nodes {
		if needed[i] && n.kind == comparison {
			renamed[i] = Literal(2 * c.Truths())
			n.test.Form = c.form(n.terms, n.test.Constant)
			c.Tests = append(c.Tests, n.test)
		}
	}
	for i, n := range c.nodes {
		if needed[i] && n.kind == gate {
			renamed[i] = Literal(2 * c.Truths())
			c.Gates = append(c.Gates, Gate{len(c.Literals), len(c.Literals) + len(n.args), n.number})
			for _, arg := range n.args {
				c.Literals = append(c.Literals, rename(arg))
			}
		}
	}
	c.Root = rename(root)
}

func (c *compiler) form(terms []Term, constant float64) Form {
	c.Terms = append(c.Terms, terms...)
	return Form{len(c.Terms) - len(terms), len(c.Terms), constant}
}
