package display

import (
	"fmt"
	"math/big"
	"strings"

	"eqtree/internal/exact"
	"eqtree/invariants"
)

// Assumed starts a message that tells of a default which stood in.
const Assumed = "assumed: "

// Outside is the warning about points outside the domain. First, if it is not
// empty, is the place of the first of them.
func Outside(spec *invariants.Spec, outside, points int, first string) string {
	text := "the point lies outside the domain"
	if points > 1 {
		text = fmt.Sprintf("%s outside the domain, of %s", Count(outside, "point lies", "points lie"), Count(points, "point", "points"))
		if first != "" {
			text += " (the first at " + first + ")"
		}
	}
	return text + "; the network answers there, and nothing is proved of it. The domain is " + spec.Summary
}

// ExactValues writes each name with its exact value.
func ExactValues(names []string, values []*big.Rat) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = name + " = " + exact.String(values[i])
	}
	return strings.Join(parts, ", ")
}
