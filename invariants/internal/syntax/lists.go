package syntax

import "slices"

// This file reads what holds or yields several values: lists, sets, indices and ranges.

func (p *parser) item() *Expr { return p.nested(Iff) }

// list reads the items after an opening bracket.
func (p *parser) list(open token, item func() *Expr) []*Expr {
	separator := ","
	if p.commas.semicolons[open.at] {
		separator = ";"
	}
	defer p.commas.setSeparates(p.commas.setSeparates(separator == ","))
	var items []*Expr
	for len(items) == 0 || p.accept(separator) && !p.tokens[0].closes() {
		if p.binders[open.at] && startsBinder(p.tokens) {
			return append(items, p.deeper(p.each))
		}
		items = append(items, item())
	}
	return items
}

// collection reads a list or a set. Round brackets around one of its items may make a tuple.
func (p *parser) collection() *Expr {
	open := p.next()
	e, shut := &Expr{Kind: List, At: open.at}, "]"
	if open.is("{") {
		e.Kind, shut = Set, "}"
	}
	e.Args = p.list(open, func() *Expr {
		if startsTuple(p.tokens) {
			return p.tuple(p.item)
		}
		return p.item()
	})
	p.expect(shut)
	return e
}

// startsTuple reports whether round brackets follow that have several items of their own.
func startsTuple(tokens []token) bool {
	depth := 0
	for i := 0; tokens[0].is("(") && i < len(tokens); i++ {
		switch t := tokens[i]; {
		case t.opens():
			depth++
		case t.closes():
			depth--
		case depth == 1 && (t.is(",") || t.is(";")):
			return true
		}
		if depth == 0 || depth > maxTupleDepth {
			break
		}
	}
	return false
}

// maxTupleDepth keeps the look ahead from taking quadratic time on deep brackets.
const maxTupleDepth = 32

func (p *parser) tuple(item func() *Expr) *Expr {
	open := p.next()
	e := &Expr{Kind: Tuple, At: open.at, Args: p.list(open, item)}
	p.expect(")")
	return e
}

// indexed reads any indices that follow e. v[i][j] is v[i, j].
func (p *parser) indexed(e *Expr) *Expr {
	for first := true; p.tokens[0].is("["); first = false {
		if first {
			e = unary(Index, e.At, e)
		}
		e.Args = append(e.Args, p.list(p.next(), p.rangeOrTerm)...)
		p.expect("]")
	}
	return e
}

func (p *parser) rangeOrTerm() *Expr {
	e := p.nested(Sum)
	if p.accept("..") {
		return &Expr{Kind: Range, At: e.At, Args: []*Expr{e, p.nested(Sum)}}
	}
	return e
}

// each reads "i in 0..3, (j, k) in pairs: EXPRESSION".
func (p *parser) each() *Expr {
	at := p.tokens[0].at
	return &Expr{Kind: Each, At: at, Args: append(p.indices(), p.item())}
}

// indices reads that up to the colon.
func (p *parser) indices() (binders []*Expr) {
	outside := p.commas.setSeparates(true)
	for more := true; more; more = p.accept(",") {
		var pattern *Expr
		if p.tokens[0].is("(") {
			pattern = p.tuple(p.name)
		} else {
			pattern = p.name()
		}
		p.expect("in")
		if t := p.tokens[0]; t.is("[") || startsTuple(p.tokens) {
			t.at.Failf("an index cannot run over an interval; write 0..3 for whole numbers, or {0, 3} for just those")
		}
		binders = append(binders, &Expr{Kind: In, At: pattern.At, Args: []*Expr{pattern, p.rangeOrTerm()}})
	}
	p.expect(":")
	p.commas.setSeparates(outside)
	return binders
}

// startsBinder reports whether a name or a tuple of names follows, and then "in".
func startsBinder(tokens []token) bool {
	if !tokens[0].is("(") {
		return tokens[0].kind == nameToken && tokens[1].is("in")
	}
	end := 1 + slices.IndexFunc(tokens[1:], func(t token) bool { return t.kind != nameToken && !t.is(",") })
	return tokens[end].is(")") && tokens[end+1].is("in")
}

// startsQuantifier tells the word exists from a name, which no binder can follow.
func startsQuantifier(tokens []token) bool {
	return tokens[0].isReserved("forall") || (tokens[0].isWord("forall") || tokens[0].isWord("exists")) && startsBinder(tokens[1:])
}

// findBinders returns the opening brackets that hold a colon which no quantifier accounts for.
func findBinders(tokens []token) map[Place]bool {
	type bracket struct {
		at     Place
		colons int
	}
	found, open := map[Place]bool{}, []bracket{{}}
	for i, t := range tokens {
		switch last := &open[len(open)-1]; {
		case t.opens():
			open = append(open, bracket{at: t.at})
		case t.is(":"):
			last.colons++
		case t.closes() && len(open) > 1:
			if open = open[:len(open)-1]; last.colons > 0 {
				found[last.at] = true
			}
		case startsQuantifier(tokens[i:]):
			last.colons--
		}
	}
	return found
}
