package draw

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"html"
	"io"

	"gonum.org/v1/plot/font"

	"eqtree/internal/style"
)

// Lengths are in pixels.
const (
	boxFontSize    = 13
	captionSize    = 12
	noteSize       = 11
	noteLineHeight = 13
	boxLineHeight  = 16
	boxPadding     = 7
	diagramMargin  = 12
	boldWidening   = 1.08 // of a leaf's text, which stands out from its notes
	// widestDiagram is how wide a tree may grow downward. A wider one grows to the right,
	// where its long lines of text stack.
	widestDiagram = 1300
)

type svgWriter struct {
	*bufio.Writer
	layout
	ctx      context.Context
	face     font.Face
	advances map[rune]float64 // in ems
	sideways bool
}

// writeSVG lays the diagram out and draws it.
func (d *diagram) writeSVG(ctx context.Context, w io.Writer) error {
	face, err := style.Font()
	if err != nil {
		return err
	}
	face.Font.Size = 1
	s := &svgWriter{Writer: bufio.NewWriter(w), ctx: ctx, face: face, advances: map[rune]float64{}}
	s.layout = layout{size: s.size, levelGap: 38, crossGap: 14}
	length, reach := s.run(d.root)
	if reach.high-reach.low > widestDiagram {
		s.sideways, s.levelGap, s.crossGap = true, 46, 7
		length, reach = s.run(d.root)
	}
	width, height := s.place(length, reach.high-reach.low)
	width = max(width, captionSize*s.width(d.caption)) + 2*diagramMargin
	top := float64(boxLineHeight*len(d.caption) + 2*diagramMargin)
	fmt.Fprintf(s, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="%[3]s" font-size="%d" text-anchor="middle">
<style>path{fill:none}.dead{stroke-dasharray:4 3}.folded{stroke-dasharray:1 2}.answer{font-size:11px;fill:#555;stroke:#fff;stroke-width:4px;paint-order:stroke}</style>
<rect width="100%%" height="100%%" fill="#fff"/>
`, width, height+top+diagramMargin, style.FontFamilies, boxFontSize)
	for i, line := range d.caption {
		fmt.Fprintf(s, `<text x="%d" y="%d" font-size="%d" fill="#555" text-anchor="start">%s</text>`+"\n", diagramMargin, diagramMargin+captionSize+i*boxLineHeight, captionSize, html.EscapeString(line))
	}
	fmt.Fprintf(s, `<g transform="translate(%d %g)">`+"\n", diagramMargin, top)
	s.subtree(d.root, 0, 0, -reach.low)
	fmt.Fprint(s, "</g>\n</svg>\n")
	return cmp.Or(ctx.Err(), s.Flush())
}

// width returns that of the longest line, in ems.
func (s *svgWriter) width(lines []string) (longest float64) {
	for _, line := range lines {
		width := 0.0
		for _, r := range line {
			if _, known := s.advances[r]; !known {
				s.advances[r] = 1 // a viewer takes a missing glyph from another font
				if glyph, _ := s.face.Face.GlyphIndex(nil, r); glyph != 0 {
					s.advances[r] = float64(s.face.Width(string(r)))
				}
			}
			width += s.advances[r]
		}
		longest = max(longest, width)
	}
	return longest
}

// place converts between the layout's directions and x and y, either way.
func (s *svgWriter) place(along, across float64) (x, y float64) {
	if s.sideways {
		return along, across
	}
	return across, along
}

func (s *svgWriter) size(b *box) (along, across float64) {
	if s.ctx.Err() != nil {
		return 0, 0
	}
	width := boxFontSize * s.width(b.lines)
	if b.notes != nil {
		width = max(boldWidening*width, noteSize*s.width(b.notes))
	}
	return s.place(width+2*boxPadding, float64(boxLineHeight*len(b.lines)+noteLineHeight*len(b.notes)+boxPadding))
}

func (s *svgWriter) subtree(b *box, depth int, along, across float64) {
	if s.ctx.Err() != nil {
		return
	}
	length, breadth := s.size(b)
	next, offset := along+s.levels[depth]+s.levelGap, -s.spread[b]
	fork := next - s.levelGap*2/3
	if b.kind == ruleBox {
		s.line(b, [2]float64{along + length, across}, [2]float64{fork, across})
	}
	for answer, child := range b.branches {
		s.line(child, [2]float64{fork, across}, [2]float64{fork, across + offset}, [2]float64{next, across + offset})
		s.answer(answer, (fork+next)/2, across+offset)
		s.subtree(child, depth+1, next, across+offset)
		offset = -offset
	}
	x, y := s.place(along, across-breadth/2)
	width, height := s.place(length, breadth)
	attributes := [...]string{leafBox: ` rx="8"`, foldedBox: ` class="folded"`, deadBox: ` class="dead"`}[b.kind]
	fmt.Fprintf(s, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.0f" fill="%s" stroke="%s"%s/>`, x, y, width, height, style.Hex(b.fill), b.ink(), attributes)
	weight := ""
	if b.notes != nil && b.kind == leafBox {
		weight = ` font-weight="bold"`
	}
	for i, line := range b.lines {
		fmt.Fprintf(s, `<text x="%.1f" y="%.1f" fill="%s"%s>%s</text>`, x+width/2, y+float64(boxLineHeight*(i+1)), b.ink(), weight, html.EscapeString(line))
	}
	for i, note := range b.notes {
		fmt.Fprintf(s, `<text x="%.1f" y="%.1f" font-size="%d" fill="#444">%s</text>`,
			x+width/2, y+float64(boxLineHeight*len(b.lines)+noteLineHeight*(i+1)+1), noteSize, html.EscapeString(note))
	}
	fmt.Fprintln(s)
}

// line joins places, each along and across, in the style of a box.
func (s *svgWriter) line(b *box, places ...[2]float64) {
	path, class := "", ""
	for _, p := range places {
		x, y := s.place(p[0], p[1])
		path += fmt.Sprintf(" %.1f %.1f", x, y)
	}
	if b.kind == deadBox {
		class = ` class="dead"`
	} else if b.share > 0 {
		class = fmt.Sprintf(` stroke-width="%.1f" stroke-linecap="square"`, b.stroke())
	}
	fmt.Fprintf(s, `<path d="M%s" stroke="%s"%s/>`, path[1:], b.ink(), class)
}

// answer labels a branch: on it if it runs down, and else above it.
func (s *svgWriter) answer(text string, along, across float64) {
	x, y := s.place(along, across)
	if s.sideways {
		y -= 8
	}
	fmt.Fprintf(s, `<text x="%.1f" y="%.1f" class="answer">%s</text>`+"\n", x, y+4, text)
}
