package build

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"strings"

	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
)

// A record is a length, a checksum of the length and the body, and the body.
const recordHeader = 8 + 4

// Beyond trustedSize, a body grows with what is there, not with what is declared.
const trustedSize = 4 << 20

var errBadRecord = errors.New("a record is damaged")

func appendRecord(out []byte, body ...[]byte) []byte {
	size := 0
	for _, part := range body {
		size += len(part)
	}
	out = binary.LittleEndian.AppendUint64(out, uint64(size))
	sum := crc32.ChecksumIEEE(out[len(out)-8:])
	for _, part := range body {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	out = binary.LittleEndian.AppendUint32(out, sum)
	for _, part := range body {
		out = append(out, part...)
	}
	return out
}

type recordReader struct {
	file   io.ReaderAt
	in     *bufio.Reader
	offset int64 // the end of the last whole record
	body   bytes.Buffer
}

func newRecordReader(file io.ReaderAt, offset int64) *recordReader {
	return &recordReader{file: file, offset: offset, in: bufio.NewReader(io.NewSectionReader(file, offset, math.MaxInt64-offset))}
}

// next returns a body that is valid until the next call, or io.EOF at the end.
func (r *recordReader) next() ([]byte, error) {
	var header [recordHeader]byte
	if _, err := io.ReadFull(r.in, header[:]); err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint64(header[:]) & math.MaxInt64)
	r.body.Reset()
	r.body.Grow(int(min(size, trustedSize)) + bytes.MinRead)
	if _, err := io.CopyN(&r.body, r.in, size); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	if crc32.Update(crc32.ChecksumIEEE(header[:8]), crc32.IEEETable, r.body.Bytes()) != binary.LittleEndian.Uint32(header[8:]) {
		return nil, errBadRecord
	}
	r.offset += recordHeader + size
	return r.body.Bytes(), nil
}

// entryFields is the fixed part of an entry's record. The path, the signs and a
// subtree's bytes follow.
type entryFields struct {
	PathSize              uint32
	IsRule, IsEmpty       bool
	Kind                  treefile.Kind
	Index, Other          uint32
	Depth, Known          uint32
	Leaves                int64
	Tally                 Tally
	Shape                 uint64
	ProbeValue, ProbeBlur float64
}

func appendEntry(out []byte, path string, e *entry) []byte {
	s, signs := &e.subtree, e.subtree.Signs
	fields := entryFields{
		IsEmpty: s.state == empty, Depth: uint32(s.Depth), Known: uint32(s.Known), Leaves: s.Leaves,
		Tally: s.Tally, Shape: s.shape, ProbeValue: s.probe.value, ProbeBlur: s.probe.blur,
	}
	if r := e.rule; r != nil {
		signs = r.signs
		fields = entryFields{
			IsRule: true, Kind: r.label.Kind, Index: uint32(r.label.Index), Other: uint32(r.label.Other),
			Tally: r.tally, ProbeValue: r.probe.value, ProbeBlur: r.probe.blur,
		}
	}
	fields.PathSize = uint32(len(path))
	out, _ = binary.Append(out, binary.LittleEndian, fields) // it has a fixed size
	out = append(out, path...)
	if !fields.IsEmpty {
		out, _ = binary.Append(out, binary.LittleEndian, []uint64(signs))
	}
	return out
}

// addEntry adds the latest record to the ledger, and leaves its bytes in the file.
func (r *recordReader) addEntry(body []byte, j *Job, l *Ledger) error {
	var f entryFields
	n, err := binary.Decode(body, binary.LittleEndian, &f)
	if err != nil || int64(f.PathSize) > int64(len(body)-n) || !f.fits(j) {
		return errBadRecord
	}
	path, body := string(body[n:][:f.PathSize]), body[n+int(f.PathSize):]
	signs := pattern.New(j.first.Units())
	if n = 0; !f.IsEmpty {
		n, err = binary.Decode(body, binary.LittleEndian, []uint64(signs))
	}
	if hasNodes := n < len(body); err != nil || !isPath(path) || hasNodes == (f.IsRule || f.IsEmpty) {
		return errBadRecord
	}
	p, size := probe{f.ProbeValue, f.ProbeBlur}, int64(len(body)-n)
	if f.IsRule {
		l.entries[path] = &entry{rule: &rule{label: treefile.Label{Kind: f.Kind, Index: int(f.Index), Other: int(f.Other)}, signs: signs, probe: p, tally: f.Tally}}
		return nil
	}
	s := subtree{treefile.Subtree{Size: size, Leaves: f.Leaves, Depth: int(f.Depth), Signs: signs, Known: int(f.Known)}, f.Tally, whole, f.Shape, p}
	if f.IsEmpty {
		s.state = empty
	}
	l.entries[path] = &entry{subtree: s, stored: io.NewSectionReader(r.file, r.offset-size, size)}
	return nil
}

func (f *entryFields) fits(j *Job) bool {
	units, outputs := uint32(j.first.Units()), uint32(j.net.Outputs())
	return f.Known <= units && (!f.IsRule || f.Kind == treefile.UnitRule && f.Index < units ||
		f.Kind == treefile.ScoreRule && f.Index < outputs && f.Other < outputs)
}

func isPath(path string) bool { return strings.Trim(path, string(thenSide)+string(elseSide)) == "" }
