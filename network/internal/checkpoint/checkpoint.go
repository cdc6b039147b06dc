// Package checkpoint opens the files that hold named tensors and no graph: what
// torch.save and pickle write, safetensors and NumPy's .npz. It gives their
// content as a tree of names, in which package weights finds the network.
package checkpoint

import (
	"context"
	"errors"

	"eqtree/network/internal/weights"
)

// Recognize reports whether data starts like a file that Read understands.
func Recognize(data []byte) bool {
	return IsZip(data) || isSafetensors(data) || IsPickle(data) || isNPY(data)
}

// Read returns the content of a file.
func Read(ctx context.Context, data []byte) (weights.File, error) {
	switch {
	case IsZip(data):
		return readZip(ctx, data)
	case isSafetensors(data): // before pickles, as a header's length can look like one
		return readSafetensors(ctx, data)
	case isNPY(data):
		return weights.File{}, errors.New("this .npy file holds one array; save all layers together with numpy.savez")
	}
	return readPickle(ctx, data)
}

func readZip(ctx context.Context, data []byte) (weights.File, error) {
	a, err := OpenArchive(data)
	switch {
	case err != nil:
		return weights.File{}, err
	case isTorchArchive(a):
		return readTorchArchive(ctx, a)
	case isNPZ(a):
		return readNPZ(ctx, a)
	}
	return weights.File{}, errors.New("this zip file is not one PyTorch model, Stable-Baselines3 agent or .npz file; unpack it and name the model inside")
}
