package checkpoint

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"eqtree/network/internal/tensor"
	"eqtree/network/internal/weights"
)

// A safetensors file is the length of a header, the header in JSON, and the
// tensors' bytes.

const (
	lengthSize = 8
	// maxHeader leaves room for a hundred thousand tensors.
	maxHeader = 16 << 20
)

// isSafetensors reports whether data starts like a safetensors file.
func isSafetensors(data []byte) bool {
	return len(data) > lengthSize+1 && binary.LittleEndian.Uint64(data) < 1<<32 && data[lengthSize] == '{'
}

type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets []int  `json:"data_offsets"`
}

// readSafetensors returns the tensors of a file that isSafetensors accepts.
func readSafetensors(ctx context.Context, data []byte) (weights.File, error) {
	file := weights.File{Root: weights.NewRoot(), Format: "safetensors", Sorted: true}
	length, rest := binary.LittleEndian.Uint64(data), data[lengthSize:]
	if length > uint64(len(rest)) {
		return file, errors.New("its safetensors header is cut short; copy or save the file again")
	}
	if length > maxHeader {
		return file, fmt.Errorf("its safetensors header passes the limit of %d MiB; save the policy network alone", maxHeader>>20)
	}
	var header map[string]json.RawMessage
	if err := json.Unmarshal(rest[:length], &header); err != nil {
		return file, fmt.Errorf("its safetensors header is damaged (%w); copy or save the file again", err)
	}
	var metadata map[string]string
	if text := header["__metadata__"]; text != nil && json.Unmarshal(text, &metadata) != nil {
		return file, errors.New("its safetensors metadata is not text by name; save the file again")
	}
	delete(header, "__metadata__")
	// save_model stores tied tensors once, and lists each other name with the one it kept.
	twins := map[string]string{}
	for name, kept := range metadata {
		if header[kept] != nil && header[name] == nil {
			twins[name] = kept
		}
	}
	for name, kept := range twins {
		header[name] = header[kept]
		delete(metadata, name)
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		view, ok := parseEntry(header[name], rest[length:])
		if !ok {
			return file, fmt.Errorf("the tensor %q is cut short or does not fit its shape; copy or save the file again", name)
		}
		if err := file.Root.AddTensor(name, view); err != nil {
			return file, err
		}
		if node := file.Root.At(name); node != nil {
			node.Twin = twins[name]
		}
	}
	c := &collector{ctx: ctx, stores: &storages{}, root: file.Root}
	for _, name := range slices.Sorted(maps.Keys(metadata)) {
		value := metadata[name]
		for file.Root.At(name) != nil { // a module has that name
			name += "_"
		}
		if err := c.visit(value, &location{node: file.Root}, name); err != nil {
			return file, err
		}
	}
	return file, nil
}

func parseEntry(text json.RawMessage, data []byte) (*weights.Tensor, bool) {
	var e entry
	if json.Unmarshal(text, &e) != nil || len(e.Offsets) != 2 || e.Offsets[0] < 0 || e.Offsets[0] > e.Offsets[1] || e.Offsets[1] > len(data) {
		return nil, false
	}
	data = data[e.Offsets[0]:e.Offsets[1]]
	view := &weights.Tensor{Shape: e.Shape, Storage: weights.Stored(data), Type: map[string]tensor.Type{
		"F16": tensor.Float16, "BF16": tensor.BFloat16, "F32": tensor.Float32, "F64": tensor.Float64,
		"I8": tensor.Int8, "I16": tensor.Int16, "I32": tensor.Int32, "I64": tensor.Int64,
		"U8": tensor.Uint8, "BOOL": tensor.Bool,
	}[e.Type]}
	// A tensor past the limits is refused only if the network uses it.
	count, err := tensor.Count(e.Shape)
	return view, err != nil || view.Type == 0 || count*view.Type.Size() == len(data)
}
