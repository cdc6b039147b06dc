package prunetest

import (
	"bytes"
	"context"
	"errors"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/lp"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree"
	"eqtree/tree/export"
	"eqtree/tree/prune"
	"eqtree/verify/check"
)

// ours is the builder's own solver behind the public interface. Its flaw, if it
// has one, changes each question before that is answered.
type ours struct {
	cells lp.Kind
	flaw  func(c *prune.Constraint)

	domain *solver.Domain
	region *solver.Region
	pushed []bool // the region refuses a side that is dead
}

func (ours) Name() string { return "ours" }

func (o ours) Start(ctx context.Context, spec *invariants.Spec) (prune.Path, error) {
	o.domain = solver.NewDomain(spec)
	o.region = o.domain.NewRegion(ctx, o.cells)
	return &o, ctx.Err()
}

func (o ours) row(c prune.Constraint) linear.Row {
	return linear.Row{Form: linear.FromExact(o.domain.Form(exact.NewVector(c.Exact()))), Sign: 1, Strict: c.Strict}
}

func (o ours) Excludes(c prune.Constraint) (bool, error) {
	if o.flaw != nil {
		o.flaw(&c)
	}
	return !o.region.Admits(o.row(c)), nil
}

func (o *ours) Push(c prune.Constraint) { o.pushed = append(o.pushed, o.region.Push(o.row(c))) }

func (o *ours) Pop() {
	if o.pushed[len(o.pushed)-1] {
		o.region.Pop()
	}
	o.pushed = o.pushed[:len(o.pushed)-1]
}

// tolerance wants a constraint to hold by a margin.
func tolerance(margin float64) func(*prune.Constraint) {
	return func(c *prune.Constraint) {
		form := slices.Clone(c.Exact())
		form[len(form)-1] = new(big.Rat).Sub(form[len(form)-1], new(big.Rat).SetFloat64(margin))
		c.Exact = func() []*big.Rat { return form }
	}
}

func TestOurStrategiesAreSound(t *testing.T) {
	all := []tree.BuildOptions{{Pruner: ours{cells: lp.Vertices}}, {Pruner: ours{cells: lp.Simplex}}}
	for _, s := range []tree.Strategy{tree.Auto, tree.Vertex, tree.Simplex, tree.Interval, tree.After, tree.None} {
		all = append(all, tree.BuildOptions{Strategy: s})
	}
	for _, options := range all {
		if err := Sound(t.Context(), options); err != nil {
			t.Errorf("%+v: %v", options, err)
		}
	}
}

func TestUnsoundStrategiesAreCaught(t *testing.T) {
	for name, flaw := range map[string]func(*prune.Constraint){
		"a tolerance":      tolerance(1e-9),
		"a tiny tolerance": tolerance(1e-100),
		"no ties":          func(c *prune.Constraint) { c.Strict = true },
		"floats for exact": func(c *prune.Constraint) {
			form := slices.Clone(c.Exact())
			for i, v := range c.Floats {
				if r := new(big.Rat).SetFloat64(v); r != nil {
					form[i] = r
				}
			}
			c.Exact = func() []*big.Rat { return form }
		},
	} {
		if err := Sound(t.Context(), tree.BuildOptions{Pruner: ours{flaw: flaw}}); err == nil || !strings.Contains(err.Error(), "and so the input a = ") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestTheCheckerAloneCatchesAWrongTree(t *testing.T) {
	options := tree.BuildOptions{Pruner: ours{flaw: tolerance(1)}}
	err := judge(t.Context(), kinds[0].network(0), domains[0], filepath.Join(t.TempDir(), "a.eqt"), options)
	if err == nil || !strings.Contains(err.Error(), "differs from the network at a = ") {
		t.Errorf("got %v", err)
	}
}

func TestFloatsLieWithinTheRadius(t *testing.T) {
	asked := 0
	measure := func(c *prune.Constraint) {
		sum, radius := new(big.Rat), new(big.Rat).SetFloat64(c.Radius)
		for i, want := range c.Exact() {
			got := new(big.Rat).SetFloat64(c.Floats[i])
			if got == nil || radius == nil {
				return
			}
			sum.Add(sum, got.Abs(got.Sub(got, want)))
		}
		if asked++; sum.Cmp(radius) > 0 {
			t.Fatalf("%v is further than %v from %v", c.Floats, c.Radius, c.Exact())
		}
	}
	if err := Sound(t.Context(), tree.BuildOptions{Pruner: ours{flaw: measure}}); err != nil || asked < 1000 {
		t.Errorf("%d questions gave %v", asked, err)
	}
}

func square(t *testing.T) (*network.Model, *invariants.Spec) {
	spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 1, Box: "-2:2,-1:3"})
	if err != nil {
		t.Fatal(err)
	}
	return &network.Model{Network: testkit.Network(testkit.Rand(1), 2, 8, 8, 1)}, spec
}

func TestACompleteStrategyGivesThePrunedTree(t *testing.T) {
	model, spec := square(t)
	var texts [2]strings.Builder
	for i, options := range []tree.BuildOptions{{Compress: tree.Prune}, {Pruner: ours{}}} {
		built, _, err := tree.BuildInMemory(t.Context(), model, spec, options)
		if err == nil {
			err = export.Text(t.Context(), &texts[i], built, export.Options{})
		}
		if err != nil || built.Leaves() < 20 || len(built.Assumed()) != i {
			t.Fatalf("%+v gave %+v, %v", options, built, err)
		}
	}
	if texts[0].String() != texts[1].String() {
		t.Errorf("got\n%s\nwant\n%s", &texts[1], &texts[0])
	}
}

// fixed gives one answer to every question.
type fixed struct {
	excludes bool
	err      error
}

func (fixed) Name() string                                                  { return "fixed" }
func (f fixed) Start(context.Context, *invariants.Spec) (prune.Path, error) { return f, nil }
func (f fixed) Excludes(prune.Constraint) (bool, error)                     { return f.excludes, f.err }
func (fixed) Push(prune.Constraint)                                         {}
func (fixed) Pop()                                                          {}

func TestCheckJudgesWhateverAStrategyClaims(t *testing.T) {
	model, spec := square(t)
	path := filepath.Join(t.TempDir(), "a.eqt")
	if _, err := tree.Build(t.Context(), model, spec, path, tree.BuildOptions{Pruner: fixed{excludes: true}}); err != nil {
		t.Fatal(err)
	}
	file, _ := os.ReadFile(path)
	result, err := check.Tree(t.Context(), bytes.NewReader(file), int64(len(file)), check.Options{})
	if err != nil || result.Failure == nil {
		t.Fatalf("got %+v, %v", result, err)
	}
	if f := result.Failure; f.Tree.Raw[0].Cmp(model.Network.RawExact(f.Input)[0]) == 0 {
		t.Errorf("the tree is right at %v", f.Input)
	}
}

func TestWhatEndsABuildWithAPruner(t *testing.T) {
	model, spec := square(t)
	folder := t.TempDir()
	for want, options := range map[string]tree.BuildOptions{
		"the strategy fixed: broken":            {Pruner: fixed{true, errors.New("broken")}},
		"the strategy fixed keeps more regions": {Pruner: fixed{}, MaxLeaves: 10},
		"one worker":                            {Pruner: fixed{}, Workers: 2},
		"cannot be resumed":                     {Pruner: fixed{}, Resume: true},
		"the place of the Strategy":             {Pruner: fixed{}, Strategy: tree.Auto},
	} {
		if _, err := tree.Build(t.Context(), model, spec, filepath.Join(folder, "a.eqt"), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := tree.Split(t.Context(), model, spec, 2, folder, tree.BuildOptions{Pruner: fixed{}}); err == nil {
		t.Error("the build was split")
	}
	if files, _ := os.ReadDir(folder); len(files) > 0 {
		t.Errorf("left %v", files)
	}
}

// A stuck strategy ignores its context, as one long step of arithmetic does.
type stuck struct {
	reached func()
	freed   chan struct{}
}

func (stuck) Name() string { return "stuck" }

func (s stuck) Start(context.Context, *invariants.Spec) (prune.Path, error) {
	s.reached()
	<-s.freed
	return nil, errors.New("freed")
}

func TestAnInterruptEndsABuildWhoseWorkerIsStuck(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	strategy := stuck{interrupt, make(chan struct{})}
	defer close(strategy.freed)
	if err := Sound(ctx, tree.BuildOptions{Pruner: strategy}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
