// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"eqtree/internal/fault"
)

// Write puts what fill writes at path. If anything fails, an older file of that
// name stays untouched. A device or pipe, such as /dev/stdout, is written in
// place, and a symbolic link is followed.
func Write(path string, fill func(io.Writer) error) error {
	if err := CheckTarget(path); err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return writeTo(path, path, os.O_WRONLY, fill)
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	temporary := filepath.Join(filepath.Dir(target), fmt.Sprintf(".eqtree-%016x.tmp", rand.Uint64()))
	err = writeTo(path, temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fill)
	if err == nil && old != nil {
		err = fault.Unwritable(path, os.Chmod(temporary, old.Mode().Perm()))
	}
	if err == nil {
		err = fault.Unwritable(path, os.Rename(temporary, target))
	}
	if err != nil {
		os.Remove(temporary)
	}
	return err
}

// CheckTarget reports a path that cannot name a new file, so that a long run can
// refuse it before it starts.
func CheckTarget(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name a file to write", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s; create it first", path, filepath.Dir(path))
	}
	return nil
}

// CheckApart reports a path that names one of the files that were read.
func CheckApart(path string, inputs []string) error {
	if target, err := os.Stat(path); err == nil && target.Mode().IsRegular() {
		for _, name := range inputs {
			if input, err := os.Stat(name); err == nil && os.SameFile(input, target) {
				return fmt.Errorf("the output would overwrite the input %s; name another file", name)
			}
		}
	}
	return nil
}

func writeTo(path, name string, flags int, fill func(io.Writer) error) error {
	file, err := os.OpenFile(name, flags, 0o666)
	if err != nil {
		return fault.Unwritable(path, err)
	}
	defer file.Close()
	buffer := bufio.NewWriterSize(file, 1<<16)
	err = fill(buffer)
	if flushErr := buffer.Flush(); flushErr != nil { // also repeats any earlier write error
		return fault.Unwritable(path, flushErr)
	}
	if err != nil {
		return err
	}
	if flags&os.O_CREATE != 0 {
		if err := file.Sync(); err != nil {
			return fault.Unwritable(path, err)
		}
	}
	return fault.Unwritable(path, file.Close())
}
