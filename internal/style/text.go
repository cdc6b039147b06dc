package style

import (
	"fmt"
	"strings"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"

	"eqtree/internal/display"
)

// FontFamilies all have the widths of Font.
const FontFamilies = "Liberation Sans,Arial,Helvetica,sans-serif"

// Font returns the face that pictures are set in, at no size yet.
func Font() (font.Face, error) {
	parsed, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		return font.Face{}, fmt.Errorf("the built-in font is damaged: %w", err)
	}
	return font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans"}, Face: parsed}, nil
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
