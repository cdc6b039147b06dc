// Package unit holds the functions of one argument that an expression graph can
// apply. Each kind is one file, and one conformance suite tests them all.
//
// Nothing that is promised here rests on the accuracy of package math.
package unit

import (
	"math/big"

	"eqtree/internal/interval"
)

// A Kind is a function from the reals to the reals. Equal functions compare equal.
type Kind interface {
	Name() string
	// Defined reports whether all of z is in the function's domain. If not, every
	// bound over z is infinite.
	Defined(z interval.Interval) bool
	// Estimate returns the value and the derivative at z, with no promise.
	Estimate(z float64) (value, slope float64)
	// Exact returns the value at z, or nil if that is not known to be rational.
	Exact(z *big.Rat) *big.Rat
	// Enclose holds every value over z, and Derivative every difference quotient.
	Enclose(z interval.Interval) interval.Interval
	Derivative(z interval.Interval) interval.Interval
	// Excess bounds weight·f(z) - slope·z from above over a finite z. So any slope
	// gives a valid line, and a good one a tight line.
	Excess(weight, slope float64, z interval.Interval) float64
	// Relax returns tight lines around the function over a finite z.
	Relax(z interval.Interval) Relaxation
	// Split returns where to cut z so that the lines get tighter, or false if they
	// are as tight as they can get.
	Split(z interval.Interval) (at float64, ok bool)
}

// Named has the curves of the invariant language, by their names there.
var Named = map[string]Kind{"sin": Sin, "cos": Cos, "exp": Exp, "log": Log, "sqrt": Sqrt, "tanh": Tanh, "sigmoid": Sigmoid}

// A Line is Slope·z + Intercept.
type Line struct{ Slope, Intercept float64 }

// A Relaxation bounds a function over an interval.
type Relaxation struct {
	Below, Above Line
	Values       interval.Interval
	// Doubt is about the gap that the lines keep however narrow the interval gets.
	Doubt float64
}

const (
	// rounding covers the few operations that make an intercept.
	rounding = 0x1p-50
	// underflow covers what they lose among subnormal numbers. It is far above those,
	// which are slow to compute with.
	underflow = 0x1p-900
)

// total gives a kind the whole line as its domain.
type total struct{}

// Defined implements Kind.
func (total) Defined(interval.Interval) bool { return true }

// Partial reports whether a kind is undefined somewhere.
func Partial(k Kind) bool { return !k.Defined(interval.Whole()) }

func crossesZero(z interval.Interval) bool { return z.Lower < 0 && 0 < z.Upper }
