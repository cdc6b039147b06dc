//go:build !purego

package kernel

func mulAdd(c, a, b Matrix, m, k, n int) {
	if !accelerated {
		mulAddPortable(c, a, b, m, k, n)
		return
	}
	mulAddAVX2(&c.Data[0], &a.Data[0], &b.Data[0], c.Stride, a.Stride, b.Stride, m, k, n)
}

//go:noescape
func mulAddAVX2(c, a, b *float64, cStride, aStride, bStride, m, k, n int)

func gather(sum, weights []float64, index []int, m Matrix) {
	if !accelerated {
		gatherPortable(sum, weights, index, m)
		return
	}
	gatherAVX2(&sum[0], &weights[0], &index[0], &m.Data[0], m.Stride, len(index), len(sum))
}

//go:noescape
func gatherAVX2(sum, weights *float64, index *int, m *float64, stride, k, n int)

func scatter(m Matrix, weights []float64, index []int, row *[Block]float64) {
	if !accelerated {
		scatterPortable(m, weights, index, row)
		return
	}
	scatterAVX2(&m.Data[0], &weights[0], &index[0], &row[0], m.Stride, len(index))
}

//go:noescape
func scatterAVX2(m, weights *float64, index *int, row *float64, stride, k int)
