package syntax

import (
	"slices"
	"strings"
)

// A Statement is one declaration, assumption or assert.
type Statement struct {
	Word  string // one of statementWords or loopWords, or Derivative
	At    Place
	Names []*Expr // what it declares: several only for action
	Size  *Expr   // of a vector
	Label string  // the name of an assert, or the path to include
	// Traits describe an input, output or var. A vector may have one for each element.
	Traits []Traits
	Expr   *Expr   // a condition, a period, or the definition of a let, an input or a state's motion
	State  bool    // it declares a var with the word state
	Over   []*Expr // the indices of a forall before a state's motion
}

// Traits are what a declaration says of one number.
type Traits struct {
	Label   string
	Integer bool
	Range   *Expr // or nil
}

// Statements reads an invariant file.
func Statements(f *File) []Statement {
	p := parser{cursor: newCursor(f)}
	var all []Statement
	for p.startStatement() {
		if s, isLoop := p.loopStatement(); isLoop {
			all = append(all, s)
			p.endStatement()
			continue
		}
		t := p.next()
		word := strings.ToLower(t.text)
		switch {
		case t.kind == symbolToken && !t.opens():
			t.at.Failf("a statement cannot start with %s; to continue one, end the line before with the operator", t)
		case t.kind == nameToken && slices.Contains(statementWords, word):
		case t.isWord("forall"), t.isWord("exists"), t.isWord("if"), t.isWord("always"), t.isWord("eventually"):
			t.at.Failf("a statement cannot start with %s; put assume or assert before it", t)
		case t.kind == nameToken && slices.Contains(reservedWords, word):
			t.at.Failf("%s is reserved, and starts no statement", t)
		default:
			t.at.Failf("a statement cannot start with %s (a comment starts with #)%s", t, Suggest(t.text, slices.Concat(statementWords, loopWords)))
		}
		all = append(all, p.statement(word, t.at))
		for (word == "output" || word == "bool") && p.accept(",") {
			all = append(all, p.statement(word, p.tokens[0].at))
		}
		p.endStatement()
	}
	p.commas.requireOneReading()
	return all
}

// Recognize reports whether the start of a text is that of an invariant file or VNN-LIB.
func Recognize(f *File) bool {
	if IsVNNLIB(f) {
		return strings.Contains(f.Text, "(declare-")
	}
	// A table's title may start with "Input" too, but rows of numbers follow it.
	statements, numbers, others := 0, 0, 0
	for line := range strings.Lines(f.Text) {
		c := cursor{rest: strings.TrimLeftFunc(line, isBlank)}
		if c.rest == "" || c.rest[0] == '#' {
			continue
		}
		word := strings.ToLower(c.takeWhile(continuesName))
		spaced := c.takeWhile(isBlank) != ""
		switch {
		case word == "assume", word == "assert", slices.Contains(statementWords, word) && spaced && (startsName(c.peek()) || word == "include"):
			statements++
		case strings.Trim(line, "0123456789.,;+-−eE\"\t \n") == "" && !strings.HasSuffix(strings.TrimSpace(line), ","):
			numbers++
		default:
			others++
		}
	}
	return statements > numbers || numbers+others == 0 && strings.Contains(f.Text, "#")
}

// Flag reads the value of --assume or --assert, or with any other word a bare expression.
func Flag(f *File, word string) Statement {
	p := flagParser(f)
	if p.tokens[0].isWord(word) {
		p.next()
	}
	s := p.statement(word, p.tokens[0].at)
	p.endFlag()
	return s
}

// Box reads LO:HI as an interval, and NAME=LO:HI as a membership of one, in a list.
func Box(f *File) []*Expr {
	return flagList(f, func(p *parser) *Expr {
		low := p.parse(Sum)
		var name *Expr
		if p.accept("=") || p.accept("==") {
			name, low = low, p.parse(Sum)
		}
		if !p.accept(":") {
			p.expected(`":", as in speed=-1:1 or -1:1,0:0.5`)
		}
		interval := &Expr{Kind: Interval, At: low.At, Text: "[]", Args: []*Expr{low, p.parse(Sum)}}
		if name == nil {
			return interval
		}
		return &Expr{Kind: In, At: name.At, Args: []*Expr{name, interval}}
	})
}

// Fix reads NAME=VALUE,... as memberships of sets of one value.
func Fix(f *File) []*Expr {
	return flagList(f, func(p *parser) *Expr {
		name := p.indexed(p.name())
		p.expect("=", "==")
		value := p.parse(Sum)
		return &Expr{Kind: In, At: name.At, Args: []*Expr{name, unary(Set, value.At, value)}}
	})
}

func flagList(f *File, item func(*parser) *Expr) []*Expr {
	p := flagParser(f)
	p.commas.separates = true
	items := []*Expr{item(p)}
	for p.accept(",") {
		items = append(items, item(p))
	}
	p.endFlag()
	return items
}

func flagParser(f *File) *parser {
	p := &parser{cursor: newCursor(f)}
	if start := p.at; !p.startStatement() {
		start.Failf("the value is empty")
	}
	return p
}

func (p *parser) endFlag() {
	p.endStatement()
	p.commas.requireOneReading()
	if p.startStatement() {
		p.expected("the end of the value")
	}
}

func (p *parser) startStatement() bool {
	p.tokens = p.statementTokens()
	p.commas.findSemicolons(p.tokens)
	p.binders = findBinders(p.tokens)
	return p.tokens != nil
}

func (p *parser) endStatement() {
	p.accept(";")
	if p.tokens[0].kind != endToken {
		p.expected("the end of the statement")
	}
}

func (p *parser) statement(word string, at Place) Statement {
	s := Statement{Word: word, At: at}
	switch word {
	case "input", "output", "var":
		p.variable(&s)
	case "bool":
		p.declared(&s)
	case "include":
		if p.tokens[0].kind != stringToken {
			p.expected(`a path in double quotes, as in include "grid.inv"`)
		}
		s.Label = p.next().text
	case "action":
		for more := true; more; more = p.accept(",") {
			s.Names = append(s.Names, p.name())
		}
	case "let":
		s.Names = []*Expr{p.name()}
		p.expect("=")
		s.Expr = p.expression()
	default:
		if word == "assert" && p.tokens[0].kind == stringToken {
			s.Label = p.next().text
			p.expect(":")
		}
		s.Expr = p.expression()
	}
	return s
}

// declared reads a name, and the size that makes it a vector.
func (p *parser) declared(s *Statement) {
	if s.Names = []*Expr{p.name()}; p.accept("[") {
		s.Size = p.nested(Sum)
		if p.tokens[0].is("..") {
			p.expected(`"]": a declaration gives the number of elements, as in v[14] for v[0] to v[13]`)
		}
		if p.tokens[0].is(",") {
			p.tokens[0].at.Failf("a vector has one size; a range follows the word in, as in: input a in [0, 1]")
		}
		p.expect("]")
	}
}

func (p *parser) variable(s *Statement) {
	p.declared(s)
	s.Traits = []Traits{p.traits(s.Word)}
	for s.Size != nil && p.tokens[0].is(",") && (p.tokens[1].is("in") || p.tokens[1].isWord("int") || p.tokens[1].kind == stringToken) {
		p.next()
		s.Traits = append(s.Traits, p.traits(s.Word))
	}
	switch t := p.tokens[0]; {
	case s.Word == "output":
	case t.is("=") && s.Word == "input":
		p.next()
		s.Expr = p.expression()
	case t.is("=") && s.Word == "state":
		t.at.Failf("a state gets its first value from init, as in: init %s == 0", s.Names[0].Text)
	case t.is("="):
		t.at.Failf("a var is free; name a term with let")
	case t.is(","):
		t.at.Failf("declare each %s on a line of its own", s.Word)
	case s.Traits[0].Range == nil && t.kind != endToken && !t.is(";"):
		p.expected(`a range such as "in [0, 1]", or the end of the statement`)
	}
}

func (p *parser) traits(word string) (traits Traits) {
	if p.tokens[0].kind == stringToken {
		traits.Label = p.next().text
	}
	if t := p.tokens[0]; word == "output" && (t.is("in") || t.isWord("int")) {
		t.at.Failf("an output has no declared range: assert it to have it proved, or assume it to narrow the domain")
	}
	if traits.Integer = p.tokens[0].isWord("int"); traits.Integer {
		p.next()
	}
	if p.accept("in") {
		traits.Range = p.intervalOrSet()
	}
	return traits
}
