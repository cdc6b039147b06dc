package solver

import (
	"context"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/space"
	"eqtree/invariants"
)

// A Domain is a spec's assumptions, prepared for regions. It has coordinates of
// its own: inputs that are fixed or tied by an equality are gone, the others are
// centred and scaled, and free numbers are added. Goroutines may share it.
//
// Domain and Region serve this module's builders, and are not part of the
// interface that releases keep.
type Domain struct {
	space  *space.Space
	inputs []exact.Vector
	one    *linear.Form
	layout
}

// NewDomain prepares the assumptions and any further conditions. It returns nil
// where it sees at once that they contradict each other.
func NewDomain(spec *invariants.Spec, conditions ...*invariants.Formula) *Domain {
	return NewDomainContext(context.Background(), spec, conditions...)
}

// NewDomainContext is NewDomain, but also returns nil if ctx ends first.
func NewDomainContext(ctx context.Context, spec *invariants.Spec, conditions ...*invariants.Formula) *Domain {
	options := space.Options{DeferFrom: spec.Raw(0), DeferTo: spec.Raw(spec.Outputs), Declared: true}
	for i := range spec.Inputs {
		options.Needed = append(options.Needed, invariants.Var(i))
	}
	d := &Domain{space: space.New(ctx, spec.Variables, append([]*invariants.Formula{spec.Domain()}, conditions...), options)}
	if d.space.Empty {
		return nil
	}
	d.one = linear.FromExact(d.space.Form(invariants.Constant(big.NewRat(1, 1))))
	for _, input := range options.Needed {
		if ctx.Err() != nil {
			return nil
		}
		d.inputs = append(d.inputs, d.space.Form(input))
	}
	if d.layout = newLayout(ctx, d.space); ctx.Err() != nil {
		return nil
	}
	return d
}

// Width returns the number of coefficients of a form over the coordinates.
func (d *Domain) Width() int { return d.space.Dim() + 1 }

// Input returns input i as a form over the coordinates.
func (d *Domain) Input(i int) exact.Vector { return d.inputs[i] }

// Form rewrites a form over the inputs as one over the coordinates.
func (d *Domain) Form(f exact.Vector) exact.Vector {
	common := big.NewInt(1)
	var t big.Int
	for _, input := range d.inputs {
		if t.Rem(common, input.Den).Sign() != 0 {
			common.Mul(common, t.Quo(input.Den, t.GCD(nil, nil, common, input.Den)))
		}
	}
	g := exact.Vector{Num: make([]big.Int, d.Width()), Den: new(big.Int).Mul(f.Den, common)}
	g.Num[d.Width()-1].Mul(&f.Num[len(d.inputs)], common)
	var factor big.Int
	for i, input := range d.inputs {
		factor.Mul(&f.Num[i], t.Quo(common, input.Den))
		for c := range input.Num {
			if input.Num[c].Sign() != 0 {
				g.Num[c].Add(&g.Num[c], t.Mul(&factor, &input.Num[c]))
			}
		}
	}
	return g
}

// MentionsOutputs reports whether regions need Bind.
func (d *Domain) MentionsOutputs() bool { return len(d.space.Deferred) > 0 || d.space.RestDefers }
