package draft

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"eqtree"
	"eqtree/internal/points"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
)

func readTable(t *testing.T, csv string, spec *invariants.Spec, naming bool) (*points.Table, []string) {
	t.Helper()
	feed, _ := points.Open(t.Context(), "-", strings.NewReader(csv))
	feed.Naming = naming
	table, err := feed.Table(spec.Variables[:spec.Inputs], func(string) {}, func(float64, string) {})
	if err != nil {
		t.Fatalf("%v in\n%s", err, csv)
	}
	return table, feed.Headings
}

func load(t *testing.T, net *network.Network, text string) *eqtree.Policy {
	t.Helper()
	policy, err := eqtree.New(t.Context(), net, eqtree.Options{Text: text, Warn: func(string) {}})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return policy
}

func subjectOf(t *testing.T, inputs int, csv string) Subject {
	t.Helper()
	policy := load(t, testkit.Network(testkit.Rand(1), inputs, 2, 1), "")
	table, headings := readTable(t, csv, policy.Spec(), true)
	return Subject{Path: "a\nmodel", Model: policy.Model(), Spec: policy.Spec(), Points: table, Headings: headings}
}

// drafted also confirms that the points lie in the domain, with each suggestion uncommented.
func drafted(t *testing.T, subject Subject) *Draft {
	t.Helper()
	d, err := New(t.Context(), subject)
	if err != nil {
		t.Fatalf("%v for %q", err, subject.Headings)
	}
	if strings.Count(d.Text, "\n# assume ") != len(d.Suggestions) || strings.Contains(d.Text, "\nassume") {
		t.Fatalf("the suggestions are not all commented out:\n%s", d.Text)
	}
	texts := []string{d.Text}
	for _, s := range d.Suggestions {
		texts = append(texts, strings.Replace(d.Text, "# assume "+s.Condition, "assume "+s.Condition, 1))
	}
	for _, text := range texts {
		evaluator, err := load(t, subject.Model.Network, text).Evaluator(t.Context())
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		for p, point := range subject.Points.Texts() {
			if answer, err := evaluator.AtDecimals(t.Context(), point); err != nil || !answer.Inside {
				t.Fatalf("point %d is outside (%v) of\n%s", p, err, text)
			}
		}
	}
	return d
}

func conditions(d *Draft) (list []string) {
	for _, s := range d.Suggestions {
		list = append(list, s.Condition)
	}
	return list
}

func TestFindsThePlantedRelationsAndNoOthers(t *testing.T) {
	rng := testkit.Rand(2)
	csv := "episode,c,s,tap,minute,mode_0,mode_1,mode_2,a,b,total,mix,low,high,fixed,y0\n"
	for p := range 120 {
		angle, a, b, low := 7*rng.Float64(), rng.IntN(1000), rng.IntN(1000), rng.Float64()
		mode := [3]int{}
		mode[rng.IntN(3)] = 1
		csv += fmt.Sprintf("%d,%.6f,%.6f,%d,%d,%d,%d,%d,%de-3,%de-3,%de-3,%.5f,%v,%v,0.25,9\n", p, math.Cos(angle), math.Sin(angle), 10+p%3, -100+p%60,
			mode[0], mode[1], mode[2], a+20000, b+30000, a+b+50000, 70+0.25*low-1.5e-3*float64(a), low+40, low+40+0.1*rng.Float64())
	}
	d := drafted(t, subjectOf(t, 14, csv))
	want := []string{
		"tap in {10, 11, 12}", "exists k in -100..-41: minute == k", "mode[0] in {0, 1}", "mode[1] in {0, 1}", "mode[2] in {0, 1}",
		"mode[0] + mode[1] + mode[2] == 1", "total - a - b == 0", "abs(low - 6*a - 4*mix + 360) <= 0.00002", "abs(c^2 + s^2 - 1) <= 0.000002", "low <= high",
	}
	if got := conditions(d); !slices.Equal(got, want) || len(d.Observed) != 14 || strings.Count(d.Text, "observed") != 13 {
		t.Errorf("got %q in\n%s", got, d.Text)
	}
}

func TestOnePointBreaksARelation(t *testing.T) {
	csv := "a,b,c\n"
	for p := range 5000 { // more than the sample
		csv += fmt.Sprintf("%d.5,%d.5,%d.5\n", p%97, p%97, p%97+p%2)
	}
	subject := subjectOf(t, 3, strings.Replace(csv, "\n1.5,1.5,2.5\n", "\n1.5,9.5,1.49999999999999999999\n", 1))
	if d, err := New(t.Context(), subject); err != nil || !slices.Equal(conditions(d), []string{"a <= b"}) {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestAnyHeadingsGiveAFileThatReadsThem(t *testing.T) {
	pool := []string{
		"in", "IN", "if", "exists", "forall", "sum", "abs", "at", "pi", "time", "state", "stop", "action", "input", "inf", "k", "K", "y", "y0", "y7", "x", "x99", "e",
		"a b", "a_b", "a-b", "A_B", "a_b_", "2nd", "%", "größe", "gro\u0308sse", "\u0301", "电压", "m²", `say "hi"`, `back\`, "a#b", "“q”", "a,b", "a;b", "=cmd", "_",
		"v", "v_0", "v0", "v[0]", "v[0]|v[1]", "v_0|v_1", "V0|V1", "bus 0|bus 1", "if0|if1", "[0]|[1]", "_0|_1", "a[0][0]|a[0][1]", strings.Repeat("long", 40),
	}
	unfit := []string{"", "tab\there", "bell\a", "\xff", "\u202eabc", "twin|twin"} // no label can tell these
	for seed := range testkit.Trials(150) {
		rng := testkit.Rand(seed)
		headings := []string{"first"}
		for _, k := range rng.Perm(len(pool))[:5] {
			headings = append(headings, strings.Split(pool[k], "|")...)
		}
		if seed%4 == 0 {
			headings = slices.Insert(headings, 1, strings.Split(unfit[rng.IntN(len(unfit))], "|")...)
		}
		csv := ""
		for _, heading := range headings {
			csv += `,"` + strings.ReplaceAll(heading, `"`, `""`) + `"`
		}
		for p := range 4 {
			csv += "\n" + fmt.Sprint(p)
			for i := range headings {
				csv += fmt.Sprint(",", 20*i+p*(1+4*(i%2)))
			}
		}
		subject := subjectOf(t, len(headings), csv)
		d := drafted(t, subject)
		if seed%4 == 0 || len(slices.Compact(slices.Sorted(slices.Values(headings)))) < len(headings) {
			continue
		}
		again, _ := readTable(t, csv, load(t, subject.Model.Network, d.Text).Spec(), false)
		if !slices.Equal(again.Rows[1].Values, subject.Points.Rows[1].Values) {
			t.Errorf("%q is read otherwise with\n%s", headings, d.Text)
		}
	}
}

func TestExtremeNumbers(t *testing.T) {
	for _, csv := range []string{
		"1,2", "1e308,-1.7e308\n-1.7e308,1e308\n0,0\n1,1\n2,2\n3,3", "1e-400,0\n2e-400,1e-320\n3e-400,2e-320\n0,3e-320\n0,4e-320",
		"1e200,1e-200\n2e200,2e-200\n3e200,3e-200\n4e200,4e-200\n6e200,6e-200", "1.00000000000000000001,1\n1.00000000000000000002,1",
	} {
		drafted(t, subjectOf(t, 2, csv))
	}
}

func TestRangesSayWhereTheyComeFrom(t *testing.T) {
	subject := subjectOf(t, 4, "0.12345,0.12345,0.12345,0.12345\n0.98765,0.98765,0.98765,1.5")
	zero, one := new(big.Rat), big.NewRat(1, 1)
	for i, bounds := range [][2]*big.Rat{{nil, nil}, {zero, one}, {zero, nil}, {zero, one}} {
		subject.Spec.Variables[i].Lower, subject.Spec.Variables[i].Upper = bounds[0], bounds[1]
	}
	d := drafted(t, subject)
	const want = `input x0 in [0.123, 0.988]  # observed
input x1 in [0, 1]          # the model's; the points lie in [0.123, 0.988]
input x2 in [0, 0.988]      # the upper end is observed
input x3 in [0, 1.5]        # observed: the points leave the model's [0, 1]
`
	if !strings.Contains(d.Text, want) || !slices.Equal(d.Observed, []string{"x0", "x2", "x3"}) {
		t.Errorf("%q are observed in\n%s", d.Observed, d.Text)
	}
}

func TestAnInterruptGivesNoPartialDraft(t *testing.T) {
	subject := subjectOf(t, 3, "1,0,1\n0,1,1\n0.6,0.8,1.4\n-0.6,0.8,0.2\n0.8,-0.6,0.2\n-1,0,-1\n0,-1,-1")
	testkit.Interrupt(t, func(ctx context.Context) (string, error) {
		d, err := New(ctx, subject)
		if err != nil {
			return "", err
		}
		return d.Text, nil
	})
}

func TestFloat32BoundsAreShortUnlessAPointNeedsThemWhole(t *testing.T) {
	policy := load(t, testkit.Network(testkit.Rand(1), 1, 2, 1), "input x0 in [-1.2000000476837158, 0.699999988079071]")
	for csv, want := range map[string]string{"0\n0.7\n": "[-1.2, 0.7]", "-1.2000000476837158\n0\n": "[-1.2000000476837158, 0.7]"} {
		table, _ := readTable(t, csv, policy.Spec(), true)
		if d := drafted(t, Subject{Model: policy.Model(), Spec: policy.Spec(), Points: table}); !strings.Contains(d.Text, "input x0 in "+want) || len(d.Observed) > 0 {
			t.Errorf("want the model's range as %s in\n%s", want, d.Text)
		}
	}
}
