package draw

import (
	"context"
	"errors"
	"image/color"
	"math"
	"slices"

	"eqtree/internal/describe"
	"eqtree/internal/style"
	"eqtree/network"
	"eqtree/tree/draw/internal/slice"
)

const (
	// bandCount is how many colours show the range of an output.
	bandCount = 96
	// gridSize is how many tiles across make a curved output look smooth.
	gridSize = 40
)

// A shading tells how one output of a piece is shown. An output is
// a monotone function of a height, which is affine but for softmax, so that the
// border between two colours is straight within a piece.
type shading struct {
	scale
	ending describe.Ending
	output int
	levels []float64 // the heights at which the colour changes, ascending
}

// newShading shows the first of the outputs, on a scale that spans them all.
func newShading(ctx context.Context, s *slice.Slice, ending describe.Ending, outputs ...int) (*shading, error) {
	v := &shading{ending: ending}
	low, high := math.Inf(1), math.Inf(-1)
	for _, output := range slices.Backward(outputs) {
		v.output = output
		for _, piece := range s.Pieces {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			v.tiles(piece.Shape, v.ending.Final == network.Softmax, func(tile slice.Shape) {
				for _, p := range tile {
					height := v.height(piece, p)
					low, high = min(low, height), max(high, height)
				}
			})
		}
	}
	v.lower, v.upper = min(v.finish(low), v.finish(high)), max(v.finish(low), v.finish(high))
	if math.IsInf(high-low, 0) || math.IsNaN(high-low) || math.IsInf(v.upper-v.lower, 0) {
		return nil, errors.New("the output is too large to draw; narrow the slice with --box")
	}
	if v.openIfFlat() {
		return v, nil
	}
	for band := 1.0; band < bandCount; band++ {
		v.levels = append(v.levels, v.heightOf(v.finish(low)+(v.finish(high)-v.finish(low))*band/bandCount, low, high))
	}
	return v, nil
}

// of returns the shading of another output on the same scale.
func (v shading) of(output int) *shading {
	v.output = output
	return &v
}

// heightOf inverts finish by bisection.
func (v *shading) heightOf(value, low, high float64) float64 {
	rising := v.finish(high) > v.finish(low)
	for range 80 {
		if middle := low + (high-low)/2; v.finish(middle) < value == rising {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

func (v *shading) height(piece slice.Piece, p slice.Vertex) float64 {
	height := piece.Outputs[v.output].At(p)
	if v.ending.Final != network.Softmax {
		return height
	}
	sum := 0.0
	for _, other := range piece.Outputs {
		sum += math.Exp(other.At(p) - height)
	}
	return 1 / sum
}

func (v *shading) finish(height float64) float64 {
	one := network.Network{Final: v.ending.Final}
	if one.Final == network.Softmax {
		one.Final = network.None
	}
	if v.ending.Scale != nil {
		one.Scale, one.Offset = v.ending.Scale[v.output:v.output+1], v.ending.Offset[v.output:v.output+1]
	}
	value := [1]float64{height}
	one.Finish(value[:])
	if v.ending.Lower != nil {
		return min(max(value[0], v.ending.Lower[v.output]), v.ending.Upper[v.output])
	}
	return value[0]
}

// at returns where a piece's value at p lies on the scale, from 0 to 1.
func (v *shading) at(piece slice.Piece, p slice.Vertex) float64 {
	return v.share(v.finish(v.height(piece, p)))
}

// tiles cuts a shape along the grid, or leaves it whole.
func (v *shading) tiles(shape slice.Shape, cut bool, visit func(slice.Shape)) {
	if !cut {
		visit(shape)
		return
	}
	var grid [gridSize - 1]float64
	for i := range grid {
		grid[i] = float64(i+1) / gridSize
	}
	shape.Tiles(grid[:], visit)
}

// facets cuts a piece into parts of one colour, and if asked into small ones.
func (v *shading) facets(piece slice.Piece, small bool, visit func(slice.Shape, color.NRGBA)) {
	v.tiles(piece.Shape, small || v.ending.Final == network.Softmax, func(tile slice.Shape) {
		tile.Bands(func(p slice.Vertex) float64 { return v.height(piece, p) }, v.levels, func(part slice.Shape, _ int) {
			visit(part, bandColor(int(bandCount*v.at(piece, part.Center()))))
		})
	})
}

func bandColor(band int) color.NRGBA { return style.Scale(float64(band) / (bandCount - 1)) }
