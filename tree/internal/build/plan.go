package build

import (
	"cmp"
	"container/heap"
	"context"
	"slices"
)

const (
	// Estimates are rough, so each part gets this many subtrees, whose errors
	// then average out. Each costs its part a walk from the root.
	subtreesPerPart   = 5
	samplesPerSubtree = 6
	// inherited is the weight of the parent's estimate in a subtree's. It keeps
	// a few unlucky samples from hiding a large subtree.
	inherited = 0.25
)

type guess struct {
	prefix  string
	regions float64
}

// guesses is a heap with the largest on top.
type guesses []guess

func (g guesses) Len() int           { return len(g) }
func (g guesses) Less(i, j int) bool { return g[i].regions > g[j].regions }
func (g guesses) Swap(i, j int)      { g[i], g[j] = g[j], g[i] }
func (g *guesses) Push(x any)        { *g = append(*g, x.(guess)) }
func (g *guesses) Pop() any {
	last := (*g)[len(*g)-1]
	*g = (*g)[:len(*g)-1]
	return last
}

// Plan divides the tree into lists of prefixes with about equal work. It keeps
// halving the subtree that seems largest, and then deals the subtrees out.
func (j *Job) Plan(ctx context.Context, parts int) ([][]string, error) {
	s, err := j.newSampler(ctx)
	if err != nil {
		return nil, err
	}
	defer s.release()
	var open, leaves guesses
	consider := func(prefix string, expected float64) {
		sum := 0.0
		for range samplesPerSubtree {
			regions, _ := s.sample(prefix, expected)
			sum += regions
		}
		if isLeaf := len(s.weights) == len(prefix)+1; isLeaf {
			leaves = append(leaves, guess{prefix, 1})
		} else {
			heap.Push(&open, guess{prefix, inherited*expected + (1-inherited)*sum/samplesPerSubtree})
		}
	}
	consider("", sampledLeaves)
	for len(open) > 0 && len(open)+len(leaves) < subtreesPerPart*parts && ctx.Err() == nil {
		largest := heap.Pop(&open).(guess)
		for _, child := range children(largest.prefix) {
			consider(child, largest.regions/2)
		}
	}
	return deal(append(open, leaves...), parts), ctx.Err()
}

// deal gives each subtree, the largest first, to the part that has least so far.
func deal(subtrees []guess, parts int) [][]string {
	slices.SortStableFunc(subtrees, func(a, b guess) int { return cmp.Compare(b.regions, a.regions) })
	plan, loads := make([][]string, parts), make([]float64, parts)
	for _, g := range subtrees {
		least := slices.Index(loads, slices.Min(loads))
		plan[least], loads[least] = append(plan[least], g.prefix), loads[least]+g.regions
	}
	return plan
}
