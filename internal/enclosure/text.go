package enclosure

import (
	"fmt"
	"iter"
	"math/big"
	"strings"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// A writer states formulas of a problem in the invariant language.
type writer struct {
	spec  *invariants.Spec
	text  strings.Builder
	names []string // of the problem's variables, where they have one yet
	count int      // of the names made up
}

// declared yields the inputs and the vars.
func declared(spec *invariants.Spec) iter.Seq[int] {
	return func(yield func(int) bool) {
		for v, variable := range spec.Variables {
			if (v < spec.Inputs || v >= spec.Output(spec.Outputs) && variable.Definition == nil) && !yield(v) {
				return
			}
		}
	}
}

func newWriter(spec *invariants.Spec, p *problem.Problem) *writer {
	w := &writer{spec: spec, names: make([]string, len(p.Variables))}
	for v := range declared(spec) {
		w.names[v] = spec.Variables[v].Name
	}
	for i := range spec.Outputs {
		w.names[p.Runs[0].First+i] = fmt.Sprintf("raw(y%d)", i)
	}
	return w
}

func (w *writer) freshName(stem string) string {
	for {
		w.count++
		if name := fmt.Sprint(stem, "_", w.count); !w.spec.Uses(name) {
			return name
		}
	}
}

// freshVar declares a var that the problem lacks too.
func (w *writer) freshVar(stem string) invariants.Term {
	name := w.freshName(stem)
	fmt.Fprintf(&w.text, "var %s\n", name)
	w.names = append(w.names, name)
	return invariants.Var(len(w.names) - 1)
}

// declare names a variable that the spec lacks, unless an input has lent it a name.
func (w *writer) declare(v int, variable *problem.Variable) {
	if w.names[v] != "" {
		return
	}
	switch w.names[v] = w.freshName("term"); {
	case variable.Unit == unit.Identity:
		fmt.Fprintf(&w.text, "let %s = %s\n", w.names[v], w.term(variable.Of))
	case variable.Unit == unit.ReLU:
		fmt.Fprintf(&w.text, "let %s = max(0, %s)\n", w.names[v], w.term(variable.Of))
	case variable.Integer:
		fmt.Fprintf(&w.text, "var %s int in [0, 1]\n", w.names[v])
	default:
		fmt.Fprintf(&w.text, "var %s\n", w.names[v])
	}
}

// bound gives a variable the ends that it was not declared with.
func (w *writer) bound(v int, values interval.Interval) {
	ends := shorten(values)
	if v < len(w.spec.Variables) && w.spec.Variables[v].Lower != nil {
		ends.lower = nil
	}
	if v < len(w.spec.Variables) && w.spec.Variables[v].Upper != nil {
		ends.upper = nil
	}
	for k, end := range [2]*big.Rat{ends.lower, ends.upper} {
		if end != nil {
			fmt.Fprintf(&w.text, "assume %s %s %s\n", w.names[v], [2]string{">=", "<="}[k], exact.Compact(end))
		}
	}
}

// assume writes each conjunct of f as a statement, and the parts that several share as lets.
func (w *writer) assume(f *invariants.Formula) {
	uses, texts := map[*invariants.Formula]int{}, map[*invariants.Formula]string{}
	conjuncts := formula.Conjuncts(f)
	whole := invariants.And(conjuncts...)
	whole.Walk(func(g *invariants.Formula) {
		for _, arg := range g.Args {
			uses[arg]++
		}
	})
	whole.Walk(func(g *invariants.Formula) {
		const longestRepeated = 80
		if g == whole {
			return
		}
		if texts[g] = w.condition(g, texts); uses[g] > 1 && len(texts[g]) > longestRepeated {
			name := w.freshName("case")
			fmt.Fprintf(&w.text, "let %s = %s\n", name, texts[g])
			texts[g] = name
		}
	})
	for _, g := range conjuncts {
		fmt.Fprintln(&w.text, "assume", texts[g])
	}
}

// condition takes the texts of f's arguments.
func (w *writer) condition(f *invariants.Formula, texts map[*invariants.Formula]string) string {
	args := make([]string, len(f.Args))
	for i, arg := range f.Args {
		args[i] = "(" + texts[arg] + ")"
	}
	switch {
	case f.Op == invariants.OpPositive:
		return w.comparison(f.Term, ">", "<")
	case f.Op == invariants.OpBool:
		return w.spec.Bools[f.N]
	case f.Op == invariants.OpNot && f.Args[0].Op == invariants.OpPositive:
		return w.comparison(f.Args[0].Term, "<=", ">=")
	case f.Op == invariants.OpNot:
		return "not " + args[0]
	case f.Op == invariants.OpAtMost:
		return fmt.Sprintf("atmost(%d, %s)", f.N, strings.Join(args, ", "))
	case len(args) == 0:
		return fmt.Sprint(f.Op == invariants.OpAnd)
	}
	return strings.Join(args, map[invariants.Op]string{invariants.OpAnd: " and ", invariants.OpOr: " or ", invariants.OpIff: " <-> "}[f.Op])
}

// comparison relates t to 0, with its last variable alone on the left.
func (w *writer) comparison(t invariants.Term, relation, reversed string) string {
	last := t.Summands[len(t.Summands)-1]
	rest := invariants.Term{Summands: t.Summands[:len(t.Summands)-1], Constant: t.Constant}
	if last.Coefficient.Sign() < 0 {
		relation = reversed
	} else {
		rest = problem.Negated(rest)
	}
	return w.term(invariants.Var(last.Variable).Times(new(big.Rat).Abs(last.Coefficient))) + " " + relation + " " + w.term(rest)
}

func (w *writer) term(t invariants.Term) string {
	var text strings.Builder
	add := func(c *big.Rat, name string) {
		switch {
		case text.Len() > 0:
			text.WriteString(map[bool]string{false: " + ", true: " - "}[c.Sign() < 0])
		case c.Sign() < 0:
			text.WriteString("-")
		}
		size := exact.Compact(new(big.Rat).Abs(c))
		if name != "" {
			size = strings.TrimPrefix(size+"*", "1*")
		}
		text.WriteString(size + name)
	}
	for _, s := range t.Summands {
		add(s.Coefficient, w.names[s.Variable])
	}
	if t.Constant.Sign() != 0 || text.Len() == 0 {
		add(t.Constant, "")
	}
	return text.String()
}
