package tree

import (
	"context"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/tree/internal/ball"
)

// A deriver computes the coefficients that a tree file leaves out: the affine forms
// of a network under an activation pattern, correctly rounded and so the same on
// every CPU. It is not safe for concurrent use.
//
// Forms are computed in ball arithmetic, and exactly where a ball leaves the
// rounding open. Each unit's form is kept, because the next pattern that is asked
// for usually differs from the last in a few signs of the later layers.
type deriver struct {
	net   *network.Network
	cache *formCache     // made on first use
	exact *pattern.Exact // likewise
}

// newDeriver returns a deriver for net. It costs nothing until it is used.
func newDeriver(net *network.Network) *deriver { return &deriver{net: net} }

// Rule returns the form of a rule. Where an entry would overflow or lose digits
// to underflow, the form is first scaled by a power of two.
func (d *deriver) Rule(ctx context.Context, label treefile.Label, signs pattern.Signs) ([]float64, error) {
	form := make([]float64, d.net.Inputs()+1)
	settled, err := d.round(ctx, form, func(c *formCache) []ball.Ball { return c.rule(label, signs) })
	if err != nil {
		return nil, err
	}
	if !settled {
		form = d.ExactRule(label, signs).Rule()
	}
	return form, nil
}

// Formula returns the forms of the raw outputs.
func (d *deriver) Formula(ctx context.Context, signs pattern.Signs) ([][]float64, error) {
	size := d.net.Inputs() + 1
	forms, entries := make([][]float64, d.net.Outputs()), make([]float64, d.net.Outputs()*size)
	for i := range forms {
		forms[i] = entries[i*size : (i+1)*size : (i+1)*size]
		settled, err := d.round(ctx, forms[i], func(c *formCache) []ball.Ball { return c.output(signs, i) })
		if err != nil {
			return nil, err
		}
		if !settled {
			forms[i] = d.ExactOutput(signs, i).Floats()
		}
	}
	return forms, nil
}

// Output returns the form of raw output i as balls, which last until the next call.
func (d *deriver) Output(ctx context.Context, signs pattern.Signs, i int) ([]ball.Ball, error) {
	return d.balls(ctx, func(c *formCache) []ball.Ball { return c.output(signs, i) })
}

// ExactRule returns the exact form of a rule.
func (d *deriver) ExactRule(label treefile.Label, signs pattern.Signs) exact.Vector {
	if label.Kind == treefile.ScoreRule {
		return d.exactly().Lead(signs, label.Index, label.Other)
	}
	return d.exactly().Unit(signs, label.Index)
}

// ExactOutput returns the exact form of raw output i.
func (d *deriver) ExactOutput(signs pattern.Signs, i int) exact.Vector {
	return d.exactly().Output(signs, i)
}

// balls reads a form from the cache, and drops a cache whose work was broken off.
func (d *deriver) balls(ctx context.Context, derive func(*formCache) []ball.Ball) ([]ball.Ball, error) {
	if d.cache == nil {
		d.cache = newFormCache(d.net)
	}
	d.cache.ctx = ctx
	form := derive(d.cache)
	if err := ctx.Err(); err != nil {
		d.cache = nil
		return nil, err
	}
	return form, nil
}

func (d *deriver) exactly() *pattern.Exact {
	if d.exact == nil {
		d.exact = pattern.NewExact(d.net)
	}
	return d.exact
}

// round fills form from the balls, and reports whether they settled every entry.
func (d *deriver) round(ctx context.Context, form []float64, derive func(*formCache) []ball.Ball) (bool, error) {
	for afresh := false; ; afresh = true {
		open := -1
		balls, err := d.balls(ctx, derive)
		if err != nil {
			return false, err
		}
		for i, b := range balls {
			var certain bool
			if form[i], certain = b.Nearest(); !certain {
				open = i
			}
		}
		if open < 0 {
			return true, nil
		}
		// A term that was added and taken away again leaves a radius around an exact
		// zero. Deriving afresh removes it, and is far cheaper than exact arithmetic.
		if _, clearOfZero := balls[open].Positive(); clearOfZero || afresh {
			return false, nil
		}
		d.cache.forget()
	}
}
