package invariants

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"eqtree/invariants/internal/syntax"
)

// A Derivation tells how a variable that no one declared gets its value. It serves
// eqtree's own engines, and may change.
type Derivation struct {
	// Op is one of:
	//
	//	"if"      Args[0] if the condition If holds, and else Args[1]
	//	"copy"    any value of a var's range, for a moved point
	//	"output"  the Run's raw output N, or from Spec.Outputs on, one after the final step
	//	"*"       the product of Args
	//	"^"       Args[0] to the power N
	//	"pi"
	//
	// or the name of a function of Args[0], such as "sin".
	Op   string
	Args []Term
	If   *Formula
	N    int
	Run  *Run
	// The expression that first needed it.
	Position Position
	Text     fmt.Stringer
}

// A Run is a network at a point. Equal runs are one pointer.
type Run struct {
	Other bool // the network is that of other(...)
	// Inputs lists those that are moved, in ascending order. Values has a term for each.
	Inputs []int
	Values []Term
}

// IsLinear reports whether the variable's Definition says all there is to say of it.
// That of any other always holds, and only mentions what the variable depends on.
func (d *Derivation) IsLinear() bool { return d == nil || d.Op == "if" || d.Op == "copy" }

// termKey is the same for two terms just if they are equal.
func termKey(t Term) string {
	var key strings.Builder
	key.WriteString(t.Constant.RatString())
	for _, m := range t.Summands {
		key.WriteString(" " + strconv.Itoa(m.Variable) + ":" + m.Coefficient.RatString())
	}
	return key.String()
}

// A derivationKey is the same for equal derivations.
type derivationKey struct {
	op, args string
	n        int
	run      *Run
}

// derived returns the variable for a nonlinear term, or an output of another run.
func (s *scope) derived(d Derivation, e *syntax.Expr) Term {
	key := derivationKey{op: d.Op, n: d.N, run: d.Run}
	d.Args = slices.Clone(d.Args)
	for i, t := range d.Args {
		d.Args[i] = s.withAuxiliaries(t, e.At)
		key.args += termKey(d.Args[i]) + ";"
	}
	if v, known := s.derivations[key]; known {
		return Var(v)
	}
	mentioned := d.Args
	if d.Run != nil {
		mentioned = d.Run.Values
	}
	s.spend(16+len(mentioned), e.At)
	anything := []*Formula{And()}
	for _, t := range mentioned {
		anything = append(anything, s.atom(t))
	}
	d.Position, d.Text = position(e.At), e
	s.derivations[key] = s.hide(Variable{Name: d.Op, Derivation: &d, Definition: Or(anything...)}, e.At)
	if d.Run != nil {
		s.spec.Variables[s.derivations[key]].Name = s.nameOf(d.Run, d.N)
	}
	return Var(s.derivations[key])
}

// hide adds a variable that no source can name.
func (s *scope) hide(variable Variable, at syntax.Place) int {
	if s.declaring {
		at.Failf("the size of a vector must be a plain constant")
	}
	v := len(s.spec.Variables)
	variable.Name = "(" + variable.Name + " " + strconv.Itoa(v-len(s.numbers)+1) + ")"
	s.spec.Variables = append(s.spec.Variables, variable)
	return v
}

// A support is what a formula depends on.
type support struct {
	definitions []*Formula // of the hidden variables
	declared    []int      // the other variables, some several times
	bools       []int
	nonlinear   bool
	runs        *Derivation // an output of another run, if there is one
}

func (s *scope) supportOf(f *Formula, at syntax.Place) (found support) {
	needed := map[int]bool{}
	visit := func(g *Formula) {
		if s.spend(1+len(g.Args)+len(g.Term.Summands), at); g.Op == OpBool {
			found.bools = append(found.bools, g.N)
		}
		for _, m := range g.Term.Summands {
			switch variable := &s.spec.Variables[m.Variable]; {
			case m.Variable < len(s.numbers):
				found.declared = append(found.declared, m.Variable)
			case !needed[m.Variable]:
				needed[m.Variable], found.definitions = true, append(found.definitions, variable.Definition)
				if d := variable.Derivation; !d.IsLinear() {
					if found.nonlinear = true; d.Run != nil {
						found.runs = d
					}
				}
			}
		}
	}
	f.Walk(visit)
	for i := 0; i < len(found.definitions); i++ {
		found.definitions[i].Walk(visit)
	}
	return found
}

// hiddenSupport is supportOf for a caller that asks only about hidden variables.
func (s *scope) hiddenSupport(f *Formula, at syntax.Place) support {
	if len(s.spec.Variables) == len(s.numbers) {
		return support{}
	}
	return s.supportOf(f, at)
}

// termSupport is supportOf for a term, which may have kinks.
func (s *scope) termSupport(t Term, at syntax.Place) support {
	return s.supportOf(&Formula{Op: OpPositive, Term: s.withAuxiliaries(t, at)}, at)
}

func (s *scope) isOutput(v int) bool { return s.spec.Inputs <= v && v < s.spec.Output(s.spec.Outputs) }

func (s *scope) dependsOnOutputs(x operand) bool {
	found := support{}
	switch x.sort {
	case numberSort:
		found = s.termSupport(x.term, x.expr.At)
	case conditionSort:
		found = s.supportOf(x.formula, x.expr.At)
	}
	return x.sort == actionSort || found.runs != nil || slices.ContainsFunc(found.declared, s.isOutput)
}
