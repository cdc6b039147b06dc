package distance

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"eqtree/internal/simplified"
	"eqtree/internal/testkit"
)

// oracleError covers the rounding of the plain evaluation that the tests compare with.
const oracleError = 1e-12

func TestBoundsAndPointsEncloseTheLargestError(t *testing.T) {
	inhabited, tight := 0, 0
	for seed := range testkit.Trials(300) {
		f := randomFixture(t, testkit.Rand(seed))
		leaf, sampled := f.leaf(t), f.sampled()
		for _, parts := range []int{1, 10, 100, 2000} {
			leaf.Tighten(t.Context(), 0, parts)
			if !(leaf.Bound() >= sampled-oracleError*(1+sampled)) {
				t.Fatalf("seed %d, %d parts: the bound is %g, and a point has %g", seed, parts, leaf.Bound(), sampled)
			}
			if w := leaf.Worst(); w != nil && (!f.reaches(w.Exact) || w.Error > f.errorAt(w.Exact)+oracleError*(1+w.Error) || w.Error > leaf.Bound()) {
				t.Fatalf("seed %d: the point %v has the error %g, not %g; in the leaf: %v", seed, w.Input, f.errorAt(w.Exact), w.Error, f.reaches(w.Exact))
			}
		}
		jumps := slices.ContainsFunc(f.source.Units, func(u simplified.Unit) bool { return u.Kind == simplified.Step || u.Kind == simplified.Floor })
		if sampled >= 0 && !jumps {
			if inhabited++; leaf.Bound() <= 1.002*leaf.seen()+1e-9 {
				tight++
			} else {
				t.Logf("seed %d: between %g and %g after %d parts", seed, leaf.seen(), leaf.Bound(), leaf.Parts())
			}
		}
	}
	if inhabited < 100 || tight < inhabited*98/100 {
		t.Errorf("%d of %d bounds met their worst point", tight, inhabited)
	}
}

func TestReplayReachesTheSameBound(t *testing.T) {
	for seed := range testkit.Trials(150) {
		f := randomFixture(t, testkit.Rand(seed))
		leaf := f.leaf(t)
		leaf.Tighten(t.Context(), 0, 300)
		bound := leaf.Bound() * []float64{1, 1.1}[seed%2]
		f.node.Proof = leaf.Proof(bound)
		again, parts := f.prover(t, 2).Replay(t.Context(), f.path, f.node)
		if !again.Prove(t.Context(), bound, parts) || parts > leaf.Parts() {
			t.Errorf("seed %d: %d parts proved %g, and %d of the replay prove %g", seed, leaf.Parts(), bound, parts, again.Bound())
		}
		if math.Abs(again.seen()-leaf.seen()) > 1e-3*leaf.seen() && again.seen() < leaf.seen() {
			t.Errorf("seed %d: the worst error fell from %g to %g", seed, leaf.seen(), again.seen())
		}
	}
}

func TestAnyProofIsSound(t *testing.T) {
	for seed := range testkit.Trials(150) {
		rng := testkit.Rand(seed)
		f := randomFixture(t, rng)
		leaf, sampled := f.leaf(t), f.sampled()
		leaf.Tighten(t.Context(), 0, 60)
		for range 8 {
			proof := leaf.Proof(0)
			for range 1 + rng.IntN(3) {
				proof[rng.IntN(len(proof))] = byte(rng.IntN([]int{5, 256}[rng.IntN(2)]))
			}
			f.node.Proof = proof[:len(proof)-rng.IntN(2)*rng.IntN(len(proof))]
			again, parts := f.prover(t, 1).Replay(t.Context(), f.path, f.node)
			if again.Tighten(t.Context(), 0, parts+50); !(again.Bound() >= sampled-oracleError*(1+sampled)) {
				t.Fatalf("seed %d: the proof %v gives %g, and a point has %g", seed, f.node.Proof, again.Bound(), sampled)
			}
		}
	}
}

func TestWorkersDoNotChangeTheResult(t *testing.T) {
	for seed := range testkit.Trials(40) {
		f := randomFixture(t, testkit.Rand(seed))
		one, many := f.leaf(t), f.prover(t, 5).Leaf(t.Context(), f.path, f.node)
		one.Tighten(t.Context(), 0, 400)
		many.Tighten(t.Context(), 0, 400)
		if one.Bound() != many.Bound() || !bytes.Equal(one.Proof(0), many.Proof(0)) {
			t.Errorf("seed %d: one worker proves %g and five %g, or their proofs differ", seed, one.Bound(), many.Bound())
		}
	}
}
