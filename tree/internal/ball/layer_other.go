//go:build !amd64 || purego

package ball

const accelerated = false

func addColumn([]group, []float64, *Ball) { panic("ball: no vector instructions") }
