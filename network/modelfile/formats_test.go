package modelfile

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

// TestGraphFormats compares the files that record their graph with the answers
// of the frameworks that wrote them.
func TestGraphFormats(t *testing.T) {
	folder := testkit.Shared(t, "formats")
	text, err := os.ReadFile(filepath.Join(folder, "cases.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name, Points string
		Args, Refuse []string
	}
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if kind := ending(c.Args[0]); kind != ".onnx" && kind != ".nnet" {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			model, err := Read(filepath.Join(folder, c.Args[0]), network.ReadOptions{})
			if c.Points == "" {
				if err == nil {
					err = model.Network.Validate() // a curved network opens, and has no tree
				}
				requireRefusal(t, err, c.Refuse...)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			comparePoints(t, model.Network, filepath.Join(folder, c.Points))
		})
	}
}

func requireRefusal(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q is not in the error: %v", word, err)
		}
	}
}

// comparePoints checks a CSV file of inputs followed by outputs or an action.
func comparePoints(t *testing.T, net *network.Network, path string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil || len(records) < 2 {
		t.Fatalf("%d records, %v", len(records), err)
	}
	for _, record := range records[1:] {
		row := make([]float64, len(record))
		for i, cell := range record {
			if row[i], err = strconv.ParseFloat(cell, 64); err != nil {
				t.Fatal(err)
			}
		}
		comparePoint(t, net, row)
	}
}

// comparePoint checks inputs followed by outputs or an action.
func comparePoint(t *testing.T, net *network.Network, row []float64) {
	t.Helper()
	x, want := row[:net.Inputs()], row[net.Inputs():]
	got := net.Raw(x)
	if net.Finish(got); net.Final == network.Argmax {
		got = []float64{float64(slices.Index(got, slices.Max(got)))}
	}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-4*(1+math.Abs(b)) }) {
		t.Fatalf("at %v got %v, want %v", x, got, want)
	}
}

func BenchmarkReadDenseONNX(b *testing.B) {
	path := testkit.Shared(b, "workloads", "ddpg-car.onnx")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(path, network.ReadOptions{}); err != nil {
			b.Fatal(err)
		}
	}
}
