package nnet

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// The function is 10·(relu(u + v) − 2·relu(u − 1) + 0.5) + 3 of u = (x0 − 1)/2 and v = x1/4.
const plain = `// a comment
2,2,1,2,
2,2,1,
0,
-5,-8,
5,8,
1,0,3,
2,4,10,
1,1,
1,0,
0,
-1,
1,-2,
0.5,
`

func TestDialects(t *testing.T) {
	for name, text := range map[string]string{
		"plain":            plain,
		"no comment":       strings.TrimPrefix(plain, "// a comment\n"),
		"more comments":    "\ufeff// one\n\n# two\n" + strings.Replace(plain, "1,1,\n", "// weights\n1,1, // first\n", 1),
		"no flag":          strings.Replace(plain, "0,\n-5", "-5", 1),
		"flag 1":           strings.Replace(plain, "0,\n-5", "1\n-5", 1),
		"CRLF and no ends": strings.ReplaceAll(plain, ",\n", "\r\n"),
		"no last line end": strings.TrimSpace(strings.ReplaceAll(plain, ",\n", "\n")),
		"prose for a flag": strings.Replace(plain, "0,\n-5", "No flag here\n-5", 1),
		"only the layers":  strings.Replace(plain, "2,2,1,2,", "2", 1),
		"spaces":           strings.ReplaceAll(plain, ",", " "),
		"biases in a row":  strings.Replace(plain, "0,\n-1,", "0,-1,", 1),
	} {
		model, err := Read(t.Context(), []byte(text))
		if err != nil || !Recognize([]byte(text)) {
			t.Fatalf("%s: %v", name, err)
		}
		for x, want := range map[[2]float64]float64{{5, 4}: 18, {-3, 0}: 8, {3, 2}: 23, {100, 100}: 28, {-100, 100}: 8, {5, -100}: -12} {
			if got := model.Network.Raw(x[:])[0]; got != want {
				t.Errorf("%s: at %v got %v, want %v", name, x, got, want)
			}
		}
		if !slices.Equal(model.Lower, []float64{-5, -8}) || !slices.Equal(model.Upper, []float64{5, 8}) {
			t.Errorf("%s: bounds %v to %v", name, model.Lower, model.Upper)
		}
	}
}

func TestOneInputWithAndWithoutFlag(t *testing.T) {
	for _, flag := range []string{"", "0,\n"} {
		model, err := Read(t.Context(), []byte("1,1,1,1,\n1,1,\n"+flag+"-3.4028235e38,\n2,\n0,0,\n1,1,\n3,\n1,\n"))
		if err != nil {
			t.Fatal(err)
		}
		if !math.IsInf(model.Lower[0], -1) || model.Upper[0] != 2 || model.Network.Raw([]float64{5})[0] != 7 {
			t.Errorf("flag %q: got %+v", flag, model)
		}
	}
}

func TestPlaceholdersMeanNoNormalisation(t *testing.T) {
	for lines, want := range map[string]float64{"0\n0\n0\n0\n": 1 + 3*50, "-10\n10\n0\n1\n": 1 + 3*10} {
		model, err := Read(t.Context(), []byte("1\n2, 1\n0\n"+lines+"3, 4\n1\n"))
		if err != nil || model.Network.Raw([]float64{50, 0})[0] != want {
			t.Errorf("%q: got %+v, %v", lines, model, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"2,2,1,\n", "2,2,2,\n", "line 3: the widths do not fit"},
		{"2,2,1,\n", "2,1e9,1,\n", "line 3: the layers' widths must be whole"},
		{"-5,-8,", "6,-8,", "minima first"},
		{"2,4,10,", "2,0,10,", "line 8: the means and ranges"},
		{"1,0,3,", "1,0,", "line 7: expected 3 numbers"},
		{"1,1,\n", "1,nan,\n", `line 9: "nan"`},
		{"1,1,\n", "1,inf,\n", "line 9: one of the weights of layer 1 is infinite"},
		{"1,1,\n", "1,1,1,\n", "line 9: 3 numbers do not fit"},
		{"0.5,\n", "0.5,\n7,\n", "line 15: there are more numbers"},
	} {
		if _, err := Read(t.Context(), []byte(strings.Replace(plain, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for length := range len(plain) - len(",\n") {
		if _, err := Read(t.Context(), []byte(plain[:length])); err == nil {
			t.Errorf("the first %d bytes were accepted", length)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(plain))
	f.Fuzz(func(t *testing.T, data []byte) {
		if model, err := Read(t.Context(), data); err == nil && (model.Network.Validate() != nil || len(model.Lower) != model.Network.Inputs()) {
			t.Errorf("invalid model %+v", model)
		}
	})
}

func TestExtraWidth(t *testing.T) {
	const header = "1,2,1,2\n2,1,1\n0\n0\n0\n0\n0\n"
	model, err := Read(t.Context(), []byte(header+"3, 4\n1\n"))
	if err != nil {
		t.Fatal(err)
	}
	if y := model.Network.Raw([]float64{1, -2}); y[0] != -4 || len(model.Assumed) != 1 {
		t.Errorf("got %v and %q", y, model.Assumed)
	}
	if _, err := Read(t.Context(), []byte(header+"3, 4\n1\n5\n6\n")); err == nil {
		t.Error("the weights of an uncounted layer were dropped")
	}
}
