package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/interval"
	"eqtree/internal/loop"
	"eqtree/internal/notation"
	"eqtree/internal/plant"
	"eqtree/invariants"
	"eqtree/network"
)

// Forever is the number of steps of a tube without an end.
const Forever = plant.Never

// TubeOptions choose what Enclose looks for.
type TubeOptions struct {
	Options
	Steps      int
	Invariants bool // also enclose the network's inputs
}

// A Tube holds every run of a closed loop.
type Tube struct {
	States []string
	// Steps begins at step 0. It is shorter than was asked for if every run has Ended, or if
	// it comes with an error. For Forever it has one entry, which holds at all steps.
	Steps []Ranges
	Ended bool
	Set   *Set // that proves it for Forever
	// Invariants, if asked for, is an invariant file that holds for every input that the network
	// meets in those steps.
	Invariants string
	Warnings   []string
}

// Ranges holds the states at one step. Its ends hold as floats, and as their shortest decimals.
type Ranges struct {
	Step     int
	Time     float64
	Min, Max []float64
}

// Enclose returns the tube of the spec's closed loop. If it gets only part of the way, that
// part may come with the error.
func Enclose(ctx context.Context, net *network.Network, spec *invariants.Spec, options TubeOptions) (*Tube, error) {
	if options.Steps < 0 {
		return nil, errors.New("the number of steps cannot be negative")
	}
	p, err := newPlant(ctx, net, spec, true)
	if err != nil {
		return nil, err
	}
	found, err := loop.Reach(ctx, p, min(options.Steps, Forever), options.Invariants, options.forLoop())
	if found == nil {
		return nil, err
	}
	tube := &Tube{States: p.Start.Names, Ended: found.Ended, Warnings: found.Warnings}
	for k, sides := range found.Steps {
		lower, upper := endsOf(sides)
		tube.Steps = append(tube.Steps, Ranges{k, p.Time(k), lower, upper})
	}
	if found.Set != nil {
		set := newSet(p, found.Set)
		tube.Set = &set
	}
	if options.Invariants && err == nil {
		tube.Invariants = reachedText(spec, options.Steps, found.Inputs)
	}
	return tube, err
}

// endsOf rounds a box outward, to a ten-thousandth of each side or so.
func endsOf(box []interval.Interval) (lower, upper []float64) {
	for _, side := range box {
		short := side.Shortened(1e-4)
		lower, upper = append(lower, short.Lower), append(upper, short.Upper)
	}
	return lower, upper
}

func reachedText(spec *invariants.Spec, steps int, polytopes []loop.Polytope) string {
	hull := make([]interval.Interval, spec.Inputs)
	var cases []string
	for k, polytope := range polytopes {
		var faces []string
		for i, side := range polytope.Ranges {
			term := ""
			if i < spec.Inputs {
				if term = spec.Variables[i].Name; k == 0 {
					hull[i] = side
				}
				hull[i] = hull[i].Hull(side)
			} else {
				term = sumText(notation.InputNames(spec), polytope.Directions[i-spec.Inputs])
				side = side.Plus(roundingOf(polytope, i-spec.Inputs))
			}
			faces = append(faces, term+" in "+rangeText(side))
		}
		cases = append(cases, "  ("+strings.Join(faces, " and ")+")")
	}
	when := "at any step"
	if steps < Forever {
		when = fmt.Sprintf("at the steps 0 to %d", steps)
	}
	return fmt.Sprintf("# Every input that the network meets %s of the closed loop is proved to lie\n# in this union of %s.\n%sassume (\n%s\n)\n",
		when, display.Size(len(cases), "polytope"), spec.Declarations(func(input int) string { return rangeText(hull[input]) }), strings.Join(cases, " or\n"))
}

// roundingOf covers that a direction was bounded as floats, and is written as decimals.
func roundingOf(p loop.Polytope, direction int) interval.Interval {
	size := 0.0
	for i, d := range p.Directions[direction] {
		size += 0x1p-52 * interval.Point(d).Times(p.Ranges[i]).Magnitude()
	}
	return interval.Interval{Lower: -size, Upper: size}
}

func rangeText(side interval.Interval) string {
	side = side.Shortened(1e-3)
	return "[" + exact.Compact(exact.Shortest(side.Lower)) + ", " + exact.Compact(exact.Shortest(side.Upper)) + "]"
}

func sumText(names []string, direction []float64) string {
	var terms []string
	for i, d := range direction {
		if d != 0 {
			terms = append(terms, strings.TrimPrefix(exact.Compact(exact.Shortest(d))+"*", "1*")+names[i])
		}
	}
	return strings.ReplaceAll(strings.Join(terms, " + "), "+ -", "- ")
}
