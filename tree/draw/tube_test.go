package draw_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/style"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/draw"
	"eqtree/verify"
)

// rising returns a loop with some asserts, and a tube of three steps in which a climbs from [0, 1] to [2, 3].
func rising(asserts string) (*invariants.Spec, *verify.Tube) {
	tube := &verify.Tube{States: []string{"a", "b"}}
	for k := range 3 {
		tube.Steps = append(tube.Steps, verify.Ranges{Step: k, Time: float64(k), Min: []float64{float64(k), 0}, Max: []float64{float64(k + 1), 1}})
	}
	return parse(random(network.None, 2, 1), "input a\ninput b\nnext a = a + 1\nnext b = b\n"+asserts), tube
}

// inked returns the bounds of the pixels of a colour above the key, in a run of at least five.
func inked(picture image.Image, ink color.NRGBA) (bounds image.Rectangle) {
	const panels = 245 * 220 / 72
	for y := range panels {
		for x, run := 0, 0; x < picture.Bounds().Dx(); x++ {
			if run++; color.NRGBAModel.Convert(picture.At(x, y)) != ink {
				run = 0
			} else if run >= 5 {
				bounds = bounds.Union(image.Rect(x-run+1, y, x+1, y+1))
			}
		}
	}
	return bounds
}

func TestLimitsAndRunsLieWhereTheyBelong(t *testing.T) {
	spec, tube := rising("assert always[1, 2] a <= 1.5")
	course := &verify.Course{Trace: []verify.Step{{States: []float64{0.75, 0}}, {Step: 1, Time: 1, States: []float64{0.75, 0}}}}
	var file bytes.Buffer
	options := draw.TubeOptions{States: []int{0}, Report: &verify.Report{Results: []verify.Result{{Verdict: verify.Violated, Course: course}}}}
	if err := draw.PlotTube(t.Context(), &file, spec, tube, options); err != nil {
		t.Fatal(err)
	}
	picture := must(png.Decode(&file))
	bars := inked(picture, style.Mix(style.Action(0, 1), style.Gray(255), 0.62))
	limit, run := inked(picture, color.NRGBA{0x88, 0x44, 0x99, 255}), inked(picture, style.Action(2, 3))
	middle := bars.Min.Add(bars.Size().Div(2))
	for name, pair := range map[string][2]int{
		"the limit's height": {limit.Min.Y, middle.Y}, "its start": {limit.Min.X, middle.X}, "its end": {limit.Max.X, bars.Max.X},
		"the run's height": {run.Min.Y, bars.Max.Y - bars.Dy()/4}, "its beginning": {run.Min.X, bars.Min.X}, "its dot": {run.Max.X, middle.X},
	} {
		if bars.Empty() || max(pair[0]-pair[1], pair[1]-pair[0]) > 12 {
			t.Errorf("%s is at pixel %d, not %d", name, pair[0], pair[1])
		}
	}
	if gap := picture.At(middle.X-bars.Dx()/4, bars.Max.Y-bars.Dy()/3); color.NRGBAModel.Convert(gap) != style.Gray(255) {
		t.Errorf("between two steps the picture is %v, not blank", gap)
	}
}

func TestTheCaptionSaysWhatIsDrawn(t *testing.T) {
	const hatched, dashed, omitted = "Hatched", "Dashed", "not drawn"
	for _, c := range []struct {
		assert string
		plane  bool
		want   []string
	}{
		{"always abs(a) <= 4", false, []string{hatched}},
		{"always a <= 1 + time", false, []string{hatched}},
		{"always a <= 1000", false, []string{omitted}},
		{"always[9, 10] a <= 4", false, []string{omitted}},
		{"always a <= 4 and a*b <= 4", false, []string{hatched, omitted}},
		{"always a + b <= 3", false, []string{omitted}},
		{"always a + b <= 3", true, []string{hatched}},
		{"always not (a in [1, 2] and b > 0.5)", false, []string{omitted}},
		{"always not (a in [1, 2] and b > 0.5)", true, []string{hatched}},
		{"eventually a >= 2 and y0 > 0", false, []string{dashed}},
		{"eventually a >= 2 or b >= 1", true, []string{omitted}},
		{"always[2, 2] a >= 2", false, []string{hatched}},
		{"always[2, 2] a >= 2", true, []string{dashed}},
	} {
		spec, tube := rising("assert " + c.assert)
		var text strings.Builder
		if err := draw.PlotTube(t.Context(), &text, spec, tube, draw.TubeOptions{SVG: true, States: []int{0, 1}, Plane: c.plane}); err != nil {
			t.Fatal(err)
		}
		for _, word := range []string{hatched, dashed, omitted} {
			if says := strings.Contains(text.String(), word); says != slices.Contains(c.want, word) {
				t.Errorf("%s, in a plane %v: saying %q is %v", c.assert, c.plane, word, says)
			}
		}
	}
}

func TestRangesFarBeyondALimitDoNotSquashTheRuns(t *testing.T) {
	for assert, cropped := range map[string]bool{"always abs(a) <= 4": true, "always abs(a) <= 90": false, "eventually a >= 4": false} {
		spec, tube := rising("assert " + assert)
		tube.Steps[2].Min[0], tube.Steps[2].Max[0] = -100, 100
		var file, svg bytes.Buffer
		if err := errors.Join(draw.PlotTube(t.Context(), &file, spec, tube, draw.TubeOptions{States: []int{0}}),
			draw.PlotTube(t.Context(), &svg, spec, tube, draw.TubeOptions{SVG: true, States: []int{0, 1}, Plane: true})); err != nil {
			t.Fatal(err)
		}
		picture := must(png.Decode(&file)).(*image.RGBA)
		first := inked(picture.SubImage(image.Rect(0, 0, picture.Rect.Dx()/3, picture.Rect.Dy())), style.Mix(style.Action(0, 1), style.Gray(255), 0.62))
		if says := strings.Contains(svg.String(), "arrowhead"); says != cropped || first.Dy() > 40 != cropped {
			t.Errorf("%s: the first range is %d pixels high, and telling of arrowheads is %v", assert, first.Dy(), says)
		}
	}
}

func TestPlotTubeRefusesWhatItCannotDraw(t *testing.T) {
	spec, tube := rising("")
	for want, options := range map[string]draw.TubeOptions{
		"from 1 to 16":  {},
		"not all among": {States: []int{2}},
		"two different": {States: []int{0, 0}, Plane: true},
		"needs 2":       {States: []int{0}, Runs: [][]verify.Step{{{}}}},
		"these asserts": {States: []int{0}, Report: &verify.Report{Results: make([]verify.Result, 1)}},
		"of a cannot":   {States: []int{0}, Runs: [][]verify.Step{{{States: []float64{1e308, 0}}}}},
	} {
		if err := draw.PlotTube(t.Context(), io.Discard, spec, tube, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := draw.PlotTube(ctx, io.Discard, spec, tube, draw.TubeOptions{States: []int{0}}); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interrupt: %v", err)
	}
}
