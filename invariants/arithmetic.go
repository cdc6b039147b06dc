package invariants

import (
	"math/big"
	"slices"

	"eqtree/invariants/internal/syntax"
)

func (s *scope) arithmetic(e *syntax.Expr, args []operand) value {
	switch e.Kind {
	case syntax.Negate:
		return numberValue(s.scaled(args[0].number(), minusOne, e.At))
	case syntax.Power:
		args[0].require(numberSort)
		return s.power(args[0].value, args[1].whole("an exponent"), e)
	case syntax.Sum:
		terms := make([]Term, len(args))
		for i := range args {
			if terms[i] = args[i].number(); i > 0 && e.Operators[i-1].Text == "-" {
				terms[i] = s.scaled(terms[i], minusOne, args[i].expr.At)
			}
		}
		return numberValue(s.total(terms, e.At))
	}
	v := numberValue(args[0].number())
	for i, operator := range e.Operators {
		factor := args[i+1].number()
		if operator.Text == "/" {
			if len(factor.Summands) == 0 && factor.Constant.Sign() == 0 {
				operator.At.Failf("division by zero")
			}
			inverse := s.power(args[i+1].value, -1, e)
			factor, v = inverse.term, v.from(operand{value: inverse})
		}
		v.term = s.product(v.term, factor, e, operator.At)
	}
	return v
}

// total adds in pairs, which keeps a long sum from taking quadratic time. It overwrites the terms.
func (s *scope) total(terms []Term, at syntax.Place) Term {
	if len(terms) == 0 {
		return Constant(new(big.Rat))
	}
	for step := 1; step < len(terms); step *= 2 {
		for i := 0; i+step < len(terms); i += 2 * step {
			terms[i] = s.added(terms[i], terms[i+step], at)
		}
	}
	return terms[0]
}

func (s *scope) product(a, b Term, e *syntax.Expr, at syntax.Place) Term {
	switch {
	case len(b.Summands) == 0:
		return s.scaled(a, b.Constant, at)
	case len(a.Summands) == 0:
		return s.scaled(b, a.Constant, at)
	}
	for _, pair := range [2][2]Term{{a, b}, {b, a}} {
		if t, ok := s.productByCases(pair[0], pair[1], at); ok {
			return t
		}
	}
	// With their first coefficients taken out, 2*x*y and y*x are one variable.
	scale := one
	factors := []Term{a, b}
	for i, t := range factors {
		lead := t.Summands[0].Coefficient
		factors[i], scale = s.scaled(t, new(big.Rat).Inv(lead), at), times(scale, lead)
	}
	d := Derivation{Op: "*", Args: factors}
	if first, second := termKey(factors[0]), termKey(factors[1]); first == second {
		d = Derivation{Op: "^", Args: factors[:1], N: 2}
	} else if first > second {
		slices.Reverse(factors)
	}
	return s.scaled(s.derived(d, e), scale, at)
}

// productByCases writes a·b as a choice among multiples of b, if a follows one variable
// that was declared with few values. So a switch times a load stays piecewise linear.
func (s *scope) productByCases(a, b Term, at syntax.Place) (Term, bool) {
	if len(a.Summands) != 1 {
		return Term{}, false
	}
	m := a.Summands[0]
	values := s.fewValues(m.Variable)
	if values == nil {
		return Term{}, false
	}
	multiple := func(x *big.Rat) Term { return s.scaled(b, plus(times(m.Coefficient, x), a.Constant), at) }
	t := multiple(values[0])
	for i, x := range values[1:] {
		t = s.choice(Greater(Var(m.Variable), Constant(values[i])), multiple(x), t)
	}
	return t, true
}

// largestPower bounds the exponent of a term that is not constant.
const largestPower = 64

func (s *scope) power(x value, n int, e *syntax.Expr) value {
	base := x.term
	switch c := base.Constant; {
	case n == 0:
		return numberValue(Constant(one))
	case n == 1:
		return numberValue(base)
	case len(base.Summands) > 0 && max(n, -n) > largestPower:
		e.At.Failf("an exponent must lie within ±%d, unless its base is a constant", largestPower)
	case len(base.Summands) > 0:
		return s.function(Derivation{Op: "^", Args: []Term{base}, N: n}, x.trail, e)
	case n < 0 && c.Sign() == 0:
		e.At.Failf("division by zero")
	case max(n, -n)*(max(c.Num().BitLen(), c.Denom().BitLen())-1) > maxBits:
		refuseLongNumber(e.At)
	}
	exponent := big.NewInt(int64(max(n, -n)))
	r := new(big.Rat).SetFrac(new(big.Int).Exp(base.Constant.Num(), exponent, nil), new(big.Int).Exp(base.Constant.Denom(), exponent, nil))
	if n < 0 {
		r.Inv(r)
	}
	return numberValue(s.checked(Constant(r), e.At))
}

func (s *scope) curve(e *syntax.Expr, args []operand) value {
	of := func(name string) value {
		return s.function(Derivation{Op: name, Args: []Term{args[0].number()}}, args[0].trail, e)
	}
	if e.Text != "tan" {
		return of(e.Text)
	}
	v := s.power(of("cos").from(args...), -1, e)
	v.term = s.product(of("sin").term, v.term, e, e.At)
	return v
}

// function applies a curve or a power to an argument with the given trail.
func (s *scope) function(d Derivation, of *trail, e *syntax.Expr) value {
	if d.Op != "log" && d.Op != "sqrt" && d.N >= 0 {
		return numberValue(s.derived(d, e))
	}
	// Both arms of an if are computed everywhere, so the one not taken gets a harmless argument.
	if s.taken != nil {
		d.Args = []Term{s.choice(s.taken, d.Args[0], Constant(one))}
	}
	t := s.derived(d, e)
	return value{term: t, trail: partialTrail(t.Summands[0].Variable, of)}
}
