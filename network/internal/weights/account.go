package weights

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Whatever a file holds beside the chosen layers may be part of the function.
// So each entry must be used, be shown to play no part, or be settled by a flag;
// otherwise the file is refused. The one exception is a setting that nothing
// links to the function, such as the many in a script's arguments: it is listed
// as an assumption.

// A part is what an entry may do to the function.
type part int

const (
	noPart part = iota
	noKnownPart
	scalesInputs
	scalesOutputs
	makesDistribution
	rewires
	unexplained
)

// An audit holds what is known of the chosen network, to judge entries by.
type audit struct {
	*reader
	items           []item
	inputs, outputs int
	layers          int // the dense ones
	isCritic        bool
	hasMean         map[*Node]bool // the holders of something named like a mean
	hasSpread       map[*Node]bool // and like a deviation or a variance
}

// account refuses a file whose other entries may change what the items compute.
func (r *reader) account(items []item) error {
	whole := newBlock(r.prefix, items)
	a := &audit{reader: r, items: items, inputs: whole.in, outputs: whole.out, layers: whole.dense, hasMean: map[*Node]bool{}, hasSpread: map[*Node]bool{}}
	a.isCritic = slices.ContainsFunc(items, func(it item) bool { return it.kind == dense && isValueName(it.node.Path) })
	entries := r.entries(items)
	for _, e := range entries {
		if holder := e.node.parent; e.size > 0 && !isAboutTraining(e.name) {
			a.hasMean[holder] = a.hasMean[holder] || mentions(e.name, meanWords)
			a.hasSpread[holder] = a.hasSpread[holder] || mentions(e.name, deviationWords+" "+varianceWords)
		}
	}
	confirmed := r.layersConfirm(items)
	var hints []hint
	byPart := map[part][]entry{}
	for _, e := range entries {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if h, ok := a.hintIn(e); ok {
			hints = append(hints, h)
		} else if p := a.judge(e); !a.isSettled(e, p) {
			if confirmed && (p == scalesOutputs || p == unexplained) {
				p = noKnownPart
			}
			byPart[p] = append(byPart[p], e)
		}
	}
	if unknown := byPart[noKnownPart]; unknown != nil {
		r.assume("no part is played by %s", paths(unknown))
	}
	a.noteNeighbours(entries)
	refusals := []error{r.ctx.Err(), a.checkHints(hints)}
	for p := scalesInputs; p <= unexplained; p++ {
		if doubtful := byPart[p]; doubtful != nil {
			refusals = append(refusals, errors.New(a.explain(p, doubtful)))
		}
	}
	return errors.Join(refusals...)
}

// layersConfirm reports whether --layers only repeats what would be read without it.
// Its one purpose is then to say that nothing else runs after the inputs.
func (r *reader) layersConfirm(items []item) bool {
	if len(r.options.Layers) == 0 || r.spelledOut {
		return false
	}
	without := *r
	without.options.Layers, without.prefix, without.assumed, without.said = nil, r.root, nil, map[string]bool{}
	same, err := without.choose()
	return err == nil && slices.EqualFunc(items, same, func(a, b item) bool { return a.kind == b.kind && a.node == b.node })
}

// servesOthers reports whether e's place shows that it belongs to training or to a critic.
func (a *audit) servesOthers(e entry) bool {
	holder := e.node.parent
	return mentions(e.path, trainingHolders) || a.servesCritic(e) ||
		holder.At("growth_factor") != nil && !holder.hasLayers || holder.At("last_epoch") != nil && !holder.hasLayers || // a GradScaler or a scheduler
		holder.At("0") != nil && holder.At("0").Setting == "MT19937" // NumPy's random state
}

func (a *audit) servesCritic(e entry) bool { return !a.isCritic && isValueName(e.path) }

func (a *audit) judge(e entry) part {
	isNumeric, isTensor := e.size > 0, e.node.Tensor != nil
	ofInputs := mentions(e.path, inputWords)
	ofOutputs := mentions(e.path, outputWords) && !ofInputs
	isStatistic, isLimit := mentions(e.path, statisticWords), mentions(e.path, limitWords)
	fitsInputs := e.size == a.inputs && (e.size > 1 || ofInputs) && !ofOutputs && !e.node.parent.isLayer()
	switch {
	case e.isOff(), !e.foreign && a.isNoise(e), e.node.Setting == true && mentions(e.name, "bias"):
		return noPart
	case fitsInputs && isStatistic && !isNoiseName(e.name) && !mentions(e.path, "noise") && (a.isCritic || !isCriticName(e.path)):
		return scalesInputs // wherever it is kept
	case e.foreign:
		return noPart
	case a.servesOthers(e), isAboutTraining(e.name):
		if a.belies(e) {
			return noKnownPart
		}
		return noPart
	case mentions(e.name, "eps epsilon") && mentions(e.path, "bn batchnorm batch") && hasKind(a.items, norm) && !e.isAll(defaultEpsilon):
		return unexplained
	case mentions(e.name, "eps epsilon") && mentions(e.path, "ln norm layernorm rms rmsnorm") && !ofInputs && a.hiddenNorm.class != "":
		if e.isAll(a.hiddenNorm.epsilon) {
			return noPart
		}
		return unexplained
	case e.node.Setting == true && mentions(e.name, "ln layernorm rmsnorm") && hasKind(a.items, layerNorm):
		return noPart
	case mentions(e.holders, "ema"), isBookkeeping(e.name) && !a.hasSpread[e.node.parent]: // ema is an averaged copy of the weights
		return noKnownPart
	case mentions(e.path, distributionWords) && !e.isAll(1), isOneOf(strings.ToLower(e.name), "v_min v_max"), a.countsFewerActions(e):
		return makesDistribution
	case e.node.Setting == true && mentions(e.name, "log") && (ofInputs || ofOutputs): // a logarithm, or a log file
		return unexplained
	case a.isRecord(e, isStatistic || isLimit && (ofInputs || ofOutputs)):
		return noPart
	case mentions(e.path, wiringWords) && !e.isAll(0), e.node.Module != nil && strings.Contains(TorchClass(e.node.Module.Class), "Norm"):
		return rewires
	case e.node.parent.isLayer() && isTensor:
		return unexplained
	case ofOutputs && (isStatistic || isLimit), isNumeric && e.holders == "" && isOneOf(e.name, "scale offset"):
		return scalesOutputs
	case ofInputs && (isStatistic || isLimit), fitsInputs, isLimit && !ofOutputs && e.size == 2*a.inputs:
		return scalesInputs
	case isStatistic && (e.holders == "" || isTensor || mentions(e.name, statisticWords)):
		return a.judgeNormalisation(e)
	case isTensor, e.node.Setting == Unread, e.size > 1 && e.size == a.outputs && !e.isWhole():
		return unexplained
	case e.holders == "" && (e.node.Setting == true || isNumeric && !e.isWhole() || isLimit && isNumeric):
		return unexplained
	case a.isCritic && a.prefix == a.root && e.text() != "" && roleOf(e.name) == policyRole && e.holders == "": // the policy may be what could not be read
		return unexplained
	case e.node.Setting == nil && (e.node.Module == nil || len(e.node.children) > 0):
		return noPart // a module of which only the name is known, or whose content is judged
	}
	return noKnownPart
}

// belies reports whether e has a shape that the function could use, although its name
// speaks of training: a tensor as wide as the inputs, or the spread of a single output,
// as in a network that predicts a standardised reward.
func (a *audit) belies(e entry) bool {
	if t := e.node.Tensor; t != nil && t.Type.IsFloat() && a.inputs > 1 && slices.Contains(t.Shape, a.inputs) {
		return !a.servesCritic(e)
	}
	return a.outputs == 1 && e.size == 1 && e.holders == "" && mentions(e.name, "std var")
}

// judgeNormalisation places an entry that speaks of scaling, but not of what.
func (a *audit) judgeNormalisation(e entry) part {
	switch {
	case e.node.Setting == nil && len(e.node.children) > 0 && e.node.Tensor == nil:
		return noPart // its content is judged
	case e.size > 1 && e.size != a.inputs:
		return unexplained
	case mentions(e.name, "batch") && hasKind(a.items, norm):
		return noPart
	case mentions(e.name, "layer") && hasKind(a.items, layerNorm):
		return noPart
	case mentions(e.name, "layer batch group"):
		return rewires
	}
	return scalesInputs
}

// isRecord reports whether e is a counter, a result, a hyperparameter or a size.
func (a *audit) isRecord(e entry, scales bool) bool {
	if mentions(e.name, "count counter tracked") && e.size == 1 {
		return true
	}
	isSetting := e.node.Tensor == nil
	isNamedSo := mentions(e.name, recordWords) || isSetting && mentions(e.name, optionWords)
	return !scales && (isNamedSo && e.size <= 1 && e.node.Setting != Unread && !mentions(e.name, "residual resnet dueling") ||
		(mentions(e.name, sizeWords) || isSetting && mentions(e.holders, sizeWords) && !mentions(e.holders, "features")) && e.isWhole() && !mentions(e.name, wiringWords) ||
		isSetting && isOneOf(strings.ToLower(e.name), "alpha beta betas gamma"))
}

// isNoise reports whether e is the spread of a Gaussian policy. A bare "std" is
// taken for one only where it cannot be half of a normalisation.
func (a *audit) isNoise(e entry) bool {
	if mentions(e.holders, inputWords+" "+statisticWords) {
		return false
	}
	if isNoiseName(e.name) {
		return e.size != a.inputs || e.size == a.outputs || !a.hasMean[e.node.parent]
	}
	joined := strings.Join(words(e.name), "")
	isBare := isOneOf(joined, "std sigma") && (e.size != a.inputs || a.settlesInputs())
	if !isBare && !isOneOf(joined, "actionstd actionvar") || e.size != 1 && e.size != a.outputs || a.hasMean[e.node.parent] {
		return false
	}
	a.assume("%s is the spread of exploration, which the deterministic policy does not use", e.node.Path)
	return true
}

// countsFewerActions reports whether e says that the last layer has several outputs for each action.
func (a *audit) countsFewerActions(e entry) bool {
	if e.size != 1 || !e.isWhole() || !mentions(e.name, "action actions act") || !mentions(e.name, "n num dim size") {
		return false
	}
	values := e.node.numbers()
	return len(values) == 1 && 1 <= values[0] && values[0] < float64(a.outputs) && a.outputs%int(values[0]) == 0
}

func (a *audit) settlesInputs() bool {
	return a.options.Normalize != "" || a.options.InputMean != "" && a.options.InputStd != ""
}

// isSettled reports whether the flags say what e would. One flag does not stand
// for another's entry, unless that changes nothing.
func (a *audit) isSettled(e entry, p part) bool {
	o := a.options
	isMean, isSpread := mentions(e.name, meanWords), mentions(e.name, deviationWords+" "+varianceWords)
	switch p {
	case scalesInputs:
		switch {
		case mentions(e.name, "clip clamp"):
			return o.InputClip != 0 || o.Normalize != "" || o.InputMean == none && o.InputStd == none
		case a.settlesInputs():
			// Beside the entries that the flags name, a third vector is still unexplained.
			return isMean || isSpread || e.size <= 1 || !a.namesStatistics
		}
		return isMean && !isSpread && o.InputMean != "" || isSpread && !isMean && o.InputStd != ""
	case scalesOutputs:
		hasScale, hasOffset := o.Scale != nil, o.Offset != nil
		switch {
		case !hasScale && !hasOffset && o.Final == "":
			return false // even a scale of 1 betrays a tanh
		case isMean:
			return hasOffset || e.isAll(0)
		case isSpread:
			return hasScale || e.isAll(1)
		}
		return hasScale || hasOffset || strings.HasPrefix(o.Final, "clip:") || e.isAll(1) || e.isAll(-1)
	}
	return p == noPart
}

// explain names the entries that may play a part, and the flags that settle it.
func (a *audit) explain(p part, entries []entry) string {
	names := paths(entries)
	ignore := "For what plays no part, pass --ignore " + ignoreValue(entries)
	switch p {
	case scalesInputs:
		mean, spread := "MEAN", "STD"
		for _, e := range slices.Backward(entries) {
			switch {
			case e.size != a.inputs && e.size != 1:
			case mentions(e.name, meanWords):
				mean = e.node.Path
			case mentions(e.name, deviationWords):
				spread = e.node.Path
			case mentions(e.name, varianceWords) && spread == "STD":
				spread = "'sqrt(" + e.node.Path + "+1e-8)'"
			}
		}
		if a.settlesInputs() {
			return fmt.Sprintf("the inputs may also pass through %s. A clip after --input-mean and --input-std is given with --input-clip. %s", names, ignore)
		}
		return fmt.Sprintf("the inputs may be normalised by %s. If the network takes (x - mean) / std, pass --input-mean %s --input-std %s, "+
			"with your normaliser's epsilon, and --input-clip if it clips. If it takes x as it is, pass --input-mean none --input-std none", names, mean, spread)
	case scalesOutputs:
		return fmt.Sprintf("the outputs may be scaled by %s. Give the values with --scale and --offset, and any tanh or clip with --final. %s", withValues(entries), ignore)
	case makesDistribution:
		return fmt.Sprintf("by %s, the last layer's %d outputs may be a distribution for each action (C51, quantiles, or a mean and a spread), "+
			"and weights do not show how an action comes of it; %s. To read those outputs as they are, pass --ignore %s", names, a.outputs, ExportAdvice, ignoreValue(entries))
	case rewires:
		return fmt.Sprintf("by %s, the layers may not simply run in turn, and weights do not show how they do; %s. %s", names, ExportAdvice, ignore)
	}
	return fmt.Sprintf("the file does not say what part is played by %s. Name a layer in --layers, and give input statistics with --input-mean and --input-std, "+
		"or output scaling with --scale and --offset; for anything else, %s. %s", names, ExportAdvice, ignore)
}

// withValues lists entries with their numbers, where those are few enough to type.
func withValues(entries []entry) string {
	const most = 32
	names := make([]string, len(entries))
	for i, e := range entries {
		if names[i] = e.node.Path; 0 < e.size && e.size <= most {
			var values []string
			for _, v := range e.node.numbers() {
				values = append(values, strconv.FormatFloat(v, 'g', -1, 64))
			}
			names[i] += " (" + strings.Join(values, ",") + ")"
		}
	}
	return list(names)
}

// ignoreValue returns a value for --ignore that covers the entries: their paths
// or, where those are many, their outermost holders.
func ignoreValue(entries []entry) string {
	const most = 6
	var names []string
	for _, e := range entries {
		name := e.node.Path
		if _, inner, isHeld := strings.Cut(e.path, "."); isHeld && len(entries) > most {
			name = strings.TrimSuffix(name, "."+inner)
		}
		names = append(names, name)
	}
	names = slices.Compact(names)
	return strings.Join(names[:min(len(names), most*most)], ",")
}

// noteNeighbours names the unchosen modules that end at the width where the
// chosen network starts, as a shared encoder or a recurrent memory does.
func (a *audit) noteNeighbours(entries []entry) {
	var modules []*Node
	lastWidth := map[*Node]int{}
	for _, e := range entries {
		if t := e.node.Tensor; e.foreign && t != nil && len(t.Shape) > 1 && namesLayer(e.node.name) && roleOf(e.path) == noRole {
			module := e.node
			for range strings.Count(e.path, ".") {
				module = module.parent
			}
			if _, seen := lastWidth[module]; !seen {
				modules = append(modules, module)
			}
			if lastWidth[module] = t.Shape[0]; strings.HasPrefix(e.node.name, "weight_hh") {
				lastWidth[module] = t.Shape[1]
			}
		}
	}
	var names []string
	for _, module := range modules {
		if lastWidth[module] == a.inputs {
			names = append(names, module.Path)
		}
	}
	if names != nil {
		a.assume("the inputs go straight to %s, although the shapes would let %s run first", firstDense(a.items).node.label(), list(names))
	}
}
