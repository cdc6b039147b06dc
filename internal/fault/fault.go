// Package fault marks the errors that mean "no answer" (exit 3), as opposed to
// bad input (exit 2), which is what every other error means.
package fault

import (
	"context"
	"errors"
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
