package export

import (
	"context"
	"math"
	"strconv"
	"strings"

	"eqtree/internal/display"
	"eqtree/tree"
)

// A simplifiedProgram is what the code of a simplified tree has in place of a network.
type simplifiedProgram struct {
	Claims  []string
	Bound   float64
	Proved  bool // the bound is finite
	Rules   []decimalForm
	Limits  []limit
	Listing []string // the tree as text
}

// A limit is one finite end of a clip.
type limit struct {
	Output int
	Upper  bool
	Value  float64
}

type decimalForm []decimal

// A decimal is the shortest one of a float.
type decimal float64

func (f decimalForm) String() string {
	texts := make([]string, len(f))
	for i, c := range f {
		texts[i] = display.Float(float64(c))
	}
	return strings.Join(texts, " ")
}

// Digits returns the whole number that is to be multiplied by ten to the Exponent.
func (d decimal) Digits() string {
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(float64(d), 'e', -1, 64), "e")
	return strings.Replace(mantissa, ".", "", 1)
}

// Exponent goes with Digits.
func (d decimal) Exponent() int {
	_, text, _ := strings.Cut(strconv.FormatFloat(float64(d), 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(text)
	return exponent + 1 - len(strings.TrimPrefix(d.Digits(), "-"))
}

func newSimplifiedProgram(ctx context.Context, t *tree.Tree) (*simplifiedProgram, error) {
	s := t.Simplified()
	p := &simplifiedProgram{Claims: claims(t), Bound: s.Bound, Proved: !math.IsInf(s.Bound, 1)}
	for i := range s.Lower {
		for _, end := range [2]limit{{i, false, s.Lower[i]}, {i, true, s.Upper[i]}} {
			if !math.IsInf(end.Value, 0) {
				p.Limits = append(p.Limits, end)
			}
		}
	}
	for at, err := range t.Walk(ctx) {
		if err != nil {
			return nil, err
		}
		var form decimalForm
		for _, c := range at.Rule() {
			form = append(form, decimal(c))
		}
		if form != nil {
			p.Rules = append(p.Rules, form)
		}
	}
	var text strings.Builder
	err := Text(ctx, &text, t, Options{})
	for line := range strings.Lines(text.String()) {
		if !strings.HasPrefix(line, "#") {
			// Go refuses a byte order mark, even in a comment.
			p.Listing = append(p.Listing, strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\ufeff", ""))
		}
	}
	return p, err
}
