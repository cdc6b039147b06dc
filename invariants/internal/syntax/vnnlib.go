package syntax

import "strings"

// IsVNNLIB reports whether a text starts with an S-expression or its comment.
func IsVNNLIB(f *File) bool {
	text := strings.TrimLeftFunc(f.Text, isBlank)
	return strings.HasPrefix(text, "(") || strings.HasPrefix(text, ";")
}

// InputAssertion is the Word of a VNN-LIB assertion on inputs alone.
const InputAssertion = "input assertion"
