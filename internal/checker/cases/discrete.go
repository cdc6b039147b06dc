package cases

import (
	"context"
	"maps"
	"math/big"
	"slices"

	"eqtree/internal/exact"
)

// A Grid lists values for the discrete inputs of a domain, such that each point of the domain
// has those of one entry. An entry need not have any point. It is immutable.
type Grid struct {
	// Inputs counts the discrete ones. If no other input has a column, an entry is one point.
	Inputs int

	domain  *Domain
	choices []choice
	entries []int32 // an option of each choice, entry after entry
}

// A choice says that some inputs have the values of one of its options.
type choice struct {
	inputs  []int
	options [][]value
}

// A value is that of an input, with its column exactly and as the nearest float.
type value struct {
	x, column *big.Rat
	rounded   float64
}

// Len returns the number of entries.
func (g *Grid) Len() int { return len(g.entries) / len(g.choices) }

// visit calls f for each input of a prefix of the choices, with the value in its option.
func (g *Grid) visit(options []int32, f func(input int, v *value)) {
	for k, option := range options {
		for i, input := range g.choices[k].inputs {
			f(input, &g.choices[k].options[option][i])
		}
	}
}

func (g *Grid) entry(i int) []int32 { return g.entries[i*len(g.choices):][:len(g.choices)] }

// Slice returns the domain's part at an entry. Its discrete inputs have no column.
func (g *Grid) Slice(i int) *Domain {
	fixed := map[int]*big.Rat{}
	g.visit(g.entry(i), func(input int, v *value) { fixed[input] = v.x })
	d, rest := prepare(g.domain.spec, fixed)
	d.integers = slices.DeleteFunc(d.integers, func(v int) bool { return fixed[v] != nil && fixed[v].IsInt() })
	return d.finish(rest).simplified()
}

// Rounded writes the floats nearest to an entry's columns.
func (g *Grid) Rounded(i int, point []float64) {
	g.visit(g.entry(i), func(input int, v *value) { point[g.domain.axes[input].column] = v.rounded })
}

// Point returns an entry's columns, with 0 for any others.
func (g *Grid) Point(i int) []*big.Rat { return g.point(g.entry(i), g.domain.Columns) }

func (g *Grid) point(options []int32, columns int) []*big.Rat {
	point := make([]*big.Rat, columns)
	g.visit(options, func(input int, v *value) { point[g.domain.axes[input].column] = v.column })
	return point
}

// Grid returns nil if no input is seen to be discrete, if there are too many entries, or if ctx ends.
func (d *Domain) Grid(ctx context.Context, limit int) *Grid {
	if d.IsHull() || d.span != nil {
		return nil
	}
	g, taken := &Grid{domain: d}, make([]bool, d.spec.Inputs)
	add := func(c choice) {
		for _, input := range c.inputs {
			taken[input] = true
		}
		g.choices, g.Inputs = append(g.choices, c), g.Inputs+len(c.inputs)
	}
	l := &lister{Grid: g, ctx: ctx, limit: limit, work: mostListingWork}
	var conditions []compiled
	for _, c := range d.conjuncts {
		if ctx.Err() != nil {
			return nil
		} else if found := d.choiceOf(c, taken); len(found.inputs) > 0 {
			add(found)
		} else {
			conditions = append(conditions, c)
		}
	}
	for _, v := range d.integers {
		if v < len(taken) && !taken[v] && d.axes[v].column >= 0 {
			if c, ok := d.wholeValues(v, limit); ok {
				add(c)
			}
		}
	}
	if g.Inputs == 0 || !l.list(conditions) {
		return nil
	}
	return g
}

// choiceOf returns the inputs, of those not yet taken, that each alternative of c fixes.
func (d *Domain) choiceOf(c compiled, taken []bool) (found choice) {
	var alternatives []map[int]*big.Rat
	flatten(conjunct{c.formula, !c.truth}, map[conjunct]bool{}, func(negated conjunct) {
		if alternatives != nil && len(found.inputs) == 0 {
			return
		}
		fixed, possible := d.fixedBy(conjunct{negated.formula, !negated.truth})
		if !possible {
			return
		} else if alternatives == nil {
			found.inputs = slices.Sorted(maps.Keys(fixed))
		}
		found.inputs = slices.DeleteFunc(found.inputs, func(v int) bool { return fixed[v] == nil || taken[v] })
		alternatives = append(alternatives, fixed)
	})
	seen := map[string]bool{}
	for _, fixed := range alternatives {
		var option []value
		key := ""
		for _, v := range found.inputs {
			option, key = append(option, d.axes[v].valueAt(fixed[v])), key+fixed[v].String()+" "
		}
		if !seen[key] {
			found.options, seen[key] = append(found.options, option), true
		}
	}
	return found
}

// fixedBy returns the inputs with a column whose bounds meet once c holds, or false if some cross.
func (d *Domain) fixedBy(c conjunct) (_ map[int]*big.Rat, possible bool) {
	axes, fixed := map[int]*axis{}, map[int]*big.Rat{}
	flatten(c, map[conjunct]bool{}, func(part conjunct) {
		if v := part.bounded(); v >= 0 && v < d.spec.Inputs && d.axes[v].column >= 0 {
			if axes[v] == nil {
				copied := d.axes[v]
				axes[v] = &copied
			}
			axes[v].narrow(part)
		}
	})
	for v, a := range axes {
		if a.fixed() {
			fixed[v] = a.lower.value
		} else if a.lower.value != nil && a.upper.value != nil && a.lower.value.Cmp(a.upper.value) > 0 {
			return nil, false
		}
	}
	return fixed, true
}

func (d *Domain) wholeValues(v, limit int) (c choice, ok bool) {
	a := &d.axes[v]
	if a.lower.value == nil || a.upper.value == nil || new(big.Rat).Sub(a.upper.value, a.lower.value).Cmp(big.NewRat(int64(limit), 1)) > 0 {
		return c, false
	}
	for x := new(big.Rat).SetInt(exact.Floor(a.lower.value)); x.Cmp(a.upper.value) <= 0; x = new(big.Rat).Add(x, big.NewRat(1, 1)) {
		if x.Cmp(a.lower.value) >= 0 {
			c.options = append(c.options, []value{a.valueAt(x)})
		}
	}
	c.inputs = []int{v}
	return c, true
}

func (a *axis) valueAt(x *big.Rat) value {
	column := new(big.Rat).Sub(x, a.centre)
	rounded, _ := column.Quo(column, a.scale).Float64()
	return value{x, column, rounded}
}
