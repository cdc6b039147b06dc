// Package atomicfile writes files that appear whole or not at all, and keeps a
// second writer away from them.
package atomicfile

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"eqtree/internal/fault"
	"eqtree/internal/stream"
)

// Write puts what fill writes at path. If anything fails, an older file of that
// name stays untouched. A symbolic link is followed. The context matters only to a
// path that is written [InPlace], whose reader may stall.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	if err := CheckTarget(path); err != nil {
		return err
	}
	if InPlace(path) {
		return writeInPlace(ctx, path, fill)
	}
	old, _ := os.Stat(path)
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	temporary := filepath.Join(filepath.Dir(target), fmt.Sprintf(".eqtree-%016x.tmp", rand.Uint64()))
	err := writeNew(path, temporary, fill)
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

// InPlace reports whether path is a device, a pipe or an open descriptor such as
// /dev/stdout. It must then be written as it is, even where it leads to a file.
func InPlace(path string) bool {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return true
	}
	_, number := descriptorOf(path)
	return number != ""
}

// descriptorOf follows links until they lead into a folder of open descriptors.
// It returns that folder and the name in it, or nothing.
func descriptorOf(path string) (folder, number string) {
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
		if ofProcess, _ := filepath.Match("/proc/*/fd", folder); ofProcess || folder == "/dev/fd" {
			return folder, filepath.Base(path)
		}
		var err error
		if path, err = os.Readlink(path); err != nil {
			break
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
	}
	return "", ""
}

func writeInPlace(ctx context.Context, path string, fill func(io.Writer) error) error {
	file, err := stream.CallLast(ctx, func() (*os.File, error) { return openInPlace(path) }) // a pipe waits for its reader
	if err != nil {
		return fault.Unwritable(path, err)
	}
	defer file.Close()
	if err := buffered(path, stream.NewWriter(ctx, file), fill); err != nil {
		return err
	}
	return fault.Unwritable(path, file.Close())
}

func writeNew(path, name string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fault.Unwritable(path, err)
	}
	defer file.Close()
	if err := buffered(path, file, fill); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return fault.Unwritable(path, err)
	}
	return fault.Unwritable(path, file.Close())
}

func buffered(path string, out io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(out, 1<<16)
	err := fill(buffer)
	if flushErr := buffer.Flush(); flushErr != nil { // also repeats any earlier write error
		return fault.Unwritable(path, flushErr)
	}
	return err
}
