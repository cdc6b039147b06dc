package unpickle

import (
	"maps"
	"slices"
	"strconv"

	"github.com/nlpodyssey/gopickle/types"
)

// An Item is an entry of a dict. An integer key is given in decimal, and a key
// of any other type as OtherKey.
type Item struct {
	Key   string
	Value any
}

// OtherKey stands for a key that is no name.
const OtherKey = "?"

// IsContainer reports whether value is a dict, list, tuple or Object. Those can
// be compared with ==.
func IsContainer(value any) bool {
	switch value.(type) {
	case *types.Dict, *types.OrderedDict, *types.List, *types.Tuple, *Object:
		return true
	}
	return false
}

func appendItem(items []Item, key, value any) []Item {
	name := OtherKey
	switch key := key.(type) {
	case string:
		if len(key) <= maxName {
			name = key
		}
	case int:
		name = strconv.Itoa(key)
	}
	return append(items, Item{name, value})
}

// Items returns the entries of a dict in order, and nil for any other value.
func Items(value any) []Item {
	var items []Item
	switch dict := value.(type) {
	case *types.Dict:
		for _, entry := range *dict {
			items = appendItem(items, entry.Key, entry.Value)
		}
	case *types.OrderedDict:
		for e := dict.List.Front(); e != nil; e = e.Next() {
			entry := e.Value.(*types.OrderedDictEntry)
			items = appendItem(items, entry.Key, entry.Value)
		}
	case *Object:
		items = dict.items
	}
	return items
}

// Metadata returns the _metadata attribute of an OrderedDict, or nil.
func Metadata(dict any) any {
	if ordered, ok := dict.(*types.OrderedDict); ok {
		return ordered.PyDict["_metadata"]
	}
	return nil
}

// List returns the elements of a list or tuple, and nil for any other value.
func List(value any) []any {
	switch list := value.(type) {
	case *types.List:
		return *list
	case *types.Tuple:
		return *list
	}
	return nil
}

// NewList returns the list of the elements.
func NewList(elements []any) any { return types.NewListFromSlice(elements) }

// FromJSON returns a value of encoding/json as a pickle would hold it.
func FromJSON(value any) any {
	switch value := value.(type) {
	case map[string]any:
		dict := types.NewDict()
		for _, key := range slices.Sorted(maps.Keys(value)) {
			dict.Set(key, FromJSON(value[key]))
		}
		return dict
	case []any:
		for i := range value {
			value[i] = FromJSON(value[i])
		}
		return NewList(value)
	case float64:
		if whole := int(int32(value)); float64(whole) == value {
			return whole
		}
	}
	return value
}

// Ints returns a tuple of integers that are not negative, such as a shape.
func Ints(value any) ([]int, bool) {
	tuple, ok := value.(*types.Tuple)
	if !ok || len(*tuple) > maxRank {
		return nil, false
	}
	ints := make([]int, len(*tuple))
	for i, element := range *tuple {
		if ints[i], ok = element.(int); !ok || ints[i] < 0 {
			return nil, false
		}
	}
	return ints, true
}

// maxRank is NumPy's own limit.
const maxRank = 64

// Bytes returns the content of a bytes or bytearray value.
func Bytes(value any) ([]byte, bool) {
	switch value := value.(type) {
	case []byte:
		return value, true
	case *types.ByteArray:
		return *value, true
	case *Object: // protocol 2 has no bytes, and writes encode(text, "latin1")
		if value.Class == "_codecs.encode" && len(value.Args) == 2 && value.Args[1] == "latin1" {
			text, ok := value.Args[0].(string)
			data := make([]byte, 0, len(text))
			for _, r := range text {
				data, ok = append(data, byte(r)), ok && r < 256
			}
			return data, ok
		}
	}
	return nil, false
}
