package export

import (
	"fmt"
	"strings"

	"eqtree/invariants"
)

// domain writes the assumptions as a function of the inputs, the free numbers and
// the free Booleans.
func (w *smtWriter) domain(domain *invariants.Formula, readsOutputs bool) {
	w.printf("\n; A point is in the domain if this holds for some values of the var. and bool. arguments.\n")
	w.printf("(define-fun domain (%s) Bool", strings.TrimSpace(smtParameters(w.numbers, "Real")+" "+smtParameters(w.bools, "Bool")))
	lets := 0
	let := func(symbol, value string) {
		w.printf("\n (let ((%s %s))", symbol, value)
		lets++
	}
	for i := 0; readsOutputs && i < w.spec.Outputs; i++ {
		let(w.variables[w.spec.Raw(i)], fmt.Sprintf("(network %d %s)", i, strings.Join(w.inputs(), " ")))
	}
	var parts []string
	texts, uses := map[*invariants.Formula]string{}, map[*invariants.Formula]int{}
	for i, v := range w.spec.Variables {
		if v.Integer {
			parts = append(parts, "(is_int "+w.variables[i]+")")
		}
		for k, arg := range v.Maximum {
			value := smtTerm(arg, w.variables)
			if k > 0 {
				value = fmt.Sprintf("(let ((z %s)) (ite (> z %s) z %[2]s))", value, w.variables[i])
			}
			let(w.variables[i], value)
			texts[v.Definition] = "true"
		}
	}
	domain.Walk(func(f *invariants.Formula) {
		for _, arg := range f.Args {
			uses[arg]++
		}
	})
	domain.Walk(func(f *invariants.Formula) {
		if texts[f] != "" || f == domain || w.ctx.Err() != nil {
			return
		}
		// Writing a shared part out each time could take exponential space.
		if texts[f] = w.formula(f, texts); uses[f] > 1 && f.Op != invariants.OpBool {
			symbol := fmt.Sprint("shared", lets)
			let(symbol, texts[f])
			texts[f] = symbol
		}
	})
	for _, f := range domain.Args {
		parts = append(parts, texts[f])
	}
	for i := range parts {
		parts[i] = "\n  " + parts[i]
	}
	w.printf("\n %s%s)\n", strings.ReplaceAll(smtApply("and", "true", parts), " \n", "\n"), strings.Repeat(")", lets))
}

// formula writes f, given the texts of its arguments.
func (w *smtWriter) formula(f *invariants.Formula, texts map[*invariants.Formula]string) string {
	args := make([]string, len(f.Args))
	for i, arg := range f.Args {
		args[i] = texts[arg]
	}
	switch f.Op {
	case invariants.OpPositive:
		return "(> " + smtTerm(f.Term, w.variables) + " 0.0)"
	case invariants.OpBool:
		return w.bools[f.N]
	case invariants.OpNot:
		return "(not " + args[0] + ")"
	case invariants.OpAnd:
		return smtApply("and", "true", args)
	case invariants.OpOr:
		return smtApply("or", "false", args)
	case invariants.OpIff:
		return smtApply("=", "true", args)
	}
	if f.N < 0 {
		return "false"
	}
	for i, arg := range args {
		args[i] = "(ite " + arg + " 1 0)"
	}
	return fmt.Sprintf("(<= %s %d)", smtApply("+", "0", args), f.N)
}
