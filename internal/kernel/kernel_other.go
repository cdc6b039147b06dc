//go:build !amd64 || purego

package kernel

const accelerated = false

func accumulateAVX2([]float64, []float64, int, []float64, []int32, []float64) {}

func signsAVX2([]float64, int, []float64, []int32, *Margin, *Masks) bool { return false }

func rangesAVX2([]float64, int, []float64, []int32, *Margin, []float64, []float64) bool { return false }

func minimaAVX2([]float64, int, []float64, []int32, *Margin, []float64, []float64, []float64) bool {
	return false
}

func addOuterAVX2(_, _, _ []float64) {}

func addScaledAVX2([]float64, float64, []float64) {}

// AddToBalls is only for a CPU that is Accelerated.
func AddToBalls([]Balls, []float64, *Ball) { panic("kernel: no vector instructions") }

// OffsetSums is only for a CPU that is Accelerated.
func OffsetSums(*OffsetProduct) float64 { panic("kernel: no vector instructions") }

// Prefetch does nothing here.
func Prefetch[T any]([]T) {}

func stepAVX2(*Walk) int { return 0 }
