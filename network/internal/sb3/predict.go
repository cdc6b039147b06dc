package sb3

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"eqtree/internal/expr"
	"eqtree/network"
	"eqtree/network/internal/checkpoint"
	"eqtree/network/internal/weights"
)

// defaultClipMean limits the mean of SAC and TQC under gSDE.
const defaultClipMean = 2.0

// defaultRenormEpsilon is CrossQ's batch_norm_eps.
const defaultRenormEpsilon = 0.001

// predict returns the network from observation to action.
func (g *agent) predict(ctx context.Context, outputs []string) (*network.Model, error) {
	if !slices.Contains([]string{"Box", "Discrete", "MultiDiscrete", "MultiBinary"}, g.actions.class) {
		return nil, fmt.Errorf("its action space is a %s, which Stable-Baselines3's own policies do not have; %s", g.actions.class, exportAdvice)
	}
	if g.tensors.Below(func(n *weights.Node) bool { return n.At("cnn.0.weight") != nil }) != nil {
		return nil, errors.New("its features extractor is a CNN on images, " + imageAdvice)
	}
	g.chain = g.observations.features(ctx)
	squashes, err := g.applyLayers()
	if err == nil {
		err = g.chain.Err()
	}
	if err != nil {
		return nil, err
	}
	return g.act(squashes, outputs)
}

// applyLayers applies the policy's layers, and reports whether tanh follows.
func (g *agent) applyLayers() (squashes bool, err error) {
	squashOutput, given := g.arguments["squash_output"]
	switch g.family {
	case actorCritic:
		if isTruthy(squashOutput) && !g.data.isTrue("use_sde") && g.actions.class == "Box" {
			return false, errors.New("it has squash_output without use_sde, which old releases neither squash nor clip; " + exportAdvice)
		}
		// Before release 1.8, the policy could share its first layers with the value function.
		return isTruthy(squashOutput), errors.Join(g.hidden("mlp_extractor.shared_net", "mlp_extractor.policy_net"), g.dense("action_net"))
	case qNetwork:
		return false, g.perceptron("q_net.q_net")
	case quantiles:
		if err := g.perceptron("quantile_net.quantile_net"); err != nil {
			return false, err
		}
		g.averageQuantiles()
		return false, nil
	case plainActor:
		return true, g.perceptron("actor.mu")
	case gaussianActor:
		if g.tensors.At("actor.latent_pi.0.ra_mean") != nil {
			return true, errors.Join(g.renormalised("actor.latent_pi"), g.mean())
		}
		return true, errors.Join(g.hidden("actor.latent_pi"), g.mean())
	}
	squashes = isTruthy(squashOutput) || !given && g.class == "ARSPolicy"
	if g.tensors.At("action_net.weight") != nil { // before release 1.7, a linear policy was a bare Linear
		return false, g.dense("action_net")
	}
	// Those releases also kept the Tanh where they did not scale it.
	last := strconv.Itoa(2*g.countLayers("action_net") - 1)
	if !squashes && g.actions.class == "Box" && g.tensors.At("action_net."+last) != nil {
		return false, errors.New("its policy ends in a Tanh although squash_output is off; " + exportAdvice)
	}
	return squashes, g.perceptron("action_net")
}

func (g *agent) dense(path string) error {
	layer := g.tensors.At(path)
	if layer.At("weight") == nil {
		return fmt.Errorf("its policy lacks the tensor %q; %s", path+".weight", exportAdvice)
	}
	g.chain.Dense(layer)
	return nil
}

// countLayers returns how many Linear layers a Sequential has at its even places.
func (g *agent) countLayers(path string) int {
	count := 0
	for g.tensors.At(fmt.Sprintf("%s.%d.weight", path, 2*count)) != nil {
		count++
	}
	return count
}

// activated applies a Sequential's first layers, each with its activation.
func (g *agent) activated(path string, count int) error {
	if count == 0 { // a linear policy is exact whatever its activation_fn
		return nil
	}
	activation, err := g.activation(g.arguments)
	if err != nil {
		return err
	}
	sequential := g.tensors.At(path)
	for i := range count {
		g.chain.Dense(sequential.At(strconv.Itoa(2 * i)))
		g.chain.Activate(activation, sequential.At(strconv.Itoa(2*i+1)))
	}
	return nil
}

// hidden applies Sequentials that end in an activation, and may be empty.
func (g *agent) hidden(paths ...string) error {
	for _, path := range paths {
		if err := g.activated(path, g.countLayers(path)); err != nil {
			return err
		}
	}
	return nil
}

// renormalised applies CrossQ's Sequential: a batch renormalisation before each
// Linear layer and its activation, and one at the end.
func (g *agent) renormalised(path string) error {
	activation, err := g.activation(g.arguments)
	epsilon, isNumber := defaultRenormEpsilon, true
	if value, given := g.arguments["batch_norm_eps"]; given {
		epsilon, isNumber = checkpoint.Number(value)
	}
	if !isNumber {
		return errors.New("its batch_norm_eps is not a number; " + exportAdvice)
	}
	module := func(i int) *weights.Node { return g.tensors.At(path + "." + strconv.Itoa(i)) }
	for i := 0; err == nil; i += 3 {
		if module(i) == nil {
			return fmt.Errorf("its policy lacks the tensor \"%s.%d.ra_mean\"; %s", path, i, exportAdvice)
		}
		if g.chain.BatchRenorm(module(i), epsilon); module(i+1) == nil {
			break
		}
		g.chain.Dense(module(i + 1))
		g.chain.Activate(activation, module(i+2))
	}
	return err
}

// perceptron applies a Sequential that ends in a Linear layer.
func (g *agent) perceptron(path string) error {
	hidden := max(g.countLayers(path)-1, 0)
	if err := g.activated(path, hidden); err != nil {
		return err
	}
	return g.dense(fmt.Sprintf("%s.%d", path, 2*hidden))
}

// mean applies the head of SAC and TQC, which under gSDE is Sequential(Linear, Hardtanh).
func (g *agent) mean() error {
	if g.tensors.At("actor.mu.0") == nil {
		return g.dense("actor.mu")
	}
	limit := defaultClipMean
	if value, given := g.arguments["clip_mean"]; given {
		if limit, _ = checkpoint.Number(value); !(limit > 0) {
			return errors.New("its clip_mean does not fit its layers; " + exportAdvice)
		}
	}
	err := g.dense("actor.mu.0")
	g.chain.Clip(fmt.Sprintf("clip to ±%v (gSDE)", limit), []float64{-limit}, []float64{limit})
	return err
}

// averageQuantiles reduces outputs that hold every action's first quantile, then
// every action's second, and so on. The one rounded factor is the same for all
// actions, so it cannot change their order.
func (g *agent) averageQuantiles() {
	actions := g.actions.width()
	if actions == 0 || g.chain.Width()%actions != 0 {
		return // the caller reports the shapes
	}
	count := g.chain.Width() / actions
	rows, ones := make([]expr.Row, actions), slices.Repeat([]float64{1}, count)
	for action := range rows {
		rows[action].Weights = ones
		for quantile := range count {
			rows[action].Index = append(rows[action].Index, quantile*actions+action)
		}
	}
	g.chain.Apply(fmt.Sprintf("mean of %d quantiles", count), func(graph *expr.Graph, x []*expr.Value) []*expr.Value {
		return graph.Divide(graph.Combine(x, rows), float64(count))
	})
}
