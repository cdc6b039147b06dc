package zonotope

import (
	"math"

	"eqtree/internal/interval"
	"eqtree/internal/kernel"
)

// A Set is some forms with storage of their own, all over the same symbols.
type Set struct {
	Forms   []Form
	symbols int
	tracked int
}

// Box returns the set with a tracked symbol for each side of a box.
func Box(sides []interval.Interval) *Set {
	z := newSet(len(sides), len(sides), len(sides))
	for i, side := range sides {
		ball, f := Ball(side), &z.Forms[i]
		f.Centre, f.Weights[i], f.spread = ball.Centre, ball.Slack, ball.Slack
	}
	return z
}

func newSet(forms, symbols, tracked int) *Set {
	z, stride := &Set{make([]Form, forms), symbols, tracked}, kernel.Padded(symbols)
	storage := make([]float64, forms*stride)
	for i := range z.Forms {
		z.Forms[i].Weights = storage[i*stride : (i+1)*stride : (i+1)*stride]
	}
	return z
}

// Symbols returns how many symbols the forms have.
func (z *Set) Symbols() int { return z.symbols }

// Keep copies forms into a set. Each slack that matters gets a symbol, and symbols that no form
// mentions are dropped.
func (s *Space) Keep(forms []Form) *Set {
	s.settle(forms)
	tracked, used := len(s.Blame), s.zeros(kernel.Padded(s.symbols))
	fresh := 0
	for i := range forms {
		for j, w := range forms[i].Weights {
			used[j] += math.Abs(w)
		}
		if worthSymbol(&forms[i]) {
			fresh++
		}
	}
	s.kept = s.kept[:0]
	for j, size := range used {
		if j < tracked || size != 0 {
			s.kept = append(s.kept, j)
		}
	}
	z, next := newSet(len(forms), len(s.kept)+fresh, tracked), len(s.kept)
	for i := range forms {
		from, to := &forms[i], &z.Forms[i]
		to.Centre, to.Slack, to.spread = from.Centre, from.Slack, from.spread
		for k, j := range s.kept {
			if j < len(from.Weights) {
				to.Weights[k] = from.Weights[j]
			}
		}
		if worthSymbol(from) {
			to.Weights[next], to.Slack, to.spread = from.Slack, 0, from.Radius()*inflate
			next++
		}
	}
	return z
}

// Restrict drops the set's last form, and as much as it can of where that is negative. It
// reports whether anything is left. The set must not be shared yet.
//
// Write the form as c + Σ wⱼ·εⱼ, with its largest value top. Where it is not negative, εⱼ is
// within top/|wⱼ| of its best end, so each symbol can be narrowed. That keeps every face of the
// set and loses the cut. With pivot, the form itself, in [0, top], takes the place of its largest
// symbol instead, as in Vicino and Zappa's parallelotopes. That keeps the cut and loses a face,
// which is the better bargain where the next decision will be much like this one.
func (s *Space) Restrict(z *Set, pivot bool) bool {
	cut := &z.Forms[len(z.Forms)-1]
	top := cut.Range().Upper
	if top < 0 {
		return false
	}
	largest := 0
	for j, w := range cut.Weights {
		if math.Abs(w) > math.Abs(cut.Weights[largest]) {
			largest = j
		}
	}
	changed := false
	for j, w := range cut.Weights {
		if top < 2*math.Abs(w) && (!pivot || j != largest) {
			z.narrow(j, math.Copysign(1, w), top/2/math.Abs(w)*inflate+tiny)
			changed = true
		}
	}
	// Past these, the cut takes too little off, or the symbol is too small to stand for it.
	const shallowest, mostStretch = 1.7, 10
	if pivot && top < shallowest*cut.spread && top < mostStretch*math.Abs(cut.Weights[largest]) {
		s.measure(z)
		z.replace(largest, top/2+tiny)
		changed = true
	}
	if z.Forms = z.Forms[:len(z.Forms)-1]; changed {
		s.measure(z)
	}
	return true
}

// narrow keeps the share of symbol j's range that ends at sign.
func (z *Set) narrow(j int, sign, share float64) {
	for i := range z.Forms {
		if f := &z.Forms[i]; f.Weights[j] != 0 {
			f.Slack += 4 * epsilon * f.Size()
			f.Centre += sign * (1 - share) * f.Weights[j]
			f.Weights[j] *= share
		}
	}
}

// replace adds to each form a multiple of half + half·εⱼ - cut, which is 0 for a new εⱼ. Any
// multiple is right, and the one that removes the old εⱼ is tight.
func (z *Set) replace(j int, half float64) {
	cut := &z.Forms[len(z.Forms)-1]
	for i := range z.Forms[:len(z.Forms)-1] {
		f := &z.Forms[i]
		if multiple := f.Weights[j] / cut.Weights[j]; f.Weights[j] != 0 {
			kernel.AddScaled(f.Weights, -multiple, cut.Weights)
			size := math.Abs(multiple) * (cut.Size() + 2*half)
			f.Slack = (f.Slack+math.Abs(f.Weights[j])+math.Abs(multiple)*cut.Slack+4*epsilon*(f.Size()+size))*inflate + tiny
			f.Centre += multiple * (half - cut.Centre)
			f.Weights[j] = multiple * half
		}
	}
}

func (s *Space) measure(z *Set) {
	for i := range z.Forms {
		f := &z.Forms[i]
		f.spread, f.Slack = s.norm(f.Weights), f.Slack*inflate
	}
}

// Along encloses the sum of each form times its entry of a direction.
func (s *Space) Along(direction []float64, forms []Form) interval.Interval {
	defer s.Free(s.Mark())
	sum := s.Sum(0)
	for i, d := range direction {
		if d != 0 {
			sum.Add(d, &forms[i])
		}
	}
	f := sum.Form()
	return f.Range()
}

// Error estimates the part of form i's radius that the tracked symbols do not explain.
func (z *Set) Error(i int) float64 {
	err := z.Forms[i].Radius()
	for _, w := range z.Forms[i].Weights[:z.tracked] {
		err -= math.Abs(w)
	}
	return err
}

// Excludes reports whether it can show that the forms are nowhere all at least 0.
func (s *Space) Excludes(cuts []Form) bool {
	z := newSet(2*len(cuts), s.symbols, 0) // a second round uses what the first has found
	for i := range z.Forms {
		from, to := &cuts[i%len(cuts)], &z.Forms[i]
		copy(to.Weights, from.Weights)
		to.Centre, to.Slack, to.spread = from.Centre, from.Slack, from.spread
	}
	for len(z.Forms) > 0 {
		if !s.Restrict(z, len(z.Forms) <= len(cuts)) {
			return true
		}
	}
	return false
}
