// Package spectest draws random invariants for tests, and gives them their meaning with
// no code of package invariants: in floats at a point, or as a question to z3.
package spectest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// An Expr is a term or a condition. Without Args, Op is a name or a number.
type Expr struct {
	Op   string
	Args []*Expr
}

// New takes each argument as an *Expr, or else as a name or a number. The arguments of at
// are a term, the name to move and its new value.
func New(op string, args ...any) *Expr {
	e := &Expr{Op: op}
	for _, arg := range args {
		inner, ok := arg.(*Expr)
		if !ok {
			inner = &Expr{Op: fmt.Sprint(arg)}
		}
		e.Args = append(e.Args, inner)
	}
	return e
}

// String writes e in the invariant language.
func (e *Expr) String() string {
	var args []string
	for _, arg := range e.Args {
		args = append(args, arg.String())
	}
	switch {
	case args == nil:
		return e.Op
	case e.Op == "if":
		return fmt.Sprintf("(if %s then %s else %s)", args[0], args[1], args[2])
	case e.Op == "at":
		return fmt.Sprintf("at(%s, %s = %s)", args[0], args[1], args[2])
	case e.Op == "not":
		return "(not " + args[0] + ")"
	case e.Op == "and", e.Op == "or", e.Op[0] < 'a':
		return "(" + strings.Join(args, " "+e.Op+" ") + ")"
	}
	return e.Op + "(" + strings.Join(args, ", ") + ")"
}

// A Number is an input or a var.
type Number struct {
	Name         string
	Lower, Upper float64
	Integer      bool
	Term         *Expr // defines an input, which then has no range
}

// A Domain has the inputs a and b, the vars d and v, and the bool p.
type Domain struct {
	Numbers     [4]Number
	Assumptions []*Expr
}

// String writes the domain in the invariant language.
func (d *Domain) String() string {
	text := "bool p\n"
	for i, n := range d.Numbers {
		switch text += [2]string{"input ", "var "}[i/2] + n.Name; {
		case n.Term != nil:
			text += fmt.Sprintln(" =", n.Term)
		case n.Integer:
			text += fmt.Sprintf(" int in [%v, %v]\n", n.Lower, n.Upper)
		default:
			text += fmt.Sprintf(" in [%v, %v]\n", n.Lower, n.Upper)
		}
	}
	for _, a := range d.Assumptions {
		text += fmt.Sprintln("assume", a)
	}
	return text
}

// A Generator draws from the parts of the language that its fields allow.
type Generator struct {
	*rand.Rand
	Curves  bool // products, powers and curves
	Partial bool // those may be undefined
	Moves   bool // at
	Other   bool
	Actions bool
}

// Pick returns one of the choices.
func Pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// Box returns a domain without assumptions. Its input b may be defined as a term.
func (g *Generator) Box() *Domain {
	d := &Domain{}
	for i, name := range []string{"a", "b", "d", "v"} {
		d.Numbers[i] = Pick(g.Rand, Number{name, -1, 1, false, nil}, Number{name, -1, 1, false, nil}, Number{name, 0.25, 2, false, nil}, Number{name, -2, 2, true, nil})
	}
	d.Numbers[2] = Number{Name: "d", Lower: Pick(g.Rand, 0, 0, -0.25), Upper: Pick(g.Rand, 0.25, 1)}
	if still := (Generator{Rand: g.Rand, Curves: g.Curves, Partial: g.Partial}); g.IntN(4) == 0 {
		d.Numbers[1] = Number{Name: "b", Term: still.Term(2, "a", "v")}
	}
	return d
}

// Term draws one over the names.
func (g *Generator) Term(depth int, names ...string) *Expr {
	if depth == 0 {
		return New(Pick(g.Rand, names...))
	}
	x, y := g.Term(depth-1, names...), g.Term(g.IntN(depth), names...)
	test := New(">", Pick(g.Rand, names...), Pick(g.Rand, 0.125, 0.625))
	if g.IntN(3) == 0 {
		test = New(Pick(g.Rand, "and", "or"), test, New("<=", Pick(g.Rand, names...), 0.375))
	}
	choices := []*Expr{New("+", x, y), New("-", x, y), New("*", Pick(g.Rand, 0.5, -2), x), New("abs", x), New(Pick(g.Rand, "min", "max"), x, y), New("clip", x, -0.5, 1), New("if", test, x, y)}
	if g.Curves {
		positive := New("+", New("abs", y), 0.25)
		if g.Partial {
			positive = New("+", y, Pick(g.Rand, 0, 1, 2.5))
		}
		curve := New(Pick(g.Rand, "sin", "cos", "exp", "tanh", "sigmoid"), x)
		choices = append(choices, curve, curve, curve, New("*", x, y), New("*", x, y), New("^", x, Pick(g.Rand, 2, 3)), New("*", "pi", x),
			New("/", x, positive), New(Pick(g.Rand, "sqrt", "log"), positive), New("tan", New("tanh", x)))
	}
	if g.Moves {
		choices = append(choices, g.Moved(x), g.Moved(x), g.Moved(x), New("-", g.Moved(x), x))
	}
	if g.Other && !strings.Contains(x.String(), "other") {
		choices = append(choices, New("other", New("+", x, "y0")), New("-", New("other", "y1"), x))
	}
	return Pick(g.Rand, choices...)
}

// Moved returns e at a random other point.
func (g *Generator) Moved(e *Expr) *Expr {
	name := Pick(g.Rand, "a", "a", "a", "b", "v")
	return New("at", e, name, Pick(g.Rand, New("+", name, "d"), New("+", name, "d"), New("-", name, Pick(g.Rand, 0.5, 1)), New("-", 0, name), New("0.25"), New("abs", "b")))
}

// Condition draws one over the names, of which p is the bool.
func (g *Generator) Condition(depth int, names ...string) *Expr {
	if depth > 0 {
		x, y := g.Condition(depth-1, names...), g.Condition(g.IntN(depth), names...)
		choices := []*Expr{New("or", x, y), New("or", x, y), New("and", x, y), New("->", x, y), New("<->", x, y), New("not", x), New("atmost", 1, x, y, "p"), New("or", x, "p")}
		if g.Moves {
			choices = append(choices, g.Moved(x))
		}
		return Pick(g.Rand, choices...)
	}
	if g.Actions && g.IntN(2) == 0 {
		return New(Pick(g.Rand, "==", "!=", "<="), Pick(g.Rand, g.Moved(New("action")), New("other", "action"), g.Moved(New("other", "action"))), Pick(g.Rand, "action", "0", "1"))
	}
	return New(Pick(g.Rand, "<", "<=", "<=", ">", ">="), g.Term(1+g.IntN(2), names...), Pick(g.Rand, 0, 0.4, 1.1, -0.7, 3, -5))
}
