//go:build !amd64 || purego

package kernel

var substitute, dotAbs, decayAll = substitutePortable, dotAbsPortable, decayAllPortable

func addWithin(sum []float64, factor float64, x []float64, lower, upper float64) {
	addWithinPortable(sum, factor, x, lower, upper)
}
