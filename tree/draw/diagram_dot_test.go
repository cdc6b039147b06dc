package draw

import (
	"bytes"
	"encoding/xml"
	"os/exec"
	"slices"
	"testing"
)

func TestAnyTextStaysText(t *testing.T) {
	texts := []string{`"]; n9 [label="x`, `\N \G \n \`, `<b>&amp;&#65;</b>]]>`, "%s {a|b} 速度", "nul\x00\n\uffff"}
	want := append(slices.Clone(texts[:4]), `nul\x00\n\uffff`)
	d := &diagram{root: newBox(leafBox, slices.Repeat(texts, 10)...)}
	check := func(svg []byte) {
		var picture struct {
			Own      []string `xml:"text"`
			Graphviz []string `xml:"g>g>text"`
		}
		if err := xml.Unmarshal(svg, &picture); err != nil {
			t.Fatal(err)
		}
		if got := append(picture.Own, picture.Graphviz...); !slices.Equal(got, slices.Repeat(want, 10)) {
			t.Errorf("got %q, want %q ten times", got, want)
		}
	}
	var svg, dot bytes.Buffer
	if err := d.place(t.Context()).writeSVG(&svg); err != nil {
		t.Fatal(err)
	}
	check(svg.Bytes())
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("skipped: needs Graphviz")
	}
	if err := d.writeDOT(t.Context(), &dot); err != nil {
		t.Fatal(err)
	}
	graphviz := exec.Command("dot", "-Tsvg")
	graphviz.Stdin = &dot
	rendered, err := graphviz.Output()
	if err != nil {
		t.Fatal(err)
	}
	check(rendered)
}
