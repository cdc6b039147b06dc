package circuit

import (
	"math/bits"

	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"
)

// A sorting network has about n·log²n/2 gates for n arguments. Counting in unary
// propagates as well, and is smaller for many arguments and a count near either end.
// Counting in binary takes a few gates for each argument whatever the count, but gini
// finds it much harder, so it is the last resort.
const (
	alwaysSorted = 256
	mostSorted   = 4096
	mostUnary    = 8 // digits
)

// atLeast returns a literal of c that is true just if at least need of args are.
func atLeast(c *logic.C, need int, args []z.Lit) z.Lit {
	switch spare := len(args) - need; {
	case len(args) <= alwaysSorted:
		return c.CardSort(args).Geq(need)
	case need <= mostUnary:
		return countInUnary(c, need, args)
	case spare < mostUnary:
		negated := make([]z.Lit, len(args))
		for i, arg := range args {
			negated[i] = arg.Not()
		}
		return countInUnary(c, spare+1, negated).Not()
	case len(args) <= mostSorted:
		return c.CardSort(args).Geq(need)
	}
	return countInBinary(c, need, args)
}

// countInUnary is Sinz's sequential counter.
func countInUnary(c *logic.C, need int, args []z.Lit) z.Lit {
	reached := []z.Lit{c.T} // at least k of the arguments so far
	for range need {
		reached = append(reached, c.F)
	}
	for _, arg := range args {
		for k := need; k > 0; k-- {
			reached[k] = c.Or(reached[k], c.And(reached[k-1], arg))
		}
	}
	return reached[need]
}

// countInBinary adds the arguments with full adders, from the lowest digit up, and
// compares the sum with need as it goes.
func countInBinary(c *logic.C, need int, args []z.Lit) z.Lit {
	enough := c.T
	for digit, places := 0, bits.Len(uint(len(args))); digit < places; digit++ {
		var carries []z.Lit
		for len(args) > 1 {
			if len(args) == 2 {
				args = append(args, c.F)
			}
			either := c.Xor(args[0], args[1])
			carries = append(carries, c.Or(c.And(args[0], args[1]), c.And(either, args[2])))
			args = append(args[3:], c.Xor(either, args[2]))
		}
		if need>>digit&1 != 0 {
			enough = c.And(args[0], enough)
		} else {
			enough = c.Or(args[0], enough)
		}
		args = carries
	}
	return enough
}
