package benchmarks

import (
	"fmt"
	"io"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/points"
)

const (
	runColumns    = "experiment,model,invariants,domain,strategy,compress,workers,run,status,note,seconds,peak_heap_bytes"
	countsColumns = "leaves,nodes,depth,full_nodes,compression_ratio,lp_calls,pivots,sat_calls,exact_fallbacks"
)

// WriteCSV writes a header and one row for each run. Text that a spreadsheet
// would take for a formula gets a leading apostrophe.
func WriteCSV(w io.Writer, runs []Run) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s,%s\n", runColumns, countsColumns)
	for _, r := range runs {
		fmt.Fprintf(&text, "%s,%s,%t,%s,%s,%s,%d,%d,%s,%s,%s,%d,", r.Experiment, points.Field(r.Model), r.Invariants, points.Field(r.Domain),
			points.Field(string(r.Strategy)), r.Compress, r.Workers, r.Run, r.Status, points.Field(r.Note), display.Float(r.Seconds), r.PeakHeapBytes)
		if r.Counts == nil {
			fmt.Fprintln(&text, strings.Repeat(",", strings.Count(countsColumns, ",")))
			continue
		}
		ratio := ""
		if r.CompressionRatio != nil {
			ratio = display.Float(*r.CompressionRatio)
		}
		fmt.Fprintf(&text, "%d,%d,%d,%s,%s,%d,%d,%d,%d\n", r.Leaves, r.Nodes, r.Depth, r.FullNodes, ratio, r.LPCalls, r.Pivots, r.SATCalls, r.ExactFallbacks)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
