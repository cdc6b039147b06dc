//go:build !purego

package ball

import "golang.org/x/sys/cpu"

var accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// addColumn takes one step of Dot in each row: it adds x times the row's weight.
// There is at least one group.
//
//go:noescape
func addColumn(sums []group, column []float64, x *Ball)
