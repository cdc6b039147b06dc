package draw

import (
	"context"
	"image/color"

	"eqtree/internal/style"
)

// The lengths of a diagram are in pixels, from its top left.
const (
	boxFontSize    = 13
	captionSize    = 12
	noteSize       = 11
	noteLineHeight = 13
	boxLineHeight  = 16
	boxPadding     = 7
	diagramMargin  = 12
	mixBarHeight   = 8
	swatchSize     = 8
	// widestDiagram is how wide a tree may grow downward. A wider one grows to the right,
	// where its long lines of text stack.
	widestDiagram = 1300
)

// A sheet takes the three kinds of marks that make a diagram.
type sheet interface {
	rectangle(x, y, width, height, radius float64, fill color.NRGBA, outline line)
	polyline(l line, places ...[2]float64)
	text(x, baseline float64, t lettering)
}

// A line of no width is not drawn.
type line struct {
	ink    color.NRGBA
	width  float64
	dashes [2]float64 // drawn and left out, or zero
}

type lettering struct {
	text           string
	size           float64
	ink            color.NRGBA
	bold, centered bool
}

// A drawing is a diagram that is laid out.
type drawing struct {
	*diagram
	layout
	ctx           context.Context
	advances      map[glyph]float64 // in ems
	sideways      bool
	width, height float64
	origin        [2]float64 // where the root begins
	on            sheet
}

type glyph struct {
	r    rune
	bold bool
}

func (d *diagram) place(ctx context.Context) *drawing {
	s := &drawing{diagram: d, ctx: ctx, advances: map[glyph]float64{}}
	s.layout = layout{size: s.size, levelGap: 38, crossGap: 14}
	length, reach := s.run(d.root)
	if reach.high-reach.low > widestDiagram {
		s.sideways, s.levelGap, s.crossGap = true, 46, 7
		length, reach = s.run(d.root)
	}
	width, height := s.turn(length, reach.high-reach.low)
	top := float64(boxLineHeight*len(d.caption) + 2*diagramMargin)
	s.width, s.height = max(width, captionSize*s.ems(false, d.caption...))+2*diagramMargin, top+height+diagramMargin
	x, y := s.turn(0, -reach.low)
	s.origin = [2]float64{x + (s.width-width)/2, y + top}
	return s
}

// ems returns the width of the longest line.
func (s *drawing) ems(bold bool, lines ...string) (longest float64) {
	for _, line := range lines {
		width := 0.0
		for _, r := range line {
			g := glyph{r, bold}
			if _, known := s.advances[g]; !known {
				s.advances[g] = float64(style.Width(style.Face(1, bold), string(r)))
			}
			width += s.advances[g]
		}
		longest = max(longest, width)
	}
	return longest
}

// turn converts between the layout's directions and x and y, either way.
func (s *drawing) turn(along, across float64) (x, y float64) {
	if s.sideways {
		return along, across
	}
	return across, along
}

func (s *drawing) at(along, across float64) [2]float64 {
	x, y := s.turn(along, across)
	return [2]float64{s.origin[0] + x, s.origin[1] + y}
}

// bold makes a leaf's text stand out from its notes.
func (b *box) bold() bool { return b.notes != nil && b.kind == leafBox }

// hasBar is false where too few points come for shares.
func (b *box) hasBar() bool { return b.mix != nil && b.mix[0].share > 0 }

func (s *drawing) size(b *box) (along, across float64) {
	if s.ctx.Err() != nil {
		return 0, 0
	}
	width := max(boxFontSize*s.ems(b.bold(), b.lines...), noteSize*s.ems(false, b.notes...))
	height := float64(boxLineHeight*len(b.lines) + noteLineHeight*(len(b.notes)+len(b.mix)) + boxPadding)
	for _, p := range b.mix {
		width = max(width, swatchSize+4+noteSize*s.ems(false, p.text))
	}
	if b.hasBar() {
		height += mixBarHeight + 5
	}
	return s.turn(width+2*boxPadding, height)
}

func (s *drawing) draw(on sheet) {
	s.on = on
	for i, text := range s.caption {
		on.text(diagramMargin, float64(diagramMargin+captionSize+i*boxLineHeight), lettering{text: text, size: captionSize, ink: style.Gray(faintGray)})
	}
	s.subtree(s.root, 0, 0, 0)
}

func (s *drawing) subtree(b *box, depth int, along, across float64) {
	if s.ctx.Err() != nil {
		return
	}
	length, breadth := s.size(b)
	next, offset := along+s.levels[depth]+s.levelGap, -s.spread[b]
	fork := next - s.levelGap*2/3
	if b.kind == ruleBox {
		s.on.polyline(b.arrow(), s.at(along+length, across), s.at(fork, across))
	}
	for answer, child := range b.branches {
		s.on.polyline(child.arrow(), s.at(fork, across), s.at(fork, across+offset), s.at(next, across+offset))
		s.answer(answer, s.at((fork+next)/2, across+offset), child.arrow().width/2, offset < 0)
		s.subtree(child, depth+1, next, across+offset)
		offset = -offset
	}
	corner := s.at(along, across-breadth/2)
	width, height := s.turn(length, breadth)
	s.box(b, corner[0], corner[1], width, height)
}

// answer labels a branch beside its line, on the side away from its sibling. Text on the line would
// need a halo, which some renderers paint over the letters.
func (s *drawing) answer(text string, on [2]float64, clearance float64, first bool) {
	x, y, aside := on[0], on[1]+4, clearance+3+noteSize*s.ems(false, text)/2
	switch {
	case s.sideways && first:
		y = on[1] - clearance - 4
	case s.sideways:
		y = on[1] + clearance + 9
	case first:
		x -= aside
	default:
		x += aside
	}
	s.on.text(x, y, lettering{text: text, size: noteSize, ink: style.Gray(faintGray), centered: true})
}

func (b *box) outline() line {
	return line{b.ink(), 1, [...][2]float64{foldedBox: {1, 2}, deadBox: {4, 3}}[b.kind]}
}

// arrow returns the line that leads to a box.
func (b *box) arrow() line {
	if b.kind == deadBox {
		return b.outline()
	}
	return line{ink: b.ink(), width: b.stroke()}
}

func (s *drawing) box(b *box, x, y, width, height float64) {
	radius := 0.0
	if b.kind == leafBox {
		radius = 8
	}
	s.on.rectangle(x, y, width, height, radius, b.fill, b.outline())
	for _, text := range b.lines {
		y += boxLineHeight
		s.on.text(x+width/2, y, lettering{text, boxFontSize, b.ink(), b.bold(), true})
	}
	if b.hasBar() {
		left := x + boxPadding
		for _, p := range b.mix {
			s.on.rectangle(left, y+5, p.share*(width-2*boxPadding), mixBarHeight, 0, p.ink, line{ink: b.fill, width: 0.6})
			left += p.share * (width - 2*boxPadding)
		}
		y += mixBarHeight + 5
	}
	small := style.Gray(68)
	for _, p := range b.mix {
		y += noteLineHeight
		s.on.rectangle(x+boxPadding, y+1-swatchSize, swatchSize, swatchSize, 0, p.ink, line{ink: small, width: 0.4})
		s.on.text(x+boxPadding+swatchSize+4, y+1, lettering{text: p.text, size: noteSize, ink: small})
	}
	for _, note := range b.notes {
		y += noteLineHeight
		s.on.text(x+width/2, y+1, lettering{text: note, size: noteSize, ink: small, centered: true})
	}
}
