package build

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/pattern"
	"eqtree/invariants"
	"eqtree/network"
)

// firstLayer returns its pre-activations, over the coordinates that the job works in. Every
// rule is a combination of them, so where they are few the job moves to their span.
func (j *Job) firstLayer(ctx context.Context) (forms []exact.Vector) {
	deriver, signs := pattern.NewExact(j.net), pattern.New(j.first.Units())
	for i := 0; i < j.net.Layers[0].Out && ctx.Err() == nil; i++ {
		if len(j.net.Layers) == 1 {
			forms = append(forms, deriver.Output(signs, i))
		} else {
			forms = append(forms, deriver.Unit(signs, i))
		}
	}
	if j.whole, j.onDomain = j.domain, j.net; j.exact() && ctx.Err() == nil {
		if spanned := j.whole.Spanned(ctx, forms); spanned != nil {
			j.domain, j.onDomain = spanned, afterFirstSums(j.net)
		}
	}
	for i := 0; i < len(forms) && j.Pruning != Foreign && ctx.Err() == nil; i++ {
		if j.domain == j.whole {
			forms[i] = j.domain.Form(forms[i])
		} else {
			forms[i] = j.domain.Input(i)
		}
	}
	return forms
}

// afterFirstSums returns the network whose inputs are the pre-activations of net's first layer.
func afterFirstSums(net *network.Network) *network.Network {
	rest, n := *net, net.Layers[0].Out
	rest.Layers = slices.Clone(net.Layers)
	first := &rest.Layers[0]
	first.In, first.Weights, first.Bias = n, make([]float64, n*n), make([]float64, n)
	for i := range n {
		first.Weights[i*n+i] = 1
	}
	return &rest
}

// domainDeriver derives forms over the inputs of the job's domain, as its Form takes them.
func (j *joiner) domainDeriver() *pattern.Exact {
	if j.short == nil {
		j.short = pattern.NewExact(j.job.onDomain)
	}
	return j.short
}

// prime is the modulus of the rank test. Products of residues fit in 64 bits,
// and 2^31 is 1, which makes the residue of a float cheap.
const prime = 1<<31 - 1

// spareInputs returns conditions that fix inputs at zero without changing the
// tree. Where unconstrained inputs outnumber the first layer's units, as many of
// them as there are units can usually reach every pre-activation. The rest only
// add directions along which nothing changes, and no cell would have a vertex.
func spareInputs(net *network.Network, spec *invariants.Spec) (conditions []*invariants.Formula) {
	constrained := formula.Mentioned(spec.Domain(), len(spec.Variables))
	l := &net.Layers[0]
	var basis [][]uint64
	for input := range l.In {
		switch {
		case constrained[input] || l.In <= l.Out:
		case len(basis) < l.Out:
			basis = extendBasis(basis, l, input)
		default:
			conditions = append(conditions, invariants.Equal(invariants.Var(input), invariants.Constant(new(big.Rat))))
		}
	}
	return conditions
}

// extendBasis adds a column of weights if it is independent modulo the prime,
// which proves it independent over the reals.
func extendBasis(basis [][]uint64, l *network.Layer, input int) [][]uint64 {
	column := make([]uint64, l.Out)
	for i := range column {
		column[i] = residue(l.Weights[i*l.In+input])
	}
	for _, b := range basis {
		lead := leading(b)
		factor := prime - column[lead]
		for i := range column {
			column[i] = (column[i]*b[lead] + factor*b[i]) % prime
		}
	}
	if leading(column) < 0 {
		return basis
	}
	return append(basis, column)
}

func leading(column []uint64) int {
	for i, v := range column {
		if v != 0 {
			return i
		}
	}
	return -1
}

// residue returns v·2^53 modulo the prime.
func residue(v float64) uint64 {
	fraction, exponent := math.Frexp(v)
	mantissa := (int64(fraction*(1<<53))%prime + prime) % prime
	return uint64(mantissa) << ((exponent%31 + 31) % 31) % prime
}
