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
	Quantifier Kind = iota // Text is forall or exists, over Args[0], an Each
	Temporal               // Text is always or eventually, of Args[0], within the Interval Args[1] if there is one
	If                     // Args[0] then Args[1] else Args[2]
	Iff                    // a chain
	Implies                // a chain, which groups to the right
	Or                     // a chain
	And                    // a chain
	Not                    // of Args[0]
	Compare                // a chain
	In                     // Args[0] lies in Args[1]: an Interval, a Range or a set
	Sum                    // a chain
	Product                // a chain
	Negate                 // of Args[0]
	Power                  // Args[0] to the Args[1]
	Call                   // the function Text of Args
	Index                  // the item of Args[0] at each further argument in turn
	Interval               // from Args[0] to Args[1]; Text is the two brackets
	Range                  // the whole numbers from Args[0] to Args[1]
	Set                    // of Args
	List                   // of Args
	Tuple                  // of Args
	Each                   // the last of Args for all values of those before it, which are In
	Assignment             // Args[0] = Args[1], in at
	Number                 // Text, without a sign
	Name                   // Text
	Truth                  // Text is true or false
	Infinity               // only an end of an Interval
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
	e.write(&b, Quantifier)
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
		e.Args[0].write(b, Power)
	case Power:
		e.writeParts(b, Call, "", "^")
	case Quantifier:
		e.writeParts(b, Each, e.Text+" ")
	case Temporal:
		if b.WriteString(e.Text); len(e.Args) > 1 {
			e.Args[1].write(b, Sum)
		}
		b.WriteByte(' ')
		e.Args[0].write(b, Quantifier)
	case If:
		e.writeParts(b, Iff, "if ", " then ", " else ")
	case Range:
		e.writeParts(b, Sum, "", "..")
	case Assignment:
		e.writeParts(b, Sum, "", " = ")
	case Index:
		e.Args[0].write(b, Call)
		writeList(b, "[", e.Args[1:], "]")
	case Each:
		last := len(e.Args) - 1
		writeList(b, "", e.Args[:last], ": ")
		e.Args[last].write(b, Quantifier)
	case List:
		writeList(b, "[", e.Args, "]")
	case Tuple:
		writeList(b, "(", e.Args, ")")
	case In:
		e.Args[0].write(b, Sum)
		b.WriteString(" in ")
		e.Args[1].write(b, Sum)
	case Call:
		writeList(b, e.Text+"(", e.Args, ")")
	case Interval:
		writeList(b, e.Text[:1], e.Args, e.Text[1:])
	case Set:
		writeList(b, "{", e.Args, "}")
	case Number:
		if text, ok := plainNumeral(e.Text); ok {
			b.WriteString(text)
		} else if text, ok := Numeral(e.Value()); ok {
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

// writeParts puts one of the words before each argument.
func (e *Expr) writeParts(b *strings.Builder, loosest Kind, words ...string) {
	for i, arg := range e.Args {
		b.WriteString(words[i])
		arg.write(b, loosest)
	}
}

func writeList(b *strings.Builder, open string, items []*Expr, shut string) {
	b.WriteString(open)
	for i, arg := range items {
		if i > 0 {
			b.WriteString(", ")
		}
		arg.write(b, Quantifier)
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

// plainNumeral is Numeral for the usual decimal, which it need not evaluate.
func plainNumeral(text string) (numeral string, ok bool) {
	const longest = 40
	whole, fraction, _ := strings.Cut(text, ".")
	isOther := func(r rune) bool { return r < '0' || r > '9' }
	if whole == "" || whole[0] == '0' && len(whole) > 1 || len(text) > longest || strings.Contains(text, "00000000") ||
		strings.ContainsFunc(whole, isOther) || strings.ContainsFunc(fraction, isOther) {
		return "", false
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction == "" {
		return whole, true
	}
	return text[:len(whole)+1+len(fraction)], true
}
