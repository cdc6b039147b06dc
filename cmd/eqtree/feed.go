package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"eqtree/internal/fault"
	"eqtree/internal/points"
	"eqtree/internal/stream"
	"eqtree/invariants"
)

// A feed reads a file of points in large pieces, and gives up a read that blocks
// when its context ends.
type feed struct {
	ctx  context.Context
	name string
	from io.Reader
	// beforeWait, if set, is called when all that has arrived has been passed on.
	beforeWait func() error

	buffer, unread []byte
	read           int64
	err            error
}

// openPoints opens a file, or stdin for "-", until the command is over.
func (in *invocation) openPoints(path string) (*feed, error) {
	f := &feed{ctx: in.ctx, name: "stdin", from: in.stdin, buffer: make([]byte, 1<<17)}
	if path == "-" {
		return f, nil
	}
	file, err := stream.Call(in.ctx, func() (*os.File, error) { return os.Open(path) }) // a pipe waits for its writer
	if fault.IsNoAnswer(err) {
		return nil, err
	} else if err != nil {
		return nil, fault.Unreadable(path, err)
	}
	in.onClose(func() { file.Close() })
	in.noteInput(path, nil)
	f.name, f.from = path, file
	return f, nil
}

// each passes on every row, which is valid during that call only.
func (f *feed) each(inputs []invariants.Variable, warn func(string), take func(*points.Row)) error {
	reader, err := points.NewReader(f.name, f, inputs)
	if err != nil {
		return f.explain(err)
	}
	for _, note := range reader.Notes() {
		warn(note)
	}
	for {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return f.explain(err)
		}
		take(row)
	}
}

func (f *feed) Read(data []byte) (int, error) {
	if len(f.unread) == 0 && f.err == nil {
		f.err = f.fill()
	}
	if len(f.unread) == 0 {
		return 0, f.err
	}
	n := copy(data, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

func (f *feed) fill() error {
	if f.beforeWait != nil {
		if err := f.beforeWait(); err != nil {
			return err
		}
	}
	n, err := stream.Read(f.ctx, f.from, f.buffer)
	f.unread, f.read = f.buffer[:n], f.read+int64(n)
	if err != nil && !errors.Is(err, io.EOF) && !fault.IsNoAnswer(err) {
		return fault.NoAnswer(fmt.Errorf("cannot read the points: %w", err))
	}
	return err
}

// explain returns what stopped the feed in place of its reader's complaint about that.
func (f *feed) explain(err error) error {
	if f.err != nil && !errors.Is(f.err, io.EOF) {
		return f.err
	}
	return err
}
