package treefile

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
)

const (
	blockSize    = 1 << 16
	checksumSize = 4
	// cachedBlocks bounds a reader's memory at 64 MiB.
	cachedBlocks = 1024
)

// checksum covers the block's index too, so that blocks cannot change places.
func checksum(index int64, block []byte) uint32 {
	return crc32.Update(uint32(index), crc32.IEEETable, block)
}

// blockWriter cuts a payload into checksummed blocks. Only the last is short.
type blockWriter struct {
	out   io.Writer
	block []byte
	index int64
}

func (w *blockWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), blockSize-len(w.block))
		w.block, rest = append(w.block, rest[:n]...), rest[n:]
		if len(w.block) == blockSize {
			if err := w.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

func (w *blockWriter) flush() error {
	if len(w.block) == 0 {
		return nil
	}
	w.block = binary.LittleEndian.AppendUint32(w.block, checksum(w.index, w.block))
	_, err := w.out.Write(w.block)
	w.block = w.block[:0]
	w.index++
	return err
}

// blockReader gives random access to a payload, and confirms each block that it
// reads. It is safe for concurrent use.
type blockReader struct {
	in    io.ReaderAt
	size  int64 // of the payload
	mutex sync.Mutex
	cache [cachedBlocks]struct {
		index int64
		data  []byte
	}
}

func newBlockReader(in io.ReaderAt, storedSize int64) *blockReader {
	blocks := (storedSize + blockSize + checksumSize - 1) / (blockSize + checksumSize)
	return &blockReader{in: in, size: storedSize - blocks*checksumSize}
}

// window returns the block that holds the payload offset, and where it starts.
func (r *blockReader) window(offset int64) ([]byte, int64, error) {
	index := offset / blockSize
	start := index * blockSize
	r.mutex.Lock()
	defer r.mutex.Unlock()
	slot := &r.cache[index%cachedBlocks]
	if slot.data == nil || slot.index != index {
		size := min(blockSize, r.size-start)
		stored := make([]byte, size+checksumSize)
		if n, err := r.in.ReadAt(stored, index*(blockSize+checksumSize)); n < len(stored) {
			return nil, 0, fmt.Errorf("cannot read block %d: %w", index, err)
		}
		if checksum(index, stored[:size]) != binary.LittleEndian.Uint32(stored[size:]) {
			return nil, 0, damaged("block %d fails its checksum", index)
		}
		slot.index, slot.data = index, stored[:size]
	}
	return slot.data, start, nil
}

// read returns size bytes of the payload.
func (r *blockReader) read(offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > r.size-offset {
		return nil, damaged("it ends too early")
	}
	data := make([]byte, 0, size)
	for end := offset + size; offset < end; offset = end - size + int64(len(data)) {
		block, start, err := r.window(offset)
		if err != nil {
			return nil, err
		}
		data = append(data, block[offset-start:min(int64(len(block)), end-start)]...)
	}
	return data, nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the tree file is damaged or cut short (%s); copy or build it again", fmt.Sprintf(format, args...))
}
