package weights

import (
	"regexp"
	"slices"
	"strings"
)

// The words by which an entry shows that it plays no part. A word that is missing
// here costs the user a flag, and never gives a wrong network.
const (
	// trainingHolders name containers that only training reads.
	trainingHolders = "optimizer optimizers optimiser optim adam sched scheduler schedulers schedule callbacks loops rng replay buffer rollout memory transitions " +
		"history metrics logs loss criterion reward rewards return returns ret exploration noise randomization"
	// trainingWords name what only training computes or draws. Even their means and
	// scales are not those of an input or an output.
	trainingWords = "loss losses reward rewards rew return returns ret adv advantage advantages grad gradient gradients entropy ent kl " +
		"lr learning noise exploration explore episode episodes rng random seed seeds init discount decay gae anneal warmup"
	// resultWords name what training measures, and often averages.
	resultWords = "score scores fitness accuracy accuracies acc mse mae rmse success ep durations confusion"
	// recordWords name counters and results, each a single number or text.
	recordWords = "step steps timestep timesteps epoch epochs iter iters iteration iterations it itr update updates count counter tracked " +
		"frames generation gen round fold trial samples best val valid validation eval test train training metric error err " +
		"auc precision recall top prec perplexity ppl psnr auroc delta timestamp date elapsed duration fps version done finished epsilon tau " +
		"trained solved converged correlation nll bce iou dice mape cost objective elo winrate performance result progress runtime seconds"
	// optionWords name a script's options. A tensor of such a name may be a parameter.
	optionWords = "frame total global last r f time format commit id name env task algo algorithm device dtype cuda path dir file " +
		"description comment note notes author infos info batch minibatch minibatches buffer lambda lam polyak eps " +
		"momentum coef coeff dropout patience freq frequency interval verbose log save track deterministic workers envs rate " +
		"drop gpu amp double prioritized discrete continuous shuffle stop wd split lmbda rho ou len dt"
	// sizeWords name what the shapes show anyway, each in whole numbers.
	sizeWords = "dim dims dimension size sizes shape hidden hiddens units neurons layers width widths depth arch architecture features channels nodes n num milestones ids gpus devices"
)

// The words by which an entry shows which part it may play. They choose the flag
// that a refusal gives, and make a refusal of what would otherwise be a note.
const (
	inputWords     = "obs ob observation observations input inputs in x state states feature features"
	outputWords    = "action actions act output outputs out y target targets label labels torque"
	meanWords      = "mean means mu avg average loc center centre shift offset offsets bias"
	deviationWords = "std stds stdev stddev sd sigma scale scales gain"
	varianceWords  = "var variance variances"
	statisticWords = meanWords + " " + deviationWords + " " + varianceWords +
		" rms norm normalize normalise normalized normalised normalizer normaliser normalization normalisation standardize standardise" +
		" scaler scaling preprocess preprocessor preprocessing transform whiten whitening divisor divide factor multiplier"
	limitWords        = "min max low high lo hi lower upper limit limits bound bounds range ranges clip clamp"
	distributionWords = "atoms atom support supports quantiles quantile distributional vmin vmax"
	// strangeActivations are known to the field, but not to torch.nn.
	strangeActivations = "sin sine siren snake radbas satlin maxout crelu swiglu geglu reglu groupsort"
	wiringWords        = "residual resnet skip shortcut dueling duelling layernorm ln rmsnorm groupnorm"
)

// isNoiseName reports whether a name plainly means the spread of a Gaussian policy,
// or the weight of its entropy, which a deterministic policy does not use.
func isNoiseName(name string) bool {
	joined := strings.Join(words(name), "")
	return !mentions(name, inputWords) && slices.ContainsFunc(strings.Fields("logstd logsigma logvar sigmaparam logalpha logentcoef"),
		func(part string) bool { return strings.Contains(joined, part) })
}

// isAboutTraining reports whether a name is that of something which training draws or measures.
func isAboutTraining(name string) bool {
	return mentions(name, trainingWords) || mentions(name, resultWords) && !mentions(name, "scale offset bias gain limit")
}

// isBookkeeping reports whether a whole name is a usual one for what training keeps,
// although a word of it speaks of scaling, or it is a tensor.
func isBookkeeping(name string) bool {
	return bookkeeping.MatchString(strings.Join(words(name), " "))
}

var bookkeeping = regexp.MustCompile(`^((avg|average|mean|max) (length|time|steps|error|q)|clip param|max norm|classes|class weights?|(train|val|valid|test) (idx|indices))$`)

// isCriticName reports whether a path leads through a critic, which an actor_critic is not.
func isCriticName(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "."), func(part string) bool {
		return mentions(part, "critic critics vf qf privileged") && !mentions(part, "actor policy")
	})
}

// isValueName is isCriticName with the names that start with "value". A bare "value"
// at the end is only what a configuration holds.
func isValueName(path string) bool {
	parts := strings.Split(strings.TrimSuffix(path, ".value"), ".")
	return isCriticName(path) || slices.ContainsFunc(parts, func(part string) bool {
		all := words(part)
		return len(all) > 0 && all[0] == "value"
	})
}

// namesActivation reports whether a setting of this name chooses an activation.
// "act" alone is as often short for action, as in act_dim.
func namesActivation(name string) bool {
	const own = "act acts activation activations activ actv af nonlinearity nonlinearities nonlin nonlinear linearity"
	const beside = " non fn fns func funcs function functions f type name cls class layer layers hidden mlp net actor policy pi out output final last head" +
		" cfg config use module encoder decoder trunk torso backbone body fc dense"
	return mentions(name, own) && !slices.ContainsFunc(words(name), func(word string) bool { return !isNumber(word) && !isOneOf(word, own+beside) })
}

// namesEnding reports whether a setting's path speaks of the last layer.
func namesEnding(path string) bool {
	return mentions(path, "out output outputs final last head squash squashing squashed")
}
