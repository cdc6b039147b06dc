package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"eqtree/internal/fault"
)

// A feed reads a stream in large pieces, and gives up a read that blocks when
// its context ends.
type feed struct {
	ctx        context.Context
	from       io.Reader
	beforeWait func() error // called when all that has arrived has been passed on

	buffer, unread []byte
	read           int64
	err            error
}

func (f *feed) Read(data []byte) (int, error) {
	if len(f.unread) == 0 && f.err == nil {
		if f.err = f.beforeWait(); f.err == nil {
			f.fill()
		}
	}
	if len(f.unread) == 0 {
		return 0, f.err
	}
	n := copy(data, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

func (f *feed) fill() {
	if f.buffer == nil {
		f.buffer = make([]byte, 1<<17)
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = f.from.Read(f.buffer)
		done <- err
	}()
	select {
	case <-f.ctx.Done():
		f.err = f.ctx.Err()
	case f.err = <-done:
		f.unread, f.read = f.buffer[:n], f.read+int64(n)
		if f.err != nil && !errors.Is(f.err, io.EOF) {
			f.err = fault.NoAnswer(fmt.Errorf("cannot read the points: %w", f.err))
		}
	}
}

// explain returns what stopped the feed in place of its reader's complaint about that.
func (f *feed) explain(err error) error {
	if f.err != nil && !errors.Is(f.err, io.EOF) {
		return f.err
	}
	return err
}
