package stream

import (
	"fmt"
	"io"
	"os"

	"eqtree/internal/fault"
)

// Start returns the first bytes of a file, and none for a pipe, which would lose them.
func Start(path string) ([]byte, error) {
	const enough = 1 << 14 // to get past a long opening comment
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fault.Unreadable(path, err)
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	case !info.Mode().IsRegular():
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Unreadable(path, err)
	}
	defer file.Close()
	start := make([]byte, min(info.Size(), enough))
	if _, err := io.ReadFull(file, start); err != nil {
		return nil, fault.Unreadable(path, err)
	}
	return start, nil
}

// IsRegular reports whether path names an ordinary file, which can be read twice.
func IsRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
