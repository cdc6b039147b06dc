package style

import (
	"image/color"
	"io"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/fault"
)

// visions holds the matrices of Machado, Oliveira and Fernandes (2009) for full dichromacy, over linear RGB.
var visions = map[string][3][3]float64{
	"normal":       {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
	"protanopia":   {{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}},
	"deuteranopia": {{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}},
	"tritanopia":   {{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}},
}

// seen returns a colour in CIELAB, as it looks with a vision.
func seen(c color.NRGBA, vision [3][3]float64) [3]float64 {
	apply := func(m [3][3]float64, v [3]float64) (w [3]float64) {
		for i, row := range m {
			w[i] = max(0, row[0]*v[0]+row[1]*v[1]+row[2]*v[2])
		}
		return w
	}
	var linear [3]float64
	for i, level := range []uint8{c.R, c.G, c.B} {
		if linear[i] = float64(level) / 255 / 12.92; level > 10 {
			linear[i] = math.Pow((float64(level)/255+0.055)/1.055, 2.4)
		}
	}
	xyz := apply([3][3]float64{{0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}}, apply(vision, linear)) // as shares of white's
	x, y, z := math.Cbrt(xyz[0]), math.Cbrt(xyz[1]), math.Cbrt(xyz[2])
	return [3]float64{116*y - 16, 500 * (x - y), 200 * (y - z)}
}

func difference(a, b color.NRGBA, vision [3][3]float64) float64 {
	p, q := seen(a, vision), seen(b, vision)
	return math.Hypot(p[0]-q[0], math.Hypot(p[1]-q[1], p[2]-q[2]))
}

func TestColoursSurviveColourBlindness(t *testing.T) {
	const plain = 15 // about six times the least difference that can be noticed
	if d := difference(rgb(0xd62728), rgb(0x2ca02c), visions["deuteranopia"]); d >= plain {
		t.Fatalf("red and green differ by %.0f under deuteranopia, so this test shows nothing", d)
	}
	for name, vision := range visions {
		for a := range Distinct {
			for b := range a {
				if d := difference(Action(a, Distinct), Action(b, Distinct), vision); d < plain {
					t.Errorf("%s: actions %d and %d differ by only %.1f", name, a, b, d)
				}
			}
		}
		for step := range 20 {
			if seen(Scale(float64(step)/20), vision)[0] >= seen(Scale(float64(step+1)/20), vision)[0] {
				t.Errorf("%s: the scale gets no brighter at step %d", name, step)
			}
		}
	}
}

func TestFitKeepsBothEndsOfAName(t *testing.T) {
	got := Fit("push_"+strings.Repeat("very_", 100)+"hard_2", 9, 90)
	if !strings.HasPrefix(got, "push_") || !strings.HasSuffix(got, "_2") || !strings.Contains(got, "…") || Width(Face(9, false), got) > 90 {
		t.Errorf("got %q", got)
	}
	if got := Fit("short", 9, 90); got != "short" {
		t.Errorf("got %q", got)
	}
}

func TestCanvasesRefuseWhatTheyCannotShow(t *testing.T) {
	for format, refuses := range map[Format]bool{PNG: true, PDF: true, SVG: false} {
		if _, err := NewCanvas(format, 100, 1e6); fault.IsNoAnswer(err) != refuses {
			t.Errorf("a huge %s gives %v", format, err)
		}
		c, err := NewCanvas(format, 100, 100)
		if err != nil {
			t.Fatal(err)
		}
		c.FillString(Face(9, false), vg.Point{}, "速度")
		if err := c.Encode(io.Discard); (err != nil && strings.Contains(err.Error(), `"速度"`)) != refuses {
			t.Errorf("Chinese in %s gives %v", format, err)
		}
	}
}
