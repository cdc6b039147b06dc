package syntax

import "strings"

// commas tells decimal commas from those that separate items. A comma between
// two digits is a decimal comma outside lists, and in a list with semicolons. A
// file that has one may not also write {0,5}, which could then mean two things.
type commas struct {
	semicolons map[Place]bool // the opening brackets of lists with semicolons
	separates  bool           // where the parser is now
	decimal    *Place         // the first decimal comma
	doubtful   []Place        // separating commas between two digits
}

// setSeparates returns the setting that it replaces.
func (c *commas) setSeparates(separates bool) bool {
	old := c.separates
	c.separates = separates
	return old
}

func (c *commas) findSemicolons(tokens []token) {
	c.semicolons = map[Place]bool{}
	var open []Place
	for _, t := range tokens {
		switch {
		case t.opens():
			open = append(open, t.at)
		case len(open) == 0:
		case t.closes():
			open = open[:len(open)-1]
		case t.is(";"):
			c.semicolons[open[len(open)-1]] = true
		}
	}
}

func (c *commas) requireOneReading() {
	if c.decimal != nil && len(c.doubtful) > 0 {
		c.doubtful[0].Failf("this comma may be a decimal comma, like the one on line %d; separate items with ; or write decimals with a point", c.decimal.Line)
	}
}

func (p *parser) number() *Expr {
	whole := p.next()
	comma := p.tokens[0]
	if !comma.is(",") || comma.spaced || strings.ContainsAny(whole.text, ".e") {
		return number(whole.at, whole.text)
	}
	fraction := p.tokens[1]
	if fraction.kind != numberToken || fraction.spaced || strings.Contains(fraction.text, ".") {
		return number(whole.at, whole.text)
	}
	if p.commas.separates {
		p.commas.doubtful = append(p.commas.doubtful, comma.at)
		return number(whole.at, whole.text)
	}
	if len(whole.text) <= 3 && whole.text[0] != '0' && len(fraction.text) == 3 && !strings.Contains(fraction.text, "e") {
		comma.at.Failf("this comma may mark decimals or thousands: write %[1]s.%[2]s or %[1]s%[2]s", whole.text, fraction.text)
	}
	if p.commas.decimal == nil {
		p.commas.decimal = &comma.at
	}
	p.tokens = p.tokens[2:]
	return number(whole.at, whole.text+"."+fraction.text)
}
