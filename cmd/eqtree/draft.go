package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"eqtree/internal/atomicfile"
	"eqtree/internal/display"
	"eqtree/internal/draft"
)

func init() {
	register(&command{
		name:    "draft",
		usage:   "MODEL [--points FILE] [-o SPEC]",
		summary: "write a first invariant file",
		details: `Names and ranges come from the model, its observation space and the recorded points. A range that
rests on the points is marked as observed. Inputs that look integer or one-hot, and relations that
hold on all the points, are commented-out suggestions.`,
		examples: []string{"eqtree draft policy.onnx --points episodes.csv -o policy.inv", "eqtree draft sac.zip"},
		minArgs:  1,
		groups:   modelFlags | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			d := &draftRun{points: definePoints(flags, "for names, ranges and suggestions")}
			flags.StringSliceVar(&d.columns, "columns", nil, "take the inputs from the columns `NAME,...` of --points, in the model's order")
			flags.StringVarP(&d.output, "output", "o", "-", "write the invariants to `SPEC`; - is stdout")
			flags.BoolVar(&d.force, "force", false, "replace that file if it exists")
			return d.run
		},
	})
}

type draftRun struct {
	points  *pointsFlag
	columns []string
	output  string
	force   bool
}

func (d *draftRun) run(in *invocation) error {
	if len(in.args) > 1 {
		return in.usageError("draft takes one MODEL; points follow --points, and the file to write follows -o")
	}
	if d.columns != nil && d.points.path == "" {
		return in.usageError("--columns needs --points")
	}
	if err := d.refuseToReplace(); err != nil {
		return err
	}
	policy, err := in.loadModel(in.args)
	if err != nil {
		return err
	}
	subject := draft.Subject{Path: in.args[0], Model: policy.Model(), Spec: policy.Spec()}
	if err := d.readPoints(in, &subject); err != nil {
		return err
	}
	in.named = nil // the draft gives others
	result, err := draft.New(in.ctx, subject)
	if err != nil {
		return err
	}
	if d.output == "-" {
		return in.report(result, func() { in.stdout.WriteString(result.Text) })
	}
	if err := d.refuseToReplace(); err != nil { // again, as the points may have taken long
		return err
	}
	if err := in.writeText(d.output, result.Text); err != nil {
		return err
	}
	return in.report(result, func() {
		if !atomicfile.InPlace(d.output) {
			printDraft(in, d.output, result)
		}
	})
}

// refuseToReplace guards what is likely a file that someone has edited.
func (d *draftRun) refuseToReplace() error {
	if _, err := os.Lstat(d.output); err != nil || d.force || d.output == "-" || atomicfile.InPlace(d.output) {
		return nil
	}
	return fmt.Errorf("%s exists; name another file, or give --force to replace it", d.output)
}

func (d *draftRun) readPoints(in *invocation, subject *draft.Subject) error {
	if d.points.path == "" {
		return nil
	}
	inputs := slices.Clone(subject.Spec.Variables[:subject.Spec.Inputs])
	if d.columns != nil && len(d.columns) != len(inputs) {
		return in.usageError("--columns has %s, but the model has %s", display.Size(len(d.columns), "name"), display.Size(len(inputs), "input"))
	}
	for i, heading := range d.columns {
		inputs[i].Name = strings.TrimSpace(heading)
	}
	feed, err := in.openPoints(d.points.path)
	if err != nil {
		return err
	}
	feed.Naming = d.columns == nil
	subject.Points, err = feed.Table(inputs, in.warn, in.stderr.progress)
	if subject.Headings = feed.Headings; feed.Headings == nil {
		subject.Headings = d.columns
	}
	return err
}

func printDraft(in *invocation, path string, d *draft.Draft) {
	in.field("wrote", path+", with "+display.Size(len(d.Inputs), "input"))
	if len(d.Observed) > 0 {
		in.field("observed", "the ranges of "+display.Abridge(d.Observed)+" only cover the points")
	}
	if len(d.Unbounded) > 0 {
		in.field("unbounded", display.Abridge(d.Unbounded))
	}
	if len(d.Suggestions) > 0 {
		in.field("suggested", display.Count(len(d.Suggestions), "assumption", "assumptions")+", commented out")
	}
}
