package draw_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"eqtree/internal/simplified/smalltest"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/draw"
)

type rectangle struct{ x, y, width, height float64 }

// readSVG requires well-formed XML, and returns its text and its placed rectangles.
func readSVG(t *testing.T, svg []byte) (text string, boxes []rectangle) {
	t.Helper()
	var words []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return strings.Join(words, " "), boxes
		} else if err != nil {
			t.Fatal(err)
		}
		if data, ok := token.(xml.CharData); ok {
			words = append(words, strings.Fields(string(data))...)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "rect" && start.Attr[0].Name.Local == "x" {
			number := func(i int) float64 { return must(strconv.ParseFloat(start.Attr[i].Value, 64)) }
			boxes = append(boxes, rectangle{number(0), number(1), number(2), number(3)})
		}
	}
}

func diagram(t *testing.T, built *tree.Tree, options draw.DiagramOptions) (string, []rectangle) {
	t.Helper()
	var svg bytes.Buffer
	if err := draw.SVG(t.Context(), &svg, built, options); err != nil {
		t.Fatal(err)
	}
	return readSVG(t, svg.Bytes())
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}

func TestEveryNodeHasABoxOfItsOwn(t *testing.T) {
	for _, units := range []int{2, 12} { // downward, and sideways
		built := build(t, random(network.None, 2, units, 2), square)
		_, boxes := diagram(t, built, draw.DiagramOptions{})
		if int64(len(boxes)) != 2*built.Leaves()-1 {
			t.Fatalf("%d boxes for %d leaves", len(boxes), built.Leaves())
		}
		for i, a := range boxes {
			for _, b := range boxes[:i] {
				if a.x < b.x+b.width && b.x < a.x+a.width && a.y < b.y+b.height && b.y < a.y+a.height {
					t.Fatalf("%v and %v overlap", a, b)
				}
			}
		}
	}
}

func TestMaxDepthFolds(t *testing.T) {
	text, boxes := diagram(t, build(t, random(network.None, 2, 12, 1), ""), draw.DiagramOptions{MaxDepth: 1})
	leaves := 0
	for _, part := range strings.Split(text, "… ")[1:] {
		leaves += must(strconv.Atoi(strings.Fields(part)[0]))
	}
	if want := 1 + 12 + 12*11/2; len(boxes) != 3 || leaves != want { // the cells of 12 lines in general position
		t.Errorf("%d boxes hold %d leaves, want 3 and %d", len(boxes), leaves, want)
	}
}

func TestTheCaptionHasWhatAllLeavesShare(t *testing.T) {
	for want, built := range map[string]*tree.Tree{
		"y0 = −2·tanh(raw(y0)) + 1":          build(t, ending(xor(), network.Tanh, []float64{-2}, []float64{1}), square),
		"y0, y1 = softmax(raw(y0), raw(y1))": build(t, random(network.Softmax, 2, 2, 2), square),
		"force = clip(raw(force), ":          smalltest.Formulas(network.None, true).Open(t),
	} {
		text, _ := diagram(t, built, draw.DiagramOptions{})
		wantParts(t, text, "At every leaf: "+want)
		if calls := regexp.MustCompile(`tanh\(|softmax\(|clip\(`).FindAllString(text, -1); len(calls) != 1 || int64(strings.Count(text, ") =")) < built.Leaves() {
			t.Errorf("the leaves are not plain sums: %s", text)
		}
	}
	if text, _ := diagram(t, build(t, xor(), square), draw.DiagramOptions{}); strings.Contains(text, "raw(") || !strings.Contains(text, "y0 = ") {
		t.Errorf("without a last step, got %s", text)
	}
}

func TestDeadBranchesSayWhy(t *testing.T) {
	pruned := draw.DiagramOptions{ShowPruned: true}
	text, boxes := diagram(t, build(t, xor(), square), pruned)
	wantParts(t, text, "contradicts the path", "ties")
	if len(boxes) != 7 || strings.Contains(text, "ruled out") {
		t.Errorf("want the full tree of 7 boxes and no invariant as a reason, got %d: %s", len(boxes), text)
	}
	text, _ = diagram(t, build(t, xor(), square+"assume b < 0.9\nassume a > b"), pruned)
	wantParts(t, text, "ruled out by a > b")
	if strings.Contains(text, "by b < 0.9") || strings.Contains(text, "by a in") {
		t.Errorf("a needless invariant is blamed: %s", text)
	}
	text, _ = diagram(t, build(t, xor(), square+"assume y0 > 0.5\nassume a > -0.1 and b < 0.1"), pruned)
	wantParts(t, text, "ruled out by y0 > 0.5")
}

func TestLiveBranchesAreThoseOfTheBuilder(t *testing.T) {
	for _, e := range examples() {
		built, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: e.net}, parse(e.net, e.spec), tree.BuildOptions{Workers: 1, Compress: tree.Prune})
		if err != nil {
			t.Fatal(err)
		}
		if text, _ := diagram(t, built, draw.DiagramOptions{ShowPruned: true}); strings.Contains(text, "Pruning alone") {
			t.Errorf("%s: %.400s", e.name, text)
		}
	}
}
