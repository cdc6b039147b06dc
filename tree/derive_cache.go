package tree

import (
	"context"
	"math/bits"

	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/tree/internal/ball"
)

// maxUpdates is how often a form is updated before it is derived afresh, which
// keeps its radius from growing without end.
const maxUpdates = 256

// A formCache holds each unit's pre-activation as a form over the inputs.
//
// A form in layer k is Σ weight·slope·(form in layer k-1) + bias. When only signs
// of layer k-1 have changed since it was derived, it takes one term per flipped
// sign to update. When an earlier sign has changed, so have the forms of layer
// k-1, and it is derived again. Either happens only when the form is needed.
type formCache struct {
	ctx      context.Context // once it has ended, the forms mean nothing
	net      *network.Network
	first    pattern.Numbering
	layers   []layerCache
	moderate bool // every weight suits ball arithmetic
	lead     []ball.Ball
}

type layerCache struct {
	// signs is the wanted pattern of the layer before, from its first unit on.
	signs pattern.Signs
	// epoch rises when a sign changes in a layer before that one.
	epoch uint64
	units []unitCache
}

type unitCache struct {
	form    []ball.Ball
	signs   pattern.Signs // the layer's signs and epoch that form is valid for
	epoch   uint64
	updates int
}

func newFormCache(net *network.Network) *formCache {
	c := &formCache{net: net, first: pattern.Number(net), moderate: ball.Suits(net), lead: make([]ball.Ball, net.Inputs()+1)}
	for k, l := range net.Layers {
		layer := layerCache{epoch: 1, units: make([]unitCache, l.Out)}
		if k > 0 {
			layer.signs = pattern.New(l.In)
		}
		c.layers = append(c.layers, layer)
	}
	return c
}

func (c *formCache) rule(label treefile.Label, signs pattern.Signs) []ball.Ball {
	if label.Kind == treefile.UnitRule {
		layer, index := c.first.Locate(label.Index)
		c.adopt(signs, layer)
		return c.form(layer, index)
	}
	copy(c.lead, c.output(signs, label.Index))
	ball.AddScaled(c.lead, -1, c.output(signs, label.Other))
	settleAll(c.lead)
	return c.lead
}

func (c *formCache) output(signs pattern.Signs, i int) []ball.Ball {
	last := len(c.layers) - 1
	c.adopt(signs, last)
	return c.form(last, i)
}

// forget has every form derived afresh, except those of the first layer, which never change.
func (c *formCache) forget() { c.expire(1) }

func (c *formCache) expire(from int) {
	for k := from; k < len(c.layers); k++ {
		c.layers[k].epoch++
	}
}

// adopt makes signs the wanted pattern, as far as the given layer depends on it.
func (c *formCache) adopt(signs pattern.Signs, layer int) {
	for k := 1; k <= layer; k++ {
		wanted, changed := c.layers[k].signs, false
		for w := range wanted {
			word := signs.Run(c.first[k-1]+64*w, min(64, c.first[k]-c.first[k-1]-64*w))
			changed = changed || word != wanted[w]
			wanted[w] = word
		}
		if changed {
			c.expire(k + 1)
		}
	}
}

// form returns the pre-activation of unit i of layer k under the wanted pattern.
func (c *formCache) form(k, i int) []ball.Ball {
	layer := &c.layers[k]
	unit := &layer.units[i]
	if unit.epoch != layer.epoch {
		c.deriveAfresh(k, i)
		return unit.form
	}
	flips := 0
	for w, word := range layer.signs {
		flips += bits.OnesCount64(word ^ unit.signs[w])
	}
	if flips == 0 {
		return unit.form
	}
	if unit.updates++; unit.updates > maxUpdates || 2*flips > c.net.Layers[k].In || !c.moderate {
		c.deriveAfresh(k, i)
	} else {
		c.update(k, i)
	}
	return unit.form
}

func (c *formCache) deriveAfresh(k, i int) {
	layer, l := &c.layers[k], &c.net.Layers[k]
	unit := &layer.units[i]
	if unit.form == nil {
		unit.form, unit.signs = make([]ball.Ball, len(c.lead)), make(pattern.Signs, len(layer.signs))
	}
	copy(unit.signs, layer.signs)
	unit.epoch, unit.updates = layer.epoch, 0
	if !c.moderate || c.ctx.Err() != nil {
		unit.form[0] = ball.Unknown()
		return
	}
	clear(unit.form)
	unit.form[len(unit.form)-1].Hi = l.Bias[i]
	for j, weight := range l.Row(i) {
		switch {
		case weight == 0:
		case k == 0:
			unit.form[j].Hi = weight
		case layer.signs.Active(j):
			ball.AddScaled(unit.form, weight, c.form(k-1, j))
		default:
			c.addSloped(unit.form, weight, k-1, j)
		}
	}
	settleAll(unit.form)
}

func (c *formCache) update(k, i int) {
	layer := &c.layers[k]
	unit, weights := &layer.units[i], c.net.Layers[k].Row(i)
	for w, word := range layer.signs {
		for flips := word ^ unit.signs[w]; flips != 0; flips &= flips - 1 {
			j := 64*w + bits.TrailingZeros64(flips)
			weight := weights[j]
			if !layer.signs.Active(j) {
				weight = -weight
			}
			if weight != 0 && c.net.Layers[k-1].Slopes[j] != 1 {
				ball.AddScaled(unit.form, weight, c.form(k-1, j))
				c.addSloped(unit.form, -weight, k-1, j)
			}
		}
		unit.signs[w] = word
	}
	settleAll(unit.form)
}

// addSloped adds weight times what unit j of layer k gives when it is not active.
func (c *formCache) addSloped(sum []ball.Ball, weight float64, k, j int) {
	if slope := c.net.Layers[k].Slopes[j]; slope != 0 {
		high, low := ball.TwoProduct(weight, slope)
		form := c.form(k, j)
		ball.AddScaled(sum, high, form)
		ball.AddScaled(sum, low, form)
	}
}

func settleAll(form []ball.Ball) {
	for i := range form {
		form[i].Settle()
	}
}
