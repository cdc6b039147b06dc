package search

import (
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/kernel"
	"eqtree/internal/linear"
	"eqtree/invariants"
)

// Without biases, or behind a layer of which few units are on, many planes pass through
// each vertex. Floats cannot tell that, but the graph can: a sum without a bias is 0 where
// all its terms are.

// zeros is what is known at one vertex.
type zeros struct {
	asked       int64
	homogeneous bool   // every unit's argument is 0 at the origin
	origin      bool   // is the vertex
	signs       []int8 // by unit or condition: 1 if its argument is 0, -1 if that is not plain
}

// Vanishes reports whether the graph shows f to be 0 where the planes meet.
func (r *regionForms) Vanishes(f *linear.Form, planes []*linear.Form) bool {
	if r.hasBias(f.Key()) {
		return false
	}
	z := &r.zeros
	z.asked++
	z.origin, z.signs = z.homogeneous, kernel.Zeros(z.signs, len(r.exactly))
	for _, plane := range planes {
		if plane.Zeros() == r {
			z.signs[plane.Key()], z.origin = 1, z.origin && !r.hasBias(plane.Key())
		} else {
			z.origin = z.origin && plane.Exact().Num[len(r.coordinates)].Sign() == 0
		}
	}
	return r.vanishes(f.Key())
}

// hasBias looks at the spec's own constants, which may have been rounded to 0.
func (r *regionForms) hasBias(id int) bool {
	var of invariants.Term
	if k := id - len(r.system.Units); k >= 0 {
		of = r.comparison(k)
	} else if r.isDerived(id) {
		of = r.Variables[r.variables[id]].Of
	} else {
		return r.function.Nodes[id].Argument.Bias != 0
	}
	return of.Constant.Sign() != 0
}

func (r *regionForms) sum(id int) *expr.Affine {
	if k := id - len(r.system.Units); k >= 0 {
		return &r.function.Results[k]
	}
	return &r.function.Nodes[id].Argument
}

func (r *regionForms) vanishes(id int) bool {
	z := &r.zeros
	if z.signs[id] != 0 || r.hasBias(id) {
		return z.signs[id] > 0
	} else if z.origin {
		return true
	}
	z.signs[id] = -1
	for column := range r.sum(id).Summands() {
		if unit := column - len(r.free); unit < 0 {
			if value := r.fixed[r.free[column]]; value == nil || value.Sign() != 0 {
				return false
			}
		} else if (r.sides[unit].Passes() || r.system.Units[unit].Slope != 0) && !r.vanishes(unit) {
			return false
		}
	}
	z.signs[id] = 1
	return true
}

// isHomogeneous reports whether the argument of every unit is 0 where the coordinates are.
func (r *regionForms) isHomogeneous() bool {
	for id := range r.system.Units {
		if r.hasBias(id) {
			return false
		}
	}
	return !slices.ContainsFunc(r.free, func(v int) bool { return r.fixed[v] != nil && r.fixed[v].Sign() != 0 })
}
