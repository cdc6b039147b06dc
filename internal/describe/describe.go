// Package describe words what every view of a tree says beside its rules: that a
// simplified tree is not its network, how close it is, and where recorded points go.
// It keeps apart what is proved, what was seen, and what was sampled.
package describe

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
)

// Source returns the network that a tree equals or approximates. Its final step follows
// the formulas.
func Source(t *tree.Tree) *network.Network {
	if s := t.Simplified(); s != nil {
		return s.Source
	}
	return t.Network()
}

// Book returns the book for a tree under a spec. A simplified tree's rounds nothing.
// Digits, if positive, replaces the default.
func Book(t *tree.Tree, spec *invariants.Spec, digits int) *notation.Book {
	book := notation.New(spec, Source(t))
	if s := t.Simplified(); s != nil {
		book.Digits, book.Verbatim, book.Lower, book.Upper = display.MaxDigits, true, s.Lower, s.Upper
	} else if digits > 0 {
		book.Digits = digits
	}
	return book
}

// Precision is the note that goes with the rules and formulas of a tree, or of nil.
func Precision(t *tree.Tree) string {
	if t != nil && t.Simplified() != nil {
		return "Rules and formulas mean exactly the decimals shown."
	}
	return notation.Rounded
}

// Notice is the one line that tells of a simplified tree in a file. It comes before
// `check` has spoken, so it calls nothing proved.
func Notice(path string, s *tree.Simplification) string {
	return fmt.Sprintf("%s%s is a simplified tree, not the network, and results are about the tree. Its error bound is %s",
		notation.Note, path, display.Float(s.Bound))
}

func proved(bound float64) string {
	if math.IsInf(bound, 1) {
		return "no bound on its error"
	}
	return "an error of at most " + display.Float(bound) + " everywhere on its domain"
}

// Claims returns the label and the text of each thing that is known of a simplified tree.
func Claims(s *tree.Simplification) [][2]string {
	meaning := "the largest difference from the network in an output"
	if s.Source.Final == network.Argmax {
		meaning = "the network's best score minus its score of the tree's action"
	}
	claims := [][2]string{{"Error", meaning}, {"Proved", proved(s.Bound)}, {"Seen", "an error of " + Seen(s.Seen) + " at an actual point"}}
	if s.Points > 0 && s.Source.Final == network.Argmax {
		claims = append(claims, [2]string{"Sampled", Agreement(s.Agreeing, s.Points) + " that it was fitted to"})
	}
	return claims
}

// Agreement words how many points get the network's action.
func Agreement(agreeing, points int) string {
	return "the network's action at " + Share(agreeing, points) + " of the " + display.Count(points, "point", "points")
}

// Seen writes an error that was met. It is cut short, and so never passes a bound.
func Seen(value float64) string {
	const digits = len("1.23")
	text := strconv.FormatFloat(value, 'e', -1, 64)
	mantissa, exponent := text[:len(text)-len("e+00")], text[len(text)-len("e+00"):]
	short, err := strconv.ParseFloat(mantissa[:min(len(mantissa), digits)]+exponent, 64)
	if err != nil || exponent[0] != 'e' {
		return display.Float(value)
	}
	return display.Float(short)
}

// Share writes a part as a percentage. Only none is 0%, and only all is 100%.
func Share(part, whole int) string {
	switch percent := 100 * float64(part) / float64(whole); {
	case part == 0:
		return "0%"
	case part == whole:
		return "100%"
	case percent < 0.1:
		return "<0.1%"
	case percent > 99.9:
		return ">99.9%"
	default:
		return strconv.FormatFloat(percent, 'f', 1, 64) + "%"
	}
}

// Fidelity words the bound of a leaf or a subtree, and the largest error seen there.
func Fidelity(f tree.Fidelity) string {
	if math.IsInf(f.Bound, 1) {
		return "no bound proved, error " + Seen(f.Seen) + " seen"
	}
	return "error <= " + display.Float(f.Bound) + " proved, " + Seen(f.Seen) + " seen"
}

// Visited words how many of the recorded points come to a node.
func Visited(visits, points int) string {
	if visits == 0 {
		return "no point"
	}
	return Share(visits, points) + " of the points"
}

// A Tree is a tree with the visits to show on it.
type Tree struct {
	*tree.Tree
	Visits *tree.Visits // or nil
	fold   bool
}

// New takes the visits that were asked for, or nil for those that the tree holds. If
// visitedOnly, what no point reaches is to be folded.
func New(t *tree.Tree, visits *tree.Visits, visitedOnly bool) (*Tree, error) {
	d := &Tree{t, cmp.Or(visits, t.Visits()), visitedOnly}
	if visitedOnly && d.Visits == nil {
		return nil, ErrNoPoints
	}
	return d, nil
}

// Own returns a tree with only the visits that it holds.
func Own(t *tree.Tree) *Tree { return &Tree{Tree: t, Visits: t.Visits()} }

// ErrNoPoints says that there is nothing to tell the visited nodes by.
var ErrNoPoints = errors.New("--visited needs recorded points; add --points FILE")

// Folds reports whether no point comes to a node, and that is to be folded.
func (t *Tree) Folds(path []byte) bool { return t.fold && t.Visits.At(path) == 0 }

// Notes returns what there is to say beside a leaf, or a folded subtree.
func (t *Tree) Notes(at *tree.Cursor) (notes []string) {
	if t.Visits != nil {
		notes = append(notes, Visited(t.Visits.At(at.Path()), t.Visits.Points))
	}
	if t.Simplified() != nil {
		notes = append(notes, Fidelity(at.Fidelity()))
	}
	return notes
}

// Label is Notes in short, for a leaf on a map. It leaves out a share of nothing.
func (t *Tree) Label(at *tree.Cursor) (lines []string) {
	if t.Visits != nil && t.Visits.At(at.Path()) > 0 {
		lines = append(lines, Share(t.Visits.At(at.Path()), t.Visits.Points))
	}
	if t.Simplified() != nil {
		lines = append(lines, "error ≤ "+display.Float(at.Fidelity().Bound))
	}
	return lines
}

// Heading returns the line that opens a view of the tree.
func (t *Tree) Heading() string {
	size := fmt.Sprintf("%s, depth %d. %s", display.Count(t.Leaves(), "leaf", "leaves"), t.Depth(), Precision(t.Tree))
	if t.Simplified() != nil {
		return NotTheNetwork + " " + size
	}
	return size
}

// Prose returns the Facts as sentences, with as many on a line as fit the width.
func (t *Tree) Prose(width int) (lines []string) {
	for _, fact := range t.Facts() {
		if sentence, last := fact[0]+": "+fact[1]+".", len(lines)-1; last >= 0 && len(lines[last])+len(sentence) < width {
			lines[last] += " " + sentence
		} else {
			lines = append(lines, sentence)
		}
	}
	return lines
}

// NotTheNetwork opens every view of a simplified tree.
const NotTheNetwork = "A simplified tree, not the network."

// Facts returns the Claims of a simplified tree, and how the recorded points lie.
func (t *Tree) Facts() (facts [][2]string) {
	if s := t.Simplified(); s != nil {
		facts = Claims(s)
	}
	if t.Visits != nil {
		facts = append(facts, [2]string{"Points", Points(t.Visits, "leaf", "leaves")})
	}
	return facts
}

// Points words how many recorded points there are, and how many leaves they come to.
func Points(v *tree.Visits, one, many string) string {
	text := display.Grouped(strconv.Itoa(v.Points)) + " recorded, in " + display.Count(len(v.Leaves()), one, many)
	if outside := v.Points - v.At(nil); outside > 0 {
		text += "; " + display.Grouped(strconv.Itoa(outside)) + " outside the domain"
	}
	return text
}

// A Summary is a simplified tree's claims as JSON. A bound of null is none.
type Summary struct {
	Bound     *float64 `json:"bound"`
	Seen      float64  `json:"seen"`
	Points    int      `json:"points,omitempty"`
	Agreement *float64 `json:"agreement,omitempty"`
}

// Summarize returns nil for a tree that is exact, or nil.
func Summarize(t *tree.Tree) *Summary {
	if t == nil || t.Simplified() == nil {
		return nil
	}
	s := t.Simplified()
	summary := SummarizeLeaf(s.Fidelity)
	if summary.Points = s.Points; s.Points > 0 && s.Source.Final == network.Argmax {
		agreement := float64(s.Agreeing) / float64(s.Points)
		summary.Agreement = &agreement
	}
	return summary
}

// SummarizeLeaf returns the bound and the largest error seen.
func SummarizeLeaf(f tree.Fidelity) *Summary {
	if math.IsInf(f.Bound, 1) {
		return &Summary{Seen: f.Seen}
	}
	return &Summary{Bound: &f.Bound, Seen: f.Seen}
}

// An Ending is what follows a tree's formulas. JSON has no infinity, so the largest
// float stands for a missing limit.
type Ending struct {
	Final  network.Final `json:"final"`
	Scale  []float64     `json:"scale,omitempty"`
	Offset []float64     `json:"offset,omitempty"`
	Lower  []float64     `json:"lower,omitempty"`
	Upper  []float64     `json:"upper,omitempty"`
}

// EndingOf returns the ending of a tree, or of net if that is nil.
func EndingOf(t *tree.Tree, net *network.Network) Ending {
	if t != nil {
		net = Source(t)
	}
	e := Ending{Final: net.Final, Scale: net.Scale, Offset: net.Offset}
	if t != nil && t.Simplified() != nil {
		for i, lower := range t.Simplified().Lower {
			e.Lower, e.Upper = append(e.Lower, max(lower, -math.MaxFloat64)), append(e.Upper, min(t.Simplified().Upper[i], math.MaxFloat64))
		}
	}
	return e
}
