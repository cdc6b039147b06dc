package draw_test

import (
	"bytes"
	"strings"
	"testing"

	"eqtree/internal/describe"
	"eqtree/internal/fault"
	"eqtree/internal/simplified/smalltest"
	"eqtree/network"
	"eqtree/tree/draw"
)

func TestPageAsksForASliceOfATreeThatIsTooLarge(t *testing.T) {
	var page bytes.Buffer
	err := draw.HTML(t.Context(), &page, build(t, random(network.None, 100, 6, 2000), ""), "")
	if !fault.IsNoAnswer(err) || !strings.Contains(err.Error(), "--fix") || page.Len() > 0 {
		t.Errorf("got %d bytes and %v", page.Len(), err)
	}
}

func TestPageHoldsNoMarkupOfAUser(t *testing.T) {
	var page strings.Builder
	if err := draw.HTML(t.Context(), &page, build(t, xor(), markedUp), markup); err != nil {
		t.Fatal(err)
	}
	if text := page.String(); strings.Contains(text, "<img") || strings.Count(text, "</script>") != 2 || !strings.Contains(text, "default-src 'none'") {
		t.Error("a user's text has become markup, or the page may use the network")
	}
}

func TestPageMarksASimplifiedTreeAsOtherViewsDo(t *testing.T) {
	var page strings.Builder
	if err := draw.HTML(t.Context(), &page, smalltest.Actions().Open(t), ""); err != nil || !strings.Contains(page.String(), describe.NotTheNetwork) {
		t.Errorf("the page lacks %q; error: %v", describe.NotTheNetwork, err)
	}
}
