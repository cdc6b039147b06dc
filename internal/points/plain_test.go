package points

import (
	"fmt"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
)

// The same file must give the same rows, lines and error whichever way each row is read.
func TestPlainRowsAreReadAsAnyOther(t *testing.T) {
	inputs := []invariants.Variable{{Name: "a"}, {Name: "b"}}
	cells := []string{"1.5", "-2", "0.12345678901234567", "+.5e-3", "7.", "1e400", "1,5", " 3", `"4"`, "\"x\ny\"", "", "x", "1e", "--1", "#", "1.234"}
	plain := 0
	for seed := range 300 {
		rng, separator := testkit.Rand(seed), []string{",", ";", "\t", " "}[seed%4]
		text := strings.Join([]string{"b", "note", "a"}, separator) + "\n"
		for range 40 {
			var row []string
			for column := range []int{3, 3, 3, 3, 3, 0, 3 + rng.IntN(40)/39}[rng.IntN(7)] {
				odd := column == 1 && seed%4 < 3 && seed%8 > 3 || rng.IntN(60) == 0
				row = append(row, cells[rng.IntN(map[bool]int{false: 5, true: len(cells)}[odd])])
			}
			text += strings.Join(row, separator) + "\n"
		}
		read := func(plainly bool) (all string) {
			r, err := NewReader("f", strings.NewReader(text), inputs)
			if err == nil && !plainly {
				r.inputOf = nil
			}
			for err == nil {
				var row *Row
				skipped := r.skipped
				row, err = r.Next()
				all, plain = all+fmt.Sprintln(row, err), plain+r.skipped-skipped
			}
			return all
		}
		if got, want := read(true), read(false); got != want {
			t.Fatalf("%q gives\n%s\nwant\n%s", text, got, want)
		}
	}
	if plain < 1000 {
		t.Errorf("only %d rows were plain", plain)
	}
}
