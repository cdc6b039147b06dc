package enclosure

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/internal/spectest"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/solver"
)

// enclosed returns the enclosure of a domain, as a tree would read it back.
func enclosed(t *testing.T, text string) (*invariants.Spec, error) {
	t.Helper()
	options := invariants.Options{Inputs: 2, Outputs: 2}
	spec, err := invariants.Parse(options, invariants.Source{Name: "a.inv", Data: []byte(text)})
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	if spec, _, err = Of(t.Context(), testkit.Network(testkit.Rand(0), 2, 2, 2), spec); err != nil {
		return nil, err
	}
	options.Base = spec.Text
	if spec, err = invariants.Parse(options); err != nil || !formula.AreLinear(spec.Assumptions) {
		t.Fatalf("%s\nbecame\n%s\n%v", text, options.Base, err)
	}
	return spec, nil
}

// admits reports whether the domain has the point, but for the rounding of b.
func admits(t *testing.T, spec *invariants.Spec, x spectest.Point) bool {
	facts := []*invariants.Formula{spec.Domain()}
	for v, variable := range spec.Variables {
		if value, given := x[variable.Name]; given {
			slack := map[string]float64{"b": 1e-12 * max(1, math.Abs(value))}[variable.Name]
			facts = append(facts, problem.Within(invariants.Var(v), problem.Rat(value-slack), problem.Rat(value+slack)))
		}
	}
	model, err := solver.Solve(t.Context(), spec, facts...)
	if err != nil {
		t.Fatal(err)
	}
	return model != nil
}

func TestRandomEnclosuresHoldTheirDomains(t *testing.T) {
	outside, excluded := 0, 0
	for seed := range testkit.Trials(40) {
		g := &spectest.Generator{Rand: testkit.Rand(seed), Curves: true}
		f := spectest.Floats{Domain: g.Box()}
		if f.Assumptions = append(f.Assumptions, g.Condition(g.IntN(2), "a", "b", "v")); g.IntN(2) == 0 {
			f.Numbers[1] = spectest.Number{Name: "b", Term: g.Term(1+g.IntN(2), "a", "v")}
		}
		var points [2][]spectest.Point
		for range 200 {
			if x := f.Sample(g.Rand); f.Contains(x) {
				points[0] = append(points[0], x)
			} else if x["p"] == 1 {
				points[1] = append(points[1], x)
			}
		}
		if points[0] == nil {
			continue
		}
		spec, err := enclosed(t, f.String())
		if err != nil {
			t.Fatalf("seed %d:\n%v%v", seed, f.Domain, err)
		}
		for _, x := range points[0][:min(len(points[0]), 10)] {
			if !admits(t, spec, x) {
				t.Fatalf("seed %d: the enclosure misses %v of\n%v", seed, x, f.Domain)
			}
		}
		if points[1] != nil {
			if outside++; !admits(t, spec, points[1][0]) {
				excluded++
			}
		}
	}
	if 2*excluded <= outside {
		t.Errorf("the enclosures leave out only %d of %d other points", excluded, outside)
	}
}

// Each curve has poles, flat ends or a steep start, or is an equation that cannot be solved.
func TestEnclosuresFollowTheirCurves(t *testing.T) {
	for text, curve := range map[string]func(a float64) float64{
		"input b\nassume a^2 + b^2 == 1":                              func(a float64) float64 { return -math.Sqrt(1 - a*a) },
		"var t in [-pi, pi]\ninput b = sin(t)\nassume a == cos(t)":    func(a float64) float64 { return math.Sqrt(1 - a*a) },
		"input b = sqrt(a + 1)":                                       func(a float64) float64 { return math.Sqrt(a + 1) },
		"input b = tan(1.5*a)":                                        func(a float64) float64 { return math.Tan(1.5 * a) },
		"input b = if a > 0 then log(a) else 1":                       func(a float64) float64 { return map[bool]float64{true: math.Log(a), false: 1}[a > 0] },
		"input b = if a != 0 then 1/a else 0":                         func(a float64) float64 { return map[bool]float64{true: 1 / a}[a != 0] },
		"input b = exp(30*a)":                                         func(a float64) float64 { return math.Exp(30 * a) },
		"input b = sigmoid(100*a) + a*sin(1)":                         func(a float64) float64 { return 1/(1+math.Exp(-100*a)) + a*math.Sin(1) },
		"var k int in [-20, 20]\ninput b = k*a^3\nassume k^2 == 144":  func(a float64) float64 { return -12 * a * a * a },
		"input b in [-9, 9]\nassume b*(a + 2) == pi and b*b > 0.0001": func(a float64) float64 { return math.Pi / (a + 2) },
	} {
		spec, err := enclosed(t, "input a in [-1, 1]\n"+text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for _, a := range []float64{-1, -0.96875, -0.5, -0x1p-20, 0, 0x1p-20, 0.3, 0.875, 1} {
			if !admits(t, spec, spectest.Point{"a": a, "b": curve(a)}) {
				t.Errorf("%s: the enclosure misses a = %v", text, a)
			}
		}
		if admits(t, spec, spectest.Point{"a": 0.875, "b": 3*curve(0.875) + 3}) {
			t.Errorf("%s: the enclosure says too little", text)
		}
	}
}

func TestADomainThatCannotBeEnclosedIsRefused(t *testing.T) {
	for _, c := range [][2]string{{"input b = log(a)", "undefined"}, {"input b\nassume a^2 > 2", "contradict"}} {
		if _, err := enclosed(t, "input a in [-1, 1]\n"+c[0]); !strings.Contains(fmt.Sprint(err), c[1]) {
			t.Errorf("%s: %v", c[0], err)
		}
	}
}

func TestAnAngleWithoutARangeKeepsToTheCircle(t *testing.T) {
	spec, err := enclosed(t, "var t\ninput a = cos(t)\ninput b = sin(t)")
	if err != nil {
		t.Fatal(err)
	}
	for _, angle := range []float64{-100, -math.Pi, -1, 0, 2, math.Pi, 4, 1e6} {
		if !admits(t, spec, spectest.Point{"t": angle, "a": math.Cos(angle), "b": math.Sin(angle)}) {
			t.Errorf("the enclosure misses the angle %v", angle)
		}
		if admits(t, spec, spectest.Point{"a": 0.98 * math.Cos(angle), "b": 0.98 * math.Sin(angle)}) {
			t.Errorf("the enclosure is too wide at the angle %v", angle)
		}
	}
}
