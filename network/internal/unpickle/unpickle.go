// Package unpickle reads Python pickles as inert data. Nothing is imported or
// called: a call or an instance becomes an Object that records its arguments.
package unpickle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"

	"eqtree/network/internal/limit"
)

// A Class is a global, such as a class or a function, by its dotted name.
type Class string

// Persistent is the Class of an Object that stands for data kept outside the
// pickle. Its one argument is the reference.
const Persistent Class = "persistent id"

// Name returns the class's name without its module.
func (c Class) Name() string { return string(c[strings.LastIndexByte(string(c), '.')+1:]) }

// Call records a call of c.
func (c Class) Call(args ...any) (any, error) { return &Object{Class: c, Args: args}, nil }

// PyNew records a new instance of c.
func (c Class) PyNew(args ...any) (any, error) { return c.Call(args...) }

// An Object is the result of a call that was never made.
type Object struct {
	Class Class // empty if what was called is itself an Object
	Args  []any
	State any
	// Dropped says that it had elements, which were not kept.
	Dropped bool

	items      []Item         // of a subclass of dict
	attributes map[string]any // State, indexed on first use
}

// Call records a call of a computed value, such as a class pickled with its code.
func (o *Object) Call(args ...any) (any, error) { return Class("").Call(args...) }

// PyNew records a new instance of a computed class.
func (o *Object) PyNew(args ...any) (any, error) { return o.Call(args...) }

// PySetState records the instance's state.
func (o *Object) PySetState(state any) error { o.State = state; return nil }

// Set records an item of a subclass of dict.
func (o *Object) Set(key, value any) { o.items = appendItem(o.items, key, value) }

// Append drops an element of a deque or a subclass of list, which may be a whole replay buffer.
func (o *Object) Append(any) { o.Dropped = true }

// Attribute returns an attribute of the instance, or nil.
func (o *Object) Attribute(name string) any {
	if o.attributes == nil {
		o.attributes = map[string]any{}
		for _, item := range Items(o.State) {
			o.attributes[item.Key] = item.Value
		}
	}
	return o.attributes[name]
}

// A Pickle is what Load read.
type Pickle struct {
	// Value is nil, a bool, int, float64, string, Class or *Object, or something
	// that the functions of this package open.
	Value      any
	References []any  // the argument of each Persistent object
	Rest       []byte // what follows the pickle
}

// Load reads the pickle that data starts with.
func Load(ctx context.Context, data []byte) (p Pickle, err error) {
	length, err := measure(data)
	if err != nil {
		return Pickle{}, err
	}
	// gopickle panics on some malformed input, and its errors dump whole values.
	defer func() {
		if recover() != nil || err != nil {
			p, err = Pickle{}, cmp.Or(ctx.Err(), errMalformed)
		}
	}()
	unpickler := pickle.NewUnpickler(limit.Reader(ctx, bytes.NewReader(data[:length])))
	unpickler.FindClass = func(module, name string) (any, error) {
		if len(module)+len(name) > maxName {
			return nil, errMalformed
		}
		return Class(module + "." + name), nil
	}
	unpickler.PersistentLoad = func(id any) (any, error) {
		// PyTorch's legacy format wraps a module's class: ("module", class, file, source).
		if fields := List(id); len(fields) > 1 && fields[0] == "module" {
			return fields[1], nil
		}
		p.References = append(p.References, id)
		return Persistent.Call(id)
	}
	p.Rest = data[length:]
	p.Value, err = unpickler.Load()
	return p, err
}

var (
	errMalformed = errors.New("its pickle is damaged or was written by Python 2; save the file again")
	errTruncated = errors.New("its pickle is cut short; copy or save the file again")
)

func errTooMany(most int, what string) error {
	return fmt.Errorf("its pickle holds more than %d %s; save the network's weights alone", most, what)
}
