package modelfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/network/internal/limit"
)

// doubling is (x, 2x) on all of the line.
const doubling = "1,1,2,2,\n1,2,\n0,\n-inf,\ninf,\n0,0,\n1,1,\n1,\n2,\n0,\n0,\n"

func readContent(t *testing.T, name, content string, options network.ReadOptions) (*network.Model, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, options)
}

func gzipped(t *testing.T, content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, content); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return packed.String()
}

func TestContentOutranksEnding(t *testing.T) {
	graph := string(loadRuntimeCases(t)[0].Model)
	for _, c := range [][3]string{
		{"model.onnx", doubling, ".nnet"}, {"model.inv", gzipped(t, doubling), ".nnet"},
		{"model.nnet", graph, "ONNX"}, {"model", gzipped(t, graph), "ONNX"},
	} {
		model, err := readContent(t, c[0], c[1], network.ReadOptions{})
		if err != nil || model.Format != c[2] || filepath.Base(model.Files[0]) != c[0] {
			t.Errorf("%s: got %+v, %v", c[0], model, err)
		}
	}
}

func TestStrangersAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"a.onnx", "", "empty"},
		{"a.pt", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{"a.onnx", treefile.Magic, "is a tree"},
		{"a", "\x89HDF\r\n\x1a\n", `format="onnx"`},
		{"a.zip", "PK\x03\x04 config.json model.weights.h5", `format="onnx"`},
		{"a.txt", "# limits\ninput x in [0, 1]\n", "invariant file"},
		{"a.txt", "; property\n(declare-const X_0 Real)\n", "VNN-LIB"},
		{"a.onnx", "\n<!DOCTYPE html>", "web page"},
		{"a.onnx.gz", gzipped(t, doubling)[:30], "truncated"},
		{"a.onnx", "\x00\x01", "damaged"},
		{"a.nnet", "1,2\n", "line 1"},
		{"a.csv", "x,y\n1,2\n", "not a model file"},
	} {
		_, err := readContent(t, c[0], c[1], network.ReadOptions{})
		requireRefusal(t, err, c[0]+": ", c[2])
	}
	_, err := Read(t.TempDir(), network.ReadOptions{})
	requireRefusal(t, err, "folder")
}

func TestOversizedFileIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "hollow.onnx"))
	if err != nil || file.Truncate(limit.FileSize+1) != nil || file.Close() != nil {
		t.Skip("skipped: cannot make a large empty file")
	}
	_, err = Read(file.Name(), network.ReadOptions{})
	requireRefusal(t, err, "limit of 1024 MiB")
}

func TestFlagsFollowTheNetwork(t *testing.T) {
	for _, c := range []struct {
		options network.ReadOptions
		x       float64
		want    []float64
	}{
		{network.ReadOptions{Scale: []float64{3}}, 1, []float64{3, 6}},
		{network.ReadOptions{Offset: []float64{1, -1}}, 1, []float64{2, 1}},
		{network.ReadOptions{Final: "clip:-1:1.5", Scale: []float64{2, -2}, Offset: []float64{1}}, 1, []float64{3, -2}},
		{network.ReadOptions{Final: "clip:-3:inf"}, -2, []float64{-2, -3}},
		{network.ReadOptions{Final: "sigmoid", Scale: []float64{4}, Offset: []float64{1, 2}}, 0, []float64{3, 4}},
	} {
		model, err := readContent(t, "a", doubling, c.options)
		if err != nil {
			t.Fatal(err)
		}
		got := model.Network.Raw([]float64{c.x})
		if model.Network.Finish(got); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, want %v", c.options, got, c.want)
		}
	}
}

func TestClipNeverPassesItsDecimalLimits(t *testing.T) {
	model, err := readContent(t, "a", doubling, network.ReadOptions{Final: "clip:-0.1:0.1"})
	if err != nil {
		t.Fatal(err)
	}
	for _, x := range []int64{-1e18, -1, 1, 1e18} {
		for _, y := range model.Network.RawExact([]*big.Rat{big.NewRat(x, 3)}) {
			if gap := y.Sub(big.NewRat(1, 10), y.Abs(y)); gap.Sign() < 0 || gap.Cmp(big.NewRat(2, 1e17)) > 0 {
				t.Errorf("at %d/3 the output is %s inside its limit", x, gap.FloatString(20))
			}
		}
	}
}

func TestFlagsThatDoNotApply(t *testing.T) {
	for want, options := range map[string]network.ReadOptions{
		"--activation is for":     {Activation: "relu"},
		"--prefix is for":         {Prefix: "actor"},
		"--layers is for":         {Layers: []string{"fc"}},
		`"gelu" is unknown`:       {Final: "gelu"},
		"the lower first":         {Final: "clip:1:-1"},
		"needs two numbers":       {Final: "clip:1"},
		"3 numbers for 2 outputs": {Scale: []float64{1, 2, 3}},
		"which is an index":       {Final: "argmax", Offset: []float64{1}},
	} {
		_, err := readContent(t, "a", doubling, options)
		requireRefusal(t, err, want)
	}
}

func TestFlagsAfterTheFilesOwnFinalStep(t *testing.T) {
	for _, c := range []struct {
		scale   []float64
		options network.ReadOptions
		want    network.Final
		refusal string
	}{
		{nil, network.ReadOptions{Final: "tanh"}, network.Tanh, ""},
		{[]float64{1, 1}, network.ReadOptions{Scale: []float64{2}}, network.Tanh, ""},
		{[]float64{2, 2}, network.ReadOptions{Final: "argmax"}, network.Argmax, ""},
		{[]float64{2, 3}, network.ReadOptions{Final: "argmax"}, "", "already ends in tanh"},
		{[]float64{-2, -2}, network.ReadOptions{Final: "argmax"}, "", "already ends in tanh"},
		{[]float64{2, 2}, network.ReadOptions{Scale: []float64{2}}, "", "twice"},
		{nil, network.ReadOptions{Final: "sigmoid"}, "", "already ends in tanh"},
		{nil, network.ReadOptions{Final: "clip:0:1"}, "", "already ends in tanh"},
	} {
		model, err := readContent(t, "a", doubling, network.ReadOptions{Final: "tanh", Scale: c.scale})
		if err != nil {
			t.Fatal(err)
		}
		if err = finish(model, c.options); c.refusal != "" {
			requireRefusal(t, err, c.refusal)
		} else if err != nil || model.Network.Final != c.want || model.Network.Validate() != nil {
			t.Errorf("%+v: got %+v, %v", c, model.Network, err)
		}
	}
}
