package export

import (
	"fmt"
	"math/big"
	"strings"
	"unicode"

	"eqtree/invariants"
)

// symbols are the user's names behind a prefix with a dot, which keeps them apart
// from every word of SMT-LIB and of ours.
type symbols struct {
	variables      []string // by index in the spec
	numbers        []string // the inputs, then the free numbers
	bools, actions []string
}

func newSymbols(spec *invariants.Spec) (s symbols) {
	taken := map[string]bool{}
	symbol := func(prefix, name string) string {
		name = prefix + strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.L, unicode.M, unicode.N) || r == '[' || r == ']' {
				return r
			}
			return '_'
		}, name)
		for taken[name] {
			name += "_"
		}
		taken[name] = true
		if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || r == '[' }) {
			return "|" + name + "|"
		}
		return name
	}
	s.variables = make([]string, len(spec.Variables))
	for i, v := range spec.Variables {
		switch {
		case i < spec.Inputs:
			s.variables[i] = symbol("in.", v.Name)
			s.numbers = append(s.numbers, s.variables[i])
		case i < spec.Output(0):
			s.variables[i] = symbol("raw.", spec.Variables[i+spec.Outputs].Name)
		case v.Auxiliary:
			s.variables[i] = fmt.Sprint("max", i)
		case i >= spec.Output(spec.Outputs):
			s.variables[i] = symbol("var.", v.Name)
			s.numbers = append(s.numbers, s.variables[i])
		}
	}
	for _, name := range spec.Bools {
		s.bools = append(s.bools, symbol("bool.", name))
	}
	for _, name := range spec.Actions {
		s.actions = append(s.actions, symbol("action.", name))
	}
	return s
}

func smtParameters(symbols []string, sort string) string {
	list := make([]string, len(symbols))
	for i, symbol := range symbols {
		list[i] = "(" + symbol + " " + sort + ")"
	}
	return strings.Join(list, " ")
}

// smtApply writes an operator that SMT-LIB allows only two or more arguments.
func smtApply(operator, neutral string, args []string) string {
	switch len(args) {
	case 0:
		return neutral
	case 1:
		return args[0]
	}
	return "(" + operator + " " + strings.Join(args, " ") + ")"
}

// smtNumber writes r as a short decimal where it is one, and else as a fraction.
// SMT-LIB has no exponent, no sign and no whole Real, so exact.String will not do.
func smtNumber(r *big.Rat) string {
	const mostPlaces = 12
	if r.Sign() < 0 {
		return "(- " + smtNumber(new(big.Rat).Neg(r)) + ")"
	}
	if r.Denom().IsInt64() {
		if places, finite := r.FloatPrec(); finite && places <= mostPlaces {
			return r.FloatString(max(places, 1))
		}
	}
	return "(/ " + r.Num().String() + ".0 " + r.Denom().String() + ".0)"
}

func smtTerm(t invariants.Term, variables []string) string {
	var parts []string
	for _, s := range t.Summands {
		switch coefficient, symbol := smtNumber(s.Coefficient), variables[s.Variable]; coefficient {
		case "1.0":
			parts = append(parts, symbol)
		case "(- 1.0)":
			parts = append(parts, "(- "+symbol+")")
		default:
			parts = append(parts, "(* "+coefficient+" "+symbol+")")
		}
	}
	if t.Constant.Sign() != 0 {
		parts = append(parts, smtNumber(t.Constant))
	}
	return smtApply("+", "0.0", parts)
}

// byOutput selects among values by the parameter named output.
func byOutput(values []string) string {
	var b strings.Builder
	last := len(values) - 1
	for i, value := range values[:last] {
		fmt.Fprintf(&b, "(ite (= output %d) %s ", i, value)
	}
	return b.String() + values[last] + strings.Repeat(")", last)
}
