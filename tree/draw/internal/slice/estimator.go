package slice

import (
	"maps"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/network"
)

// An estimator works out a spec's variables and formulas at a point, in plain floating point and
// only as far as they are asked for.
type estimator struct {
	spec    *invariants.Spec
	net     *network.Network
	raw     func(x []float64) []float64
	numbers map[*big.Rat]float64

	x, outputs []float64 // the point, and what the network gives there
	trial      *trial
	known      map[int]float64
	runs       map[*invariants.Run][]float64
	// undefined says that a comparison since the last choice had no value.
	undefined bool
}

func newEstimator(spec *invariants.Spec, net *network.Network) *estimator {
	return &estimator{spec: spec, net: net, raw: definedRaw(net), numbers: map[*big.Rat]float64{}}
}

func (e *estimator) moveTo(x []float64) {
	for i, v := range e.spec.Variables[:len(x)] {
		if v.Integer {
			x[i] = math.Round(x[i])
		}
	}
	e.x, e.outputs = x, nil
}

// choose sets the free variables and Booleans.
func (e *estimator) choose(t *trial) {
	e.trial, e.known, e.runs, e.undefined = t, maps.Clone(t.free), map[*invariants.Run][]float64{}, false
}

// run returns the raw outputs, and then the finished ones.
func (e *estimator) run(x []float64) []float64 {
	y := e.raw(x)
	if y == nil {
		return slices.Repeat([]float64{math.NaN()}, 2*e.spec.Outputs)
	}
	return withFinished(e.net, y)
}

func withFinished(net *network.Network, raws []float64) []float64 {
	finished := slices.Clone(raws)
	net.Finish(finished)
	return append(raws, finished...)
}

func (e *estimator) holds(f *invariants.Formula) bool {
	const noise = 1e-11 // of the terms' size, so that two sides which are equal count as that
	return formula.Holds(f, func(t invariants.Term) bool {
		value, size := e.sum(t)
		e.undefined = e.undefined || math.IsNaN(value) || math.IsInf(value, 0)
		return value > noise*size
	})
}

func (e *estimator) number(r *big.Rat) float64 {
	value, known := e.numbers[r]
	if !known {
		value = exact.Finite(r)
		e.numbers[r] = value
	}
	return value
}

func (e *estimator) sum(t invariants.Term) (value, size float64) {
	value = e.number(t.Constant)
	size = math.Abs(value)
	for _, s := range t.Summands {
		part := e.number(s.Coefficient) * e.variable(s.Variable)
		value, size = value+part, size+math.Abs(part)
	}
	return value, size
}

func (e *estimator) term(t invariants.Term) float64 {
	value, _ := e.sum(t)
	return value
}

func (e *estimator) variable(v int) float64 {
	if v < len(e.x) {
		return e.x[v]
	}
	if v < e.spec.Output(e.spec.Outputs) {
		if e.outputs == nil {
			e.outputs = e.run(e.x)
		}
		return e.outputs[v-len(e.x)]
	}
	value, known := e.known[v]
	if !known {
		value = e.derive(e.spec.Variables[v])
		e.known[v] = value
	}
	return value
}

func (e *estimator) derive(v invariants.Variable) (value float64) {
	d := v.Derivation
	if v.Auxiliary {
		value = math.Inf(-1)
		for _, t := range v.Maximum {
			value = max(value, e.term(t))
		}
		return value
	}
	switch d.Op {
	case "if":
		if e.holds(e.trial.tests[d]) {
			return e.term(d.Args[0])
		}
		return e.term(d.Args[1])
	case "output":
		if e.runs[d.Run] == nil {
			x := slices.Clone(e.x)
			for k, input := range d.Run.Inputs {
				x[input] = e.term(d.Run.Values[k])
			}
			e.runs[d.Run] = e.run(x)
		}
		return e.runs[d.Run][d.N]
	case "*":
		return e.term(d.Args[0]) * e.term(d.Args[1])
	case "^":
		return math.Pow(e.term(d.Args[0]), float64(d.N))
	case "pi":
		return math.Pi
	}
	kind, z := unit.Named[d.Op], e.term(d.Args[0])
	if math.IsNaN(z) || !kind.Defined(interval.Point(z)) {
		return math.NaN()
	}
	value, _ = kind.Estimate(z)
	return value
}
