package eqtree

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"eqtree/internal/describe"
	"eqtree/internal/expr"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/network/modelfile"
	"eqtree/tree"
)

// Load reads the model or the tree at path, and the invariants of the options.
// With a tree, these narrow its own domain. The caller must Close the result.
func Load(ctx context.Context, path string, options Options) (*Policy, error) {
	return load(ctx, options, func(l *loader) (*Policy, error) {
		start, err := stream.Start(path)
		if err != nil {
			return nil, err
		}
		if treefile.IsTree(start) {
			return l.treePolicy(path)
		}
		model, err := l.readModel(path)
		if err != nil {
			return nil, err
		}
		return l.modelPolicy(path, model)
	})
}

// New is Load for a network in memory, which it does not change.
func New(ctx context.Context, net *network.Network, options Options) (*Policy, error) {
	return load(ctx, options, func(l *loader) (*Policy, error) {
		if flag := firstFlag(options.Read); flag != "" {
			return nil, fmt.Errorf("%s says how to read a model file; set the fields of the network instead", flag)
		}
		if err := expr.Validate(net); err != nil {
			return nil, err
		}
		own := *net
		return l.modelPolicy("the network", &network.Model{Network: &own})
	})
}

// A loader reads the files of one call. It only collects what there is to tell
// the caller, since it may outlive a call that timed out.
type loader struct {
	Options
	ctx     context.Context     // ends when the call is given up
	files   []invariants.Source // without Data, unless they are Specs
	assumed []string
}

// load runs read for as long as the context allows, and then passes on what it collected.
func load(ctx context.Context, options Options, read func(*loader) (*Policy, error)) (*Policy, error) {
	type outcome struct {
		*loader
		policy *Policy
	}
	reading, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	done, err := stream.Call(ctx, func() (outcome, error) {
		l := &loader{Options: options, ctx: reading}
		policy, err := read(l)
		if err == nil {
			err = l.readAgainst(policy)
		}
		return outcome{l, policy}, err
	})
	if done.loader == nil {
		return nil, err
	}
	var paths []string
	for _, file := range done.files {
		if paths = append(paths, file.Name); options.OnFile != nil {
			options.OnFile(file.Name, file.Data)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, file := range done.files {
		if file.Data != nil && len(bytes.TrimSpace(file.Data)) == 0 {
			options.warn(file.Name + " is empty, so it gives no names, ranges or asserts")
		}
	}
	for _, note := range done.assumed {
		options.warn(notation.Assumed + note)
	}
	if changes := done.policy.renamings(); changes != "" {
		options.warn(notation.Note + "the spec renames what " + done.policy.path + " had named: " + changes)
	}
	if s := done.policy.simplification(); s != nil {
		options.warn(describe.Notice(done.policy.path, s))
	}
	if other := done.policy.against; other != nil && other.simplification() != nil {
		options.warn(describe.Notice(other.path, other.simplification()))
	}
	done.policy.files, done.policy.assumed, done.policy.warn = paths, done.assumed, options.warn
	return done.policy, nil
}

func (l *loader) noteFiles(paths ...string) {
	for _, path := range paths {
		if !slices.ContainsFunc(l.files, func(f invariants.Source) bool { return f.Name == path }) {
			l.files = append(l.files, invariants.Source{Name: path})
		}
	}
}

func (l *loader) assume(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(l.assumed, note) {
			l.assumed = append(l.assumed, note)
		}
	}
}

func (l *loader) readModel(path string) (*network.Model, error) {
	start, err := stream.Start(path)
	if err != nil {
		return nil, err
	}
	if treefile.IsTree(start) {
		return nil, notAModel(path)
	}
	model, err := modelfile.ReadContext(l.ctx, path, l.Read)
	if err != nil && invariants.Recognize(start) {
		return nil, fmt.Errorf("%s holds invariants, not a model; name the model or tree first", path)
	} else if err != nil {
		return nil, err
	}
	l.noteFiles(path)
	l.noteFiles(model.Files...)
	l.assume(model.Assumed...)
	return model, nil
}

func notAModel(path string) error {
	return fmt.Errorf("%s is a tree, and this needs a model; give the file that it was built from", path)
}

func (l *loader) modelPolicy(path string, model *network.Model) (*Policy, error) {
	sources, err := l.readSpecs()
	if err != nil {
		return nil, err
	}
	base, err := l.domainOfAgainst(model)
	if err != nil {
		return nil, err
	}
	spec, err := l.parse(model, base, sources)
	if err != nil && len(model.Outputs) > 1 && len(l.Read.Outputs) == 0 {
		model, spec, err = l.overAllOutputs(path, model, sources, err)
	}
	if err != nil {
		return nil, err
	}
	if spec.Actions != nil {
		if err := chooseByArgmax(model.Network); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return &Policy{path: path, model: model, spec: spec}, nil
}

// overAllOutputs reads a graph again with all its outputs, for a VNN-LIB file that
// declares exactly those. Otherwise it returns the misfit with the first output.
func (l *loader) overAllOutputs(path string, first *network.Model, sources []invariants.Source, misfit error) (*network.Model, *invariants.Spec, error) {
	if len(sources) == 0 || !stream.IsRegular(path) {
		return nil, nil, misfit
	}
	l.Read.Outputs, l.assumed = first.Outputs, nil
	if model, err := l.readModel(path); err == nil {
		if spec, err := l.parse(model, "", sources); err == nil && spec.VNNLIB {
			return model, spec, nil
		}
	}
	return nil, nil, fmt.Errorf("%w\nThe network is the first of the graph's %d outputs; --outputs chooses others", misfit, len(first.Outputs))
}

// chooseByArgmax makes argmax the final step. Tanh, sigmoid and softmax keep the
// order of the scores, so it can take their place unless a scale changes that order.
func chooseByArgmax(net *network.Network) error {
	if net.Scale != nil && (slices.Min(net.Scale) <= 0 || slices.Min(net.Scale) != slices.Max(net.Scale) || slices.Min(net.Offset) != slices.Max(net.Offset)) {
		return fmt.Errorf("its outputs are scaled differently after %s, so no linear rule finds the largest; remove the `action` line", net.Final)
	}
	net.Final, net.Scale, net.Offset = network.Argmax, nil, nil
	return nil
}

func (l *loader) treePolicy(path string) (*Policy, error) {
	if flag := firstFlag(l.Read); flag != "" && l.Against == "" {
		return nil, fmt.Errorf("%s is a tree, whose network is settled; give %s when you build it", path, flag)
	}
	return l.openTree(path, func(p *Policy) error {
		sources, err := l.readSpecs()
		if err == nil && l.hasInvariants() {
			p.spec, err = l.parse(p.model, p.spec.Text, sources)
		}
		return err
	})
}

// openTree returns a tree on its own domain, unless chooseDomain gives it another.
func (l *loader) openTree(path string, chooseDomain func(*Policy) error) (*Policy, error) {
	t, err := tree.Open(path)
	if err != nil {
		return nil, err
	}
	l.noteFiles(path)
	l.assume(t.Assumed()...)
	model := &network.Model{Network: t.Network(), Format: "eqtree tree", Assumed: t.Assumed(), Files: []string{path}}
	p := &Policy{path: path, model: model, spec: t.Spec(), tree: t}
	if err = chooseDomain(p); err == nil && p.spec.Actions != nil && t.Network().Final != network.Argmax {
		err = fmt.Errorf("%s has formulas for leaves, but an `action` line asks for actions; build it again with that line, or use the model", path)
	}
	if err == nil {
		err = p.refuseScores(p.spec, slices.Concat(p.spec.Assumptions, p.spec.Asserts)...)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return p, nil
}

// readSpecs reads the invariant files. It is called once, as they may be pipes.
func (l *loader) readSpecs() (sources []invariants.Source, err error) {
	for _, path := range l.Specs {
		start, err := stream.Start(path)
		if err != nil {
			return nil, err
		}
		if treefile.IsTree(start) {
			return nil, fmt.Errorf("%s is a tree, where an invariant or VNN-LIB file belongs", path)
		}
		source, err := invariants.ReadSource(path)
		if err != nil {
			return nil, err
		}
		sources, l.files = append(sources, source), append(l.files, source)
	}
	if l.Text != "" {
		sources = append(sources, invariants.Source{Name: "Options.Text", Data: []byte(l.Text)})
	}
	return sources, nil
}

func (l *loader) include(path string) (invariants.Source, error) {
	l.noteFiles(path)
	return invariants.ReadSource(path)
}

// parse joins base (a tree's Spec.Text, or nothing), the sources and the options.
func (l *loader) parse(model *network.Model, base string, sources []invariants.Source) (*invariants.Spec, error) {
	net := model.Network
	names, integers := describeInputs(model.Parts)
	spec, err := invariants.Parse(invariants.Options{
		Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Scale: net.Scale, Offset: net.Offset,
		Lower: model.Lower, Upper: model.Upper, Names: names, Integers: integers,
		Base: base, Box: l.Box, Fix: l.Fix, Assume: l.Assume, Assert: l.Assert, Include: l.include,
	}, sources...)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(spec.Assumptions, func(a invariants.Statement) bool { return a.Origin == invariants.FromModel }) {
		l.assume("the model's own bounds, for inputs that were given none")
	}
	return spec, nil
}

// foreignRuns matches what a name cannot hold. To compile it takes as long as to build a small tree.
var foreignRuns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\pL\pN_]+`) })

// describeInputs names each input after its part, as goal_0 and goal_1, or as the
// part itself if that has only one.
func describeInputs(parts []network.Part) (names []string, integers []bool) {
	for _, part := range parts {
		stem := foreignRuns().ReplaceAllString(part.Name, "_")
		for i := range part.Size {
			name := stem
			if stem != "" && part.Size > 1 {
				name = fmt.Sprint(stem, "_", i)
			}
			names, integers = append(names, name), append(integers, part.Integer)
		}
	}
	return names, integers
}

// firstFlag returns the flag of the first field that is set, or "" if none is.
func firstFlag(options network.ReadOptions) string {
	fields := reflect.ValueOf(options)
	for i := range fields.NumField() {
		if !fields.Field(i).IsZero() {
			return "-" + strings.ToLower(regexp.MustCompile("[A-Z]").ReplaceAllString(fields.Type().Field(i).Name, "-$0"))
		}
	}
	return ""
}
