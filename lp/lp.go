// Package lp answers one question about convex cells: is this affine form
// positive, negative or both there?
//
// Every answer is exact. Floating point decides whatever is clear of its error
// bounds, and exact arithmetic decides the rest. Cells may be open, flat or
// unbounded.
package lp

import (
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
)

// A Form is an affine function. Of its fields and methods, only Neg is part of
// this package's interface.
type Form = linear.Form

// NewForm returns the form with these coefficients, the constant last. A nil
// entry is zero.
func NewForm(entries []*big.Rat) *Form { return linear.FromExact(exact.NewVector(entries)) }

// Signs is the set of strict signs that a form takes on a cell.
type Signs uint8

// The signs. A form with neither is zero on the whole cell.
const (
	Positive Signs = 1 << iota
	Negative
	Both = Positive | Negative
)

// Kind chooses how cells are represented. It affects speed only.
type Kind int

// The kinds of cell.
const (
	Auto     Kind = iota // vertices in few dimensions, else the simplex
	Simplex              // never vertices
	Vertices             // vertices wherever they can serve
)

// Options configure a Cell. The zero value suits most uses.
type Options struct {
	Kind     Kind
	Counters *linear.Counters // optional
}

// An Optimum is the supremum of a form on a cell.
type Optimum struct {
	Value    *big.Rat // nil where the form is unbounded
	Attained bool
	Point    []*big.Rat // in the cell; it attains Value if any point does
}
