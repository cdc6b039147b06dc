// Package modelfile reads a trained network from the file that its framework
// saved. It never runs code from a file, and refuses what it cannot read exactly.
package modelfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"slices"

	"eqtree/internal/fault"
	"eqtree/network"
	"eqtree/network/internal/limit"
	"eqtree/network/internal/nnet"
	"eqtree/network/internal/onnx"
)

// Read returns the model in the file at path, with the options applied. The
// format is recognised by content, then by ending, and the file may be gzipped.
// An error starts with the path.
func Read(path string, options network.ReadOptions) (*network.Model, error) {
	model, err := read(path, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

func read(path string, options network.ReadOptions) (*network.Model, error) {
	data, err := load(path)
	if err != nil {
		return nil, err
	}
	model, err := decode(path, data, options)
	if err != nil {
		return nil, err
	}
	model.Files = slices.Insert(model.Files, 0, path)
	if options.Normalize != "" {
		if err := normalize(model, options.Normalize); err != nil {
			return nil, err
		}
	}
	if err := finish(model, options); err != nil {
		return nil, err
	}
	return model, model.Network.Validate()
}

// load returns the file's content, unpacked if it is gzipped.
func load(path string) ([]byte, error) {
	data, err := limit.ReadFile(path)
	if err != nil {
		return nil, fault.WithoutPath(err) // the caller names the file
	}
	if !bytes.HasPrefix(data, []byte("\x1f\x8b\x08")) {
		return data, nil
	}
	stream, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = limit.ReadAll(stream)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot unpack the gzip file: %w", explainDamage(err))
	}
	return data, nil
}

// errUnknownFormat is how a reader declines a file that is not its own.
var errUnknownFormat = errors.New("this is not a model file that eqtree knows; " +
	"give an ONNX, PyTorch, safetensors, Stable-Baselines3, .npz or .nnet file")

func decode(path string, data []byte, options network.ReadOptions) (*network.Model, error) {
	if err := refuseBySignature(data); err != nil {
		return nil, err
	}
	// The formats that hold weights have long signatures, so they go first.
	if model, err := readWeights(data, options); !errors.Is(err, errUnknownFormat) {
		return model, err
	}
	isONNX, isNNet := onnx.Recognize(data), nnet.Recognize(data)
	if !isONNX && !isNNet {
		if err := refuseStranger(path, data); err != nil {
			return nil, err
		}
		isONNX, isNNet = ending(path) == ".onnx", ending(path) == ".nnet"
	}
	if !isONNX && !isNNet {
		return nil, errUnknownFormat
	}
	if err := refuseWeightFlags(options); err != nil {
		return nil, err
	}
	if isNNet {
		return nnet.Read(data)
	}
	return onnx.Read(data, path, network.Final(options.Final))
}
