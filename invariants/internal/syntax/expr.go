package syntax

import (
	"math/big"
	"strconv"
	"strings"

	"eqtree/internal/exact"
)

// Kind is the kind of an Expr.
type Kind int

// The kinds of expression, from the loosest binding to the tightest.
const (
	Iff      Kind = iota // a chain
	Implies              // a chain, which groups to the right
	Or                   // a chain
	And                  // a chain
	Not                  // of Args[0]
	Compare              // a chain
	In                   // Args[0] lies in Args[1], an Interval or a Set
	Sum                  // a chain
	Product              // a chain
	Negate               // of Args[0]
	Call                 // the function Text of Args
	Interval             // from Args[0] to Args[1]; Text is the two brackets
	Set                  // of Args
	Number               // Text, without a sign
	Name                 // Text
	Truth                // Text is true or false
	Infinity             // only an end of an Interval
)

// An Operator stands between two neighbours in a chain.
type Operator struct {
	Text string
	At   Place
}

// An Expr is a term or a condition.
type Expr struct {
	Kind      Kind
	At        Place
	Text      string
	Args      []*Expr
	Operators []Operator // of a chain: one fewer than Args
}

// Join returns the chain of one or more args with the same operator throughout.
func Join(kind Kind, operator Operator, args ...*Expr) *Expr {
	if len(args) == 1 {
		return args[0]
	}
	e := &Expr{Kind: kind, At: args[0].At, Args: args}
	for range args[1:] {
		e.Operators = append(e.Operators, operator)
	}
	return e
}

func unary(kind Kind, at Place, arg *Expr) *Expr {
	return &Expr{Kind: kind, At: at, Args: []*Expr{arg}}
}

func number(at Place, text string) *Expr { return &Expr{Kind: Number, At: at, Text: text} }

// Value returns the value of a Number.
func (e *Expr) Value() *big.Rat {
	value, err := exact.ParseDecimal(e.Text)
	if err != nil {
		e.At.Failf("%s: %v", Quote(e.Text), err)
	}
	return value
}

// String writes e in the invariant language, in one spelling however it was typed.
func (e *Expr) String() string {
	var b strings.Builder
	e.write(&b, Iff)
	return b.String()
}

// write puts e in brackets if it binds more loosely than loosest.
func (e *Expr) write(b *strings.Builder, loosest Kind) {
	if e.Kind < loosest {
		b.WriteByte('(')
		defer b.WriteByte(')')
	}
	switch e.Kind {
	case Not:
		b.WriteString("not ")
		e.Args[0].write(b, Sum)
	case Negate:
		b.WriteByte('-')
		e.Args[0].write(b, Call)
	case In:
		e.Args[0].write(b, Sum)
		b.WriteString(" in ")
		e.Args[1].write(b, Sum)
	case Call:
		e.writeList(b, e.Text+"(", ")")
	case Interval:
		e.writeList(b, e.Text[:1], e.Text[1:])
	case Set:
		e.writeList(b, "{", "}")
	case Number:
		if text, ok := Numeral(e.Value()); ok {
			b.WriteString(text)
		} else {
			b.WriteString(e.Text)
		}
	case Name, Truth, Infinity:
		b.WriteString(e.Text)
	default:
		e.writeChain(b)
	}
}

func (e *Expr) writeChain(b *strings.Builder) {
	loosest := e.Kind + 1
	switch e.Kind {
	case Or: // few readers are sure that "and" binds tighter
		loosest = Not
	case Compare:
		loosest = Sum
	}
	for i, arg := range e.Args {
		if i > 0 {
			b.WriteString(" " + e.Operators[i-1].Text + " ")
		}
		arg.write(b, loosest)
	}
}

func (e *Expr) writeList(b *strings.Builder, open, shut string) {
	b.WriteString(open)
	for i, arg := range e.Args {
		if i > 0 {
			b.WriteString(", ")
		}
		arg.write(b, Iff)
	}
	b.WriteString(shut)
}

// Numeral writes r exactly, as a decimal or else a fraction. It reports whether
// the text is within the limits on numbers, and so can be read back.
func Numeral(r *big.Rat) (text string, ok bool) {
	text = exact.Compact(r)
	_, power, _ := strings.Cut(text, "e")
	exponent, _ := strconv.Atoi(power) // 0 without one
	return text, len(strings.TrimPrefix(text, "-")) <= exact.MaxDigits && max(exponent, -exponent) <= exact.MaxExponent
}
