package solver

import (
	"context"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/space"
	"eqtree/internal/span"
	"eqtree/invariants"
)

// A Domain is a spec's assumptions, prepared for regions. It has coordinates of
// its own: inputs that are fixed or tied by an equality are gone, the others are
// centred and scaled, and free numbers are added. Goroutines may share it.
//
// Domain and Region serve this module's builders, and are not part of the
// interface that releases keep.
type Domain struct {
	space       *space.Space
	inputs      []sparseForm
	denominator *big.Int // of all inputs
	layout

	// These are the space's own, unless the coordinates are those of a span.
	span         *span.Span
	lower, upper []*big.Rat
	rows         []linear.Row
	deferred     []*space.Template
	one          *linear.Form
}

// A sparseForm has a numerator for each of some coordinates, and one for the constant.
type sparseForm struct {
	coordinates []int
	numerators  []big.Int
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
	d.lower, d.upper, d.rows, d.deferred = d.space.Lower, d.space.Upper, d.space.Rows, d.space.Deferred
	d.placeInputs(ctx, spec.Inputs, func(i int) ([]int, []*big.Rat) { return d.space.Sparse(options.Needed[i]) })
	if d.layout = newLayout(ctx, d.space); ctx.Err() != nil {
		return nil
	}
	return d
}

// placeInputs writes so many inputs over one denominator.
func (d *Domain) placeInputs(ctx context.Context, count int, input func(i int) (coordinates []int, entries []*big.Rat)) {
	d.inputs = nil
	var all []*big.Rat
	for i := 0; i < count && ctx.Err() == nil; i++ {
		coordinates, entries := input(i)
		d.inputs, all = append(d.inputs, sparseForm{coordinates: coordinates}), append(all, entries...)
	}
	common := exact.NewVector(all)
	d.denominator = common.Den
	for i := range d.inputs {
		size := len(d.inputs[i].coordinates) + 1
		d.inputs[i].numerators, common.Num = common.Num[:size], common.Num[size:]
	}
}

// Width returns the number of coefficients of a form over the coordinates.
func (d *Domain) Width() int { return len(d.lower) + 1 }

// Input returns input i as a form over the coordinates.
func (d *Domain) Input(i int) exact.Vector {
	return space.Dense(d.inputs[i].coordinates, exact.Vector{Num: d.inputs[i].numerators, Den: d.denominator}, len(d.lower))
}

// Form rewrites a form over the inputs as one over the coordinates.
func (d *Domain) Form(f exact.Vector) exact.Vector {
	g := exact.Vector{Num: make([]big.Int, d.Width()), Den: new(big.Int).Mul(f.Den, d.denominator)}
	constant := g.Num[len(d.lower)].Mul(&f.Num[len(d.inputs)], d.denominator)
	var t big.Int
	for i, input := range d.inputs {
		for k, c := range input.coordinates {
			g.Num[c].Add(&g.Num[c], t.Mul(&f.Num[i], &input.numerators[k]))
		}
		constant.Add(constant, t.Mul(&f.Num[i], &input.numerators[len(input.coordinates)]))
	}
	return g
}

// MentionsOutputs reports whether regions need Bind.
func (d *Domain) MentionsOutputs() bool { return len(d.space.Deferred) > 0 || d.space.RestDefers }
