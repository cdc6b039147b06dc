package main

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// flagGroups is a set of the flags that several commands share. Their values
// go to the invocation.
type flagGroups uint

const (
	modelFlags  flagGroups = 1 << iota // those of network.ReadOptions
	specFlags                          // --box, --fix, --assume, --assert
	workersFlag                        // --workers
	timeoutFlag                        // --timeout, which becomes the context's deadline
	jsonFlag                           // --json
	againstFlag                        // --against
	otherFlags                         // --against-normalize
)

// maxWorkers is far above any machine's cores, and keeps a typo from exhausting memory.
const maxWorkers = 4096

// defineFlags defines the command's flags, and returns its action.
func (in *invocation) defineFlags() func(*invocation) error {
	section := func(title string) *pflag.FlagSet {
		flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
		flags.SortFlags = false
		in.sections = append(in.sections, flags)
		return flags
	}
	own := section("Flags")
	action := in.command.setup(own)
	if in.command.groups&againstFlag != 0 {
		onceFlag(own, &in.options.Against, "against", "the model or tree that other(...) means: a `SOURCE`, read with the same flags")
	}
	if in.command.groups&otherFlags != 0 {
		onceFlag(own, &in.options.AgainstNormalize, "against-normalize", "the other network's `FILE` for --normalize, or none")
	}
	in.defineRunFlags(own)
	if in.command.groups&specFlags != 0 {
		in.defineSpecFlags(section("Invariants without a file"))
	}
	if in.command.groups&modelFlags != 0 {
		in.defineModelFlags(section("Reading a model"))
	}
	in.flags = pflag.NewFlagSet(in.command.name, pflag.ContinueOnError)
	in.flags.Usage = func() {}
	for _, flags := range in.sections {
		in.flags.AddFlagSet(flags)
	}
	return action
}

func (in *invocation) defineRunFlags(flags *pflag.FlagSet) {
	in.workers = runtime.GOMAXPROCS(0)
	if in.command.groups&workersFlag != 0 {
		flags.Func("workers", "use `N` threads (default all cores)", func(text string) (err error) {
			in.workers, err = parseCount(text, maxWorkers)
			return err
		})
	}
	if in.command.groups&timeoutFlag != 0 {
		flags.Func("timeout", "give up after `D`: 90s, 5m or plain seconds (default no limit)", func(text string) (err error) {
			in.timeout, err = parseDuration(text)
			return err
		})
	}
	if in.command.groups&jsonFlag != 0 {
		flags.BoolVar(&in.json, "json", false, "print one JSON object in place of the text")
	}
}

func (in *invocation) defineSpecFlags(flags *pflag.FlagSet) {
	o := &in.options
	flags.Func("box", "give some inputs the ranges `NAME=LO:HI,...`; repeatable. Without names, give one LO:HI for each input, in order", func(text string) error {
		if text == "" || o.Box == "" || !strings.Contains(o.Box+text, "=") {
			return setOnce(&o.Box, text)
		}
		o.Box += "," + text
		return nil
	})
	flags.Func("fix", "give some inputs the values `NAME=VALUE,...`; repeatable", func(text string) error {
		o.Fix = strings.TrimPrefix(o.Fix+","+text, ",")
		return nil
	})
	flags.StringArrayVar(&o.Assume, "assume", nil, "keep only the inputs at which `COND` is true; repeatable")
	flags.StringArrayVar(&o.Assert, "assert", nil, "add the property `COND`, which verify decides; repeatable")
}

func (in *invocation) defineModelFlags(flags *pflag.FlagSet) {
	o := &in.options.Read
	onceFlag(flags, &o.Final, "final", "a last `STEP` that the file does not record: tanh, sigmoid, softmax, argmax or clip:LO:HI")
	numbersFlag(flags, &o.Scale, "scale", "multiply the outputs by `S,...` after the final step")
	numbersFlag(flags, &o.Offset, "offset", "then add `O,...`")
	onceFlag(flags, &o.Activation, "activation", "the `KIND` of activation, for a file of weights alone: relu (default), leaky_relu:SLOPE, identity, relu6, hardtanh or hardsigmoid; "+
		"or, with no exact tree, tanh, sigmoid, elu[:ALPHA], gelu[:tanh], silu, softplus, mish, selu, softsign or hardswish")
	onceFlag(flags, &o.HiddenNorm, "hidden-norm", "the `KIND` of normalisation between its layers: layer[:EPS] or rms[:EPS]")
	onceFlag(flags, &o.Prefix, "prefix", "the `NAME` of the network to take from a state dict, such as actor")
	flags.StringSliceVar(&o.Layers, "layers", nil, "chain the modules `NAME,...` of a state dict, in this order")
	flags.StringSliceVar(&o.Outputs, "outputs", nil, "use the outputs `A,...` of an ONNX graph, by name or index, or one choice of an agent's MultiDiscrete or MultiBinary action")
	flags.StringSliceVar(&o.Ignore, "ignore", nil, "accept that the entries `NAME,...` of a checkpoint play no part")
	onceFlag(flags, &o.InputMean, "input-mean", "the network takes (x - `M`) / S; M is a name in the file, a list of numbers, or none")
	onceFlag(flags, &o.InputStd, "input-std", "the `S` of --input-mean, given in the same way, or as NAME+EPS or sqrt(NAME+EPS)")
	flags.Func("input-clip", "then clip each input to ±`C`", func(text string) (err error) {
		if o.InputClip, err = strconv.ParseFloat(text, 64); err != nil || !(o.InputClip > 0) {
			return errors.New("give a positive number")
		}
		return nil
	})
	onceFlag(flags, &o.Normalize, "normalize", "a Stable-Baselines3 vecnormalize.pkl `FILE`; the inputs are then raw observations")
}

// onceFlag defines a text flag whose second use is an error, where dropping the
// first would silently change the question.
func onceFlag(flags *pflag.FlagSet, target *string, name, usage string) {
	flags.Func(name, usage, func(text string) error { return setOnce(target, text) })
}

func setOnce(target *string, text string) error {
	switch {
	case text == "":
		return errors.New("it is empty")
	case *target != "" && *target != text:
		return fmt.Errorf("it was already given as %q; give it once", *target)
	}
	*target = text
	return nil
}

func numbersFlag(flags *pflag.FlagSet, target *[]float64, name, usage string) {
	flags.Func(name, usage, func(text string) error { return appendNumbers(target, text) })
}

func appendNumbers(target *[]float64, text string) error {
	for field := range strings.SplitSeq(text, ",") {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("%q is not a finite number", field)
		}
		*target = append(*target, v)
	}
	return nil
}

func parseCount(text string, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("give a whole number from 1 to %d", most)
	}
	return n, nil
}

func parseDuration(text string) (time.Duration, error) {
	const longest = 1e9 // seconds; more would overflow a Duration
	d, err := time.ParseDuration(text)
	if seconds, notPlain := strconv.ParseFloat(text, 64); notPlain == nil && seconds > 0 {
		d, err = time.Duration(math.Ceil(min(seconds, longest)*float64(time.Second))), nil
	}
	if err != nil || d <= 0 {
		return 0, errors.New("give a positive time such as 90s, 5m or plain seconds")
	}
	return d, nil
}
