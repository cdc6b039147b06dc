package eqtree_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"eqtree"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/export"
	"eqtree/verify"
)

// must stands for a program's own handling of errors.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Load a policy with its invariants, then build, check, verify, reach and list regions.
func Example() {
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	ctx, path := context.Background(), filepath.Join(folder, "car.eqt")

	car := must(eqtree.Load(ctx, "examples/mountaincar/car.onnx", eqtree.Options{
		Specs: []string{"examples/mountaincar/car.inv", "examples/mountaincar/momentum.inv"}}))
	defer car.Close()
	fmt.Println(must(car.Build(ctx, path, tree.BuildOptions{})).Leaves, "leaves")
	fmt.Println(must(eqtree.Check(ctx, path, eqtree.CheckOptions{})).Failure == nil)
	fmt.Println(must(car.Verify(ctx, verify.Options{})).Verdict)
	fmt.Println(must(car.Reach(ctx, eqtree.ReachOptions{})).Ranges[0].Max.Value)
	for region, err := range car.Regions(ctx, verify.RegionOptions{Where: "force > 0.5"}) {
		fmt.Println("region", must(region, err).Path)
	}
	// Output:
	// 52 leaves
	// true
	// holds
	// 0.5006135675812593
	// region E
}

// A file of weights does not show its activation, so Load assumes one and says so.
func ExampleLoad() {
	car := must(eqtree.Load(context.Background(), "examples/mountaincar/car.pt", eqtree.Options{
		Box:  "-1.2:0.6,-0.07:0.07",
		Warn: func(message string) { fmt.Println(message) },
	}))
	defer car.Close()
	fmt.Println(car.Spec().Summary)
	// Output:
	// assumed: the activation is relu, as the file holds only weights; --activation names another
	// x0 in [-1.2, 0.6], x1 in [-0.07, 0.07]
}

// Options.Read says what a file leaves out, as the command's flags do.
func ExampleLoad_readOptions() {
	ctx := context.Background()
	car := must(eqtree.Load(ctx, "examples/mountaincar/car.pt", eqtree.Options{
		Read: network.ReadOptions{Activation: "relu", Final: "clip:-0.25:0.25"},
	}))
	defer car.Close()
	fmt.Println(len(car.Assumed()), "assumed")
	fmt.Println(must(car.Evaluate(ctx, []float64{-1.2, 0.07}))[0].Outputs)
	// Output:
	// 0 assumed
	// [0.25]
}

// A tree holds its network, names and domain. Invariants given with it narrow that domain.
func ExampleLoad_tree() {
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	ctx, path := context.Background(), filepath.Join(folder, "xor.eqt")
	xor := must(eqtree.Load(ctx, "examples/xor/xor.onnx", eqtree.Options{Specs: []string{"examples/xor/bits.inv"}}))
	must(xor.Build(ctx, path, tree.BuildOptions{}))

	built := must(eqtree.Load(ctx, path, eqtree.Options{Assume: []string{"a > b"}, Assert: []string{"xor == 1"}}))
	defer built.Close()
	fmt.Println(built.Tree().Leaves(), "leaves")
	fmt.Println(must(built.Verify(ctx, verify.Options{})).Verdict)
	// Output:
	// 2 leaves
	// holds
}

// hinge is max(0, x0 + x1 - 1).
var hinge = &network.Network{Final: network.None, Layers: []network.Layer{
	{In: 2, Out: 1, Weights: []float64{1, 1}, Bias: []float64{-1}, Slopes: []float64{0}},
	{In: 1, Out: 1, Weights: []float64{1}, Bias: []float64{0}},
}}

// A network and its invariants need no files.
func ExampleNew() {
	ctx := context.Background()
	policy := must(eqtree.New(ctx, hinge, eqtree.Options{Text: `
		input wind in [0, 1]
		input sun in [0, 1]
		output surplus
		assume wind <= 0.25 or sun <= 0.5`}))
	surplus := must(policy.Reach(ctx, eqtree.ReachOptions{})).Ranges[0]
	fmt.Println(surplus.Name, surplus.Min.Value, surplus.Max.Value, surplus.Max.At.Inputs)
	// Output: surplus 0 0.5 [1/1 1/2]
}

func ExamplePolicy_Build() {
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	ctx, path := context.Background(), filepath.Join(folder, "hinge.eqt")
	policy := must(eqtree.New(ctx, hinge, eqtree.Options{Box: "0:1,0:1"}))
	summary := must(policy.Build(ctx, path, tree.BuildOptions{Compress: tree.Best}))
	fmt.Println(summary.Nodes, "nodes")

	built := must(tree.Open(path))
	defer built.Close()
	if err := export.Text(ctx, os.Stdout, built, export.Options{}); err != nil {
		panic(err)
	}
	// Output:
	// 3 nodes
	// # 2 leaves, depth 1. Numbers are rounded for reading; the tree itself is exact.
	// # Domain: input x0 in [0, 1]
	// #         input x1 in [0, 1]
	// if x0 > -x1 + 1:
	//   y0 = x0 + x1 - 1
	// else:
	//   y0 = 0
}

func ExamplePolicy_Simplify() {
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	ctx, path := context.Background(), filepath.Join(folder, "small.eqt")
	policy := must(eqtree.New(ctx, hinge, eqtree.Options{Box: "0:1,0:1"}))
	must(policy.Simplify(ctx, path, eqtree.SimplifyOptions{Error: 0.3}))

	small := must(tree.Open(path))
	defer small.Close()
	fmt.Println(small.Leaves(), "leaf; within 0.3:", small.Simplified().Bound <= 0.3)
	// Output: 1 leaf; within 0.3: true
}

// Each part can be built on another machine. Together they give the tree that Build would.
func ExamplePolicy_Split() {
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	ctx := context.Background()
	car := must(eqtree.Load(ctx, "examples/mountaincar/car.onnx", eqtree.Options{Box: "-1.2:0.6,-0.07:0.07"}))
	defer car.Close()
	var built []string
	for _, part := range must(car.Split(ctx, 3, folder, tree.BuildOptions{})) {
		must(tree.BuildPart(ctx, part, part+".eqb", tree.BuildOptions{}))
		built = append(built, part+".eqb")
	}
	fmt.Println(must(tree.Join(ctx, built, filepath.Join(folder, "car.eqt"), tree.BuildOptions{})).Leaves, "leaves")
	// Output: 52 leaves
}

// A violated assert comes with an exact counterexample.
func ExamplePolicy_Verify() {
	ctx := context.Background()
	policy := must(eqtree.New(ctx, hinge, eqtree.Options{Box: "0:1,0:1", Assert: []string{"y0 <= x0", "y0 < 1"}}))
	for i, result := range must(policy.Verify(ctx, verify.Options{})).Results {
		fmt.Println(policy.Spec().Asserts[i].Text, result.Verdict)
		if w := result.Counterexample; w != nil {
			fmt.Println(w.Inputs, w.Outputs)
		}
	}
	// Output:
	// y0 <= x0 holds
	// y0 < 1 violated
	// [1/1 1/1] [1]
}

// A VNN-LIB file describes the unsafe set, so Holds means unsat.
func ExamplePolicy_Verify_vnnlib() {
	ctx := context.Background()
	car := must(eqtree.Load(ctx, "examples/mountaincar/car.onnx", eqtree.Options{Text: `
		(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real)
		(assert (<= -1.2 X_0 0.6)) (assert (<= -0.07 X_1 0.07))
		(assert (>= Y_0 0.6))`}))
	defer car.Close()
	fmt.Println(must(car.Verify(ctx, verify.Options{})).Verdict)
	// Output: holds
}

// Any linear term has an exact range, which is rounded outward.
func ExamplePolicy_Reach() {
	ctx := context.Background()
	car := must(eqtree.Load(ctx, "examples/mountaincar/car.onnx", eqtree.Options{Specs: []string{"examples/mountaincar/car.inv"}}))
	defer car.Close()
	for _, r := range must(car.Reach(ctx, eqtree.ReachOptions{Of: []string{"force", "velocity + 0.0015*force"}})).Ranges {
		fmt.Printf("%s: %.5f to %.5f\n", r.Name, r.Min.Value, r.Max.Value)
	}
	// Output:
	// force: -0.58626 to 0.50061
	// velocity + 0.0015*force: -0.07088 to 0.07075
}

// An `action` line makes the policy choose its greatest output.
func ExamplePolicy_Reach_actions() {
	ctx := context.Background()
	scores := &network.Network{Final: network.None, Layers: []network.Layer{
		{In: 1, Out: 3, Weights: []float64{-1, 0, 1}, Bias: []float64{0, -0.5, 0}},
	}}
	policy := must(eqtree.New(ctx, scores, eqtree.Options{Text: "input tilt in [-1, 1]\naction left, wait, right"}))
	for _, example := range must(policy.Reach(ctx, eqtree.ReachOptions{})).Actions {
		fmt.Println(policy.Spec().Actions[example.Action])
	}
	// Output:
	// left
	// right
}

// A formula has one coefficient for each input, and then the constant.
func ExamplePolicy_Regions() {
	ctx := context.Background()
	policy := must(eqtree.New(ctx, hinge, eqtree.Options{Box: "0:1,0:1"}))
	for region, err := range policy.Regions(ctx, verify.RegionOptions{}) {
		fmt.Println(must(region, err).Path, region.Formula)
	}
	// Output:
	// T [[1 1 -1]]
	// E [[0 0 0]]
}

// A float means its shortest decimal, so 0.7 + 0.6 - 1 is 0.3 here.
func ExamplePolicy_Evaluate() {
	ctx := context.Background()
	policy := must(eqtree.New(ctx, hinge, eqtree.Options{Box: "0:1,0:1", Warn: func(message string) { fmt.Println(message) }}))
	for _, answer := range must(policy.Evaluate(ctx, []float64{0.7, 0.6}, []float64{2, 2})) {
		fmt.Println(answer.Outputs, answer.Inside)
	}
	// Output:
	// 1 point lies outside the domain, of 2 points; the network answers there, and nothing is proved of it. The domain is x0 in [0, 1], x1 in [0, 1]
	// [0.3] true
	// [3] false
}

// An evaluator also gives the rules and the formula that apply at a point.
func ExamplePolicy_Evaluator() {
	ctx := context.Background()
	policy := must(eqtree.New(ctx, hinge, eqtree.Options{Box: "0:1,0:1"}))
	why := must(must(policy.Evaluator(ctx)).Explain(ctx, []string{"0.75", "1/2"}))
	fmt.Println(why.Steps, why.Formula, why.Outputs)
	// Output: [{[1 1 -1] true}] [[1 1 -1]] [0.25]
}

func ExamplePolicy_Validate() {
	ctx := context.Background()
	policy := must(eqtree.New(ctx, hinge, eqtree.Options{Assume: []string{"x0 > 1", "x1 > 0", "x0 < 0"}}))
	fmt.Println(policy.Validate(ctx))
	// Output:
	// the assumptions leave no input; these lines cannot all hold, so relax or remove one:
	//   --assume:1:1: x0 > 1
	//   --assume:3:1: x0 < 0
}

// A tree equals its network on its own domain, and need not on a wider one.
func ExampleCheck() {
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	ctx, path := context.Background(), filepath.Join(folder, "hinge.eqt")
	must(must(eqtree.New(ctx, hinge, eqtree.Options{Box: "0:0.5,0:0.5"})).Build(ctx, path, tree.BuildOptions{}))

	own := must(eqtree.Check(ctx, path, eqtree.CheckOptions{}))
	wider := must(eqtree.Check(ctx, path, eqtree.CheckOptions{Options: eqtree.Options{Box: "0:1,0:1"}}))
	fmt.Println(own.Failure == nil, wider.Failure == nil)
	// Output: true false
}

// A limit is no fault of the input.
func ExampleIsNoAnswer() {
	ctx := context.Background()
	policy := must(eqtree.New(ctx, hinge, eqtree.Options{}))
	_, limit := policy.Build(ctx, os.DevNull, tree.BuildOptions{MaxLeaves: 1})
	_, typo := eqtree.New(ctx, hinge, eqtree.Options{Assume: []string{"x7 > 0"}})
	fmt.Println(eqtree.IsNoAnswer(limit), eqtree.IsNoAnswer(typo))
	// Output: true false
}
