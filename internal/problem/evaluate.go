package problem

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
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
	traced  bool                // some raw outputs are not exact
	unknown bool                // some sign or value could not be told
}

// A symbol is tanh of a positive rational, which is known to any precision, or else
// a number in an interval.
type symbol struct {
	tanhOf *big.Rat
	interval.Interval
}

// A runner returns the raw outputs of a run, or nil if they are undefined.
type runner func(e *evaluation, r *Run, inputs []invariants.Term) []invariants.Term

// evaluate gives the free variables their values, and works out the other live ones.
func (p *Problem) evaluate(ctx context.Context, values []*big.Rat, live []bool, run runner) *evaluation {
	e := &evaluation{values: make([]invariants.Term, len(p.Variables)), known: map[application]int{}}
	zero := Number(0)
	for v := range p.Variables {
		switch variable := &p.Variables[v]; {
		case variable.Kind != Free:
			e.values[v] = zero
		case variable.Curved:
			e.values[v] = e.newSymbol(symbol{Interval: variable.Ends()})
		default:
			e.values[v] = invariants.Constant(values[v])
		}
	}
	lastRun := -1
	for v := 0; v < len(p.Variables) && ctx.Err() == nil; v++ {
		switch variable := &p.Variables[v]; {
		case !live[v]:
		case variable.Arms != nil:
			e.values[v] = e.nearest(variable.Arms, values[v])
		case variable.IsProduct():
			e.values[v] = e.multiply(e.expand(variable.Of), e.expand(variable.By))
		case variable.Kind == Derived:
			e.values[v] = e.apply(variable.Unit, e.expand(variable.Of))
		case variable.Kind == Raw && variable.Run != lastRun:
			lastRun = variable.Run
			r := &p.Runs[lastRun]
			inputs := make([]invariants.Term, len(r.Inputs))
			for i, input := range r.Inputs {
				inputs[i] = e.values[input]
			}
			if copy(outputsOf(r, e.values), run(e, r, inputs)) == 0 {
				e.unknown = true
			}
		}
	}
	return e
}

// exactly runs a network in exact arithmetic, and its curves in intervals. A curved raw
// output is one symbol, or if thorough, is written over the last curves that it depends on.
func (p *Problem) exactly(ctx context.Context, thorough bool) runner {
	return func(e *evaluation, r *Run, inputs []invariants.Term) (raw []invariants.Term) {
		x, enclosures := make([]*big.Rat, len(inputs)), make([]interval.Interval, len(inputs))
		for i, value := range inputs {
			if len(value.Summands) == 0 {
				x[i] = value.Constant
			} else {
				enclosures[i] = e.interval(value)
			}
		}
		if !slices.ContainsFunc(outputsOf(r, p.Variables), Variable.IsCurved) {
			results, _, _ := r.Net.Exact(ctx, x)
			for _, y := range results {
				raw = append(raw, invariants.Constant(y))
			}
			return raw
		}
		e.traced = true
		trace, _ := r.Net.TraceWithin(ctx, x, enclosures, thorough)
		for i := 0; trace != nil && i < r.Net.Outputs(); i++ {
			if !thorough {
				raw = append(raw, e.newSymbol(symbol{Interval: r.Net.Results[i].Enclose(trace.Columns)}))
				continue
			}
			if i == 0 {
				for _, column := range trace.Columns {
					e.symbols = append(e.symbols, symbol{Interval: column})
				}
			}
			constant, shares := trace.Expand(&r.Net.Results[i])
			raw = append(raw, invariants.Constant(constant))
			for _, s := range shares {
				raw[i].Summands = append(raw[i].Summands, invariants.Summand{Variable: len(e.symbols) - len(trace.Columns) + s.Column, Coefficient: s.Weight})
			}
		}
		return raw
	}
}

// nearest returns the value of the arm that a choice is meant to equal. Its tie tells
// whether that is the right one.
func (e *evaluation) nearest(arms []invariants.Term, meant *big.Rat) invariants.Term {
	distance := func(value invariants.Term) *big.Rat {
		d := new(big.Rat).Sub(e.estimate(value), meant)
		return d.Abs(d)
	}
	yes, no := e.expand(arms[0]), e.expand(arms[1])
	if distance(yes).Cmp(distance(no)) < 0 {
		return yes
	}
	return no
}

func (e *evaluation) multiply(a, b invariants.Term) invariants.Term {
	const mostBits = 1 << 16 // nested products must not take all memory
	if len(a.Summands) > 0 {
		a, b = b, a
	}
	if len(a.Summands) == 0 && a.Constant.Num().BitLen()+a.Constant.Denom().BitLen() <= mostBits {
		return b.Times(a.Constant)
	}
	return e.newSymbol(symbol{Interval: e.interval(a).Times(e.interval(b))})
}

func (e *evaluation) interval(value invariants.Term) interval.Interval {
	lower, upper := e.enclose(value, coarsestBits)
	return interval.Interval{Lower: exact.Down(lower), Upper: exact.Up(upper)}
}

func (e *evaluation) newSymbol(s symbol) invariants.Term {
	if !s.IsFinite() {
		e.unknown = true
		return Number(0)
	}
	e.symbols = append(e.symbols, s)
	return invariants.Var(len(e.symbols) - 1)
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
		s = symbol{Interval: kind.Enclose(e.interval(z))}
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

// isPositive takes a term of the variables. Most compare one with a constant, which needs no sum.
func (e *evaluation) isPositive(t invariants.Term) (positive, known bool) {
	if len(t.Summands) == 1 {
		c, value := t.Summands[0].Coefficient, e.values[t.Summands[0].Variable]
		if len(value.Summands) == 0 && c.IsInt() && c.Num().BitLen() == 1 {
			if c.Sign() < 0 {
				return t.Constant.Cmp(value.Constant) > 0, true
			}
			return value.Constant.Cmp(new(big.Rat).Neg(t.Constant)) > 0, true
		}
	}
	return e.positive(e.expand(t))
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
