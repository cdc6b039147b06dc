package invariants

import (
	"fmt"
	"testing"
)

const moving = "next x0 = y0\nnext x1 = x0\n"

// badLoops are as badSources.
var badLoops = [][3]string{
	{"next x0 = 1\nnext x0 = 2", "2:6", "has its dynamics at a.inv:1:1 already"},
	{"next x0 = 1\nx0' = 2", "2:1", "one next or one derivative"},
	{"state v[2]\nnext v = 0\nv[1]' = 0", "3:1", "already"},
	{"state v[2]\nnext v = [1, 2, 3]", "2:10", "3 values to 2 states"},
	{"next y0 = 1", "1:6", "only an input or a state can move"},
	{"var w\nw' = 1", "2:1", "state w"},
	{"next z = 1", "1:6", "unknown name"},
	{"next x0 1", "1:9", `"="`},
	{"next x0 = x1 > 0", "1:11", "a number"},
	{"x0'' = 1", "1:4", ""},
	{"next x0 = x1'", "1:13", ""},
	{"next x0 = at(y0, x0 = 1)", "1:1", "no meaning along a run"},
	{"state s\ninput a = s\ninput b\nnext a = 1", "4:6", "moves with them"},
	{"state s = 1", "1:9", "init s == 0"},
	{"step 0", "1:6", "positive rational constant"},
	{"step x0", "1:6", "positive rational constant"},
	{"step pi", "1:6", "positive rational constant"},
	{"step 1\nstep 2", "2:6", "must agree"},
	{"init 3", "1:6", "a condition"},
	{"stop x0", "1:6", "a condition"},
	{"assert always x0 > 0", "1:1", "nothing moves"},
	{moving + "always x0 > 0", "3:1", "assert"},
	{moving + "assert always[2, 1] x0 > 0", "3:14", "is empty"},
	{moving + "assert eventually[0.2, 0.8] x0 > 0", "3:1", "no step falls in it"},
	{moving + "assert always[-1, 1] x0 > 0", "3:15", "from 0 on"},
	{moving + "assert always[0, 1) x0 > 0", "3:18", "closed"},
	{moving + "assert always[0, x1] x0 > 0", "3:18", "rational times"},
	{moving + "assert always[inf, inf] x0 > 0", "3:15", ""},
	{moving + "assert always[0, 1, 2] x0 > 0", "3:14", ""},
	{moving + "assert always[1] x0 > 0", "3:14", ""},
	{moving + "assert always x0", "3:15", "a condition"},
	{moving + "assert always other(y0) > 0", "3:1", "no meaning along a run"},
	{moving + "assert at(y0, x0 = 1) > 0 -> always x0 > 0", "3:1", "no meaning along a run"},
	{moving + "assert at(always x0 > 0, x0 = 1)", "3:1", "no meaning along a run"},
	{moving + "assert other(always y0 > 0)", "3:14", ""},
	{moving + "assert x0 > 0 and always x1 > 0", "3:8", "make two asserts"},
	{moving + "assert not always x0 > 0", "3:12", "combine only by"},
	{moving + "assert x0 > 0 or always x1 > 0", "3:18", "combine only by"},
	{moving + "assert (always x0 > 0) -> always x1 > 0", "3:9", "combine only by"},
	{moving + "assert x0 > 0 <-> always x1 > 0", "3:19", "combine only by"},
	{moving + "assert always eventually x0 > 0", "3:15", "combine only by"},
	{moving + "assert exists i in 0..1: always x0 > i", "3:26", "combine only by"},
	{moving + "assume always x0 > 0", "3:8", "belong in an assert"},
	{moving + "init eventually x0 > 0", "3:6", "belong in an assert"},
}

// goodLoops hold a text, and what describeLoop makes of it.
var goodLoops = [][2]string{
	{moving + "assert always x0 > 0", "1: next x0, next x1; always 0..inf"},
	{"step 0.1\nstep 1/10\nx0' = y0\nx1’ = x0\nassert eventually[0.01, 0.02] x0 > 0", "1/10: x0', x1'; eventually 1/100..1/50"},
	{"state v[2]\nforall i in 0..1: v[i]' = i\nnext x1 = 0\nassert forall i in 0..1: always[i, inf] v[i] > 0", "1: v[0]', v[1]', next x1; always 0..inf; always 1..inf"},
	{moving + "assert x0 > 0 -> (always[1, 2] x1 > 0) and (eventually x1 < 0)", "1: next x0, next x1; given, always 1..2; given, eventually 0..inf"},
	{moving + "assert always (x0 > 0 -> x1 > time)", "1 with a clock: next x0, next x1; always 0..inf"},
	{"input state\ninput stop\nvar time\nnext state = stop\nstop' = time\nstop stop > state", "1: next state, stop'"},
	{"input time\ninput b\nnext time = time + b", "1: next time"},
	{"state state\nlet time = 3\nnext state = time", "1: next state"},
	{"input state\ninput stop\noutput time\noutput b\nassume stop > state\nassert time > stop", "no loop"},
	{"bool stop\nvar state in [0, 1]\nlet time = 2*state\nassume stop -> time > 1", "no loop"},
}

func describeLoop(spec *Spec) string {
	if spec.Loop == nil {
		return "no loop"
	}
	text, separator := spec.Loop.Period.RatString()+map[bool]string{true: " with a clock"}[spec.Loop.Clock >= 0], ": "
	for _, m := range spec.Loop.Motions {
		text += separator + fmt.Sprintf(map[bool]string{false: "next %s", true: "%s'"}[m.Derivative], spec.Variables[m.Variable].Name)
		separator = ", "
	}
	for _, a := range spec.Asserts {
		for _, c := range a.Temporal.Claims {
			to := "inf"
			if c.To != nil {
				to = c.To.RatString()
			}
			text += fmt.Sprintf("; %s%s %s..%s", map[bool]string{true: "given, "}[c.Premise != nil], map[bool]string{false: "always", true: "eventually"}[c.Eventually], c.From.RatString(), to)
		}
	}
	return text
}

func TestLoopsAreRead(t *testing.T) {
	for _, c := range goodLoops {
		if got := describeLoop(mustParse(t, Options{}, c[0])); got != c[1] {
			t.Errorf("%s\nis read as %s, want %s", c[0], got, c[1])
		}
	}
}

func TestErrorsInLoopsNameThePlace(t *testing.T) {
	for _, c := range badLoops {
		t.Run(c[0], func(t *testing.T) {
			_, err := parse(Options{}, c[0])
			requireError(t, err, "a.inv:"+c[1], c[2])
		})
	}
}

func TestOnlyTheClockInATreesDomainIsTheTime(t *testing.T) {
	const loop = "next x0 = time"
	for domain, isClock := range map[string]bool{loop: true, loop + "\nassume time <= 5": true, "var time in [0, 1]\n" + loop: false} {
		if got := mustParse(t, Options{Base: mustParse(t, Options{}, domain).Text}, loop).Loop.Clock; (got >= 0) != isClock {
			t.Errorf("on the domain of\n%s\nthe clock is %d", domain, got)
		}
	}
}

func TestAPlantLeavesTheDomainAlone(t *testing.T) {
	const domain = "input a in [0, 1]\ninput b in [0, 2]\n"
	plain, looped := mustParse(t, Options{}, domain), mustParse(t, Options{}, domain+"init a == 0\nnext a = y0\nb' = abs(a)\nstop b > 1\nassert always a < 1")
	if looped.Text != plain.Text {
		t.Errorf("the domain is\n%s", looped.Text)
	}
}
