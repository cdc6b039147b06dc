package draw_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/draw"
	"eqtree/tree/draw/internal/slice"
	"eqtree/verify"
)

// compareWithVerify checks at random points that just those are shaded where the verifier finds the
// spec's assert violated. Samples may be wrong about a few that lie near the border.
func compareWithVerify(t *testing.T, net *network.Network, built *tree.Tree, spec *invariants.Spec, sampled bool) {
	t.Helper()
	const count = 120
	ctx, text := t.Context(), spec.Asserts[0].Text
	view := must(slice.ChooseView(ctx, spec, net, nil, nil))
	window := view.Window()
	inside := must(slice.Inside(ctx, view.Domain, net, window))
	judge := slice.Judge{View: view, Inside: inside, Spec: spec, Net: net, Tree: built, Workers: 2}
	failure := must(judge.Failing(ctx, spec.Asserts[0]))
	if failure.Sampled != sampled || failure.Undecided > 0 {
		t.Errorf("%s: sampled is %v, with %d undecided", text, failure.Sampled, failure.Undecided)
	}
	rng, wrong, verdicts := testkit.Rand(5), 0, map[verify.Verdict]int{}
	for range count {
		p := slice.Vertex{U: rng.Float64(), V: rng.Float64()}
		covers := func(s slice.Shape) bool { return s.Covers(p) }
		if !slices.ContainsFunc(inside, covers) {
			if slices.ContainsFunc(failure.Shapes, covers) {
				t.Fatalf("%s: %v is shaded outside the domain", text, p)
			}
			continue
		}
		at := view.Within(spec)
		for k, axis := range window.Axes {
			value := exact.Shortest(axis.Lower + []float64{p.U, p.V}[k]*(axis.Upper-axis.Lower))
			at.Assumptions = append(at.Assumptions, invariants.Statement{Formula: invariants.Equal(invariants.Var(axis.Input), invariants.Constant(value))})
		}
		verdict := must(verify.Asserts(ctx, net, at, verify.Options{Workers: 1})).Verdict
		if verdicts[verdict]++; slices.ContainsFunc(failure.Shapes, covers) != (verdict == verify.Violated) {
			wrong++
		}
	}
	if wrong > 0 && !sampled || wrong > 3 || min(verdicts[verify.Holds], verdicts[verify.Violated]) < 5 {
		t.Errorf("%s: the shading is wrong at %d points, of %v", text, wrong, verdicts)
	}
}

func ending(net *network.Network, final network.Final, scale, offset []float64) *network.Network {
	net.Final, net.Scale, net.Offset = final, scale, offset
	return net
}

func TestShadingAgreesWithVerify(t *testing.T) {
	tanh, sigmoid := ending(xor(), network.Tanh, []float64{-2}, []float64{1}), ending(xor(), network.Sigmoid, nil, nil)
	for _, c := range []struct {
		net     *network.Network
		spec    string
		sampled bool
	}{
		{xor(), "assert y0 < 0.5 + a", false},
		{xor(), "assume abs(a) + abs(b) > 0.5\nassert a > 0 -> abs(y0 - 0.6) > max(0.2, b)", false},
		{xor(), "var d in [0, 0.5]\nassume d <= a + 1\nassert y0 + d < 1", false},
		{xor(), "bool p\nassume p -> a > 0\nassert p -> y0 > 0.4", false},
		{random(network.Argmax, 2, 6, 3), "assert action == 1 <-> a > b", false},
		{tanh, "assert abs(y0) < 0.4", false},
		{tanh, "assert y0 < 3.5 and y0 > -1 and (y0 > 7 or a > 0)", false},
		{sigmoid, "assert y0 > 0 and y0 < 0.7", false},
		{tanh, "assert y0 > a", true},
		{xor(), "assert y0*a < sin(3*b) + (if a > 0 then b^2 else 0)", true},
		{xor(), "var d in [-0.2, 0.2]\nassert at(y0, a = a + d) > 0.3", true},
	} {
		compareWithVerify(t, c.net, nil, parse(c.net, square+c.spec), c.sampled)
	}
}

func TestShadingOfASimplifiedTreeIsAboutThatTree(t *testing.T) {
	for _, c := range []struct {
		smalltest.Case
		assert  string
		sampled bool
	}{
		{smalltest.Actions(), "action != right", false},
		{smalltest.Formulas(network.None, false), "force < 0.2", false},
		{smalltest.Formulas(network.Tanh, false), "force < 0.2", false},
		{smalltest.Formulas(network.None, true), "force < 0.75 - x", true},
	} {
		small := c.Open(t)
		net := small.Network()
		options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)}
		spec := must(invariants.Parse(options, invariants.Source{Name: "test.inv", Data: []byte(small.Spec().Text + "\nassert " + c.assert)}))
		compareWithVerify(t, net, small, spec, c.sampled)
	}
}

func TestTheKeyKeepsProofsApartFromSamples(t *testing.T) {
	for asserts, want := range map[string][]string{
		"assert \"<low>\": y0 < 1":                 {`fails: "<low>": y0 < 1`, "a confirmed counterexample"},
		"assert y0 <= 2":                           {"holds on the whole domain, proved: y0 <= 2"},
		"assert y0*y0 < 1":                         {"fails (sampled): y0 * y0 < 1", "may miss"},
		"assert y0 > 0":                            {"fails, in too small a place to hatch", "a confirmed counterexample"},
		"assert other(y0) < 1\nassert y0 < 1":      {"not checked: other(y0) < 1", "fails: y0 < 1"},
		strings.Repeat("assert y0 < 1\n", 5) + "#": {"fails: 5 of the 5 asserts"},
	} {
		var svg bytes.Buffer
		spec := parse(xor(), square+asserts)
		must(draw.PlotModel(t.Context(), &svg, &network.Model{Network: xor()}, spec, tree.BuildOptions{}, draw.PlotOptions{SVG: true, Asserts: &draw.AssertOptions{Spec: spec}}))
		text, _ := readSVG(t, svg.Bytes())
		wantParts(t, text, want...)
	}
}

func length(segments []slice.Shape) (sum float64) {
	for _, s := range segments {
		sum += math.Hypot(s[1].U-s[0].U, s[1].V-s[0].V)
	}
	return sum
}

func TestOutlineAndHatchingIgnoreHowAnAreaIsCut(t *testing.T) {
	rng, shapes := testkit.Rand(1), []slice.Shape{slice.Square(0)}
	for range 2000 { // each cut ends on an earlier one, as a tree's do
		i, line := rng.IntN(len(shapes)), slice.Line{A: rng.NormFloat64(), B: rng.NormFloat64()}
		line.C = -line.At(shapes[i].Center())
		if above, _, below := shapes[i].Cut(line.At, false); min(above.Area(), below.Area()) > 1e-7 {
			shapes = append(shapes, below)
			shapes[i] = above
		}
	}
	if outline := slice.Outline(shapes); len(outline) != 4 || math.Abs(length(outline)-4) > 1e-9 {
		t.Errorf("%d shapes have an outline of %d segments, %v long", len(shapes), len(outline), length(outline))
	}
	if hatching := slice.Hatching(shapes, 0, 0.1); len(hatching) != 10 || math.Abs(length(hatching)-10) > 1e-9 {
		t.Errorf("the hatching has %d segments, %v long", len(hatching), length(hatching))
	}
}
