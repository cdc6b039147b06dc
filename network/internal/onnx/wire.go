package onnx

import (
	"fmt"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// A refusal unwinds the reader to Read, which returns it as an error. Nearly
// every line of an operator can meet a bad file, and would drown in error checks.
type refusal struct{ error }

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

func refuseDamaged(format string, args ...any) {
	refuse("the ONNX file is truncated or damaged: %s; copy or export it again", fmt.Sprintf(format, args...))
}

// A field is one entry of a protocol buffer message.
type field struct {
	number  protowire.Number
	kind    protowire.Type
	scalar  uint64
	payload []byte
}

func fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 {
			number, kind, size := protowire.ConsumeTag(message)
			if size < 0 {
				refuseDamaged("a field has no valid tag")
			}
			f := field{number: number, kind: kind}
			message = f.consume(message[size:])
			if !yield(f) {
				return
			}
		}
	}
}

// consume reads the field's value from the front of data and returns the rest.
func (f *field) consume(data []byte) []byte {
	size := -1
	switch f.kind {
	case protowire.VarintType:
		f.scalar, size = protowire.ConsumeVarint(data)
	case protowire.Fixed64Type:
		f.scalar, size = protowire.ConsumeFixed64(data)
	case protowire.Fixed32Type:
		var bits uint32
		bits, size = protowire.ConsumeFixed32(data)
		f.scalar = uint64(bits)
	case protowire.BytesType:
		f.payload, size = protowire.ConsumeBytes(data)
	}
	if size < 0 {
		refuseDamaged("a field is incomplete")
	}
	return data[size:]
}

func (f field) require(kind protowire.Type) {
	if f.kind != kind {
		refuseDamaged("field %d has the wrong type", f.number)
	}
}

func (f field) bytes() []byte {
	f.require(protowire.BytesType)
	return f.payload
}

func (f field) text() string { return string(f.bytes()) }

func (f field) integer() int {
	f.require(protowire.VarintType)
	return saturate(float64(int64(f.scalar)))
}

// scalars yields the elements of a repeated field, packed or not.
func (f field) scalars(kind protowire.Type) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if f.kind == kind {
			yield(f.scalar)
			return
		}
		element := field{kind: kind}
		for rest := f.bytes(); len(rest) > 0; {
			if rest = element.consume(rest); !yield(element.scalar) {
				return
			}
		}
	}
}

// saturate keeps an index far from overflow. Files write the extremes of int64
// for "to the end", and anything this large is past every limit anyway.
func saturate(v float64) int {
	if math.IsNaN(v) {
		refuseDamaged("an index is NaN")
	}
	return int(max(-1<<30, min(v, 1<<30)))
}
