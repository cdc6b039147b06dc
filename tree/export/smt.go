package export

import (
	"context"
	"io"

	"eqtree/tree"
	"eqtree/tree/export/internal/smt"
)

// SMT2 writes the tree and its domain as SMT-LIB functions with exact
// coefficients. They give the action, or the raw outputs: a final tanh, sigmoid or
// softmax is left to the reader. It reads no option.
func SMT2(ctx context.Context, w io.Writer, t *tree.Tree, _ Options) error {
	return smt.Write(ctx, w, t)
}
