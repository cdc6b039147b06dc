package points

import (
	"reflect"
	"strings"
	"testing"
)

func TestTableKeepsEveryRowOrNamesTheFault(t *testing.T) {
	read := func(text string) (*Table, error) {
		feed, _ := Open(t.Context(), "-", strings.NewReader(text))
		return feed.Table(car, func(note string) { t.Error(note) }, func(float64, string) {})
	}
	table, err := read("top_speed,position\n1,0.1\n\n2,-3e-1\n")
	if err != nil || !reflect.DeepEqual(table.Values(), [][]float64{{0.1, 1}, {-0.3, 2}}) || table.Texts()[1][0] != "-3e-1" || table.Place(1) != "stdin:4" {
		t.Errorf("got %v, %v", table, err)
	}
	for text, want := range map[string]string{"1,2\n3,NaN\n": "stdin:2: top_speed", "position,top_speed\n": "no points"} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
