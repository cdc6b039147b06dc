package kernel

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// UseLargePages asks for them where the values have not been touched yet. They spare most of the
// cost of random access to a large array.
func UseLargePages[T any](values []T) {
	var value T
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(value))
	if skipped := int(-uintptr(unsafe.Pointer(unsafe.SliceData(data))) % uintptr(os.Getpagesize())); skipped < len(data) {
		_ = unix.Madvise(data[skipped:], unix.MADV_HUGEPAGE) // it is only a hint
	}
}
