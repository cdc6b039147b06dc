package point

import (
	"math"

	"eqtree/tree/internal/ball"
)

// An Input is a point of ordinary decimals, read ahead of its turn.
type Input struct {
	Floats []float64 // the nearest
	Norm   float64   // at least 1 and each of those; infinite where the input is not ordinary
	texts  []string
	balls  []ball.Ball
}

// Read takes the decimals of a point with so many inputs, and keeps the slice.
func (in *Input) Read(decimals []string, inputs int) {
	if len(in.Floats) != inputs {
		in.Floats, in.balls = make([]float64, inputs), make([]ball.Ball, inputs)
	}
	in.texts, in.Norm = decimals, math.Inf(1)
	if len(decimals) != inputs {
		return
	}
	norm := math.Float64bits(1) // these order as the floats do
	for i, text := range decimals {
		b, ok := ball.Decimal(text)
		x, certain := b.Nearest()
		if !ok || !certain {
			return
		}
		in.balls[i], in.Floats[i], norm = b, x, max(norm, math.Float64bits(math.Abs(x)))
	}
	in.Norm = math.Float64frombits(norm)
}

// Move is Set for an input that has been read, and uses it up.
func (p *Point) Move(in *Input) error {
	if math.IsInf(in.Norm, 1) || p.net.Curved != nil {
		return p.Set(in.texts)
	}
	p.forget(in.texts)
	p.floats, in.Floats, p.balls, in.balls, p.norm = in.Floats, p.floats, in.balls, p.balls, in.Norm
	return nil
}

// largestNorm is beyond every ball. Its product with a form's size must not overflow.
const largestNorm = 0x1p500

// Margin bounds the error of a sum as in Sum.Positive, over the Norm of a point, for a form of
// so many terms whose magnitudes add up to size.
func Margin(size float64, terms int) float64 {
	if !(size < largestNorm) {
		return math.Inf(1)
	}
	return float64(terms+4) * (0x1p-52*size + 0x1p-1000)
}
