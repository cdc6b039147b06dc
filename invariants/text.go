package invariants

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"eqtree/internal/display"
	"eqtree/invariants/internal/syntax"
)

// A spelling writes a range: exactly, or for a person.
type spelling func(span) string

func readably(r span) string { return r.readable().String() }

// Readable returns Text for a person, with float32 bounds rounded inward: -1.2 for
// -1.2000000476837158. Summary has them so too.
func (s *Spec) Readable() string {
	if s.scope == nil {
		return s.Text
	}
	return s.scope.text(readably)
}

func (s *scope) text(spell spelling) string {
	lines := slices.Concat(s.declarations(0, s.spec.Inputs, spell), s.declarations(s.spec.Raw(0), s.spec.Outputs, spell))
	if s.actions != nil {
		lines = append(lines, "action "+strings.Join(s.spec.Actions, ", "))
	}
	var bools, others []string
	for _, sym := range s.declared {
		switch {
		case sym.whole() == nil:
		case sym.word == "bool":
			bools = append(bools, sym.whole().declaredName())
		case sym.word == "var":
			others = append(others, s.declaration(sym.whole(), spell))
		default:
			others = append(others, "let "+sym.name+" = "+sym.definition.String())
		}
	}
	if bools != nil {
		lines = append(lines, "bool "+strings.Join(bools, ", "))
	}
	lines = append(lines, others...)
	for _, condition := range distinct(s.conditions) {
		lines = append(lines, "assume "+condition)
	}
	return strings.Join(append(lines, ""), "\n")
}

// Declarations returns those of the inputs and outputs, with their names. Given rangeOf, it adds a
// range to each input, and the actions.
func (s *Spec) Declarations(rangeOf func(input int) string) string {
	var text strings.Builder
	for v := 0; s.scope != nil && v < s.Output(0); v++ {
		sym := s.scope.numbers[v].symbol.whole()
		if sym == nil {
			continue
		}
		var ranges []string
		for k := 0; v < s.Inputs && rangeOf != nil && k < len(sym.scalars()); k++ {
			ranges = append(ranges, map[bool]string{true: " int"}[s.Variables[v+k].Integer && !s.scope.numbers[v+k].drifts]+" in "+rangeOf(v+k))
		}
		fmt.Fprintf(&text, "%s %s%s\n", sym.word, sym.declaredName(), strings.Join(ranges, ","))
	}
	if rangeOf != nil && s.scope != nil && s.scope.actions != nil {
		fmt.Fprintln(&text, "action", strings.Join(s.Actions, ", "))
	}
	return text.String()
}

// Naming returns the statements that give the inputs, outputs and actions their names and
// labels. They say nothing of the domain.
func (s *Spec) Naming() string {
	var text strings.Builder
	for v := 0; s.scope != nil && v < s.Output(0); v++ {
		sym := s.scope.numbers[v].symbol.whole()
		if sym == nil {
			continue
		}
		variables, labels := s.Variables[v:v+len(sym.scalars())], ""
		if slices.ContainsFunc(variables, func(v Variable) bool { return v.Label != "" }) {
			for _, variable := range variables {
				labels += ", " + syntax.QuoteLabel(variable.Label)
			}
		}
		fmt.Fprintf(&text, "%s %s%s\n", sym.word, sym.declaredName(), strings.TrimPrefix(labels, ","))
	}
	if s.scope != nil && s.scope.actions != nil {
		fmt.Fprintln(&text, "action", strings.Join(s.Actions, ", "))
	}
	return text.String()
}

// HasPartialBox reports whether Options.Box bounds only some of the inputs.
func (s *Spec) HasPartialBox() bool {
	return s.scope != nil && s.scope.input.box != nil && s.scope.boxed < s.Inputs
}

// whole returns what one statement declares: the vector for its first element, nil for
// the others, and else sym.
func (sym *symbol) whole() *symbol {
	if sym.vector != nil && sym.vector.elements[0] != sym {
		return nil
	}
	return cmp.Or(sym.vector, sym)
}

func (sym *symbol) declaredName() string {
	if sym.elements == nil {
		return sym.name
	}
	return fmt.Sprintf("%s[%d]", sym.name, len(sym.elements))
}

func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// declarations returns the lines for n inputs or outputs, or none if they would say nothing.
func (s *scope) declarations(first, n int, spell spelling) []string {
	var lines []string
	needed := false
	for v := first; v < first+n; v++ {
		variable, sym := s.spec.Variables[v], s.numbers[v].symbol
		if sym.whole() != nil {
			lines = append(lines, s.declaration(sym.whole(), spell))
		}
		needed = needed || !isPositional(variable.Name) || variable.Label != "" || !s.numbers[v].span.isEverything() || sym.definition != nil
	}
	if !needed {
		return nil
	}
	return lines
}

func (s *scope) declaration(sym *symbol, spell spelling) string {
	var traits []string
	for _, element := range sym.scalars() {
		text := s.rangeSuffix(element.index, spell)
		if label := s.spec.Variables[element.index].Label; label != "" {
			text = " " + syntax.QuoteLabel(label) + text
		}
		traits = append(traits, text)
	}
	if len(slices.Compact(slices.Clone(traits))) == 1 && !strings.HasPrefix(traits[0], ` "`) {
		traits = traits[:1]
	}
	for k := 0; k < len(traits) && len(traits) > 1; k++ {
		traits[k] = cmp.Or(traits[k], map[bool]string{true: ` ""`, false: " in (-inf, inf)"}[sym.word == "output"])
	}
	line := sym.word + " " + sym.declaredName() + strings.Join(traits, ",")
	if sym.definition != nil {
		line += " = " + sym.definition.String()
	}
	return line
}

func (s *scope) rangeSuffix(v int, spell spelling) string {
	switch r := s.numbers[v].span; {
	case r.isEverything():
		return ""
	case s.spec.Variables[v].Integer:
		return " int in " + spell(r)
	default:
		return " in " + spell(r)
	}
}

// summaryWidth is the most characters that Spec.Summary spends on ranges, and
// again on conditions, before it counts them instead.
const summaryWidth = 110

// summary returns Spec.Summary.
func (s *scope) summary() string {
	var ranges []string
	var unbounded, bounded int
	for v, n := range s.numbers {
		if n.symbol == nil || s.isOutput(v) {
			continue
		}
		switch owner := cmp.Or(n.symbol.vector, n.symbol); {
		case v < s.spec.Inputs && (owner.definition != nil || !n.span.isEverything()):
			bounded++
		case v < s.spec.Inputs:
			unbounded++
		}
		if sym := n.symbol.whole(); sym != nil {
			ranges = append(ranges, s.summarizeRanges(sym)...)
		}
	}
	conditions := distinct(s.conditions)
	if bounded == 0 && len(conditions) == 0 {
		return "all inputs, unbounded"
	}
	counted := fmt.Sprintf("ranges for %d of %s", bounded, display.Size(s.spec.Inputs, "input"))
	if unbounded == 0 {
		counted = "ranges for all " + display.Size(bounded, "input")
	}
	if len(conditions) == 0 {
		return listOr(ranges, ", ", counted)
	}
	assuming := listOr(conditions, "; ", display.Size(len(conditions), "condition"))
	if bounded == 0 && !slices.ContainsFunc(ranges, func(r string) bool { return !strings.HasSuffix(r, " unbounded") }) {
		return "all inputs that satisfy " + assuming
	}
	return listOr(ranges, ", ", counted) + ", assuming " + assuming
}

// summarizeRanges has one entry for each run of elements with the same range.
func (s *scope) summarizeRanges(sym *symbol) (ranges []string) {
	if sym.definition != nil {
		ranges = append(ranges, sym.name+" = "+sym.definition.String())
	}
	elements := sym.scalars()
	for first, end := 0, 0; first < len(elements); first = end {
		name, suffix := elements[first].name, s.rangeSuffix(elements[first].index, readably)
		for end = first + 1; end < len(elements) && s.rangeSuffix(elements[end].index, readably) == suffix; end++ {
			name = fmt.Sprintf("%s[%d..%d]", sym.name, first, end)
		}
		if suffix != "" || sym.word == "input" && sym.definition == nil {
			ranges = append(ranges, name+cmp.Or(suffix, " unbounded"))
		}
	}
	return ranges
}

// listOr joins the items if they are short, and else returns instead.
func listOr(items []string, separator, instead string) string {
	if list := strings.Join(items, separator); utf8.RuneCountInString(list) <= summaryWidth {
		return list
	}
	return instead
}
