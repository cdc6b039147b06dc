package sb3

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"eqtree/network/internal/checkpoint"
	"eqtree/network/internal/unpickle"
)

// data is the agent's attributes. Each is plain JSON if it can be, and otherwise
// an object whose ":serialized:" is a pickle; the text beside that is rounded.
type data map[string]json.RawMessage

func parseData(text []byte) (data, error) {
	var d data
	if err := json.Unmarshal(standardJSON(text), &d); err != nil {
		return nil, fmt.Errorf("its member \"data\" is damaged (%w); save the agent again", err)
	}
	return d, nil
}

// standardJSON replaces the NaN and Infinity that Python writes.
func standardJSON(text []byte) []byte {
	standard := make([]byte, 0, len(text))
	quoted := false
	for len(text) > 0 {
		taken := 1
		switch {
		case quoted && text[0] == '\\':
			taken = min(2, len(text))
		case text[0] == '"':
			quoted = !quoted
		case !quoted && bytes.HasPrefix(text, []byte("NaN")):
			standard, text = append(standard, "null"...), text[len("NaN"):]
			continue
		case !quoted && bytes.HasPrefix(text, []byte("Infinity")):
			standard, text = append(standard, "1e999"...), text[len("Infinity"):]
			continue
		}
		standard, text = append(standard, text[:taken]...), text[taken:]
	}
	return standard
}

// pickled returns an attribute that was pickled, or nil.
func (d data) pickled(ctx context.Context, name string) (any, error) {
	var attribute struct {
		Pickle []byte `json:":serialized:"`
	}
	if !bytes.HasPrefix(d[name], []byte("{")) {
		return nil, nil
	}
	err := json.Unmarshal(d[name], &attribute)
	var loaded unpickle.Pickle
	if err == nil && attribute.Pickle != nil {
		loaded, err = unpickle.Load(ctx, attribute.Pickle)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return loaded.Value, nil
}

func (d data) isTrue(name string) bool { return isTruthy(scalar(d[name])) }

// scalar returns a JSON bool or number as a pickle would hold it, null as nil,
// and anything else as its text.
func scalar(text json.RawMessage) any {
	switch string(text) {
	case "true", "false":
		return string(text) == "true"
	case "null", "":
		return nil
	}
	if number, err := strconv.ParseFloat(string(text), 64); err == nil || number != 0 { // 1e999 is infinity
		return number
	}
	return string(text)
}

func isTruthy(value any) bool {
	if number, ok := checkpoint.Number(value); ok {
		return number != 0
	}
	return value != nil && value != false
}

// knownArguments are the policy_kwargs of all releases so far. A later one could
// change the function, so it is refused.
func knownArguments() []string {
	return []string{
		"activation_fn", "batch_norm", "batch_norm_eps", "batch_norm_momentum", "renorm_warmup_steps",
		"clip_mean", "device", "features_extractor_class", "features_extractor_kwargs", "full_std",
		"log_std_init", "n_critics", "n_quantiles", "net_arch", "normalize_images", "optimizer_class", "optimizer_kwargs",
		"ortho_init", "sde_net_arch", "share_features_extractor", "squash_output", "use_expln", "use_sde", "with_bias",
	}
}

// arguments returns the policy_kwargs.
func (d data) arguments(ctx context.Context) (map[string]any, error) {
	pickled, err := d.pickled(ctx, "policy_kwargs")
	if err != nil {
		return nil, err
	}
	arguments := map[string]any{}
	for _, item := range unpickle.Items(pickled) {
		arguments[item.Key] = item.Value
	}
	if len(arguments) == 0 {
		var plain data
		if err := json.Unmarshal(d["policy_kwargs"], &plain); err != nil {
			return nil, errors.New("its policy_kwargs are missing or damaged; save the agent again with model.save, excluding nothing")
		}
		for name, text := range plain {
			arguments[name] = scalar(text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.Contains(knownArguments(), name) {
			return nil, fmt.Errorf("its policy_kwargs hold %q, whose effect is unknown; %s", name, exportAdvice)
		}
	}
	return arguments, nil
}
