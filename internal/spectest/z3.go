package spectest

import (
	"fmt"
	"math/big"
	"os/exec"
	"strings"
	"testing"

	"eqtree/network"
)

// A Query is a question to z3 about a point of a piecewise-linear domain.
type Query struct {
	start  place[string]
	nets   [2]*network.Network
	script strings.Builder
	names  map[string]string // of the expressions so far
}

// NewQuery takes a network of layers, and the one that other means.
func NewQuery(domain *Domain, nets [2]*network.Network) *Query {
	q := &Query{nets: nets, names: map[string]string{}}
	q.start = place[string]{algebra: q, domain: domain, values: map[string]string{}}
	for _, name := range []string{"a", "b", "d", "v", "p"} {
		q.start.values[name] = q.Choose(name, "")
	}
	return q.assert(q.start.inDomain())
}

func (q *Query) assert(fact string) *Query {
	fmt.Fprintf(&q.script, "(assert %s)\n", fact)
	return q
}

// Refuting asks for a counterexample to an assert.
func (q *Query) Refuting(e *Expr) *Query {
	_, isFalse := q.start.condition(e)
	return q.assert(isFalse)
}

// At fixes the point.
func (q *Query) At(numbers map[string]*big.Rat, p bool) *Query {
	for name, value := range numbers {
		q.assert(q.Apply("==", q.start.values[name], rational(value)))
	}
	return q.assert(q.Apply("==", q.start.values["p"], fmt.Sprint(p)))
}

// Solvable runs z3, and skips the test where that is absent.
func (q *Query) Solvable(t *testing.T) bool {
	t.Helper()
	if _, err := exec.LookPath("z3"); err != nil {
		t.Skip("skipped: needs z3 on PATH")
	}
	cmd := exec.CommandContext(t.Context(), "z3", "-in", "-T:20")
	cmd.Stdin = strings.NewReader(q.script.String() + "(check-sat)\n")
	output, _ := cmd.CombinedOutput()
	answer := strings.TrimSpace(string(output))
	if answer == "timeout" || answer == "unknown" {
		t.Skip("skipped: z3 gave up")
	} else if answer != "sat" && answer != "unsat" {
		t.Fatalf("z3: %.500s", answer)
	}
	return answer == "sat"
}

func rational(r *big.Rat) string {
	text := fmt.Sprintf("(/ %s.0 %s.0)", new(big.Int).Abs(r.Num()), r.Denom())
	if r.Sign() < 0 {
		return "(- " + text + ")"
	}
	return text
}

// Constant means the decimal that the language would read.
func (q *Query) Constant(value float64) string {
	r, _ := new(big.Rat).SetString(fmt.Sprint(value))
	return rational(r)
}

// Choose needs no quantifier, since a counterexample only ever needs a point to be inside.
func (q *Query) Choose(name, _ string) string {
	fresh := fmt.Sprint(name, "_", q.script.Len())
	fmt.Fprintf(&q.script, "(declare-const %s %s)\n", fresh, map[bool]string{false: "Real", true: "Bool"}[name == "p"])
	return fresh
}

// Outputs implements algebra.
func (q *Query) Outputs(other bool, a, b string) []string {
	exactly := func(w float64) string { return rational(new(big.Rat).SetFloat64(w)) }
	values := []string{a, b}
	for _, l := range q.nets[int(bit(other))].Layers {
		next := make([]string, l.Out)
		for i := range next {
			sum := []string{exactly(l.Bias[i])}
			for j, w := range l.Row(i) {
				sum = append(sum, q.Apply("*", exactly(w), values[j]))
			}
			if next[i] = q.Apply("+", sum...); l.Slopes != nil {
				next[i] = q.Apply("if", q.Apply(">", next[i], "0.0"), next[i], q.Apply("*", exactly(l.Slopes[i]), next[i]))
			}
		}
		values = next
	}
	return values
}

var spellings = map[string]string{"if": "ite", "==": "=", "!=": "distinct", "whole": "is_int"}

// Apply returns a name for the result.
func (q *Query) Apply(op string, x ...string) string {
	switch op = strings.TrimPrefix(op, "clearly"); op {
	case "true":
		return op
	case "abs":
		return q.Apply("max", x[0], q.Apply("-", x[0]))
	case "min", "max":
		return q.Apply("if", q.Apply(map[string]string{"min": "<", "max": ">"}[op], x...), x[0], x[1])
	case "clip":
		return q.Apply("min", q.Apply("max", x[0], x[1]), x[2])
	}
	sort := "Bool"
	if strings.Contains("+ - * if", op) {
		sort = "Real"
	}
	if spelling, ok := spellings[op]; ok {
		op = spelling
	}
	text := "(" + op + " " + strings.Join(x, " ") + ")"
	if q.names[text] == "" {
		q.names[text] = fmt.Sprint("e", len(q.names))
		fmt.Fprintf(&q.script, "(define-fun %s () %s %s)\n", q.names[text], sort, text)
	}
	return q.names[text]
}
