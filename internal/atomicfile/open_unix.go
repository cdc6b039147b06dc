//go:build unix

package atomicfile

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// openInPlace shares the offset of one of our own descriptors, so that the output
// goes between what the shell writes there before and after.
func openInPlace(path string) (*os.File, error) {
	folder, name := descriptorOf(path)
	own, _ := filepath.EvalSymlinks("/dev/fd")
	number, err := strconv.Atoi(name)
	if err != nil || folder != own {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if number, err = unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, 0); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(number), path), nil
}
