package verify

import (
	"context"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"sync"

	"eqtree/internal/exact"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
	"eqtree/network"
)

// A Witness is a point of the domain, with what the network does there.
type Witness struct {
	Inputs []*big.Rat
	// Outputs follow the final step, and are the scores under argmax. They are
	// rounded, and finite even where the true value is beyond float64.
	Outputs []float64
	Action  int // -1 unless the final step is argmax
	Bools   map[string]bool
	Vars    map[string]*big.Rat
	// Rounded tells that some inputs or vars are irrational terms of the others, such as a cosine.
	Rounded bool
	// Runs holds what at and other looked at.
	Runs []Run
}

// A Run is what the network does at a moved point, or what the other network does.
type Run struct {
	Other   bool
	Moved   []int // the inputs that differ from the witness's by their terms
	Inputs  []*big.Rat
	Outputs []float64
	Action  int
}

// witness describes a solution of p, with the runs on which p and the terms depend.
func (s *session) witness(p *problem.Problem, point *problem.Point, terms ...invariants.Term) *Witness {
	if point == nil {
		return nil
	}
	ctx, spec, values := context.WithoutCancel(s.ctx), s.spec, s.slacks.Restore(point.Values)
	w := &Witness{Bools: map[string]bool{}, Vars: map[string]*big.Rat{}}
	estimate := func(terms ...invariants.Term) []*big.Rat {
		estimates, exactly := p.Estimate(ctx, values, terms...)
		w.Rounded = w.Rounded || !exactly
		return estimates
	}
	describe := func(of *invariants.Run, net *network.Network) Run {
		raw, _ := p.Estimate(ctx, values, s.lowering.Outputs(of)[:spec.Outputs]...)
		run := Run{Inputs: estimate(s.lowering.Point(of)...), Action: -1}
		for _, y := range raw {
			run.Outputs = append(run.Outputs, exact.Finite(y))
		}
		net.Finish(run.Outputs)
		for i, y := range run.Outputs {
			run.Outputs[i] = min(max(y, -math.MaxFloat64), math.MaxFloat64)
		}
		if net.Final == network.Argmax {
			run.Action = slices.Index(raw, slices.MaxFunc(raw, (*big.Rat).Cmp))
		}
		return run
	}
	own := describe(nil, s.net)
	w.Inputs, w.Outputs, w.Action = own.Inputs, own.Outputs, own.Action
	for i, name := range spec.Bools {
		if !strings.HasPrefix(name, "(") {
			w.Bools[name] = point.Bools[i]
		}
	}
	var names []string
	var vars []invariants.Term
	for v := spec.Output(spec.Outputs); v < len(spec.Variables) && spec.Variables[v].Definition == nil; v++ {
		names, vars = append(names, spec.Variables[v].Name), append(vars, s.lowering.Term(invariants.Var(v)))
	}
	for k, value := range estimate(vars...) {
		w.Vars[names[k]] = value
	}
	for _, of := range s.liveRuns(p, terms) {
		run := describe(of, map[bool]*network.Network{false: s.net, true: s.other}[of.Other])
		run.Other, run.Moved = of.Other, of.Inputs
		w.Runs = append(w.Runs, run)
	}
	return w
}

// liveRuns returns the runs of the spec, besides the plain one, on which p and the terms depend.
func (s *session) liveRuns(p *problem.Problem, terms []invariants.Term) (runs []*invariants.Run) {
	live := sync.OnceValue(func() []bool { return p.Live(terms...) })
	for _, variable := range s.spec.Variables {
		d := variable.Derivation
		if d == nil || d.Run == nil || d.Run.Other && s.other == nil || slices.ContainsFunc(runs, func(r *invariants.Run) bool { return reflect.DeepEqual(r, d.Run) }) {
			continue
		}
		if slices.ContainsFunc(s.lowering.Outputs(d.Run)[:s.spec.Outputs], func(y invariants.Term) bool { return live()[y.Summands[0].Variable] }) {
			runs = append(runs, d.Run)
		}
	}
	return runs
}

// sturdiest returns a solution of p that survives rounding to float32 if it can
// find one, and else the one already found. It asks for each comparison to be
// met with a margin, from generous down to a few roundings.
func (s *session) sturdiest(p *problem.Problem, found search.Result) (point *problem.Point, survives bool, err error) {
	const leastBudget = 1000
	if point, survives, err = shorten(context.WithoutCancel(s.ctx), p, found.Point); survives || err != nil {
		return point, survives, err
	}
	onOutputs, sifted := p.Dependence(problem.Variable.IsRaw), search.Sifted(s.ctx, p)
	for attempt, share := range []float64{0x1p-10, 0x1p-16, 0x1p-21, 0x1p-16} {
		tight := *p
		tight.Formula = sifted.Tightened(func(t invariants.Term, equation bool) float64 {
			// An equation on outputs rarely survives, so only the last attempt allows one.
			if equation && (attempt == 3 || !onOutputs(t)) {
				return 0
			}
			return share * roundingScale(p, t, point)
		})
		// p's own formula stays, as the variables' bounds rest on it.
		better, err := s.find(tight.With(sifted.Formula), max(found.Work, leastBudget))
		if better.Point != nil && sifted != p { // which may need fewer variables
			better.Point, err = p.Confirm(s.ctx, better.Point.Values)
		}
		if better.Point != nil {
			if better.Point, survives, err = shorten(s.ctx, p, better.Point); survives {
				return better.Point, true, nil
			}
		}
		if err != nil {
			return point, false, err
		}
	}
	return point, false, nil
}

// shorten rounds a solution's values to fewer digits if that spoils nothing, and
// tells whether the result survives float32.
func shorten(ctx context.Context, p *problem.Problem, point *problem.Point) (*problem.Point, bool, error) {
	survives, err := p.SurvivesFloat32(ctx, point)
	for _, digits := range []int{7, 11, 15, 17} {
		values, changed := slices.Clone(point.Values), false
		for v, variable := range p.Variables {
			if variable.Kind == problem.Free && !variable.Integer && !variable.Curved {
				rounded := exact.Significant(exact.Finite(values[v]), digits)
				values[v] = exact.Shortest(min(max(rounded, -math.MaxFloat64), math.MaxFloat64))
				changed = changed || values[v].Cmp(point.Values[v]) != 0
			}
		}
		if !changed || err != nil {
			break
		}
		var short *problem.Point
		if short, err = p.Confirm(ctx, values); short != nil {
			if sturdy, err := p.SurvivesFloat32(ctx, short); err == nil && (sturdy || !survives) {
				return short, sturdy, nil
			}
		}
	}
	return point, survives, err
}

// roundingScale estimates the size of the numbers in t that float32 rounds.
func roundingScale(p *problem.Problem, t invariants.Term, point *problem.Point) float64 {
	const smallestOutput = 0x1p-4 // an output near 0 is a sum of larger numbers
	scale := 0.0
	for _, s := range t.Summands {
		size := 1.0
		switch variable := p.Variables[s.Variable]; {
		case variable.Kind == problem.Raw:
			size = max(math.Abs(exact.Finite(point.Values[s.Variable])), smallestOutput)
		case variable.Kind != problem.Free:
		case variable.Integer || s.Variable >= p.Inputs:
			size = 0
		default:
			size = math.Abs(exact.Finite(point.Values[s.Variable]))
		}
		scale += math.Abs(exact.Finite(s.Coefficient)) * size
	}
	return min(scale, math.MaxFloat64)
}
