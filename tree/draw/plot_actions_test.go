package draw_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"testing"

	"eqtree/internal/describe"
	"eqtree/internal/style"
	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/draw"
	"eqtree/tree/draw/internal/slice"
)

func pixels(t *testing.T, built *tree.Tree, options draw.PlotOptions) image.Image {
	t.Helper()
	var file bytes.Buffer
	must(draw.PlotTree(t.Context(), &file, built, nil, options))
	return must(png.Decode(&file))
}

// thirds chooses its three actions on a < -1/3, between, and on a > 1/3, across many regions.
func thirds(t *testing.T) *tree.Tree {
	const units = 12
	net := random(network.Argmax, 2, units, 3)
	hidden, last := &net.Layers[0], &net.Layers[1]
	hidden.Weights[0], hidden.Weights[1], hidden.Bias[0] = 1, 0, 2 // always on
	clear(last.Weights)
	last.Weights[0], last.Weights[2*units], last.Bias = -3, 3, []float64{5, 0, -7}
	built, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, parse(net, square), tree.BuildOptions{Workers: 1, Compress: tree.Prune})
	if err != nil || built.Leaves() < 20 {
		t.Fatal(err, built.Leaves())
	}
	return built
}

func TestAnActionsAreaHasNoEdgesOrSeams(t *testing.T) {
	picture := pixels(t, thirds(t), draw.PlotOptions{})
	size := picture.Bounds().Size()
	for y := size.Y / 10; y < size.Y*7/10; y++ {
		runs, before := 0, false
		for x := range size.X {
			inside := color.NRGBAModel.Convert(picture.At(x, y)) == style.Action(1, 3)
			if inside && !before {
				runs++
			}
			before = inside
		}
		if runs != 1 {
			t.Fatalf("row %d crosses the middle action in %d parts", y, runs)
		}
	}
}

func TestNoSheetHidesAnother(t *testing.T) {
	built := thirds(t)
	for _, view := range [][2]float64{{0, 0}, {90, 60}, {-120, 35}, {45, 90}} {
		picture, counts := pixels(t, built, draw.PlotOptions{Surface: true, Azimuth: view[0], Elevation: view[1]}), map[color.Color]float64{}
		for y := range picture.Bounds().Dy() {
			for x := range picture.Bounds().Dx() {
				counts[color.NRGBAModel.Convert(picture.At(x, y))]++
			}
		}
		for action := range 2 {
			if ratio := counts[style.Action(action, 3)] / counts[style.Action(2, 3)]; !(math.Abs(ratio-1) < 0.02) {
				t.Errorf("from %v, action %d shows %.2f times as much as the top one", view, action, ratio)
			}
		}
	}
}

func TestScoresAgreeWithEval(t *testing.T) {
	net := random(network.Argmax, 2, 6, 5, 3)
	built := build(t, net, square+"action left, wait, right\nassume abs(a) + abs(b) > 0.5")
	view := must(slice.ChooseView(t.Context(), built.Spec(), net, nil, nil))
	inside := must(slice.New(t.Context(), describe.Own(built), view.Domain, view.Window())).Inside
	scores, met := must(slice.Scores(t.Context(), net, view, inside)), 0
	for _, point := range samples(testkit.Rand(3), 2, 200) {
		for _, vertex := range scores.Visible([][]float64{{must(strconv.ParseFloat(point[0], 64)), must(strconv.ParseFloat(point[1], 64))}}) {
			piece, drawn := scores.PieceAt(vertex)
			for i, line := range piece.Outputs {
				if want := must(built.Evaluator(nil).Scores(point))[i]; math.Abs(line.At(vertex)-want) > 1e-9 {
					t.Fatalf("at %v score %d is drawn as %v, want %v", point, i, line.At(vertex), want)
				}
			}
			if drawn {
				met++
			}
		}
	}
	if met < 100 {
		t.Errorf("only %d points are drawn", met)
	}
	for _, options := range []draw.PlotOptions{{}, {Surface: true}, {Axes: []int{1}}} {
		var svg bytes.Buffer
		options.SVG, options.Scores = true, []int{2, 0}
		must(draw.PlotTree(t.Context(), &svg, built, nil, options))
		text, _ := readSVG(t, svg.Bytes())
		wantParts(t, text, "chosen", "score", "left", "right")
	}
}

func TestFoldedBoxesGiveEachActionsShare(t *testing.T) {
	net := &network.Network{Final: network.Argmax, Layers: []network.Layer{ // the first rule is a > 0, and then action 1 begins at 3
		{In: 1, Out: 1, Weights: []float64{1}, Bias: []float64{0}, Slopes: []float64{0}},
		{In: 1, Out: 2, Weights: []float64{0, 1}, Bias: []float64{3, 0}},
	}}
	for _, c := range []struct {
		domain string
		points [][]string
		want   []string
	}{
		{"input a in [-1, 4]", nil, []string{"share of its volume (sampled", "stay: ≈75%, 1 leaf", "go: ≈25%, 1 leaf"}},
		{"input a in {-1, 1, 4, 5, 100}", nil, []string{"go: ≈75%", "stay: ≈25%"}},
		{"input a", nil, []string{"not its share of the volume", "stay: 50.0% of the leaves"}},
		{"input a in [-1, 4]", [][]string{{"-1"}, {"3.5"}}, []string{"share of the recorded points", "go: 100%, 1 leaf", "stay: 0%, 1 leaf"}},
	} {
		built, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, parse(net, c.domain+"\naction stay, go"), tree.BuildOptions{Workers: 1, Compress: tree.Prune})
		if err != nil {
			t.Fatal(err)
		}
		options := draw.DiagramOptions{MaxDepth: 1}
		if c.points != nil {
			options.Visits = must(built.Evaluator(nil).Visits(t.Context(), c.points))
		}
		text, _ := diagram(t, built, options)
		wantParts(t, text, append(c.want, "… 2 leaves")...)
		var dot bytes.Buffer
		if err := draw.DOT(t.Context(), &dot, built, options); err != nil {
			t.Fatal(err)
		}
		wantParts(t, dot.String(), c.want[1:]...)
	}
}
