package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// statementWords start a statement.
var statementWords = []string{"input", "output", "action", "bool", "var", "let", "assume", "assert"}

// keywords are never names, in any letter case. Input, output and action are not
// among them, since people call their inputs and outputs so.
var keywords = []string{"bool", "var", "let", "assume", "assert", "int", "true", "false", "inf"}

var reservedWords = []string{
	"next", "init", "step", "always", "eventually", "forall", "sum", "if", "then", "else", "network", "include",
}

var functions = []string{"abs", "min", "max", "raw", "exactly", "atmost", "atleast"}

// longestQuote is the most characters of the user's text that a message repeats.
const longestQuote = 60

// Quote returns the user's text as it goes into a message.
func Quote(text string) string {
	if runes := []rune(text); len(runes) > longestQuote {
		text = string(runes[:longestQuote]) + "..."
	}
	return strconv.Quote(text)
}

// Suggest returns a hint that names the known word nearest to word, if any is
// near, and otherwise lists the first few.
func Suggest(word string, known []string) string {
	const mostListed = 8
	typed := []rune(strings.ToLower(word))
	best, least := "", len(typed)/2+1
	for _, k := range known {
		candidate := []rune(strings.ToLower(k))
		if max(len(typed), len(candidate)) > longestQuote {
			continue
		}
		d := distance(typed, candidate)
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

// distance is the Levenshtein distance.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
