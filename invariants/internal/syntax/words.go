package syntax

import (
	"slices"
	"strings"

	"eqtree/internal/display"
)

// statementWords start a statement.
var statementWords = []string{"input", "output", "action", "bool", "var", "let", "assume", "assert", "include"}

// loopWords start a statement of a closed loop. State and stop are names anywhere else.
var loopWords = []string{"state", "step", "init", "next", "stop"}

// keywords are never names, in any letter case. Input, output and action are not
// among them, since people call their inputs and outputs so.
var keywords = []string{"bool", "var", "let", "assume", "assert", "int", "true", "false", "inf"}

// reservedWords are no names in lower case.
var reservedWords = []string{
	"next", "init", "step", "always", "eventually", "forall", "sum", "if", "then", "else", "network", "include",
}

// Curves are the functions of one number that are not piecewise linear.
var Curves = []string{"sin", "cos", "tan", "exp", "log", "sqrt", "tanh", "sigmoid"}

var functions = append([]string{"abs", "min", "max", "sum", "clip", "len", "raw", "at", "other", "exactly", "atmost", "atleast"}, Curves...)

// IsFreeName reports whether text is a name that means nothing else in the language.
func IsFreeName(text string) bool {
	for i, r := range text {
		if !continuesName(r) || i == 0 && !startsName(r) {
			return false
		}
	}
	operators := []string{"and", "or", "not", "in"}
	return text != "" && !slices.Contains(slices.Concat(statementWords, keywords, reservedWords, operators), strings.ToLower(text))
}

// Quote returns the user's text as it goes into a message.
func Quote(text string) string { return display.Quote(text) }

// Suggest returns a hint that names the known word nearest to word, if any is
// near, and otherwise lists the first few.
func Suggest(word string, known []string) string {
	const mostListed = 8
	typed := []rune(strings.ToLower(word))
	best, least := "", len(typed)/2+1
	for _, k := range known {
		candidate := []rune(strings.ToLower(k))
		if max(len(typed), len(candidate)) > display.LongestQuote {
			continue
		}
		d := display.Distance(typed, candidate)
		if len(typed) > 2 && strings.HasPrefix(string(candidate), string(typed)) {
			d = min(d, 1)
		}
		if d < least {
			best, least = k, d
		}
	}
	switch {
	case best != "":
		return "; did you mean " + Quote(best) + "?"
	case len(known) > mostListed:
		known = append(slices.Clone(known[:mostListed]), "...")
	case len(known) == 0:
		return ""
	}
	return "; known: " + strings.Join(known, ", ")
}
