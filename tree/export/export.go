// Package export writes a tree as text, data, a picture or code. Each format is
// one function, which streams the tree to a writer and stops when its context ends.
package export

import (
	"encoding/json"

	"eqtree/internal/describe"
	"eqtree/tree"
)

// Options adjust an export. Each format reads those that apply to it, and the
// zero value is the default.
type Options struct {
	// MaxDepth folds the subtrees below that many rules. Zero folds nothing.
	MaxDepth int
	// ShowPruned draws the dead branches too, and why each died.
	ShowPruned bool
	// Digits is the least number of significant digits in rules and formulas
	// that are meant for reading.
	Digits int
	// Metadata is a JSON object whose members open a JSON export.
	Metadata json.RawMessage
	// Name is the package or prefix of generated code; "policy" if empty.
	Name string
	// Visits, counted on this tree, are shown at its leaves. Without them a simplified
	// tree shows its own. VisitedOnly folds the subtrees that no point reaches.
	Visits      *tree.Visits
	VisitedOnly bool
}

// relation is what a tree does to its network.
func relation(t *tree.Tree) string {
	if t.Simplified() != nil {
		return "approximates"
	}
	return "equals"
}

// claims returns the lines of a comment on a simplified tree.
func claims(t *tree.Tree) []string {
	return append([]string{describe.NotTheNetwork}, describe.Own(t).Prose(0)...)
}
