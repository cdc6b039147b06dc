package tree

import (
	"context"
	"math/big"

	"eqtree/internal/kernel"
	"eqtree/tree/internal/ball"
	"eqtree/tree/internal/point"
)

// The value of a leaf's formula comes from a pass through the network under its signs, until
// the leaf has been met often enough to pay for its coefficients. Both ways come rough, which
// nearly always settles the outputs, and sharp.

// A sharpFormula is that of a leaf at which rough values have failed.
type sharpFormula struct {
	visits int
	forms  []ball.Ball
}

// leafValues is the part of a pathCache that gives the values at the latest leaf.
type leafValues struct {
	leaf        link
	values      []ball.Ball
	rationals   []*big.Rat
	exactValues func() []*big.Rat
}

// raws returns the value of a leaf's formula at the point, until the next call.
func (c *pathCache) raws(ctx context.Context, leaf link) point.Raws {
	if c.leaf, c.rationals = leaf, nil; !c.estimateRoughly(^leaf) {
		c.estimateSharply(ctx)
	}
	return point.Raws{Balls: c.values, Exact: c.exactValues}
}

func (s *pathStore) prefetchLeaf(at int32) {
	if number := s.places[at].formula.Load(); number > 0 {
		kernel.Prefetch(s.formula(number))
	} else if s.formulas != nil {
		kernel.Prefetch(s.signsAt(at))
	}
}

// estimateRoughly reports whether it has settled the values. An output's form costs one pass.
func (c *pathCache) estimateRoughly(at int32) bool {
	pass, leaf := c.point.Pass(), &c.places[at]
	if pass == nil {
		return false
	}
	number := leaf.formula.Load()
	if number == 0 && int(leaf.visits.Add(1)) == (c.outputs+1)/2 {
		number = c.addFormula()
		for i := 0; number > 0 && i < c.outputs; i++ {
			pass.Output(c.formula(number)[i*c.size:][:c.size], i, c.signsAt(at))
		}
		leaf.formula.Store(number)
	}
	if number == 0 {
		pass.Values(c.values, c.point.Balls(), c.signsAt(at))
	}
	for i := 0; number > 0 && i < c.outputs; i++ {
		c.values[i] = ball.Rough(c.formula(number)[i*c.size:], c.point.Balls())
	}
	return ball.AreSettled(c.values)
}

func (c *pathCache) estimateSharply(ctx context.Context) {
	const passesPerCoefficient, entryBytes, ballBytes = 4, 64, 24
	f, signs := c.sharp[c.leaf], c.signsAt(c.placeOf(c.leaf))
	if f == nil {
		f = new(sharpFormula)
		c.sharp[c.leaf], c.bytes = f, c.bytes+entryBytes
	}
	for f.visits++; f.visits > passesPerCoefficient*c.size && len(f.forms) < c.outputs*c.size; {
		form, err := c.forms.Output(ctx, signs, len(f.forms)/c.size)
		if err != nil {
			break // one more pass is as right, and short
		}
		f.forms, c.bytes = append(f.forms, form...), c.bytes+ballBytes*c.size
	}
	if len(f.forms) < c.outputs*c.size {
		copy(c.values, c.point.Under(signs))
		return
	}
	for i := range c.values {
		c.values[i] = ball.Affine(f.forms[i*c.size:], c.point.Balls())
	}
}

func (c *pathCache) evaluateExactly() []*big.Rat {
	for i := len(c.rationals); i < c.outputs; i++ {
		if i == len(c.exact[c.leaf]) {
			c.keepExact(c.leaf, c.forms.ExactOutput(c.signsAt(c.placeOf(c.leaf)), i))
		}
		c.rationals = append(c.rationals, c.exact[c.leaf][i].Eval(c.point.Rats()))
	}
	return c.rationals
}
