package export_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree/export"
)

// verdictsOfZ3 runs z3 in its strict mode, and drops its acknowledgements.
func verdictsOfZ3(t *testing.T, script string) []string {
	t.Helper()
	needProgram(t, "z3")
	words := strings.Fields(runProgram(t, "", script, "z3", "-in", "-smt2", "smtlib2_compliant=true"))
	return slices.DeleteFunc(words, func(word string) bool { return word == "success" })
}

func smtRational(r *big.Rat) string {
	return fmt.Sprintf("(* %s (/ %s.0 %s.0))", []string{"(- 1.0)", "0.0", "1.0"}[r.Sign()+1], new(big.Int).Abs(r.Num()), r.Denom())
}

// smtNetwork encodes net apart from the exporter, and returns its raw outputs' names.
func smtNetwork(net *network.Network, values []string) (script string, outputs []string) {
	number := func(v float64) string { return smtRational(new(big.Rat).SetFloat64(v)) }
	for k, l := range net.Layers {
		next := make([]string, l.Out)
		for i := range next {
			z := "(+ " + number(l.Bias[i])
			for j, w := range l.Row(i) {
				z += fmt.Sprintf(" (* %s %s)", number(w), values[j])
			}
			if z += ")"; l.Slopes != nil {
				z = fmt.Sprintf("(ite (> %s 0.0) %[1]s (* %s %[1]s))", z, number(l.Slopes[i]))
			}
			next[i] = fmt.Sprintf("h%d_%d", k, i)
			script += fmt.Sprintf("(declare-const %s Real)(assert (= %[1]s %s))\n", next[i], z)
		}
		values = next
	}
	return script, values
}

// smtDifference asks for a point where the export and the network differ.
func smtDifference(net *network.Network) string {
	script, raw := smtNetwork(net, []string{"in.a", "in.b"})
	script += "(assert (or false"
	for i := range raw {
		if net.Final != network.Argmax {
			script += fmt.Sprintf(" (distinct raw.y%d %s)", i, raw[i])
			continue
		}
		for j := range raw {
			if i != j {
				script += fmt.Sprintf(" (and (= action %d) (%s %s %s))", i, map[bool]string{true: ">=", false: ">"}[j < i], raw[j], raw[i])
			}
		}
	}
	return script + "))(check-sat)\n"
}

func TestZ3ProvesTheExportEqualToTheNetwork(t *testing.T) {
	for i, domain := range codeDomains {
		net, final := testkit.Network(testkit.Rand(i), 2, 3, 3, 2), network.None
		if i%2 == 0 {
			net, final = testkit.DegenerateNetwork(testkit.Rand(i), 2, 4, 3, 3), network.Argmax
		}
		script := sourceOf(t, export.SMT2, codeTree(t, net, final, domain.text), "")
		// The first answer shows that the proof is not of an empty domain.
		if got := verdictsOfZ3(t, script+"(check-sat)"+smtDifference(net)); !slices.Equal(got, []string{"sat", "unsat"}) {
			t.Errorf("%s\nz3 says %v", domain.text, got)
		}
	}
}

func TestZ3SeesTheSmallestChangeOfAWeight(t *testing.T) {
	net := testkit.Network(testkit.Rand(1), 2, 3, 1)
	script := sourceOf(t, export.SMT2, codeTree(t, net, network.Tanh, codeSquare), "")
	if !strings.Contains(script, "y0 = tanh(raw.y0)") {
		t.Errorf("the export does not say how its tanh is treated:\n%s", script)
	}
	net.Layers[1].Bias[0] *= 1 + 0x1p-52
	if got := verdictsOfZ3(t, script+smtDifference(net)); !slices.Equal(got, []string{"sat"}) {
		t.Errorf("z3 says %v", got)
	}
}

func TestZ3AgreesWithEvalOnTheDomain(t *testing.T) {
	for i, domain := range codeDomains {
		built := codeTree(t, testkit.DegenerateNetwork(testkit.Rand(i), 2, 5, 4, 3), network.None, domain.text)
		script, eval := sourceOf(t, export.SMT2, built, ""), built.Evaluator(nil)
		var want []string
		for _, x := range newCodeSubject("", built, true).points[:100] {
			answer, err := eval.At(t.Context(), x)
			if err != nil {
				t.Fatal(err)
			}
			want = append(want, map[bool]string{true: "sat", false: "unsat"}[answer.Inside])
			a, _ := new(big.Rat).SetString(fmt.Sprint(x[0]))
			b, _ := new(big.Rat).SetString(fmt.Sprint(x[1]))
			script += fmt.Sprintf("(push 1)(assert (and (= in.a %s) (= in.b %s)))(check-sat)(pop 1)\n", smtRational(a), smtRational(b))
		}
		if got := verdictsOfZ3(t, script); !slices.Equal(got, want) {
			t.Errorf("%s\nz3 says %v\nand eval %v", domain.text, got, want)
		}
	}
}

func TestZ3ReadsAnyNames(t *testing.T) {
	script := sourceOf(t, export.SMT2, codeTree(t, testkit.Network(testkit.Rand(3), 9, 6, 3), network.Argmax, codeNames), "")
	question := "(check-sat)(assert (or (> |in.速度| 0.0) (> action action.tree)))(check-sat)"
	if got := verdictsOfZ3(t, script+question); !slices.Equal(got, []string{"sat", "unsat"}) {
		t.Errorf("z3 says %v", got)
	}
}

func TestZ3ReadsVectors(t *testing.T) {
	script := sourceOf(t, export.SMT2, codeTree(t, testkit.Network(testkit.Rand(3), 3, 4, 2), network.None, "input v[2] in [0, 1]\ninput v_1 in [2, 3]\noutput q[2]"), "")
	if got := verdictsOfZ3(t, script+"(check-sat)(assert (> |in.v[1]| in.v_1))(check-sat)"); !slices.Equal(got, []string{"sat", "unsat"}) {
		t.Errorf("z3 says %v", got)
	}
}
