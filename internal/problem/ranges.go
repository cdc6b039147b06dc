package problem

import (
	"eqtree/internal/exact"
	"eqtree/internal/interval"
	"eqtree/invariants"
)

// Ends returns a free variable's ends, rounded outward, and infinite where it has none.
func (v Variable) Ends() interval.Interval {
	ends := interval.Whole()
	if v.Lower != nil {
		ends.Lower = exact.Down(v.Lower)
	}
	if v.Upper != nil {
		ends.Upper = exact.Up(v.Upper)
	}
	return ends
}

// Ranges holds an interval for each variable.
type Ranges []interval.Interval

// Ranges encloses the live variables, from the ends of the free ones alone.
func (p *Problem) Ranges(live []bool) Ranges {
	ranges := make(Ranges, len(p.Variables))
	for v := range p.Variables {
		ranges[v] = p.Variables[v].Ends()
	}
	lastRun := -1
	for v := range p.Variables {
		switch variable := &p.Variables[v]; {
		case !live[v]:
		case variable.Arms != nil:
			yes, no := ranges.Of(variable.Arms[0]), ranges.Of(variable.Arms[1])
			ranges[v] = ranges[v].Meet(interval.Interval{Lower: min(yes.Lower, no.Lower), Upper: max(yes.Upper, no.Upper)})
		case variable.IsProduct():
			ranges[v] = ranges.Of(variable.Of).Times(ranges.Of(variable.By))
		case variable.Kind == Derived:
			ranges[v] = variable.Unit.Enclose(ranges.Argument(variable))
		case variable.Kind == Raw && variable.Run != lastRun:
			lastRun = variable.Run
			run := &p.Runs[lastRun]
			columns := ranges.columns(run)
			for i := range run.Net.Results {
				ranges[run.First+i] = run.Net.Results[i].Enclose(columns)
			}
		}
	}
	return ranges
}

// Of encloses a term.
func (r Ranges) Of(t invariants.Term) interval.Interval {
	if v, plain := AsVariable(t); plain {
		return r[v]
	}
	sum := interval.Of(t.Constant)
	for _, s := range t.Summands {
		sum = sum.Plus(interval.Of(s.Coefficient).Times(r[s.Variable]))
	}
	return sum
}

// Argument encloses that of a unit, where the unit is defined.
func (r Ranges) Argument(v *Variable) interval.Interval {
	z := r.Of(v.Of)
	if !v.Unit.Defined(interval.Point(-1)) {
		z = interval.Interval{Lower: max(z.Lower, 0), Upper: max(z.Upper, 0)}
	}
	return z
}

// columns encloses those of a run's network.
func (r Ranges) columns(run *Run) []interval.Interval {
	inputs := make([]interval.Interval, len(run.Inputs))
	for i, v := range run.Inputs {
		inputs[i] = r[v]
	}
	return run.Net.Enclose(inputs)
}
