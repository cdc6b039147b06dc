package build

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"eqtree/internal/linear"
	"eqtree/internal/treefile"
)

// A sampler estimates the size of subtrees by random descents (Knuth's method): a
// leaf that a descent reaches with probability p stands for 1/p leaves.
//
// With a fair coin, a few very deep leaves would dominate that. So a descent
// prefers the thicker side of a rule, and near the bottom takes both. Either way
// the estimate stays unbiased.
type sampler struct {
	walker  *walker
	release func() bool
	rng     *rand.Rand
	weights []float64 // per depth on the current path, 1/p
	result  subtree
	seconds float64 // the latest sample's estimate of one worker's time
}

const (
	// A descent takes both sides where about this many leaves should remain,
	sampledLeaves = 32
	// and returns to choosing one after this many.
	maxSampledLeaves = 16 * sampledLeaves
)

// newSampler returns a sampler with a fixed seed, which the caller must release.
func (j *Job) newSampler(ctx context.Context) (*sampler, error) {
	w, release, err := j.newScout(ctx)
	if err == nil && j.Merge {
		w.foresee(j.Method)
	}
	return &sampler{walker: w, release: release, rng: rand.New(rand.NewPCG(1, 1))}, err
}

// sample returns one estimate of the regions at a prefix, given a guess at them. Once the
// context has ended it returns false, and counts only the branches that it came to.
func (s *sampler) sample(prefix string, guess float64) (regions float64, ok bool) {
	w := s.walker
	w.visited, s.weights = 0, append(s.weights[:0], 1)
	w.prefix, s.seconds = len(prefix), 0
	latest, heaviest := time.Now(), 0.0
	// The time since the last node went into this one, which stands for so many.
	charge := func(weight float64) {
		now := time.Now()
		s.seconds, latest = s.seconds+weight*now.Sub(latest).Seconds(), now
	}
	w.route = func(r *rule) (then, otherwise bool) {
		depth := len(w.path)
		weight := s.weights[depth]
		if charge(weight); w.ctx.Err() == nil {
			heaviest = max(heaviest, weight)
		}
		if then, otherwise = along(prefix, depth); then && otherwise && (weight*sampledLeaves < guess || w.visited > maxSampledLeaves) {
			chance := s.thenChance(r)
			if then, otherwise = true, false; s.rng.Float64() >= chance {
				then, otherwise, chance = false, true, 1-chance
			}
			weight, latest = weight/chance, time.Now()
		}
		s.weights = append(s.weights[:depth+1], weight)
		return then, otherwise
	}
	w.arrive = func(treefile.Label) {
		regions += s.weights[len(w.path)]
		charge(s.weights[len(w.path)])
	}
	if w.walk(&s.result); w.stopped {
		return heaviest, false
	}
	return regions, true
}

func (s *sampler) thenChance(r *rule) float64 {
	if !s.walker.exact() {
		return 0.5
	}
	return linear.Share(s.walker.region.Extent(r.form))
}

// An Estimate is a guess at the number of regions that a build visits.
type Estimate struct {
	Regions float64
	// Low is the mean without the largest tenth of the samples: the truth is
	// rarely far below it.
	Low     float64
	Seconds float64 // on one worker
	// Samples is 0 if no descent came to a leaf. The others are then far too low.
	Samples int
}

// Estimate samples the whole tree until the time is up or there are enough samples. A descent
// that has begun goes on until the context ends.
func (j *Job) Estimate(ctx context.Context, limit time.Duration, enough int) (Estimate, error) {
	s, err := j.newSampler(ctx)
	if err != nil {
		return Estimate{}, err
	}
	defer s.release()
	var samples []float64
	sum, seconds, mean := 0.0, 0.0, math.MaxFloat64
	for start := time.Now(); len(samples) == 0 || len(samples) < enough && time.Since(start) < limit; {
		regions, ok := s.sample("", mean)
		if !ok && len(samples) == 0 {
			return Estimate{Regions: regions, Seconds: s.seconds}, nil
		} else if !ok {
			break
		}
		samples, sum, seconds = append(samples, regions), sum+regions, seconds+s.seconds
		mean = sum / float64(len(samples))
	}
	slices.Sort(samples)
	low := 0.0
	for _, regions := range samples[:len(samples)*9/10] {
		low += regions / float64(len(samples))
	}
	return Estimate{mean, low, seconds / float64(len(samples)), len(samples)}, nil
}
