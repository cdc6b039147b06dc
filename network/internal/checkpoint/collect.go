package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"eqtree/network/internal/limit"
	"eqtree/network/internal/unpickle"
	"eqtree/network/internal/weights"
)

const (
	// maxVisits bounds the walk: a small pickle can refer to one value many times over.
	maxVisits = 8 << 20
	// containerCost is the work of opening a container, counted in visits.
	containerCost = 16
)

// A collector walks a pickled value and names its tensors, modules and settings.
type collector struct {
	ctx    context.Context
	stores *storages
	root   *weights.Node
	open   []any // the containers around the current value
	visits int
	inLog  bool // settings are not recorded one by one
}

// A location is a place in the tree that is made only once something is put there.
type location struct {
	parent *location
	name   string
	node   *weights.Node
}

func (l *location) make() (*weights.Node, error) {
	if l.node == nil {
		parent, err := l.parent.make()
		if err != nil {
			return nil, err
		}
		if l.node, err = parent.Add(l.name); err != nil {
			return nil, err
		}
		l.node.Separate = true
	}
	return l.node, nil
}

func collect(ctx context.Context, value any, stores *storages) (weights.File, error) {
	if err := refuseForeign(value); err != nil {
		return weights.File{}, err
	}
	c := &collector{ctx: ctx, stores: stores, root: weights.NewRoot()}
	file := weights.File{Root: c.root, Format: "PyTorch state dict"}
	err := c.visitContainer(unwrap(value), &location{node: c.root})
	if c.root.Below(func(n *weights.Node) bool { return n.Module != nil && n.At("weight") != nil }) != nil {
		file.Format = "PyTorch module"
	}
	return file, err
}

// refuseForeign names the pickles of other libraries.
func refuseForeign(value any) error {
	object, ok := value.(*unpickle.Object)
	switch {
	case !ok:
	case object.Class.Name() == "VecNormalize":
		return errors.New("these are VecNormalize statistics; give the agent's zip as the model, and this file with --normalize")
	case strings.HasPrefix(string(object.Class), "sklearn."):
		return errors.New("this is a pickled scikit-learn model; " +
			`export it to ONNX: open("model.onnx", "wb").write(skl2onnx.to_onnx(model, X[:1]).SerializeToString())`)
	}
	return nil
}

func (c *collector) spend(visits int) error {
	if c.visits += visits; c.visits > maxVisits || len(c.open) > limit.Depth {
		return fmt.Errorf("its containers pass the limit of %d values, %d deep; save the network's weights alone", maxVisits, limit.Depth)
	}
	return c.ctx.Err()
}

func (c *collector) visit(value any, parent *location, name string) error {
	value = unwrap(value)
	if tensor := c.stores.tensor(c.ctx, value); tensor != nil {
		node, err := parent.make()
		if err != nil {
			return err
		}
		return node.AddTensor(name, tensor)
	}
	at := &location{parent: parent, name: name}
	setting := c.setting(value)
	if err := c.spend(0); err != nil {
		return err
	}
	if setting != nil {
		return c.record(setting, at)
	}
	if !unpickle.IsContainer(value) || slices.Contains(c.open, value) {
		return nil
	}
	return c.visitContainer(value, at)
}

// record puts a setting in the tree.
func (c *collector) record(setting any, at *location) error {
	if c.inLog {
		return nil
	}
	node, err := at.make()
	if err == nil {
		node.Setting = setting
	}
	return err
}

func (c *collector) visitContainer(value any, at *location) error {
	c.open = append(c.open, value)
	defer func() { c.open = c.open[:len(c.open)-1] }()
	items, elements := unpickle.Items(value), unpickle.List(value)
	object, isObject := value.(*unpickle.Object)
	if isObject && items == nil {
		items = unpickle.Items(object.State)
	}
	if err := c.spend(containerCost + len(items) + len(elements)); err != nil {
		return err
	}
	switch {
	case isObject && hasKey(items, "_modules"):
		return c.visitModule(object, at)
	case hasKey(items, "param_groups") && hasKey(items, "state") && at.parent != nil:
		node, err := at.make()
		if err == nil {
			node.Optimizer = true
		}
		return err
	}
	if isObject && !c.inLog { // a named tuple, a partial or an enum keeps its content here
		elements = slices.Concat(object.Args, unpickle.List(object.State))
	}
	hasText := slices.ContainsFunc(elements, isName)
	for i, element := range elements {
		// Among names, None is a choice, as in a list of activations. Elsewhere it only fills a place.
		if element != nil || !isObject && hasText {
			items = append(items, unpickle.Item{Key: strconv.Itoa(i), Value: element})
		}
	}
	if isLog(items) && !c.inLog {
		if err := c.record(weights.Opaque("list"), at); err != nil {
			return err
		}
		c.inLog = true
		defer func() { c.inLog = false }()
	}
	if err := c.visitItems(items, at); err != nil {
		return err
	}
	if isObject && at.node == nil {
		return c.record(weights.Opaque(object.Class.Name()), at)
	}
	return c.listModules(unpickle.Items(unpickle.Metadata(value)), at.node)
}

// isName reports whether a value is a string, a class or a module.
func isName(value any) bool {
	switch value := unwrap(value).(type) {
	case string, unpickle.Class:
		return true
	case *unpickle.Object:
		return value.Attribute("_modules") != nil
	}
	return false
}

// isLog reports whether a container has more entries than a network or a
// configuration would, as a history of results or a vocabulary has.
func isLog(items []unpickle.Item) bool {
	const mostNumbered, mostNamed = 256, 4096
	if len(items) <= mostNumbered {
		return false
	}
	_, err := strconv.Atoi(items[mostNumbered].Key)
	return err == nil || len(items) > mostNamed
}

// isUsersAttribute tells what the user put on a module from what PyTorch did.
func isUsersAttribute(module *unpickle.Object, name string) bool {
	isTorchs := strings.HasPrefix(string(module.Class), "torch.")
	if isTorchs && (module.Class.Name() != "Sequential" || strings.HasPrefix(name, "_")) {
		return false
	}
	return name != "training" && name != "_non_persistent_buffers_set" && !strings.Contains(name, "_hook")
}

func hasKey(items []unpickle.Item, key string) bool {
	return slices.ContainsFunc(items, func(item unpickle.Item) bool { return item.Key == key })
}

func (c *collector) visitItems(items []unpickle.Item, at *location) error {
	for i, item := range items {
		if item.Key == unpickle.OtherKey {
			item.Key += strconv.Itoa(i)
		}
		if err := c.visit(item.Value, at, item.Key); err != nil {
			return err
		}
	}
	return nil
}

// listModules adds the modules in a state dict's metadata, which names those
// without weights too.
func (c *collector) listModules(metadata []unpickle.Item, dict *weights.Node) error {
	if err := c.spend(len(metadata)); err != nil || dict == nil {
		return err
	}
	for turn, item := range metadata {
		node, err := dict.Add(item.Key)
		if err != nil {
			return err
		}
		node.Listed, node.Turn = true, turn
	}
	return nil
}

func (c *collector) visitModule(module *unpickle.Object, at *location) error {
	node, err := at.make()
	if err != nil {
		return err
	}
	node.Module = module
	var items []unpickle.Item
	for _, attribute := range unpickle.Items(module.State) {
		before := len(items)
		switch attribute.Key {
		case "_parameters", "_buffers", "_modules":
			members := unpickle.Items(attribute.Value)
			if attribute.Key == "_modules" && slices.ContainsFunc(members, c.isNoSubmodule) {
				return fmt.Errorf("a submodule of %s cannot be read; %s", module.Class.Name(), weights.ExportAdvice)
			}
			items = append(items, members...)
		default:
			if c.stores.tensor(c.ctx, attribute.Value) != nil || isUsersAttribute(module, attribute.Key) {
				items = append(items, attribute)
			}
		}
		if err := c.spend(len(items) - before); err != nil {
			return err
		}
	}
	return c.visitItems(items, at)
}

// isNoSubmodule recognises an entry of _modules that the walk would pass over,
// and so drop from a Sequential.
func (c *collector) isNoSubmodule(entry unpickle.Item) bool {
	object, ok := unwrap(entry.Value).(*unpickle.Object)
	return entry.Value != nil && (!ok || object.Attribute("_modules") == nil || slices.Contains(c.open, entry.Value) || entry.Key == "" || strings.Contains(entry.Key, "."))
}
