package draw_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"eqtree/internal/describe"
	"eqtree/internal/fault"
	"eqtree/internal/style"
	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/draw"
)

func (b *browser) show(t *testing.T, built *tree.Tree, title string) {
	var page bytes.Buffer
	if err := draw.HTML(t.Context(), &page, built, title); err != nil {
		t.Fatal(err)
	}
	b.open(t, page.Bytes())
}

type pageAnswer struct {
	Values        []float64
	Place, Region string
}

// ask types each point into the form, and reads what the page says.
func (b *browser) ask(points ...[]string) (answers []pageAnswer) {
	b.evaluate(string(must(json.Marshal(points)))+`.map((point) => {
		point.forEach((text, i) => ($("#point-" + i).value = text));
		$("#point button").click();
		const values = [...document.querySelectorAll("#answer data")].map((item) => Number(item.value));
		return { values, place: $("#answer > :last-child").className, region: $("[aria-selected=true] .leaf")?.textContent };
	})`, &answers)
	return answers
}

func (b *browser) wantAnswers(t *testing.T, built *tree.Tree, points [][]string) {
	evaluator := built.Evaluator(nil)
	for k, got := range b.ask(points...) {
		want := must(evaluator.AtDecimals(t.Context(), points[k]))
		if want.Action >= 0 {
			want.Outputs = []float64{float64(want.Action)}
			if name := "action = " + built.Spec().Actions[want.Action]; want.Inside && got.Region != "" && got.Region != name {
				t.Errorf("at %v the path ends in %s, want %s", points[k], got.Region, name)
			}
		}
		if place := map[bool]string{true: "inside", false: "outside"}[want.Inside]; got.Place != place {
			t.Errorf("%v is %s, want %s", points[k], got.Place, place)
		}
		slack := 1e-14 // libraries differ in the last digits of exp
		if describe.Source(built).Final == network.None {
			slack = 0
		}
		for i, value := range want.Outputs {
			if math.Abs(got.Values[i]-value) > slack {
				t.Errorf("at %v the page gives %v, want %v", points[k], got.Values, want.Outputs)
			}
		}
	}
}

func TestPageAsksForASliceOfATreeThatIsTooLarge(t *testing.T) {
	var page bytes.Buffer
	err := draw.HTML(t.Context(), &page, build(t, random(network.None, 100, 6, 2000), ""), "")
	if !fault.IsNoAnswer(err) || !strings.Contains(err.Error(), "--fix") || page.Len() > 0 {
		t.Errorf("got %d bytes and %v", page.Len(), err)
	}
}

func TestPage(t *testing.T) {
	b := startBrowser(t)
	for _, e := range examples() {
		t.Run("answers equal eval's/"+e.name, func(t *testing.T) {
			built := build(t, e.net, e.spec)
			b.show(t, built, "")
			b.wantAnswers(t, built, samples(testkit.Rand(1), e.net.Inputs(), 24))
			b.click("#view-surface", 0.5, 0.5)
		})
	}
	for _, test := range []struct {
		name string
		run  func(*browser, *testing.T)
	}{
		{"close rules", testCloseRules}, {"undecided", testUndecided}, {"map", testMapColors},
		{"links", testLinks}, {"sliders", testSliders}, {"text stays text", testPageText},
		{"simplified", testSimplifiedPage}, {"visits", testPageVisits},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(b, t) })
	}
}

func testCloseRules(b *browser, t *testing.T) {
	built := build(t, nearTie(), "input a in [0, 2]")
	b.show(t, built, "")
	var points [][]string
	for digits := 0; digits < 1000; digits += 37 {
		points = append(points, []string{fmt.Sprintf("0.9999999999999999%03d", digits)})
	}
	b.wantAnswers(t, built, append(points, []string{"2." + strings.Repeat("0", 400) + "1"}, []string{"1e-999"}, []string{"1"}))
	b.wantText("#answer", "within rounding of a rule")
	b.ask([]string{"1x"})
	b.wantText("#answer", "Give each input as a decimal")
}

func testUndecided(b *browser, t *testing.T) {
	b.show(t, build(t, xor(), square+"var n int in [-1000, 1000]\nassume a == n / 1000"), "")
	if answers := b.ask([]string{"0.5", "0"}, []string{"2", "0"}); answers[0].Place != "undecided" || answers[1].Place != "outside" {
		t.Errorf("got %v, want undecided and outside", answers)
	}
	b.wantText("#notes", "may exclude more than is hatched")
}

// testMapColors compares pixels with eval, on a domain that reaches all four sides of the map.
func testMapColors(b *browser, t *testing.T) {
	built := build(t, random(network.Argmax, 2, 6, 3), square+"bool far\nassume far -> abs(a) + abs(b) > 0.5\nassume far or a > 0.2")
	b.show(t, built, "")
	const side = 20
	var pixels [side * side][3]uint8
	b.evaluate(fmt.Sprintf(`{
		const { data, width } = $("#picture").getContext("2d").getImageData(0, 0, $("#picture").width, $("#picture").height);
		let [left, right, top, bottom] = [Infinity, 0, Infinity, 0];
		for (let i = 0; i < data.length / 4; i++) {
			if (Math.abs(data[4 * i] - data[4 * i + 2]) < 40) continue;
			const [x, y] = [i %% width, Math.floor(i / width)];
			[left, right, top, bottom] = [Math.min(left, x), Math.max(right, x), Math.min(top, y), Math.max(bottom, y)];
		}
		const at = (from, to, step) => Math.round(from + ((to - from) * (step + 0.3)) / %[1]d);
		return Array.from({ length: %[1]d ** 2 }, (_, k) => 4 * (at(bottom, top, Math.floor(k / %[1]d)) * width + at(left, right, k %% %[1]d)))
			.map((i) => [...data.subarray(i, i + 3)]);
	}`, side), &pixels)
	wrong, evaluator := 0, built.Evaluator(nil)
	for k, pixel := range pixels {
		answer := must(evaluator.At(t.Context(), []float64{(float64(k%side)+0.3)*2/side - 1, (float64(k/side)+0.3)*2/side - 1}))
		c := style.Action(answer.Action, 3)
		if answer.Inside && pixel != [3]uint8{c.R, c.G, c.B} || !answer.Inside && pixel[0] != pixel[2] {
			wrong++
		}
	}
	if wrong > len(pixels)/25 { // a few lie on borders
		t.Errorf("%d of %d pixels have the wrong colour", wrong, len(pixels))
	}
}

func testLinks(b *browser, t *testing.T) {
	b.show(t, build(t, xor(), square), "")
	picture := func() (url string) { b.evaluate(`$("#picture").toDataURL()`, &url); return url }
	plain := picture()
	b.click("#picture", 0.8, 0.7)
	for _, part := range []string{"y0 = a − b", "y0 from 0 to 2", "a > b"} {
		b.wantText("#selection", part)
	}
	b.wantText("[aria-selected=true]", "y0 = a − b")
	first := picture()
	b.press("#outline", "ArrowDown")
	b.wantText("#selection", "a ≤ b")
	if second := picture(); first == plain || second == plain || second == first {
		t.Error("the map does not follow the selection")
	}
	b.press("#picture", "ArrowDown", "ArrowRight")
	b.wantText("[aria-selected=true]", "y0 = a − b")
	b.press("#outline", "Home", "ArrowLeft")
	b.wantText("#outline", "2 leaves")
	b.click("#view-surface", 0.5, 0.5)
	before := picture()
	if b.press("#picture", "ArrowLeft"); picture() == before {
		t.Error("the surface does not turn")
	}
}

// testSliders visits every node, each of which must come into view.
func testSliders(b *browser, t *testing.T) {
	built := build(t, random(network.None, 4, 5, 1), square+"input c in [-3, 3]\ninput d in [-3, 3]")
	b.show(t, built, "")
	if all := fmt.Sprintf("%d of", built.Leaves()); strings.HasPrefix(b.text("#count"), all) {
		t.Fatal("the first slice already meets every leaf")
	}
	var missed int
	b.evaluate(`Array.from(document.querySelectorAll("[role=treeitem]")).filter(() => {
		$("#outline").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown" }));
		return $("#selection").textContent.includes("lies beyond");
	}).length`, &missed)
	if missed > 0 {
		t.Errorf("%d nodes did not come into view", missed)
	}
}

func testPageText(b *browser, t *testing.T) {
	b.show(t, build(t, xor(), markedUp), markup)
	for _, selector := range []string{"title", "h1", "#invariants", "#point-fields"} {
		b.wantText(selector, markup)
	}
	b.wantText("#outline", "速度")
}
