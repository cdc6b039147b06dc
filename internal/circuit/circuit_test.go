package circuit

import (
	"context"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"

	"eqtree/internal/testkit"
	"eqtree/invariants"
)

// Random formulas speak of x0 > 0 to x2 > 0, and of three Booleans. A world gives
// each of those six a bit.
const atoms, worlds = 3, 1 << 6

func randomFormula(rng *rand.Rand) *invariants.Formula {
	var pool []*invariants.Formula
	for i := range atoms {
		pool = append(pool, &invariants.Formula{Op: invariants.OpPositive, Term: invariants.Var(i)}, &invariants.Formula{Op: invariants.OpBool, N: i})
	}
	for range 8 {
		f := &invariants.Formula{Op: []invariants.Op{invariants.OpAnd, invariants.OpOr, invariants.OpIff, invariants.OpAtMost}[rng.IntN(4)], N: rng.IntN(4) - 1}
		for count := rng.IntN(5); len(f.Args) < 2 && f.Op == invariants.OpIff || len(f.Args) < count && f.Op != invariants.OpIff; {
			arg := pool[rng.IntN(len(pool))]
			f.Args = append(f.Args, []*invariants.Formula{arg, invariants.Not(arg)}[rng.IntN(2)])
		}
		pool = append(pool, f)
	}
	return invariants.Or(pool[len(pool)-1], invariants.And(pool[len(pool)-3:len(pool)-1]...))
}

func modelOf(world int) (values []*big.Rat, bools []bool) {
	for i := range atoms {
		values, bools = append(values, big.NewRat(int64(world>>i&1), 1)), append(bools, world>>(atoms+i)&1 != 0)
	}
	return values, bools
}

func bitOf(leaf *invariants.Formula) int {
	if leaf.Op == invariants.OpBool {
		return 1 << (atoms + leaf.N)
	}
	return 1 << leaf.Term.Summands[0].Variable
}

// A drawn is a random formula and its circuit.
type drawn struct {
	*Circuit
	formula *invariants.Formula
	root    Literal
	rng     *rand.Rand
}

func forEachDraw(t *testing.T, check func(d drawn) bool) {
	t.Helper()
	for seed := range testkit.Trials(100) {
		d := drawn{Circuit: []func() *Circuit{New, NewCanonical}[seed%2](), rng: testkit.Rand(seed)}
		d.formula = randomFormula(d.rng)
		if d.root = d.Add(d.formula, d.Atom); seed%3 == 0 {
			d.Circuit, d.root = d.Extract(d.root)
		}
		if !check(d) {
			t.Fatalf("seed %d: %+v", seed, d.Nodes)
		}
	}
}

// evaluator knows the bits of the world that are in the mask.
func (d drawn) evaluator(world, mask int) *Evaluator {
	return d.NewEvaluator(func(node int) Truth {
		if bit := bitOf(d.Nodes[node].Formula); mask&bit != 0 {
			return TruthOf(world&bit != 0)
		}
		return Open
	})
}

// models lists the worlds in which the formula and the literals hold.
func (d drawn) models(literals ...Literal) (found []int) {
	for world := range worlds {
		e := d.evaluator(world, worlds-1)
		if d.formula.Holds(modelOf(world)) && !slices.ContainsFunc(literals, func(l Literal) bool { return !e.Holds(l) }) {
			found = append(found, world)
		}
	}
	return found
}

func (d drawn) literal() Literal { return Literal(d.rng.IntN(2 * len(d.Nodes))) }

func TestCircuitsMeanTheirFormulas(t *testing.T) {
	forEachDraw(t, func(d drawn) bool {
		tracker := d.NewTracker(func(int) bool { return false }, 1<<20)
		for step, last := 0, 0; step < worlds; step++ {
			world, mask := step^step>>1, d.rng.IntN(worlds)
			for node := 1; node < len(d.Nodes); node++ {
				if n := d.Nodes[node]; n.Args == nil && bitOf(n.Formula) == world^last {
					tracker.Flip(node)
				}
			}
			last = world
			want := d.formula.Holds(modelOf(world))
			rest := d.evaluator(world, mask).Rest(d.root, func(node int) *invariants.Formula { return d.Nodes[node].Formula })
			if d.evaluator(world, worlds-1).Truth(d.root) != TruthOf(want) || tracker.Holds(d.root) != want ||
				d.Formula(d.root).Holds(modelOf(world)) != want || rest.Holds(modelOf(world^mask)) != want {
				return false
			}
		}
		return true
	})
}

func TestImplicantsImplyTheirFormulas(t *testing.T) {
	forEachDraw(t, func(d drawn) bool {
		for _, world := range d.models() {
			values, bools := modelOf(world)
			comparisons, literals := Implicant(d.formula, values, bools, func(n int) bool { return n > 0 })
			for _, c := range comparisons {
				literals = append(literals, c.Formula())
			}
			cube := invariants.And(literals...)
			for other := range worlds {
				sameUnnamed := (other^world)&(1<<atoms) == 0
				if !cube.Holds(values, bools) || sameUnnamed && cube.Holds(modelOf(other)) && !d.formula.Holds(modelOf(other)) {
					return false
				}
			}
		}
		return true
	})
}

func TestPropagationLosesNoModel(t *testing.T) {
	forEachDraw(t, func(d drawn) bool {
		decision, a := d.literal(), d.Start(d.root)
		a[decision] = true
		models := d.models(decision)
		if !d.NewPropagator().Propagate(a) {
			return models == nil
		}
		for l, known := range a {
			if known && len(d.models(decision, Literal(l))) != len(models) {
				return false
			}
		}
		return true
	})
}

func itself(leaf Literal) Literal { return leaf }

// This goes on asking after scope 0 has become unsatisfiable, which would make a bare
// gini exit, and past the rebuild for retired scopes.
func TestSolverAgreesWithBruteForce(t *testing.T) {
	draws := 0
	forEachDraw(t, func(d drawn) bool {
		s := d.NewSolver(t.Context(), itself)
		s.Add(0, d.root)
		rounds := 4
		if draws++; draws%50 == 0 {
			rounds = maxRetired + 4
		}
		for range rounds {
			scoped, assumed := d.literal(), d.literal()
			s.Add(1, scoped)
			found := s.Solve(t.Context(), assumed)
			if found != (d.models(scoped, assumed) != nil) || found && (!s.Holds(d.root) || !s.Holds(scoped) || !s.Holds(assumed)) {
				return false
			}
			s.Withdraw(0)
		}
		s.Add(0, d.root.Not())
		return !s.Solve(t.Context()) && !s.Solve(t.Context(), d.literal())
	})
}

// pigeons asks for a hole of its own for each pigeon, which is hard where there is none.
func pigeons(ctx context.Context, count, holes int) *Solver {
	c := New()
	var conditions []Literal
	inHole := make([][]Literal, holes)
	for range count {
		var somewhere []Literal
		for h := range holes {
			somewhere = append(somewhere, c.Leaf(nil))
			inHole[h] = append(inHole[h], somewhere[h])
		}
		conditions = append(conditions, c.Or(somewhere...))
	}
	for _, guests := range inHole {
		conditions = append(conditions, c.AtLeast(2, guests).Not())
	}
	root := c.And(conditions...)
	s := c.NewSolver(ctx, itself)
	s.Add(0, root)
	return s
}

// A fuse is a context that ends when it has been looked at so many times.
type fuse struct {
	context.Context
	looks int
}

func (f *fuse) Err() error {
	if f.looks--; f.looks < 0 {
		return context.Canceled
	}
	return nil
}

func TestLongCallsFinishOrStop(t *testing.T) {
	if pigeons(t.Context(), 8, 7).Solve(t.Context()) {
		t.Error("8 pigeons fit in 7 holes")
	}
	if !pigeons(t.Context(), 30, 30).Solve(t.Context()) {
		t.Error("30 pigeons do not fit in 30 holes")
	}
	if ctx := (&fuse{t.Context(), 50}); pigeons(t.Context(), 21, 20).Solve(ctx) || ctx.Err() == nil {
		t.Error("gini did not stop for its context")
	}
}

func TestCountersCount(t *testing.T) {
	for n := 1; n <= 9; n++ {
		for need := 1; need <= n; need++ {
			c, args := logic.NewC(), make([]z.Lit, n)
			for i := range args {
				args[i] = c.Lit()
			}
			unary, binary := countInUnary(c, need, args), countInBinary(c, need, slices.Clone(args))
			for world := range uint(1) << n {
				values := make([]bool, c.Len())
				for i, arg := range args {
					values[arg.Var()] = world>>i&1 != 0
				}
				c.Eval(values)
				for _, l := range []z.Lit{unary, binary} {
					if got := values[l.Var()] == l.IsPos(); got != (bits.OnesCount(world) >= need) {
						t.Fatalf("at least %d of %0*b: got %v", need, n, world, got)
					}
				}
			}
		}
	}
}

func TestLargeCountersHaveFewGatesForEachArgument(t *testing.T) {
	const n = 2 * mostSorted
	for _, need := range []int{2, mostUnary, n / 2, n - mostUnary + 1, n - 1} {
		c, args := logic.NewC(), make([]z.Lit, n)
		for i := range args {
			args[i] = c.Lit()
		}
		enough := atLeast(c, need, slices.Clone(args))
		if c.Len() > (2*mostUnary+2)*n {
			t.Errorf("at least %d of %d takes %d gates", need, n, c.Len())
		}
		for _, count := range []int{need - 1, need} {
			values := make([]bool, c.Len())
			for _, i := range testkit.Rand(count).Perm(n)[:count] {
				values[args[i].Var()] = true
			}
			if c.Eval(values); (values[enough.Var()] == enough.IsPos()) != (count == need) {
				t.Errorf("at least %d of %d is wrong for %d", need, n, count)
			}
		}
	}
}
