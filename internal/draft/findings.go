package draft

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/exact"
	"eqtree/invariants"
)

const (
	// evidence is how many more points a relation needs than would fit it by chance.
	evidence = 3
	// mostPairs limits the suggestions about two inputs, whose number can be quadratic.
	mostPairs = 200
	// tolerance is how far, as a share of an input's spread, rounding in the record may
	// move a point off an equation. It admits three decimals on a range of one.
	tolerance = 2e-3
)

// A finding is the suggestions of one kind.
type finding struct {
	title       string
	suggestions []Suggestion
}

// findings returns what holds on all the points. Counter is a name that is free. The
// result is incomplete if the context has ended.
func (all columns) findings(ctx context.Context, inputs []invariants.Variable, counter string) []finding {
	varying := slices.DeleteFunc(slices.Clone(all), (*column).constant)
	groups, implied := all.oneHot()
	return []finding{
		{"Integers. Writing `int` before the range above says the same, and is quicker.", varying.integers(inputs, counter)},
		{"One-hot groups, if each member is 0 or 1.", groups},
		{"Linear equations.", slices.DeleteFunc(slices.Clone(varying), func(c *column) bool { return implied[c] }).equations(ctx)},
		limited("Pairs on the unit circle, as a cosine and a sine are.", varying.circles(ctx)),
		limited("Orderings.", varying.orderings(ctx)),
	}
}

func limited(title string, suggestions []Suggestion) finding {
	if len(suggestions) > mostPairs {
		return finding{fmt.Sprintf("%s Only the first %d are listed.", title, mostPairs), suggestions[:mostPairs]}
	}
	return finding{title, suggestions}
}

// integers leaves out a range too wide to expand; its declaration has a remark.
func (all columns) integers(inputs []invariants.Variable, counter string) (found []Suggestion) {
	const mostListed, mostCounted, largest = 12, 1000, 1e6
	for _, c := range all {
		least, most := floats.Min(c.values), floats.Max(c.values)
		if !c.whole || inputs[c.index].Integer || most-least > mostCounted || max(-least, most) > largest {
			continue
		}
		condition := fmt.Sprintf("exists %s in %d..%d: %s == %[1]s", counter, int(least), int(most), c.name)
		if most-least < mostListed {
			var values []string
			for v := int(least); v <= int(most); v++ {
				values = append(values, fmt.Sprint(v))
			}
			condition = c.name + " in {" + strings.Join(values, ", ") + "}"
		}
		found = append(found, Suggestion{Kind: "integer", Condition: condition})
	}
	return found
}

// oneHot finds runs of neighbours of which exactly one is 1, and the others 0. It also
// returns one member of each, which the others imply.
func (all columns) oneHot() (found []Suggestion, implied map[*column]bool) {
	implied = map[*column]bool{}
	for first := 0; first < len(all); first++ {
		if all[first].constant() {
			continue
		}
		sum := make([]float64, len(all[first].values))
		var members []string
		for last := first; last < len(all) && all[last].binary(); last++ {
			floats.Add(sum, all[last].values)
			if members = append(members, all[last].name); floats.Max(sum) > 1 {
				break
			}
			if floats.Min(sum) == 1 {
				condition := strings.Join(members, " + ") + " == 1"
				found, implied[all[last]], first = append(found, Suggestion{Kind: "one-hot", Condition: condition}), true, last
				break
			}
		}
	}
	return found, implied
}

func (all columns) circles(ctx context.Context) (found []Suggestion) {
	for i, a := range all {
		for _, b := range all[i+1:] {
			if ctx.Err() != nil || len(found) > mostPairs || len(a.values) < evidence {
				return found
			}
			worst := 0.0
			for p := 0; p < len(a.values) && worst <= tolerance; p++ {
				worst = max(worst, math.Abs(a.values[p]*a.values[p]+b.values[p]*b.values[p]-1))
			}
			if worst > tolerance || a.whole && b.whole {
				continue
			}
			const rounding = 0x1p-48 // of five operations on numbers up to about 1
			found = append(found, equation(ctx, "circle", a.name+"^2 + "+b.name+"^2", 1, worst+rounding, len(a.values), func(p int) *big.Rat {
				x, y := a.exact(p), b.exact(p)
				return x.Add(x.Mul(x, x), y.Mul(y, y))
			}))
		}
	}
	return found
}

// equation suggests "term == constant" if that is so at every point, and else that the
// two differ by at most the bound, rounded up to one digit.
func equation(ctx context.Context, kind, term string, constant, bound float64, points int, value func(p int) *big.Rat) Suggestion {
	right := exact.Shortest(constant)
	equality := term + " == " + exact.Compact(right)
	p := 0
	for p < points && ctx.Err() == nil && value(p).Cmp(right) == 0 {
		p++
	}
	if p == points {
		return Suggestion{Kind: kind, Condition: equality}
	}
	if constant != 0 {
		term += summand(-constant, "")
	}
	limit := exact.Significant(bound, 1)
	for grown := bound; limit <= bound; limit = exact.Significant(grown, 1) {
		grown *= 1.05
	}
	return Suggestion{kind, "abs(" + term + ") <= " + exact.Compact(exact.Shortest(limit)), "perhaps " + equality + ", but for rounding"}
}

// summand writes " + 2*name", or a constant for an empty name.
func summand(weight float64, name string) string {
	sign, size := " + ", exact.Compact(exact.Shortest(math.Abs(weight)))
	if weight < 0 {
		sign = " - "
	}
	switch {
	case name == "":
		return sign + size
	case size == "1":
		return sign + name
	}
	return sign + size + "*" + name
}

// orderings leaves out those that follow from two others.
func (all columns) orderings(ctx context.Context) (found []Suggestion) {
	below := make([][]bool, len(all))
	for i, a := range all {
		below[i] = make([]bool, len(all))
		for j, b := range all {
			if ctx.Err() != nil {
				return nil
			}
			below[i][j] = i != j && a.staysBelow(b)
		}
	}
	for i, a := range all {
		for j, b := range all {
			direct := below[i][j] && len(found) <= mostPairs && ctx.Err() == nil
			for k := 0; direct && k < len(all); k++ {
				direct = !below[i][k] || !below[k][j]
			}
			if direct {
				found = append(found, Suggestion{Kind: "ordering", Condition: a.name + " <= " + b.name})
			}
		}
	}
	return found
}

// staysBelow reports whether c is at most the other at every point, and not always equal
// to it. The ranges alone must not explain that: it has to fail between different points.
func (c *column) staysBelow(other *column) bool {
	if c.most.Cmp(other.least) <= 0 {
		return false
	}
	n, differs, failures := len(c.values), false, 0
	for p := range n {
		order := compare(c, p, other, p)
		if order > 0 {
			return false
		}
		if differs = differs || order < 0; c.values[p] > other.values[(p+n/2)%n] {
			failures++
		}
	}
	return differs && failures >= evidence
}
