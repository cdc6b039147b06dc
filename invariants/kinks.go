package invariants

import (
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/invariants/internal/syntax"
)

// This file removes abs, min, max and if. Each is a kink: the maximum of some terms,
// or a choice between two.
// While an expression is lowered, a kink is a variable like any other, so sums
// and lets share it. A comparison then takes it apart,
//
//	c·max(a, b) + r > 0  ⇔  c·a + r > 0 or  c·b + r > 0   (c > 0)
//	                     ⇔  c·a + r > 0 and c·b + r > 0   (c < 0)
//
// which leaves a convex constraint a plain conjunction. That doubles the atoms
// with each kink, so past a limit the kinks become auxiliary variables.

const (
	firstKink      = 1 << 30 // the variable of scope.kinks[0]
	maxDistributed = 64      // atoms from one comparison
)

type kink struct {
	args      []Term
	test      *Formula // of a choice: it is args[0] where this holds
	atoms     int      // that taking it apart yields; not counted far past the limit
	curved    bool     // some argument has a nonlinear term
	auxiliary int      // its variable, or 0 for none yet
}

func (s *scope) maximum(args []Term) Term {
	k := &kink{}
	var constant *big.Rat
	for _, t := range args {
		if len(t.Summands) > 0 {
			k.args, k.atoms = append(k.args, t), k.atoms+s.atoms(t)
		} else if constant == nil || t.Constant.Cmp(constant) > 0 {
			constant = t.Constant
		}
	}
	if constant != nil {
		k.args, k.atoms = append(k.args, Constant(constant)), k.atoms+1
	}
	if len(k.args) == 1 {
		return k.args[0]
	}
	return s.addKink(k)
}

func (s *scope) choice(test *Formula, yes, no Term) Term {
	if holds, known := truthValue(test); known && !holds || isSame(yes, no) {
		return no
	} else if known {
		return yes
	}
	return s.addKink(&kink{args: []Term{yes, no}, test: test, atoms: s.atoms(yes) + s.atoms(no)})
}

func (s *scope) addKink(k *kink) Term {
	k.curved = slices.ContainsFunc(k.args, s.isCurved)
	s.kinks = append(s.kinks, k)
	return Var(firstKink + len(s.kinks) - 1)
}

// isCurved reports whether t has a nonlinear term, also within its kinks.
func (s *scope) isCurved(t Term) bool {
	return slices.ContainsFunc(t.Summands, func(m Summand) bool {
		if m.Variable >= firstKink {
			return s.kinks[m.Variable-firstKink].curved
		}
		d := s.spec.Variables[m.Variable].Derivation
		return !d.IsLinear() && d.Run == nil
	})
}

// split parts t into its linear part and its kinks, which come last.
func split(t Term) (linear Term, kinks []Summand) {
	n := len(t.Summands)
	for n > 0 && t.Summands[n-1].Variable >= firstKink {
		n--
	}
	return Term{t.Summands[:n], t.Constant}, t.Summands[n:]
}

// atoms bounds the atoms of t > 0 taken apart, or returns one more than the limit.
func (s *scope) atoms(t Term) int {
	_, kinks := split(t)
	n := 1
	for _, m := range kinks {
		n = min(n*s.kinks[m.Variable-firstKink].atoms, maxDistributed+1)
	}
	return n
}

// positive returns t > 0.
func (s *scope) positive(t Term, at syntax.Place) *Formula {
	_, kinks := split(t)
	if len(kinks) == 0 {
		return s.atom(t)
	}
	if count := s.asCount(t); count != nil {
		return count
	}
	last := kinks[len(kinks)-1]
	k := s.kinks[last.Variable-firstKink]
	// One maximum of linear terms is smallest taken apart, however many they are.
	if s.atoms(t) > maxDistributed && (len(kinks) > 1 || k.atoms > len(k.args)) {
		return s.atom(s.withAuxiliaries(t, at))
	}
	rest := Term{t.Summands[:len(t.Summands)-1], t.Constant}
	cases := make([]*Formula, len(k.args))
	for i, arg := range k.args {
		cases[i] = s.positive(s.added(rest, s.scaled(arg, last.Coefficient, at), at), at)
	}
	switch {
	case k.test != nil:
		return Or(And(k.test, cases[0]), And(Not(k.test), cases[1]))
	case last.Coefficient.Sign() > 0:
		return Or(cases...)
	}
	return And(cases...)
}

// asCount returns t > 0 as a count of conditions, if t only rises by equal steps with
// some tests, and else nil. The solver is far better at counts than at their sums.
func (s *scope) asCount(t Term) *Formula {
	var tests []*Formula
	var step *big.Rat
	least := t.Constant
	for _, m := range t.Summands {
		if m.Variable < firstKink {
			return nil
		}
		k := s.kinks[m.Variable-firstKink]
		if k.test == nil || len(k.args[0].Summands)+len(k.args[1].Summands) > 0 {
			return nil
		}
		test, high, low := k.test, times(m.Coefficient, k.args[0].Constant), times(m.Coefficient, k.args[1].Constant)
		if high.Cmp(low) < 0 {
			test, high, low = Not(test), low, high
		}
		if high.Sub(high, low); step != nil && high.Cmp(step) != 0 {
			return nil
		}
		tests, step, least = append(tests, test), high, plus(least, low)
	}
	tooFew := exact.Floor(least.Quo(least.Neg(least), step))
	if tooFew.BitLen() > 30 {
		return truth(tooFew.Sign() < 0)
	}
	return Not(atMost(int(tooFew.Int64()), tests))
}

// withAuxiliaries returns t with a variable in place of each kink.
func (s *scope) withAuxiliaries(t Term, at syntax.Place) Term {
	linear, kinks := split(t)
	replaced := make([]Summand, len(kinks))
	for i, m := range kinks {
		replaced[i] = Summand{s.auxiliary(s.kinks[m.Variable-firstKink], at), m.Coefficient}
	}
	slices.SortFunc(replaced, func(a, b Summand) int { return a.Variable - b.Variable })
	return s.added(linear, Term{replaced, new(big.Rat)}, at)
}

// auxiliary returns a variable for k. That of a maximum is at least each argument, and at most one.
func (s *scope) auxiliary(k *kink, at syntax.Place) int {
	if k.auxiliary != 0 {
		return k.auxiliary
	}
	s.spend(64, at) // also bounds this recursion
	args := make([]Term, len(k.args))
	for i, arg := range k.args {
		args[i] = s.withAuxiliaries(arg, at)
	}
	v := len(s.spec.Variables)
	if k.test != nil {
		definition := Or(And(k.test, s.equation(Var(v), args[0], at)), And(Not(k.test), s.equation(Var(v), args[1], at)))
		k.auxiliary = s.hide(Variable{Name: "if", Derivation: &Derivation{Op: "if", Args: args, If: k.test}, Definition: definition}, at)
		return v
	}
	var above, attained []*Formula
	for _, arg := range args {
		above = append(above, Not(s.atom(s.subtracted(arg, Var(v), at))))
		attained = append(attained, Not(s.atom(s.subtracted(Var(v), arg, at))))
	}
	k.auxiliary = s.hide(Variable{Name: "max", Auxiliary: true, Maximum: args, Definition: And(append(above, Or(attained...))...)}, at)
	return v
}
