package sb3

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/expr"
	"eqtree/network"
)

// act ends the chain with the step from the policy's last layer to its action.
func (g *agent) act(squashes bool, outputs []string) (*network.Model, error) {
	format := "Stable-Baselines3 " + g.algorithm
	if g.algorithm == "MaskablePPO" && g.actions.class == "MultiBinary" { // it scores both values of each bit
		g.actions.choices = slices.Repeat([]int{2}, len(g.actions.low))
	}
	switch {
	case g.chain.Width() != g.actions.width():
		return nil, fmt.Errorf("the shapes do not fit: its policy gives %d numbers for an action space of %d; save the agent again", g.chain.Width(), g.actions.width())
	case g.actions.class == "MultiDiscrete" || g.actions.class == "MultiBinary":
		return g.chooseOne(format, outputs)
	case g.actions.class == "Discrete":
		return g.chain.Model(format, network.Argmax)
	case !squashes:
		g.chain.Clip("clip to the action space", g.actions.low, g.actions.high)
		return g.chain.Model(format, network.None)
	}
	model, err := g.chain.Model(format, network.Tanh)
	if err != nil {
		return nil, err
	}
	return model, g.unscale(model)
}

// chooseOne keeps the scores of the one choice that --outputs names, since a leaf holds one action.
func (g *agent) chooseOne(format string, outputs []string) (*network.Model, error) {
	count, choice := len(g.actions.low), 0
	var err error
	if len(outputs) > 0 {
		choice, err = strconv.Atoi(strings.TrimSpace(outputs[0]))
	}
	if err != nil || choice < 0 || choice >= count || len(outputs) > 1 || len(outputs) == 0 && count > 1 {
		return nil, fmt.Errorf("its action is a %s of %d choices, and a tree gives one of them; name it with --outputs K, for one K from 0 to %d", g.actions.class, count, count-1)
	}
	g.chain.Apply(fmt.Sprintf("choice %d of %d", choice, count), func(_ *expr.Graph, scores []*expr.Value) []*expr.Value {
		if g.actions.choices == nil { // a bit is round(sigmoid(z)), which is 1 only if z > 0, and a tie goes to the lower index
			return []*expr.Value{expr.Constant(0), scores[choice]}
		}
		first := space{choices: g.actions.choices[:choice]}.width()
		return scores[first : first+g.actions.choices[choice]]
	})
	model, err := g.chain.Model(format, network.Argmax)
	if err != nil {
		return nil, err
	}
	for k := range count {
		model.Outputs = append(model.Outputs, strconv.Itoa(k))
	}
	return model, nil
}

// unscale maps tanh's range to the action space.
func (g *agent) unscale(model *network.Model) error {
	net, note := model.Network, "tanh is scaled to the action space"
	for i, low := range g.actions.low {
		high := g.actions.high[i]
		if math.IsInf(low, 0) || math.IsInf(high, 0) {
			return errors.New("its action space is unbounded, so tanh cannot be scaled to it; train with a bounded Box")
		}
		scale, scaleExact := expr.Sum(high/2, -low/2)
		offset, offsetExact := expr.Sum(high/2, low/2)
		if !scaleExact || !offsetExact {
			note = "tanh is scaled to the action space, whose centre and half-width are rounded once to float64"
		}
		net.Scale, net.Offset = append(net.Scale, scale), append(net.Offset, offset)
	}
	model.Understood = append(model.Understood, note)
	return nil
}
