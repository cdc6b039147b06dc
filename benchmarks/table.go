package benchmarks

import (
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"eqtree/internal/display"
)

// WriteTable writes, for a person, the medians of each model, domain and
// strategy, and then the box plot in characters.
func WriteTable(w io.Writer, runs []Run) error {
	var text strings.Builder
	compared := ofExperiment(runs, strategiesExperiment)
	models := groupBy(compared, modelOf)
	for _, model := range models {
		for _, side := range groupBy(model, invariantsOf) {
			first := side[0]
			writeTable(&text, fmt.Sprintf("%s %s: %s", first.Model, invariantsOf(first), first.Domain), "strategy", side, strategyOf)
		}
	}
	if len(models) > 1 {
		for _, side := range groupBy(compared, invariantsOf) {
			writeTable(&text, fmt.Sprintf("All %d models %s", len(models), invariantsOf(side[0])), "strategy", side, strategyOf)
		}
	}
	if plot := plotOf(runs); len(column(compared, secondsOf)) > 0 {
		fmt.Fprintf(&text, "\n%s", plot.Text())
	}
	both := func(r Run) string { return r.Model + " " + strategyOf(r) }
	writeTable(&text, "Growth with the hidden width: random networks on [-1, 1] in each input", "network, strategy", ofExperiment(runs, widthExperiment), both)
	writeTable(&text, "Growth with the number of inputs: random networks on [-1, 1] in each input", "network, strategy", ofExperiment(runs, inputsExperiment), both)
	_, err := io.WriteString(w, text.String())
	return err
}

// writeTable writes one row for each label, and below them why any run stopped.
func writeTable(text *strings.Builder, title, heading string, runs []Run, label func(Run) string) {
	if len(runs) == 0 {
		return
	}
	fmt.Fprintf(text, "\n%s\n", display.Clean(title))
	all, width := groupBy(runs, label), len(heading)
	for _, series := range all {
		width = max(width, len(label(series[0])))
	}
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%-*s\truns\tnodes\tcompression\tmedian\tIQR\tLP calls\tpivots\tSAT calls\texact\tpeak heap\t\n", width, heading)
	var notes []string
	for _, series := range all {
		name := label(series[0])
		fmt.Fprintf(table, "%-*s\t%s\t\n", width, name, strings.Join(cells(series), "\t"))
		if note := describeStops(series); note != "" {
			if len(groupBy(series, modelOf)) == 1 {
				note += ": " + series[len(series)-1].Note
			}
			notes = append(notes, fmt.Sprintf("  %s: %s\n", name, display.Clean(note)))
		}
	}
	table.Flush()
	text.WriteString(strings.Join(notes, ""))
}

func cells(series []Run) []string {
	seconds := column(series, secondsOf)
	if len(seconds) == 0 {
		return []string{"0", "-", "-", series[0].Status, "-", "-", "-", "-", "-", "-"}
	}
	median := func(value func(Run) int64) float64 {
		return quantile(column(series, func(r Run) float64 { return float64(value(r)) }), 0.5)
	}
	count := func(value func(Run) int64) string {
		return display.Grouped(strconv.FormatFloat(math.Round(median(value)), 'f', 0, 64))
	}
	spread := "-"
	if len(seconds) > 1 {
		spread = duration(quantile(seconds, 0.75) - quantile(seconds, 0.25))
	}
	return []string{
		strconv.Itoa(len(seconds)), count(func(r Run) int64 { return r.Nodes }), medianRatio(series), duration(quantile(seconds, 0.5)), spread,
		count(func(r Run) int64 { return r.LPCalls }), count(func(r Run) int64 { return r.Pivots }),
		count(func(r Run) int64 { return r.SATCalls }), count(func(r Run) int64 { return r.ExactFallbacks }),
		byteSize(median(func(r Run) int64 { return r.PeakHeapBytes })),
	}
}

// medianRatio works in big numbers, as a wide network's ratio is beyond float64.
func medianRatio(series []Run) string {
	var ratios []*big.Float
	for _, r := range series {
		if r.Counts != nil {
			ratios = append(ratios, r.ratio())
		}
	}
	slices.SortFunc(ratios, (*big.Float).Cmp)
	median := new(big.Float).Add(ratios[(len(ratios)-1)/2], ratios[len(ratios)/2])
	switch size, _ := median.SetMantExp(median, -1).Float64(); {
	case size < 100:
		return median.Text('f', 1) + "x"
	case size < 1e7:
		return display.Grouped(median.Text('f', 0)) + "x"
	}
	return strings.NewReplacer("e+0", "e", "e+", "e").Replace(median.Text('e', 1)) + "x"
}

func byteSize(bytes float64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.0f kB", bytes/1e3)
	}
	return fmt.Sprintf("%.1f MB", bytes/1e6)
}
