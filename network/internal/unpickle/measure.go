package unpickle

import (
	"bytes"
	"strings"
)

// gopickle allocates whatever length a pickle declares, so one pass over the
// opcodes first checks that every length is backed by bytes that are there.

const (
	// A layer takes about a hundred opcodes; the rest is room for the training
	// history in a checkpoint. Each costs gopickle tens of bytes.
	maxOpcodes = 4 << 20
	// Each mark costs gopickle a stack of 256 bytes.
	maxMarks = 1 << 19
	// Long integers are decoded in quadratic time.
	maxIntegerBytes = 1024
	// No class or key that matters has a longer name.
	maxName = 1024
)

const (
	opMark  = '('
	opStop  = '.'
	opFrame = 0x95

	integerOpcodes = "IL\x8a\x8b"
)

// An operand is what follows an opcode: a fixed number of bytes, a length of
// that many bytes and then its data, or lines.
type operand struct{ fixed, counted, lines int }

func operandOf(opcode byte) operand {
	switch opcode {
	case 'K', 'h', 'q', 0x80, 0x82:
		return operand{fixed: 1}
	case 'M', 0x83:
		return operand{fixed: 2}
	case 'J', 'j', 'r', 0x84:
		return operand{fixed: 4}
	case 'G':
		return operand{fixed: 8}
	case 'U', 'C', 0x8a, 0x8c:
		return operand{counted: 1}
	case 'T', 'X', 'B', 0x8b:
		return operand{counted: 4}
	case 0x8d, 0x8e, 0x96, opFrame:
		return operand{counted: 8}
	case 'F', 'I', 'L', 'P', 'S', 'V', 'g', 'p':
		return operand{lines: 1}
	case 'c', 'i':
		return operand{lines: 2}
	}
	return operand{}
}

// size returns how many bytes the operand takes at the start of data, and
// false if they are not all there.
func (o operand) size(data []byte) (int, bool) {
	size := o.fixed + o.counted
	if size > len(data) {
		return 0, false
	}
	var declared uint64
	for i := range o.counted {
		declared |= uint64(data[i]) << (8 * i)
	}
	if declared > uint64(len(data)-size) {
		return 0, false
	}
	size += int(declared)
	for range o.lines {
		end := bytes.IndexByte(data[size:], '\n')
		if end < 0 {
			return 0, false
		}
		size += end + 1
	}
	return size, true
}

// measure returns the length of the pickle that data starts with.
func measure(data []byte) (int, error) {
	at, marks, frameEnd := 0, 0, 0
	for range maxOpcodes {
		if at == len(data) {
			return 0, errTruncated
		}
		opcode := data[at]
		operand := operandOf(opcode)
		size, ok := operand.size(data[at+1:])
		next := at + 1 + size
		switch {
		case !ok:
			return 0, errTruncated
		case at < frameEnd && (next > frameEnd || opcode == opFrame),
			size > maxIntegerBytes && strings.IndexByte(integerOpcodes, opcode) >= 0:
			return 0, errMalformed
		case opcode == opStop:
			return next, nil
		case opcode == opFrame: // its data are the opcodes that follow
			frameEnd, next = next, at+1+operand.counted
		case opcode == opMark:
			if marks++; marks > maxMarks {
				return 0, errTooMany(maxMarks, "containers")
			}
		}
		at = next
	}
	return 0, errTooMany(maxOpcodes, "values")
}
