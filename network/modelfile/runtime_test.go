package modelfile

import (
	"bytes"
	"encoding/json"
	"flag"
	"path/filepath"
	"testing"

	"eqtree/internal/expr"
	"eqtree/network"
	"eqtree/network/internal/onnx"
)

var runtimeCases = flag.String("cases", "testdata/*.jsonl.gz", "files of ONNX graphs, as the scripts in testdata write them")

// A runtimeCase is a graph with onnxruntime's answers.
type runtimeCase struct {
	Name   string
	Model  []byte
	Points [][]float64
}

func loadRuntimeCases(t testing.TB) (cases []runtimeCase) {
	paths, err := filepath.Glob(*runtimeCases)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", *runtimeCases, err)
	}
	for _, path := range paths {
		data, err := load(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var c runtimeCase
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func TestAgainstRuntime(t *testing.T) {
	for _, c := range loadRuntimeCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			model, err := decode(t.Context(), "model", c.Model, network.ReadOptions{})
			if err != nil {
				t.Fatal(err)
			}
			for _, row := range c.Points {
				comparePoint(t, model.Network, row)
			}
		})
	}
}

func FuzzONNX(f *testing.F) {
	for _, c := range loadRuntimeCases(f) {
		f.Add(c.Model)
	}
	path := filepath.Join(f.TempDir(), "model.onnx")
	f.Fuzz(func(t *testing.T, data []byte) {
		if model, err := onnx.Read(t.Context(), data, path, network.ReadOptions{}); err == nil {
			if err := expr.Validate(model.Network); err != nil {
				t.Error(err)
			}
		}
	})
}
