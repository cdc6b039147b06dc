package points

import (
	"maps"
	"strings"
	"testing"
)

func TestNamedTakesEachColumnForItsOwnName(t *testing.T) {
	for _, c := range []struct {
		text               string
		required, optional []string
		want               map[string]float64
	}{
		{"x0,x1\n1,2\n", []string{"x0", "x1"}, []string{"gust", "step"}, map[string]float64{"x0": 1, "x1": 2}},
		{"w1,v_1,v_0\n3,2,1\n", []string{"v[0]", "v[1]"}, []string{"w[0]", "w[1]"}, map[string]float64{"v[0]": 1, "v[1]": 2, "w[1]": 3}},
		{"w0\n1\n", []string{"w0"}, []string{"w[0]"}, map[string]float64{"w0": 1}},
		{"x0\n1\n", []string{"angle"}, nil, nil},
		{"a,w,w\n1,2,3\n", []string{"a"}, []string{"w"}, nil},
	} {
		feed, _ := Open(t.Context(), "-", strings.NewReader(c.text))
		rows, err := feed.Named(c.required, c.optional, func(note string) { t.Error(note) })
		if (err != nil) != (c.want == nil) || err == nil && !maps.Equal(rows[0], c.want) {
			t.Errorf("%q: got %v, %v, want %v", c.text, rows, err, c.want)
		}
	}
}
