package invariants

import (
	"math/big"
	"slices"
	"strconv"

	"eqtree/invariants/internal/syntax"
)

// This file removes abs, min and max. Each is a kink: the maximum of some terms.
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
	atoms     int // that taking it apart yields; not counted far past the limit
	auxiliary int // its variable, or 0 for none yet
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
	s.kinks = append(s.kinks, k)
	return Var(firstKink + len(s.kinks) - 1)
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
	if last.Coefficient.Sign() > 0 {
		return Or(cases...)
	}
	return And(cases...)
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

// auxiliary returns a variable that is at least each argument of k, and at most one.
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
	var above, attained []*Formula
	for _, arg := range args {
		above = append(above, Not(s.atom(s.subtracted(arg, Var(v), at))))
		attained = append(attained, Not(s.atom(s.subtracted(Var(v), arg, at))))
	}
	k.auxiliary = v
	s.spec.Variables = append(s.spec.Variables, Variable{
		Name: "(max " + strconv.Itoa(v-len(s.numbers)+1) + ")", Auxiliary: true,
		Maximum: args, Definition: And(append(above, Or(attained...))...),
	})
	return v
}

// definitions returns those of the auxiliary variables that f depends on.
func (s *scope) definitions(f *Formula, at syntax.Place) *Formula {
	if len(s.spec.Variables) == len(s.numbers) {
		return And()
	}
	needed := map[int]bool{}
	found := []*Formula{f}
	for i := 0; i < len(found); i++ {
		found[i].Walk(func(g *Formula) {
			s.spend(1+len(g.Args)+len(g.Term.Summands), at)
			for _, m := range g.Term.Summands {
				if definition := s.spec.Variables[m.Variable].Definition; definition != nil && !needed[m.Variable] {
					needed[m.Variable], found = true, append(found, definition)
				}
			}
		})
	}
	return And(found[1:]...)
}
