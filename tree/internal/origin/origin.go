// Package origin tells the packages under tree where in the network a rule comes from,
// which package tree does not export.
package origin

import (
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
)

// Of returns the label and the activation pattern of a tree.Node of an exact tree.
// The pattern must not be changed. Package tree sets Of.
var Of func(node any) (treefile.Label, pattern.Signs)
