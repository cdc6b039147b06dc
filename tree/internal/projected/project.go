package projected

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/formula"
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
	// KeepOutputs keeps the outputs after the final step, which only asserts mention.
	KeepOutputs bool
}

// A projection is a domain on its way to having no free variables.
type projection struct {
	*graph
	Options
	root    circuit.Literal
	limit   int // on the size of root
	partial bool
}

// New eliminates the spec's free Booleans and numbers.
func New(ctx context.Context, spec *invariants.Spec, options Options) (*Domain, error) {
	p := projection{graph: newGraph(spec), Options: options}
	kept, definitions := make([]bool, len(spec.Variables)), []*invariants.Formula(nil)
	if p.KeepMaxima {
		kept, definitions = formula.Determined(spec)
	}
	p.root = p.add(spec.Domain(), definitions...)
	for input, v := range spec.Variables[:spec.Inputs] {
		if v.Integer {
			p.root = p.and(p.root, p.whole(input, integers(v.Lower, v.Upper, p.MaxStops)))
		}
	}
	p.limit = p.size(p.root) + p.MaxSize
	p.root = p.withoutBooleans(p.root, p.limit)
	var maxima []int
	first := spec.Output(0)
	if p.KeepOutputs {
		first = spec.Output(spec.Outputs)
	}
	// Later variables are defined by earlier ones, and go first.
	for variable := len(spec.Variables) + len(spec.Bools) - 1; variable >= first && ctx.Err() == nil; variable-- {
		if variable < len(kept) && kept[variable] {
			maxima = append(maxima, variable)
		} else if err := p.remove(ctx, variable); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// Without the numbers, the diagram may be smaller.
	d := p.domain(p.withoutBooleans(p.root, p.limit))
	slices.Reverse(maxima)
	d.Maxima, d.Partial = maxima, p.partial
	return d, nil
}

func (p *projection) remove(ctx context.Context, variable int) error {
	e := &elimination{graph: p.graph, variable: variable, mentioning: map[int]bool{}}
	boolean := variable >= len(p.spec.Variables)
	if boolean && p.KeepFree {
		// Where the diagram fails, splitting on each Boolean mostly wastes time and
		// size. That is worth it only to save assumptions from being left out.
		return nil
	}
	if !e.matters(p.root) {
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
func (p *projection) try(e *elimination, rewrite func(circuit.Literal) circuit.Literal) bool {
	e.done, e.deadline = map[circuit.Literal]circuit.Literal{}, p.work+maxWork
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
	p.try(e, func(circuit.Literal) circuit.Literal {
		body := p.and(mentioning...)
		if values := e.candidates(body); len(values) > 0 {
			body = p.or(body, e.substitute(body, values[0], map[int]circuit.Literal{}))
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
func (g *graph) whole(variable int, values []invariants.Term) circuit.Literal {
	cases := []circuit.Literal{circuit.Constant(values == nil)}
	for _, value := range values {
		cases = append(cases, g.add(invariants.Equal(invariants.Var(variable), value)))
	}
	return g.or(cases...)
}
