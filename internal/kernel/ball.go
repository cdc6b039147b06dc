package kernel

// A Ball is a double-double number with a radius, as package ball computes with.
type Ball struct{ Hi, Lo, Radius float64 }

// Balls is a group of them.
type Balls struct{ Hi, Lo, Radius [Lanes]float64 }

// Accelerated reports whether the CPU has the vector instructions. AddToBalls needs
// them: without, ball.Dot on only the rows that are asked for is quicker.
func Accelerated() bool { return accelerated }

// An OffsetProduct is the sum of some columns of a matrix, each times InHi + InLo.
//
// Each row's sum s starts at Offset, which is 1.5σ for a power of two σ, and must stay within
// σ/2 of that. A step is s′ = s + w·hi, fused. s − s′ is then exact, so one more fused step gives
// what the first has lost, and a third adds w·lo to that. These remainders are summed in floats.
type OffsetProduct struct {
	Hi, Lo     []float64 // the result, normalised; a column is as long, in whole groups
	Columns    []float64
	InHi, InLo []float64
	Live       []uint64 // a bit for each column that counts
	Offset     float64
}
