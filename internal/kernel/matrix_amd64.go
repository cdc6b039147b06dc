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
