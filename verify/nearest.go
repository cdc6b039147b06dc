package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
	"eqtree/network"
)

// A Neighbour tells how far a point is from the inputs of the domain that get another action.
// A distance is the largest change in any input, each counted in its own unit.
type Neighbour struct {
	Units []float64 // each stands for its shortest decimal
	// Distance is proved and rounded down: no closer input has another action. It is
	// infinite if none has.
	Distance float64
	// At is the nearest such input that was found, or nil. Seen is its distance, rounded up.
	At   *Witness
	Seen float64
}

// NearestOptions say how distances are counted.
type NearestOptions struct {
	Options
	// Units holds one positive number for all inputs, or one for each. By default an
	// input's unit is the width of its range, or 1 if that is 0 or infinite.
	Units []float64
}

// distanceName is that of the variable which Nearest adds. No spec can declare it.
const distanceName = "(distance)"

// Nearest finds the input of the domain that is nearest to x and does not get the given action.
// Seen is then within 0.01% of Distance, or within 2e-6 if that is more. If ctx ends first,
// what is known so far comes with its error.
func Nearest(ctx context.Context, net *network.Network, spec *invariants.Spec, x []*big.Rat, action int, options NearestOptions) (*Neighbour, error) {
	if net.Final != network.Argmax || action < 0 || action >= spec.Outputs || len(x) != spec.Inputs {
		return nil, errors.New("the nearest input with another action needs a policy that chooses actions; leave it out" + notation.OrArgmax(net))
	}
	units, err := unitsOf(spec, options.Units)
	if err != nil {
		return nil, err
	}
	own := *spec
	own.Variables = append(slices.Clip(own.Variables), invariants.Variable{Name: distanceName})
	distance := invariants.Var(len(spec.Variables))
	s, err := newSession(ctx, net, &own, options.Options, distance)
	if err == nil {
		err = s.requireDefined()
	}
	if err != nil {
		return nil, err
	}
	n := &neighbourSearch{session: s, centre: x, units: units, others: s.within(invariants.Not(spec.Chooses(action))), proved: new(big.Rat)}
	if err = n.widen(); err == nil && n.found != nil {
		err = n.close(len(spec.Variables))
	}
	return n.neighbour(), err
}

func unitsOf(spec *invariants.Spec, given []float64) ([]*big.Rat, error) {
	if len(given) > 1 && len(given) != spec.Inputs {
		return nil, fmt.Errorf("--unit has %d numbers; give one for all inputs, or one for each of the %s", len(given), display.Count(spec.Inputs, "input", "inputs"))
	}
	units := make([]*big.Rat, spec.Inputs)
	for i, v := range spec.Variables[:spec.Inputs] {
		switch units[i] = big.NewRat(1, 1); {
		case len(given) > 0:
			unit := given[i%len(given)]
			if !(unit > 0 && unit <= math.MaxFloat64) {
				return nil, fmt.Errorf("--unit must be positive, not %v", unit)
			}
			units[i] = exact.Shortest(unit)
		case v.Lower != nil && v.Upper != nil && v.Lower.Cmp(v.Upper) < 0:
			units[i] = exact.Shortest(max(exact.Finite(units[i].Sub(v.Upper, v.Lower)), math.SmallestNonzeroFloat64))
		}
	}
	return units, nil
}

// A neighbourSearch narrows the distance down from both sides.
type neighbourSearch struct {
	*session
	centre, units []*big.Rat
	others        *problem.Problem // the inputs with another action
	proved        *big.Rat         // nil once there is known to be none
	found         *problem.Point
	seen          *big.Rat // its distance
}

// ball confines the inputs to those within a distance.
func (n *neighbourSearch) ball(radius invariants.Term) *problem.Problem {
	var sides []*invariants.Formula
	for i, at := range n.centre {
		change, most := invariants.Var(i).Minus(invariants.Constant(at)), radius.Times(n.units[i])
		sides = append(sides, invariants.AtLeast(most, change), invariants.AtLeast(change, problem.Negated(most)))
	}
	return n.others.With(n.lowering.Problem(sides...).Formula)
}

// try asks for another action within a radius.
func (n *neighbourSearch) try(radius *big.Rat) error {
	point, err := n.mustFind(n.ball(invariants.Constant(radius)))
	if point == nil && err == nil {
		n.proved = radius
	}
	n.keep(point)
	return err
}

// keep takes a point that is no farther than the nearest so far.
func (n *neighbourSearch) keep(point *problem.Point) {
	if point == nil {
		return
	}
	distance := new(big.Rat)
	for i, value := range n.witness(n.others, point).Inputs {
		change := new(big.Rat).Sub(value, n.centre[i])
		if change.Quo(change.Abs(change), n.units[i]); change.Cmp(distance) > 0 {
			distance = change
		}
	}
	if n.found == nil || distance.Cmp(n.seen) <= 0 {
		n.found, n.seen = point, distance
	}
}

// widen tries ever larger balls, since a small one is cheap, and at last the whole domain.
func (n *neighbourSearch) widen() error {
	for radius := 0x1p-12; radius < 1; radius *= 4 {
		if err := n.try(problem.Rat(radius)); n.found != nil || err != nil {
			return err
		}
	}
	point, err := n.mustFind(n.others)
	if n.keep(point); point == nil && err == nil {
		n.proved = nil
	}
	return err
}

// close minimizes the distance, which is the spec's variable v.
func (n *neighbourSearch) close(v int) error {
	// The last search is the proof, and its bounds are as tight as its box.
	const halvings, closeEnough = 8, 1.05
	for range halvings {
		low, high := exact.Finite(n.proved), exact.Finite(n.seen)
		if high <= closeEnough*low || high < 0x1p-20 {
			break
		}
		if err := n.try(problem.Rat(low/2 + high/2)); err != nil {
			return err
		}
	}
	if math.IsInf(exact.Up(n.seen), 1) {
		return fault.NoAnswer(errors.New("the nearest input with another action is too far away for float64; give a larger --unit"))
	}
	// Seen rests on rounded inputs where some are irrational.
	radius := problem.Rat(min(exact.Up(n.seen)*(1+0x1p-30), math.MaxFloat64))
	d := n.lowering.Term(invariants.Var(v))
	p := n.ball(invariants.Constant(radius)).With(n.ball(invariants.Var(v)).Formula, problem.Within(d, new(big.Rat), radius))
	values := slices.Clone(n.found.Values)
	values[v] = radius
	start, err := p.Confirm(n.ctx, values)
	if start == nil {
		return cmp.Or(err, search.ErrPrecision)
	}
	extreme, err := search.Supremum(n.ctx, p, problem.Negated(d), start, n.options)
	if n.keep(extreme.Point); err != nil {
		return err
	}
	if least := new(big.Rat).Neg(extreme.Value); least.Cmp(n.proved) > 0 {
		n.proved = least
	}
	return n.exemplify()
}

// exemplify finds a point just beyond the distance, which is itself often on a tie.
func (n *neighbourSearch) exemplify() error {
	least := exact.Finite(n.proved)
	p := n.ball(invariants.Constant(problem.Rat(min(least+max(least*9e-5, 1.9e-6), math.MaxFloat64))))
	found, err := n.find(p, 0)
	if found.Point != nil {
		found.Point, _, err = n.sturdiest(p, found)
		n.found = nil
	}
	n.keep(found.Point)
	return err
}

func (n *neighbourSearch) neighbour() *Neighbour {
	result := &Neighbour{Distance: math.Inf(1), Seen: math.Inf(1), At: n.witness(n.others, n.found)}
	for _, unit := range n.units {
		result.Units = append(result.Units, exact.Finite(unit))
	}
	if n.proved != nil {
		result.Distance = exact.Down(n.proved)
	}
	if result.At != nil {
		result.Seen = exact.Up(n.seen)
		delete(result.At.Vars, distanceName)
	}
	return result
}
