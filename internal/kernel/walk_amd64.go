//go:build !purego

package kernel

import "unsafe"

// stepAVX2 returns how many points still move.
//
//go:noescape
func stepAVX2(w *Walk) int

// Prefetch starts to load some values into the cache.
func Prefetch[T any](values []T) {
	prefetch(unsafe.Pointer(unsafe.SliceData(values)), uintptr(len(values))*unsafe.Sizeof(values[0]))
}

//go:noescape
func prefetch(start unsafe.Pointer, bytes uintptr)
