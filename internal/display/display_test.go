package display

import (
	"testing"
)

func TestNumbersDoNotPassForRounderOnes(t *testing.T) {
	for v, want := range map[float64]string{
		0.5: "0.5", 2: "2", 1.9999999: "1.9999999", 0.5000000001: "0.5000000001", 0.123456789: "0.12346",
		123456789: "123460000", 1.23456789e-9: "1.2346e-09", 1.7976931348623157e308: "1.79769e+308",
	} {
		if got := Number(v, DefaultDigits); got != want {
			t.Errorf("%v reads %s, want %s", v, got, want)
		}
	}
}

func TestCleanNeutralisesControlCharacters(t *testing.T) {
	if got, want := Clean("größe\x1b[2J\n\u202e\u2028\xff"), `größe\x1b[2J\n\u202e\u2028\xff`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := CleanLines("a\n\tb\r"), "a\n\tb\\r"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNearest(t *testing.T) {
	for typed, want := range map[string]string{"biuld": "build", "evaluate": "eval", "EVAL": "eval", "verfy": "verify", "x": "", "": "", "zebra": ""} {
		if got := Nearest(typed, []string{"build", "eval", "verify"}); got != want {
			t.Errorf("%q suggests %q, want %q", typed, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 leaves", 1: "1 leaf", 999: "999 leaves", 1451805: "1,451,805 leaves"} {
		if got := Count(n, "leaf", "leaves"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
