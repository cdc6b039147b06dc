package main

import (
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/tree"
	"eqtree/verify"
)

func init() {
	register(&command{
		name:    "regions",
		usage:   "SOURCE [SPEC...]",
		summary: "list the reachable regions, or a tree's leaves",
		details: `A region is a set of inputs on which the network is one affine map. Each comes with its rules, its
formula or action, the range of each output, a point inside, its bounding box and the largest box
inside. They are printed as they are found, and no tree is built. For a TREE, the leaves that the
SPECs make unreachable are named too.`,
		examples: []string{
			"eqtree regions car.onnx car.inv --limit 3",
			"eqtree regions car.onnx car.inv --where 'velocity > 0 and force < 0' --format csv",
			"eqtree regions car.eqt valley.inv",
			"eqtree regions car.eqt --points episodes.csv --limit 10",
		},
		minArgs: 1,
		groups:  modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			r := new(regionsRun)
			flags.StringArrayVar(&r.where, "where", nil, "list only the regions in which `COND` holds somewhere; repeatable")
			flags.StringVar(&r.format, "format", "", "print as `F`: text (the default), csv or json")
			flags.Int64Var(&r.limit, "limit", 0, "stop after `N` regions (default all)")
			flags.IntVar(&r.digits, "digits", 0, "give each range and box to `N` digits of its width (default 5 in text, else 9)")
			r.points = definePoints(flags, "to list first the regions with the most of them")
			defineVisited(flags, &r.visitedOnly, "leave out")
			return r.run
		},
	})
}

// A regionsRun is the flags of one listing, and how far it has come.
type regionsRun struct {
	where       []string
	format      string
	limit       int64
	digits      int
	points      *pointsFlag
	visitedOnly bool

	in      *invocation
	src     *eqtree.Policy
	started time.Time
	visits  *tree.Visits // of --points, or else those that the tree holds; or nil
	covered int          // the points in the listed regions
	listed  int64
	spans   []regionsSpan // of unreachable leaves
	limited bool          // --limit ended the list
	stopped error         // or this did
}

// A regionsSpan is a run of leaves, by their numbers.
type regionsSpan struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// A regionsPrinter writes one format.
type regionsPrinter interface {
	begin() error
	region(number int64, r *verify.Region) error
	unreachable(r *verify.Region)
	end() error
}

func (run *regionsRun) run(in *invocation) (err error) {
	run.in, run.started = in, time.Now()
	if err := run.checkFlags(); err != nil {
		return err
	}
	if run.src, err = in.load(in.args); err != nil {
		return err
	}
	if err := run.src.RequireDomain(); err != nil {
		return err
	}
	options := verify.RegionOptions{Where: run.condition(), Workers: in.workers, VisitedOnly: run.visitedOnly}
	if _, options.Visits, err = run.points.visits(in, run.src); err != nil {
		return err
	}
	if run.visits = options.Visits; run.visits == nil && run.src.Tree() != nil {
		run.visits = run.src.Tree().Visits()
	}
	printer := run.newPrinter()
	options.Digits = run.digits
	if err := run.list(printer, options); err != nil {
		return err
	}
	in.stderr.clearBar()
	if err := printer.end(); err != nil {
		return err
	}
	return run.stopped
}

func (run *regionsRun) checkFlags() error {
	switch in := run.in; {
	case run.format != "" && run.format != "text" && run.format != "csv" && run.format != "json":
		return in.usageError("--format %s is unknown; choose text, csv or json", run.format)
	case in.json && run.format != "" && run.format != "json":
		return in.usageError("--json contradicts --format %s; drop one", run.format)
	case in.flags.Changed("limit") && run.limit < 1:
		return in.usageError("--limit must be at least 1; leave it out to list every region")
	case in.flags.Changed("digits") && (run.digits < 1 || run.digits > display.MaxDigits):
		return in.usageError("--digits must be from 1 to %d", display.MaxDigits)
	case len(run.where) > 1:
		return in.usageError("--where is given twice; join the conditions with `and`")
	case len(run.where) == 1 && strings.TrimSpace(run.where[0]) == "":
		return in.usageError("--where is empty; give a condition, such as 'x0 > 0'")
	}
	run.in.json = run.in.json || run.format == "json"
	return nil
}

func (run *regionsRun) newPrinter() regionsPrinter {
	switch {
	case run.in.json:
		return &regionsJSON{regionsRun: run}
	case run.format == "csv":
		return &regionsCSV{regionsRun: run}
	case run.digits == 0:
		run.digits = display.DefaultDigits
	}
	return &regionsText{regionsRun: run}
}

func (run *regionsRun) condition() string { return strings.Join(run.where, "") }

// list prints nothing before the first result, so that bad input leaves stdout empty.
func (run *regionsRun) list(printer regionsPrinter, options verify.RegionOptions) error {
	in, begun := run.in, false
	flusher := newRegionsFlusher(in)
	defer flusher.stop()
	for r, err := range run.src.Regions(in.ctx, options) {
		if run.stopped = err; err != nil && !begun && !fault.IsNoAnswer(err) {
			return err
		}
		if err != nil {
			break
		}
		flusher.Lock()
		if !begun {
			begun, err = true, printer.begin()
		}
		if err == nil {
			err = run.add(printer, r)
		}
		flusher.Unlock()
		if run.limited = run.listed == run.limit && run.limit > 0; run.limited || err != nil {
			return err
		}
	}
	if begun {
		return nil
	}
	flusher.Lock()
	defer flusher.Unlock()
	return printer.begin()
}

func (run *regionsRun) add(printer regionsPrinter, r *verify.Region) error {
	if r.Unreachable == 0 {
		run.listed, run.covered = run.listed+1, run.covered+r.Visits
		if !run.in.stdoutIsTerminal {
			run.in.stderr.progress(-1, display.Count(run.listed, "region", "regions"))
		}
		return printer.region(run.listed, r)
	}
	printer.unreachable(r)
	if n := len(run.spans); n == 0 || run.spans[n-1].Last+1 < r.Leaf {
		run.spans = append(run.spans, regionsSpan{First: r.Leaf})
	}
	run.spans[len(run.spans)-1].Last = r.Leaf + r.Unreachable - 1
	return nil
}

// A regionsFlusher shows what has been printed while the next region is slow to
// come. Its lock guards stdout.
type regionsFlusher struct {
	sync.Mutex
	stop func()
}

func newRegionsFlusher(in *invocation) *regionsFlusher {
	const interval = 100 * time.Millisecond
	f, ticker, done := new(regionsFlusher), time.NewTicker(interval), make(chan struct{})
	f.stop = func() { done <- struct{}{} }
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				f.Lock()
				in.stdout.Flush()
				f.Unlock()
			}
		}
	}()
	return f
}
