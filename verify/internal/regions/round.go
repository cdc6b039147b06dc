package regions

import (
	"cmp"
	"math"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/problem"
	"eqtree/network"
)

// A grid is the whole multiples of 10 to this power. Unlike exact.Significant,
// it rounds in one direction and to an interval's width, as an enclosure must.
type grid int

// gridFor returns a grid that resolves at least that many digits of a size.
func gridFor(size *big.Rat, digits int) grid {
	bits := size.Num().BitLen() - size.Denom().BitLen() - 1 // 2^bits is below the size
	return grid(int(math.Floor(float64(bits)*(math.Ln2/math.Ln10))) - digits + 1)
}

// steps returns how many steps of the grid a fraction is, rounded down, and whether
// exactly.
func (g grid) steps(above, below *big.Int) (count *big.Int, onGrid bool) {
	var t, remainder big.Int
	if g < 0 {
		above = t.Mul(above, g.power())
	} else {
		below = t.Mul(below, g.power())
	}
	count, _ = new(big.Int).DivMod(above, below, &remainder)
	return count, remainder.Sign() == 0
}

func (g grid) power() *big.Int {
	if size := int(max(g, -g)); size <= 18 {
		return big.NewInt(int64(math.Pow10(size)))
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(g, -g))), nil)
}

// round returns the first point of the grid from r in a direction, 1 or -1. If
// strict, r itself does not count.
func (g grid) round(r *big.Rat, direction int, strict bool) *big.Rat {
	return g.roundFraction(r.Num(), r.Denom(), direction, strict)
}

// roundAt rounds the value of a form of one variable, at about a u within ±2.
func (g grid) roundAt(f exact.Vector, u float64, direction int) *big.Rat {
	const bits = 60
	above := big.NewInt(int64(math.Ldexp(u, bits)))
	above.Add(above.Mul(above, &f.Num[0]), new(big.Int).Lsh(&f.Num[1], bits))
	return g.roundFraction(above, new(big.Int).Lsh(f.Den, bits), direction, false)
}

func (g grid) roundFraction(above, below *big.Int, direction int, strict bool) *big.Rat {
	count, onGrid := g.steps(above, below)
	if onGrid && strict || !onGrid && direction > 0 {
		count.Add(count, big.NewInt(int64(direction)))
	}
	if g < 0 {
		return new(big.Rat).SetFrac(count, g.power())
	}
	return new(big.Rat).SetInt(count.Mul(count, g.power()))
}

// shorten is round, but leaves a number alone that needs only a few more digits,
// as the bounds that users type do.
func (g grid) shorten(r *big.Rat, direction int) *big.Rat {
	const moreDigits = 4
	if _, short := (g - moreDigits).steps(r.Num(), r.Denom()); short {
		return r
	}
	return g.round(r, direction, false)
}

// size returns an interval's width, or the size of its end if that is 0 or infinite.
func (in Interval) size() *big.Rat {
	if in.Low != nil && in.High != nil && in.Low.Cmp(in.High) != 0 {
		return new(big.Rat).Sub(in.High, in.Low)
	}
	if end := cmp.Or(in.Low, in.High); end != nil && end.Sign() != 0 {
		return new(big.Rat).Abs(end)
	}
	return big.NewRat(1, 1)
}

// outward rounds an interval to decimals around it. No end changes its sign.
func outward(in Interval, digits int) Interval {
	g := gridFor(in.size(), digits)
	round := func(end *big.Rat, direction int) *big.Rat {
		if end == nil || end.Sign() == 0 {
			return end
		}
		return min(g, gridFor(end, digits)).shorten(end, direction)
	}
	return Interval{round(in.Low, -1), round(in.High, 1)}
}

// finish encloses output i, given its raw range. Tanh and sigmoid only rise.
func finish(net *network.Network, i int, raw Interval, digits int) Interval {
	if net.Final != network.Tanh && net.Final != network.Sigmoid {
		return raw
	}
	const spareBits, bitsPerDigit = 40, 4
	half, ends := big.NewRat(1, 2), [...]*big.Rat{big.NewRat(-1, 1), big.NewRat(1, 1)}
	for side, z := range [...]*big.Rat{raw.Low, raw.High} {
		if z != nil {
			if net.Final == network.Sigmoid {
				z = new(big.Rat).Mul(z, half)
			}
			var enclosure [2]*big.Rat
			enclosure[0], enclosure[1] = exact.Tanh(z, uint(spareBits+bitsPerDigit*digits+max(0, z.Denom().BitLen()-z.Num().BitLen())))
			ends[side] = enclosure[side]
		}
		end := ends[side]
		if net.Final == network.Sigmoid {
			end.Add(end.Mul(end, half), half)
		}
		if net.Scale != nil {
			end.Add(end.Mul(end, problem.Rat(net.Scale[i])), problem.Rat(net.Offset[i]))
		}
	}
	if net.Scale != nil && net.Scale[i] < 0 {
		return Interval{ends[1], ends[0]}
	}
	return Interval{ends[0], ends[1]}
}

// roundRule scales a rule whose largest coefficient is near the limits of float64.
// The list's JSON has this scale, where a tree's nodes have that of Vector.Rule.
func roundRule(f exact.Vector) []float64 {
	const safeExponent = 900
	if _, longest := f.Bits(); max(longest-f.Den.BitLen(), f.Den.BitLen()-longest) > safeExponent {
		return f.Scaled(longest)
	}
	return f.Floats()
}
