package benchmarks

import (
	"fmt"
	"io"
	"path/filepath"

	"eqtree/internal/display"
	"eqtree/internal/style"
)

// WritePlot draws a box plot of each strategy's times, over all runs and models,
// as PNG or SVG. It leaves out the random networks of Paper.
func WritePlot(w io.Writer, runs []Run, svg bool) error {
	if svg {
		return plotOf(runs).Draw(w, style.SVG)
	}
	return plotOf(runs).Draw(w, style.PNG)
}

// WritePlotPDF is WritePlot as PDF.
func WritePlotPDF(w io.Writer, runs []Run) error { return plotOf(runs).Draw(w, style.PDF) }

func plotOf(runs []Run) *boxPlot {
	runs = ofExperiment(runs, strategiesExperiment)
	plot, models := &boxPlot{Title: "Build time"}, groupBy(runs, modelOf)
	if len(models) == 1 {
		plot.Title += " of " + display.Clean(filepath.Base(runs[0].Model))
	} else {
		plot.Title += fmt.Sprintf(" of %d models", len(models))
	}
	for _, side := range groupBy(runs, invariantsOf) {
		group := boxGroup{Name: invariantsOf(side[0])}
		for _, series := range groupBy(side, strategyOf) {
			group.Boxes = append(group.Boxes, timeBox{Name: strategyOf(series[0]), Seconds: column(series, secondsOf), Note: describeStops(series)})
		}
		plot.Groups = append(plot.Groups, group)
	}
	return plot
}
