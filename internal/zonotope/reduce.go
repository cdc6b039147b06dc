package zonotope

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
)

// Every step adds symbols, so the smallest are merged now and then. A box around them would
// grow each time that the dynamics turn it. As in Lohner's method, they go into a box whose
// axes follow their own main directions instead. Any axes are right, as what they leave of
// each symbol is added to the slack.

// reduction is the scratch space for that.
type reduction struct {
	kept     []int
	sizes    []float64
	small    kernel.Matrix // a row for each form, in units of its radius
	axis     []float64
	products []float64
}

// Reduce returns a set that holds z, with at most so many symbols besides the tracked ones and
// one for each form.
func (s *Space) Reduce(z *Set, most int) *Set {
	rows, count := len(z.Forms), z.symbols-z.tracked-most
	if count <= rows {
		return z
	}
	scales := s.zeros(rows)
	for i := range z.Forms {
		_, exponent := math.Frexp(z.Forms[i].Radius() + tiny)
		scales[i] = math.Ldexp(1, exponent) // so that scaling rounds nothing
	}
	order := s.bySize(z, scales)
	merged, kept := order[:count], order[count:]
	reduced := newSet(rows, z.tracked+most+rows, z.tracked)
	s.small.Reset(rows, kernel.Padded(count))
	for i := range z.Forms {
		from, to := &z.Forms[i], &reduced.Forms[i]
		copy(to.Weights, from.Weights[:z.tracked])
		for k, j := range kept {
			to.Weights[z.tracked+k] = from.Weights[j]
		}
		for k, j := range merged {
			s.small.Row(i)[k] = from.Weights[j] / scales[i]
		}
		to.Centre, to.Slack = from.Centre, from.Slack
	}
	sizes := s.zeros(rows) // of all that was computed in each row
	for k := range rows {
		length := s.takeAxis()
		for i, entry := range s.axis {
			reduced.Forms[i].Weights[z.tracked+most+k] = entry * length * scales[i]
			sizes[i] += math.Abs(entry) * length
		}
	}
	for i := range reduced.Forms {
		if f := &reduced.Forms[i]; z.Forms[i].spread > 0 {
			f.Slack += scales[i] * (s.norm(s.small.Row(i)) + float64(rows+4)*epsilon*(1+sizes[i]))
		}
	}
	s.measure(reduced)
	return reduced
}

// bySize returns the symbols that are not tracked, the smallest first.
func (s *Space) bySize(z *Set, scales []float64) []int {
	s.sizes, s.kept = kernel.Zeros(s.sizes, z.symbols), s.kept[:0]
	for i := range z.Forms {
		for j, w := range z.Forms[i].Weights[:z.symbols] {
			s.sizes[j] += (w / scales[i]) * (w / scales[i])
		}
	}
	for j := z.tracked; j < z.symbols; j++ {
		s.kept = append(s.kept, j)
	}
	slices.SortFunc(s.kept, func(j, k int) int { return cmp.Or(cmp.Compare(s.sizes[j], s.sizes[k]), j-k) })
	return s.kept
}

// takeAxis sets the axis to about the main direction of the small symbols, and takes out of
// each its part along that. It returns the sum of the sizes of those parts.
func (s *Space) takeAxis() (length float64) {
	rows, columns := len(s.small.Data)/s.small.Stride, s.small.Stride
	s.axis, s.products = kernel.Zeros(s.axis, rows), kernel.Zeros(s.products, columns)
	for i := range rows {
		for j, w := range s.small.Row(i) {
			s.products[j] += w * w
		}
	}
	longest := floats.MaxIdx(s.products)
	if !(s.products[longest] > 1e-24) {
		return 0
	}
	for i := range rows {
		s.axis[i] = s.small.Row(i)[longest]
	}
	for turn := 0; ; turn++ { // the power method
		floats.Scale(1/floats.Norm(s.axis, 2), s.axis)
		clear(s.products)
		for i, entry := range s.axis {
			kernel.AddScaled(s.products, entry, s.small.Row(i))
		}
		if turn == 2 {
			break
		}
		for i := range rows {
			s.axis[i] = floats.Dot(s.small.Row(i), s.products)
		}
	}
	for i, entry := range s.axis {
		kernel.AddScaled(s.small.Row(i), -entry, s.products)
	}
	return s.norm(s.products)
}
