package benchmarks

import (
	"fmt"
	"slices"
	"strings"
)

// groupBy gathers the runs that share a key, in the order of first appearance.
func groupBy(runs []Run, key func(Run) string) (groups [][]Run) {
	index := map[string]int{}
	for _, r := range runs {
		i, seen := index[key(r)]
		if !seen {
			i, index[key(r)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

func modelOf(r Run) string    { return r.Model }
func strategyOf(r Run) string { return string(r.Strategy) }
func secondsOf(r Run) float64 { return r.Seconds }

func invariantsOf(r Run) string {
	if r.Invariants {
		return "with invariants"
	}
	return "without invariants"
}

func ofExperiment(runs []Run, experiment string) []Run {
	return slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.Experiment != experiment })
}

// column returns a value of each finished run, sorted.
func column(runs []Run, value func(Run) float64) (values []float64) {
	for _, r := range runs {
		if r.Counts != nil {
			values = append(values, value(r))
		}
	}
	slices.Sort(values)
	return values
}

// describeStops says which runs of a series did not finish, as its figures leave them out.
func describeStops(series []Run) string {
	var notes []string
	stopped := slices.DeleteFunc(slices.Clone(series), func(r Run) bool { return r.Counts != nil })
	models := len(groupBy(series, modelOf))
	for _, alike := range groupBy(stopped, func(r Run) string { return r.Status }) {
		note := alike[0].Status
		switch {
		case models > 1:
			note += fmt.Sprintf(" on %d of %d models", len(alike), models)
		case alike[0].Run > 1:
			note += fmt.Sprintf(" in run %d", alike[0].Run)
		}
		notes = append(notes, note)
	}
	return strings.Join(notes, ", ")
}
