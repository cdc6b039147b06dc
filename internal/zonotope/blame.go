package zonotope

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
)

// The first symbols of a set are tracked: they stand for the sides of the box that it came
// from. This file estimates how much of the set's error each of them has caused, so that a
// caller knows where to halve that box. It proves nothing.

type blame struct {
	// Blame has a share for each tracked symbol. It adds up until the caller clears it.
	Blame []float64

	pending []float64 // the causes of the errors that have no symbol yet
	errors  []int     // the symbols of errors, since the last Reset
	causes  []float64 // for each of those, shares that add up to 1
}

func (b *blame) startBlame(tracked int) {
	if len(b.Blame) != tracked {
		b.Blame = make([]float64, tracked)
	}
	b.pending, b.errors, b.causes = kernel.Zeros(b.pending, tracked), b.errors[:0], b.causes[:0]
}

// Accuse records an error that is due to the width of z.
func (b *blame) Accuse(z *Form, err float64) { addShares(b.pending, z, err) }

// Convict adds a weight to Blame at once.
func (b *blame) Convict(z *Form, weight float64) { addShares(b.Blame, z, weight) }

func addShares(to []float64, z *Form, weight float64) {
	if weight /= z.Radius(); weight < Largest {
		for j, w := range z.Weights[:min(len(to), len(z.Weights))] {
			to[j] += weight * math.Abs(w)
		}
	}
}

// noteError gives the pending causes to a symbol.
func (b *blame) noteError(symbol int) {
	if total := floats.Sum(b.pending); total > 0 && total < Largest {
		floats.Scale(1/total, b.pending)
		b.errors, b.causes = append(b.errors, symbol), append(b.causes, b.pending...)
	}
	clear(b.pending)
}

// settle weighs each error by its share in the radii of the forms that are kept.
func (b *blame) settle(forms []Form) {
	const slack = -1
	b.noteError(slack)
	for causes := range slices.Chunk(b.causes, max(len(b.Blame), 1)) {
		symbol, effect := b.errors[0], 0.0
		for i := range forms {
			if f := &forms[i]; symbol == slack {
				effect += f.Slack / (f.Radius() + 1e-9*f.Size() + tiny)
			} else if symbol < len(f.Weights) {
				effect += math.Abs(f.Weights[symbol]) / (f.Radius() + tiny)
			}
		}
		if b.errors = b.errors[1:]; effect < Largest {
			floats.AddScaled(b.Blame, effect, causes)
		}
	}
	b.causes = b.causes[:0]
}
