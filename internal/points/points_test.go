package points

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"eqtree/internal/exact"
	"eqtree/internal/testkit"
	"eqtree/invariants"
)

var car = []invariants.Variable{{Name: "position", Label: "Car-0.x"}, {Name: "top_speed"}}

func format(row *Row) string {
	var cells []string
	for _, x := range row.Exact() {
		cells = append(cells, exact.String(x))
	}
	return strings.Join(cells, " ")
}

// readAll returns the points as "a b|c d".
func readAll(r io.Reader, inputs []invariants.Variable) (string, error) {
	reader, err := NewReader("p.csv", r, inputs)
	if err != nil {
		return "", err
	}
	var rows []string
	for {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(rows, "|"), nil
		} else if err != nil {
			return "", err
		}
		rows = append(rows, format(row))
	}
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var sameFiles = map[string]string{
	"bare":                  "-1.125,0.5\n2,3\n",
	"no last line end":      "-1.125,0.5\n2,3",
	"header":                "position,top_speed\n-1.125,0.5\n2,3\n",
	"label and xN":          "X1,Car-0.x\n0.5,-1.125\n3,2\n",
	"name before xN":        "x0,position,top_speed\n9,-1.125,0.5\n9,2,3\n",
	"case and spaces":       " POSITION , Top Speed \n -1.125 , 0.5 \n2,\u00a03\n",
	"BOM and CRLF":          "\ufeffposition,top_speed\r\n-1.125,0.5\r\n2,3\r\n",
	"BOM without header":    "\ufeff-1.125,0.5\n2,3\n",
	"CR":                    "position,top_speed\r-1.125,0.5\r2,3\r",
	"UTF-16LE":              utf16(unicode.LittleEndian, "position\ttop_speed\r\n−1.125\t0.5\r\n2\t3\r\n"),
	"UTF-16BE":              utf16(unicode.BigEndian, "-1.125,0.5\n2,3"),
	"decimal commas":        "position;top_speed\n-1,125;0,5\n2;3\n",
	"bare decimal commas":   "-1,125;0,5\n2;3\n",
	"quoted decimal commas": "position,top_speed\n\"-1,125\",\"0,5\"\n2,3\n",
	"tabs, decimal commas":  "-1,125\t0,5\n2\t3\n",
	"semicolons and points": "-1.125;0.5\n2;3\n",
	"empty cell in tabs":    "note\tposition\ttop_speed\n\t-1.125\t0.5\n\t2\t3\n",
	"NumPy":                 "# position top_speed\n-1.125e+00 5.0e-01\n2.0e+00   3.0e+00\n",
	"blank rows":            "\n,\nposition,top_speed\n\n-1.125,0.5\n  \n,,\n2,3\n,\n\n",
	"title":                 "Run 7, \"cold\" start\nRows:,2\n\nposition,top_speed\n-1.125,0.5\n2,3\n",
	"title with the names":  "position and top_speed over time\nby day\nposition;top_speed\n-1,125;0,5\n2;3\n",
	"title without header":  "Samples\n-1.125,0.5\n2,3\n",
	"index and extras":      ",top_speed,note,position\n0,0.5,\"a\x00,\nb\",-1.125\n#1,3,caf\xe9,2\n",
	"numbered by pandas":    ",0,1\n0,-1.125,0.5\n1,2,3\n",
	"trailing separator":    "position,top_speed,\n-1.125,0.5,\n2,3,\n",
	"sep line":              "sep=|\nposition|top_speed\n-1.125|0.5\n2|3\n",
	"comments and fence":    "```csv\n# by hand\n-1.125,0.5\n# more, later\n+2.,3\n```\n",
	"joined files":          "position,top_speed\n-1.125,0.5\n\ufeffposition,top_speed\n2,3\n",
	"full width":            "－１.１２５,.5\n２,3\n",
}

func TestSameHoweverSaved(t *testing.T) {
	for name, text := range sameFiles {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, err := readAll(r, car); got != "-1.125 0.5|2 3" {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

func TestAPointThatMayNumberTheColumnsIsNoted(t *testing.T) {
	for text, want := range map[string]int{"0,1\n2,3\n": 1, "0.0,1.0\n": 0, "1,0\n0,1\n": 0, "x0,x1\n0,1\n": 0} {
		reader, err := NewReader("p.csv", strings.NewReader(text), car)
		if err != nil {
			t.Fatal(err)
		}
		if row, err := reader.Next(); err != nil || row.Values[0]+row.Values[1] != 1 || len(reader.Notes()) != want {
			t.Errorf("%q: got %v, %v, notes %q", text, row, err, reader.Notes())
		}
	}
}

func TestLaterRowShowsTheMark(t *testing.T) {
	if got, err := readAll(strings.NewReader("1.234;5\n2.345;6\n\n0.5;7\n8;9\n"), car); got != "1.234 5|2.345 6|0.5 7|8 9" {
		t.Errorf("got %q, %v", got, err)
	}
}

var badFiles = map[string]string{
	"":                                       "p.csv: there are no points",
	"1,2\n\n3\n":                             "p.csv:3: this row has 1 value, but the model has 2 inputs",
	"0,1,2\n":                                "p.csv:1: this row has 3 values, but the model has 2 inputs (position,top_speed); to leave out",
	"position,top_speed\n0,5,1,5\n":          "p.csv:2: this row has 4 values, but the header has 2; decimal commas",
	"position,top_speed,y\n1,2\n":            "p.csv:2: this row has 2 values, but the header has 3",
	"title\n\nposition,speed\n1,2\n":         "p.csv:3: the input top_speed is missing",
	"x1,x2\n1,2\n":                           "p.csv:1: the input position is missing",
	"a,b\n1,2\n":                             `p.csv:1: "a,b" is neither`,
	"nan,2\n1,2\n":                           `p.csv:1: position (column 1) is "nan"`,
	"#N/A,2\n1,2\n":                          `p.csv:1: position (column 1) is "#N/A"`,
	"1,2\n#N/A,2\n":                          `p.csv:2: position (column 1) is "#N/A"`,
	"position,Car-0.x,top_speed\n1,2,3\n":    `p.csv:1: both "position" (column 1) and "Car-0.x" (column 2)`,
	"position,top_speed\nm,m/s\n1,2\n":       `p.csv:2: "m,m/s" holds no number; if it is a row of units`,
	"position,top_speed\r\n1,2\r\n3,inf\r\n": `p.csv:3: top_speed (column 2) is "inf"`,
	"1,2\n0x10,1\n":                          `p.csv:2: position (column 1) is "0x10"`,
	"1,2\n,3\n":                              "p.csv:2: position (column 1) is empty",
	"1,1e309\n":                              "p.csv:1: top_speed (column 2) is \"1e309\", which is beyond",
	"1,1e-99999999\n":                        "p.csv:1: top_speed (column 2) is \"1e-99999999\", but a number's exponent",
	"1.234;5\n6;7\n":                         `p.csv:1: position (column 1) is "1.234", where "." may mark decimals or thousands; write 1.2340 or 1234`,
	"\"1,234\",5\n":                          `p.csv:1: position (column 1) is "1,234", where ","`,
	"\"1,234\",5\n0.5,1\n":                   `p.csv:1: position (column 1) is "1,234", but line 2 marks decimals with "."`,
	"0,5;1\n1.234;1\n":                       `p.csv:2: position (column 1) is "1.234", but line 1`,
	"position,top_speed,c\n1,2,\"open\n3,4,x": "p.csv:2: a quotation mark",
	"1\x00,\x002\x00":                         "p.csv: this is not CSV text",
}

func TestErrorsNameThePlace(t *testing.T) {
	for text, want := range badFiles {
		if got, err := readAll(strings.NewReader(text), car); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want %s", text, got, err, want)
		}
	}
}

type repeated byte

func (c repeated) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(c)}, len(p))), nil
}

func TestEndlessRowIsRefused(t *testing.T) {
	for _, start := range []string{"", "1,2\n\""} {
		if _, err := readAll(io.MultiReader(strings.NewReader(start), repeated('7')), car); err == nil || !strings.Contains(err.Error(), "16 MiB") {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

func TestReadsNoFurtherThanThePoint(t *testing.T) {
	rest := iotest.ErrReader(errors.New("read too far"))
	reader, err := NewReader("-", io.MultiReader(strings.NewReader("A title\n0.1,2\n"), rest), car)
	if err != nil {
		t.Fatal(err)
	}
	row, err := reader.Next()
	if err != nil || row.Line != 2 || row.Values[0] != 0.1 || row.Clone().Text(0) != "0.1" || len(reader.Notes()) != 1 {
		t.Fatalf("got %v, %v, notes %q", row, err, reader.Notes())
	}
}

func TestParseAt(t *testing.T) {
	for text, want := range map[string]string{
		"0.1,-2": "0.1 -2", " [0.1, −2] ": "0.1 -2", "(0.1,-2)": "0.1 -2", "0.1 -2": "0.1 -2", "0,1;-2": "0.1 -2",
		"x1=-2, Position = 0.1": "0.1 -2", `["1/3", "-4/2"]`: "1/3 -2",
		"0.1":               "--at has 1 value, but the model has 2 inputs (position,top_speed)",
		"0,1,2":             "--at has 3 values",
		"1,nan":             `--at: top_speed is "nan"`,
		"1/0,1":             `--at: position is "1/0"`,
		"1,234;1":           `--at: position is "1,234", where`,
		"position=1,2":      "--at: the input top_speed is missing",
		"position=1,pace=2": "--at: the input top_speed is missing",
	} {
		row, err := ParseAt("--at", text, car)
		if err == nil && format(row) != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %s", text, row, err, want)
		}
	}
}

func TestField(t *testing.T) {
	for name, want := range map[string]string{
		"force": "force", "=1+1": "'=1+1", " @a": "' @a", "-x": "'-x", "＝a": "'＝a", "\tq": "'\tq", `a,"b"`: `a,"b"`, "a;=b": "a;=b",
	} {
		cells, err := csv.NewReader(strings.NewReader(Field(name))).Read()
		if err != nil || len(cells) != 1 || cells[0] != want {
			t.Errorf("%q: got %q, %v; want %q", name, cells, err, want)
		}
	}
}

func requireNearest(t *testing.T, row *Row) {
	for i, x := range row.Exact() {
		if nearest, _ := x.Float64(); nearest != row.Values[i] {
			t.Fatalf("%s was read as %v, not %v", row.Text(i), row.Values[i], nearest)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, text := range sameFiles {
		f.Add(text)
	}
	for text := range badFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if row, err := ParseAt("--at", text, car); err == nil {
			requireNearest(t, row)
		}
		reader, err := NewReader("p.csv", strings.NewReader(text), car[:1+len(text)%2])
		for line := 0; err == nil; {
			var row *Row
			if row, err = reader.Next(); err == nil {
				if row.Line <= line {
					t.Fatalf("line %d follows line %d", row.Line, line)
				}
				line = row.Line
				requireNearest(t, row)
			}
		}
		if !errors.Is(err, io.EOF) && !strings.HasPrefix(err.Error(), "p.csv:") {
			t.Fatalf("the error names no file: %v", err)
		}
	})
}

func BenchmarkMillionPoints(b *testing.B) {
	var file bytes.Buffer
	rng := testkit.Rand(1)
	for range 1_000_000 {
		fmt.Fprintf(&file, "%v,%v\n", rng.NormFloat64(), rng.NormFloat64())
	}
	b.ReportAllocs()
	for b.Loop() {
		reader, err := NewReader("p.csv", bytes.NewReader(file.Bytes()), car)
		for err == nil {
			_, err = reader.Next()
		}
		if !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	}
}

func TestAnElementHasThreeSpellings(t *testing.T) {
	inputs := []invariants.Variable{{Name: "v[0]"}, {Name: "v[1]"}, {Name: "v1"}}
	for header, want := range map[string]string{
		"v[1],v1,v[0]": "[2 0 1]", "V_1,v1,V0": "[2 0 1]", "x2,v 0,x1": "[1 2 0]",
		"v0,v1,v2": "v[1] is missing", "v0,v_0,v_1,v1": "may mean v[0]",
	} {
		if got := fmt.Sprint(Columns(strings.Split(header, ","), inputs)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", header, got, want)
		}
	}
}
