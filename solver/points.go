package solver

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/kernel"
	"eqtree/internal/linear"
	"eqtree/internal/space"
)

// A cloud is all the points of a finite domain. It is read-only.
type cloud struct {
	grid    *space.Grid
	width   int
	floats  []float64 // in homogeneous coordinates
	offsets []int32   // shuffled, so that the first few are a fair sample
	norm    float64   // at least 1 and every coordinate's magnitude
}

func newCloud(grid *space.Grid, width int) *cloud {
	c := &cloud{grid: grid, width: width, floats: make([]float64, grid.Len()*width), offsets: make([]int32, grid.Len()), norm: 1}
	for i := range c.offsets {
		c.offsets[i], c.floats[i*width+width-1] = int32(i*width), 1
		grid.Floats(i, c.floats[i*width:])
	}
	for _, x := range c.floats {
		c.norm = max(c.norm, math.Abs(x))
	}
	c.norm *= linear.Inflate
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(c.offsets), func(i, j int) { c.offsets[i], c.offsets[j] = c.offsets[j], c.offsets[i] })
	return c
}

// margin returns how far from zero a value of f must be to tell its sign.
func (c *cloud) margin(f *linear.Form) float64 { return f.Margin(c.norm, c.norm*linear.Epsilon) }

// sign returns that of f at a point.
func (c *cloud) sign(f *linear.Form, margin float64, offset int32) float64 {
	if value := f.Value(c.floats[offset:]); math.Abs(value) > margin {
		return math.Copysign(1, value)
	}
	if f.Exact().IsZero() {
		return 0
	}
	point := make([]*big.Rat, c.width)
	c.grid.Point(int(offset)/c.width, point)
	point[c.width-1] = big.NewRat(1, 1)
	return float64(exact.Dot(f.Exact().Num, exact.NewVector(point).Num).Sign())
}

func (c *cloud) holds(row linear.Row, margin float64, offset int32) bool {
	sign := row.Sign * c.sign(row.Form, margin, offset)
	return sign > 0 || sign == 0 && !row.Strict
}

// A sieve keeps the points of a cloud that lie on a path. Each row moves those that
// meet it to the front, so a level is just their number.
type sieve struct {
	*cloud
	order  []int32
	counts []int
	form   linear.Form
}

func (c *cloud) newSieve() *sieve {
	return &sieve{cloud: c, order: slices.Clone(c.offsets), counts: []int{len(c.offsets)}}
}

func (s *sieve) live() []int32 { return s.order[:s.counts[len(s.counts)-1]] }

func (s *sieve) Push(row linear.Row) {
	live, margin, kept := s.live(), s.margin(row.Form), 0
	for i, offset := range live {
		if s.holds(row, margin, offset) {
			live[i], live[kept] = live[kept], offset
			kept++
		}
	}
	s.counts = append(s.counts, kept)
}

func (s *sieve) Pop() { s.counts = s.counts[:len(s.counts)-1] }

func (s *sieve) Admits(row linear.Row) bool {
	margin := s.margin(row.Form)
	return slices.ContainsFunc(s.live(), func(offset int32) bool { return s.holds(row, margin, offset) })
}

func (s *sieve) SignsOf(forms *linear.Forms, word int, wanted uint64) (positive, negative uint64) {
	const batch = 64
	margin := kernel.Margin{Norm: 2 * s.norm, Error: s.norm * linear.Epsilon, Rounding: linear.Rounding(s.width)}
	for points := range slices.Chunk(s.live(), batch) {
		var masks kernel.Masks
		kernel.Signs(forms.Word(word), s.width, s.floats, points, &margin, &masks)
		positive, negative = positive|masks.SomePositive&wanted, negative|masks.SomeNegative&wanted
		for unsure := wanted &^ (masks.AllPositive | masks.AllNegative | positive&negative); unsure != 0; unsure &= unsure - 1 {
			bit := unsure & -unsure
			forms.Get(64*word+bits.TrailingZeros64(bit), &s.form)
			margin := s.margin(&s.form)
			for _, offset := range points {
				if sign := s.sign(&s.form, margin, offset); sign > 0 {
					positive |= bit
				} else if sign < 0 {
					negative |= bit
				}
			}
		}
		if positive&negative == wanted {
			break
		}
	}
	return positive, negative
}
