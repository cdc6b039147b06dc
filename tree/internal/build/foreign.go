package build

import (
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"sync"

	"eqtree/internal/linear"
	"eqtree/internal/treefile"
	"eqtree/lp"
	"eqtree/tree/prune"
)

// A foreignPath puts a walker's questions to a strategy from package prune. The
// job's coordinates are then the network's inputs.
type foreignPath struct {
	prune.Path
	w    *walker
	fail func(error)
}

func (w *walker) startForeign(fail func(error)) bool {
	p := &foreignPath{w: w}
	p.fail = func(err error) {
		fail(fmt.Errorf("the strategy %s: %w", w.Pruner.Name(), err))
		w.attention.Store(true)
	}
	var err error
	if p.Path, err = w.Pruner.Start(w.ctx, w.spec); err != nil {
		p.fail(err)
	}
	w.foreign = p
	return err == nil
}

// signsOf answers as solver.Region.SignsOf does, for the forms of units.
func (p *foreignPath) signsOf(forms *linear.Forms, word int, wanted uint64) (positive, negative uint64) {
	var form lp.Form
	for ; wanted != 0; wanted &= wanted - 1 {
		i, bit := 64*word+bits.TrailingZeros64(wanted), wanted&-wanted
		forms.Get(i, &form)
		label := treefile.Label{Kind: treefile.UnitRule, Index: forms.Base + forms.Key(i)}
		if p.admits(label, linear.Row{Form: &form, Sign: 1, Strict: true}) {
			positive |= bit
		}
		if p.admits(label, linear.Row{Form: &form, Sign: -1, Strict: true}) {
			negative |= bit
		}
	}
	return positive, negative
}

func (p *foreignPath) admits(label treefile.Label, row linear.Row) bool {
	if p.w.ctx.Err() != nil {
		return true
	}
	excluded, err := p.Excludes(p.constraint(label, row))
	if err != nil {
		p.fail(err)
	}
	return !excluded
}

// constraint copies what it needs from the walker, so the strategy may keep it.
func (p *foreignPath) constraint(label treefile.Label, row linear.Row) prune.Constraint {
	floats, signs, sign := slices.Clone(row.Form.Floats), slices.Clone(p.w.signs), row.Sign
	for i := range floats {
		floats[i] *= sign
	}
	return prune.Constraint{Floats: floats, Radius: row.Form.Radius, Strict: row.Strict, Exact: sync.OnceValue(func() []*big.Rat {
		form := RuleForm(p.w.deriver(), label, signs)
		if sign < 0 {
			form = form.Neg()
		}
		return form.Rats()
	})}
}
