package weights

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"eqtree/network/internal/unpickle"
)

// A hint is an entry that names an activation. It does not show where that runs,
// so eqtree never acts on one: it stops unless the flags or the default agree.
type hint struct {
	entry
	// activations are those named. One that torch.nn lacks has its text for a class.
	activations []Activation
	// isHidden and isLast say where the entry's name puts it. Neither may be known.
	isHidden, isLast bool
}

// hintIn returns the activations that an entry names, by its value or its name.
func (a *audit) hintIn(e entry) (hint, bool) {
	const longest = 40
	isChoice := namesActivation(e.name) || e.text() != "" && slices.ContainsFunc(strings.Split(e.path, "."), func(part string) bool {
		return namesActivation(part) || mentions(part, "activation activations nonlinearity")
	})
	if e.foreign || a.servesCritic(e) || !isChoice && a.servesOthers(e) {
		return hint{}, false
	}
	h := hint{entry: e, isLast: namesEnding(e.path) || isChoice && a.isForLastLayer(e)}
	h.isHidden = !h.isLast && (mentions(e.path, "hidden") || isChoice && e.node.Module == nil)
	var classes []string
	switch text := e.text(); {
	case e.node.Module != nil && classNamed(TorchClass(e.node.Module.Class)) != "" && (isChoice || !e.isOff()):
		h.activations = []Activation{{text, unpickle.Items(e.node.Module.State)}}
	case isChoice && (e.isOff() || strings.EqualFold(text, "linear")) && e.node.Module == nil:
		classes = []string{"Identity"}
	case isChoice && text != "":
		if classes = classesIn(text); classes == nil || isVariant(text) {
			classes = []string{fmt.Sprintf("%.*q", longest, text)}
		}
	case isChoice && (e.node.Setting != nil || e.size == 1 && e.isWhole()):
		classes = []string{"(by a code)"}
	case e.node.Setting == false && slices.Equal(classesIn(e.name), []string{"ReLU"}) && !h.isLast: // use_relu=False
		classes = []string{"(not ReLU)"}
	case e.node.Setting == Opaque("Identity") && !mentions(e.path, statisticWords+" dropout"):
		classes = []string{"Identity"}
	case e.isOff() && e.node.Tensor == nil, isAboutTraining(e.name), mentions(e.name, "path dir file env"):
	case mentions(e.name, "slope") && e.size == 1 && e.node.numbers() != nil && !e.isAll(0):
		h.activations = []Activation{{"LeakyReLU", []unpickle.Item{{Key: "negative_slope", Value: e.node.numbers()[0]}}}}
	case text != "":
		classes = slices.DeleteFunc(classesIn(text), func(class string) bool { return class == "Identity" })
		classes = append(classes, strangersIn(e.name, text)...)
	case e.size <= 1 && !e.isAll(0) || e.node.Tensor != nil && classNamed(e.name) != "": // self.tanh, or use_tanh=True
		classes = slices.DeleteFunc(classesIn(e.name), func(class string) bool { return isOneOf(class, "Identity PReLU") })
		if classes == nil && mentions(e.name, "squash squashed") {
			classes = []string{"Tanh"}
		}
	}
	for _, class := range classes {
		h.activations = append(h.activations, Activation{Class: class})
	}
	return h, h.activations != nil
}

// isForLastLayer reports whether e ends a list that has an element for each dense layer.
func (a *audit) isForLastLayer(e entry) bool {
	layers, node := a.layers, e.node
	for range strings.Count(e.path, ".") {
		if isNumber(node.name) {
			return layers > 1 && len(node.parent.children) == layers && indexOf(node) == layers-1 && !mentions(e.path, "hidden")
		}
		node = node.parent
	}
	return false
}

// choiceInText finds a choice of activation in a configuration kept as YAML or as a repr.
var choiceInText = regexp.MustCompile(`(?i)\b(?:activation|nonlinearity|act)(?:_fn|_function)?['"]?\s*[:=]\s*['"]?(\w+)['"]?\s*(?:[,})\n]|$)`)

// strangersIn returns the activations outside torch.nn that a setting's text names.
func strangersIn(name, text string) (classes []string) {
	for _, match := range choiceInText.FindAllStringSubmatch(text, -1) {
		if classNamed(match[1]) == "" {
			classes = append(classes, strconv.Quote(match[1]))
		}
	}
	for _, word := range words(text) {
		if isOneOf(word, strangeActivations) && !mentions(name, "data dataset task target problem schedule pos position") {
			classes = append(classes, strconv.Quote(word))
		}
	}
	return classes
}

// isVariant reports whether a plain name says more than an activation's, as
// relu_squared and gelu_new do. The modules before a dot do not count.
func isVariant(text string) bool {
	name := text[strings.LastIndexByte(text, '.')+1:]
	return !strings.ContainsAny(text, "(<[,") && classNamed(name) == ""
}

func (a *audit) checkHints(hints []hint) error {
	if hasKind(a.items, assumed) && a.options.Activation == "" {
		for _, it := range a.items {
			if it.kind == dense && slices.Contains(strings.Split(it.node.Path, "."), "mlp_extractor") {
				return errors.New(`"mlp_extractor" is from Stable-Baselines3, where it has Tanh unless told otherwise; ` +
					"give the agent's zip, or pass --activation relu if it was trained with ReLU")
			}
		}
	}
	for _, h := range hints {
		for _, activation := range h.activations {
			check := a.checkHidden
			if h.isLast {
				check = a.checkLast
			}
			if err := check(h, activation); err != nil {
				return err
			}
		}
	}
	return nil
}

// endsIn reports whether the flags or the pickled modules put such a step last.
func (a *audit) endsIn(class string) bool {
	final := a.options.Final
	return a.items[len(a.items)-1].activation.Class == class || strings.EqualFold(class, final) ||
		final == "argmax" && isOneOf(class, "Softmax LogSoftmax Tanh Sigmoid") ||
		strings.HasPrefix(final, "clip:") && isOneOf(class, "Hardtanh ReLU ReLU6")
}

func (a *audit) checkLast(h hint, activation Activation) error {
	class := activation.Class
	if class == "Identity" || a.endsIn(class) {
		return nil
	}
	cure := "List it last in --layers, or " + ExportAdvice
	if isOneOf(class, "Tanh Sigmoid Softmax") {
		cure = "Pass --final " + strings.ToLower(class)
	}
	return fmt.Errorf("by %s, the network ends in %s. %s; if it does not, pass --ignore %s", h.node.label(), class, cure, h.node.Path)
}

func (a *audit) checkHidden(h hint, activation Activation) error {
	class, flag := activation.Class, activation.flag()
	mayBeLast := !h.isHidden && isOneOf(class, "Tanh Sigmoid Softmax LogSoftmax Hardtanh")
	isKnown := a.options.Activation != "" || !hasKind(a.items, assumed)
	runs := hasKind(a.items, assumed) && class == a.activation.Class ||
		slices.ContainsFunc(a.items, func(it item) bool { return it.activation.Class == class })
	switch {
	case runs, mayBeLast && a.endsIn(class), class == "Identity" && isKnown:
	case isOneOf(class, "Softmax LogSoftmax") || isKnown && isOneOf(class, "Tanh Sigmoid Hardtanh") && a.options.Final == "":
		a.assume("the %s in %s was left out; if it runs last, pass --final", class, h.node.label())
	case isKnown:
		a.assume("the %s in %s was left out", class, h.node.label())
	default:
		cure := "If it runs between the layers, pass --activation " + flag + ", or list each activation in --layers"
		if flag == "" {
			cure = "No flag gives that one, so " + ExportAdvice
		}
		if mayBeLast && class != "Hardtanh" {
			cure = "If that is its last step, pass --final " + flag + ". " + cure
		}
		return fmt.Errorf("the file names the activation %s in %s. %s; if ReLU runs between the layers all the same, pass --activation relu",
			class, h.node.label(), cure)
	}
	return nil
}
