package checkpoint

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"eqtree/network/internal/tensor"
	"eqtree/network/internal/unpickle"
	"eqtree/network/internal/weights"
)

// isNPZ reports whether a zip file is an .npz file.
func isNPZ(a *Archive) bool {
	return slices.ContainsFunc(a.Names, func(name string) bool { return strings.HasSuffix(name, ".npy") })
}

const npySignature = "\x93NUMPY"

// isNPY reports whether data starts like an .npy file.
func isNPY(data []byte) bool { return bytes.HasPrefix(data, []byte(npySignature)) }

// readNPZ returns the arrays of an .npz file.
func readNPZ(ctx context.Context, a *Archive) (weights.File, error) {
	file := weights.File{Root: weights.NewRoot(), Format: "NumPy arrays"}
	c := &collector{ctx: ctx, stores: &storages{}, root: file.Root}
	for _, member := range a.Names {
		data, err := a.Read(ctx, member)
		if err != nil {
			return file, err
		}
		name, isArray := strings.CutSuffix(member, ".npy")
		value := any(string(data))
		if isArray {
			if value, err = parseArray(ctx, data); err != nil {
				return file, fmt.Errorf("the array %q %w; save the file again with numpy.savez", name, err)
			}
		}
		if array, ok := value.(*weights.Tensor); ok {
			err = file.Root.AddTensor(name, array)
		} else {
			err = c.visit(value, &location{node: file.Root}, name)
		}
		if err != nil {
			return file, err
		}
	}
	return file, nil
}

// maxNPYHeader is the most that the first version of the format can hold.
const maxNPYHeader = 1<<16 - 1

// parseArray reads the .npy format: a signature, a version, the header's
// length, the header as a Python dict, and the elements. It returns a tensor, or
// the value of an array of text or of pickled objects.
func parseArray(ctx context.Context, data []byte) (any, error) {
	rest, ok := bytes.CutPrefix(data, []byte(npySignature))
	if !ok || len(rest) < 6 || rest[0] < 1 || rest[0] > 3 {
		return nil, errors.New("is not in the .npy format")
	}
	length, start := uint32(binary.LittleEndian.Uint16(rest[2:])), 4
	if rest[0] > 1 {
		length, start = binary.LittleEndian.Uint32(rest[2:]), 6
	}
	if rest = rest[start:]; length > maxNPYHeader || int(length) > len(rest) {
		return nil, errors.New("is cut short")
	}
	header := string(rest[:length])
	order, shape := field(header, "fortran_order", `(True|False)`), field(header, "shape", `(\([0-9L, ]*\))`)
	if order == "" || shape == "" {
		return nil, errors.New("has a damaged header")
	}
	array := &weights.Tensor{Storage: weights.Stored(rest[length:])}
	for size := range strings.FieldsFuncSeq(shape, func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(size)
		if err != nil {
			return nil, errors.New("has an impossible shape")
		}
		array.Shape = append(array.Shape, n)
	}
	if description := field(header, "descr", `['"]([<>|]\w+)['"]`); description != "" {
		switch description[1] {
		case 'O':
			loaded, err := unpickle.Load(ctx, rest[length:])
			if err != nil {
				return nil, fmt.Errorf("cannot be read, as %w", err)
			}
			return loaded.Value, nil
		case 'U', 'S':
			return texts(description[1:], rest[length:]), nil
		}
		array.Type, array.BigEndian = typeOf(description[1:]), description[0] == '>'
	}
	if order == "True" {
		array.Strides = weights.ColumnMajor(array.Shape)
	}
	return array, nil
}

// field returns the group of the pattern that follows a key of the header.
func field(header, key, pattern string) string {
	if match := regexp.MustCompile(`['"]` + key + `['"]\s*:\s*` + pattern).FindStringSubmatch(header); match != nil {
		return match[1]
	}
	return ""
}

// typeOf returns the type with a code such as "f4", or 0.
func typeOf(code string) tensor.Type {
	return map[string]tensor.Type{
		"f2": tensor.Float16, "f4": tensor.Float32, "f8": tensor.Float64,
		"i1": tensor.Int8, "i2": tensor.Int16, "i4": tensor.Int32, "i8": tensor.Int64,
		"u1": tensor.Uint8, "u2": tensor.Uint16, "u4": tensor.Uint32, "u8": tensor.Uint64,
		"b1": tensor.Bool,
	}[code]
}
