package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type tokenKind int

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	symbolToken // includes and, or, not and in
)

type token struct {
	kind   tokenKind
	text   string
	at     Place
	spaced bool // something blank comes before it
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

func (t token) isWord(word string) bool {
	return t.kind == nameToken && strings.EqualFold(t.text, word)
}

// isReserved heeds letter case, since a name may differ from such a word by that alone.
func (t token) isReserved(word string) bool { return t.kind == nameToken && t.text == word }

func (t token) opens() bool { return t.is("(") || t.is("[") || t.is("{") }

func (t token) closes() bool { return t.is(")") || t.is("]") || t.is("}") }

func (t token) String() string {
	if t.kind == endToken {
		return "the end of the line"
	}
	return Quote(t.text)
}

// symbols pairs each spelling with its meaning, longer spellings first.
var symbols = [][2]string{
	{"<->", "<->"}, {"<−>", "<->"}, {"->", "->"}, {"−>", "->"}, {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="},
	{"..", ".."}, {"**", "^"}, {"&&", "and"}, {"||", "or"}, {"!", "not"}, {"∧", "and"}, {"∨", "or"}, {"¬", "not"}, {"∈", "in"},
	{"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"→", "->"}, {"↔", "<->"}, {"−", "-"}, {"–", "-"}, {"×", "*"}, {"·", "*"},
}

const (
	plainSymbols = "()[]{}<>=+-*/^,;:"
	primes       = "'’′" // which mark a derivative
)

// statementTokens returns the next statement and an endToken, or nil after the last.
func (c *cursor) statementTokens() []token {
	var tokens, open []token
	end := c.at
	for {
		spaced := c.takeWhile(func(r rune) bool { return r != '\n' && isBlank(r) }) != ""
		if strings.HasPrefix(c.rest, "#") {
			c.skipLine()
		}
		if c.rest == "" || c.rest[0] == '\n' && len(open) == 0 && isComplete(tokens) && !c.continuesChoice() {
			break
		}
		if c.rest[0] == '\n' {
			c.take(1)
			continue
		}
		var t token
		if last := len(tokens) - 1; !spaced && last >= 0 && (tokens[last].kind == nameToken || tokens[last].is("]")) && strings.ContainsRune(primes, c.peek()) {
			t = token{kind: symbolToken, text: "'", at: c.at}
			c.take(utf8.RuneLen(c.peek()))
		} else {
			t = c.token()
		}
		t.spaced = spaced || t.at.Column == 1
		tokens, end = append(tokens, t), c.at
		if t.opens() {
			open = append(open, t)
		} else if t.closes() && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		open[0].at.Failf("this %s is never closed", open[0])
	}
	if tokens == nil {
		return nil
	}
	return append(tokens, token{at: end})
}

func isComplete(tokens []token) bool {
	if len(tokens) == 0 {
		return false
	}
	last := tokens[len(tokens)-1]
	return (last.kind != symbolToken || last.closes() || last.is(";")) && !last.isReserved("then") && !last.isReserved("else")
}

// continuesChoice reports whether the next line that is not blank starts with then or else.
func (c cursor) continuesChoice() bool {
	c.rest = strings.TrimLeftFunc(c.rest, isBlank)
	word := c.takeWhile(continuesName)
	return word == "then" || word == "else"
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func startsName(r rune) bool { return r == '_' || unicode.IsLetter(r) }

func continuesName(r rune) bool { return startsName(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func (c *cursor) peek() rune {
	r, _ := utf8.DecodeRuneInString(c.rest)
	return r
}

func (c *cursor) token() token {
	c.countToken()
	at, r := c.at, c.peek()
	switch {
	case startsName(r):
		return c.word()
	case isDigit(r) || r == '.' && len(c.rest) > 1 && isDigit(rune(c.rest[1])):
		return c.number()
	case strings.ContainsRune(`"“”„`, r):
		return c.quoted()
	case r == '∞':
		c.take(len("∞"))
		return token{kind: nameToken, text: "inf", at: at}
	case strings.HasPrefix(c.rest, "=>"), strings.HasPrefix(c.rest, "<=>"), strings.HasPrefix(c.rest, "=<"):
		at.Failf("unknown operator: write <= or >= to compare, -> for implies and <-> for if and only if")
	case strings.HasPrefix(c.rest, "//"):
		at.Failf("a comment starts with #")
	}
	for _, s := range symbols {
		if strings.HasPrefix(c.rest, s[0]) {
			c.take(len(s[0]))
			return token{kind: symbolToken, text: s[1], at: at}
		}
	}
	if !strings.ContainsRune(plainSymbols, r) {
		at.Failf("unexpected character %q%s", r, characterCure(r))
	}
	return token{kind: symbolToken, text: c.take(1), at: at}
}

func characterCure(r rune) string {
	switch r {
	case 0, utf8.RuneError:
		return ": save the file as UTF-8 text"
	case '&', '|':
		return `: write "and" or "or"`
	case '\'':
		return ": labels and the names of asserts take double quotes"
	case '`':
		return ": remove the Markdown code fence"
	}
	return ""
}

func (c *cursor) word() token {
	t := token{kind: nameToken, at: c.at}
	t.text = norm.NFC.String(c.takeWhile(continuesName))
	switch lower := strings.ToLower(t.text); lower {
	case "and", "or", "not", "in":
		t.kind, t.text = symbolToken, lower
	default:
		if r := c.peek(); r == '.' && !strings.HasPrefix(c.rest, "..") {
			c.at.Failf("%q straight after a name is reserved for later use; names hold letters, digits and _", r)
		}
	}
	return t
}

func (c *cursor) number() token {
	t := token{kind: numberToken, at: c.at}
	digits := c.rest[:len(c.rest)-len(strings.TrimLeft(c.rest, "0123456789."))]
	digits, _, _ = strings.Cut(digits, "..")
	t.text = c.take(len(digits))
	if r := c.peek(); r == 'e' || r == 'E' {
		for _, sign := range []string{"", "+", "-", "−"} {
			if digits, ok := strings.CutPrefix(c.rest[1:], sign); ok && digits != "" && isDigit(rune(digits[0])) {
				c.take(1 + len(sign))
				t.text += "e" + strings.Replace(sign, "−", "-", 1) + c.takeWhile(isDigit)
				break
			}
		}
	}
	if startsName(c.peek()) {
		c.at.Failf("a name straight after a number: write a product with *, as in 2 * x")
	}
	return t
}

func (c *cursor) quoted() token {
	t := token{kind: stringToken, at: c.at}
	closers := `"`
	if c.take(utf8.RuneLen(c.peek())) != `"` {
		closers = `"“”`
	}
	var text strings.Builder
	for !strings.ContainsRune(closers, c.peek()) {
		if strings.HasPrefix(c.rest, `\"`) || strings.HasPrefix(c.rest, `\\`) {
			c.take(1)
		}
		r := c.peek()
		switch {
		case c.rest == "" || r == '\n':
			t.at.Failf("this quotation mark is never closed")
		case r == utf8.RuneError || unicode.IsControl(r) && r != '\t':
			c.at.Failf("unexpected character %q%s", r, characterCure(r))
		}
		text.WriteString(c.take(utf8.RuneLen(r)))
	}
	c.take(utf8.RuneLen(c.peek()))
	t.text = text.String()
	return t
}

// QuoteLabel writes a label as the lexer reads it.
func QuoteLabel(label string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(label) + `"`
}
