package vertex

// Deep in a tree a cell is small, and most units of a new layer are far from it. One
// evaluation at the centre of a cube around the cell settles those, and only the
// others are evaluated at every vertex.

import (
	"math/bits"

	"eqtree/internal/kernel"
	"eqtree/internal/linear"
)

// With fewer forms or vertices than these, a screen costs more than it saves.
const leastScreened, leastScreenedVertices = 24, 8

// A cube holds a bounded polytope. To the kernels, it is one point with a large error.
type cube struct {
	centre []float64
	half   float64
	known  bool
}

var atCentre = []int32{0}

// axesOf returns the coordinates as forms.
func axesOf(dim int) linear.Forms {
	axes, f := linear.Forms{Width: dim + 1}, linear.Form{Floats: make([]float64, dim+1)}
	axes.Resize(dim)
	for axis := range dim {
		f.Floats[axis] = 1
		axes.Set(axis, &f)
		f.Floats[axis] = 0
	}
	return axes
}

// screens reports whether to try the cube first on so many forms.
func (t *Polytope) screens(forms int) bool {
	return t.bounded && forms >= leastScreened && len(t.offsets) >= leastScreenedVertices
}

// cubeMargin finds the cube, and widens a margin of the vertices to one of its centre.
func (t *Polytope) cubeMargin(margin kernel.Margin) kernel.Margin {
	if c, p := &t.cube, t.pool; !c.known {
		size := kernel.Padded(p.axes.Len)
		p.sums = kernel.Zeros(p.sums, 2*size)
		kernel.Ranges(p.axes.Data, p.width, p.Records, t.offsets, &t.margin, p.sums[:size], p.sums[size:])
		c.centre, c.half, c.known = c.centre[:0], 0, true
		for axis, low := range p.sums[:p.axes.Len] {
			high := p.sums[size+axis]
			centre := low/2 + high/2
			c.centre, c.half = append(c.centre, centre), max(c.half, high-centre, centre-low)
		}
		c.centre, c.half = append(c.centre, 1), c.half*linear.Inflate
	}
	margin.Error = t.cube.half
	return margin
}

// screenedSigns is kernel.Signs on the vertices, for the wanted forms of a word.
func (t *Polytope) screenedSigns(forms *linear.Forms, word int, wanted uint64, masks *kernel.Masks) {
	p, margin := t.pool, t.cubeMargin(t.margin)
	kernel.Signs(forms.Word(word), forms.Width, t.cube.centre, atCentre, &margin, masks)
	near := wanted &^ (masks.AllPositive | masks.AllNegative)
	if 2*bits.OnesCount64(near) > bits.OnesCount64(wanted) {
		kernel.Signs(forms.Word(word), forms.Width, p.Records, t.offsets, &t.margin, masks)
		return
	}
	p.indices = p.indices[:0]
	for ; near != 0; near &= near - 1 {
		p.indices = append(p.indices, int32(64*word+bits.TrailingZeros64(near)))
	}
	if len(p.indices) == 0 {
		return
	}
	var found kernel.Masks
	p.near.Gather(forms, p.indices)
	kernel.Signs(p.near.Data, forms.Width, p.Records, t.offsets, &t.margin, &found)
	for i, index := range p.indices {
		at := index & 63
		masks.SomePositive |= found.SomePositive >> i & 1 << at
		masks.SomeNegative |= found.SomeNegative >> i & 1 << at
		masks.AllPositive |= found.AllPositive >> i & 1 << at
		masks.AllNegative |= found.AllNegative >> i & 1 << at
	}
}

// screenedRanges is kernel.Ranges, but on the vertices only for the forms that may be
// zero in the cube.
func (t *Polytope) screenedRanges(forms *linear.Forms, margin kernel.Margin, low, high []float64) {
	p, wide := t.pool, t.cubeMargin(margin)
	kernel.Ranges(forms.Data, forms.Width, t.cube.centre, atCentre, &wide, low, high)
	p.indices = p.indices[:0]
	for i := range forms.Len {
		if !(low[i]*high[i] > 0) {
			p.indices = append(p.indices, int32(i))
		}
	}
	if 2*len(p.indices) > forms.Len {
		kernel.Ranges(forms.Data, forms.Width, p.Records, t.offsets, &margin, low, high)
	} else if size := kernel.Padded(len(p.indices)); size > 0 {
		p.near.Gather(forms, p.indices)
		p.sums = kernel.Zeros(p.sums, 2*size)
		kernel.Ranges(p.near.Data, forms.Width, p.Records, t.offsets, &margin, p.sums[:size], p.sums[size:])
		for i, index := range p.indices {
			low[index], high[index] = p.sums[i], p.sums[size+i]
		}
	}
}
