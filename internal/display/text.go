// Package display writes numbers, counts and users' text for a person to read.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean makes a user's text safe for one line of a terminal or a comment. Control
// characters, line breaks, direction marks and broken UTF-8 become escapes.
func Clean(text string) string { return escape(text, "") }

// CleanLines is Clean for text that may keep its line feeds and tabs.
func CleanLines(text string) string { return escape(text, "\n\t") }

// LongestQuote is the most characters of the user's text that a message repeats.
const LongestQuote = 60

// Quote returns the user's text as it goes into a message.
func Quote(text string) string {
	if runes := []rune(text); len(runes) > LongestQuote {
		text = string(runes[:LongestQuote]) + "..."
	}
	return strconv.Quote(text)
}

func escape(text, kept string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case r >= ' ' && r <= '~' || strings.ContainsRune(kept, r) || !unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control):
			b.WriteString(text[:size])
		default:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		text = text[size:]
	}
	return b.String()
}

// Count writes a tally with its noun: "1 leaf", "451,805 leaves".
func Count[N int | int64](n N, one, many string) string {
	return Grouped(strconv.FormatInt(int64(n), 10)) + " " + noun(n, one, many)
}

// Size is Count for a dimension, which is written as in a shape: "1024 inputs".
func Size(n int, one string) string { return strconv.Itoa(n) + " " + noun(n, one, one+"s") }

func noun[N int | int64](n N, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Grouped puts commas between the thousands of a string of digits.
func Grouped(digits string) string {
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Abridge joins a list, and leaves out the middle of a long one.
func Abridge(items []string) string {
	const most = 32
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s, ..., %s (%d in all)", strings.Join(items[:3], ", "), items[len(items)-1], len(items))
}

// Nearest returns the candidate that typed is most likely a slip for, or "".
// It serves commands and flags. The parser's hints share Distance, and allow more slips.
func Nearest(typed string, candidates []string) (nearest string) {
	typed = strings.ToLower(typed)
	least := min(len(typed)/3+1, len(typed)-1) + 1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		d := Distance([]rune(typed), []rune(lower))
		if d > 1 && min(len(typed), len(lower)) >= 3 && (strings.HasPrefix(lower, typed) || strings.HasPrefix(typed, lower)) {
			d = 1
		}
		if d < least {
			nearest, least = candidate, d
		}
	}
	return nearest
}

// Distance counts insertions, deletions, changes and swaps of neighbours.
func Distance(a, b []rune) int {
	var older, previous []int
	for i := 0; i <= len(a); i++ {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = previous[j-1]
			default:
				row[j] = 1 + min(previous[j-1], previous[j], row[j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					row[j] = min(row[j], 1+older[j-2])
				}
			}
		}
		older, previous = previous, row
	}
	return previous[len(b)]
}
