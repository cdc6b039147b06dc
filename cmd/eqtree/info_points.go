package main

import (
	"fmt"
	"math"
	"slices"

	"eqtree"
	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/points"
	"eqtree/tree"
)

// visitsJSON tells how recorded points lie in the regions.
type visitsJSON struct {
	Count   int `json:"count"`
	Outside int `json:"outside"`
	Regions int `json:"regions"` // that hold any
	// The fewest regions that hold that percentage of the points inside the domain.
	Cover90 int `json:"cover90"`
	Cover99 int `json:"cover99"`
}

func summarizeVisits(v *tree.Visits) *visitsJSON {
	if v == nil {
		return nil
	}
	counts, inside := v.Leaves(), v.At(nil)
	cover := func(percent int) (regions int) {
		for held := 0; 100*held < percent*inside; regions++ {
			held += counts[regions]
		}
		return regions
	}
	return &visitsJSON{v.Points, v.Points - inside, len(counts), cover(90), cover(99)}
}

type infoPoints struct {
	*visitsJSON
	// How a simplified tree does at those inside the domain.
	Seen      *float64 `json:"seen,omitempty"`
	Agreement *float64 `json:"agreement,omitempty"`

	visits   *tree.Visits
	agreeing int
}

// describePoints returns nil without --points.
func describePoints(in *invocation, src *eqtree.Policy, flag *pointsFlag) (*infoPoints, error) {
	table, visits, err := flag.visits(in, src)
	if table == nil {
		return nil, err
	}
	p := &infoPoints{visitsJSON: summarizeVisits(visits), visits: visits}
	if isSimplified(src) && p.Outside < p.Count {
		err = p.compare(in, src, table)
	}
	return p, err
}

// compare runs a simplified tree and its network at the points.
func (p *infoPoints) compare(in *invocation, src *eqtree.Policy, table *points.Table) error {
	evaluator, source, seen := src.Tree().Evaluator(src.Spec()), simplificationOf(src).Source, 0.0
	for i, x := range table.Texts() {
		answer, err := evaluator.AtDecimals(in.ctx, x)
		if err != nil {
			return err
		} else if !answer.Inside {
			continue
		}
		y := source.Raw(table.Rows[i].Values)
		source.Finish(y)
		if answer.Action >= 0 {
			best := slices.Max(y)
			if seen = max(seen, best-y[answer.Action]); slices.Index(y, best) == answer.Action {
				p.agreeing++
			}
		}
		for k, own := range answer.Outputs {
			seen = max(seen, math.Abs(own-y[k]))
		}
		if !(seen <= math.MaxFloat64) {
			return fmt.Errorf("%s: the network is undefined at this point, or overflows", table.Place(i))
		}
	}
	if p.Seen = &seen; src.Spec().Actions != nil {
		agreement := float64(p.agreeing) / float64(p.Count-p.Outside)
		p.Agreement = &agreement
	}
	return nil
}

func (p *infoPoints) print(in *invocation) {
	in.field("points", describe.Points(p.visits, "region", "regions"))
	if p.Outside < p.Count {
		in.field("", fmt.Sprintf("of those inside the domain, 90%% lie in %s, and 99%% in %s",
			display.Count(p.Cover90, "region", "regions"), display.Count(p.Cover99, "region", "regions")))
	}
	if p.Seen != nil {
		in.field("  seen", "an error of "+describe.Seen(*p.Seen)+" at one of them, and no more at any")
	}
	if p.Agreement != nil {
		in.field("  sampled", describe.Agreement(p.agreeing, p.Count-p.Outside)+" inside")
	}
}
