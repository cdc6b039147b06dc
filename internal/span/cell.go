package span

import (
	"context"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/linear"
)

// These limits affect speed only.
const (
	mostCorners = 256
	stepsPerRow = 200
	// A known corner spares a look at the box if it gains this share of what the last look did.
	leastShare = 0.25
)

// A Cell is the points of a span's box at which a stack of rows over the directions
// holds. Its answers are exact, and mean nothing once the context has ended.
type Cell struct {
	*Span
	// Ties counts the questions that were too close for a game.
	Ties int

	ctx      context.Context
	counters *linear.Counters
	rows     []linear.Row
	corners  []*corner // that games have found, the oldest first

	// Each witness stands for a point of the box. live tells for each depth which lie in the cell.
	witnesses [64][]float64
	live      []uint64
	oldest    int

	game       game
	blend      []float64
	work       []float64
	form       linear.Form
	pointError float64
}

// NewCell returns the whole box.
func (s *Span) NewCell(ctx context.Context, counters *linear.Counters) *Cell {
	c := &Cell{Span: s, ctx: ctx, counters: counters, live: []uint64{0}, blend: make([]float64, s.Dim()+1), work: make([]float64, s.box.Dim())}
	c.corners = append(c.corners, s.highest(c.blend, c.work))
	return c
}

// Push adds a row that the cell admits.
func (c *Cell) Push(row linear.Row) {
	c.rows, c.live = append(c.rows, row), append(c.live, c.witnessing(row))
}

// Pop removes the latest row.
func (c *Cell) Pop() { c.rows, c.live = c.rows[:len(c.rows)-1], c.live[:len(c.live)-1] }

// witnessing returns the witnesses in the cell at which a row is proved positive.
func (c *Cell) witnessing(row linear.Row) (found uint64) {
	margin := c.margin(row.Form)
	for rest := c.live[len(c.rows)]; rest != 0; rest &= rest - 1 {
		if row.Sign*row.Form.Value(c.witnesses[bits.TrailingZeros64(rest)]) > margin {
			found |= rest & -rest
		}
	}
	return found
}

func (c *Cell) margin(f *linear.Form) float64 { return f.Margin(c.norm+c.pointError, c.pointError) }

// SignsOf is that of lp.Cell.
func (c *Cell) SignsOf(forms *linear.Forms, word int, wanted uint64) (positive, negative uint64) {
	for ; wanted != 0; wanted &= wanted - 1 {
		forms.Get(64*word+bits.TrailingZeros64(wanted), &c.form)
		if c.Admits(linear.Row{Form: &c.form, Sign: 1, Strict: true}) {
			positive |= wanted & -wanted
		}
		if c.Admits(linear.Row{Form: &c.form, Sign: -1, Strict: true}) {
			negative |= wanted & -wanted
		}
	}
	return positive, negative
}

// Admits reports whether a row holds anywhere on the cell.
func (c *Cell) Admits(row linear.Row) bool {
	if c.witnessing(row) != 0 {
		return true
	}
	rows := append(c.rows, row) //nolint:gocritic // it is scratch space
	if admitted, proved := c.play(rows); proved {
		return admitted
	}
	return c.settle(rows)
}

// play tells whether the rows have a common point in the box, unless that is too close to call.
func (c *Cell) play(rows []linear.Row) (admitted, proved bool) {
	c.counters.Programs++
	g := &c.game
	g.rows = g.rows[:0]
	for _, r := range rows {
		g.rows = append(g.rows, floats.ScaleTo(make([]float64, len(c.blend)), scale(r), r.Form.Floats))
	}
	g.start(c.corners[len(c.corners)-1])
	wanted := leastGain
	for steps := stepsPerRow * (len(rows) + c.Dim()); steps > 0 && c.ctx.Err() == nil; steps-- {
		c.counters.Pivots++
		level := g.value(g.level)
		if level > 0 && c.addWitness(rows) {
			return true, true
		} else if g.loosen() {
			continue
		}
		g.blendRows(c.blend)
		next, height := c.highestKnown()
		if !(height-level > wanted) {
			next = c.highest(c.blend, c.work)
			c.corners = append(c.corners[max(0, len(c.corners)+1-mostCorners):], next)
			if height = floats.Dot(c.blend, next.image); height < 0 && c.refutes(rows) {
				return false, true
			}
			wanted = max(leastGain, leastShare*min(height-level, math.Abs(level)))
		}
		if !(height-level > leastGain) || !g.add(next) {
			break
		}
	}
	return false, false
}

// scale returns the factor that gives a row unit slopes.
func scale(r linear.Row) float64 { return r.Sign / (r.Form.Slopes + linear.Tiny) }

func (c *Cell) highestKnown() (best *corner, height float64) {
	height = math.Inf(-1)
	for _, k := range c.corners {
		if value := floats.Dot(c.blend, k.image); value > height {
			best, height = k, value
		}
	}
	return best, height
}

// addWitness keeps the game's point if it is proved to meet the rows. Its weights are
// floats, and define an exact blend of exact corners, which lies in the box.
func (c *Cell) addWitness(rows []linear.Row) bool {
	point := make([]float64, len(c.blend))
	c.game.blendPoints(point)
	c.pointError = max(c.pointError, (c.blur+2*(c.norm+c.blur)*linear.Rounding(len(rows)+2))*linear.Inflate)
	for _, r := range rows {
		if !(r.Sign*r.Form.Value(point) > c.margin(r.Form)) {
			return false
		}
	}
	c.witnesses[c.oldest] = point
	for depth := range c.live {
		c.live[depth] |= 1 << c.oldest
	}
	c.oldest = (c.oldest + 1) % len(c.witnesses)
	return true
}

// refutes reports whether the rows, times the game's multipliers, are proved to add up to
// a form that is negative on the whole box.
func (c *Cell) refutes(rows []linear.Row) bool {
	weights, forms := make([]*big.Rat, len(rows)), make([]*linear.Form, len(rows))
	for i, r := range rows {
		if weights[i], forms[i] = new(big.Rat).SetFloat64(max(c.game.multiplier(i), 0)*scale(r)), r.Form; weights[i] == nil {
			return false
		}
	}
	sum := linear.Combine(weights, forms)
	entries := make([]*big.Rat, len(sum.Floats))
	for k, v := range sum.Floats {
		if entries[k] = new(big.Rat).SetFloat64(v); entries[k] == nil {
			return false
		}
	}
	_, high := c.box.Range(linear.Combine(entries, append(slices.Clip(c.directions), one(c.box.Dim()))))
	return high < -sum.Margin(c.norm, 0)
}
