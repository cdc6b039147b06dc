// Package treefile reads and writes tree files, whose format docs/tree-file.md
// describes. It knows structure only: it derives no coefficient, and has no geometry.
package treefile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"eqtree/internal/pattern"
)

const (
	// Magic starts every tree file. Its line ends reveal a text-mode copy.
	Magic = "\x89EQT\r\n\x1a\n"
	// Version is the format of an exact tree, and SimplifiedVersion that of a simplified one.
	Version           = 1
	SimplifiedVersion = 2
	// MaxDepth bounds the rules on a path, and so every reader's recursion.
	MaxDepth = 1 << 20

	preambleSize = len(Magic) + 4
	// The trailer holds the header's size, the nodes' size, leaves and depth.
	trailerSize = 4 * 8
)

// Write writes a whole tree file. The header comes from Header.Encode, and
// nodes must write the bytes that root describes.
func Write(out io.Writer, header []byte, root *Subtree, nodes func(io.Writer) error) error {
	blocks, err := begin(out, Version)
	if err != nil {
		return err
	}
	if _, err := blocks.Write(header); err != nil {
		return err
	}
	if err := nodes(blocks); err != nil {
		return err
	}
	var tail []byte
	for _, word := range root.Signs {
		tail = binary.LittleEndian.AppendUint64(tail, word)
	}
	for _, v := range []int64{int64(len(header)), root.Size, root.Leaves, int64(root.Depth)} {
		tail = binary.LittleEndian.AppendUint64(tail, uint64(v))
	}
	if _, err := blocks.Write(tail); err != nil {
		return err
	}
	return blocks.flush()
}

// begin writes the preamble, and returns the writer of the payload.
func begin(out io.Writer, version uint32) (*blockWriter, error) {
	_, err := out.Write(binary.LittleEndian.AppendUint32([]byte(Magic), version))
	return &blockWriter{out: out}, err
}

// A File is the open file of an exact tree. Nodes are read when they are asked for.
type File struct {
	*Header
	*Nodes
	Root    Ref
	Leaves  int64
	Depth   int
	Version int
	blocks  *blockReader
}

// IsTree reports whether a file that starts with these bytes is a tree file.
func IsTree(start []byte) bool { return bytes.HasPrefix(start, []byte(Magic)) }

// ErrSimplified is Open's error for a file that ReadSimplified takes. So code that
// knows only exact trees cannot mistake one for its network.
var ErrSimplified = errors.New("the tree is simplified, and this needs an exact one")

// openPayload reads the preamble of the tree file in the first size bytes.
func openPayload(in io.ReaderAt, size int64) (blocks *blockReader, version uint32, err error) {
	preamble := make([]byte, preambleSize)
	if n, _ := in.ReadAt(preamble, 0); !IsTree(preamble[:n]) {
		return nil, 0, errors.New("not a tree file; make one with `eqtree build`")
	} else if n < preambleSize {
		return nil, 0, damaged("it ends too early")
	}
	version = binary.LittleEndian.Uint32(preamble[len(Magic):])
	if version != Version && version != SimplifiedVersion {
		return nil, 0, fmt.Errorf("the tree file has format version %d, and this eqtree reads versions %d and %d; upgrade eqtree", version, Version, SimplifiedVersion)
	}
	stored := size - int64(preambleSize)
	return newBlockReader(io.NewSectionReader(in, int64(preambleSize), stored), stored), version, nil
}

// Open reads the header and trailer of the exact tree's file in the first size bytes.
func Open(in io.ReaderAt, size int64) (*File, error) {
	blocks, version, err := openPayload(in, size)
	if err != nil {
		return nil, err
	} else if version == SimplifiedVersion {
		return nil, ErrSimplified
	}
	trailer, err := blocks.read(blocks.size-trailerSize, trailerSize)
	if err != nil {
		return nil, err
	}
	field := func(i int) int64 { return int64(min(binary.LittleEndian.Uint64(trailer[8*i:]), 1<<60)) }
	headerSize, nodesSize, leaves, depth := field(0), field(1), field(2), field(3)
	encoded, err := blocks.read(0, headerSize)
	if err != nil {
		return nil, err
	}
	header, err := DecodeHeader(encoded)
	if err != nil {
		return nil, err
	}
	root := Ref{Start: headerSize, End: headerSize + nodesSize, Signs: pattern.New(pattern.Number(header.Network).Units())}
	signsSize := int64(8 * len(root.Signs))
	if root.End+signsSize+trailerSize != blocks.size || leaves < 1 || leaves > nodesSize || depth >= leaves || depth > MaxDepth {
		return nil, damaged("its trailer does not fit its size")
	}
	signs, err := blocks.read(root.End, signsSize)
	if err != nil {
		return nil, err
	}
	for w := range root.Signs {
		root.Signs[w] = binary.LittleEndian.Uint64(signs[8*w:])
	}
	return &File{header, newNodes(header.Network, int(depth), blocks.window), root, leaves, int(depth), int(version), blocks}, nil
}

// ConfirmChecksums reads every block.
func (f *File) ConfirmChecksums(ctx context.Context) error {
	for offset := int64(0); offset < f.blocks.size; offset += blockSize {
		if _, _, err := f.blocks.window(offset); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}
