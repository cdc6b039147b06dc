package draw

import (
	"bufio"
	"cmp"
	"fmt"
	"html"
	"image/color"
	"io"

	"eqtree/internal/style"
)

// An svgSheet writes marks as they come, with attributes that every renderer knows. gonum's canvas
// keeps five digits of a coordinate, which is too few for a large tree.
type svgSheet struct{ *bufio.Writer }

func (s *drawing) writeSVG(w io.Writer) error {
	out := svgSheet{bufio.NewWriter(w)}
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="%[3]s" stroke-linejoin="round">
<rect width="100%%" height="100%%" fill="#fff"/>
`, s.width, s.height, style.FontFamilies)
	s.draw(out)
	fmt.Fprint(out, "</svg>\n")
	return cmp.Or(s.ctx.Err(), out.Flush())
}

func (s svgSheet) rectangle(x, y, width, height, radius float64, fill color.NRGBA, outline line) {
	fmt.Fprintf(s, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.0f" fill="%s"`, x, y, width, height, style.Hex(fill))
	if radius > 0 {
		fmt.Fprintf(s, ` rx="%g"`, radius)
	}
	s.close(outline)
}

func (s svgSheet) polyline(l line, places ...[2]float64) {
	fmt.Fprint(s, `<path d="M`)
	for _, p := range places {
		fmt.Fprintf(s, " %.1f %.1f", p[0], p[1])
	}
	fmt.Fprint(s, `" fill="none"`)
	s.close(l)
}

// close ends an element with its line.
func (s svgSheet) close(l line) {
	if l.width > 0 {
		fmt.Fprintf(s, ` stroke="%s"`, style.Hex(l.ink))
	}
	if l.width > 0 && l.width != 1 {
		fmt.Fprintf(s, ` stroke-width="%.1f"`, l.width)
	}
	if l.dashes[0] > 0 {
		fmt.Fprintf(s, ` stroke-dasharray="%g %g"`, l.dashes[0], l.dashes[1])
	}
	fmt.Fprintln(s, "/>")
}

func (s svgSheet) text(x, baseline float64, t lettering) {
	fmt.Fprintf(s, `<text x="%.1f" y="%.1f" font-size="%g" fill="%s"`, x, baseline, t.size, style.Hex(t.ink))
	if t.centered {
		fmt.Fprint(s, ` text-anchor="middle"`)
	}
	if t.bold {
		fmt.Fprint(s, ` font-weight="bold"`)
	}
	fmt.Fprintf(s, ">%s</text>\n", html.EscapeString(t.text))
}
