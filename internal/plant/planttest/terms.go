package planttest

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// A term is some text, and its meaning.
type term struct {
	text string
	at   func(*Instant) float64
}

func state(i int) term { return term{States[i], func(x *Instant) float64 { return x.States[i] }} }

func unary(format string, f func(float64) float64, a term) term {
	return term{fmt.Sprintf(format, a.text), func(x *Instant) float64 { return f(a.at(x)) }}
}

func binary(format string, f func(x, y float64) float64, a, b term) term {
	return term{fmt.Sprintf(format, a.text, b.text), func(x *Instant) float64 { return f(a.at(x), b.at(x)) }}
}

var unaries = []struct {
	format string
	f      func(float64) float64
}{
	{"sin(3*%s)", func(x float64) float64 { return math.Sin(3 * x) }},
	{"cos(pi*%s)", func(x float64) float64 { return math.Cos(math.Pi * x) }},
	{"tanh(2*%s)", func(x float64) float64 { return math.Tanh(2 * x) }},
	{"sigmoid(%s)", func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
	{"exp(-(%s)^2)", func(x float64) float64 { return math.Exp(-x * x) }},
	{"sqrt(0.5 + (%s)^2)", func(x float64) float64 { return math.Sqrt(0.5 + x*x) }},
	{"log(2 + sin(%s))", func(x float64) float64 { return math.Log(2 + math.Sin(x)) }},
	{"(1/(1 + (%s)^2))", func(x float64) float64 { return 1 / (1 + x*x) }},
	{"(tanh(%s)^3)", func(x float64) float64 { return math.Pow(math.Tanh(x), 3) }},
	{"abs(%s)", math.Abs},
}

var binaries = []struct {
	format string
	f      func(x, y float64) float64
}{
	{"(%s - 0.7*%s)", func(x, y float64) float64 { return x - 0.7*y }},
	{"(0.3*%s + %s)", func(x, y float64) float64 { return 0.3*x + y }},
	{"(%s*tanh(%s))", func(x, y float64) float64 { return x * math.Tanh(y) }},
	{"max(%s, %s)", math.Max},
	{"min(%s, %s)", math.Min},
}

// A generator draws terms that are defined everywhere, and grow no faster than the states.
type generator struct {
	rng           *rand.Rand
	control       string
	timed, pushed bool
	jumps         bool // some term does, with a state
}

func (g *generator) term(depth int) term {
	switch kind := g.rng.IntN(10); {
	case depth == 0 || kind == 0:
		return g.leaf()
	case kind < 4:
		u := unaries[g.rng.IntN(len(unaries))]
		return unary(u.format, u.f, g.term(depth-1))
	case kind < 9:
		b := binaries[g.rng.IntN(len(binaries))]
		return binary(b.format, b.f, g.term(depth-1), g.term(depth-1))
	}
	test, yes, no := g.condition(1), g.term(depth-1), g.term(depth-1)
	return term{fmt.Sprintf("(if %s then %s else %s)", test.text, yes.text, no.text), func(x *Instant) float64 {
		if test.at(x) > 0 {
			return yes.at(x)
		}
		return no.at(x)
	}}
}

func (g *generator) leaf() term {
	switch kind := g.rng.IntN(8); {
	case kind < 2:
		return term{g.control, func(x *Instant) float64 { return x.control }}
	case kind == 2:
		return term{"gust", func(x *Instant) float64 { return x.Gust }}
	case kind == 3 && g.timed:
		return term{"sin(time)", func(x *Instant) float64 { return math.Sin(x.Time) }}
	}
	return state(g.rng.IntN(3))
}

// condition returns a term that is positive where it holds. No run is likely to meet its limits.
func (g *generator) condition(depth int) term {
	switch kind := g.rng.IntN(6); {
	case depth > 0 && kind == 0:
		return binary("(%s and %s)", math.Min, g.condition(0), g.condition(0))
	case depth > 0 && kind == 1:
		return binary("(%s or not %s)", func(x, y float64) float64 { return max(x, -y) }, g.condition(0), g.condition(0))
	case kind < 4 && g.pushed:
		return term{"push", func(x *Instant) float64 { return map[bool]float64{true: 1, false: -1}[x.Push] }}
	}
	g.jumps = true
	limit := float64(g.rng.IntN(601)-300)/1000 + 0.000137
	return unary(fmt.Sprintf("(%%s > %.6f)", limit), func(x float64) float64 { return x - limit }, state(g.rng.IntN(3)))
}
