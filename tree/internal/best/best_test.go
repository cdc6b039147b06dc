package best

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"eqtree/internal/pattern"
	"eqtree/internal/testkit"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/internal/best/sketch"
	"eqtree/tree/internal/build"
	"eqtree/verify/check"
)

// A subject is a merged tree, ready to be compressed.
type subject struct {
	Job
	spec   *invariants.Spec
	merged Tree
}

// newSubject returns nil if the domain is empty.
func newSubject(t testing.TB, net *network.Network, domain string) *subject {
	t.Helper()
	options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)}
	spec, err := invariants.Parse(options, invariants.Source{Name: "a.inv", Data: []byte(domain)})
	must(t, err)
	job, err := build.NewJob(context.Background(), net, spec, build.Method{Merge: true})
	ledger, nodes := build.NewLedger(), new(build.Tree)
	if err == nil {
		_, err = job.Run(t.Context(), ledger, []string{""}, build.Options{Workers: 1, MaxRegions: 1 << 30, Progress: func(int64) error { return nil }})
	}
	if err == nil {
		nodes, err = job.Assemble(context.Background(), ledger)
	}
	if errors.Is(err, build.ErrEmpty) {
		return nil
	}
	must(t, err)
	var data bytes.Buffer
	must(t, nodes.WriteNodes(t.Context(), &data))
	return &subject{Job{Network: net, Domain: job.Domain(), Regions: nodes.Tally.Regions, Workers: 1}, spec, Tree{nodes.Root, data.Bytes()}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// prove has the independent checker compare a tree with the network.
func (s *subject) prove(t *testing.T, tree Tree) {
	t.Helper()
	var file bytes.Buffer
	header := treefile.Header{Network: s.Network, Domain: s.spec.Text}
	must(t, treefile.Write(&file, header.Encode(), &tree.Subtree, func(w io.Writer) error {
		_, err := w.Write(tree.Data)
		return err
	}))
	result, err := check.Tree(t.Context(), bytes.NewReader(file.Bytes()), int64(file.Len()), check.Options{Workers: 1})
	must(t, err)
	if f := result.Failure; f != nil {
		t.Fatalf("at %v the tree gives %v, and the network %v", f.Input, f.Tree, f.Network)
	}
}

func box(inputs int) (domain string) {
	for i := range inputs {
		domain += fmt.Sprintf("input x%d in [-2, 2]\n", i)
	}
	return domain
}

var domains = []struct {
	inputs int
	text   string
}{
	{1, box(1)},
	{2, box(2)},
	{2, box(2)},
	{3, box(3)},
	{2, ""},
	{2, "input x0 in (0, inf)\ninput x1 in (-inf, 1)"},
	{2, "input x0 in [-1e30, 1e30]\ninput x1 in [-1e-30, 1e-30]"},
	{2, "input x0 in {-1, 0, 1.5}\ninput x1 int in [-2, 2]"},
	{2, "input x0 int in [-2, 2]\ninput x1 in [-2, 2]"},
	{3, "input x0 in {0, 1}\ninput x1 in {0, 1}\ninput x2 in {0, 1}"},
	{3, box(3) + "assume x0 == x1 + 0.5"},
	{2, box(2) + "assume x0 + x1 >= 1 and x0 + x1 <= 1"},
	{2, box(2) + "var v in [-1, 1]\nassume x0 + v < 0.5 * x1"},
	{2, box(2) + "assume x0 + x1 == 1 or x0 < -1 or abs(x0) + abs(x1) <= 0.5"},
	{2, box(2) + "assume x0 != x1 and x1 != 0"},
	{2, box(2) + "bool a, b\nassume exactly(1, a, b)\nassume a -> x0 > 1\nassume b -> x1 <= -1"},
	{2, box(2) + "assume y0 >= y1"},
	{2, box(2) + "assume y0 > 1 -> x0 < 0\nassume y1 < 3 or y0 == 0"},
	{sketch.MaxDim + 1, box(sketch.MaxDim + 1)},
}

func randomNetwork(rng *rand.Rand, inputs int) *network.Network {
	widths := []int{inputs, 3 + rng.IntN(2), 1 + rng.IntN(3), 3}
	net := testkit.DegenerateNetwork(rng, widths...)
	if rng.IntN(4) == 0 {
		net = testkit.Network(rng, widths...)
	}
	if rng.IntN(2) == 0 {
		net.Final = network.Argmax
	}
	return net
}

// eachSubject runs a test on random networks, some times over on each domain.
func eachSubject(t *testing.T, times int, test func(*testing.T, *rand.Rand, *subject)) {
	for seed := range testkit.Trials(times * len(domains)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng, domain := testkit.Rand(seed), domains[seed%len(domains)]
			if s := newSubject(t, randomNetwork(rng, domain.inputs), domain.text); s != nil {
				test(t, rng, s)
			}
		})
	}
}

func TestCompressIsLosslessAndRepeatable(t *testing.T) {
	saved := map[network.Final]int64{}
	eachSubject(t, 3, func(t *testing.T, rng *rand.Rand, s *subject) {
		s.partLeaves = []int{0, 0, 4, 12}[rng.IntN(4)]
		result, err := s.Compress(t.Context(), s.merged)
		must(t, err)
		s.prove(t, result.Tree)
		if result.Leaves > result.Sketched || result.Sketched > s.merged.Leaves || result.Hurried {
			t.Errorf("%d leaves became %d and then %d; hurried: %t", s.merged.Leaves, result.Sketched, result.Leaves, result.Hurried)
		}
		saved[s.Network.Final] += s.merged.Leaves - result.Leaves
		if s.Workers = 3; s.partLeaves != 0 {
			again, err := s.Compress(t.Context(), s.merged)
			must(t, err)
			if !bytes.Equal(again.Data, result.Data) || !slices.Equal(again.Signs, result.Signs) {
				t.Error("three workers give another tree than one")
			}
		}
	})
	if saved[network.None] == 0 || saved[network.Argmax] == 0 {
		t.Errorf("leaves saved, by final step: %v", saved)
	}
}

// whole returns the subject's tree as one part.
func (s *subject) whole(t *testing.T) (*subdomain, *node) {
	r := &round{Job: &s.Job, ctx: t.Context(), exactly: t.Context(), first: pattern.Number(s.Network), nodes: treefile.InMemory(s.Network, s.merged.Data)}
	c := r.newWorker().newCatalog()
	n, err := c.decode(treefile.Ref{End: s.merged.Size, Signs: s.merged.Signs})
	must(t, err)
	f := c.newSubdomain(new(part))
	f.work = 1 << 40
	return f, n
}

func TestAnyPlanFitsExactly(t *testing.T) {
	eachSubject(t, 2, func(t *testing.T, rng *rand.Rand, s *subject) {
		f, n := s.whole(t)
		var nonsense func(depth int) *node
		nonsense = func(depth int) *node {
			if depth == 0 || len(f.rules) == 0 {
				return sketch.Blank
			}
			return sketch.NewRule(rng.IntN(len(f.rules)), nonsense(depth-1), nonsense(rng.IntN(depth)))
		}
		var tree Tree
		tree.Data = f.encode(nil, f.fit(nonsense(4), n, 1<<30), &tree.Subtree)
		s.prove(t, tree)
	})
}

func TestPrintsAreEqualJustForEqualFormulas(t *testing.T) {
	outcomes := map[bool]int{}
	eachSubject(t, 1, func(t *testing.T, rng *rand.Rand, s *subject) {
		f, _ := s.whole(t)
		prints := newPrinter(s.Network, s.Domain)
		for range 20 {
			a, b := pattern.Signs{rng.Uint64()}, pattern.Signs{rng.Uint64()}
			equal := f.sameFormula(label{signs: a}, label{signs: b})
			if outcomes[equal]++; equal != (prints.of(a) == prints.of(b)) {
				t.Fatalf("the prints of %x and %x disagree with their equality, %t", a, b, equal)
			}
		}
	})
	if len(outcomes) != 2 {
		t.Errorf("only these outcomes were met: %v", outcomes)
	}
}

// policy returns the first random network whose actions have a boundary of some size.
func policy(t testing.TB, leaves int64, widths ...int) *subject {
	for seed := 0; ; seed++ {
		net := testkit.Network(testkit.Rand(seed), widths...)
		net.Final = network.Argmax
		if s := newSubject(t, net, box(widths[0])); s.merged.Leaves >= leaves {
			return s
		}
	}
}

// An ending is a context that ends in its own way when it has been asked often enough.
type ending struct {
	context.Context
	end   context.CancelFunc
	after *int
	err   error
}

func (e ending) Err() error {
	if e.Context.Err() != nil {
		return e.err
	}
	if *e.after--; *e.after == 0 {
		e.end()
		return e.err
	}
	return nil
}

func TestDeadlineKeepsTheTreeSoFarAndInterruptFails(t *testing.T) {
	s := policy(t, 80, 2, 12, 12, 3)
	s.partLeaves = 24
	sizes := map[int64]bool{}
	for asked, hurried := 1, true; hurried; asked *= 4 {
		compress := func(err error) (*Result, error) {
			ctx, end := context.WithCancel(context.Background())
			defer end()
			after := asked
			return s.Compress(ending{ctx, end, &after, err}, s.merged)
		}
		result, err := compress(context.DeadlineExceeded)
		must(t, err)
		s.prove(t, result.Tree)
		sizes[result.Leaves], hurried = true, result.Hurried
		if _, err := compress(context.Canceled); hurried && !errors.Is(err, context.Canceled) {
			t.Fatalf("an interrupt gave the error %v", err)
		}
	}
	if !sizes[s.merged.Leaves] || len(sizes) < 3 {
		t.Errorf("from %d leaves, deadlines left only %v", s.merged.Leaves, sizes)
	}
}

func TestOutlastEndsAfterADeadline(t *testing.T) {
	late, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	patient, stop := Outlast(late, time.Hour)
	defer stop()
	brief, stop := Outlast(late, time.Millisecond)
	defer stop()
	if <-brief.Done(); patient.Err() != nil {
		t.Error("the context ended with its parent's deadline")
	}
}
