//go:build !amd64 || purego

package kernel

func mulAdd(c, a, b Matrix, m, k, n int) { mulAddPortable(c, a, b, m, k, n) }

func gather(sum, weights []float64, index []int, m Matrix) { gatherPortable(sum, weights, index, m) }

func scatter(m Matrix, weights []float64, index []int, row *[Block]float64) {
	scatterPortable(m, weights, index, row)
}
