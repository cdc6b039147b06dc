package expr

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
)

// A Trace encloses every column of a function at one point.
type Trace struct {
	Columns []interval.Interval

	f        *Function
	rational []*big.Rat // the columns that are known exactly
	multiple []multiple // for each node
}

// A multiple says that a node equals factor times a sum, unless that is nil.
type multiple struct {
	factor float64
	of     *Affine
}

// Trace encloses f at x in outward-rounded arithmetic. If thorough, it also works
// out the ties and the rational values that rounding hides. It returns nil where a
// node may be undefined, or overflows.
func (f *Function) Trace(ctx context.Context, x []*big.Rat, thorough bool) (*Trace, error) {
	return f.TraceWithin(ctx, x, nil, thorough)
}

// TraceWithin is Trace for a point that has only an enclosure where x is nil.
func (f *Function) TraceWithin(ctx context.Context, x []*big.Rat, enclosures []interval.Interval, thorough bool) (*Trace, error) {
	t := &Trace{make([]interval.Interval, f.Columns()), f, make([]*big.Rat, f.Columns()), make([]multiple, len(f.Nodes))}
	for i, v := range x {
		if v != nil {
			t.know(i, v)
		} else {
			t.Columns[i] = enclosures[i]
		}
	}
	for i := range f.Nodes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		switch f.Nodes[i].Op {
		case Apply:
			t.apply(i, thorough)
		case Multiply:
			t.multiply(i, thorough)
		}
		if !t.Columns[f.inputs+i].IsFinite() {
			return nil, nil
		}
	}
	return t, nil
}

func (t *Trace) know(column int, value *big.Rat) {
	t.rational[column], t.Columns[column] = value, interval.Of(value)
}

func (t *Trace) apply(i int, thorough bool) {
	n, column := &t.f.Nodes[i], t.f.inputs+i
	z := n.Argument.Enclose(t.Columns)
	slope, isHinge := n.Hinge()
	if thorough && n.Kind != unit.Identity && z.IsFinite() && (z.Clamp(0) == 0 || !isHinge && n.Kind.Exact(new(big.Rat).SetFloat64(z.Lower)) != nil) {
		if argument, rest := t.Expand(&n.Argument); rest == nil {
			if value := n.Kind.Exact(argument); value != nil {
				t.know(column, value)
				return
			}
			z = interval.Of(argument)
		}
	}
	switch t.Columns[column] = n.Kind.Enclose(z); {
	case isHinge && (slope == 1 || z.Lower >= 0):
		t.multiple[i] = multiple{1, &n.Argument}
	case isHinge && z.Upper <= 0:
		t.multiple[i] = multiple{slope, &n.Argument}
	case t.Columns[column].Lower == t.Columns[column].Upper:
		t.rational[column] = new(big.Rat).SetFloat64(t.Columns[column].Lower)
	}
}

func (t *Trace) multiply(i int, thorough bool) {
	factors, column := [2]*Affine{&t.f.Nodes[i].Argument, &t.f.Nodes[i+1].Argument}, t.f.inputs+i
	if t.Columns[column] = factors[0].Enclose(t.Columns).Times(factors[1].Enclose(t.Columns)); !thorough {
		return
	}
	var known []*big.Rat
	for k, factor := range factors {
		if value, rest := t.Expand(factor); rest == nil {
			known = append(known, value)
			if float, isFloat := value.Float64(); isFloat { // as the step of a choice is
				t.multiple[i] = multiple{float, factors[1-k]}
			}
		}
	}
	if len(known) == 2 {
		t.know(column, known[0].Mul(known[0], known[1]))
	}
}

// A Share is Weight times a column that is known only by its enclosure.
type Share struct {
	Column int
	Weight *big.Rat
}

// Expand writes a's value at the point as a rational plus shares, in ascending order.
// It follows the hinges back, so a clipped curve comes out as its limit, exactly.
func (t *Trace) Expand(a *Affine) (constant *big.Rat, shares []Share) {
	var bias, one exact.Dyadic
	var scratch big.Int
	weights := make([]exact.Dyadic, a.End())
	add := func(times *exact.Dyadic, sum *Affine) {
		bias.AddProduct(times, sum.Bias, &scratch)
		for column, w := range sum.Summands() {
			weights[column].AddProduct(times, w, &scratch)
		}
	}
	one.SetFloat(1)
	add(&one, a)
	constant = new(big.Rat)
	for column := len(weights) - 1; column >= 0; column-- {
		switch w := &weights[column]; {
		case w.Sign() == 0:
		case t.rational[column] != nil:
			constant.Add(constant, new(big.Rat).Mul(w.Rat(), t.rational[column]))
		case column >= t.f.inputs && t.multiple[column-t.f.inputs].of != nil:
			m := t.multiple[column-t.f.inputs]
			w.Scale(m.factor, &scratch)
			add(w, m.of)
		default:
			shares = append(shares, Share{column, w.Rat()})
		}
	}
	slices.Reverse(shares)
	return constant.Add(constant, bias.Rat()), shares
}
