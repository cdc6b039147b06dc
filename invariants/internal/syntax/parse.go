package syntax

import (
	"slices"
	"strings"
)

// MaxDepth bounds the nesting of brackets and prefix operators, and so the stack.
const MaxDepth = 10_000

// A parser reads the statements of one File, by recursive descent.
type parser struct {
	cursor
	tokens  []token // what is left of the statement; the endToken stays
	depth   int
	commas  commas
	binders map[Place]bool // the opening brackets of lists that end in an Each
}

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(symbol string) bool {
	found := p.tokens[0].is(symbol)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(symbols ...string) token {
	if !slices.ContainsFunc(symbols, p.tokens[0].is) {
		p.expected(`"` + strings.Join(symbols, `" or "`) + `"`)
	}
	return p.next()
}

func (p *parser) expected(what string) {
	if p.tokens[0].is("'") {
		p.tokens[0].at.Failf("a prime is reserved for the left side of a derivative, as in: angle' = rate")
	}
	p.tokens[0].at.Failf("expected %s, found %s", what, p.tokens[0])
}

func (p *parser) expression() *Expr { return p.parse(Iff) }

// parse reads an expression that binds at least as tightly as kind.
func (p *parser) parse(kind Kind) *Expr {
	switch t := p.tokens[0]; {
	case kind == Not && t.is("not"), kind == Negate && t.is("-"):
		p.next()
		return unary(kind, t.at, p.nested(kind))
	case kind == Negate && t.is("+"):
		p.next()
		return p.nested(kind)
	case kind == Negate:
		return p.power()
	case kind == Not:
		return p.parse(Compare)
	case kind == In:
		return p.membership()
	}
	first := p.parse(kind + 1)
	if !chains(kind, p.tokens[0]) {
		return first
	}
	e := &Expr{Kind: kind, At: first.At, Args: []*Expr{first}}
	for chains(kind, p.tokens[0]) {
		t := p.next()
		if t.text == "=" {
			t.text = "=="
		}
		e.Operators = append(e.Operators, Operator{t.text, t.at})
		e.Args = append(e.Args, p.parse(kind+1))
	}
	return e
}

// chains reports whether t is an operator of that kind of chain.
func chains(kind Kind, t token) bool {
	if t.kind != symbolToken {
		return false
	}
	switch t.text {
	case "<->":
		return kind == Iff
	case "->":
		return kind == Implies
	case "or":
		return kind == Or
	case "and":
		return kind == And
	case "<", "<=", ">", ">=", "==", "=", "!=":
		return kind == Compare
	case "+", "-":
		return kind == Sum
	case "*", "/":
		return kind == Product
	}
	return false
}

func (p *parser) nested(kind Kind) *Expr {
	return p.deeper(func() *Expr { return p.parse(kind) })
}

func (p *parser) deeper(parse func() *Expr) *Expr {
	limit := MaxDepth
	if p.at.File.Generated {
		limit *= 5 // a level of the source takes at most that many
	}
	if p.depth++; p.depth > limit {
		p.tokens[0].at.Failf("this is nested more than %d deep; name its parts with let", limit)
	}
	e := parse()
	p.depth--
	return e
}

func (p *parser) membership() *Expr {
	e := p.parse(Sum)
	negated := p.tokens[0].is("not") && p.tokens[1].is("in")
	if negated {
		p.next()
	}
	if !p.accept("in") {
		return e
	}
	e = &Expr{Kind: In, At: e.At, Args: []*Expr{e, p.intervalOrSet()}}
	if negated {
		return unary(Not, e.At, e)
	}
	return e
}

func (p *parser) intervalOrSet() *Expr {
	if p.tokens[0].kind == nameToken && !p.tokens[0].isWord("inf") { // a let for a set
		return p.indexed(p.name())
	} else if !p.tokens[0].opens() {
		p.expected("an interval such as [0, 1] or a set such as {0, 1}")
	}
	open, doubts := p.next(), len(p.commas.doubtful)
	e := &Expr{Kind: Set, At: open.at, Args: p.list(open, p.item)}
	if open.is("{") {
		p.expect("}")
		return e
	}
	e.Kind, e.Text = Interval, open.text+p.expect("]", ")").text
	if len(e.Args) != 2 {
		open.at.Failf("an interval has two ends, not %d; write decimals with a point, as in [0.5, 1.5]", len(e.Args))
	}
	if len(p.commas.doubtful) == doubts+1 && e.Args[1].Kind == Number && p.commas.doubtful[doubts].Column+1 == e.Args[1].At.Column {
		p.commas.doubtful = p.commas.doubtful[:doubts] // [0,5] has only one reading
	}
	return e
}

func (p *parser) power() *Expr {
	base := p.indexed(p.primary())
	if !p.accept("^") {
		return base
	}
	return &Expr{Kind: Power, At: base.At, Args: []*Expr{base, p.nested(Negate)}}
}

func (p *parser) primary() *Expr {
	t := p.tokens[0]
	switch {
	case t.kind == numberToken:
		return p.number()
	case t.is("("):
		p.next()
		defer p.commas.setSeparates(p.commas.setSeparates(false))
		e := p.item()
		p.expect(")")
		return e
	case t.opens():
		return p.collection()
	case t.is("not"):
		t.at.Failf(`"not" binds more loosely than what comes before it: put it in brackets`)
	case t.kind == stringToken:
		p.expected("a number, a name without quotation marks, or a bracket")
	case t.kind != nameToken:
		p.expected("a number, a name or a bracket")
	case t.isWord("true"), t.isWord("false"):
		return &Expr{Kind: Truth, At: t.at, Text: strings.ToLower(p.next().text)}
	case t.isWord("inf"):
		p.next()
		return &Expr{Kind: Infinity, At: t.at, Text: "inf"}
	case t.isReserved("if"):
		return p.choice()
	case t.isReserved("always"), t.isReserved("eventually"):
		return p.temporal()
	case startsQuantifier(p.tokens):
		return &Expr{Kind: Quantifier, At: t.at, Text: strings.ToLower(p.next().text), Args: []*Expr{p.deeper(p.each)}}
	case p.tokens[1].is("(") && !slices.ContainsFunc(keywords, t.isWord):
		return p.call()
	}
	return p.name()
}

func (p *parser) choice() *Expr {
	e := &Expr{Kind: If, At: p.tokens[0].at}
	for _, word := range []string{"if", "then", "else"} {
		if !p.tokens[0].isWord(word) {
			p.expected(`"` + word + `", as in: if C then A else B`)
		}
		p.next()
		e.Args = append(e.Args, p.item())
	}
	return e
}

func (p *parser) call() *Expr {
	t := p.next()
	e := &Expr{Kind: Call, At: t.at, Text: strings.ToLower(t.text)}
	if !slices.Contains(functions, e.Text) {
		t.at.Failf("%s is not a function of this language%s", t, Suggest(t.text, functions))
	}
	item, first := p.item, true
	if e.Text == "at" {
		item = func() *Expr {
			if first {
				first = false
				return p.item()
			}
			target := p.indexed(p.name())
			p.expect("=")
			return &Expr{Kind: Assignment, At: target.At, Args: []*Expr{target, p.nested(Sum)}}
		}
	}
	e.Args = p.list(p.next(), item)
	p.expect(")")
	return e
}

func (p *parser) name() *Expr {
	t := p.tokens[0]
	switch {
	case t.kind != nameToken:
		p.expected("a name")
	case slices.Contains(reservedWords, t.text):
		t.at.Failf("%s is a reserved word; choose another name", t)
	case slices.ContainsFunc(keywords, t.isWord):
		t.at.Failf("expected a name, found the keyword %s", t)
	}
	p.next()
	return &Expr{Kind: Name, At: t.at, Text: t.text}
}
