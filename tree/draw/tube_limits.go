package draw

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/style"
	"eqtree/invariants"
	"eqtree/tree/draw/internal/slice"
)

// A limit is a convex part of what an assert says, during a window: where an always forbids
// the states to be, or a target that they must get to.
type limit struct {
	assert      int
	ink         color.NRGBA
	angle       float64 // of its hatching, which tells it apart where colour does not
	target      bool
	conditional bool // it is only for the runs that meet a premise
	from, to    float64
	// slacks are all positive in it. A part that is not convex has none, and is never drawn.
	slacks []invariants.Term
	seen   bool // in some panel
}

// limitInks are far from those of the tube and of counterexamples, and suggest no verdict, as green would.
var limitInks = [...]color.NRGBA{{0x88, 0x44, 0x99, 255}, {0x8a, 0x6d, 0x1f, 255}, style.Gray(90)}

// limitsOf takes the asserts apart. A plane has no time, so there an always that begins late would
// hatch the way to it, and is a target instead if it is convex.
func limitsOf(spec *invariants.Spec, plane bool) (limits []limit) {
	asserts := 0
	for i, a := range spec.Asserts {
		if a.Temporal == nil {
			continue
		}
		for _, c := range a.Temporal.Claims {
			l := limit{assert: i, ink: limitInks[asserts%len(limitInks)], angle: failureAngles[asserts%len(failureAngles)], target: c.Eventually, conditional: c.Premise != nil, from: exact.Finite(c.From), to: math.Inf(1)}
			if c.To != nil {
				l.to = exact.Finite(c.To)
			}
			parts := []*invariants.Formula{c.Condition}
			if _, rest := formula.Flatten(c.Condition); plane && l.from > 0 && rest == nil {
				l.target = true
			}
			if !l.target {
				parts = each(formula.Conjuncts(c.Condition), invariants.Not)
			}
			for _, part := range parts {
				plain, rest := formula.Flatten(part)
				if l.slacks = nil; rest == nil {
					l.slacks = each(plain, formula.Comparison.Slack)
				}
				limits = append(limits, l)
			}
		}
		asserts++
	}
	return limits
}

// sidesIn returns the slacks of a limit that are over a panel's axes alone. A target that also
// bounds other things is drawn without those, as its shadow; what is forbidden would then be overstated.
func (l *limit) sidesIn(p *panel) (sides []slice.Line) {
	for _, slack := range l.slacks {
		across, up := formula.Coefficient(slack, p.across.variable), formula.Coefficient(slack, p.up.variable)
		if !slices.ContainsFunc(slack.Summands, func(s invariants.Summand) bool {
			return s.Variable != p.across.variable && s.Variable != p.up.variable
		}) {
			sides = append(sides, slice.Line{A: exact.Finite(across), B: exact.Finite(up), C: exact.Finite(slack.Constant)})
		} else if !l.target {
			return nil
		}
	}
	return sides
}

// A zone is a limit in the window of one panel: where all its sides, and its ends in time, are positive.
type zone struct {
	*limit
	sides, ends []slice.Line
}

// zoneIn returns false if no part of the limit shows in the panel.
func (l *limit) zoneIn(p *panel) (zone, bool) {
	z := zone{limit: l}
	for _, s := range l.sidesIn(p) {
		z.sides = append(z.sides, slice.Line{A: s.A * (p.across.upper - p.across.lower), B: s.B * (p.up.upper - p.up.lower), C: s.At(slice.Vertex{U: p.across.lower, V: p.up.lower})})
	}
	if p.across.state < 0 {
		const least = 0.004 // so that a window of one instant shows
		from, to := p.across.share(l.from), min(p.across.share(l.to), 2)
		pad := max(0, least-(to-from)/2)
		z.ends = []slice.Line{{A: 1, C: pad - from}, {A: -1, C: to + pad}}
	}
	return z, z.sides != nil && z.clip(slice.Square(0)) != nil
}

func (z zone) clip(shape slice.Shape) slice.Shape {
	for i, side := range slices.Concat(z.sides, z.ends) {
		shape, _, _ = shape.Cut(side.At, i < len(z.sides) || z.target)
	}
	return shape
}

// drawZone hatches what is forbidden, and tints a target within a dashed line.
func (p *pen) drawZone(project projection, z zone, spacing vg.Length) {
	shape := z.clip(slice.Square(0))
	var border vg.Path
	for i, a := range shape {
		if a.Border {
			border = append(border, polyline(project(a), project(shape[(i+1)%len(shape)]))...)
		}
	}
	if z.target {
		p.fill(color.NRGBA{z.ink.R, z.ink.G, z.ink.B, 45}, project.outline(shape))
		p.SetLineDash([]vg.Length{3, 2}, 0)
		defer p.SetLineDash(nil, 0)
	} else {
		p.stroke(z.ink, 0.4, project.path(hatchingOf([]slice.Shape{shape}, project, z.angle, spacing)))
	}
	p.stroke(z.ink, 1, border)
}
