package problem

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// A sign that needs tanh to more than finestBits counts as unknown.
const (
	coarsestBits = 64
	finestBits   = 1024
)

// An evaluation holds each variable's value at a point, as a rational plus multiples of
// symbols. So equal values cancel exactly, even if they are irrational.
type evaluation struct {
	values  []invariants.Term // over the indices of symbols
	symbols []symbol
	known   map[application]int // the symbols of derived variables
	trace   *expr.Trace         // nil if the raw outputs are exact
	unknown bool                // some sign or value could not be told
}

// A symbol is tanh of a positive rational, which is known to any precision, or else
// a number in an interval.
type symbol struct {
	tanhOf *big.Rat
	interval.Interval
}

// withRaw starts an evaluation from the raw outputs.
func (p *Problem) withRaw(raw []*big.Rat) *evaluation {
	e := &evaluation{values: make([]invariants.Term, len(p.Variables)), known: map[application]int{}}
	for i, y := range raw {
		e.values[p.Net.Inputs()+i] = invariants.Constant(y)
	}
	return e
}

// run starts an evaluation from the network's inputs. It returns nil where a curve is
// undefined. A curved raw output is one symbol, or if thorough, is written over the
// last curves that it depends on.
func (p *Problem) run(ctx context.Context, inputs []*big.Rat, thorough bool) (*evaluation, error) {
	if !slices.ContainsFunc(p.Variables, func(v Variable) bool { return v.Kind == Raw && v.Curved }) {
		raw, _, err := p.Net.Exact(ctx, inputs)
		if err != nil {
			return nil, err
		}
		return p.withRaw(raw), nil
	}
	trace, err := p.Net.Trace(ctx, inputs, thorough)
	if trace == nil {
		return nil, err
	}
	e := p.withRaw(nil)
	e.trace = trace
	for _, column := range trace.Columns {
		e.symbols = append(e.symbols, symbol{Interval: column})
	}
	for i := range p.Net.Results {
		result, value := &p.Net.Results[i], &e.values[len(inputs)+i]
		if !thorough {
			*value = e.newSymbol(symbol{Interval: result.Enclose(trace.Columns)})
			continue
		}
		constant, shares := trace.Expand(result)
		*value = invariants.Constant(constant)
		for _, s := range shares {
			value.Summands = append(value.Summands, invariants.Summand{Variable: s.Column, Coefficient: s.Weight})
		}
	}
	return e, ctx.Err()
}

func (e *evaluation) newSymbol(s symbol) invariants.Term {
	if !s.IsFinite() {
		e.unknown = true
		return Number(0)
	}
	e.symbols = append(e.symbols, s)
	return invariants.Var(len(e.symbols) - 1)
}

// derive sets the free variables to the given values, and then the live derived ones.
func (e *evaluation) derive(ctx context.Context, p *Problem, values []*big.Rat, live []bool) {
	for v, variable := range p.Variables {
		if variable.Kind == Free {
			e.values[v] = invariants.Constant(values[v])
		}
	}
	for v, variable := range p.Variables {
		if variable.Kind != Derived {
			continue
		}
		if e.values[v] = Number(0); live[v] && ctx.Err() == nil {
			e.values[v] = e.apply(variable.Unit, e.expand(variable.Of))
		}
	}
}

func (e *evaluation) apply(kind unit.Kind, z invariants.Term) invariants.Term {
	if slope, isHinge := kind.(unit.Hinge); slope == unit.Identity {
		return z
	} else if isHinge {
		if positive, known := e.positive(z); positive {
			return z
		} else if known {
			return z.Times(Rat(float64(slope)))
		}
	}
	if len(z.Summands) == 0 {
		if value := kind.Exact(z.Constant); value != nil {
			return invariants.Constant(value)
		}
		if kind == unit.Tanh && z.Constant.Sign() < 0 {
			return Negated(e.apply(kind, Negated(z)))
		}
	}
	key := application{kind, identity(z)}
	if known, ok := e.known[key]; ok {
		return invariants.Var(known)
	}
	s := symbol{tanhOf: z.Constant}
	if kind != unit.Tanh || len(z.Summands) > 0 {
		lower, upper := e.enclose(z, coarsestBits)
		s = symbol{Interval: kind.Enclose(interval.Interval{Lower: exact.Down(lower), Upper: exact.Up(upper)})}
	}
	value := e.newSymbol(s)
	if !e.unknown {
		e.known[key] = len(e.symbols) - 1
	}
	return value
}

func (e *evaluation) expand(t invariants.Term) invariants.Term {
	return formula.SubstituteTerm(t, func(v int) invariants.Term { return e.values[v] })
}

func (e *evaluation) enclose(value invariants.Term, bits uint) (lower, upper *big.Rat) {
	lower, upper = new(big.Rat).Set(value.Constant), new(big.Rat).Set(value.Constant)
	for _, s := range value.Summands {
		symbol := e.symbols[s.Variable]
		low, high := Rat(symbol.Lower), Rat(symbol.Upper)
		if symbol.tanhOf != nil {
			low, high = exact.Tanh(symbol.tanhOf, bits)
		}
		if s.Coefficient.Sign() < 0 {
			low, high = high, low
		}
		lower.Add(lower, low.Mul(low, s.Coefficient))
		upper.Add(upper, high.Mul(high, s.Coefficient))
	}
	return lower, upper
}

// estimate returns the middle of a value's enclosure.
func (e *evaluation) estimate(value invariants.Term) *big.Rat {
	if len(value.Summands) == 0 {
		return value.Constant
	}
	lower, upper := e.enclose(value, coarsestBits)
	return lower.Mul(lower.Add(lower, upper), big.NewRat(1, 2))
}

func (e *evaluation) positive(value invariants.Term) (positive, known bool) {
	if len(value.Summands) == 0 {
		return value.Constant.Sign() > 0, true
	}
	// The ends of an enclosure of tanh are strict, and get closer with more bits.
	refines := slices.ContainsFunc(value.Summands, func(s invariants.Summand) bool { return e.symbols[s.Variable].tanhOf != nil })
	for bits := uint(coarsestBits); bits == coarsestBits || refines && bits <= finestBits; bits *= 4 {
		switch lower, upper := e.enclose(value, bits); {
		case lower.Sign() > 0 || lower.Sign() == 0 && refines:
			return true, true
		case upper.Sign() <= 0:
			return false, true
		}
	}
	return false, false
}
