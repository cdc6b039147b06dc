package export

import (
	"context"
	"io"

	"eqtree/tree"
	"eqtree/tree/export/internal/code"
)

// C writes the tree as one C99 file that allocates nothing. The code tells whether
// a point is inside the domain, outside or undecided. It answers from the tree
// inside, and from the embedded network elsewhere and within rounding of a rule.
// It reads Name, the prefix of the file's public identifiers.
func C(ctx context.Context, w io.Writer, t *tree.Tree, options Options) error {
	return code.Write(ctx, w, t, code.C, options.Name)
}

// Go writes the tree as a Go package that behaves as C's code does. It reads Name,
// the package's name.
func Go(ctx context.Context, w io.Writer, t *tree.Tree, options Options) error {
	return code.Write(ctx, w, t, code.Go, options.Name)
}

// Python writes the tree as a typed Python module that behaves as C's code does.
// It reads no option.
func Python(ctx context.Context, w io.Writer, t *tree.Tree, _ Options) error {
	return code.Write(ctx, w, t, code.Python, "")
}
