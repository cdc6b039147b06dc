package invariants

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"eqtree/internal/display"
	"eqtree/invariants/internal/syntax"
)

// text returns Spec.Text.
func (s *scope) text() string {
	lines := slices.Concat(s.declarations(0, s.spec.Inputs), s.declarations(s.spec.Raw(0), s.spec.Outputs))
	if s.actions != nil {
		lines = append(lines, "action "+strings.Join(s.spec.Actions, ", "))
	}
	if len(s.spec.Bools) > 0 {
		lines = append(lines, "bool "+strings.Join(s.spec.Bools, ", "))
	}
	for _, sym := range s.declared {
		switch sym.word {
		case "var":
			lines = append(lines, s.declaration(sym.index))
		case "let":
			lines = append(lines, "let "+sym.name+" = "+sym.definition.String())
		}
	}
	for _, condition := range distinct(s.conditions) {
		lines = append(lines, "assume "+condition)
	}
	return strings.Join(append(lines, ""), "\n")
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
func (s *scope) declarations(first, n int) []string {
	var lines []string
	needed := false
	for v := first; v < first+n; v++ {
		lines = append(lines, s.declaration(v))
		variable := s.spec.Variables[v]
		needed = needed || !isPositional(variable.Name) || variable.Label != "" || !s.numbers[v].span.isEverything()
	}
	if !needed {
		return nil
	}
	return lines
}

func (s *scope) declaration(v int) string {
	variable := s.spec.Variables[v]
	line := s.numbers[v].symbol.word + " " + variable.Name
	if variable.Label != "" {
		line += " " + syntax.QuoteLabel(variable.Label)
	}
	return line + s.rangeSuffix(v)
}

func (s *scope) rangeSuffix(v int) string {
	switch r := s.numbers[v].span; {
	case r.isEverything():
		return ""
	case s.spec.Variables[v].Integer:
		return " int in " + r.String()
	default:
		return " in " + r.String()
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
		switch {
		case !n.span.isEverything():
			ranges = append(ranges, n.symbol.name+s.rangeSuffix(v))
			if v < s.spec.Inputs {
				bounded++
			}
		case v < s.spec.Inputs:
			ranges, unbounded = append(ranges, n.symbol.name+" unbounded"), unbounded+1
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
	if bounded == 0 && len(ranges) == unbounded {
		return "all inputs that satisfy " + assuming
	}
	return listOr(ranges, ", ", counted) + ", assuming " + assuming
}

// listOr joins the items if they are short, and else returns instead.
func listOr(items []string, separator, instead string) string {
	if list := strings.Join(items, separator); utf8.RuneCountInString(list) <= summaryWidth {
		return list
	}
	return instead
}
