// Package fault marks the errors that mean "no answer" (exit 3), as opposed to
// bad input (exit 2), which is what every other error means.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

type noAnswer struct{ error }

func (e noAnswer) Unwrap() error { return e.error }

// NoAnswer marks err as a limit or an I/O failure. It keeps nil.
func NoAnswer(err error) error {
	if err == nil {
		return nil
	}
	return noAnswer{err}
}

// IsNoAnswer reports whether err is so marked, a time-out or an interrupt.
func IsNoAnswer(err error) bool {
	return errors.As(err, &noAnswer{}) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// WithoutPath returns the cause of a file error, for a message that names the file itself.
func WithoutPath(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// Unreadable is the bad input of a file that cannot be opened or read.
func Unreadable(path string, err error) error {
	return fmt.Errorf("cannot read %s: %w; check the path", path, WithoutPath(err))
}

// Unwritable is the failure to write the file that the user knows by this path. It keeps nil.
func Unwritable(path string, err error) error {
	if err == nil {
		return nil
	}
	return NoAnswer(fmt.Errorf("cannot write %s: %w", path, WithoutPath(err)))
}
