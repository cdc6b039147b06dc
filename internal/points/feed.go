package points

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"eqtree/internal/fault"
	"eqtree/internal/stream"
	"eqtree/invariants"
)

// A Feed reads a file of points in large pieces, and gives up a read that blocks
// when its context ends.
type Feed struct {
	Name string // for messages
	// BeforeWait, if set, is called when all that has arrived has been passed on.
	BeforeWait func() error
	// Naming lets a header that does not name the inputs stand for them in order.
	Naming bool
	// TextsOnly spares the work for the rows' Values, which then mean nothing.
	TextsOnly bool
	// Headings are those of the inputs' columns, once a header has been read.
	Headings []string

	ctx            context.Context
	from           io.Reader
	file           *os.File // nil for stdin
	buffer, unread []byte
	read, size     int64
	err            error
}

// Open opens the file at path, or stdin for "-".
func Open(ctx context.Context, path string, stdin io.Reader) (*Feed, error) {
	f := &Feed{Name: "stdin", ctx: ctx, from: stdin, buffer: make([]byte, 1<<19)}
	if path != "-" {
		file, err := stream.Call(ctx, func() (*os.File, error) { return os.Open(path) }) // a pipe waits for its writer
		if fault.IsNoAnswer(err) {
			return nil, err
		} else if err != nil {
			return nil, fault.Unreadable(path, err)
		}
		f.Name, f.from, f.file = path, file, file
	}
	f.size = stream.Size(f.from)
	return f, nil
}

// Close closes the file, and leaves stdin open.
func (f *Feed) Close() {
	if f.file != nil {
		f.file.Close()
	}
}

// IsFile reports whether all points are there already, as they are not in a pipe.
func (f *Feed) IsFile() bool { return f.size >= 0 }

// Fraction returns how much of the file has been read, or a negative number for a pipe.
func (f *Feed) Fraction() float64 { return float64(f.read) / float64(f.size) }

// Each passes on every row, which is valid during that call only.
func (f *Feed) Each(inputs []invariants.Variable, warn func(string), take func(*Row)) error {
	reader, err := newReader(f.Name, f, inputs, f.Naming)
	if err != nil {
		return f.explain(err)
	}
	f.Headings, reader.textsOnly = reader.headings(), f.TextsOnly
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

func (f *Feed) Read(data []byte) (int, error) {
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

func (f *Feed) fill() error {
	if f.BeforeWait != nil {
		if err := f.BeforeWait(); err != nil {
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
func (f *Feed) explain(err error) error {
	if f.err != nil && !errors.Is(f.err, io.EOF) {
		return f.err
	}
	return err
}
