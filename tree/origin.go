package tree

import (
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/tree/internal/origin"
)

func init() {
	origin.Of = func(node any) (treefile.Label, pattern.Signs) {
		n := node.(Node)
		return n.decoded.Label, n.signs
	}
}
