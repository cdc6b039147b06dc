package onnx

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// This file writes ONNX for the tests. Each function returns fields of a message.

func nested(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func texts(number protowire.Number, words ...string) (data []byte) {
	for _, word := range words {
		data = append(data, nested(number, []byte(word))...)
	}
	return data
}

func varints(number protowire.Number, values ...int) (data []byte) {
	for _, v := range values {
		data = protowire.AppendVarint(protowire.AppendTag(data, number, protowire.VarintType), uint64(v))
	}
	return data
}

func floatBytes(values ...float32) (data []byte) {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
	}
	return data
}

// file is a model whose first output is y.
func file(opset int, graph ...[]byte) []byte {
	return slices.Concat(varints(1, 8), nested(7, append(graph, output("y"))...), nested(8, varints(2, opset)))
}

func output(name string) []byte { return nested(12, texts(1, name)) }

func input(name string, shape ...int) []byte { return typedInput(name, 1, shape...) }

func typedInput(name string, dataType int, shape ...int) []byte {
	var dimensions []byte
	for _, size := range shape {
		dimensions = append(dimensions, nested(1, varints(1, size))...)
	}
	return nested(11, texts(1, name), nested(2, nested(1, varints(1, dataType), nested(2, dimensions))))
}

func floats(name string, shape []int, values ...float32) []byte {
	return nested(5, texts(8, name), varints(1, shape...), varints(2, 1), nested(9, floatBytes(values...)))
}

func longs(name string, values ...int) []byte {
	return nested(5, texts(8, name), varints(1, len(values)), varints(2, 7), varints(7, values...))
}

// nodeFields reads a line such as "y = Add a b".
func nodeFields(line string, extra ...[]byte) []byte {
	outputs, call, _ := strings.Cut(line, "=")
	words := strings.Fields(call)
	return slices.Concat(texts(2, strings.Fields(outputs)...), texts(4, words[0]), texts(1, words[1:]...), slices.Concat(extra...))
}

func op(line string, extra ...[]byte) []byte { return nested(1, nodeFields(line, extra...)) }

// ops reads lines separated by semicolons.
func ops(lines string) (data []byte) {
	for line := range strings.SplitSeq(lines, ";") {
		data = append(data, op(line)...)
	}
	return data
}

func intAttribute(name string, v int) []byte {
	return nested(5, texts(1, name), varints(20, intKind), varints(3, v))
}
