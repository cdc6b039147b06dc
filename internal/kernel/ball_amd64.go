//go:build !purego

package kernel

// AddToBalls takes one step of ball.Dot in each row: it adds x times the row's
// weight in column. There is at least one group.
//
//go:noescape
func AddToBalls(sums []Balls, column []float64, x *Ball)
