//go:build !purego

package kernel

// OffsetSums computes a product in about 100 bits, at a quarter of the cost of AddToBalls. It
// returns the largest |Hi|.
//
//go:noescape
func OffsetSums(p *OffsetProduct) float64
