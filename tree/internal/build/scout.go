package build

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"time"

	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
)

// newScout returns a walker whose nodes are thrown away. It stops when the
// context ends, until release is called.
func (j *Job) newScout(ctx context.Context) (w *walker, release func() bool, err error) {
	scouting := *j
	if scouting.Merge = false; j.Pruning == After {
		scouting.Pruning = During
	}
	if w = scouting.newWalker(ctx); w == nil {
		return nil, nil, cmp.Or(ctx.Err(), ErrEmpty)
	}
	w.attend = func() { w.stopped = true }
	return w, context.AfterFunc(ctx, func() { w.attention.Store(true) }), nil
}

// A Step is a rule on a path, and the side taken. Its pattern is the path's.
type Step struct {
	Label treefile.Label
	Then  bool
}

// Path returns the rules that the pruned tree asks of a point of the domain, and
// the activation pattern of its leaf, without building the rest of the tree.
func Path(ctx context.Context, net *network.Network, spec *invariants.Spec, point []*big.Rat) ([]Step, pattern.Signs, error) {
	j, err := NewJob(net, spec, Method{})
	if err != nil {
		return nil, nil, err
	}
	w, release, err := j.newScout(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer release()
	var steps []Step
	w.route = func(label treefile.Label) (then, otherwise bool) {
		then = ruleForm(w.deriver(), label, w.signs).Eval(point).Sign() > 0
		steps = append(steps, Step{label, then})
		return then, !then
	}
	w.walk(new(subtree))
	return steps, w.signs, ctx.Err()
}

// Explain returns the error for a domain that a build found empty after this many
// regions. It lists assumptions that conflict, given the network.
func Explain(ctx context.Context, net *network.Network, spec *invariants.Spec, regions int64) error {
	if err := solver.RequireSatisfiable(ctx, spec); err != nil {
		return err
	}
	// With fewer assumptions the domain can be vast, so a line stays on the list
	// unless a search of modest size shows that it can go.
	budget := 10*regions + 100_000
	conflict, err := solver.ConflictUnder(spec, func(subset *invariants.Spec) (bool, error) {
		if subset == spec {
			return false, nil
		}
		return mayReachLeaf(ctx, net, subset, budget), ctx.Err()
	})
	if err != nil {
		return err
	}
	return solver.ConflictError(conflict)
}

func mayReachLeaf(ctx context.Context, net *network.Network, spec *invariants.Spec, budget int64) bool {
	j, err := NewJob(net, spec, Method{})
	if err != nil {
		return false
	}
	w, release, err := j.newScout(ctx)
	if err != nil {
		return false
	}
	defer release()
	w.arrive = func() { w.stopped = true }
	w.route = func(treefile.Label) (then, otherwise bool) {
		w.stopped = w.visited > budget
		return true, true
	}
	w.walk(new(subtree))
	return w.stopped
}

// A Sampler estimates the size of subtrees by random descents (Knuth's method): a
// leaf that a descent reaches after k coin flips stands for 2^k.
//
// A few very deep leaves would dominate that, so near the bottom a descent takes
// both sides. That keeps the estimate unbiased and narrows it greatly.
type Sampler struct {
	walker  *walker
	release func() bool
	rng     *rand.Rand
	flips   []int // per depth, on the current path
	result  subtree
}

const (
	// A descent takes both sides where about this many leaves should remain,
	sampledLeaves = 32
	// and returns to flipping coins after this many.
	maxSampledLeaves = 16 * sampledLeaves
)

// NewSampler returns a sampler with a fixed seed, which the caller must Close.
func (j *Job) NewSampler(ctx context.Context) (*Sampler, error) {
	w, release, err := j.newScout(ctx)
	return &Sampler{walker: w, release: release, rng: rand.New(rand.NewPCG(1, 1))}, err
}

// Close releases the sampler.
func (s *Sampler) Close() { s.release() }

// Sample returns one estimate of the regions at a prefix, given a guess at them,
// or false once the context has ended. It is infinite past 2^1023.
func (s *Sampler) Sample(prefix string, guess float64) (regions float64, ok bool) {
	w := s.walker
	_, enough := math.Frexp(min(guess/sampledLeaves, math.MaxFloat64))
	w.visited, s.flips = 0, append(s.flips[:0], 0)
	w.route = func(treefile.Label) (then, otherwise bool) {
		depth := len(w.path)
		flips := s.flips[depth]
		if then, otherwise = along(prefix, depth); then && otherwise && (flips < enough || w.visited > maxSampledLeaves) {
			then = s.rng.IntN(2) == 0
			otherwise, flips = !then, flips+1
		}
		s.flips = append(s.flips[:depth+1], flips)
		return then, otherwise
	}
	w.arrive = func() { regions += math.Ldexp(1, s.flips[len(w.path)]) }
	w.walk(&s.result)
	return regions, !w.stopped
}

// An Estimate is a guess at the number of regions.
type Estimate struct {
	Regions float64
	// Low is the mean without the largest tenth of the samples: the truth is
	// rarely far below it.
	Low     float64
	Samples int
}

// Estimate samples the whole tree until the time is up or there are enough samples.
func (j *Job) Estimate(ctx context.Context, limit time.Duration, enough int) (Estimate, error) {
	s, err := j.NewSampler(ctx)
	if err != nil {
		return Estimate{}, err
	}
	defer s.Close()
	var samples []float64
	sum, mean := 0.0, math.MaxFloat64
	for start := time.Now(); len(samples) < enough && time.Since(start) < limit; {
		regions, ok := s.Sample("", mean)
		if !ok {
			break
		}
		samples, sum = append(samples, regions), sum+regions
		mean = sum / float64(len(samples))
	}
	if len(samples) == 0 {
		return Estimate{}, ctx.Err()
	}
	slices.Sort(samples)
	low := 0.0
	for _, regions := range samples[:len(samples)*9/10] {
		low += regions / float64(len(samples))
	}
	return Estimate{mean, low, len(samples)}, nil
}
