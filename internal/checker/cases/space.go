package cases

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/exact"
	"eqtree/invariants"
)

// largestScale keeps precision near the origin of a huge range, where a network
// usually has its detail.
const largestScale = 10

// A bound is one end of a variable's range. Its value is nil if there is no end.
type bound struct {
	value  *big.Rat
	strict bool
}

// An axis writes a variable as centre + scale·u for the column u. That suits
// floating point, and drops the variables that are fixed: they have no column.
type axis struct {
	lower, upper  bound
	mentioned     bool
	column        int // or -1
	centre, scale *big.Rat
}

// narrow applies value as a bound from below (side 1) or from above (side -1).
func (b *bound) narrow(value *big.Rat, strict bool, side int) {
	if b.value == nil || value.Cmp(b.value) == side || value.Cmp(b.value) == 0 && strict {
		*b = bound{value, strict}
	}
}

func (a *axis) fixed() bool {
	return a.lower.value != nil && a.upper.value != nil && a.lower.value.Cmp(a.upper.value) == 0
}

// place picks the centre and the scale. Any centre and positive scale are right.
func (a *axis) place() {
	a.centre, a.scale = new(big.Rat), big.NewRat(1, 1)
	lower, upper := a.lower.value, a.upper.value
	if a.fixed() {
		a.centre = lower
	}
	if lower == nil || upper == nil || lower.Cmp(upper) >= 0 {
		return
	}
	width := new(big.Rat).Sub(upper, lower)
	exponent := min(width.Num().BitLen()-width.Denom().BitLen(), largestScale)
	if a.scale.SetInt(new(big.Int).Lsh(big.NewInt(1), uint(max(exponent, -exponent)))); exponent < 0 {
		a.scale.Inv(a.scale)
	}
	// The centre is a short number inside the range, by the end that is nearer to 0.
	step := new(big.Rat).Quo(a.scale, big.NewRat(4, 1))
	near := lower
	if upper.Sign() <= 0 {
		near = upper
		step.Neg(step)
	} else if lower.Sign() < 0 {
		return
	}
	steps := exact.Floor(new(big.Rat).Quo(near, step))
	a.centre.SetInt(steps.Add(steps, big.NewInt(1))).Mul(a.centre, step)
}

// span encloses the variable's column.
func (a *axis) span() cell.Span {
	column := func(b bound) *big.Rat {
		u := new(big.Rat).Sub(b.value, a.centre)
		return u.Quo(u, a.scale)
	}
	span := cell.Span{Lower: math.Inf(-1), Upper: math.Inf(1)}
	if a.lower.value != nil {
		span.Lower = exact.Down(column(a.lower))
	}
	if a.upper.value != nil {
		span.Upper = exact.Up(column(a.upper))
	}
	return span
}

// Round shrinks a finite box over the inputs' columns to whole values of the integer
// inputs, and reports whether it has any.
func (d *Domain) Round(box []cell.Span) bool {
	for _, v := range d.integers {
		a := d.axes[v]
		if v >= d.spec.Inputs || a.column < 0 {
			continue
		}
		at := func(u float64) *big.Rat {
			x := new(big.Rat).SetFloat64(u)
			return x.Add(x.Mul(x, a.scale), a.centre)
		}
		lower, upper := at(box[a.column].Lower), at(box[a.column].Upper)
		lower.SetInt(exact.Floor(lower.Neg(lower))).Neg(lower)
		if upper.SetInt(exact.Floor(upper)); lower.Cmp(upper) > 0 {
			return false
		}
		a.lower.value, a.upper.value = lower, upper
		box[a.column] = a.span()
	}
	return true
}

// form rewrites a term over the columns. One that needs only the inputs' columns
// has only those.
func (d *Domain) form(t invariants.Term) *cell.Affine {
	entries := make([]*big.Rat, len(d.box)+1)
	constant, width := new(big.Rat).Set(t.Constant), d.Columns
	for _, s := range t.Summands {
		a := &d.axes[s.Variable]
		constant.Add(constant, new(big.Rat).Mul(s.Coefficient, a.centre))
		if a.column >= 0 {
			entries[a.column] = new(big.Rat).Mul(s.Coefficient, a.scale)
			width = max(width, a.column+1)
		}
	}
	return cell.NewAffine(exact.NewVector(append(entries[:width], constant)))
}

// constantSign returns the sign of a term if none of its variables has a column.
func (d *Domain) constantSign(t invariants.Term) (sign int, is bool) {
	if slices.ContainsFunc(t.Summands, func(s invariants.Summand) bool { return d.axes[s.Variable].column >= 0 }) {
		return 0, false
	}
	sum, product := new(big.Rat).Set(t.Constant), new(big.Rat)
	for _, s := range t.Summands {
		sum.Add(sum, product.Mul(s.Coefficient, d.axes[s.Variable].centre))
	}
	return sum.Sign(), true
}

// Input returns input i as a form over the inputs' columns.
func (d *Domain) Input(i int) *cell.Affine { return d.form(invariants.Var(i)) }

// Rewrite returns a form over the inputs as one over their columns.
func (d *Domain) Rewrite(f exact.Vector) exact.Vector {
	g := exact.Vector{Num: make([]big.Int, d.Columns+1), Den: new(big.Int).Mul(f.Den, d.placement.Den)}
	inputs := d.spec.Inputs
	for i, a := range d.axes[:inputs] {
		if a.column >= 0 {
			g.Num[a.column].Mul(&f.Num[i], &d.placement.Num[inputs+1+i])
		}
	}
	g.Num[d.Columns].Set(exact.Dot(f.Num, d.placement.Num))
	return g
}

// value returns a variable's value at a point over all columns.
func (d *Domain) value(variable int, point []big.Int) *big.Rat {
	a := &d.axes[variable]
	if a.column < 0 {
		return a.centre
	}
	x := new(big.Rat).SetFrac(&point[a.column], &point[len(point)-1])
	return x.Add(x.Mul(x, a.scale), a.centre)
}
