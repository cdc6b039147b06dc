package cases

import (
	"context"
	"math"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/invariants"
)

// Listing may take so much work, counted in coefficients that floats look at. It affects speed only.
const (
	mostListingWork     = 1 << 29
	exactWork, nodeWork = 8, 256 // of an exact coefficient, and of a node of a formula or of the listing
)

// A lister goes depth first through the choices, and drops a branch only where it proves
// an assumption false.
type lister struct {
	*Grid
	ctx         context.Context
	limit, work int
	// These hold for each choice the assumptions that mention its inputs.
	checks     [][]cell.Row
	conditions [][]literal

	options []int32
	box     []cell.Span
	truths  []truth
	done    []bool
}

// assign gives each choice its assumptions, and reports whether any has one.
func (l *lister) assign(conditions []compiled) (some bool) {
	d, choiceOf := l.domain, map[int]int{}
	l.checks, l.conditions = make([][]cell.Row, len(l.choices)), make([][]literal, len(l.choices))
	for k, c := range l.choices {
		for _, input := range c.inputs {
			choiceOf[input] = k
		}
		for _, r := range d.Hull.Rows[d.bounds:] {
			if slices.ContainsFunc(c.inputs, func(input int) bool { return r.Form.Approximate[d.axes[input].column] != 0 }) {
				l.checks[k], some = append(l.checks[k], r), true
			}
		}
	}
	for i := 0; i < len(conditions) && l.work > 0 && l.ctx.Err() == nil; i++ {
		conditions[i].formula.Walk(func(f *invariants.Formula) {
			l.work -= nodeWork
			for _, s := range f.Term.Summands {
				if k, is := choiceOf[s.Variable]; is && (l.conditions[k] == nil || l.conditions[k][len(l.conditions[k])-1] != conditions[i].literal) {
					l.conditions[k], some = append(l.conditions[k], conditions[i].literal), true
				}
			}
		})
	}
	return some
}

func (l *lister) list(conditions []compiled) bool {
	if !l.assign(conditions) {
		count := 1.0
		for _, c := range l.choices {
			count *= float64(len(c.options))
		}
		if count > float64(l.limit) {
			return false
		}
	}
	d := l.domain
	l.box, l.truths, l.done = slices.Clone(d.box), make([]truth, len(d.gates)), make([]bool, len(d.gates))
	for _, c := range l.choices {
		l.enclose(c, c.options)
	}
	return l.descend()
}

// enclose fits the box to some options of a choice.
func (l *lister) enclose(c choice, options [][]value) {
	for i, input := range c.inputs {
		span := cell.Span{Lower: math.Inf(1), Upper: math.Inf(-1)}
		for _, option := range options {
			span.Lower, span.Upper = min(span.Lower, option[i].rounded), max(span.Upper, option[i].rounded)
		}
		l.box[l.domain.axes[input].column] = cell.Span{Lower: span.Lower - math.Abs(span.Lower)*0x1p-50 - cell.Tiny, Upper: span.Upper + math.Abs(span.Upper)*0x1p-50 + cell.Tiny}
	}
}

func (l *lister) descend() bool {
	if len(l.options) == len(l.choices) {
		l.entries = append(l.entries, l.options...)
		return l.Len() <= l.limit
	}
	c := l.choices[len(l.options)]
	defer l.enclose(c, c.options)
	for k := range c.options {
		l.options = append(l.options, int32(k))
		l.enclose(c, c.options[k:k+1])
		if l.work -= nodeWork; l.work < 0 || l.ctx.Err() != nil || !l.refuted() && !l.descend() {
			return false
		}
		l.options = l.options[:len(l.options)-1]
	}
	return true
}

// refuted reports whether an assumption is false wherever the options so far hold.
func (l *lister) refuted() bool {
	checks, conditions := l.checks[len(l.options)-1], l.conditions[len(l.options)-1]
	if len(checks)+len(conditions) == 0 {
		return false
	} else if len(conditions) > 0 {
		clear(l.done)
	}
	boxSign := cell.SignsOn(l.box)
	return slices.ContainsFunc(checks, func(r cell.Row) bool {
		sign, known := l.sign(r.Form, boxSign)
		return known && !r.HoldsAt(sign)
	}) || slices.ContainsFunc(conditions, func(c literal) bool { return l.truth(c, boxSign) == no })
}

// sign is exact once all the columns of a form have values.
func (l *lister) sign(f *cell.Affine, boxSign func(*cell.Affine) int) (sign int, known bool) {
	l.work -= len(f.Approximate)
	if sign = boxSign(f); sign != 0 {
		return sign, true
	}
	for _, c := range slices.Backward(l.choices[len(l.options):]) { // it spares most of the exact work
		if f.Approximate[l.domain.axes[c.inputs[0]].column] != 0 {
			return 0, false
		}
	}
	entries := f.Exact().Num
	point := l.point(l.options, len(l.box))[:len(entries)-1]
	for k, x := range point {
		if x == nil && entries[k].Sign() != 0 {
			return 0, false
		}
	}
	l.work -= exactWork * len(entries)
	return f.Exact().Eval(point).Sign(), true
}

func (l *lister) truth(c literal, boxSign func(*cell.Affine) int) truth {
	i := c.gate()
	if g := &l.domain.gates[i]; !l.done[i] {
		l.work--
		l.done[i], l.truths[i] = true, open
		if !g.leaf {
			l.truths[i] = g.evaluate(func(arg literal) truth { return l.truth(arg, boxSign) })
		} else if g.form != nil {
			if sign, known := l.sign(g.form, boxSign); known {
				l.truths[i] = truthIf(sign > 0)
			}
		}
	}
	return truthOf(l.truths, c)
}
