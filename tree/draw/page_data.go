package draw

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/circuit"
	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/notation"
	"eqtree/internal/style"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/draw/internal/slice"
	"eqtree/tree/internal/projected"
)

// pageData is what the page's scripts read; assets/data.js describes it. Bytes become
// base64, and hold little-endian numbers. No list is nil.
type pageData struct {
	Inputs  []pageInput `json:"inputs"`
	Axes    []int       `json:"axes"`
	Outputs []string    `json:"outputs"`
	Actions []string    `json:"actions"`
	describe.Ending
	Simplified  bool        `json:"simplified"`
	Claims      [][2]string `json:"claims"`
	Points      int         `json:"points"`
	Layers      []pageLayer `json:"layers"`
	Domain      pageCircuit `json:"domain"`
	DrawnDomain pageCircuit `json:"drawnDomain"`
	pageNodes
	ActionColors []string    `json:"actionColors"`
	ScaleColors  []string    `json:"scaleColors"`
	Notes        []string    `json:"notes"`
	Invariants   string      `json:"invariants"`
	Figures      [][2]string `json:"figures"`
}

type pageInput struct {
	Name    string    `json:"name"`
	Label   string    `json:"label"`
	Lower   float64   `json:"lower"`
	Upper   float64   `json:"upper"`
	Ends    [2]string `json:"ends"`
	Cropped bool      `json:"cropped"`
	Value   string    `json:"value"`
	Integer bool      `json:"integer"`
	Stops   []string  `json:"stops"`
}

type pageLayer struct {
	Weights []byte `json:"weights"`
	Bias    []byte `json:"bias"`
	Slopes  []byte `json:"slopes"`
}

type pageCircuit struct {
	Maxima  []pageMaximum   `json:"maxima"`
	Planes  []pageTerm      `json:"planes"`
	Gates   []circuit.Gate  `json:"gates"`
	Root    circuit.Literal `json:"root"`
	Partial bool            `json:"partial"`
}

type pageMaximum struct {
	Variable int        `json:"variable"`
	Terms    []pageTerm `json:"terms"`
}

type pageTerm struct {
	Variables   []int     `json:"variables"`
	Form        []float64 `json:"form"`
	Exact       []string  `json:"exact"`
	Denominator string    `json:"denominator"`
}

// each maps a list, and never returns nil.
func each[A, B any](list []A, f func(A) B) []B {
	mapped := make([]B, len(list))
	for i, a := range list {
		mapped[i] = f(a)
	}
	return mapped
}

func newPageData(ctx context.Context, t *describe.Tree) (*pageData, error) {
	spec, net := t.Spec(), t.Network()
	d := &pageData{Ending: describe.EndingOf(t.Tree, nil), Invariants: strings.Join(notation.Statements(spec), "\n"), Figures: pageFigures(t)}
	if d.Claims = [][2]string{}; t.Simplified() != nil {
		d.Simplified, d.Claims = true, describe.Claims(t.Simplified())
	}
	if t.Visits != nil {
		d.Points = t.Visits.Points
	}
	if err := d.read(ctx, t); err != nil {
		return nil, err
	}
	f, err := slice.ChooseView(ctx, spec, net, nil, nil)
	if err != nil {
		return nil, err
	}
	forPoints, err := slice.Project(ctx, spec, true)
	if err != nil {
		return nil, err
	}
	d.Axes, d.Domain, d.DrawnDomain = f.Axes, newPageCircuit(spec, forPoints), newPageCircuit(spec, f.Domain)
	d.Notes = each(f.Caveats(append(f.Others(), f.Axes...)), display.Clean)
	for i, shown := range f.Inputs {
		v := spec.Variables[i]
		from, to := display.Bounds(shown.Lower, shown.Upper)
		d.Inputs = append(d.Inputs, pageInput{
			Name: display.Clean(v.Name), Label: display.Clean(v.Label),
			Lower: shown.Lower, Upper: shown.Upper, Ends: [2]string{display.Float(from), display.Float(to)}, Cropped: shown.Cropped,
			Value: exact.Compact(shown.Value), Integer: v.Integer, Stops: each(shown.Stops, exact.Compact),
		})
	}
	d.Outputs, d.Actions = each(notation.OutputNames(spec), display.Clean), each(spec.Actions, display.Clean)
	if d.Scale == nil {
		d.Scale, d.Offset = slices.Repeat([]float64{1}, spec.Outputs), make([]float64, spec.Outputs)
	}
	d.Layers = each(net.Layers, func(l network.Layer) pageLayer {
		return pageLayer{appendFloats([]byte{}, l.Weights), appendFloats([]byte{}, l.Bias), appendFloats([]byte{}, l.Slopes)}
	})
	d.ActionColors, d.ScaleColors = pageColors(len(spec.Actions))
	return d, nil
}

func newPageCircuit(spec *invariants.Spec, c *projected.Domain) pageCircuit {
	maxima := each(c.Maxima, func(v int) pageMaximum { return pageMaximum{v, each(spec.Variables[v].Maximum, newPageTerm)} })
	return pageCircuit{maxima, each(c.Planes, newPageTerm), c.Gates(), c.Root, c.Partial}
}

func newPageTerm(t invariants.Term) pageTerm {
	entries := append(each(t.Summands, func(s invariants.Summand) *big.Rat { return s.Coefficient }), t.Constant)
	whole := exact.NewVector(entries)
	return pageTerm{
		Variables:   each(t.Summands, func(s invariants.Summand) int { return s.Variable }),
		Form:        each(entries, exact.Finite),
		Exact:       each(whole.Num, func(n big.Int) string { return n.String() }),
		Denominator: whole.Den.String(),
	}
}

func pageColors(actions int) (ofActions, ofScale []string) {
	const steps = 128
	ofActions = []string{}
	for action := range actions {
		ofActions = append(ofActions, style.Hex(style.Action(action, actions)))
	}
	for step := range steps {
		ofScale = append(ofScale, style.Hex(style.Scale(float64(step)/(steps-1))))
	}
	return ofActions, ofScale
}

func pageCount(n int64) string { return display.Grouped(strconv.FormatInt(n, 10)) }

func pageFigures(t *describe.Tree) [][2]string {
	rows := [][2]string{{"Leaves", pageCount(t.Leaves())}, {"Nodes", pageCount(2*t.Leaves() - 1)}, {"Depth", strconv.Itoa(t.Depth())}}
	if t.Simplified() == nil {
		rows = append(rows, networkFigures(t.Network())...)
	}
	rows = append(rows, [2]string{"Final step", string(describe.Source(t.Tree).Final)})
	if t.Visits != nil {
		rows = append(rows, [2]string{"Points", describe.Points(t.Visits, "leaf", "leaves")})
	}
	for _, text := range t.Assumed() {
		rows = append(rows, [2]string{"Assumed", display.Clean(text)})
	}
	return append(rows, [2]string{"Precision", describe.Precision(t.Tree)})
}

func networkFigures(net *network.Network) [][2]string {
	widths, units := []string{strconv.Itoa(net.Inputs())}, 0
	for _, l := range net.Layers {
		widths = append(widths, strconv.Itoa(l.Out))
		units += len(slices.DeleteFunc(slices.Clone(l.Slopes), func(slope float64) bool { return slope == 1 }))
	}
	levels := units + 1
	if net.Final == network.Argmax {
		levels += net.Outputs() - 1
	}
	full := fmt.Sprintf("2^%d − 1", levels)
	if levels <= 40 {
		full = pageCount(1<<levels - 1)
	}
	return [][2]string{
		{"Unpruned", full + " nodes"},
		{"Network", fmt.Sprintf("%s, with %s", strings.Join(widths, "-"), display.Count(units, "unit that switches", "units that switch"))},
	}
}
