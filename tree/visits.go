package tree

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/tree/internal/build"
	"eqtree/tree/internal/point"
)

// Visits counts the recorded points that come to each node of one tree.
type Visits struct {
	Points  int   // all of them
	Outside []int // the indices of those outside the domain, which come to no node
	root    visited
}

type visited struct {
	points   int
	children [2]*visited // then and else, where a point has gone
}

// child returns the node on one side, and makes it if it is new.
func (v *visited) child(then bool) *visited {
	side := &v.children[1]
	if then {
		side = &v.children[0]
	}
	if *side == nil {
		*side = new(visited)
	}
	return *side
}

// At returns the number of points that take a path, which has a T or an E for the
// side, then or else, of each rule from the root.
func (v *Visits) At(path []byte) int {
	at := &v.root
	for _, side := range path {
		if side == 'T' {
			at = at.children[0]
		} else {
			at = at.children[1]
		}
		if at == nil {
			return 0
		}
	}
	return at.points
}

// Leaves returns the number of points at each leaf that has any, the largest first.
func (v *Visits) Leaves() (counts []int) {
	for waiting := []*visited{&v.root}; len(waiting) > 0; {
		at := waiting[len(waiting)-1]
		switch waiting = waiting[:len(waiting)-1]; {
		case at == nil || at.points == 0:
		case at.children == [2]*visited{}:
			counts = append(counts, at.points)
		default:
			waiting = append(waiting, at.children[:]...)
		}
	}
	slices.SortFunc(counts, func(a, b int) int { return b - a })
	return counts
}

// Visits returns those of the points that a simplified tree was fitted to, or nil if
// there were none. The file does not say which of them lay Outside.
func (t *Tree) Visits() *Visits {
	if t.small == nil || t.small.Points == 0 {
		return nil
	}
	var fill func(at *visited, n *smallNode)
	fill = func(at *visited, n *smallNode) {
		if at.points = n.total.Visits; at.points > 0 && !n.IsLeaf() {
			fill(at.child(true), n.then)
			fill(at.child(false), n.otherwise)
		}
	}
	v := &Visits{Points: t.small.Points}
	fill(&v.root, t.small.root)
	return v
}

// Visits sends points, as for AtDecimals, down the tree. Without a tree, it builds
// those paths of the pruned tree that they take.
func (e *Evaluator) Visits(ctx context.Context, points [][]string) (*Visits, error) {
	v, hasTree := &Visits{Points: len(points)}, e.paths != nil || e.small != nil
	if !hasTree && e.net.Curved != nil {
		return nil, errors.New("a curved network has no regions in which to count points; `eqtree simplify` gives it some")
	}
	var inside []routed
	var sides []bool
	for i, x := range points {
		sides = sides[:0]
		answer, err := e.answer(ctx, x, func(_ Node, rule []float64, then bool) {
			if rule != nil {
				sides = append(sides, then)
			}
		})
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			return nil, fmt.Errorf("point %d: %w", i, err)
		case !answer.Inside:
			v.Outside = append(v.Outside, i)
			continue
		case !hasTree:
			inside = append(inside, routed{x, slices.Clone(e.point.Floats())})
		}
		at := &v.root
		at.points++
		for _, then := range sides {
			at = at.child(then)
			at.points++
		}
	}
	if inside == nil {
		return v, nil
	}
	return v, build.Visit(ctx, e.net, e.spec, &router{e.point, []crowd{{&v.root, inside}}})
}

// A router follows the builder to wherever points go.
type router struct {
	scratch *point.Point
	waiting []crowd // the last is at the next node
}

type crowd struct {
	*visited
	members []routed
}

type routed struct {
	decimals []string
	floats   []float64
}

func (r *router) next() (c crowd) {
	c, r.waiting = r.waiting[len(r.waiting)-1], r.waiting[:len(r.waiting)-1]
	return c
}

func (r *router) Rule(_ []byte, form exact.Vector) (then, otherwise bool) {
	at, rule, above := r.next(), form.Rule(), 0
	for i, x := range at.members {
		positive, certain := point.Positive(rule, x.floats)
		if !certain {
			_ = r.scratch.Set(x.decimals) // it has been set before
			positive = r.scratch.Sign(form) > 0
		}
		if positive {
			at.members[i], at.members[above] = at.members[above], x
			above++
		}
	}
	for side, members := range [2][]routed{at.members[above:], at.members[:above]} {
		if len(members) > 0 {
			child := at.child(side == 1)
			child.points, r.waiting = len(members), append(r.waiting, crowd{child, members})
		}
	}
	return above > 0, above < len(at.members)
}

func (r *router) Leaf([]byte, pattern.Signs) {
	if len(r.waiting) > 0 {
		r.next()
	}
}
