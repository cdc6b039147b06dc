package plant

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
)

// A Region is where some given nodes may lie: the states at the start, or the choices at each step.
type Region struct {
	First     int // node
	Names     []string
	Box       []interval.Interval // holds it
	Whole     []bool              // for each node, whether it is an integer
	Condition int
	Conjuncts []int // of that
	IsBox     bool  // the condition only states that box

	plant      *Plant
	variables  []int
	formulas   []*invariants.Formula
	statements []*invariants.Statement
	cone       []int
	ends       [][2]float64 // the floats nearest to the ends of the box
	corners    [][]float64  // some points of it, unless it is a box or depends on the states
}

func (r *Region) add(statement *invariants.Statement, conjunct *invariants.Formula, node int) {
	r.statements, r.formulas, r.Conjuncts = append(r.statements, statement), append(r.formulas, conjunct), append(r.Conjuncts, node)
}

// OnStates reports whether what may be chosen depends on the states.
func (r *Region) OnStates() bool { return r.First > 0 && r.plant.Nodes[r.Condition].OnStates }

// lowering returns that of the start, or of any step. There the states have no ranges.
func (p *Plant) lowering(r *Region) *problem.Lowering {
	spec := *p.spec
	spec.Variables = slices.Clone(spec.Variables)
	for _, v := range append(slices.Clip(p.Start.variables), spec.Loop.Clock) {
		if r != p.Start && v >= 0 {
			spec.Variables[v].Lower, spec.Variables[v].Upper, spec.Variables[v].Integer = nil, nil, false
		}
	}
	return problem.LowerGiven(p.net, &spec, spec.Loop.Defined)
}

func (p *Plant) settleRegions(ctx context.Context, needsStart bool) error {
	for i, node := range p.Start.Conjuncts {
		if init := p.Start.statements[i]; p.Nodes[node].OnChoices {
			return fmt.Errorf("%s: init is about the states, and this depends on something that is chosen at every step; give that a next or a derivative, or restrict it with assume", init.Position)
		}
	}
	p.Start.cone, p.Choices.cone = p.Cone(everything, p.Start.Condition), p.Cone(everything, p.Choices.Condition)
	if needsStart {
		if err := p.Start.settle(ctx); err != nil {
			return err
		}
	}
	return p.Choices.settle(ctx)
}

func (r *Region) settle(ctx context.Context) error {
	p := r.plant
	r.IsBox = !slices.ContainsFunc(r.formulas, func(f *invariants.Formula) bool { return !r.isEnd(f) })
	lowering, formulas := p.lowering(r), r.formulas
	if r == p.Start && p.Timed {
		formulas = append(slices.Clip(formulas), invariants.Equal(invariants.Var(p.spec.Loop.Clock), constant(0)))
	}
	question, err := lowering.Problem(formulas...).Bounded(ctx)
	if err != nil {
		return err
	} else if question == nil {
		return r.emptiness()
	}
	used := p.used()
	for i, v := range r.variables {
		side := problem.Variable{Lower: new(big.Rat), Upper: big.NewRat(1, 1), Integer: true}
		if v >= 0 {
			side = question.Variables[v]
		}
		if err := r.addSide(side, r == p.Start || used[r.First+i]); err != nil {
			return err
		}
	}
	if r.IsBox || r.OnStates() {
		return nil
	}
	if r == p.Start {
		var partial []invariants.Term
		for _, statement := range r.statements {
			for _, t := range statement.Partial() {
				partial = append(partial, lowering.Term(invariants.Var(t.Variable)))
			}
		}
		if err := search.RequireDefined(ctx, lowering, question.Hazards(partial...), map[int]bool{}, search.Options{Workers: 1}); err != nil {
			return err
		}
	}
	return r.findCorners(ctx, question)
}

// isEnd reports whether f is a bound on one of the region's variables that includes its end.
func (r *Region) isEnd(f *invariants.Formula) bool {
	plain, _ := formula.Flatten(f)
	if len(plain) != 1 || plain[0].Holds || len(plain[0].Term.Summands) != 1 {
		return false
	}
	t := plain[0].Term
	return slices.Contains(r.variables, t.Summands[0].Variable) || r == r.plant.Start && t.Summands[0].Variable == r.plant.spec.Loop.Clock && t.Constant.Sign() == 0
}

// used marks the nodes that some other depends on.
func (p *Plant) used() []bool {
	used := make([]bool, len(p.Nodes))
	for i := range p.Nodes {
		for _, arg := range p.Nodes[i].Args {
			used[arg] = true
		}
	}
	for _, state := range p.States {
		used[state.Motion] = true
	}
	return used
}

func (r *Region) addSide(side problem.Variable, matters bool) error {
	name, lower, upper := r.Names[len(r.Box)], side.Lower, side.Upper
	switch {
	case !matters && lower == nil && upper == nil:
		lower, upper = new(big.Rat), new(big.Rat)
	case side.Ends().IsFinite():
	case r == r.plant.Start:
		return fmt.Errorf("the start set is unbounded in %s; bound it, as in: init %[1]s in [-1, 1]", name)
	default:
		return fmt.Errorf("%s is chosen anew at every step, as it has no dynamics, so it needs a finite range; give it one, or give it a next or a derivative", name)
	}
	if side.Integer {
		lower, upper = new(big.Rat).SetInt(exact.Floor(new(big.Rat).Neg(lower))), new(big.Rat).SetInt(exact.Floor(upper))
		lower.Neg(lower)
	}
	if lower.Cmp(upper) > 0 {
		return r.emptiness()
	}
	r.Box, r.Whole = append(r.Box, interval.Of(lower).Hull(interval.Of(upper))), append(r.Whole, side.Integer)
	r.ends = append(r.ends, [2]float64{exact.Finite(lower), exact.Finite(upper)})
	return nil
}

func (r *Region) emptiness() error {
	if r == r.plant.Start {
		return errors.New("the start set is empty: no state meets every init, and the ranges and assumptions of the states")
	}
	return errors.New("no choice is left at any step: the assumptions on what is chosen contradict each other")
}

// solving is for the small questions about a region. Its points only propose.
var solving = search.Options{Workers: 1, Budget: 2000}

// findCorners goes as far as it can in each direction along an axis, and in some at random.
func (r *Region) findCorners(ctx context.Context, question *problem.Problem) error {
	const mostAxes, diagonals = 16, 16
	found, err := search.Find(ctx, question, solving)
	if err != nil || found.Point == nil && found.Undecided != nil {
		return err
	} else if found.Point == nil {
		return r.emptiness()
	}
	r.corners = append(r.corners, r.floats(found.Point))
	if question.Involves(func(v problem.Variable) bool { return v.Kind != problem.Free && v.Curved || v.IsRaw() || v.IsTanh() }) {
		return nil
	}
	rng, axes := rand.New(rand.NewPCG(0, 0)), 2*min(len(r.variables), mostAxes)
	for k := range axes + diagonals {
		direction := constant(0)
		for i, v := range r.variables {
			if width := r.Box[i].Width(); v >= 0 && width > 0 && (k >= axes || k/2 == i) {
				weight := rng.NormFloat64() / width
				if k < axes {
					weight = float64(k%2*2 - 1)
				}
				direction = direction.Plus(invariants.Var(v).Times(exact.Shortest(exact.Significant(weight, 2))))
			}
		}
		if extreme, err := search.Supremum(ctx, question, direction, found.Point, solving); err == nil && extreme.Point != nil {
			r.corners = append(r.corners, r.floats(extreme.Point))
		}
	}
	return ctx.Err()
}

func (r *Region) floats(point *problem.Point) []float64 {
	x := make([]float64, len(r.variables))
	for i, v := range r.variables {
		if v >= 0 {
			x[i] = r.Clamp(i, exact.Finite(point.Values[v]))
		} else if point.Bools[boolVariable(v)] {
			x[i] = 1
		}
	}
	return x
}

// Clamp returns about the nearest value that side i has. It is an end, or has few enough digits
// to be printed in full.
func (r *Region) Clamp(i int, x float64) float64 {
	if r.Whole[i] {
		x = math.Round(x)
	}
	return min(max(x, r.ends[i][0]), r.ends[i][1]) + 0
}

// At returns the value at a share of side i, rounded to a millionth of it or so.
func (r *Region) At(i int, share float64) float64 {
	lower, upper := r.ends[i][0], r.ends[i][1]
	switch {
	case share <= 0 || lower == upper:
		return lower
	case share >= 1:
		return upper
	case r.Whole[i]:
		return r.Clamp(i, lower-0.5+share*(upper-lower+1))
	}
	return r.Clamp(i, Short(lower+share*(upper-lower), 1e-6*(upper-lower)))
}

// Short returns a number with few digits that is within a tolerance of x.
func Short(x, tolerance float64) float64 {
	digits := -int(math.Floor(math.Log10(tolerance)))
	if scale := math.Pow10(digits); tolerance > 0 && 0 <= digits && digits <= 22 && math.Abs(x)*scale < 1e15 {
		return math.Round(x*scale)/scale + 0
	}
	return x
}
