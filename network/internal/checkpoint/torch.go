package checkpoint

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"eqtree/network/internal/unpickle"
	"eqtree/network/internal/weights"
)

// torch.save writes a pickle whose tensors are views of storages kept outside
// it, in a zip archive or, before PyTorch 1.6, after it.

// IsPickle reports whether data starts like a pickle of protocol 2 to 5.
func IsPickle(data []byte) bool {
	return len(data) > 2 && data[0] == 0x80 && 2 <= data[1] && data[1] <= 5
}

// isTorchArchive reports whether PyTorch wrote a zip file.
func isTorchArchive(a *Archive) bool {
	_, saved := a.Folder("data.pkl")
	_, exported := a.Folder("archive_format")
	_, exportedEarly := a.Folder("serialized_exported_program.json")
	return saved || exported || exportedEarly
}

// readTorchArchive returns the tensors of a file in the zip format.
func readTorchArchive(ctx context.Context, a *Archive) (weights.File, error) {
	folder, ok := a.Folder("data.pkl")
	if _, exported := a.Folder("archive_format"); exported || !ok {
		return weights.File{}, errors.New("this is a program from torch.export, whose graph is not read; " +
			`export it to ONNX: torch.onnx.export(torch.export.load("model.pt2"), f="model.onnx")`)
	}
	if a.Has(folder+"constants.pkl") || slices.ContainsFunc(a.Names, func(name string) bool { return strings.HasPrefix(name, folder+"code/") }) {
		return weights.File{}, errors.New("this is a TorchScript file, whose code is not read; " +
			`export it to ONNX, with the PyTorch that wrote it: torch.onnx.export(torch.jit.load("model.pt"), example_input, "model.onnx", dynamo=False)`)
	}
	data, err := a.Read(ctx, folder+"data.pkl")
	if err != nil {
		return weights.File{}, err
	}
	loaded, err := unpickle.Load(ctx, data)
	if err != nil {
		return weights.File{}, err
	}
	stores := &storages{read: func(key string) ([]byte, error) { return a.Read(ctx, folder+"data/"+key) }}
	if a.Has(folder + "byteorder") {
		order, err := a.Read(ctx, folder+"byteorder")
		if err != nil {
			return weights.File{}, err
		}
		stores.bigEndian = string(order) == "big"
	}
	return collect(ctx, loaded.Value, stores)
}

// legacyMagic is the number that the legacy format's first pickle holds.
const legacyMagic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"

func isLegacy(data []byte) bool {
	const longestStart = 11 // the protocol and a frame
	return bytes.Contains(data[:min(len(data), longestStart+len(legacyMagic))], []byte(legacyMagic))
}

func readPickle(ctx context.Context, data []byte) (weights.File, error) {
	if isLegacy(data) {
		value, stores, err := loadLegacy(ctx, data)
		if err != nil {
			return weights.File{}, err
		}
		return collect(ctx, value, stores)
	}
	loaded, err := unpickle.Load(ctx, data)
	if err != nil {
		return weights.File{}, err
	}
	return collect(ctx, loaded.Value, &storages{read: func(string) ([]byte, error) { return nil, errDamagedStorage }})
}

var errDamagedStorage = errors.New("its tensors' data are cut short or damaged; copy or save the file again")

// loadLegacy reads five pickles (a magic number, a version, facts about the
// machine, the value, the storages' keys) and then each storage, as a count of
// elements and their little-endian bytes.
func loadLegacy(ctx context.Context, data []byte) (any, *storages, error) {
	const valueAt, keysAt = 3, 4
	var pickles [keysAt + 1]any
	var references []any
	for i := range pickles {
		loaded, err := unpickle.Load(ctx, data)
		if err != nil {
			return nil, nil, err
		}
		pickles[i], data, references = loaded.Value, loaded.Rest, append(references, loaded.References...)
	}
	sizes := map[string]int{}
	for _, id := range references {
		if r, ok := parseReference(id); ok {
			sizes[r.key] = r.elementSize
		}
	}
	contents := map[string][]byte{}
	for _, key := range unpickle.List(pickles[keysAt]) {
		key, _ := key.(string)
		size := sizes[key]
		if size == 0 || len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64((len(data)-8)/size) {
			return nil, nil, errDamagedStorage
		}
		end := 8 + int(binary.LittleEndian.Uint64(data))*size
		contents[key], data = data[8:end], data[end:]
	}
	return pickles[valueAt], &storages{read: func(key string) ([]byte, error) { return contents[key], nil }}, nil
}
