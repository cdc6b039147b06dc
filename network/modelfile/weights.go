package modelfile

import (
	"context"
	"fmt"

	"eqtree/network"
	"eqtree/network/internal/checkpoint"
	"eqtree/network/internal/sb3"
	"eqtree/network/internal/weights"
)

// readWeights reads the formats that hold named tensors and no graph. It
// returns errUnknownFormat for any other file.
func readWeights(ctx context.Context, data []byte, options network.ReadOptions) (*network.Model, error) {
	if !checkpoint.Recognize(data) {
		return nil, errUnknownFormat
	}
	if checkpoint.IsZip(data) {
		members, err := checkpoint.OpenArchive(data)
		if err != nil {
			return nil, err
		}
		if sb3.IsArchive(members) {
			model, err := sb3.Read(ctx, members, options)
			if err != nil {
				return nil, err
			}
			return model, standardize(model, options)
		}
	}
	file, err := checkpoint.Read(ctx, data)
	if err != nil {
		return nil, err
	}
	return weights.Read(ctx, file, options)
}

// standardize applies --input-mean, --input-std and --input-clip to a model whose
// file has no entries for them to name.
func standardize(model *network.Model, options network.ReadOptions) error {
	step, err := weights.ParseStandardization(nil, options)
	if err != nil {
		return err
	}
	return step.Apply(model)
}

// normalize puts the VecNormalize statistics at path before the model.
func normalize(ctx context.Context, model *network.Model, path string) error {
	data, err := load(ctx, path)
	if err == nil {
		err = sb3.Normalize(ctx, model, data)
	}
	if err != nil {
		return fmt.Errorf("--normalize %s: %w", path, err)
	}
	model.Files = append(model.Files, path)
	return nil
}
