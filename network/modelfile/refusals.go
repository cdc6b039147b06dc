package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/network/internal/onnx"
)

// This file names the files that are often given as a model but are not one.

const exportKeras = `load it, call it on one input, and export it with: model.export("model.onnx", format="onnx")`

func refuseBySignature(data []byte) error {
	starts := func(signature string) bool { return bytes.HasPrefix(data, []byte(signature)) }
	switch {
	case len(data) == 0:
		return errors.New("the file is empty; copy or save the model again")
	case starts(onnx.LFSSignature):
		return errors.New("this is a Git LFS pointer, not the model itself; fetch the model with `git lfs pull`")
	case starts(treefile.Magic):
		return errors.New("this is a tree, and a model is needed here; give the file that the tree was built from, or unpack the tree if it is gzipped")
	case starts("\x89HDF\r\n\x1a\n"):
		return errors.New("this is an HDF5 file, as Keras saves; " + exportKeras)
	case starts("PK\x03\x04") && isKerasArchive(data):
		return errors.New("this is a Keras archive; " + exportKeras)
	case len(data) > 8 && string(data[4:8]) == "TFL3":
		return errors.New("this is a TensorFlow Lite file; convert it with: python -m tf2onnx.convert --tflite model.tflite --output model.onnx")
	case len(data) > 8 && string(data[4:8]) == "ORTM":
		return errors.New("this is ONNX Runtime's own format; give the .onnx file that it was made from")
	}
	return nil
}

// isKerasArchive looks for Keras's weights in the directory at a zip's end.
func isKerasArchive(data []byte) bool {
	const directorySize = 1024
	directory := data[max(len(data)-directorySize, 0):]
	return bytes.Contains(directory, []byte("config.json")) && bytes.Contains(directory, []byte("model.weights."))
}

// ending returns the path's ending in lower case, under any .gz.
func ending(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// refuseStranger names a file that no reader has recognised, if it can.
func refuseStranger(path string, data []byte) error {
	const sampleSize = 4096
	const order = "the model comes first, and such files after it"
	for line := range strings.Lines(strings.TrimPrefix(string(data[:min(len(data), sampleSize)]), "\ufeff")) {
		switch word, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), " "); word {
		case "input", "output", "action", "assume", "assert":
			return errors.New("this is an invariant file, not a model; " + order)
		case "(declare-const", "(declare-network", "(vnnlib-version", "(assert":
			return errors.New("this is a VNN-LIB file, not a model; " + order)
		case "<!doctype", "<html", "<html>":
			return errors.New("this is a web page, not a model; download the raw file")
		}
	}
	switch {
	case ending(path) == ".inv" || ending(path) == ".vnnlib":
		return errors.New("this is an invariant or VNN-LIB file, not a model; " + order)
	case ending(path) == ".keras" || ending(path) == ".h5":
		return errors.New("this is a Keras file; " + exportKeras)
	case filepath.Base(path) == "saved_model.pb":
		return errors.New("this is a TensorFlow SavedModel; convert it with: python -m tf2onnx.convert --saved-model FOLDER --output model.onnx")
	}
	return nil
}

// refuseWeightFlags rejects the flags that a file with a graph would ignore.
func refuseWeightFlags(options network.ReadOptions) error {
	var flag string
	switch {
	case options.Activation != "":
		flag = "--activation"
	case options.HiddenNorm != "":
		flag = "--hidden-norm"
	case options.Prefix != "":
		flag = "--prefix"
	case len(options.Layers) > 0:
		flag = "--layers"
	case len(options.Ignore) > 0:
		flag = "--ignore"
	default:
		return nil
	}
	return fmt.Errorf("%s is for files that hold only weights, and this one records its layers and activations; leave the flag out", flag)
}

func explainDamage(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("it is truncated; copy it again")
	}
	return err
}
