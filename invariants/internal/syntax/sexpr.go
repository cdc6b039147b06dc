package syntax

import (
	"slices"
	"strings"
)

// An sexpr is a word, or a list in round or square brackets.
type sexpr struct {
	at    Place
	word  string // "(" or "[" for a list
	items []sexpr
}

// head returns the word that a list in round brackets starts with, if any.
func (s sexpr) head() string {
	if s.word != "(" || len(s.items) == 0 {
		return ""
	}
	return s.items[0].word
}

// IsVNNLIB reports whether a text starts with an S-expression or its comment.
func IsVNNLIB(f *File) bool {
	text := strings.TrimLeftFunc(f.Text, isBlank)
	return strings.HasPrefix(text, "(") || strings.HasPrefix(text, ";")
}

// more skips blanks and comments, and reports whether anything follows.
func (c *cursor) more() bool {
	for c.takeWhile(isBlank); strings.HasPrefix(c.rest, ";"); c.takeWhile(isBlank) {
		c.skipLine()
	}
	return c.rest != ""
}

// sexpr reads the next S-expression, once more has found one.
func (c *cursor) sexpr(depth int) sexpr {
	c.countToken()
	s := sexpr{at: c.at}
	switch r := c.peek(); r {
	case '(', '[':
		if depth > MaxDepth {
			c.at.Failf("this is nested more than %d deep; and, or and + take any number of arguments", MaxDepth)
		}
		s.word = c.take(1)
		closer := ")]"[strings.IndexRune("([", r)]
		first := len(c.items)
		for c.more() && c.rest[0] != closer {
			item := c.sexpr(depth + 1)
			c.items = append(c.items, item)
		}
		s.items, c.items = slices.Clone(c.items[first:]), c.items[:first]
		if c.rest == "" {
			s.at.Failf("this %q is never closed; is the file complete?", s.word)
		}
		c.take(1)
	case ')', ']':
		c.at.Failf("this %q closes nothing", string(r))
	case ',':
		s.word = c.take(1)
	default:
		s.word = c.takeWhile(func(r rune) bool {
			return ';' < r && r < '[' || ',' < r && r < ';' || !isBlank(r) && !strings.ContainsRune("()[],;", r)
		})
	}
	return s
}
