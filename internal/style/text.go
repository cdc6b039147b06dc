package style

import (
	"strings"

	weights "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"eqtree/internal/display"
)

// FontFamilies all have the widths of Face. CairoSVG reads only the first, so that is the one which
// macOS and Windows have, and for which Linux substitutes the second.
const FontFamilies = "Arial,Liberation Sans,Helvetica,sans-serif"

// Face returns the font that pictures are set in. Package plot has loaded it.
func Face(size vg.Length, bold bool) font.Face {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans"}
	if bold {
		sans.Weight = weights.WeightBold
	}
	return font.DefaultCache.Lookup(sans, size)
}

func hasGlyph(face font.Face, r rune) bool {
	glyph, err := face.Face.GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// Width returns that of a line of text. A viewer takes a missing glyph from another font, in
// which it may be a square.
func Width(face font.Face, text string) (width vg.Length) {
	for _, r := range text {
		if hasGlyph(face, r) {
			width += face.Width(string(r))
		} else {
			width += face.Font.Size
		}
	}
	return width
}

// Fit makes a user's text plain, and cuts out its middle until it fits a width. Names that
// belong together often differ only at the end.
func Fit(text string, size, width vg.Length) string {
	const longest = 200 // more characters fit nowhere
	text, face := Plain(text), Face(size, false)
	runes := []rune(text)
	for kept := min(len(runes), longest); kept > 0 && Width(face, text) > width; kept-- {
		text = string(runes[:kept-1-kept/3]) + "…" + string(runes[len(runes)-kept/3:])
	}
	return text
}

// Plain makes a user's text one line of characters that XML admits.
func Plain(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(display.Clean(text), "\ufffe", `\ufffe`), "\uffff", `\uffff`)
}

// Typeset gives a rule, formula or number its mathematical signs.
func Typeset(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "*", "·"), "-", "−")
}

// Wrap breaks text into lines of at most width characters, and keeps a sign with
// the term after it.
func Wrap(text string, width int) (lines []string) {
	for rest := []rune(text); ; {
		if len(rest) <= width {
			return append(lines, string(rest))
		}
		end := width
		for end > 0 && (rest[end] != ' ' || rest[end-1] == '+' || rest[end-1] == '−') {
			end--
		}
		if end == 0 {
			lines, rest = append(lines, string(rest[:width])), rest[width:]
		} else {
			lines, rest = append(lines, string(rest[:end])), rest[end+1:]
		}
	}
}
