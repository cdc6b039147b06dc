package gates

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/invariants"
	"eqtree/solver"
)

// maxWork bounds what eliminating one variable may write, which can grow
// exponentially.
const maxWork = 200_000

// Options fit a circuit to its use.
type Options struct {
	// MaxSize bounds the nodes that elimination may add to the circuit in all.
	MaxSize int
	// MaxChoices bounds the values of a free integer, which are tried one by one.
	MaxChoices int
	// MaxStops makes the circuit ask for an integer input to be whole, if that has
	// at most so many values.
	MaxStops int
	// KeepMaxima keeps each abs, min and max that a point determines. At one point
	// they are cheap to work out, however many there are.
	KeepMaxima bool
	// KeepFree leaves a variable that is too costly to eliminate in the planes, whose
	// truth is then unknown. Otherwise its assumptions go, and the circuit is Partial.
	KeepFree bool
}

// A projection is a domain on its way to having no free variables.
type projection struct {
	*graph
	Options
	root    Literal
	limit   int // on the size of root
	partial bool
}

// Project eliminates the spec's free Booleans and numbers.
func Project(ctx context.Context, spec *invariants.Spec, options Options) (*Circuit, error) {
	p := projection{graph: newGraph(spec), Options: options}
	var maxima []int
	var definitions []*invariants.Formula
	if p.KeepMaxima {
		maxima, definitions = determined(spec)
	}
	p.root = p.add(spec.Domain(), definitions...)
	for input, v := range spec.Variables[:spec.Inputs] {
		if v.Integer {
			p.root = p.and(p.root, p.whole(input, integers(v.Lower, v.Upper, p.MaxStops)))
		}
	}
	p.limit = p.size(p.root) + p.MaxSize
	p.root = p.withoutBooleans(p.root, p.limit)
	// Later variables are defined by earlier ones, and go first.
	for variable := len(spec.Variables) + len(spec.Bools) - 1; variable >= spec.Output(0) && ctx.Err() == nil; variable-- {
		if p.mentions(p.root, variable) && !slices.Contains(maxima, variable) {
			if err := p.remove(ctx, variable); err != nil {
				return nil, err
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// Without the numbers, the diagram may be smaller.
	circuit := p.circuit(p.withoutBooleans(p.root, p.limit))
	circuit.Maxima, circuit.Partial = maxima, p.partial
	return circuit, nil
}

// determined returns the auxiliary variables that are functions of the point.
func determined(spec *invariants.Spec) (maxima []int, definitions []*invariants.Formula) {
	free := func(s invariants.Summand) bool {
		return s.Variable >= spec.Output(0) && !slices.Contains(maxima, s.Variable)
	}
	for variable, v := range spec.Variables {
		if v.Auxiliary && !slices.ContainsFunc(v.Maximum, func(t invariants.Term) bool { return slices.ContainsFunc(t.Summands, free) }) {
			maxima, definitions = append(maxima, variable), append(definitions, v.Definition)
		}
	}
	return maxima, definitions
}

func (p *projection) remove(ctx context.Context, variable int) error {
	e := &elimination{graph: p.graph, variable: variable}
	boolean := variable >= len(p.spec.Variables)
	if boolean && p.KeepFree {
		// Where the diagram fails, splitting on each Boolean mostly wastes time and
		// size. That is worth it only to save assumptions from being left out.
		return nil
	}
	if boolean || !p.spec.Variables[variable].Integer {
		if !p.try(e, e.exists) {
			p.giveUp(e)
		}
		return nil
	}
	v := p.spec.Variables[variable]
	within := func(lower, upper *big.Rat) bool {
		e.integer, e.choices = true, integers(lower, upper, p.MaxChoices)
		return e.choices != nil && p.try(e, e.exists)
	}
	if within(v.Lower, v.Upper) {
		return nil
	}
	// The assumptions may leave fewer values than the declaration does.
	lower, upper, err := Range(ctx, p.spec, variable, p.spec.Domain())
	if err != nil || within(lower, upper) {
		return err
	}
	if e.choices = nil; v.Upper != nil {
		e.choices = []invariants.Term{invariants.Constant(new(big.Rat).SetInt(exact.Floor(v.Upper)))}
	}
	p.giveUp(e)
	return nil
}

// try rewrites the root, unless that is too costly.
func (p *projection) try(e *elimination, rewrite func(Literal) Literal) bool {
	e.done, e.deadline = map[Literal]Literal{}, p.work+maxWork
	result := rewrite(p.root)
	if e.exhausted() || p.size(result) > p.limit {
		return false
	}
	p.root = result
	return true
}

func (p *projection) giveUp(e *elimination) {
	mentioning, others := e.partition(p.root)
	if !p.KeepFree {
		p.root, p.partial = p.and(others...), true
		return
	}
	// One value may still show a point to be inside, and the body that it is outside.
	p.try(e, func(Literal) Literal {
		body := p.and(mentioning...)
		if values := e.candidates(body); len(values) > 0 {
			body = p.or(body, e.substitute(body, values[0], map[int]Literal{}))
		}
		return p.and(append(others, body)...)
	})
}

// Range returns a variable's infimum and supremum under the conditions, with nil
// where there is none.
func Range(ctx context.Context, spec *invariants.Spec, variable int, conditions ...*invariants.Formula) (lower, upper *big.Rat, err error) {
	var ends [2]*big.Rat
	for i, sign := range []*big.Rat{big.NewRat(-1, 1), big.NewRat(1, 1)} {
		optimum, err := solver.Maximize(ctx, spec, invariants.Var(variable).Times(sign), conditions...)
		if err != nil {
			return nil, nil, err
		}
		if optimum != nil && optimum.Value != nil {
			ends[i] = new(big.Rat).Mul(optimum.Value, sign)
		}
	}
	return ends[0], ends[1], nil
}

// integers lists the whole numbers of an interval, or none if there are more
// than most.
func integers(lower, upper *big.Rat, most int) (values []invariants.Term) {
	if lower == nil || upper == nil {
		return nil
	}
	for n := exact.Floor(upper); new(big.Rat).SetInt(n).Cmp(lower) >= 0; n.Sub(n, big.NewInt(1)) {
		if len(values) == most {
			return nil
		}
		values = append(values, invariants.Constant(new(big.Rat).SetInt(n)))
	}
	return values
}

// whole says that a variable has one of the values, if any are given.
func (g *graph) whole(variable int, values []invariants.Term) Literal {
	cases := []Literal{constant(values == nil)}
	for _, value := range values {
		cases = append(cases, g.add(invariants.Equal(invariants.Var(variable), value)))
	}
	return g.or(cases...)
}

func (g *graph) size(root Literal) (size int) {
	g.walk(root, func(Literal) bool { return true }, func(Literal) { size++ })
	return size
}
