// Command inference times a tree's generated code against its network's forward
// pass, on the same points and one core, and prints the ratios.
//
//	go run ./benchmarks/inference [--python PATH] MODEL [SPEC...]
//
// The generated C needs cc. ONNX Runtime needs an ONNX model, and a Python with
// numpy and onnxruntime. What cannot run is left out with a notice.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"eqtree/internal/display"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/network/modelfile"
	"eqtree/tree"
)

// A workload is a tree and the points on which everything is timed.
type workload struct {
	tree      *tree.Tree
	modelPath string
	points    []float64 // one after another
	seconds   float64   // for each contender
	python    string
	dir       string // for generated files
}

// A timing sums a contender's best time on each short stretch of the points, over
// many passes. That leaves out the moments when other programs took the core.
type timing struct {
	name        string
	nanoseconds float64 // per point
	// answers has the first output, or the action, at the first points.
	answers []float64
}

// checked is the number of points on which each contender is compared with eval.
const checked = 1024

func main() {
	w := &workload{}
	pflag.StringVar(&w.python, "python", "python3", "the Python that has numpy and onnxruntime")
	pflag.Float64Var(&w.seconds, "seconds", 1, "how long to time each contender")
	// With few points, the tables would stay in cache and the branches be learned.
	count := pflag.Int("points", 1<<18, "how many random points of the domain's box to use")
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := w.run(ctx, pflag.Args(), max(*count/checked, 1)*checked)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "inference:", err)
		os.Exit(2)
	}
}

func (w *workload) run(ctx context.Context, args []string, count int) (err error) {
	if len(args) == 0 {
		return errors.New("usage: go run ./benchmarks/inference [--python PATH] MODEL [SPEC...]")
	}
	w.modelPath = args[0]
	if w.tree, err = buildTree(ctx, args[0], args[1:]); err != nil {
		return err
	}
	if w.points, err = drawPoints(w.tree.Spec(), count); err != nil {
		return err
	}
	if w.dir, err = os.MkdirTemp("", "eqtree-inference"); err != nil {
		return err
	}
	defer os.RemoveAll(w.dir)
	runtime.GOMAXPROCS(1)
	trees, networks, err := w.timePrograms(ctx)
	if err != nil {
		return err
	}
	networks = append(w.timeForwardPasses(ctx), networks...)
	if err := w.confirm(ctx, slices.Concat(trees, networks)); err != nil {
		return err
	}
	fmt.Printf("%s: %s, depth %d; %s, one core\n\n", w.modelPath,
		display.Count(w.tree.Leaves(), "leaf", "leaves"), w.tree.Depth(), display.Count(count, "point", "points"))
	return report(trees, networks)
}

func buildTree(ctx context.Context, modelPath string, specPaths []string) (*tree.Tree, error) {
	model, err := modelfile.Read(modelPath, network.ReadOptions{})
	if err != nil {
		return nil, err
	}
	sources := make([]invariants.Source, len(specPaths))
	for i, path := range specPaths {
		if sources[i], err = invariants.ReadSource(path); err != nil {
			return nil, err
		}
	}
	net := model.Network
	spec, err := invariants.Parse(invariants.Options{
		Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Lower: model.Lower, Upper: model.Upper,
	}, sources...)
	if err != nil {
		return nil, err
	}
	if spec.Actions != nil {
		net.Final, net.Scale, net.Offset = network.Argmax, nil, nil
	}
	built, _, err := tree.BuildInMemory(ctx, model, spec, tree.BuildOptions{})
	return built, err
}

func drawPoints(spec *invariants.Spec, count int) ([]float64, error) {
	rng, points := rand.New(rand.NewPCG(1, 0)), make([]float64, count*spec.Inputs)
	for i, v := range spec.Variables[:spec.Inputs] {
		if v.Lower == nil || v.Upper == nil {
			return nil, fmt.Errorf("points are drawn from the domain's box; give %s two bounds", v.Name)
		}
		lower, _ := v.Lower.Float64()
		upper, _ := v.Upper.Float64()
		for k := i; k < len(points); k += spec.Inputs {
			if points[k] = lower + (upper-lower)*rng.Float64(); v.Integer {
				points[k] = math.Round(points[k])
			}
		}
	}
	return points, nil
}

// confirm requires each contender to have computed the policy. Float32 may flip
// the odd close action, so one point in a hundred may differ.
func (w *workload) confirm(ctx context.Context, timings []timing) error {
	eval, inputs := w.tree.Evaluator(nil), w.tree.Network().Inputs()
	wrong := make([]int, len(timings))
	for k := range checked {
		answer, err := eval.At(ctx, w.points[k*inputs:][:inputs])
		if err != nil {
			return err
		}
		want := append(answer.Outputs, float64(answer.Action))[0]
		for i, t := range timings {
			if k >= len(t.answers) || !(math.Abs(t.answers[k]-want) <= 1e-3*max(1, math.Abs(want))) {
				wrong[i]++
			}
		}
	}
	for i, t := range timings {
		if wrong[i] > checked/100 {
			return fmt.Errorf("%s differs from eval on %d of %d points", t.name, wrong[i], checked)
		}
	}
	return nil
}

func report(trees, networks []timing) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\tns per point")
	for _, t := range trees {
		fmt.Fprintf(table, "\t÷ %s", t.name)
	}
	for _, row := range slices.Concat(trees, networks) {
		fmt.Fprintf(table, "\n%s\t%.1f", row.name, row.nanoseconds)
		for _, t := range trees {
			fmt.Fprintf(table, "\t%.1f", row.nanoseconds/t.nanoseconds)
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}
