package export

import (
	"fmt"
	"go/token"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"eqtree/internal/display"
	"eqtree/internal/notation"
)

// A language is a target of writeCode.
type language struct {
	template string
	// literalTables says that large tables are initialisers. Otherwise they are
	// text that is parsed on loading, which compiles many times faster.
	literalTables bool
	identifier    func(words []string) string
	quote         func(string) string
	refuses       func(name string) bool
}

// The languages.
var (
	languageC = language{"c.tmpl", true, upperSnake, quoteC, func(string) bool { return false }}
	// A package main would lack its function, and none may be called init.
	languageGo     = language{"go.tmpl", false, camel, strconv.QuoteToASCII, func(name string) bool { return token.IsKeyword(name) || name == "main" || name == "init" }}
	languagePython = language{"python.tmpl", false, upperSnake, quotePython, func(string) bool { return false }}
)

func (l language) checkName(name string) error {
	if ok, _ := regexp.MatchString(`^[A-Za-z][A-Za-z0-9_]*$`, name); !ok || l.refuses(name) {
		return fmt.Errorf("%q cannot name the code; use an ASCII letter followed by letters, digits or _, and no reserved word", name)
	}
	return nil
}

func upperSnake(words []string) string { return strings.ToUpper(strings.Join(words, "_")) }

func camel(words []string) string {
	var b strings.Builder
	for _, word := range words {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()
}

// A group is the inputs, the outputs or the actions.
type group struct {
	Kind        string
	Names       []string
	Identifiers []string // of the constants that hold their indices
}

// group gives each name an identifier that starts with kind, and so is no keyword.
// It keeps the name's ASCII letters and digits, and adds the index where that
// leaves nothing or an identifier already taken. The elements of a vector end in
// their own indices, and all have "at" before those if one would clash without.
func (l language) group(kind string, names []string) group {
	g := group{Kind: kind, Names: names, Identifiers: make([]string, len(names))}
	taken := map[string]bool{l.identifier([]string{kind}): true, l.identifier([]string{kind, "names"}): true}
	spell := func(text string) string {
		return l.identifier(strings.FieldsFunc(kind+" "+text, func(r rune) bool {
			return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}))
	}
	var elements []int
	for i, name := range names {
		if vector, _, ok := notation.Element(name); ok && spell(vector) != spell("") {
			elements = append(elements, i)
			continue
		} else if ok {
			name = ""
		}
		for taken[spell(name)] {
			name += " " + strconv.Itoa(i)
		}
		g.Identifiers[i], taken[spell(name)] = spell(name), true
	}
	for len(elements) > 0 {
		vector, _, _ := notation.Element(names[elements[0]])
		size := 1
		for size < len(elements) && strings.HasPrefix(names[elements[size]], vector+"[") {
			size++
		}
		for k := 0; k < size; k++ {
			if taken[spell(vector+" "+strconv.Itoa(k))] {
				vector, k = vector+" at", -1
			}
		}
		for k, i := range elements[:size] {
			g.Identifiers[i] = spell(vector + " " + strconv.Itoa(k))
			taken[g.Identifiers[i]] = true
		}
		elements = elements[size:]
	}
	return g
}

// quotePython relies on Python reading all of Go's escapes, once bytes that are
// not UTF-8 are gone.
func quotePython(text string) string {
	return strconv.QuoteToASCII(strings.ToValidUTF8(text, "\ufffd"))
}

// quoteC uses octal escapes, which unlike hexadecimal ones end after three digits.
func quoteC(text string) string {
	const longestLiteral = 4095 // that C99 promises
	var b strings.Builder
	for _, c := range []byte(text) {
		switch {
		case len(text) > longestLiteral:
			fmt.Fprintf(&b, `'\%03o', `, c)
		case c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?':
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	if len(text) > longestLiteral {
		return "(const char[]){" + b.String() + "0}"
	}
	return `"` + b.String() + `"`
}

// commentC makes a line safe inside /* */: it neither ends nor opens a comment, and
// holds no trigraph. A final backslash would only join it to the next line's " *".
func commentC(line string) string {
	line = display.Clean(line)
	for _, pair := range [...]string{"*/", "/*", "??", "??"} { // twice, for runs of ?
		line = strings.ReplaceAll(line, pair, pair[:1]+" "+pair[1:])
	}
	return line
}
