package checkpoint

import (
	"errors"
	"strings"

	"eqtree/network/internal/unpickle"
	"eqtree/network/internal/weights"
)

// Array returns a pickled array or scalar, and nil for any other value.
func Array(value any) *weights.Tensor {
	object, ok := value.(*unpickle.Object)
	if !ok || !strings.HasPrefix(string(object.Class), "numpy.") {
		return nil
	}
	var shape, dtype, data any
	fortran, scalar := false, false
	switch name, args, state := object.Class.Name(), object.Args, unpickle.List(object.State); {
	case name == "_reconstruct" && len(state) == 5:
		shape, dtype, fortran, data = state[1], state[2], state[3] == true, state[4]
	case name == "_frombuffer" && len(args) >= 4 && (args[3] == "C" || args[3] == "F"): // protocol 5
		data, dtype, shape, fortran = args[0], args[1], args[2], args[3] == "F"
	case name == "scalar" && len(args) == 2:
		dtype, data, scalar = args[0], args[1], true
	case name == "_reconstruct" || name == "_frombuffer":
		return &weights.Tensor{}
	default:
		return nil
	}
	array := &weights.Tensor{Storage: func() ([]byte, error) {
		if bytes, ok := unpickle.Bytes(data); ok {
			return bytes, nil
		}
		return nil, errors.New("its data are damaged; save the file again")
	}}
	if array.Shape, ok = unpickle.Ints(shape); ok || scalar {
		setType(array, dtype)
	}
	if fortran {
		array.Strides = weights.ColumnMajor(array.Shape)
	}
	return array
}

// setType reads dtype(code), whose state holds the byte order.
func setType(array *weights.Tensor, dtype any) {
	object, ok := dtype.(*unpickle.Object)
	if !ok || len(object.Args) == 0 || len(unpickle.List(object.State)) < 2 {
		return
	}
	code, _ := object.Args[0].(string)
	array.Type, array.BigEndian = typeOf(code), unpickle.List(object.State)[1] == ">"
}

// Number returns a pickled number, whether Python's or NumPy's.
func Number(value any) (float64, bool) {
	if array := Array(value); array != nil {
		if values, err := array.Values(); err == nil && len(values) == 1 {
			return values[0], true
		}
	}
	return weights.Number(value)
}
