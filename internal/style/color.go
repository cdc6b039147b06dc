// Package style holds what all pictures share: the canvas, colours, the font and the
// treatment of text.
package style

import (
	"fmt"
	"image/color"
	"math"
)

// Gray returns the gray of that brightness.
func Gray(level uint8) color.NRGBA { return color.NRGBA{level, level, level, 255} }

func rgb(code uint32) color.NRGBA {
	return color.NRGBA{uint8(code >> 16), uint8(code >> 8), uint8(code), 255}
}

// Distinct is how many actions have colours of their own.
const Distinct = 7

// Action returns the colour of one of count actions. Up to seven take the
// palette of Okabe and Ito, which all common kinds of colour blindness can tell
// apart, and more are spread over the scale.
func Action(action, count int) color.NRGBA {
	palette := [...]uint32{0x0072b2, 0xf0e442, 0xd55e00, 0x56b4e9, 0x009e73, 0xe69f00, 0xcc79a7}
	if count > len(palette) {
		return Scale(float64(action) / float64(count-1))
	}
	return rgb(palette[action])
}

// Scale returns the colour a share t of the way along viridis, whose brightness
// rises steadily and so survives colour blindness and gray print. Its
// darkest end is left out, where black borders would not show.
func Scale(t float64) color.NRGBA {
	stops := [...]uint32{0x482878, 0x3e4989, 0x31688e, 0x26828e, 0x1f9e89, 0x35b779, 0x6ece58, 0xb5de2b, 0xfde725}
	at := min(max(t, 0), 1) * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	return Mix(rgb(stops[i]), rgb(stops[i+1]), at-float64(i))
}

// Mix returns the colour a share t of the way from a to b.
func Mix(a, b color.NRGBA, t float64) color.NRGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + t*(float64(b)-float64(a)))) }
	return color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 255}
}

// Hex writes a colour as CSS, SVG and DOT do.
func Hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
