package modelfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"eqtree/network"
)

// A countdown is a context that ends after it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestReadingStopsWhereverTheContextEnds(t *testing.T) {
	paths := []string{"testdata/weights/zip.pt", "testdata/weights/ring.pt", "testdata/weights/rows.npz", "testdata/agents/ppo_linear.zip"}
	for name, content := range map[string]string{"a.nnet": doubling, "a.onnx.gz": gzipped(t, string(loadRuntimeCases(t)[0].Model))} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	for _, path := range paths {
		const plenty, toLoad = 1 << 30, 2
		whole := &countdown{t.Context(), plenty}
		if _, err := ReadContext(whole, path, network.ReadOptions{}); err != nil {
			t.Fatal(err)
		}
		looks := plenty - whole.left
		if looks <= toLoad {
			t.Errorf("%s: the context was asked only %d times", path, looks)
		}
		for left := 0; left < looks; left += 1 + looks/50 {
			if _, err := ReadContext(&countdown{t.Context(), left}, path, network.ReadOptions{}); !errors.Is(err, context.DeadlineExceeded) {
				t.Fatalf("%s, after %d of %d looks: %v", path, left, looks, err)
			}
		}
	}
}
