// Package limit holds the bounds on what a model file may ask of us. Each is far
// above any network whose tree can be built, and keeps a damaged or hostile
// file from taking the machine's memory.
package limit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	// FileSize is in bytes. Checkpoints carry optimisers and critics too.
	FileSize = 1 << 30
	// Unzipped is the bytes in one gzip stream.
	Unzipped = 512 << 20
	// Decompressed is the bytes in one member of an archive.
	Decompressed = 256 << 20
	// TensorSize is the numbers in one stored tensor.
	TensorSize = 1 << 25
	// Rank is the dimensions of one tensor.
	Rank = 32
	// Width is the numbers in one tensor that depends on the input.
	Width = 1 << 18
	// Depth is how deep the containers in a file may nest.
	Depth = 64
)

// ReadFile returns the content of a file or pipe of at most FileSize bytes.
func ReadFile(ctx context.Context, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, errors.New("this is a folder; name the model file inside it")
	}
	tooLarge := fmt.Errorf("the file is larger than the limit of %d MiB; save the policy network alone", FileSize>>20)
	if info.Size() > FileSize {
		return nil, tooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(Reader(ctx, file), FileSize+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > FileSize {
		return nil, tooLarge
	}
	return buffer.Bytes(), nil
}

// ReadAll drains a decompressor, up to most bytes. It reserves room for the expected
// size, but touches only the memory for what arrives.
func ReadAll(ctx context.Context, r io.Reader, expected, most int) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, min(expected, most)+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(Reader(ctx, r), int64(most)+1))
	if buffer.Len() > most {
		return nil, fmt.Errorf("it unpacks to more than the limit of %d MiB; save the policy network alone", most>>20)
	}
	return buffer.Bytes(), err
}

// Reader returns a reader that fails once the context has ended.
func Reader(ctx context.Context, r io.Reader) io.Reader { return watched{ctx, r} }

type watched struct {
	ctx    context.Context
	source io.Reader
}

func (w watched) Read(p []byte) (int, error) {
	const longestRead = 1 << 20
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.source.Read(p[:min(len(p), longestRead)])
}
