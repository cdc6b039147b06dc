package atomicfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"eqtree/internal/fault"
)

// ErrBusy means that another writer holds a lock.
var ErrBusy = errors.New("another eqtree is writing it; wait for that one to end, or name another output")

// Lock makes the caller the one writer of path, and of any working file that is named
// after it. It never waits. The lock is the operating system's, on a hidden file
// beside path, so it ends with the process however that ends. The error is
// errors.ErrUnsupported on a file system without locks.
func Lock(path string) (unlock func(), err error) {
	unlockName, err := lockName(path)
	if info, noFile := os.Lstat(path); err != nil || noFile != nil || info.Mode()&os.ModeSymlink == 0 {
		return unlockName, err
	}
	// Working files are named after a link, and Write replaces what it leads to.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return unlockName, nil
	}
	unlockTarget, err := lockName(target)
	if err != nil {
		unlockName()
		return nil, err
	}
	return func() { unlockTarget(); unlockName() }, nil
}

func lockName(path string) (unlock func(), err error) {
	const longest = 240 // bytes, so that any name that a file system takes has a lock
	folder, base := filepath.Split(path)
	name := folder + "." + strings.ToValidUTF8(base[:min(len(base), longest)], "") + ".lock"
	// NFS locks only a file that is open for writing.
	lock := flock.New(name, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	for {
		if locked, err := lock.TryLock(); errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK) {
			os.Remove(name)
			return nil, errors.ErrUnsupported
		} else if err != nil {
			return nil, fault.Unwritable(path, err)
		} else if !locked {
			return nil, fmt.Errorf("%s: %w", path, ErrBusy)
		}
		// The writer before may have removed the file between our opening and locking it.
		held, err := lock.Stat()
		if err != nil {
			lock.Close()
			return nil, fault.Unwritable(path, err)
		}
		if named, err := os.Stat(name); err == nil && os.SameFile(held, named) {
			break
		}
		lock.Close()
	}
	return func() {
		err := os.Remove(name)
		if lock.Close(); err != nil {
			os.Remove(name) // Windows removes a file only when nobody has it open
		}
	}, nil
}
