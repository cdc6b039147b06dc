package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"eqtree/internal/fault"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/network/modelfile"
	"eqtree/tree"
)

// A source is a MODEL or a TREE together with its SPECs and the flags.
type source struct {
	path  string
	tree  *tree.Tree     // nil for a model
	model *network.Model // for a tree, the network that it holds
	spec  *invariants.Spec
}

// load reads `SOURCE [SPEC...]`. It does not ask whether the assumptions can be
// satisfied: solver.RequireSatisfiable does.
func (in *invocation) load(args []string) (*source, error) {
	start, err := sniff(args[0])
	if err != nil {
		return nil, err
	}
	if !treefile.IsTree(start) {
		return in.loadModel(args)
	}
	if name := firstChanged(in.modelSection); name != "" {
		return nil, fmt.Errorf("%s is a tree, whose network is settled; give --%s when you build it", args[0], name)
	}
	return in.loadTree(args)
}

// loadModel reads `MODEL [SPEC...]`.
func (in *invocation) loadModel(args []string) (*source, error) {
	model, err := in.readModel(args[0])
	if err != nil {
		return nil, err
	}
	spec, err := in.readSpec(model, "", args[1:])
	if err != nil {
		return nil, err
	}
	if spec.Actions != nil {
		if err := chooseByArgmax(model.Network); err != nil {
			return nil, fmt.Errorf("%s: %w", args[0], err)
		}
	}
	return &source{path: args[0], model: model, spec: spec}, nil
}

// loadTree reads `TREE [SPEC...]`. The SPECs narrow the tree's own domain.
func (in *invocation) loadTree(args []string) (*source, error) {
	t, err := in.openTree(args[0])
	if err != nil {
		return nil, err
	}
	model := &network.Model{Network: t.Network(), Format: "eqtree tree", Assumed: t.Assumed(), Files: args[:1]}
	s := &source{path: args[0], tree: t, model: model, spec: t.Spec()}
	if len(args) == 1 && !in.hasSpecFlags() {
		return s, nil
	}
	if s.spec, err = in.readSpec(model, t.Spec().Text, args[1:]); err != nil {
		return nil, err
	}
	if s.spec.Actions != nil && t.Network().Final != network.Argmax {
		return nil, fmt.Errorf("%s has formulas for leaves, but an `action` line asks for actions; build it again with that line, or use the model", args[0])
	}
	return s, nil
}

// readModel reads a model file as the model flags say.
func (in *invocation) readModel(path string) (*network.Model, error) {
	start, err := sniff(path)
	if err != nil {
		return nil, err
	}
	if treefile.IsTree(start) {
		return nil, fmt.Errorf("%s is a tree, and %s needs a model here; give the file that it was built from", path, in.command.name)
	}
	model, err := interruptible(in.ctx, func() (*network.Model, error) { return modelfile.Read(path, in.modelOptions) })
	if err != nil {
		if invariants.Recognize(start) {
			return nil, in.usageError("%s holds invariants, not a model; name the model or tree first", path)
		}
		return nil, err
	}
	in.noteInput(path, nil)
	for _, file := range model.Files {
		in.noteInput(file, nil)
	}
	in.noteAssumed(model.Assumed...)
	return model, nil
}

// openTree opens a tree file until the command is over.
func (in *invocation) openTree(path string) (*tree.Tree, error) {
	t, err := interruptible(in.ctx, func() (*tree.Tree, error) { return tree.Open(path) })
	if err != nil {
		return nil, err
	}
	in.onClose(func() { t.Close() })
	in.noteInput(path, nil)
	in.noteAssumed(t.Assumed()...)
	return t, nil
}

// readSpec parses base (a tree's Spec.Text, or nothing), the files and the spec flags.
func (in *invocation) readSpec(model *network.Model, base string, paths []string) (*invariants.Spec, error) {
	sources := make([]invariants.Source, len(paths))
	for i, path := range paths {
		start, err := sniff(path)
		if err != nil {
			return nil, err
		}
		if treefile.IsTree(start) {
			return nil, in.usageError("%s is a tree, where an invariant or VNN-LIB file belongs", path)
		}
		if sources[i], err = interruptible(in.ctx, func() (invariants.Source, error) { return invariants.ReadSource(path) }); err != nil {
			return nil, err
		}
		in.noteInput(path, sources[i].Data)
	}
	options, net := in.specOptions, model.Network
	options.Inputs, options.Outputs, options.Final = net.Inputs(), net.Outputs(), string(net.Final)
	options.Lower, options.Upper, options.Base = model.Lower, model.Upper, base
	options.Scale, options.Offset = net.Scale, net.Offset
	spec, err := interruptible(in.ctx, func() (*invariants.Spec, error) { return invariants.Parse(options, sources...) })
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(spec.Assumptions, func(a invariants.Statement) bool { return a.Origin == invariants.FromModel }) {
		in.noteAssumed("the model's own bounds, for inputs that were given none")
	}
	return spec, nil
}

func (in *invocation) hasSpecFlags() bool {
	o := &in.specOptions
	return o.Box != "" || o.Fix != "" || len(o.Assume)+len(o.Assert) > 0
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

// firstChanged returns the name of a flag that the user gave, if there is one.
func firstChanged(flags *pflag.FlagSet) (name string) {
	if flags != nil {
		flags.VisitAll(func(f *pflag.Flag) {
			if f.Changed && name == "" {
				name = f.Name
			}
		})
	}
	return name
}

// sniff returns the first bytes of a file, and none for a pipe, which would lose them.
func sniff(path string) ([]byte, error) {
	const enough = 1 << 14 // to get past a long opening comment
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fault.Unreadable(path, err)
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	case !info.Mode().IsRegular():
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Unreadable(path, err)
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, enough))
	if err != nil {
		return nil, fault.Unreadable(path, err)
	}
	return start, nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
