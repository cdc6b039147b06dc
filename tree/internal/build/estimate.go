package build

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// A sampler estimates the size of subtrees by random descents (Knuth's method): a
// leaf that a descent reaches after k coin flips stands for 2^k.
//
// A few very deep leaves would dominate that, so near the bottom a descent takes
// both sides. That keeps the estimate unbiased and narrows it greatly.
type sampler struct {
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

// newSampler returns a sampler with a fixed seed, which the caller must release.
func (j *Job) newSampler(ctx context.Context) (*sampler, error) {
	w, release, err := j.newScout(ctx)
	return &sampler{walker: w, release: release, rng: rand.New(rand.NewPCG(1, 1))}, err
}

// sample returns one estimate of the regions at a prefix, given a guess at them,
// or false once the context has ended. It is infinite past 2^1023.
func (s *sampler) sample(prefix string, guess float64) (regions float64, ok bool) {
	w := s.walker
	_, enough := math.Frexp(min(guess/sampledLeaves, math.MaxFloat64))
	w.visited, s.flips = 0, append(s.flips[:0], 0)
	w.route = func(*rule) (then, otherwise bool) {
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
	s, err := j.newSampler(ctx)
	if err != nil {
		return Estimate{}, err
	}
	defer s.release()
	var samples []float64
	sum, mean := 0.0, math.MaxFloat64
	for start := time.Now(); len(samples) < enough && time.Since(start) < limit; {
		regions, ok := s.sample("", mean)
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
