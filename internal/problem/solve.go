package problem

import (
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// No float meets an equation between curves, and bounds gain little from one. So each
// among the assumptions is solved for a variable, and that term takes its place:
// input c = cos(angle) feeds the cosine to the network.

// A solution is a term of the spec, plus or minus the root of another if that is set.
type solution struct{ term, square invariants.Term }

func (l *Lowering) solution(s solution) invariants.Term {
	t := l.Term(s.term)
	if s.square.Constant == nil {
		return t
	}
	square := l.Term(s.square)
	l.limits = append(l.limits, invariants.AtLeast(square, Number(0)))
	root := l.apply(unit.Sqrt, square)
	return t.Plus(l.product(l.apply(unit.Step{}, l.flag(nil)), root).Times(Rat(2))).Minus(root)
}

type equationSolver struct {
	spec   *invariants.Spec
	solved map[int]solution
}

// solveEquations takes roots of squares, as in c^2 + s^2 == 1, only if told to.
func solveEquations(spec *invariants.Spec, roots bool) map[int]solution {
	if formula.AreLinear(spec.Assumptions) {
		return nil
	}
	s := equationSolver{spec, map[int]solution{}}
	plain, _ := formula.Flatten(spec.Domain())
	equations := formula.Equations(plain)
	// One that is linear may become curved through the solution of another.
	for before := -1; before < len(s.solved); {
		before = len(s.solved)
		equations = slices.DeleteFunc(equations, func(t invariants.Term) bool {
			return s.depends(t, func(v int) bool { return !spec.Variables[v].Derivation.IsLinear() }) && (s.solve(t) || roots && s.solveSquare(t))
		})
	}
	return s.solved
}

// unknown picks a variable of t for which t = given can be solved. One that has no
// range of its own was most likely meant.
func (s *equationSolver) unknown(t, given invariants.Term) (unknown int, found bool) {
	for _, m := range t.Summands {
		v, variable := m.Variable, &s.spec.Variables[m.Variable]
		_, taken := s.solved[v]
		if taken || variable.Integer || variable.Definition != nil || s.isOutput(v) || found && variable.Lower != nil {
			continue
		}
		if isIt := func(u int) bool { return u == v }; !s.depends(formula.Root(t, v), isIt) && !s.depends(given, isIt) {
			if unknown, found = v, true; variable.Lower == nil {
				break
			}
		}
	}
	return unknown, found
}

func (s *equationSolver) solve(t invariants.Term) bool {
	v, found := s.unknown(t, Number(0))
	if found {
		s.solved[v] = solution{term: formula.Root(t, v)}
	}
	return found
}

func (s *equationSolver) solveSquare(t invariants.Term) bool {
	for _, m := range t.Summands {
		d := s.spec.Variables[m.Variable].Derivation
		if _, taken := s.solved[m.Variable]; taken || d == nil || d.Op != "^" || d.N != 2 {
			continue
		}
		base, square := d.Args[0], formula.Root(t, m.Variable)
		if v, found := s.unknown(base, square); found {
			c := formula.Coefficient(base, v)
			s.solved[m.Variable] = solution{term: square}
			s.solved[v] = solution{formula.Root(base, v), square.Times(Rat(1).Inv(c)).Times(Rat(1).Inv(c))}
			return true
		}
	}
	return false
}

func (s *equationSolver) isOutput(v int) bool {
	return s.spec.Raw(0) <= v && v < s.spec.Output(s.spec.Outputs)
}

// depends reports whether t depends on a variable of some sort, given the solutions so far.
func (s *equationSolver) depends(t invariants.Term, sort func(v int) bool) bool {
	seen := map[int]bool{}
	for pending := []invariants.Term{t}; len(pending) > 0; pending = pending[1:] {
		for _, m := range pending[0].Summands {
			v := m.Variable
			if seen[v] {
				continue
			} else if seen[v] = true; sort(v) {
				return true
			}
			if solution, isSolved := s.solved[v]; isSolved {
				pending = append(pending, solution.term, solution.square)
			} else if definition := s.spec.Variables[v].Definition; definition != nil {
				pending = slices.AppendSeq(pending, formula.Terms(definition))
			}
			for i := 0; s.isOutput(v) && i < s.spec.Inputs; i++ {
				pending = append(pending, invariants.Var(i))
			}
		}
	}
	return false
}
