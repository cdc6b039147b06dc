package syntax

import (
	"slices"
	"strings"
)

// This file reads the statements and the asserts of a closed loop.

// Derivative is the Word of a statement such as angle' = rate.
const Derivative = "'"

// IsMotion reports whether the statement says how the states in Names[0] move.
func (s *Statement) IsMotion() bool { return s.Word == "next" || s.Word == Derivative }

// IsLoop reports whether the statement is about a closed loop.
func (s *Statement) IsLoop() bool {
	return s.State || s.Word == Derivative || slices.Contains(loopWords, s.Word)
}

// loopStatement reads one, if one follows.
func (p *parser) loopStatement() (s Statement, found bool) {
	t := p.tokens[0]
	s.At, s.Word = t.at, strings.ToLower(t.text)
	if t.kind != nameToken {
		return s, false
	}
	if t.isWord("forall") && slices.ContainsFunc(p.tokens, func(t token) bool { return t.isReserved("next") || t.is("'") }) {
		p.next()
		s.Over = p.indices()
	}
	switch {
	case p.tokens[0].isWord("next") && !p.tokens[1].is("'"):
		p.next()
		s.Word, s.Names = "next", []*Expr{p.indexed(p.name())}
	case s.Over != nil, p.tokens[1].is("'"), p.tokens[1].is("[") && slices.ContainsFunc(p.tokens, func(t token) bool { return t.is("'") }):
		s.Word, s.Names = Derivative, []*Expr{p.indexed(p.name())}
		p.expect("'")
	case s.Word == "state":
		p.next()
		p.variable(&s)
		s.Word, s.State = "var", true
		return s, true
	case slices.Contains(loopWords, s.Word):
		p.next()
	default:
		return s, false
	}
	if s.IsMotion() {
		p.expect("=")
	}
	s.Expr = p.expression()
	return s, true
}

func (p *parser) temporal() *Expr {
	t := p.next()
	var window []*Expr
	if p.tokens[0].is("[") {
		window = append(window, p.intervalOrSet())
	}
	return &Expr{Kind: Temporal, At: t.at, Text: t.text, Args: append([]*Expr{p.item()}, window...)}
}

// Mentions reports whether a name occurs in e, which may be nil, in any letter case.
func (e *Expr) Mentions(name string) bool {
	return e != nil && (e.Kind == Name && strings.EqualFold(e.Text, name) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Mentions(name) }))
}
