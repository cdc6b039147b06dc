package draw

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
)

// boxHeight is that of the box around a surface, as a share of its width.
const boxHeight = 0.62

// A camera looks at the box from far away.
type camera struct {
	sinAzimuth, cosAzimuth     float64
	sinElevation, cosElevation float64
	center                     vg.Point
	size                       vg.Length
}

// newCamera fits the box into an area.
func newCamera(azimuth, elevation float64, area vg.Rectangle) *camera {
	c := &camera{center: area.Min.Add(area.Max).Scale(0.5)}
	c.sinAzimuth, c.cosAzimuth = math.Sincos(azimuth * math.Pi / 180)
	c.sinElevation, c.cosElevation = math.Sincos(elevation * math.Pi / 180)
	across := math.Abs(c.sinAzimuth) + math.Abs(c.cosAzimuth)
	c.size = min(area.Size().X/vg.Length(across), area.Size().Y/vg.Length(across*c.sinElevation+boxHeight*c.cosElevation))
	return c
}

// away returns how far a place on the floor is from the viewer.
func (c *camera) away(p slice.Vertex) float64 { return (p.V-0.5)*c.cosAzimuth - (p.U-0.5)*c.sinAzimuth }

func (c *camera) project(p slice.Vertex, z float64) vg.Point {
	x := (p.U-0.5)*c.cosAzimuth + (p.V-0.5)*c.sinAzimuth
	y := boxHeight*(z-0.5)*c.cosElevation + c.away(p)*c.sinElevation
	return c.center.Add(vg.Point{X: vg.Length(x), Y: vg.Length(y)}.Scale(c.size))
}

func (c *camera) level(z float64) projection {
	return func(p slice.Vertex) vg.Point { return c.project(p, z) }
}

// drawSurface paints small facets from back to front. A surface has one height
// over each place, so what lies nearer on the floor can only hide what is farther.
func (f *figure) drawSurface() {
	area := f.area
	area.Min = area.Min.Add(vg.Point{X: f.tickWidth(f.shading.scale) + 24, Y: 22})
	area.Max.X -= 30
	camera := newCamera(f.Azimuth, f.Elevation, area)
	f.drawFloor(camera)
	for _, stroke := range f.surfaceStrokes(camera) {
		if f.ctx.Err() != nil {
			return
		}
		stroke.draw()
	}
	f.markPoints(func(p slice.Vertex) vg.Point {
		if piece, ok := f.Slice.PieceAt(p); ok {
			return camera.project(p, f.shading.at(piece, p))
		}
		return camera.project(p, 0)
	})
}

// A brushStroke is a piece of the surface, and its distance from the viewer.
type brushStroke struct {
	away float64
	draw func()
}

// surfaceStrokes returns the facets and their borders, the farthest first.
func (f *figure) surfaceStrokes(c *camera) (strokes []brushStroke) {
	ink, width := f.borderInk()
	for _, piece := range f.Slice.Pieces {
		if f.ctx.Err() != nil {
			return nil
		}
		lift := projection(func(p slice.Vertex) vg.Point { return c.project(p, f.shading.at(piece, p)) })
		f.shading.facets(piece, true, func(shape slice.Shape, fill color.NRGBA) {
			away := c.away(shape.Center())
			if len(shape) == 1 {
				strokes = append(strokes, brushStroke{away, func() { f.stroke(ink, width, polyline(c.project(shape[0], 0), lift(shape[0]))) }})
			}
			strokes = append(strokes, brushStroke{away, func() { f.paint(fill, lift.outline(shape)) }})
			// A border waits for the facets beside it, which would paint over it.
			if borders := lift.borders(shape); borders != nil {
				strokes = append(strokes, brushStroke{away - 1.0/gridSize, func() { f.stroke(ink, width, borders) }})
			}
		})
	}
	slices.SortStableFunc(strokes, func(a, b brushStroke) int { return cmp.Compare(b.away, a.away) })
	return strokes
}

// drawFloor draws the domain on the floor, the far walls and the axes.
func (f *figure) drawFloor(c *camera) {
	corners := slice.Square(0)
	floor, ceiling := c.level(0).all(corners), c.level(1).all(corners)
	near, left := 0, 0
	for i := range corners {
		if c.away(corners[i]) < c.away(corners[near]) {
			near = i
		}
		if floor[i].X < floor[left].X {
			left = i
		}
	}
	if f.excludes() {
		f.hatch(c.level(0), 30)
	}
	var inside, walls vg.Path
	for _, shape := range f.Slice.Inside {
		inside = append(inside, c.level(0).outline(shape)...)
	}
	f.paint(style.Gray(240), inside)
	far := slice.Shape{corners[(near+1)%4], corners[(near+2)%4], corners[(near+3)%4]}
	for _, p := range far {
		walls = append(walls, polyline(c.project(p, 0), c.project(p, 1))...)
	}
	for _, t := range append(f.shading.ticks(6), tick{value: f.shading.lower}, tick{value: f.shading.upper}) {
		walls = append(walls, polyline(c.level(f.shading.share(t.value)).all(far)...)...)
	}
	f.stroke(style.Gray(210), 0.4, walls)
	middle := c.project(corners.Center(), 0)
	across, along := corners[near], corners[near]
	across.U, along.V = 0, 0
	f.axis(f.inputScale(0), c.project(across, 0), c.project(slice.Vertex{U: 1, V: across.V}, 0), middle)
	f.axis(f.inputScale(1), c.project(along, 0), c.project(slice.Vertex{U: along.U, V: 1}, 0), middle)
	f.axis(f.shading.scale, floor[left], ceiling[left], middle)
}
