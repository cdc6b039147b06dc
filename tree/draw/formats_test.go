package draw_test

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/xml"
	"image"
	"image/png"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/draw"
)

// readPDF returns the lines of text on a page, which are in UTF-16.
func readPDF(file []byte) (text string) {
	_, stream, _ := bytes.Cut(file, []byte("stream\n"))
	page := must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(stream)))))
	unescape := strings.NewReplacer(`\\`, `\`, `\(`, "(", `\)`, ")", `\r`, "\r")
	for _, match := range regexp.MustCompile(`(?s)Td \((.*?)\) Tj`).FindAllSubmatch(page, -1) {
		text += must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().String(unescape.Replace(string(match[1])))) + "\n"
	}
	return text
}

func TestPDFAndPNGKeepNamesAndRepeatThemselves(t *testing.T) {
	twoActions := &network.Network{Final: network.Argmax, Layers: xor().Layers[:1]}
	twoActions.Layers[0].Slopes = nil
	built := build(t, twoActions, "input угол \"<θ & (φ)>\" in [-1, 1]\ninput b in [-1, 1]\naction влево, Ωmega")
	type writer func(context.Context, io.Writer, *tree.Tree, draw.DiagramOptions) error
	plot := func(pdf bool) writer {
		return func(ctx context.Context, w io.Writer, t *tree.Tree, _ draw.DiagramOptions) error {
			_, err := draw.PlotTree(ctx, w, t, nil, draw.PlotOptions{PDF: pdf, Scores: []int{0, 1}})
			return err
		}
	}
	for _, c := range []struct {
		write writer
		words []string // nil for a PNG
	}{
		{draw.PDF, []string{"угол", "yes", "action = "}},
		{plot(true), []string{"угол (<θ & (φ)>)", "score of влево", "Ωmega", "−1.0"}},
		{draw.PNG, nil},
		{plot(false), nil},
	} {
		var first, second bytes.Buffer
		for _, file := range []*bytes.Buffer{&first, &second} {
			if err := c.write(t.Context(), file, built, draw.DiagramOptions{}); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(first.Bytes(), second.Bytes()) {
			t.Errorf("two files differ: %.8q", first.Bytes())
		}
		if c.words == nil {
			must(png.Decode(&first))
		} else {
			wantParts(t, readPDF(first.Bytes()), c.words...)
			wantParts(t, first.String(), "/FontFile2", "D:19700101000000")
		}
	}
}

func TestYesAndNoSurviveCairoSVG(t *testing.T) {
	if _, err := exec.LookPath("cairosvg"); err != nil {
		t.Skip("skipped: needs CairoSVG (pip install cairosvg)")
	}
	for _, units := range []int{2, 8} { // downward, and sideways
		var svg bytes.Buffer
		if err := draw.SVG(t.Context(), &svg, build(t, random(network.None, 2, units, 2), square), draw.DiagramOptions{}); err != nil {
			t.Fatal(err)
		}
		var file struct {
			Texts []struct {
				X    float64 `xml:"x,attr"`
				Y    float64 `xml:"y,attr"`
				Text string  `xml:",chardata"`
			} `xml:"text"`
		}
		if err := xml.Unmarshal(svg.Bytes(), &file); err != nil {
			t.Fatal(err)
		}
		cairo := exec.Command("cairosvg", "-f", "png", "-")
		cairo.Stdin = &svg
		picture, answers := must(png.Decode(bytes.NewReader(must(cairo.Output())))), 0
		for _, label := range file.Texts {
			if label.Text != "yes" && label.Text != "no" {
				continue
			}
			answers++
			if dark := darkPixels(picture, image.Rect(-6, -6, 6, 0).Add(image.Pt(int(label.X), int(label.Y)))); dark < 10 {
				t.Fatalf("%+v has %d dark pixels", label, dark)
			}
		}
		if answers == 0 {
			t.Error("no label was found")
		}
	}
}

func darkPixels(picture image.Image, within image.Rectangle) (count int) {
	for y := within.Min.Y; y < within.Max.Y; y++ {
		for x := within.Min.X; x < within.Max.X; x++ {
			if r, _, _, _ := picture.At(x, y).RGBA(); r < 0xc000 {
				count++
			}
		}
	}
	return count
}
