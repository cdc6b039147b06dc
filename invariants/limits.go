package invariants

import (
	"math/big"

	"eqtree/invariants/internal/syntax"
)

// Lets can square a number, or copy a long term, on every line. These limits
// keep a small file from taking unbounded time and memory.
const (
	// maxBits is about 10,000 digits above and below a fraction's bar: several
	// hundred steps of a plant with full float64 coefficients.
	maxBits = 1 << 15
	// maxWork counts operations on short numbers.
	maxWork = 1 << 22
)

func (s *scope) spend(work int, at syntax.Place) {
	if s.work += work; s.work > maxWork {
		at.Failf("the invariants are too large: written out, they pass %d terms here; split them over several runs", maxWork)
	}
}

func refuseLongNumber(at syntax.Place) {
	at.Failf("a number grows past %d binary digits here; use shorter constants", maxBits)
}

// checked charges for having computed t.
func (s *scope) checked(t Term, at syntax.Place) Term {
	charge := func(r *big.Rat) {
		bits := r.Num().BitLen()
		if !r.IsInt() {
			bits = max(bits, r.Denom().BitLen())
		}
		if bits > maxBits {
			refuseLongNumber(at)
		}
		s.spend(1+bits/128+(bits/1024)*(bits/1024), at) // reducing a fraction is quadratic
	}
	charge(t.Constant)
	for _, m := range t.Summands {
		charge(m.Coefficient)
	}
	return t
}

func (s *scope) added(a, b Term, at syntax.Place) Term { return s.checked(a.Plus(b), at) }

func (s *scope) subtracted(a, b Term, at syntax.Place) Term { return s.checked(a.Minus(b), at) }

func (s *scope) scaled(t Term, r *big.Rat, at syntax.Place) Term { return s.checked(t.Times(r), at) }
