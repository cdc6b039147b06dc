package best

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"

	"eqtree/internal/pattern"
	"eqtree/network"
	"eqtree/solver"
)

// prime is the modulus of fingerprints. 2^61 is 1, so a power of two is a rotation.
const prime = 1<<61 - 1

// A printer gives each formula a fingerprint: a random sum of its outputs at a
// random point, modulo the prime. Equal formulas have equal prints, and unequal
// ones almost never, so few need to be derived exactly.
//
// Residues have no rounding, so a unit that changes just adds its change to the
// next layer, and neighbouring regions differ in few units.
type printer struct {
	first  pattern.Numbering
	layers []printLayer
	mixer  []uint64
}

type printLayer struct {
	columns []uint64 // the weights, by input
	slopes  []uint64
	inputs  []uint64 // under the latest pattern
	sums    []uint64
}

func newPrinter(net *network.Network, domain *solver.Domain) *printer {
	p := &printer{first: pattern.Number(net)}
	for _, l := range net.Layers {
		columns := make([]uint64, len(l.Weights))
		for i, w := range l.Weights {
			columns[i%l.In*l.Out+i/l.In] = residue(w)
		}
		p.layers = append(p.layers, printLayer{columns, residues(l.Slopes), make([]uint64, l.In), residues(l.Bias)})
	}
	rng := rand.NewPCG(1, 2)
	point := make([]*big.Rat, domain.Width()-1)
	for c := range point {
		point[c] = new(big.Rat).SetUint64(rng.Uint64())
	}
	for i := range net.Inputs() {
		value, modulus := domain.Input(i).Eval(point), big.NewInt(prime)
		var r big.Int
		r.ModInverse(value.Denom(), modulus) // where there is none, r stays 0, and a join may be missed
		p.layers[0].set(i, r.Mod(r.Mul(&r, value.Num()), modulus).Uint64())
	}
	for range net.Outputs() {
		p.mixer = append(p.mixer, rng.Uint64()%prime)
	}
	return p
}

// of returns the fingerprint of the formula under a pattern.
func (p *printer) of(signs pattern.Signs) (sum uint64) {
	for k, l := range p.layers[:len(p.layers)-1] {
		for i, z := range l.sums {
			if !signs.Active(p.first[k] + i) {
				z = multiplyAdd(z, l.slopes[i], 0)
			}
			p.layers[k+1].set(i, z)
		}
	}
	for i, y := range p.layers[len(p.layers)-1].sums {
		sum = multiplyAdd(y, p.mixer[i], sum)
	}
	return sum
}

func (l *printLayer) set(input int, value uint64) {
	if value == l.inputs[input] {
		return
	}
	change := (value + prime - l.inputs[input]) % prime
	l.inputs[input] = value
	for i, w := range l.columns[input*len(l.sums):][:len(l.sums)] {
		l.sums[i] = multiplyAdd(w, change, l.sums[i])
	}
}

// multiplyAdd returns a·b + c for residues.
func multiplyAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	sum := high<<3 + low>>61 + low&prime + c
	sum = sum&prime + sum>>61
	return min(sum, sum-prime)
}

func residue(v float64) uint64 {
	fraction, exponent := math.Frexp(v)
	mantissa := (int64(fraction*(1<<53)) + prime) % prime
	return multiplyAdd(uint64(mantissa), 1<<(((exponent-53)%61+61)%61), 0)
}

func residues(values []float64) []uint64 {
	result := make([]uint64, len(values))
	for i, v := range values {
		result[i] = residue(v)
	}
	return result
}
