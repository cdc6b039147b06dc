package draw

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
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
	rise                       float64 // the height of the box on the canvas, as a share of its side
	center                     vg.Point
	size                       vg.Length
}

func newCamera(azimuth, elevation float64) *camera {
	c := &camera{}
	c.sinAzimuth, c.cosAzimuth = math.Sincos(azimuth * math.Pi / 180)
	c.sinElevation, c.cosElevation = math.Sincos(elevation * math.Pi / 180)
	c.rise = boxHeight * c.cosElevation
	return c
}

// extent returns the size of the box on the canvas, in sides.
func (c *camera) extent() (width, height float64) {
	width = math.Abs(c.sinAzimuth) + math.Abs(c.cosAzimuth)
	return width, width*c.sinElevation + c.rise
}

// fit puts the box into an area.
func (c *camera) fit(area vg.Rectangle) *camera {
	width, height := c.extent()
	c.center, c.size = middleOf(area), min(area.Size().X/vg.Length(width), area.Size().Y/vg.Length(height))
	return c
}

// nearest and leftmost return a corner of slice.Square.
func (c *camera) nearest() int { return leastCorner(c.away) }

func (c *camera) leftmost() int {
	return leastCorner(func(p slice.Vertex) float64 { return float64(c.project(p, 0).X) })
}

func leastCorner(measure func(slice.Vertex) float64) int {
	values := each(slice.Square(0), measure)
	return slices.Index(values, slices.Min(values))
}

// away returns how far a place on the floor is from the viewer.
func (c *camera) away(p slice.Vertex) float64 { return (p.V-0.5)*c.cosAzimuth - (p.U-0.5)*c.sinAzimuth }

func (c *camera) project(p slice.Vertex, z float64) vg.Point {
	x := (p.U-0.5)*c.cosAzimuth + (p.V-0.5)*c.sinAzimuth
	y := c.rise*(z-0.5) + c.away(p)*c.sinElevation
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
	c := newCamera(f.Azimuth, f.Elevation).fit(area)
	lift := func(piece slice.Piece, p slice.Vertex) vg.Point { return c.project(p, f.shading.at(piece, p)) }
	f.drawBox(c)
	f.brush(append(f.surfaceStrokes(c), f.failureStrokes(c, lift)...))
	f.markOnSurface(c, lift)
}

// brush draws the farthest first.
func (f *figure) brush(strokes []brushStroke) {
	slices.SortStableFunc(strokes, func(a, b brushStroke) int { return cmp.Compare(b.away, a.away) })
	for i := 0; i < len(strokes) && f.ctx.Err() == nil; i++ {
		strokes[i].draw()
	}
}

// A lifting places a point of a piece on a surface.
type lifting func(slice.Piece, slice.Vertex) vg.Point

// markOnSurface puts the points that are outside the domain on the floor.
func (f *figure) markOnSurface(c *camera, lift lifting) {
	place := func(p slice.Vertex) vg.Point {
		if piece, ok := f.Slice.PieceAt(p); ok {
			return lift(piece, p)
		}
		return c.project(p, 0)
	}
	f.markPoints(place)
	f.markWitnesses(place)
}

// failureStrokes drapes the marks of the asserts over a surface, in short steps.
func (f *figure) failureStrokes(c *camera, lift lifting) (strokes []brushStroke) {
	const steps = 4 * gridSize // across the window
	drape := func(segment slice.Shape, width vg.Length) {
		from, to := segment[0], segment[len(segment)-1]
		count := math.Ceil(steps * math.Hypot(to.U-from.U, to.V-from.V))
		at := func(step float64) slice.Vertex {
			return slice.Vertex{U: from.U + (to.U-from.U)*step/count, V: from.V + (to.V-from.V)*step/count}
		}
		for step := 0.0; step < count && f.ctx.Err() == nil; step++ {
			if piece, ok := f.Slice.PieceAt(at(step + 0.5)); ok {
				path := polyline(lift(piece, at(step)), lift(piece, at(step+1)))
				away := c.away(at(step+0.5)) - 1.0/gridSize // it waits for the facets, and its ink for its neighbours' rims
				strokes = append(strokes, brushStroke{away, func() { f.stroke(color.White, width+1, path) }},
					brushStroke{away - 2.0/steps, func() { f.stroke(color.Black, width, path) }})
			}
		}
	}
	for i, v := range f.Verdicts {
		hatching, outline := f.failureLines(i, c.level(0))
		for _, segment := range hatching {
			drape(segment, 0.5)
		}
		if f.shading == nil { // an outline between two sheets belongs to neither
			outline = nil
		}
		for _, segment := range append(outline, slices.DeleteFunc(slices.Clone(v.Shapes), func(s slice.Shape) bool { return !s.Thin() })...) {
			drape(segment, 0.8)
		}
	}
	return strokes
}

// A brushStroke is a piece of the surface, and its distance from the viewer.
type brushStroke struct {
	away float64
	draw func()
}

// surfaceStrokes returns the facets and their borders.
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
	return strokes
}

// drawGround draws the domain on a level.
func (f *figure) drawGround(level projection) {
	if f.excludes() {
		f.hatch(level, 6)
	}
	var inside vg.Path
	for _, shape := range f.Slice.Inside {
		inside = append(inside, level.outline(shape)...)
	}
	f.paint(style.Gray(243), inside)
}

// drawBox draws the floor, the far walls and the axes.
func (f *figure) drawBox(c *camera) {
	corners, near := slice.Square(0), c.nearest()
	f.drawGround(c.level(0))
	var walls vg.Path
	far := slice.Shape{corners[(near+1)%4], corners[(near+2)%4], corners[(near+3)%4]}
	for _, p := range far {
		walls = append(walls, polyline(c.project(p, 0), c.project(p, 1))...)
	}
	for _, t := range append(f.shading.ticks(6), plot.Tick{Value: f.shading.lower}, plot.Tick{Value: f.shading.upper}) {
		walls = append(walls, polyline(c.level(f.shading.share(t.Value)).all(far)...)...)
	}
	f.stroke(style.Gray(210), 0.4, walls)
	f.drawFloorAxes(c)
	left := corners[c.leftmost()]
	f.freeAxis(f.shading.scale, c.project(left, 0), c.project(left, 1), c.project(corners.Center(), 0))
}

// drawFloorAxes draws the inputs' scales along the near edges.
func (f *figure) drawFloorAxes(c *camera) {
	near, floor := slice.Square(0)[c.nearest()], c.level(0)
	middle := floor(slice.Square(0).Center())
	f.freeAxis(f.inputScale(0), floor(slice.Vertex{V: near.V}), floor(slice.Vertex{U: 1, V: near.V}), middle)
	f.freeAxis(f.inputScale(1), floor(slice.Vertex{U: near.U}), floor(slice.Vertex{U: near.U, V: 1}), middle)
}
