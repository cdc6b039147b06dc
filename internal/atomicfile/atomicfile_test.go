package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestFileAppearsWholeOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	broken := errors.New("broken")
	for _, c := range []struct {
		text, want string
		err        error
	}{{"first", "first", nil}, {"half", "first", broken}, {"second", "second", nil}} {
		err := Write(t.Context(), path, func(w io.Writer) error {
			_, err := io.WriteString(w, c.text)
			return errors.Join(err, c.err)
		})
		data, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(filepath.Dir(path)); !errors.Is(err, c.err) || string(data) != c.want || len(files) != 1 {
			t.Errorf("after writing %q: error %v, content %q, files %v", c.text, err, data, files)
		}
	}
}

func TestTargetMustNameAFileInAFolder(t *testing.T) {
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent", "out")} {
		if CheckTarget(path) == nil {
			t.Errorf("%s was accepted", path)
		}
	}
}
