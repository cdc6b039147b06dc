package simplify

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/simplify/sample"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/verify"
)

// RecordedRanges returns invariants that limit each input to its range among some
// points, at each end that the spec leaves open. A model's own bounds do not count.
// It returns the names of those inputs too.
func RecordedRanges(ctx context.Context, net *network.Network, spec *invariants.Spec, points [][]float64) (text string, names []string, err error) {
	var given []*invariants.Formula
	for _, a := range spec.Assumptions {
		if a.Origin != invariants.FromModel {
			given = append(given, a.Formula)
		}
	}
	p := problem.Lower(net, spec).Problem(given...)
	p.Variables = slices.Clone(p.Variables)
	for v := range spec.Inputs {
		p.Variables[v].Lower, p.Variables[v].Upper = nil, nil
	}
	if p, err = p.Bounded(ctx); p == nil {
		return "", nil, err
	}
	var lines strings.Builder
	for v, variable := range p.Variables[:spec.Inputs] {
		if variable.Lower != nil && variable.Upper != nil {
			fmt.Fprintln(&lines, "input", spec.Variables[v].Name) // the lines name the inputs in order
			continue
		}
		least, most := points[0][v], points[0][v]
		for _, x := range points {
			least, most = min(least, x[v]), max(most, x[v])
		}
		low, high := "-inf", "inf"
		if variable.Lower == nil {
			low = exact.Compact(exact.Shortest(least))
		}
		if variable.Upper == nil {
			high = exact.Compact(exact.Shortest(most))
		}
		names = append(names, spec.Variables[v].Name)
		fmt.Fprintf(&lines, "input %s in [%s, %s]\n", spec.Variables[v].Name, low, high)
	}
	return lines.String(), names, nil
}

// explore checks the domain, and prepares to sample it and to prove things on it.
func (j *job) explore(random *rand.Rand) (err error) {
	if j.engine, err = newEngine(j); err != nil {
		return err
	}
	var ends []interval.Interval
	for v := range j.spec.Variables {
		variable, span := j.engine.domain.Variables[v], interval.Whole()
		if variable.Lower != nil {
			span.Lower = exact.Finite(variable.Lower)
		}
		if variable.Upper != nil {
			span.Upper = exact.Finite(variable.Upper)
		}
		ends = append(ends, span)
	}
	if err := j.requireBounded(ends); err != nil {
		return err
	}
	if err := j.requireDefined(); err != nil {
		return err
	}
	if err := j.findSeeds(random, ends); err != nil {
		return err
	}
	j.domain = sample.NewDomain(j.spec, ends, j.seeds)
	return nil
}

func (j *job) requireBounded(ends []interval.Interval) error {
	const mostNames = 8
	var open []string
	for v, span := range ends[:j.spec.Inputs] {
		if name := j.spec.Variables[v].Name; !span.IsFinite() {
			open = append(open, name)
		} else if span.Magnitude() > largest {
			return fmt.Errorf("the domain is as good as unbounded: %s reaches beyond %g; narrow it with --box or a SPEC, or give --points", name, largest)
		}
	}
	if len(open) > mostNames {
		open = append(open[:mostNames], "...")
	}
	if open != nil {
		return fmt.Errorf("the domain is unbounded in %s, where no error can be proved; bound it with --box or a SPEC, or give --points", strings.Join(open, ", "))
	}
	return nil
}

// requireDefined verifies the assert that is always true, which fails only where the
// network is undefined.
func (j *job) requireDefined() error {
	spec := *j.spec
	spec.Asserts = []invariants.Statement{{Formula: invariants.And()}}
	report, err := verify.Asserts(j.ctx, j.net, &spec, verify.Options{Workers: j.Workers})
	if err != nil {
		return err
	}
	return report.Results[0].Reason
}

var errEmpty = errors.New("the domain is empty")

// findSeeds looks for points in random slices of the domain, so that even its thin parts
// have some. A box needs only one.
func (j *job) findSeeds(random *rand.Rand, ends []interval.Interval) error {
	const tries = 96
	whole := j.spec.Domain()
	first, err := solver.Solve(j.ctx, j.spec, whole)
	if err != nil {
		return err
	} else if first == nil {
		return errEmpty
	}
	j.seeds = [][]float64{sample.Point(first.Values, first.Bools)}
	plain, rest := formula.Flatten(whole)
	if len(rest) == 0 && !slices.ContainsFunc(plain, func(c formula.Comparison) bool { return len(c.Term.Summands) > 1 }) {
		return nil
	}
	for range tries {
		conditions := []*invariants.Formula{whole}
		for range 1 + random.IntN(3) {
			v, u := random.IntN(j.spec.Inputs), random.Float64()
			cut := problem.Number(exact.Significant((1-u)*ends[v].Lower+u*ends[v].Upper, 6))
			conditions = append(conditions, problem.Positive(invariants.Var(v).Minus(cut).Times(big.NewRat(int64(2*random.IntN(2)-1), 1))))
		}
		model, err := solver.Solve(j.ctx, j.spec, conditions...)
		if err != nil {
			return err
		} else if model != nil {
			j.seeds = append(j.seeds, sample.Point(model.Values, model.Bools))
		}
	}
	return nil
}
