package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/internal/style"
	"eqtree/invariants"
	"eqtree/tree"
	"eqtree/tree/draw"
	"eqtree/verify"
)

func init() {
	register(&command{
		name:    "plot",
		usage:   "SOURCE [SPEC...] -o FILE",
		summary: "draw the regions, the surface or a closed loop's runs, as PNG, SVG or PDF",
		details: `Inputs off the axes take the values of --fix, or else lie near the middle of the domain.
Given a model, plot builds only the slice that it draws. A curved network has no regions,
so its picture is interpolated from samples.

Asserts, from --assert or a SPEC, are hatched where they fail on the slice. Their verdicts are about
the whole domain, and do not change the exit code. --assert also picks the default axes, and moves
the inputs that --fix leaves open to a counterexample.

With --steps, plot draws the closed loop: the proved ranges of the states at each step, sample runs,
the asserted limits and any run that breaks one. Each state has a panel over time; --of picks some,
and --axes names two for a plane.`,
		examples: []string{
			"eqtree plot car.eqt -o regions.png",
			"eqtree plot car.eqt --surface --points run.csv -o surface.svg",
			"eqtree plot dqn.zip car.inv --assert 'velocity > 0.03 -> action == right' -o fails.pdf",
			"eqtree plot dqn.zip car.inv --scores -o q.png",
			"eqtree plot pole.onnx pole.inv --axes angle,spin --fix position=0,speed=0 -o slice.png",
			"eqtree plot car.onnx loop.inv --steps 100 --axes position,velocity -o tube.png",
		},
		minArgs: 1,
		groups:  modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag,
		setup:   setupPlot,
	})
}

type plotFlags struct {
	output, of        string
	scores, noAsserts bool
	points            *pointsFlag
	axes              []string
	view              []float64
	options           draw.PlotOptions
	build             *tree.BuildOptions
	steps             *int
	sample            *verify.SimulateOptions
}

func setupPlot(flags *pflag.FlagSet) func(*invocation) error {
	p := &plotFlags{}
	flags.StringVarP(&p.output, "output", "o", "", "write to `FILE`, which ends in .png, .svg or .pdf")
	flags.StringSliceVar(&p.axes, "axes", nil, "the inputs across and up: `NAME[,NAME]` (default the first two that vary)")
	flags.StringVar(&p.of, "of", "", "the `OUTPUT` to show (default the first); with --scores, the actions; with --steps, the states")
	flags.BoolVar(&p.scores, "scores", false, "add the scores behind the action, such as a DQN's Q-values")
	flags.BoolVar(&p.noAsserts, "no-asserts", false, "leave the asserts of a SPEC out of the picture")
	flags.BoolVar(&p.options.Surface, "surface", false, "draw the output in three dimensions")
	numbersFlag(flags, &p.view, "view", "look at the surface from `AZIMUTH,ELEVATION`, in degrees (default 30,28)")
	p.points = definePoints(flags, "to draw on top and count in each region; - is stdin")
	defineVisited(flags, &p.options.VisitedOnly, "leave blank")
	flags.StringVar(&p.options.Title, "title", "", "put `TEXT` above the picture")
	p.steps, p.sample = defineSteps(flags, "draw the closed loop for `K` control steps"), defineSampling(flags, 20)
	p.build = defineBuildFlags(flags)
	return p.run
}

func (p *plotFlags) run(in *invocation) error {
	if err := p.readOwn(in); err != nil {
		return err
	}
	if *p.steps >= 0 {
		return p.runLoop(in)
	}
	written, err := in.loadAsWritten(in.args)
	if err != nil {
		return err
	}
	in.enclosed = notation.Nonlinear(written.Spec())
	src, err := written.Enclosed(in.ctx)
	if err == nil {
		err = src.RequireDomain()
	}
	if err != nil {
		return err
	}
	for _, name := range []string{"strategy", "compress", "max-leaves"} {
		if src.Tree() != nil && in.flags.Changed(name) {
			return fmt.Errorf("%s is a tree already; give --%s when you build it, or plot the model", in.args[0], name)
		}
		if src.Tree() == nil && src.Model().Network.Curved != nil && in.flags.Changed(name) {
			return fmt.Errorf("%s is curved, so plot samples it and builds no tree; leave out --%s", in.args[0], name)
		}
	}
	if err := cmp.Or(p.readNames(src.Spec(), notation.States(written.Spec())), p.chooseAsserts(in, written.Spec())); err != nil {
		return err
	}
	recorded, err := p.points.read(in, src)
	if err != nil {
		return err
	}
	p.options.Points = recorded.Values()
	if err := in.checkOutput(p.output); err != nil {
		return err
	}
	var picture bytes.Buffer
	in.watchBuild(p.build)
	plotted, err := stream.Call(in.ctx, func() (*draw.Plotted, error) {
		if src.Tree() != nil {
			return draw.PlotTree(in.ctx, &picture, src.Tree(), src.Spec(), p.options)
		}
		return draw.PlotModel(in.ctx, &picture, src.Model(), src.Spec(), *p.build, p.options)
	})
	if err != nil {
		return err
	}
	if err := in.writeOutput(p.output, func(w io.Writer) error { _, err := picture.WriteTo(w); return err }); err != nil {
		return err
	}
	return p.report(in, src.Spec(), plotted)
}

// readOwn checks the flags that need no source.
func (p *plotFlags) readOwn(in *invocation) error {
	format, known := style.FormatOf(p.output)
	switch {
	case p.output == "":
		return in.usageError("plot needs -o FILE, ending in .png, .svg or .pdf")
	case !known:
		return fmt.Errorf("plot writes PNG, SVG and PDF; end the name %s in .png, .svg or .pdf", p.output)
	case *p.steps < 0 && (in.flags.Changed("runs") || in.flags.Changed("seed")):
		return in.usageError("--runs and --seed choose runs of a closed loop, so they need --steps")
	case p.noAsserts && in.flags.Changed("assert"):
		return in.usageError("give either --assert or --no-asserts")
	case p.view != nil && !p.options.Surface:
		return errors.New("--view turns a surface; add --surface")
	case p.view != nil && (len(p.view) != 2 || p.view[1] <= 0):
		return errors.New("--view takes an azimuth and an elevation above 0, in degrees, such as 30,28")
	case p.view != nil:
		p.options.Azimuth, p.options.Elevation = p.view[0], p.view[1]
	}
	p.options.SVG, p.options.PDF = format == style.SVG, format == style.PDF
	return nil
}

// readNames turns --axes and --of into indices.
func (p *plotFlags) readNames(spec *invariants.Spec, states []invariants.Variable) (err error) {
	for _, name := range p.axes {
		input, err := plotIndex("axes", name, "x", spec.Variables[:spec.Inputs])
		if _, missing := plotIndex("axes", name, "", states); err != nil && missing == nil {
			return fmt.Errorf("--axes: %s is a state, and only inputs can be the axes of a map; choose from %s, or draw states with --steps",
				strings.TrimSpace(name), display.Abridge(notation.InputNames(spec)))
		} else if err != nil {
			return err
		}
		p.options.Axes = append(p.options.Axes, input)
	}
	if p.scores {
		return p.chooseScores(spec)
	}
	if p.of != "" && spec.Actions != nil {
		return errors.New("--of picks an output, and under argmax the picture shows the action; leave it out, or add --scores")
	}
	if p.of != "" {
		p.options.Output, err = plotIndex("of", p.of, "y", spec.Variables[spec.Output(0):spec.Output(spec.Outputs)])
	}
	return err
}

// chooseScores reads --of as actions. Without it all are drawn.
func (p *plotFlags) chooseScores(spec *invariants.Spec) error {
	actions := make([]invariants.Variable, len(spec.Actions))
	p.options.Scores = []int{} // the plot refuses a policy without actions
	for i, name := range spec.Actions {
		if actions[i].Name = name; p.of == "" {
			p.options.Scores = append(p.options.Scores, i)
		}
	}
	if p.of == "" || spec.Actions == nil {
		return nil
	}
	for name := range strings.SplitSeq(p.of, ",") {
		action, err := plotIndex("of", name, "y", actions)
		if err != nil {
			return err
		}
		p.options.Scores = append(p.options.Scores, action)
	}
	return nil
}

// plotIndex finds a variable by its name, its label, or a letter, if there is one, and its index.
func plotIndex(flag, name, letter string, variables []invariants.Variable) (int, error) {
	name = strings.TrimSpace(name)
	var names []string
	for i, v := range variables {
		if name == v.Name || letter != "" && name == fmt.Sprint(letter, i) {
			return i, nil
		}
		names = append(names, v.Name)
	}
	if i := slices.IndexFunc(variables, func(v invariants.Variable) bool { return name != "" && name == v.Label }); i >= 0 {
		return i, nil
	}
	if nearest := display.Nearest(name, names); nearest != "" {
		return 0, fmt.Errorf("--%s: nothing is called %q; did you mean %s?", flag, name, nearest)
	}
	return 0, fmt.Errorf("--%s: nothing is called %q; choose from %s", flag, name, strings.Join(names, ", "))
}

func (p *plotFlags) report(in *invocation, spec *invariants.Spec, plotted *draw.Plotted) error {
	if missing := len(p.options.Points) - plotted.Points; missing > 0 {
		in.warn(fmt.Sprintf("%d of the %d points lie beyond the axes, and are not drawn", missing, len(p.options.Points)))
	}
	if plotted.Undefined > 0 {
		in.warn("the network is undefined or overflows at " + display.Count(plotted.Undefined, "sample", "samples") + ", and is not drawn there")
	}
	if p.options.Surface && len(plotted.Axes) == 1 {
		in.warn("a surface needs two axes, so this is the output along one")
	}
	type axis struct {
		Name string  `json:"name"`
		Min  float64 `json:"min"`
		Max  float64 `json:"max"`
	}
	names := notation.InputNames(spec)
	var axes []axis
	var ranges, values []string
	for _, i := range plotted.Axes {
		axes = append(axes, axis{names[i], plotted.Lower[i], plotted.Upper[i]})
		lower, upper := display.Bounds(plotted.Lower[i], plotted.Upper[i])
		ranges = append(ranges, fmt.Sprintf("%s in [%s, %s]", names[i], display.Float(lower), display.Float(upper)))
	}
	fixed := map[string]float64{}
	for i, name := range names {
		if !slices.Contains(plotted.Axes, i) {
			fixed[name], values = plotted.Lower[i], append(values, name+" = "+display.Float(plotted.Lower[i]))
		}
	}
	result := map[string]any{"output": p.output, "domain": spec.Text, "axes": axes, "fixed": fixed, "regions": plotted.Regions, "points": plotted.Points}
	shows := "with " + display.Count(plotted.Regions, "region", "regions")
	if result["sampled"] = plotted.Samples > 0; plotted.Samples > 0 {
		result["samples"], result["regions"] = plotted.Samples, nil
		shows = "interpolated from " + display.Count(plotted.Samples, "sample", "samples") + "; a curved network has no exact regions"
	}
	if p.scores {
		scored := make([]string, len(p.options.Scores))
		for i, action := range p.options.Scores {
			scored[i] = spec.Actions[action]
		}
		result["scores"] = scored
	}
	asserts := p.judged(in, plotted.Judged)
	result["asserts"] = asserts
	return in.report(result, func() {
		in.field("plot", p.output+", "+shows)
		in.field("axes", strings.Join(ranges, ", "))
		if values != nil {
			in.field("slice", strings.Join(values, ", "))
		}
		in.field("domain", spec.Summary)
		p.printJudged(in, plotted.Judged, asserts)
	})
}
