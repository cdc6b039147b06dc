package main

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/notation"
	"eqtree/network"
	"eqtree/verify"
)

type regionsText struct {
	*regionsRun
	book *notation.Book
}

func (run *regionsRun) newBook() *notation.Book {
	return bookOf(run.src, cmp.Or(run.digits, display.MaxDigits))
}

func (run *regionsRun) ending() describe.Ending {
	return describe.EndingOf(run.src.Tree(), run.src.Model().Network)
}

// rangeNames returns what each of a region's ranges is about.
func (run *regionsRun) rangeNames() (names []string) {
	for _, name := range notation.OutputNames(run.src.Spec()) {
		switch run.ending().Final {
		case network.Argmax:
		case network.Softmax:
			names = append(names, "raw("+name+")")
		default:
			names = append(names, name)
		}
	}
	return names
}

func (p *regionsText) begin() error {
	p.book = p.newBook()
	return nil
}

func (p *regionsText) region(number int64, r *verify.Region) error {
	in, inputs, title := p.in, p.book.Inputs, fmt.Sprint("region ", number)
	if r.Leaf > 0 {
		title = fmt.Sprint("leaf ", r.Leaf)
	}
	if r.Path == "" {
		in.field(title, "the whole domain")
	} else {
		in.field(title, "path "+r.Path)
	}
	in.field("  if", regionsRules(p.book, r)...)
	in.field("  then", p.book.Leaf(r.Action, r.Formula)...)
	if p.visits != nil {
		in.field("  visits", display.Grouped(fmt.Sprint(r.Visits))+", or "+describe.Share(r.Visits, p.visits.Points))
	}
	if isSimplified(p.src) {
		in.field("  fidelity", describe.Fidelity(r.Fidelity))
	}
	in.field("  range", regionsIntervals(p.rangeNames(), r.Ranges)...)
	in.field("  point", regionsValues(inputs, r.Point))
	in.field("  bounds", strings.Join(regionsIntervals(inputs, p.asShown(r.Bounds)), ", "))
	in.field("  inner box", strings.Join(regionsIntervals(inputs, p.asShown(r.Inner)), ", "))
	switch match := r.Where; {
	case match == nil:
	case match.Throughout:
		in.field("  where", "holds throughout")
	case match.Example == nil:
		in.field("  where", "too close to call")
	default:
		in.field("  where", "holds at "+regionsValues(inputs, match.Example))
	}
	in.stdout.WriteString("\n")
	return nil
}

// asShown cuts a box off where the summary of the domain has a float32 bound rounded inward.
// The box then speaks of the domain that is shown beside it.
func (p *regionsText) asShown(box []verify.Interval) []verify.Interval {
	box = slices.Clone(box)
	for i, side := range box {
		shown := roundedEnds(p.src.Spec().Variables[i])
		if shown.Low != nil && side.Low != nil && side.Low.Cmp(shown.Low) < 0 {
			side.Low = shown.Low
		}
		if shown.High != nil && side.High != nil && side.High.Cmp(shown.High) > 0 {
			side.High = shown.High
		}
		if side.Low == nil || side.High == nil || side.Low.Cmp(side.High) < 0 {
			box[i] = side
		}
	}
	return box
}

func (p *regionsText) unreachable(*verify.Region) {}

func (p *regionsText) end() error {
	summary := display.Count(p.listed, "region", "regions")
	if t := p.src.Tree(); t != nil {
		summary = display.Grouped(fmt.Sprint(p.listed)) + " of " + display.Count(t.Leaves(), "leaf", "leaves")
	}
	if p.where != nil {
		summary += " where " + p.condition()
	}
	if p.limited {
		summary += "; stopped at --limit"
	} else if p.stopped != nil {
		summary += "; stopped early"
	}
	p.in.field("listed", summary)
	if p.visits != nil {
		p.in.field("points", describe.Points(p.visits, "region", "regions"), describe.Share(p.covered, p.visits.Points)+" of them are in those listed")
	}
	p.in.field("unreachable", regionsSpans(p.spans)...)
	p.in.field("domain", p.src.Spec().Summary)
	const boxes = " Ranges and bounds are rounded outward, inner boxes inward."
	if isSimplified(p.src) {
		p.in.field("note", describe.NotTheNetwork, describe.Precision(p.src.Tree())+boxes)
	} else if p.listed > 0 {
		p.in.field("note", "Rules and formulas are rounded for reading."+boxes)
	}
	if spec := p.src.Spec(); p.listed > 0 && spec.Readable() != spec.Text {
		p.in.field("", "Boxes stop at the domain as shown, whose float32 bounds are rounded inward; csv and json have them in full.")
	}
	p.in.field("time", fmt.Sprintf("%.3f s", time.Since(p.started).Seconds()))
	return nil
}

func regionsSpans(spans []regionsSpan) []string {
	if spans == nil {
		return nil
	}
	var count int64
	texts := make([]string, len(spans))
	for i, span := range spans {
		if texts[i] = fmt.Sprint(span.First); span.Last > span.First {
			texts[i] += fmt.Sprint("-", span.Last)
		}
		count += span.Last - span.First + 1
	}
	return []string{display.Count(count, "leaf", "leaves") + ": " + strings.Join(texts, ", ")}
}

func regionsRules(book *notation.Book, r *verify.Region) (lines []string) {
	for _, rule := range r.Rules {
		lines = append(lines, book.Side(rule.Form, rule.Then))
	}
	return lines
}

func regionsValues(names []string, values []*big.Rat) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = names[i] + " = " + regionsNumber(value, "")
	}
	return strings.Join(texts, ", ")
}

func regionsIntervals(names []string, intervals []verify.Interval) (texts []string) {
	for i, in := range intervals {
		open, shut := "[", "]"
		if in.Low == nil {
			open = "("
		}
		if in.High == nil {
			shut = ")"
		}
		if low, high := regionsNumber(in.Low, "-inf"), regionsNumber(in.High, "inf"); low == high {
			texts = append(texts, names[i]+" = "+low)
		} else {
			texts = append(texts, names[i]+" in "+open+low+", "+high+shut)
		}
	}
	return texts
}

// regionsNumber writes r exactly, as a decimal or else a fraction, and nil as infinite.
func regionsNumber(r *big.Rat, infinite string) string {
	if r == nil {
		return infinite
	}
	// Unlike the invariant language, regions puts no point in a whole number: 15e8.
	if r.IsInt() && strings.HasSuffix(r.RatString(), "00000000") {
		digits := strings.TrimRight(r.RatString(), "0")
		return fmt.Sprintf("%se%d", digits, len(r.RatString())-len(digits))
	}
	return exact.Compact(r)
}
