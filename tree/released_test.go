package tree_test

import (
	"bytes"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/tree"
)

// A file of each released format version stays in testdata, and is never made again.
func TestReleasedFilesOpenWhole(t *testing.T) {
	for name, want := range map[string]struct {
		leaves int64
		final  network.Final
		input  string
		points [][]string
	}{
		"v1-formulas.eqt": {44, network.Tanh, "position", [][]string{{"-0.5", "0.03"}, {"0.5", "-0.01"}, {"-1.1", "0"}}},
		"v1-actions.eqt":  {22, network.Argmax, "voltage", [][]string{{"1", "0.5", "0", "1"}, {"1.08", "0", "3", "0"}, {"0.95", "0.7", "-1", "1"}}},
	} {
		opened, err := tree.Open(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
		root, err := opened.Root()
		if err != nil {
			t.Fatal(err)
		}
		if leaves, err := root.Leaves(t.Context()); err != nil || leaves != want.leaves || opened.Network().Final != want.final || opened.Spec().Variables[0].Name != want.input {
			t.Errorf("%s has %d leaves (%v), ends in %s, and says\n%s", name, leaves, err, opened.Network().Final, opened.Spec().Text)
		}
		p := problem{&network.Model{Network: opened.Network(), Assumed: opened.Assumed()}, opened.Spec()}
		for _, point := range want.points {
			x := make([]*big.Rat, len(point))
			for i, text := range point {
				x[i], _ = exact.ParseDecimal(text)
			}
			p.requireSameAnswer(t, root, x)
		}
		// While the format stands, this shows that every CPU writes the same bytes.
		saved, _ := os.ReadFile(filepath.Join("testdata", name))
		if rebuilt, _ := p.file(t, tree.BuildOptions{}); !bytes.Equal(rebuilt, saved) {
			t.Errorf("building %s again gives other bytes", name)
		}
	}
}

func TestReleasedSimplifiedFileOpensWhole(t *testing.T) {
	saved, _ := os.ReadFile(filepath.Join("testdata", "v2-simplified.eqt"))
	opened, err := tree.FromBytes(saved)
	if err != nil {
		t.Fatal(err)
	}
	s, x := opened.Simplified(), []float64{-0.5, 0.01}
	if s.Fidelity != (tree.Fidelity{Bound: 0.21, Seen: s.Seen, Visits: 1500}) || opened.Leaves() != 3 || s.Source.Curved == nil || opened.Spec().Variables[0].Name != "position" {
		t.Errorf("got %+v", s)
	}
	answer, err := opened.Evaluator(nil).At(t.Context(), x)
	if err != nil {
		t.Fatal(err)
	}
	if own, source := answer.Outputs[0], math.Tanh(s.Source.Raw(x)[0]); math.Abs(own-math.Tanh(0.307)) > 1e-15 || math.Abs(own-source) > s.Bound {
		t.Errorf("the tree gives %v, and its network %v", own, source)
	}
	var again bytes.Buffer
	if file, err := treefile.ReadSimplified(bytes.NewReader(saved), int64(len(saved))); err != nil || file.Write(&again) != nil || !bytes.Equal(again.Bytes(), saved) {
		t.Errorf("writing it again gives other bytes (%v)", err)
	}
}
