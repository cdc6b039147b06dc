package kernel

// A Ball is a double-double number with a radius, as package ball computes with.
type Ball struct{ Hi, Lo, Radius float64 }

// Balls is a group of them.
type Balls struct{ Hi, Lo, Radius [Lanes]float64 }

// Accelerated reports whether the CPU has the vector instructions. AddToBalls needs
// them: without, ball.Dot on only the rows that are asked for is quicker.
func Accelerated() bool { return accelerated }
