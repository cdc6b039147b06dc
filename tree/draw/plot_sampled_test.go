package draw_test

import (
	"bytes"
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/testkit"
	"eqtree/internal/unit"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/draw"
	"eqtree/tree/draw/internal/slice"
)

// through returns a network with a curve on each raw output.
func through(kind unit.Kind, net *network.Network) *network.Network {
	g, x := expr.New(net.Inputs())
	curved := must(g.Network(g.Curve(g.Apply(net, x), kind)))
	curved.Final, curved.Scale, curved.Offset = net.Final, net.Scale, net.Offset
	return curved
}

func plotCurved(ctx context.Context, net *network.Network, spec string, options draw.PlotOptions) (string, *draw.Plotted, error) {
	var picture bytes.Buffer
	options.SVG = true
	plotted, err := draw.PlotModel(ctx, &picture, &network.Model{Network: net}, parse(net, spec), tree.BuildOptions{}, options)
	return picture.String(), plotted, err
}

func TestSamplesAgreeWithEval(t *testing.T) {
	for _, e := range examples() {
		net := through(unit.Tanh, e.net)
		spec, output := parse(net, e.spec), net.Outputs()-1
		view := must(slice.ChooseView(t.Context(), spec, net, nil, nil))
		s := must(slice.Sample(t.Context(), net, view, output))
		compareWithEval(t, e.name, view, s, tree.NewEvaluator(net, spec), 100, func(point []float64, vertex slice.Vertex, piece slice.Piece, want tree.Answer) {
			// Interpolation misses most at a kink, by about its slope times a cell.
			const miss = 0.05
			if net.Final == network.Argmax {
				if scores := net.Raw(point); scores[piece.Action] < slices.Max(scores)-miss {
					t.Fatalf("%s: at %v the picture has action %d, and the scores are %v", e.name, point, piece.Action, scores)
				}
			} else if got := piece.Outputs[0].At(vertex); !(math.Abs(got-want.Outputs[output]) <= miss) {
				t.Fatalf("%s: at %v the picture has %v; want %+v", e.name, point, got, want)
			}
		})
	}
}

func TestASampledPictureSaysSo(t *testing.T) {
	for _, options := range []draw.PlotOptions{{}, {Surface: true}, {Axes: []int{1}}} {
		options.Points = [][]float64{{0.5, 0.25}}
		picture, plotted, err := plotCurved(t.Context(), through(unit.Sin, xor()), square+"assume a + b <= -1", options)
		if err != nil || plotted.Samples == 0 || plotted.Regions != 0 || plotted.Undefined != 0 || strings.Contains(picture, "NaN") {
			t.Fatalf("got %+v, %v", plotted, err)
		}
		text, _ := readSVG(t, []byte(picture))
		wantParts(t, text, "Interpolated from", "no exact regions", "excluded by the invariants")
	}
}

func TestWhatIsUndefinedIsLeftBlank(t *testing.T) {
	g, x := expr.New(1)
	root := must(g.Network(g.Add(x, g.Scale(g.Curve(x, unit.Sqrt), 0))))
	for spec, want := range map[string]int{"input a in [0, 0.3]": 0, "input a in [-1, 3]": 160} {
		picture, plotted, err := plotCurved(t.Context(), root, spec, draw.PlotOptions{})
		if err != nil || plotted.Undefined != want || strings.Contains(picture, "is undefined") != (want > 0) {
			t.Errorf("%s: got %+v, %v; want %d undefined", spec, plotted, err, want)
		}
	}
	if _, _, err := plotCurved(t.Context(), root, "input a in [-2, -1]", draw.PlotOptions{}); err == nil || !strings.Contains(err.Error(), "undefined") {
		t.Errorf("got %v", err)
	}
}

func TestASampledPictureStopsWithItsContext(t *testing.T) {
	net := through(unit.Tanh, nearTie())
	testkit.Interrupt(t, func(ctx context.Context) (string, error) {
		picture, _, err := plotCurved(ctx, net, "input a in {0, 1, 2}", draw.PlotOptions{})
		return picture, err
	})
}
