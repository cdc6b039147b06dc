package eqtree_test

import (
	"fmt"
	"sync"
	"testing"

	"eqtree"
	"eqtree/verify"
)

func TestJobsOnOnePolicyRunInParallel(t *testing.T) {
	ctx, options := t.Context(), eqtree.Options{Box: "0:1,0:0.75", Assume: []string{"x0 < 0.25 or x1 <= 0.5"}, Assert: []string{"y0 <= 0.5"}}
	fromTree, _ := loadWithWarnings(t, hingeTree(t, ""), options)
	var jobs sync.WaitGroup
	for _, policy := range []*eqtree.Policy{must(eqtree.New(ctx, hinge, options)), fromTree} {
		for range 4 {
			jobs.Go(func() {
				var paths []string
				for region, err := range policy.Regions(ctx, verify.RegionOptions{}) {
					paths = append(paths, must(region, err).Path)
				}
				got := fmt.Sprintln(paths, must(policy.Verify(ctx, verify.Options{})).Verdict,
					must(policy.Reach(ctx, eqtree.ReachOptions{})).Ranges[0].Max.Value, must(policy.Evaluate(ctx, []float64{1, 0.25}))[0].Outputs)
				if got != "[T E] holds 0.5 [0.25]\n" {
					t.Errorf("got %s", got)
				}
			})
		}
	}
	jobs.Wait()
}
