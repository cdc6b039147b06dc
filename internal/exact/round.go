package exact

import (
	"math"
	"math/big"
)

// Quotient returns the float64 nearest to a/b for a positive b, or an infinity
// where that overflows.
func Quotient(a, b *big.Int) float64 {
	if a.Sign() == 0 {
		return 0
	}
	var x, y, q big.Float
	f, _ := q.SetPrec(53).Quo(x.SetInt(a), y.SetInt(b)).Float64()
	if math.Abs(f) <= 0x1p-1022 { // a subnormal would have been rounded twice
		f, _ = new(big.Rat).SetFrac(a, b).Float64()
	}
	return f
}

// Finite returns the finite float64 nearest to r.
func Finite(r *big.Rat) float64 {
	f, _ := r.Float64()
	return min(max(f, -math.MaxFloat64), math.MaxFloat64)
}

// Down returns the largest float64 that is at most r.
func Down(r *big.Rat) float64 {
	f, isExact := r.Float64()
	if isExact || math.IsInf(f, -1) || !math.IsInf(f, 1) && new(big.Rat).SetFloat64(f).Cmp(r) < 0 {
		return f
	}
	return math.Nextafter(f, math.Inf(-1))
}

// Up returns the smallest float64 that is at least r.
func Up(r *big.Rat) float64 { return 0 - Down(new(big.Rat).Neg(r)) }

// Above returns the least float that is at least r, both as it is and as the shortest
// decimal that it is printed as. So a printed bound holds too.
func Above(r *big.Rat) float64 {
	f := Up(r)
	if !math.IsInf(f, 0) && Shortest(f).Cmp(r) < 0 {
		return math.Nextafter(f, math.Inf(1))
	}
	return f
}

// Floor returns the largest integer that is at most r.
func Floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }

// Floats returns all entries rounded to the nearest float64, with no negative zero.
func (f Vector) Floats() []float64 {
	floats := make([]float64, len(f.Num))
	for i := range floats {
		floats[i] = f.Float(i) + 0
	}
	return floats
}

// Rule is Floats for the form of a rule "f > 0". Where an entry would overflow or
// lose precision, it rounds a positive multiple of f, which means the same.
func (f Vector) Rule() []float64 {
	floats := f.Floats()
	for i, v := range floats {
		if size := math.Abs(v); f.Num[i].Sign() != 0 && (size < 0x1p-1022 || size > math.MaxFloat64) {
			// Centre the entries on 1, as far as the largest allows.
			const largestExponent = 1000
			shortest, longest := f.Bits()
			return f.Scaled(max((longest+shortest)/2, longest-largestExponent))
		}
	}
	return floats
}

// Bits returns the lengths of the shortest and the longest numerator that is not 0.
func (f Vector) Bits() (shortest, longest int) {
	shortest = math.MaxInt
	for i := range f.Num {
		if bits := f.Num[i].BitLen(); bits > 0 {
			shortest, longest = min(shortest, bits), max(longest, bits)
		}
	}
	return shortest, longest
}

// Scaled returns the Floats of the numerators over 2^bits.
func (f Vector) Scaled(bits int) []float64 {
	return Vector{f.Num, new(big.Int).Lsh(big.NewInt(1), uint(bits))}.Floats()
}

// Simplest returns the number that a finite float most likely stands for: its shortest decimal,
// unless that is long and a fraction of small numbers rounds to the float too, as 1/3 does.
func Simplest(f float64) *big.Rat {
	const shortDigits, largest = 13, 1 << 20
	if Significant(f, shortDigits) == f {
		return Shortest(f)
	}
	p, q, earlierP, earlierQ := 1.0, 0.0, 0.0, 1.0 // the convergents of its continued fraction
	for x := f; max(math.Abs(p), q) < largest; x = 1 / (x - math.Floor(x)) {
		if q > 0 && p/q == f {
			return big.NewRat(int64(p), int64(q))
		}
		p, q, earlierP, earlierQ = math.Floor(x)*p+earlierP, math.Floor(x)*q+earlierQ, p, q
	}
	return Shortest(f)
}
