package onnx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"eqtree/network/internal/tensor"
)

const textDataType = 8

// dataTypes is indexed by TensorProto.DataType.
var dataTypes = [...]tensor.Type{
	1: tensor.Float32, 2: tensor.Uint8, 3: tensor.Int8, 4: tensor.Uint16, 5: tensor.Int16, 6: tensor.Int32,
	7: tensor.Int64, 9: tensor.Bool, 10: tensor.Float16, 11: tensor.Float64, 12: tensor.Uint32, 13: tensor.Uint64,
	16: tensor.BFloat16,
}

// elementType returns 0 for a type that holds no plain real numbers.
func elementType(dataType int) tensor.Type {
	if dataType < 0 || dataType >= len(dataTypes) {
		return 0
	}
	return dataTypes[dataType]
}

// load decodes a stored tensor.
func (r *reader) load(s *stored) *value {
	count, err := tensor.Count(s.shape)
	if err != nil {
		refuse("the tensor %q: %w", s.name, err)
	}
	r.spend(len(s.message) / 8) // a function can load it many times
	v := &value{name: s.name, shape: s.shape, element: elementType(s.dataType)}
	switch raw := child(s.message, 9); {
	case s.dataType == textDataType:
		v.texts = loadTexts(s, count)
		v.element, v.numbers = tensor.Int64, make([]float64, len(v.texts))
	case v.element == 0:
		refuse("the tensor %q has the element type %d, which is quantised, complex or unknown; export the network in float32", s.name, s.dataType)
	case s.external:
		r.spend(count)
		data, err := r.readExternal(s, count*v.element.Size())
		if err != nil {
			refuse("the tensor %q is stored in %q: %w", s.name, s.entries["location"], err)
		}
		v.numbers = v.element.Decode(data)
	case len(raw) > 0 && len(raw) != count*v.element.Size():
		refuseDamaged("the tensor %q has %d bytes for the shape %v of %v", s.name, len(raw), s.shape, v.element)
	case len(raw) > 0:
		r.spend(count)
		v.numbers = v.element.Decode(raw)
	default:
		r.spend(count)
		v.numbers = loadTyped(s, v.element, count)
	}
	if len(v.numbers) != count {
		refuseDamaged("the tensor %q does not hold the %d elements of its shape %v", s.name, count, s.shape)
	}
	return v
}

// loadTyped reads the list that is meant for the element type, and stops once
// it is longer than count.
func loadTyped(s *stored, element tensor.Type, count int) []float64 {
	number, kind := protowire.Number(5), protowire.VarintType // int32_data holds every narrow type
	switch element {
	case tensor.Float32:
		number, kind = 4, protowire.Fixed32Type
	case tensor.Float64:
		number, kind = 10, protowire.Fixed64Type
	case tensor.Int64:
		number = 7
	case tensor.Uint32, tensor.Uint64:
		number = 11
	}
	numbers := make([]float64, 0, min(count, len(s.message)))
	for f := range fields(s.message) {
		if f.number != number {
			continue
		}
		for bits := range f.scalars(kind) {
			if numbers = append(numbers, element.FromBits(bits)); len(numbers) > count {
				return numbers
			}
		}
	}
	return numbers
}

func loadTexts(s *stored, count int) []string {
	texts := []string{}
	for f := range fields(s.message) {
		if f.number == 6 && len(texts) <= min(count, maxEntries) {
			texts = append(texts, f.text())
		}
	}
	return texts
}

// readExternal returns a tensor's bytes from a file in the model's folder.
// Neither a path nor a link may lead out of it.
func (r *reader) readExternal(s *stored, size int) ([]byte, error) {
	location := filepath.FromSlash(s.entries["location"])
	if !filepath.IsLocal(location) {
		return nil, errors.New("external data is read only from the model's own folder")
	}
	offset, err := strconv.ParseInt(cmp.Or(s.entries["offset"], "0"), 10, 64)
	if err != nil || offset < 0 || cmp.Or(s.entries["length"], strconv.Itoa(size)) != strconv.Itoa(size) {
		return nil, fmt.Errorf("its offset or length does not fit the shape %v; export the model again", s.shape)
	}
	file, length, err := openInside(r.folder, location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start := make([]byte, len(LFSSignature))
	if _, err := file.ReadAt(start, 0); err == nil && bytes.Equal(start, []byte(LFSSignature)) {
		return nil, errors.New("that file is a Git LFS pointer; run `git lfs pull`")
	}
	if length-offset < int64(size) {
		return nil, errors.New("that file is truncated; copy it again")
	}
	if path := filepath.Join(r.folder, location); !slices.Contains(r.files, path) {
		r.files = append(r.files, path)
	}
	data := make([]byte, size)
	_, err = file.ReadAt(data, offset)
	return data, err
}

// LFSSignature starts the text that Git LFS leaves in place of a file.
const LFSSignature = "version https://git-lfs"

func openInside(folder, location string) (file *os.File, length int64, err error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, 0, err
	}
	defer root.Close()
	info, err := root.Stat(location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, errors.New("that file is missing; copy it into the model's folder")
	case err != nil:
		return nil, 0, fmt.Errorf("%w; external data is read only from the model's own folder", err)
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return nil, 0, errors.New("that is not a regular file")
	}
	file, err = root.Open(location)
	return file, info.Size(), err
}
