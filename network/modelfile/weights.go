package modelfile

import (
	"errors"

	"eqtree/network"
)

// readWeights reads the formats that hold named tensors and no graph. It
// returns errUnknownFormat for any other file.
func readWeights([]byte, network.ReadOptions) (*network.Model, error) {
	return nil, errUnknownFormat
}

// normalize puts the VecNormalize statistics at path before the model.
func normalize(*network.Model, string) error {
	return errors.New("--normalize does not apply to this file")
}
