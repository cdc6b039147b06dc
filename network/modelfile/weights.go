package modelfile

import (
	"errors"
	"fmt"

	"eqtree/network"
	"eqtree/network/internal/archive"
	"eqtree/network/internal/numpy"
	"eqtree/network/internal/safetensors"
	"eqtree/network/internal/sb3"
	"eqtree/network/internal/torch"
	"eqtree/network/internal/weights"
)

// readWeights reads the formats that hold named tensors and no graph. It
// returns errUnknownFormat for any other file.
func readWeights(data []byte, options network.ReadOptions) (*network.Model, error) {
	var file weights.File
	var err error
	switch {
	case archive.Recognize(data):
		return readArchive(data, options)
	case safetensors.Recognize(data): // before pickles, as a header's length can look like one
		file, err = safetensors.Read(data)
	case torch.IsPickle(data):
		file, err = torch.Read(data)
	case numpy.IsSingleArray(data):
		err = errors.New("this .npy file holds one array; save all layers together with numpy.savez")
	default:
		err = errUnknownFormat
	}
	if err != nil {
		return nil, err
	}
	return weights.Read(file, options)
}

func readArchive(data []byte, options network.ReadOptions) (*network.Model, error) {
	members, err := archive.Open(data)
	var file weights.File
	switch {
	case err != nil:
	case torch.IsArchive(members):
		file, err = torch.ReadArchive(members)
	case sb3.IsArchive(members):
		return sb3.Read(members, options)
	case numpy.IsArchive(members):
		file, err = numpy.ReadArchive(members)
	default:
		err = errors.New("this zip file is not one PyTorch model, Stable-Baselines3 agent or .npz file; unpack it and name the model inside")
	}
	if err != nil {
		return nil, err
	}
	return weights.Read(file, options)
}

// normalize puts the VecNormalize statistics at path before the model.
func normalize(model *network.Model, path string) error {
	data, err := load(path)
	if err == nil {
		err = sb3.Normalize(model, data)
	}
	if err != nil {
		return fmt.Errorf("--normalize %s: %w", path, err)
	}
	model.Files = append(model.Files, path)
	return nil
}
