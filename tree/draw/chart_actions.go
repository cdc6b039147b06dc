package draw

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
)

// An area is where one action is chosen.
type area struct {
	action  int
	name    string
	ink     color.NRGBA
	shapes  []slice.Shape
	outline []slice.Shape
}

// actionName keeps an action without a name from looking like a number.
func actionName(actions []string, action int) string {
	if actions[action] == strconv.Itoa(action) {
		return "action " + actions[action]
	}
	return actions[action]
}

// areasOf returns those of the actions that a slice has. An action has one colour in all pictures,
// unless there are more actions than colours: then the few that occur share them out.
func areasOf(s *slice.Slice, actions []string) (areas []area) {
	shapes := make([][]slice.Shape, len(actions))
	for _, piece := range s.Pieces {
		shapes[piece.Action] = append(shapes[piece.Action], piece.Shape)
	}
	for action, own := range shapes {
		if own != nil {
			areas = append(areas, area{action, actionName(actions, action), style.Action(action, len(actions)), own, slice.Outline(own)})
		}
	}
	for i := 0; i < len(areas) && len(actions) > style.Distinct; i++ {
		areas[i].ink = style.Action(i, len(areas))
	}
	return areas
}

// drawAreas fills each action's area as one, and draws only the borders between actions.
func (f *figure) drawAreas(project projection, areas []area) {
	var borders vg.Path
	for _, a := range areas {
		var path vg.Path
		for _, shape := range a.shapes {
			if f.ctx.Err() != nil {
				return
			}
			if path = append(path, project.outline(shape)...); len(path) > longestPath {
				f.paint(a.ink, path)
				path = nil
			}
			if shape.Thin() && f.Slice.Samples == 0 {
				borders = append(borders, project.outline(shape)...)
			}
		}
		f.paint(a.ink, path)
		borders = append(borders, project.path(a.outline)...)
	}
	f.stroke(style.Gray(inkGray), 0.5, borders)
}

// nameAreas writes each action's name where its area is widest, for when colours are too many to tell apart.
func (f *figure) nameAreas(project projection) {
	const candidates = 200
	for _, a := range f.Areas {
		var best vg.Point
		room := vg.Length(0)
		for i := 0; i < len(a.shapes) && f.ctx.Err() == nil; i += 1 + len(a.shapes)/candidates {
			at, nearest := project(a.shapes[i].Center()), vg.Length(math.Inf(1))
			for _, segment := range a.outline {
				nearest = min(nearest, distance(at, project(segment[0]), project(segment[1])))
			}
			if nearest > room && !a.shapes[i].Thin() {
				best, room = at, nearest
			}
		}
		if name := style.Fit(f.View.Spec.Actions[a.action], labelSize, maxTickWidth); room > textWidth(name, labelSize)/3+3 {
			f.writeLabel(best, name)
		}
	}
}

// distance returns that from a point to a segment.
func distance(p, from, to vg.Point) vg.Length {
	along := to.Sub(from)
	gap := p.Sub(from).Sub(along.Scale(min(max(p.Sub(from).Dot(along)/along.Dot(along), 0), 1)))
	return vg.Length(math.Sqrt(float64(gap.Dot(gap))))
}

// sheetOf returns the place of an action among those that occur.
func (c *chart) sheetOf(action int) int {
	return slices.IndexFunc(c.Areas, func(a area) bool { return a.action == action })
}
