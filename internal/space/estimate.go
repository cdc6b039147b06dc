package space

import (
	"math"

	"eqtree/internal/circuit"
	"eqtree/internal/linear"
	"eqtree/invariants"
)

// A leaf is the comparison term > 0, over a lister's places, or a Boolean.
type leaf struct {
	term invariants.Term
	estimate
}

func (a *leaf) isBoolean() bool { return a.term.Summands == nil }

// A use is a leaf that mentions a variable, with its coefficient as a float.
type use struct {
	leaf  *leaf
	slope float64
}

// An estimate follows the range of a term while its variables get values, at a constant cost for each.
type estimate struct {
	low, high float64 // without the unbounded variables
	size      float64 // at least the magnitudes of all that was added or taken away
	// These count the variables that have no value, and those of them that have no finite range.
	open, unbounded int32
}

// underflow, times any rounding, outweighs the error of a float near zero.
const underflow = 0x1p-500

func exactly(x float64) estimate { return estimate{low: x, high: x, size: math.Abs(x)} }

// add adds slope times a range, or with the count -1 takes that away.
func (e estimate) add(count int32, slope, low, high float64) estimate {
	if e.open += count; math.IsInf(low, 0) || math.IsInf(high, 0) {
		e.unbounded += count
		return e
	}
	if slope < 0 {
		low, high = high, low
	}
	e.low, e.high = e.low+float64(count)*slope*low, e.high+float64(count)*slope*high
	e.size += (math.Abs(slope) + underflow) * (max(math.Abs(low), math.Abs(high)) + underflow)
	return e
}

// plus adds a variable with this range.
func (e estimate) plus(slope, low, high float64) estimate { return e.add(1, slope, low, high) }

// given gives such a variable a value.
func (e estimate) given(slope, low, high, value float64) estimate {
	e = e.add(-1, slope, low, high).add(1, slope, value, value)
	e.open--
	return e
}

// truth tells whether a term of so many variables is surely positive, or surely not. Each of
// them has been added up to three times.
func (e estimate) truth(variables int) circuit.Truth {
	switch margin := e.size*linear.Rounding(3*variables+4) + linear.Tiny; {
	case e.unbounded > 0:
	case e.low > margin:
		return circuit.Yes
	case e.high < -margin:
		return circuit.No
	}
	return circuit.Open
}
