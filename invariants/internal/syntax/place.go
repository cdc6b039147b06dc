// Package syntax turns invariant files and VNN-LIB into one kind of syntax tree,
// and writes such trees in the invariant language.
//
// Its functions, and those that give the trees a meaning, stop at the first
// fault through Place.Failf. Each entry point must defer Catch.
package syntax

import (
	"fmt"
	"strings"
	"unicode"
)

// A File is a text whose lines end in "\n".
type File struct {
	Name, Text string
	// Skipped is added to line numbers, so that the third use of a flag is its line 3.
	Skipped int
	// Generated marks text that Expr.String wrote, which may be longer and nest deeper than its source.
	Generated bool
	// IncludedAt is the statement that brought the file in, if one did.
	IncludedAt *Place
}

// A Place is a character of a File. Line and Column count from 1.
type Place struct {
	File         *File
	Line, Column int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.File.Name, p.Line, p.Column) }

type failure struct {
	at      Place
	message string
	context string
}

func (f *failure) Error() string {
	text := f.at.String() + ": " + f.message + f.at.excerpt()
	if f.context != "" {
		text += "\n  " + f.context
	}
	for at := f.at.File.IncludedAt; at != nil; at = at.File.IncludedAt {
		text += "\n  included from " + at.String()
	}
	return text
}

// InInvariantLanguage reports whether the fault is in statements that a user wrote, so that
// help on the language may serve.
func (f *failure) InInvariantLanguage() bool {
	file := f.at.File
	return !file.Generated && file.Name != "--box" && file.Name != "--fix" && !IsVNNLIB(file)
}

// Failf abandons the work in hand with an error at p.
func (p Place) Failf(format string, args ...any) {
	panic(&failure{at: p, message: fmt.Sprintf(format, args...)})
}

// Catch, when deferred, stores the error of a Failf, and adds what context has to say.
func Catch(err *error, context func() string) {
	switch r := recover().(type) {
	case nil:
	case *failure:
		r.context, *err = context(), r
	default:
		panic(r)
	}
}

// excerptReach is how many characters are shown on each side of the caret.
const excerptReach = 70

// excerpt returns p's line, and a caret under p.
func (p Place) excerpt() string {
	rest := p.File.Text
	for range p.Line - p.File.Skipped - 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	text, _, _ := strings.Cut(rest, "\n")
	line := []rune(text)
	if len(line) == 0 {
		return ""
	}
	caret := min(p.Column-1, len(line))
	from, to := max(caret-excerptReach, 0), min(caret+excerptReach, len(line))
	before, after := printable(line[from:caret]), printable(line[caret:to])
	if from > 0 {
		before = "..." + before
	}
	if to < len(line) {
		after += "..."
	}
	return "\n    " + before + after + "\n    " + strings.Repeat(" ", columns(before)) + "^"
}

func printable(runes []rune) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, string(runes))
}

// columns returns the width of text on a terminal.
func columns(text string) int {
	n := 0
	for _, r := range text {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			n += 2
		case !unicode.Is(unicode.Mn, r):
			n++
		}
	}
	return n
}

// A cursor reads a File from left to right.
type cursor struct {
	at    Place
	rest  string
	count int     // of tokens so far
	items []sexpr // of the lists that are not closed yet
	limit int     // on that
}

// maxTokens bounds the memory that a file's syntax takes. Bounds on fifty thousand inputs fit.
// VNN-LIB has no loops, and gets more: the alternatives that fill the largest file fit.
const maxTokens, maxVNNLIBTokens = 1 << 20, 1 << 22

func (c *cursor) countToken() {
	if c.count++; c.count > c.limit {
		c.at.Failf("a file may hold at most %d names, numbers and symbols", c.limit)
	}
}

func newCursor(f *File) cursor {
	c := cursor{at: Place{f, f.Skipped + 1, 1}, rest: f.Text, limit: maxTokens}
	if f.Generated {
		c.limit *= 8 // it may join several sources
	}
	return c
}

// take moves on by n bytes and returns them.
func (c *cursor) take(n int) string {
	taken := c.rest[:n]
	for _, r := range taken {
		c.at.Column++
		if r == '\n' {
			c.at.Line, c.at.Column = c.at.Line+1, 1
		}
	}
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) takeWhile(keep func(rune) bool) string {
	return c.take(len(c.rest) - len(strings.TrimLeftFunc(c.rest, keep)))
}

func (c *cursor) skipLine() { c.takeWhile(func(r rune) bool { return r != '\n' }) }

// isBlank includes the invisible characters that come with pasted or joined text.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }
