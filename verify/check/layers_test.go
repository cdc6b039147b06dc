package check

import (
	"math"
	"math/big"
	"testing"

	"eqtree/internal/checker/cases"
	"eqtree/internal/checker/cell"
	"eqtree/internal/pattern"
	"eqtree/internal/testkit"
	"eqtree/invariants"
)

// covered reports whether the form's radius covers its error. One that has
// overflowed claims nothing.
func covered(f *cell.Affine) (ok, finite bool) {
	if !(f.Error(1) <= math.MaxFloat64) {
		return true, false
	}
	total := new(big.Rat)
	for k, a := range f.Approximate {
		gap := new(big.Rat).SetFloat64(a)
		total.Add(total, gap.Abs(gap.Sub(gap, f.Exact().At(k))))
	}
	return total.Cmp(new(big.Rat).SetFloat64(f.Radius)) <= 0, true
}

func TestRadiiCoverRoundingUnderflowAndOverflow(t *testing.T) {
	spec, err := invariants.Parse(invariants.Options{Inputs: 4, Outputs: 2, Box: "0.1:0.1000001,-inf:3,0.3:0.3,-1e30:-7"})
	if err != nil {
		t.Fatal(err)
	}
	scales, tested := []float64{1, 1, 1, 1, 1e-320, 1e-200, 1e-20, 1e20, 1e200}, 0
	for seed := range 150 {
		rng := testkit.Rand(seed)
		net := testkit.Network(rng, 4, 5, 4, 3, 2)
		for _, l := range net.Layers {
			for _, tensor := range [][]float64{l.Weights, l.Bias, l.Slopes} {
				scale := scales[rng.IntN(len(scales))]
				for i := range tensor {
					tensor[i] = scale * rng.NormFloat64()
				}
			}
		}
		d, signs := cases.New(spec), pattern.Signs{rng.Uint64()}
		last := newModel(net, d).top.under(signs, 3)
		forms := []*cell.Affine{last.lead(1, 0), last.forms[0].Minus(&last.forms[1])}
		if !forms[0].Exact().Equal(d.Rewrite(pattern.NewExact(net).Lead(signs, 1, 0))) {
			t.Fatalf("seed %d: the checker and the tree file's reader derive different forms", seed)
		}
		for l := last; l != nil; l = l.previous {
			forms = append(forms, &l.forms[0], &l.forms[1])
		}
		for i, f := range forms {
			if ok, finite := covered(f); !ok {
				t.Fatalf("seed %d: the radius of form %d is too small", seed, i)
			} else if finite {
				tested++
			}
		}
	}
	if tested < 500 {
		t.Errorf("only %d forms were finite", tested)
	}
}
