package draw

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/expr"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree"
	"eqtree/tree/draw/internal/slice"
	"eqtree/verify"
)

// PlotOptions adjust a plot. The zero value is a PNG map over the first two
// inputs that vary, with the others near the middle of the domain.
type PlotOptions struct {
	SVG, PDF bool // the format, if it is not PNG
	Title    string
	Axes     []int // one or two inputs
	Output   int   // the one to show, unless the leaves are actions
	// Points are drawn on top, projected onto the axes. A map also tells each region's
	// share of them, unless it is a model's slice, whose regions are its own.
	Points [][]float64
	// VisitedOnly leaves blank the regions that no point reaches.
	VisitedOnly bool
	// Surface draws the output in three dimensions. It is seen from Azimuth and
	// Elevation, in degrees, or from a default place if Elevation is zero.
	Surface            bool
	Azimuth, Elevation float64
	// Scores, if not nil, are the actions whose scores are drawn beside the choice between them.
	Scores []int
	// Asserts, if set, are verified on the slice, and shaded where they fail.
	Asserts *AssertOptions

	aimed *verify.Report // what choosing the view found of the asserts
}

// MostScores is how many actions' scores fit one plot.
const MostScores = 11

// A source is what a plot is of. Its tree is the user's, and nil for a model.
type source struct {
	net  *network.Network
	tree *tree.Tree
}

// A Plotted says what a plot shows.
type Plotted struct {
	Axes []int
	// Lower and Upper bound each input in the picture, and are equal off the axes.
	Lower, Upper []float64
	Regions      int
	Points       int // those within the axes' ranges
	// Samples is the number of places at which a curved network was evaluated. Its
	// picture is interpolated between them, and has no regions. Otherwise it is 0.
	Samples int
	// Undefined counts those at which it had no finite value.
	Undefined int
	Judged    *Judged // nil without asserts
}

// PlotTree draws a slice of a tree. A nil spec means the tree's own. Any other
// must have been parsed with the tree's Spec.Text as its Base.
func PlotTree(ctx context.Context, w io.Writer, t *tree.Tree, spec *invariants.Spec, options PlotOptions) (*Plotted, error) {
	if spec == nil {
		spec = t.Spec()
	}
	if options.Scores != nil && t.Simplified() != nil {
		return nil, errors.New("a simplified tree has actions but no scores; plot the model")
	}
	view, err := options.view(ctx, t.Network(), spec)
	if err != nil {
		return nil, err
	}
	return options.plot(ctx, w, source{t.Network(), t}, t, view, true)
}

// PlotModel builds the tree of the slice alone, and draws it. A curved network has no
// tree, so it is sampled on a grid, and the build options play no part.
func PlotModel(ctx context.Context, w io.Writer, model *network.Model, spec *invariants.Spec, build tree.BuildOptions, options PlotOptions) (*Plotted, error) {
	if err := expr.Validate(model.Network); err != nil {
		return nil, err
	}
	view, err := options.view(ctx, model.Network, spec)
	if err != nil {
		return nil, err
	}
	whole := view.Flat()
	if options.VisitedOnly && (!whole || model.Network.Curved != nil) {
		return nil, errors.New("--visited needs the regions of the whole domain; plot a tree, or a piecewise-linear model with two inputs that vary")
	}
	narrowed := view.Within(spec)
	if point, err := solver.Solve(ctx, narrowed, narrowed.Domain()); err != nil {
		return nil, err
	} else if point == nil {
		return nil, emptySlice(view)
	}
	if model.Network.Curved != nil {
		return options.plotSamples(ctx, w, model.Network, view)
	}
	t, _, err := tree.BuildInMemory(ctx, model, narrowed, build)
	if err != nil {
		return nil, err
	}
	return options.plot(ctx, w, source{net: model.Network}, t, view, whole)
}

func (o *PlotOptions) validate(spec *invariants.Spec) error {
	switch {
	case len(o.Axes) > 2 || len(o.Axes) == 2 && o.Axes[0] == o.Axes[1]:
		return errors.New("a plot takes one axis, or two different ones")
	case slices.ContainsFunc(o.Axes, func(input int) bool { return input < 0 || input >= spec.Inputs }):
		return fmt.Errorf("the axes %v are not all among the %d inputs", o.Axes, spec.Inputs)
	case o.Output < 0 || o.Output >= spec.Outputs:
		return fmt.Errorf("there is no output %d among the %d outputs", o.Output, spec.Outputs)
	case o.Scores != nil && spec.Actions == nil:
		return errors.New("this policy chooses no action, so it has outputs and no scores")
	case len(o.Scores) > MostScores:
		return fmt.Errorf("a plot has room for the scores of %d actions, and not %d; choose some with --of", MostScores, len(o.Scores))
	case o.Scores != nil && len(o.Scores) == 0 || slices.ContainsFunc(o.Scores, func(action int) bool { return action < 0 || action >= spec.Outputs }):
		return fmt.Errorf("the scores %v are not some of the %d actions", o.Scores, spec.Outputs)
	case o.Scores != nil && o.VisitedOnly:
		return errors.New("--visited blanks regions of the tree, and the scores have regions of their own; leave out one")
	case slices.ContainsFunc(o.Points, func(point []float64) bool { return len(point) != spec.Inputs }):
		return fmt.Errorf("each point needs %d values", spec.Inputs)
	case !(0 <= o.Elevation && o.Elevation <= 90 && -360 <= o.Azimuth && o.Azimuth <= 360):
		return errors.New("the azimuth must lie within ±360 degrees, and the elevation between 0 and 90")
	case o.Asserts != nil:
		return o.Asserts.validate()
	}
	return nil
}

func (o *PlotOptions) view(ctx context.Context, net *network.Network, spec *invariants.Spec) (*slice.View, error) {
	if err := o.validate(spec); err != nil {
		return nil, err
	}
	if err := solver.RequireSatisfiable(ctx, spec); err != nil {
		return nil, err
	}
	view, err := slice.ChooseView(ctx, spec, net, o.Axes, o.Points)
	if err == nil && o.Asserts != nil {
		o.aimed, err = o.Asserts.aim(ctx, net, view, len(o.Axes) > 0)
	}
	return view, err
}

// plot counts the points only on a whole tree, and not on that of a slice.
func (o *PlotOptions) plot(ctx context.Context, w io.Writer, source source, t *tree.Tree, view *slice.View, whole bool) (*Plotted, error) {
	var visits *tree.Visits
	var err error
	if whole && o.Points != nil {
		decimals := each(o.Points, func(point []float64) []string { return each(point, display.Float) })
		if visits, err = t.Evaluator(nil).Visits(ctx, decimals); err != nil {
			return nil, err
		}
	}
	shown, err := describe.New(t, visits, o.VisitedOnly)
	if err != nil {
		return nil, err
	}
	s, err := slice.New(ctx, shown, view.Domain, view.Window())
	if err != nil {
		return nil, err
	}
	if len(s.Pieces) == 0 && len(s.Inside) > 0 && o.VisitedOnly {
		return nil, fmt.Errorf("no recorded point reaches a region of the picture%s; choose another slice with --fix, or leave out --visited", where(view))
	}
	c := &chart{Ending: describe.EndingOf(t, nil), View: view, Slice: s, Simplified: t.Simplified() != nil}
	c.Notes = append([]string{display.Count(s.Leaves, "region", "regions") + where(view)}, shown.Prose(noteLength)...)
	if c.Simplified {
		c.Notes[0] = describe.NotTheNetwork + " " + c.Notes[0]
	} else if visits != nil && view.Spec.Actions != nil {
		if c.Visits, err = visitsByAction(ctx, t, visits); err != nil {
			return nil, err
		}
	}
	return o.draw(ctx, w, c, source)
}

// visitsByAction words the share of the recorded points at which each action is chosen.
func visitsByAction(ctx context.Context, t *tree.Tree, visits *tree.Visits) ([]string, error) {
	counts := make([]int, len(t.Spec().Actions))
	for at, err := range t.Walk(ctx) {
		if err != nil {
			return nil, err
		}
		if here := visits.At(at.Path()); here == 0 {
			at.Skip()
		} else if at.IsLeaf() {
			counts[at.Action()] += here
		}
	}
	return each(counts, func(count int) string { return describe.Visited(count, visits.Points) }), nil
}

func (o *PlotOptions) plotSamples(ctx context.Context, w io.Writer, net *network.Network, view *slice.View) (*Plotted, error) {
	s, err := slice.Sample(ctx, net, view, o.Output)
	if err != nil {
		return nil, err
	}
	if s.Undefined > 0 && len(s.Pieces) == 0 {
		return nil, fmt.Errorf("the network is undefined or overflows all over the picture%s; choose other ranges with --box", where(view))
	}
	notes := []string{
		"Interpolated from " + display.Count(s.Samples, "sample", "samples") + where(view),
		"A curved network has no exact regions, and what lies between the samples may be missed.",
	}
	if s.Undefined > 0 {
		notes = append(notes, "The network is undefined or overflows at "+display.Count(s.Undefined, "sample", "samples")+", and is not drawn there.")
	}
	return o.draw(ctx, w, &chart{Ending: describe.Ending{Final: network.None}, View: view, Slice: s, Notes: notes}, source{net: net})
}

func (o *PlotOptions) draw(ctx context.Context, w io.Writer, c *chart, source source) (_ *Plotted, err error) {
	view, s := c.View, c.Slice
	if len(s.Pieces) == 0 {
		return nil, emptySlice(view)
	}
	c.Output, c.Points, c.Title, c.VisitedOnly = o.Output, s.Visible(o.Points), o.Title, o.VisitedOnly
	c.Surface, c.Azimuth, c.Elevation = o.Surface && len(view.Axes) == 2, o.Azimuth, o.Elevation
	if view.Spec.Actions != nil {
		c.Areas = areasOf(s, view.Spec.Actions)
	}
	if c.Elevation == 0 {
		c.Azimuth, c.Elevation = 30, 28
		if c.Areas != nil && o.Scores == nil { // flatter sheets stack closer
			c.Elevation = min(22, 80/float64(len(c.Areas)))
		}
	}
	c.Notes = append(c.Notes, view.Caveats(view.Axes)...)
	plotted := &Plotted{view.Axes, slices.Clone(s.Values), slices.Clone(s.Values), s.Leaves, len(c.Points), s.Samples, s.Undefined, nil}
	if o.Scores != nil {
		c.Scored = o.Scores
		if c.Scores, err = slice.Scores(ctx, source.net, view, s.Inside); err != nil {
			return nil, err
		}
	}
	if o.Asserts != nil {
		if plotted.Judged, err = o.Asserts.judge(ctx, c, source, o.aimed); err != nil {
			return nil, err
		}
	}
	for _, axis := range s.Axes {
		plotted.Lower[axis.Input], plotted.Upper[axis.Input] = axis.Lower, axis.Upper
	}
	return plotted, c.encode(ctx, w, formatOf(o.SVG, o.PDF))
}

// where words the values of the inputs off the axes, if there are any.
func where(view *slice.View) string {
	const most = 7
	var parts []string
	values, others := view.Window().Values, view.Others()
	for _, i := range others[:min(len(others), most)] {
		parts = append(parts, view.Spec.Variables[i].Name+" = "+display.Float(display.Written(values[i])))
	}
	if len(others) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(others)-most))
	}
	if parts == nil {
		return ""
	}
	return " at " + strings.Join(parts, ", ")
}

func emptySlice(view *slice.View) error {
	return fmt.Errorf("the domain has no point in the picture%s; choose another slice with --fix, or other ranges with --box", where(view))
}
