// Package modelfile reads a trained network from the file that its framework
// saved. It never runs code from a file, and refuses what it cannot read exactly.
package modelfile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"eqtree/internal/expr"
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
	return ReadContext(context.Background(), path, options)
}

// ReadContext is Read, which gives up with the context's error once that has ended.
func ReadContext(ctx context.Context, path string, options network.ReadOptions) (*network.Model, error) {
	model, err := read(ctx, path, options)
	if err != nil { // a reader that was cut short may blame the file
		return nil, fmt.Errorf("%s: %w", path, cmp.Or(ctx.Err(), err))
	}
	return model, nil
}

func read(ctx context.Context, path string, options network.ReadOptions) (*network.Model, error) {
	data, err := load(ctx, path)
	if err != nil {
		return nil, err
	}
	model, err := decode(ctx, path, data, options)
	if err != nil {
		return nil, err
	}
	if len(options.Outputs) > 0 && model.Outputs == nil {
		return nil, errors.New("--outputs chooses among the outputs of an ONNX graph or the choices of a MultiDiscrete or MultiBinary action, and this file has none to choose from; leave the flag out")
	}
	model.Files = slices.Insert(model.Files, 0, path)
	if options.Normalize != "" {
		if err := normalize(ctx, model, options.Normalize); err != nil {
			return nil, err
		}
	}
	if err := finish(model, options); err != nil {
		return nil, err
	}
	return model, expr.Validate(model.Network)
}

// load returns the file's content, unpacked if it is gzipped.
func load(ctx context.Context, path string) ([]byte, error) {
	data, err := limit.ReadFile(ctx, path)
	if err != nil {
		return nil, fault.WithoutPath(err) // the caller names the file
	}
	if !bytes.HasPrefix(data, []byte("\x1f\x8b\x08")) {
		return data, nil
	}
	stream, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		const bestRatio = 1032 // of deflate; the stream ends in its size, which a damaged one overstates
		size := min(int64(binary.LittleEndian.Uint32(data[len(data)-4:])), bestRatio*int64(len(data)), limit.Unzipped)
		data, err = limit.ReadAll(ctx, stream, int(size), limit.Unzipped)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot unpack the gzip file: %w", explainDamage(err))
	}
	return data, nil
}

// errUnknownFormat is how a reader declines a file that is not its own.
var errUnknownFormat = errors.New("this is not a model file that eqtree knows; " +
	"give an ONNX, PyTorch, safetensors, Stable-Baselines3, .npz or .nnet file")

func decode(ctx context.Context, path string, data []byte, options network.ReadOptions) (*network.Model, error) {
	if err := refuseBySignature(data); err != nil {
		return nil, err
	}
	// The formats that hold weights have long signatures, so they go first.
	if model, err := readWeights(ctx, data, options); !errors.Is(err, errUnknownFormat) {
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
	var model *network.Model
	var err error
	if isNNet {
		model, err = nnet.Read(ctx, data)
	} else {
		model, err = onnx.Read(ctx, data, path, options)
	}
	if err != nil {
		return nil, err
	}
	return model, standardize(model, options)
}
