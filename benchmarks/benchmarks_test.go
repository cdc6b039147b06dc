package benchmarks

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"eqtree/internal/testkit"
	"eqtree/tree"
)

func randomCase(t *testing.T, inputs, width int) Case {
	t.Helper()
	name, model, spec, err := randomSubject(inputs, width)
	if err != nil {
		t.Fatal(err)
	}
	return Case{Name: name, Model: model, Spec: spec, Invariants: true}
}

func compare(t *testing.T, options Options, cases ...Case) []Run {
	t.Helper()
	runs, err := Compare(t.Context(), cases, options)
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func TestCompleteStrategiesAgreeAndInvariantsPrune(t *testing.T) {
	boxed := randomCase(t, 2, 4)
	bare, err := boxed.WithoutInvariants()
	if err != nil {
		t.Fatal(err)
	}
	runs := compare(t, Options{Runs: 2}, boxed, bare)
	if len(runs) != 2*2*6 {
		t.Fatalf("got %d runs", len(runs))
	}
	pruned := map[bool]int64{true: runs[5].Nodes, false: runs[len(runs)-1].Nodes}
	for _, r := range runs {
		want := pruned[r.Invariants]
		switch r.Strategy {
		case tree.None:
			want = 511
		case tree.Interval:
			want = max(want, r.Nodes)
		}
		if r.Nodes != want || *r.CompressionRatio != 511/float64(want) || r.PeakHeapBytes <= 0 || r.Strategy == tree.Simplex && r.LPCalls == 0 {
			t.Errorf("want %d nodes, got %+v %+v", want, r, r.Counts)
		}
	}
	if pruned[true] >= pruned[false] {
		t.Errorf("the box pruned nothing: %v", pruned)
	}
}

func TestStopsAreRowsAndAreNotRepeated(t *testing.T) {
	runs := compare(t, Options{Strategies: []tree.Strategy{tree.None, tree.Interval}, Timeout: 20 * time.Millisecond}, randomCase(t, 2, 32))
	if len(runs) != 2 || runs[0].Status != statusRefused || !strings.Contains(runs[0].Note, "2^64") || runs[1].Status != statusTimeout {
		t.Fatalf("got %+v", runs)
	}
	var text strings.Builder
	if err := errors.Join(WriteTable(&text, runs), WritePlot(&text, runs, true)); err != nil || !strings.Contains(text.String(), "interval: timeout: no tree within") {
		t.Errorf("got %v and\n%s", err, &text)
	}
}

func TestAnInterruptKeepsTheRunsSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runs, err := Compare(ctx, []Case{randomCase(t, 1, 2)}, Options{Progress: func(next Run) {
		if next.Run == 2 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || len(runs) != 6 {
		t.Errorf("got %d runs and %v", len(runs), err)
	}
}

func TestHeapWatchCountsOnlyItsOwnRun(t *testing.T) {
	const size = 8 << 20
	watch := watchHeap()
	block := make([]byte, size)
	large := watch.stop()
	small := watchHeap().stop()
	runtime.KeepAlive(block)
	if large < size*9/10 || large > 2*size || small > size/10 {
		t.Errorf("got %d bytes for a block of %d, and then %d for nothing", large, size, small)
	}
}

func TestCSVMatchesJSONAndTheManual(t *testing.T) {
	subject := randomCase(t, 2, 4)
	subject.Name = `=SUM(1,"2")`
	runs := compare(t, Options{Strategies: []tree.Strategy{tree.Auto, tree.None}, Runs: 1, MaxLeaves: 100}, subject)
	var file bytes.Buffer
	if err := WriteCSV(&file, runs); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(&file).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Fatalf("got %v and %q", err, rows)
	}
	manual, err := os.ReadFile(testkit.Root("docs", "bench.md"))
	if err != nil {
		t.Fatal(err)
	}
	for i, run := range runs {
		var fields map[string]any
		data, err := json.Marshal(run)
		if err = errors.Join(err, json.Unmarshal(data, &fields)); err != nil {
			t.Fatal(err)
		}
		fields["model"] = "'" + subject.Name
		for j, name := range rows[0] {
			cell, want := rows[i+1][j], ""
			if value, ok := fields[name]; ok {
				want = fmt.Sprint(value)
			}
			var number float64
			if _, isNumber := fields[name].(float64); isNumber && json.Unmarshal([]byte(cell), &number) == nil {
				cell = fmt.Sprint(number)
			}
			if delete(fields, name); cell != want || !bytes.Contains(manual, []byte("`"+name+"`")) {
				t.Errorf("%s is %q in CSV and %q in JSON, or the manual omits it", name, cell, want)
			}
		}
		if len(fields) > 0 {
			t.Errorf("CSV lacks %v", fields)
		}
	}
}

func TestTableAndPlotOfKnownRuns(t *testing.T) {
	var runs []Run
	for i, seconds := range []float64{0.004, 0.001, 0.002, 0.1, 0.003} {
		counts := &Counts{Nodes: 4, FullNodes: "1" + strings.Repeat("0", 400)}
		runs = append(runs, Run{Experiment: strategiesExperiment, Model: "<a&\x1b\uffff>", Strategy: tree.Auto, Run: i + 1, Status: statusDone, Seconds: seconds, Counts: counts})
	}
	var table, svg, picture bytes.Buffer
	if err := errors.Join(WriteTable(&table, runs), WritePlot(&svg, runs, true), WritePlot(&picture, runs, false)); err != nil {
		t.Fatal(err)
	}
	if text := strings.Join(strings.Fields(table.String()), " "); !strings.Contains(text, "auto 5 4 2.5e399x 3 ms 2 ms") ||
		!strings.Contains(text, "auto -------====|=== o") || strings.Contains(text, "\x1b") {
		t.Errorf("got\n%s", &table)
	}
	var drawing struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(svg.Bytes(), &drawing); err != nil || !strings.Contains(strings.Join(drawing.Texts, "\n"), "Build time of <a&") {
		t.Errorf("got %v and %q", err, drawing.Texts)
	}
	if _, err := png.Decode(&picture); err != nil {
		t.Error(err)
	}
	runs = append(runs, Run{Experiment: strategiesExperiment, Model: "b", Strategy: tree.Auto, Run: 1, Status: statusTimeout})
	if err := WriteTable(&table, runs); err != nil || !strings.Contains(table.String(), "auto: timeout on 1 of 2 models") {
		t.Errorf("got %v and\n%s", err, &table)
	}
}
