package spectest

import (
	"math"
	"math/rand/v2"
	"strings"
)

// A Point gives values to a, b, d and v, and 0 or 1 to p.
type Point map[string]float64

// Floats evaluates at points, with NaN for what is undefined. At a moved point the vars and
// the bool keep their values, so it is right only where no assumption links them to inputs.
type Floats struct {
	*Domain
	Nets [2]func(x []float64) []float64
	// Lenient takes a comparison that rounding could decide for true, and else for false.
	Lenient bool
}

// Sample returns a point of the box with short binary numbers, often on its boundary.
func (f *Floats) Sample(rng *rand.Rand) Point {
	x := Point{"p": float64(rng.IntN(2))}
	for _, n := range f.Numbers {
		if x[n.Name] = n.Lower + (n.Upper-n.Lower)*min(max(float64(rng.IntN(1200)-88)/1024, 0), 1); n.Integer {
			x[n.Name] = math.Round(x[n.Name])
		}
	}
	if b := f.Numbers[1].Term; b != nil {
		x["b"], _ = f.Value(b, x)
	}
	return x
}

func (f *Floats) at(x Point) place[float64] {
	return place[float64]{algebra: f, domain: f.Domain, values: x}
}

// Contains reports whether x is in the domain.
func (f *Floats) Contains(x Point) bool { return f.at(x).inDomain() == 1 }

// Value returns that of a term, and whether its moved points are in the domain.
func (f *Floats) Value(e *Expr, x Point) (float64, bool) {
	value, inside := f.at(x).term(e)
	return value, inside == 1
}

// Refutes reports whether x is a counterexample to an assert.
func (f *Floats) Refutes(e *Expr, x Point) bool {
	_, isFalse := f.at(x).condition(e)
	return isFalse == 1 && f.Contains(x)
}

// Constant implements algebra.
func (f *Floats) Constant(value float64) float64 { return value }

// Choose keeps the present value.
func (f *Floats) Choose(_ string, present float64) float64 { return present }

// Outputs implements algebra.
func (f *Floats) Outputs(other bool, a, b float64) []float64 {
	return f.Nets[int(bit(other))]([]float64{a, b})
}

func bit(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var curves = map[string]func(float64) float64{
	"abs": math.Abs, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "exp": math.Exp, "sqrt": math.Sqrt, "tanh": math.Tanh,
	"log":     func(z float64) float64 { return math.Log(z) + 0/z },
	"sigmoid": func(z float64) float64 { return 1 / (1 + math.Exp(-z)) },
	"not":     func(z float64) float64 { return 1 - z },
	"whole":   func(z float64) float64 { return bit(math.Abs(z-math.Round(z)) < 1e-9) },
}

// Apply takes 0 and 1 for truths.
func (f *Floats) Apply(op string, args ...float64) float64 {
	var x [3]float64
	copy(x[:], args)
	a, b := x[0], x[1]
	op, clearly := strings.CutPrefix(op, "clearly")
	if clearly && (a != b || f.Lenient) && math.Abs(a-b) < 1e-9*(1+math.Abs(a)) {
		return bit(f.Lenient)
	}
	switch op {
	case "true":
		return 1
	case "pi":
		return math.Pi
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a/b + 0/b
	case "^":
		return math.Pow(a, b)
	case "min", "and":
		return min(a, b)
	case "max", "or":
		return max(a, b)
	case "clip":
		return min(max(a, b), x[2])
	case "if":
		return x[2-int(a)]
	case "<", "<=", ">", ">=", "==", "!=":
		return bit(op == "!=" && a != b || a < b && op[0] == '<' || a > b && op[0] == '>' || a == b && op != "!=" && strings.HasSuffix(op, "="))
	}
	return curves[op](a)
}
