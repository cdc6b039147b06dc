package sb3

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"eqtree/network/internal/unpickle"
	"eqtree/network/internal/weights"
)

// A family is the algorithms whose policies compute an action alike.
type family int

const (
	actorCritic   family = iota // PPO, A2C, TRPO
	qNetwork                    // DQN
	quantiles                   // QR-DQN
	plainActor                  // TD3, DDPG
	gaussianActor               // SAC, TQC, CrossQ
	randomSearch                // ARS
)

// A policy is what a policy class says about an agent.
type policy struct {
	family    family
	algorithm string
	class     string
}

// policyOf recognises the libraries' own MlpPolicy and MultiInputPolicy classes.
func (d data) policyOf(ctx context.Context) (policy, error) {
	pickled, err := d.pickled(ctx, "policy_class")
	if err != nil {
		return policy{}, err
	}
	class, ok := pickled.(unpickle.Class)
	if !ok {
		return policy{}, fmt.Errorf("its policy is of a class of its own, whose code is not read; %s", exportAdvice)
	}
	name := class.Name()
	if library, _, _ := strings.Cut(string(class), "."); library != "stable_baselines3" && library != "sb3_contrib" {
		return policy{}, fmt.Errorf("its policy is of the custom class %s, whose code is not in the file; %s", class, exportAdvice)
	}
	// A MultiInputPolicy differs from its module's MlpPolicy only in the features extractor.
	if name = strings.Replace(name, "MultiInput", "", 1); name == "Policy" {
		name = strings.ToUpper(strings.Split(string(class), ".")[1]) + name
	}
	switch {
	case name == "ActorCriticPolicy" || name == "PPOPolicy":
		return policy{actorCritic, d.actorCriticAlgorithm(), name}, nil
	case name == "MaskableActorCriticPolicy":
		return policy{actorCritic, "MaskablePPO", name}, nil
	case name == "DQNPolicy":
		return policy{qNetwork, "DQN", name}, nil
	case name == "QRDQNPolicy":
		return policy{quantiles, "QR-DQN", name}, nil
	case name == "TD3Policy" && scalar(d["policy_delay"]) == 1.0 && scalar(d["target_noise_clip"]) == 0.0:
		return policy{plainActor, "DDPG", name}, nil
	case name == "TD3Policy":
		return policy{plainActor, "TD3", name}, nil
	case name == "SACPolicy" || name == "TQCPolicy" || name == "CrossQPolicy":
		return policy{gaussianActor, strings.TrimSuffix(name, "Policy"), name}, nil
	case name == "ARSPolicy" || name == "ARSLinearPolicy":
		return policy{randomSearch, "ARS", name}, nil
	case strings.Contains(name, "Recurrent"):
		return policy{}, fmt.Errorf("its %s is recurrent (an LSTM), so its action depends on a hidden state and is no function of the observation; train PPO with MlpPolicy, under VecFrameStack if it needs memory", class.Name())
	case strings.Contains(name, "Cnn"):
		return policy{}, fmt.Errorf("its %s is a CNN on images, %s", name, imageAdvice)
	}
	return policy{}, fmt.Errorf("its policy class %s is not read; %s", class.Name(), exportAdvice)
}

// actorCriticAlgorithm tells apart the algorithms that share one policy class.
func (d data) actorCriticAlgorithm() string {
	switch {
	case d["clip_range"] != nil:
		return "PPO"
	case d["cg_damping"] != nil:
		return "TRPO"
	}
	return "A2C"
}

// activation returns the policy's activation_fn: a class, or a partial of one.
func (p policy) activation(arguments map[string]any) (weights.Activation, error) {
	function, given := arguments["activation_fn"]
	switch {
	case !given && p.family == actorCritic:
		return weights.Activation{Class: "Tanh"}, nil
	case !given:
		return weights.Activation{Class: "ReLU"}, nil
	}
	var settings []unpickle.Item
	// The state of a partial is (function, arguments, keywords, attributes).
	if partial, ok := function.(*unpickle.Object); ok && partial.Class == "functools.partial" {
		if state := unpickle.List(partial.State); len(state) == 4 && len(unpickle.List(state[1])) == 0 {
			function, settings = state[0], unpickle.Items(state[2])
		}
	}
	class, _ := function.(unpickle.Class)
	activation := weights.Activation{Class: weights.TorchClass(class), Settings: settings}
	if activation.Class == "" {
		return activation, fmt.Errorf("its activation_fn is code of its own, which is never run; give it as a class of torch.nn or a functools.partial of one with keywords, or %s", exportAdvice)
	}
	return activation, nil
}

func requireFlattenExtractor(arguments map[string]any) error {
	extractor, given := arguments["features_extractor_class"]
	class, isImported := extractor.(unpickle.Class)
	if !given || strings.HasPrefix(string(class), "stable_baselines3.") && (class.Name() == "FlattenExtractor" || class.Name() == "CombinedExtractor") {
		return nil
	}
	if class.Name() == "NatureCNN" {
		return errors.New("its features extractor is a CNN on images, " + imageAdvice)
	}
	if !isImported {
		class = "a class of its own"
	}
	return fmt.Errorf("its features extractor is %s, whose code is not read; %s", class, exportAdvice)
}
