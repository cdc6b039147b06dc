package regions

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/lp"
)

// inscribe returns a large box in a piece that lies within bounds, and a point of
// the box.
//
// Floating point proposes the box of greatest volume, exact arithmetic confirms it
// against every wall, and then pushes each side out as far as it goes. A piece too
// thin for that gets its centre from exact linear programs, and grows from there.
func (s *surveyor) inscribe(p piece, bounds []Interval) (inner []Interval, point []*big.Rat) {
	window := s.window(p, bounds)
	b := s.propose(p.walls, window)
	if s.ctx.Err() != nil {
		return window, p.member
	}
	if b == nil {
		centre, tied := s.centre(p, window)
		for _, i := range tied {
			window[i] = centre[i]
		}
		if b = s.propose(p.walls, window); b == nil {
			if b = confirm(p.walls, centre); b == nil { // only after the context has ended
				return centre, p.member
			}
			s.grow(b, big.NewRat(1, int64(2*len(centre))))
		}
	}
	for i, side := range b.sides {
		if s.spec.Variables[i].Integer {
			point = append(point, p.member[i])
		} else {
			point = append(point, side.middle())
		}
	}
	s.grow(b, nil)
	return b.sides, point
}

// middle returns a short decimal near the middle of an interval, and not at an
// end unless that is all of it.
func (in Interval) middle() *big.Rat {
	const digits = 2
	switch {
	case in.Low == nil && in.High == nil:
		return new(big.Rat)
	case in.Low == nil:
		return new(big.Rat).Sub(in.High, in.size())
	case in.High == nil:
		return new(big.Rat).Add(in.Low, in.size())
	case in.isPoint():
		return in.Low
	}
	middle := new(big.Rat).Add(in.Low, in.High)
	return gridFor(in.size(), digits).round(middle.Mul(middle, big.NewRat(1, 2)), -middle.Sign(), false)
}

func (in Interval) isPoint() bool { return in.Low != nil && in.High != nil && in.Low.Cmp(in.High) == 0 }

// window returns the finite box in which to look. It holds the piece's member, and
// fixes the inputs that are integers or plainly have one value.
func (s *surveyor) window(p piece, bounds []Interval) []Interval {
	const digits = 3
	window := slices.Clone(bounds)
	for _, w := range p.walls {
		if i := w.onlyInput(); i >= 0 {
			limit := new(big.Rat).SetFrac(new(big.Int).Neg(&w.form.Num[len(window)]), &w.form.Num[i])
			direction := -w.form.Num[i].Sign()
			if end := window[i].end(direction); *end == nil || (*end).Cmp(limit) == direction {
				*end = limit
			}
		}
	}
	for i, in := range window {
		at := p.member[i]
		if in.isPoint() || s.spec.Variables[i].Integer {
			window[i] = Interval{at, at}
			continue
		}
		for _, direction := range directions {
			if end := in.end(direction); *end == nil {
				reach := new(big.Rat).Add(new(big.Rat).Abs(at), big.NewRat(1, 1))
				*end = reach.Add(at, reach.Mul(reach, big.NewRat(int64(direction), 1)))
			}
		}
		g := gridFor(in.size(), digits)
		window[i] = Interval{g.round(in.Low, -1, false), g.round(in.High, 1, false)}
	}
	return window
}

var directions = [...]int{-1, 1}

func (in *Interval) end(direction int) **big.Rat {
	if direction < 0 {
		return &in.Low
	}
	return &in.High
}

// onlyInput returns the one input that a wall mentions, or -1.
func (w wall) onlyInput() int {
	only := -1
	for i := range w.form.Num[:len(w.form.Num)-1] {
		if w.form.Num[i].Sign() != 0 {
			if only >= 0 {
				return -1
			}
			only = i
		}
	}
	return only
}

// propose returns about the box of greatest volume within the walls and the
// window, or nil if floating point finds none.
func (s *surveyor) propose(walls []wall, window []Interval) *box {
	var free []int
	var origin, widths []*big.Rat
	for i, in := range window {
		if origin = append(origin, in.Low); !in.isPoint() {
			free, widths = append(free, i), append(widths, in.size())
		}
	}
	if free == nil {
		return confirm(walls, slices.Clone(window))
	}
	centre, halves := largestBox(s.ctx, inUnitCube(walls, free, origin, widths), len(free))
	if centre == nil {
		return nil
	}
	for _, share := range [...]float64{1 - 1e-7, 1 - 1e-3, 0.5} {
		sides := slices.Clone(window)
		for k, i := range free {
			frame := exact.NewVector([]*big.Rat{widths[k], origin[i]})
			g := gridFor(widths[k], s.Digits+1) + grid(math.Floor(math.Log10(2*halves[k])))
			sides[i] = Interval{g.roundAt(frame, centre[k]-share*halves[k], 1), g.roundAt(frame, centre[k]+share*halves[k], -1)}
			if sides[i].Low.Cmp(sides[i].High) >= 0 {
				return nil
			}
		}
		if b := confirm(walls, sides); b != nil {
			return b
		}
	}
	return nil
}

// inUnitCube rewrites walls for the coordinates (x - origin)/width of the free
// inputs, and leaves out those that do not cut the cube.
func inUnitCube(walls []wall, free []int, origin, widths []*big.Rat) (rows [][]float64) {
	frame := exact.NewVector(slices.Concat(origin, []*big.Rat{big.NewRat(1, 1)}, widths))
	terms, largest := make([]big.Int, len(free)), new(big.Int)
	for _, w := range walls {
		largest.SetInt64(0)
		constant := exact.Dot(w.form.Num, frame.Num)
		least := new(big.Int).Set(constant)
		for k, i := range free {
			if terms[k].Mul(&w.form.Num[i], &frame.Num[len(origin)+1+k]).CmpAbs(largest) > 0 {
				largest.Abs(&terms[k])
			}
			if terms[k].Sign() < 0 {
				least.Add(least, &terms[k])
			}
		}
		if least.Sign() < 0 && largest.Sign() > 0 {
			rows = append(rows, exact.Vector{Num: append(slices.Clip(terms), *constant), Den: largest}.Floats())
		}
	}
	return rows
}

// centre returns a point of the piece that lies on as few walls as it can, and the
// inputs that those walls tie.
func (s *surveyor) centre(p piece, window []Interval) (point []Interval, tied []int) {
	n := len(window)
	lower, upper := make([]*big.Rat, n), make([]*big.Rat, n)
	for i, in := range window {
		lower[i], upper[i] = in.Low, in.High
	}
	cell := lp.NewCell(s.ctx, lower, upper, lp.Options{Kind: lp.Simplex})
	for _, w := range p.walls {
		cell.Push(linear.FromExact(w.form), w.strict)
	}
	for _, w := range p.walls {
		if !w.strict && !cell.Push(linear.FromExact(w.form), true) {
			for i := range n {
				if w.form.Num[i].Sign() != 0 {
					tied = append(tied, i)
				}
			}
		}
	}
	for i := range n {
		if s.ctx.Err() != nil {
			return window, nil
		}
		entries := make([]*big.Rat, n+1)
		entries[i] = big.NewRat(1, 1)
		at := extent(cell, lp.NewForm(entries)).middle()
		entries[n] = negated(at)
		cell.Push(lp.NewForm(entries), false)
		cell.Push(lp.NewForm(entries).Neg(), false)
		point = append(point, Interval{at, at})
	}
	return point, tied
}
