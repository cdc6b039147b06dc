package draw_test

import (
	"bytes"
	"testing"

	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree/draw"
)

func testSimplifiedPage(b *browser, t *testing.T) {
	for seed := range 7 {
		small := smalltest.Random(testkit.Rand(seed), 9).Open(t)
		b.show(t, small, "")
		b.wantAnswers(t, small, append(smalltest.Points()[10*seed:][:12], []string{"3", "0"}))
		b.click("#view-surface", 0.5, 0.5)
	}
	c := smalltest.Formulas(network.None, true)
	c.Root.Else.Rule = smalltest.Form("-0.123456789 10 7")
	b.show(t, c.Open(t), "")
	b.wantText("#outline", "if −0.123456789·x + 10·y > −7")
	b.wantText("#outline", "force = clip(0.7·x + 0.1, −1.25, 0.75)")

	actions := smalltest.Actions().Open(t)
	b.show(t, actions, "")
	b.wantAnswers(t, actions, [][]string{{"0.3", "-0.67"}, {"0.3", "-0.66999999999999999999"}, {"0.30000000000000000001", "0"}})
	b.wantText("#simplified", "A simplified tree, not the network.")
	b.wantText("#selection", "30.0% of the points; error ≤ 0.25 proved, 0.2 seen")
}

func testPageVisits(b *browser, t *testing.T) {
	built := build(t, random(network.None, 2, 4, 1), square)
	visits := must(built.Evaluator(nil).Visits(t.Context(), [][]string{{"0.9", "0.9"}}))
	var page bytes.Buffer
	if err := draw.Page(t.Context(), &page, built, draw.PageOptions{Visits: visits, VisitedOnly: true}); err != nil {
		t.Fatal(err)
	}
	b.open(t, page.Bytes())
	b.wantText("#outline", "(100% of the points)")
	b.wantText("[aria-expanded=false]", "leaves (no point)")
}
