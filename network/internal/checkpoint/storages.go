package checkpoint

import (
	"context"
	"strings"

	"eqtree/network/internal/tensor"
	"eqtree/network/internal/unpickle"
	"eqtree/network/internal/weights"
)

// storages are the bytes that a pickle's tensors refer to.
type storages struct {
	read      func(key string) ([]byte, error)
	bigEndian bool
	embedded  map[*unpickle.Object]*weights.Tensor
}

// A reference is the persistent id ("storage", class, key, device, count).
type reference struct {
	key         string
	elementType tensor.Type
	elementSize int
}

func parseReference(id any) (reference, bool) {
	fields := unpickle.List(id)
	// Before PyTorch 0.4.1, a sixth field could make a storage a view of another.
	if len(fields) < 5 || fields[0] != "storage" || len(fields) > 5 && fields[5] != nil {
		return reference{}, false
	}
	class, _ := fields[1].(unpickle.Class)
	key, ok := fields[2].(string)
	r := reference{key: key}
	name := strings.TrimSuffix(class.Name(), "Storage")
	r.elementType = map[string]tensor.Type{
		"Half": tensor.Float16, "BFloat16": tensor.BFloat16, "Float": tensor.Float32, "Double": tensor.Float64,
		"Char": tensor.Int8, "Short": tensor.Int16, "Int": tensor.Int32, "Long": tensor.Int64,
		"Byte": tensor.Uint8, "Bool": tensor.Bool,
	}[name]
	if r.elementType != 0 {
		r.elementSize = r.elementType.Size()
	} else {
		r.elementSize = map[string]int{"Untyped": 1, "QInt8": 1, "QUInt8": 1, "QInt32": 4, "ComplexFloat": 8, "ComplexDouble": 16}[name]
	}
	return r, ok
}

// tensor returns a pickled tensor, parameter or NumPy array, and nil for any
// other value. One that cannot be read has no Type.
func (s *storages) tensor(ctx context.Context, value any) *weights.Tensor {
	object, ok := value.(*unpickle.Object)
	if !ok || !strings.HasPrefix(string(object.Class), "torch.") || !strings.HasPrefix(object.Class.Name(), "_rebuild_") {
		return Array(value)
	}
	name, args := object.Class.Name(), object.Args
	if strings.HasPrefix(name, "_rebuild_parameter") && len(args) > 0 {
		if inner, ok := args[0].(*unpickle.Object); ok {
			name, args = inner.Class.Name(), inner.Args
		}
	}
	if name == "_rebuild_from_type_v2" && len(args) == 4 && args[1] == unpickle.Class("torch.Tensor") { // a tensor with attributes
		class, _ := args[0].(unpickle.Class)
		name, args = class.Name(), unpickle.List(args[2])
	}
	if len(args) < 4 {
		return &weights.Tensor{}
	}
	return s.view(ctx, args, name == "_rebuild_tensor" || name == "_rebuild_tensor_v2")
}

// view reads (storage, offset, shape, strides, requires_grad, hooks, flags).
func (s *storages) view(ctx context.Context, args []any, plain bool) *weights.Tensor {
	const flagsAt = 6 // such as a pending negation
	offset, hasOffset := args[1].(int)
	shape, hasShape := unpickle.Ints(args[2])
	strides, hasStrides := unpickle.Ints(args[3])
	view := &weights.Tensor{}
	if plain && hasOffset && offset >= 0 && hasShape && hasStrides && len(strides) == len(shape) && (len(args) <= flagsAt || args[flagsAt] == nil) {
		*view = *s.storage(ctx, args[0])
		view.Strides, view.Offset = strides, offset
	}
	view.Shape = shape
	return view
}

// storage returns a tensor that has the storage's type and bytes, and no shape.
func (s *storages) storage(ctx context.Context, value any) *weights.Tensor {
	object, ok := value.(*unpickle.Object)
	if !ok || len(object.Args) != 1 {
		return &weights.Tensor{}
	}
	if object.Class == "torch.storage._load_from_bytes" {
		if s.embedded == nil {
			s.embedded = map[*unpickle.Object]*weights.Tensor{}
		}
		if s.embedded[object] == nil {
			s.embedded[object] = embeddedStorage(ctx, object.Args[0])
		}
		return s.embedded[object]
	}
	return s.referenced(object)
}

func (s *storages) referenced(value any) *weights.Tensor {
	if object, ok := value.(*unpickle.Object); ok && object.Class == unpickle.Persistent && len(object.Args) == 1 && s.read != nil {
		if r, ok := parseReference(object.Args[0]); ok {
			return &weights.Tensor{Type: r.elementType, BigEndian: s.bigEndian, Storage: func() ([]byte, error) { return s.read(r.key) }}
		}
	}
	return &weights.Tensor{}
}

// embeddedStorage reads a storage as pickle.dump writes it: a whole legacy file.
func embeddedStorage(ctx context.Context, file any) *weights.Tensor {
	data, _ := unpickle.Bytes(file)
	value, stores, err := loadLegacy(ctx, data)
	if err != nil {
		return &weights.Tensor{}
	}
	return stores.referenced(value)
}
