package tree

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"weak"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/exact"
	"eqtree/internal/kernel"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/tree/internal/ball"
	"eqtree/tree/internal/point"
)

// maxPathBytes bounds what an evaluator keeps for itself, which starts anew when it is full.
const maxPathBytes = 64 << 20

// sharedPaths holds the store of a tree for as long as some evaluator does.
type sharedPaths struct {
	mutex sync.Mutex
	store weak.Pointer[pathStore]
}

// A pathCache is one evaluator's way through a tree.
type pathCache struct {
	*reader
	*pathStore
	point *point.Point

	// What floats have left open at some point, by the link of a rule or a leaf:
	exact map[link][]exact.Vector
	sharp map[link]*sharpFormula
	bytes int

	walk kernel.Walk // scratch space
	form []ball.Ball
	rule []float64
	leafValues
}

func newPathCache(t *Tree, p *point.Point) *pathCache {
	c := &pathCache{reader: newReader(t), point: p, form: make([]ball.Ball, t.spec.Inputs+1), rule: make([]float64, t.spec.Inputs+1)}
	c.values, c.exactValues = make([]ball.Ball, t.net.Outputs()), c.evaluateExactly
	return c
}

// renew leaves the store in hand, if there is one, for another with room for so many rules.
func (c *pathCache) renew(least int) {
	shared := &c.tree.paths
	shared.mutex.Lock()
	defer shared.mutex.Unlock()
	s := shared.store.Value()
	if s == nil || s == c.pathStore || len(s.rulePlaces) < least {
		s = newPathStore(c.tree, least)
		shared.store = weak.Make(s)
	}
	c.pathStore = s
	c.forget()
}

func (c *pathCache) forget() {
	c.exact, c.sharp, c.bytes = map[link][]exact.Vector{}, map[link]*sharpFormula{}, 0
}

// read returns 0 if the store is full.
func (c *pathCache) read(ctx context.Context, at int32) (link, error) {
	n, err := c.at(c.refAt(at))
	if err != nil {
		return 0, err
	}
	if n.IsLeaf() {
		c.places[at].action.Store(int32(n.Action()))
		return ^at, nil
	}
	rule, doubt := c.roughRule(n.decoded.Label, n.signs)
	if rule == nil {
		if rule, err = c.forms.Rule(ctx, n.decoded.Label, n.signs); err != nil {
			return 0, err
		}
	}
	return c.addRule(at, &n.decoded, rule, point.Margin(floats.Norm(rule, 1), c.size)+doubt), nil
}

// roughRule returns a rule's form within a rounding and the given sum of errors, or nil.
func (c *pathCache) roughRule(label treefile.Label, signs pattern.Signs) (rule []float64, doubt float64) {
	const mostDoubt = 0x1p-40
	pass := c.point.Pass()
	if pass == nil {
		return nil, 0
	}
	if label.Kind == treefile.ScoreRule {
		pass.Lead(c.form, label.Index, label.Other, signs)
	} else {
		pass.Unit(c.form, label.Index, signs)
	}
	size := 0.0
	for i, b := range c.form {
		c.rule[i], size, doubt = b.Hi, size+math.Abs(b.Hi), doubt+2*b.Radius
	}
	if !(doubt < mostDoubt*size) {
		return nil, 0
	}
	return c.rule, doubt
}

// cachedLevels of a tree are likely to stay in the CPU's cache.
const cachedLevels = 9

// advance takes some points down from the root, as far as the store and floats reach. They go a
// level at a time, so that their waits for memory overlap.
func (c *pathCache) advance(inputs []point.Input, links []link) {
	if c.pathStore == nil {
		return
	}
	root, depth := c.root.Load(), 0
	w := &c.walk
	w.Records, w.Stride, w.Moving, w.Links = c.records, c.stride(), w.Moving[:0], links
	w.Points = slices.Grow(w.Points[:0], len(inputs)*w.Stride)[:len(inputs)*w.Stride]
	for k := range inputs {
		if links[k] = root; root > 0 {
			w.Moving = append(w.Moving, int32(k))
			w.SetPoint(k, inputs[k].Floats, inputs[k].Norm)
		}
	}
	for ; len(w.Moving) > 0; depth++ {
		w.Step()
	}
	for k := 0; k < len(inputs) && depth > cachedLevels; k++ {
		if links[k] < 0 {
			kernel.Prefetch(c.places[^links[k]:][:1])
		}
	}
	for k := 0; k < len(inputs) && depth > cachedLevels; k++ {
		if l := links[k]; l < 0 {
			c.prefetchLeaf(^l)
		} else {
			kernel.Prefetch(c.places[childOf(l, 0):][:2])
			kernel.Prefetch(c.signs[int(childOf(l, 0))*c.words:][:2*c.words])
		}
	}
}

// leafOf returns that of the point, which lies in the domain, from a node on its path or from 0.
// It may leave the store for another.
func (c *pathCache) leafOf(ctx context.Context, from link, passed passFunc) (link, error) {
	if c.pathStore == nil {
		c.renew(0)
	} else if c.bytes > maxPathBytes {
		c.forget()
	}
	leaf, err := c.descend(ctx, from, nil)
	for least := 0; leaf == 0 && err == nil; least = 2 * len(c.rulePlaces) { // one path may fill a store
		c.renew(least)
		leaf, err = c.descend(ctx, 0, nil)
	}
	if passed != nil && err == nil {
		return c.descend(ctx, 0, passed)
	}
	return leaf, err
}

// descend returns 0 if the store is full.
func (c *pathCache) descend(ctx context.Context, l link, passed passFunc) (_ link, err error) {
	if l == 0 && c.root.Load() == 0 {
		if l, err = c.read(ctx, 0); l == 0 {
			return 0, err
		}
		c.root.CompareAndSwap(0, l)
		l = 0
	}
	for l = cmp.Or(l, c.root.Load()); l > 0; {
		side, next, certain := kernel.Follow(c.record(l), c.point.Floats(), c.point.Norm())
		if !certain {
			if side, err = c.exactSide(l); err != nil {
				return 0, err
			}
			next = c.attach(l, side, 0)
		}
		if err := c.tell(ctx, passed, l, side); err != nil {
			return 0, err
		}
		if next == 0 {
			if next, err = c.read(ctx, childOf(l, side)); next == 0 {
				return 0, err
			}
			next = c.attach(l, side, next)
		}
		l = next
	}
	return l, c.tell(ctx, passed, l, 1)
}

func (c *pathCache) tell(ctx context.Context, passed passFunc, l link, side int) error {
	if passed == nil {
		return nil
	}
	var rule []float64
	n, err := c.at(c.refAt(c.placeOf(l)))
	if err == nil && l > 0 {
		rule, err = c.forms.Rule(ctx, n.decoded.Label, n.signs)
	}
	if err == nil {
		passed(n, rule, side == 0)
	}
	return err
}

func (c *pathCache) exactSide(l link) (side int, err error) {
	if c.exact[l] == nil {
		n, err := c.at(c.refAt(c.placeOf(l)))
		if err != nil {
			return 0, err
		}
		c.keepExact(l, c.forms.ExactRule(n.decoded.Label, n.signs))
	}
	if c.point.Sign(c.exact[l][0]) > 0 {
		return 0, nil
	}
	return 1, nil
}

func (c *pathCache) keepExact(l link, form exact.Vector) {
	const intBytes = 80
	for i := range form.Num {
		c.bytes += intBytes + form.Num[i].BitLen()/8
	}
	c.exact[l] = append(c.exact[l], form)
}
