//go:build !linux

package kernel

// UseLargePages does nothing here.
func UseLargePages[T any]([]T) {}
