package draw

import (
	"cmp"
	"context"
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/style"
	"eqtree/tree"
	"eqtree/tree/draw/internal/slice"
)

const (
	// volumeSamples is how many random inputs estimate volumes, and fewestSamples how many of them
	// a folded subtree needs for its shares to mean something.
	volumeSamples, fewestSamples = 20_000, 30
	// mostPortions is how many lines a folded box has for its actions.
	mostPortions = 5
)

// A portion is one action's share of a folded subtree.
type portion struct {
	share float64
	ink   color.NRGBA
	text  string
}

// A measure weighs the leaves of a folded subtree of actions. Leaves differ vastly in size, so their
// number is the last resort.
type measure struct {
	points *tree.Visits // recorded or random; nil to count leaves
	fewest int          // that a subtree needs
	remark string       // for the caption
}

func chooseMeasure(ctx context.Context, t *describe.Tree) (*measure, error) {
	const opening = "A folded box gives each action's share of "
	if t.Visits != nil {
		return &measure{t.Visits, 1, opening + "the recorded points that come there."}, nil
	}
	random, err := randomVisits(ctx, t.Tree)
	if err != nil || random == nil {
		return &measure{remark: opening + "its leaves, which is not its share of the volume."}, err
	}
	return &measure{random, fewestSamples, opening + "its volume (sampled at " + display.Count(random.At(nil), "input", "inputs") + " in all)."}, nil
}

// randomVisits sends uniform inputs down a tree. It returns nil if the domain is unbounded, or
// fills too little of the box around it.
func randomVisits(ctx context.Context, t *tree.Tree) (*tree.Visits, error) {
	view, err := slice.ChooseView(ctx, t.Spec(), t.Network(), nil, nil)
	if err != nil || slices.ContainsFunc(view.Inputs, func(input slice.Input) bool { return input.Cropped }) {
		return nil, err
	}
	const mostNumbers = 1_000_000 // for many inputs, fewer points
	random := rand.New(rand.NewPCG(1, 1))
	points := make([][]string, min(volumeSamples, mostNumbers/len(view.Inputs)))
	for k := range points {
		for i, input := range view.Inputs {
			value := input.Lower + random.Float64()*(input.Upper-input.Lower)
			if t.Spec().Variables[i].Integer {
				value = math.Round(value)
			}
			text := display.Float(value)
			if len(input.Stops) > 0 {
				text = input.Stops[random.IntN(len(input.Stops))].RatString()
			}
			points[k] = append(points[k], text)
		}
	}
	visits, err := t.Evaluator(nil).Visits(ctx, points)
	if err != nil || visits.At(nil) < len(points)/20 {
		return nil, err
	}
	return visits, nil
}

// A tally counts leaves, and the points that come to them.
type tally struct {
	action, leaves, points int
}

// A fold is a subtree of actions on its way into a box.
type fold struct {
	box     *box
	tallies map[int]tally
}

func (f *fold) add(m *measure, leaf *tree.Cursor) {
	t := f.tallies[leaf.Action()]
	t.action, t.leaves = leaf.Action(), t.leaves+1
	if m.points != nil {
		t.points += m.points.At(leaf.Path())
	}
	f.tallies[t.action] = t
}

// finish writes the actions into the box, the weightiest first.
func (f *fold) finish(m *measure, actions []string) {
	var all tally
	var tallies []tally
	for _, t := range f.tallies {
		all.leaves, all.points, tallies = all.leaves+t.leaves, all.points+t.points, append(tallies, t)
	}
	slices.SortFunc(tallies, func(a, b tally) int { return cmp.Or(b.points-a.points, b.leaves-a.leaves, a.action-b.action) })
	f.box.lines = []string{"… " + display.Count(all.leaves, "leaf", "leaves")}
	rest := tally{action: -1}
	for i, t := range tallies {
		if len(tallies) > mostPortions && i >= mostPortions-1 {
			rest.leaves, rest.points = rest.leaves+t.leaves, rest.points+t.points
		} else {
			f.box.mix = append(f.box.mix, m.portion(t, all, style.Fit(actionName(actions, t.action), noteSize, 2*maxTickWidth), style.Action(t.action, len(actions))))
		}
	}
	if rest.leaves > 0 {
		f.box.mix = append(f.box.mix, m.portion(rest, all, fmt.Sprint(len(tallies)-mostPortions+1, " others"), style.Gray(hatchGray)))
	}
}

func (m *measure) portion(t, all tally, name string, ink color.NRGBA) portion {
	leaves := display.Count(t.leaves, "leaf", "leaves")
	switch {
	case m.points == nil:
		return portion{float64(t.leaves) / float64(all.leaves), ink, name + ": " + describe.Share(t.leaves, all.leaves) + " of the leaves"}
	case all.points < m.fewest:
		return portion{0, ink, name + ": " + leaves}
	}
	share := float64(t.points) / float64(all.points)
	text := describe.Share(t.points, all.points)
	if m.fewest > 1 && t.leaves < all.leaves { // an estimate
		text = fmt.Sprintf("≈%.0f%%", 100*share)
	}
	return portion{share, ink, name + ": " + text + ", " + leaves}
}
