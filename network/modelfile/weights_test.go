package modelfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

// A weightsCase is a file with the points that its framework computed, or with
// words that its refusal must have.
type weightsCase struct {
	Name, Points string
	Args, Refuse []string
	Says         []string // in what the model understood, assumed or left unused; after a "!", not in it
}

func loadWeightsCases(t testing.TB, folder string) []weightsCase {
	text, err := os.ReadFile(filepath.Join(folder, "cases.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []weightsCase
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(cases, func(c weightsCase) bool { return ending(c.Args[0]) == ".onnx" || ending(c.Args[0]) == ".nnet" })
}

func (c weightsCase) options(folder string) network.ReadOptions {
	var options network.ReadOptions
	number := func(text string) []float64 {
		v, _ := strconv.ParseFloat(text, 64)
		return []float64{v}
	}
	for pair := range slices.Chunk(c.Args[1:], 2) {
		switch value := pair[1]; pair[0] {
		case "--final":
			options.Final = value
		case "--activation":
			options.Activation = value
		case "--hidden-norm":
			options.HiddenNorm = value
		case "--prefix":
			options.Prefix = value
		case "--layers":
			options.Layers = strings.Split(value, ",")
		case "--normalize":
			options.Normalize = filepath.Join(folder, value)
		case "--scale":
			options.Scale = number(value)
		case "--offset":
			options.Offset = number(value)
		case "--input-mean":
			options.InputMean = value
		case "--input-std":
			options.InputStd = value
		case "--input-clip":
			options.InputClip = number(value)[0]
		case "--ignore":
			options.Ignore = strings.Split(value, ",")
		case "--outputs":
			options.Outputs = strings.Split(value, ",")
		}
	}
	return options
}

func runWeightsCases(t *testing.T, folder string) {
	for _, c := range loadWeightsCases(t, folder) {
		t.Run(c.Name, func(t *testing.T) {
			path := filepath.Join(folder, c.Args[0])
			model, err := Read(path, c.options(folder))
			if c.Points == "" {
				if err == nil {
					err = model.Network.Validate() // a curved network opens, and has no tree
				}
				t.Log(err)
				requireRefusal(t, err, c.Refuse...)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			comparePoints(t, model.Network, filepath.Join(folder, c.Points))
			said := strings.Join(slices.Concat([]string{model.Format}, model.Understood, model.Assumed, model.Unused), "\n")
			t.Log(said)
			for _, words := range c.Says {
				if words, isDenied := strings.CutPrefix(words, "!"); strings.Contains(said, words) == isDenied {
					t.Errorf("whether the model says %q should be %v", words, !isDenied)
				}
			}
		})
	}
}

func TestSharedWeightFormats(t *testing.T) { runWeightsCases(t, testkit.Shared(t, "formats")) }

func TestPublishedAgents(t *testing.T) { runWeightsCases(t, testkit.Shared(t, "zoo")) }

func BenchmarkReadStateDict(b *testing.B) {
	path := testkit.Shared(b, "workloads", "car.pt")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(path, network.ReadOptions{}); err != nil {
			b.Fatal(err)
		}
	}
}

// The scripts in testdata make these fixtures with the real libraries.
func TestWeightFiles(t *testing.T) { runWeightsCases(t, "testdata/weights") }

func TestCheckpoints(t *testing.T) { runWeightsCases(t, "testdata/checkpoints") }

func TestAgents(t *testing.T) { runWeightsCases(t, "testdata/agents") }

func TestOldAgents(t *testing.T) { runWeightsCases(t, "testdata/old_agents") }
