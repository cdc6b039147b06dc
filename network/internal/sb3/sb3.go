// Package sb3 reads the zip files of Stable-Baselines3 and sb3-contrib as the
// function predict(observation, deterministic=True).
package sb3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eqtree/network"
	"eqtree/network/internal/checkpoint"
	"eqtree/network/internal/weights"
)

const exportAdvice = `export the policy to ONNX: torch.onnx.export(policy, example_observation, "model.onnx"), ` +
	"where policy is an nn.Module whose forward returns the deterministic action"

// IsArchive reports whether a zip file is a saved agent.
func IsArchive(a *checkpoint.Archive) bool {
	_, current := a.Folder("policy.pth")
	_, tensorFlow := a.Folder("parameter_list")
	_, savedByTorch := a.Folder("data.pkl")
	return (current || tensorFlow) && !savedByTorch
}

// An agent is the parts of a zip file that decide its actions.
type agent struct {
	policy
	data                  data
	arguments             map[string]any
	observations, actions space
	tensors               *weights.Node
	chain                 *weights.Chain
}

// Read returns the agent's policy, with its observation space as its bounds.
func Read(ctx context.Context, a *checkpoint.Archive, options network.ReadOptions) (*network.Model, error) {
	folder, ok := a.Folder("policy.pth")
	if !ok {
		return nil, errors.New("this agent is from Stable-Baselines 2, on TensorFlow; save its actor's matrices and biases from model.get_parameters() with numpy.savez")
	}
	if options.Activation != "" || options.HiddenNorm != "" || options.Prefix != "" || len(options.Layers)+len(options.Ignore) > 0 {
		return nil, errors.New("a Stable-Baselines3 zip records its layers and activation; leave out --activation, --hidden-norm, --prefix, --layers and --ignore")
	}
	agent, err := readData(ctx, a, folder)
	if err != nil {
		return nil, err
	}
	if err := agent.observations.requireVectors(); err != nil {
		return nil, err
	}
	if agent.tensors, err = readTensors(ctx, a, folder); err != nil {
		return nil, fmt.Errorf("policy.pth: %w", err)
	}
	model, err := agent.predict(ctx, options.Outputs)
	if err != nil {
		return nil, err
	}
	model.Lower, model.Upper = agent.observations.bounds()
	model.Parts, model.Unused = agent.observations.inputParts(), agent.tensors.Unused()
	agent.describe(model, options.Normalize != "" || options.InputMean != "" && options.InputStd != "")
	return model, requireIrrelevant(model.Unused)
}

func readData(ctx context.Context, a *checkpoint.Archive, folder string) (*agent, error) {
	text, err := a.Read(ctx, folder+"data")
	if err != nil {
		return nil, err
	}
	g := &agent{}
	if g.data, err = parseData(text); err != nil {
		return nil, err
	}
	if g.policy, err = g.data.policyOf(ctx); err != nil {
		return nil, err
	}
	if g.arguments, err = g.data.arguments(ctx); err != nil {
		return nil, err
	}
	if g.observations, err = g.data.space(ctx, "observation_space"); err != nil {
		return nil, err
	}
	if g.actions, err = g.data.space(ctx, "action_space"); err != nil {
		return nil, err
	}
	return g, requireFlattenExtractor(g.arguments)
}

func readTensors(ctx context.Context, a *checkpoint.Archive, folder string) (*weights.Node, error) {
	data, err := a.Read(ctx, folder+"policy.pth")
	if err != nil {
		return nil, err
	}
	file, err := checkpoint.Read(ctx, data)
	return file.Root, err
}

// requireIrrelevant refuses unused tensors other than those that only training
// or exploration needs: they would mean that the policy is not the one we know.
func requireIrrelevant(unused []string) error {
	for _, name := range unused {
		module, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, "actor."), "mlp_extractor."), ".")
		switch module {
		case "critic", "critic_target", "actor_target", "q_net_target", "quantile_net_target",
			"value_net", "vf_features_extractor", "log_std", "sde_features_extractor":
		default:
			return fmt.Errorf("its policy holds the tensor %q, which the standard one lacks; %s", name, exportAdvice)
		}
	}
	return nil
}

func (g *agent) describe(model *network.Model, normalized bool) {
	const function = "the function is predict(deterministic=True)"
	first := len(model.Understood)
	model.Understood = append(model.Understood, function+", and the observation space bounds the inputs")
	for _, part := range g.observations.leaves() {
		if part.choices != nil {
			model.Understood = append(model.Understood, fmt.Sprintf("%s is given as integers, which the network encodes one-hot; between them it interpolates", cmp.Or(part.key, "the observation")))
		}
		if len(part.shape) > 1 {
			model.Understood = append(model.Understood, fmt.Sprintf("%s of shape %v are flattened row by row", cmp.Or(part.key, "observations"), part.shape))
		}
	}
	if g.actions.isShifted {
		model.Understood = append(model.Understood, "actions count from 0, as predict's do, although the action space starts elsewhere")
	}
	if g.algorithm == "MaskablePPO" {
		model.Assumed = append(model.Assumed, "no action is masked")
	}
	// Off-policy algorithms keep this attribute with or without VecNormalize.
	sawNormalization := (g.family == actorCritic || g.family == randomSearch) && scalar(g.data["_last_original_obs"]) != nil
	switch {
	case normalized, !slices.ContainsFunc(g.observations.leaves(), func(part space) bool { return part.class == "Box" }): // only a Box can be normalised
	case sawNormalization:
		model.Lower, model.Upper = nil, nil
		model.NoDomain = "the agent was trained under VecNormalize, so these inputs are normalised ones, to which the observation space's bounds do not belong; " +
			"for raw observations, pass --normalize vecnormalize.pkl"
		model.Understood[first] = function
		model.Assumed = append(model.Assumed, model.NoDomain)
	default:
		model.Assumed = append(model.Assumed, "observations reach the policy as they are; if it was trained under VecNormalize, pass --normalize")
	}
}
