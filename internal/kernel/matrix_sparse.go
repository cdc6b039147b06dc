package kernel

// Gather adds weights[k] times row index[k] of m to sum, whose length is a multiple of
// Block. As in MulAdd, each entry is summed in order of k, and all columns alike.
func Gather(sum, weights []float64, index []int, m Matrix) {
	if weights = weights[:len(index)]; len(index) > 0 && len(sum) > 0 {
		requireRows(m, index, Stride(len(sum)))
		gather(sum[:Stride(len(sum)):len(sum)], weights, index, m)
	}
}

// Scatter adds weights[k] times a row of Block entries to row index[k] of m.
func Scatter(m Matrix, weights []float64, index []int, row []float64) {
	if weights = weights[:len(index)]; len(index) > 0 {
		requireRows(m, index, Block)
		scatter(m, weights, index, (*[Block]float64)(row))
	}
}

// requireRows checks the indices, which the assembly does not.
func requireRows(m Matrix, index []int, width int) {
	var last uint
	for _, i := range index {
		last = max(last, uint(i))
	}
	_ = m.Data[min(last, uint(len(m.Data)))*uint(m.Stride)+uint(width)-1]
}

func gatherPortable(sum, weights []float64, index []int, m Matrix) {
	for k, i := range index {
		for j, v := range m.Data[i*m.Stride:][:len(sum)] {
			sum[j] += weights[k] * v
		}
	}
}

func scatterPortable(m Matrix, weights []float64, index []int, row *[Block]float64) {
	for k, i := range index {
		to := (*[Block]float64)(m.Data[i*m.Stride:])
		for j, v := range row {
			to[j] += weights[k] * v
		}
	}
}
