package draw_test

import (
	"bytes"
	"context"
	"image/png"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"eqtree/internal/describe"
	"eqtree/internal/style"
	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/draw"
	"eqtree/tree/draw/internal/slice"
)

// compareWithEval checks at random points that a slice draws just the domain, and calls
// agree at those inside it.
func compareWithEval(t *testing.T, name string, view *slice.View, s *slice.Slice, evaluator *tree.Evaluator, count int,
	agree func(point []float64, vertex slice.Vertex, piece slice.Piece, want tree.Answer),
) {
	t.Helper()
	met := 0
	for _, texts := range samples(testkit.Rand(2), len(view.Axes), count) {
		point := view.Window().Values
		for k, input := range view.Axes {
			point[input] = must(strconv.ParseFloat(texts[k], 64))
		}
		want := must(evaluator.At(t.Context(), point))
		for _, vertex := range s.Visible([][]float64{point}) {
			piece, drawn := s.PieceAt(vertex)
			// A picture cannot show whether an edge belongs to its piece.
			if want.Inside && !drawn || drawn && !want.Inside && !view.Domain.Partial && !onEdge(s, vertex) {
				t.Fatalf("%s: at %v inside is %v, and drawn is %v", name, point, want.Inside, drawn)
			}
			if want.Inside {
				met++
				agree(point, vertex, piece, want)
			}
		}
	}
	if met == 0 {
		t.Errorf("%s: no sample was inside", name)
	}
}

func TestRegionsAgreeWithEval(t *testing.T) {
	for _, e := range examples() {
		built := build(t, e.net, e.spec)
		f := must(slice.ChooseView(t.Context(), built.Spec(), e.net, nil, nil))
		s := must(slice.New(t.Context(), describe.Own(built), f.Domain, f.Window()))
		compareWithEval(t, e.name, f, s, built.Evaluator(nil), 300, func(point []float64, vertex slice.Vertex, piece slice.Piece, want tree.Answer) {
			got := make([]float64, len(piece.Outputs))
			for i, output := range piece.Outputs {
				got[i] = output.At(vertex)
			}
			e.net.Finish(got)
			if len(got) > 0 && math.Abs(got[0]-want.Outputs[0]) > 1e-7 || piece.Action != want.Action && !onEdge(s, vertex) {
				t.Fatalf("%s: at %v the picture has %v, action %d; want %+v", e.name, point, got, piece.Action, want)
			}
		})
	}
}

// onEdge reports whether a point lies within a hair of a piece's edge.
func onEdge(s *slice.Slice, p slice.Vertex) bool {
	for _, piece := range s.Pieces {
		for i, a := range piece.Shape {
			b := piece.Shape[(i+1)%len(piece.Shape)]
			if math.Hypot(p.U-a.U, p.V-a.V)+math.Hypot(p.U-b.U, p.V-b.V) <= math.Hypot(b.U-a.U, b.V-a.V)+1e-12 {
				return true
			}
		}
	}
	return false
}

func TestOnlyThinDomainsAreDrawnThin(t *testing.T) {
	for spec, want := range map[string][3]bool{ // points, segments, polygons
		square + "assume a >= b or a >= -b":                {false, false, true},
		square + "assume a > 0 and b > 0 -> a + b <= 0":    {false, false, true},
		square + "assume a == b":                           {false, true, false},
		square + "assume a > 0.5 or a == 0 and b == 0":     {true, false, true},
		"input a in {0, 1}\ninput b int in [0, 3]":         {true, false, false},
		"input a in [0, 1]\ninput b in {0.1, 0.2, 0.3333}": {false, true, false},
	} {
		f := must(slice.ChooseView(t.Context(), parse(xor(), spec), xor(), nil, nil))
		var got [3]bool
		for _, shape := range must(slice.Inside(t.Context(), f.Domain, xor(), f.Window())) {
			got[min(len(shape), 3)-1] = true
		}
		if got != want {
			t.Errorf("%q has points, segments, polygons %v, want %v", spec, got, want)
		}
	}
}

func TestEveryExampleIsPlottedAlikeFromItsModel(t *testing.T) {
	for _, e := range examples() {
		built := build(t, e.net, e.spec)
		for _, surface := range []bool{false, true} {
			options := draw.PlotOptions{SVG: true, Surface: surface, Title: markup + "\x00\uffff", Points: [][]float64{make([]float64, e.net.Inputs())}}
			var fromTree, fromModel bytes.Buffer
			plotted := must(draw.PlotTree(t.Context(), &fromTree, built, nil, options))
			if bytes.Contains(fromTree.Bytes(), []byte("NaN")) {
				t.Errorf("%s: the picture holds NaN", e.name)
			}
			if surface {
				continue
			}
			text, _ := readSVG(t, fromTree.Bytes())
			wantParts(t, text, markup[:30])
			sliced := must(draw.PlotModel(t.Context(), &fromModel, &network.Model{Network: e.net}, built.Spec(), tree.BuildOptions{Workers: 1}, options))
			if e.net.Final != network.Argmax && sliced.Regions != plotted.Regions {
				t.Errorf("%s: %d regions from the model, and %d from the tree", e.name, sliced.Regions, plotted.Regions)
			}
		}
	}
}

func TestPNGShowsEachActionOnItsShareOfTheMap(t *testing.T) {
	net := nearTie() // action 1 from a = 1 on
	var file bytes.Buffer
	must(draw.PlotTree(t.Context(), &file, build(t, net, "input a in [0, 4]"), nil, draw.PlotOptions{}))
	image := must(png.Decode(&file))
	var counts [2]float64
	for x := range image.Bounds().Dx() {
		r, g, b, _ := image.At(x, image.Bounds().Dy()/4).RGBA()
		for action := range counts {
			if c := style.Action(action, 2); [3]uint8{c.R, c.G, c.B} == [3]uint8{uint8(r), uint8(g), uint8(b)} {
				counts[action]++
			}
		}
	}
	if ratio := counts[1] / counts[0]; !(math.Abs(ratio-3) < 0.1) {
		t.Errorf("the actions have %v pixels in a row, want 1 to 3", counts)
	}
}

func TestTheDefaultSliceMeetsTheDomain(t *testing.T) {
	net := random(network.None, 4, 3, 1)
	spec := parse(net, "input m in {0, 1}\ninput a in [0, 1]\ninput b in [0, 1]\ninput c in [0, 9]\nassume 3 * c == 1 + 3 * m")
	plotted := must(draw.PlotModel(t.Context(), io.Discard, &network.Model{Network: net}, spec, tree.BuildOptions{}, draw.PlotOptions{SVG: true}))
	if plotted.Axes[0] != 1 || plotted.Axes[1] != 2 || plotted.Lower[3] != 4.0/3 {
		t.Errorf("got %+v, want the axes a and b at c = 4/3", plotted)
	}
}

func TestPicturesStopWithTheirContext(t *testing.T) {
	built := build(t, random(network.None, 2, 3, 3, 1), "input a in {-0.5, 0, 0.5}\ninput b in [-1, 1]")
	for name, picture := range map[string]func(context.Context, io.Writer) error{
		"plot": func(ctx context.Context, w io.Writer) error {
			_, err := draw.PlotTree(ctx, w, built, nil, draw.PlotOptions{SVG: true})
			return err
		},
		"page": func(ctx context.Context, w io.Writer) error { return draw.HTML(ctx, w, built, "") },
		"DOT":  func(ctx context.Context, w io.Writer) error { return draw.DOT(ctx, w, built, draw.DiagramOptions{}) },
		"pruned": func(ctx context.Context, w io.Writer) error {
			return draw.SVG(ctx, w, built, draw.DiagramOptions{ShowPruned: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Interrupt(t, func(ctx context.Context) (string, error) {
				var out strings.Builder
				if err := picture(ctx, &out); err != nil {
					return "", err
				}
				return out.String(), nil
			})
		})
	}
}
