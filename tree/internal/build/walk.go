package build

import (
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"eqtree/internal/linear"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/lp"
	"eqtree/network"
	"eqtree/solver"
)

// A walker goes through subtrees depth first. It belongs to one goroutine, and
// allocates nothing per node once its frames have grown.
//
// With the signs of a layer fixed, the next layer's pre-activations are affine in
// the input: its bias plus, for each unit, slope × form × outgoing weights. A
// unit's term is added as soon as its sign is decided, once for the whole
// subtree, and only the undecided units are passed down.
type walker struct {
	*Job
	joiner
	region  *solver.Region // nil under Foreign
	foreign *foreignPath   // nil otherwise
	signs   pattern.Signs
	terms   linear.Terms
	frames  []*frame
	height  int  // frames in use
	tracks  bool // whether the last hidden layer's terms are needed

	ahead foresight

	entries []int64 // per layer, how often it has been entered
	derived []derivedForm

	path      []byte // the side taken at each rule so far
	prefix    int    // how much of it is prescribed
	unwatched bool   // beyond that, only the solver needs to hear of a rule
	forks     []*frame
	out       []byte
	pending   Tally // since the latest rule
	visited   int64
	full      *fullTree // under After
	atPoint   []int     // in Path, the sign of each unit at the point, or 0 in doubt

	// route, if set, chooses which sides of a rule to take.
	route func(r *rule) (then, otherwise bool)
	// arrive, if set, is called at each leaf.
	arrive func(leaf treefile.Label)
	// dropContest, if set, is called where two scores need no rule. Assumptions on
	// outputs are then left to the caller.
	dropContest func(rule treefile.Label, wins bool)
	// attend is called at the next rule once attention is set.
	attend    func()
	attention atomic.Bool
	stopped   bool
	// share takes a subtree whose parent is in the ledger.
	share func(path []byte, s *subtree, data []byte)
}

// A frame is the storage of one step of the recursion.
type frame struct {
	sum    linear.Forms
	open   []int32
	others linear.Forms // the open units but the first
	rule   lp.Form
	fork
}

// A stage is the progress through one layer.
type stage struct {
	layer   int
	forms   *linear.Forms // the layer's pre-activations
	partial *linear.Forms // the next layer's, without the terms from height from up
	from    int
}

// newWalker returns nil if the domain is empty or the context has ended.
func (j *Job) newWalker(ctx context.Context) *walker {
	var region *solver.Region
	if j.Pruning != Foreign {
		if region = j.newRegion(ctx); region == nil {
			return nil
		}
	}
	return &walker{
		Job: j, joiner: j.newJoiner(ctx), region: region, signs: pattern.New(j.first.Units()),
		tracks: j.needsOutputs(), entries: make([]int64, len(j.layers)), ahead: foresight{champion: -1},
	}
}

// walk builds the subtree that the route leads to. Its bytes end w.out.
func (w *walker) walk(result *subtree) {
	w.out, w.pending = w.out[:0], Tally{}
	w.full.rewind()
	forms := w.start
	w.enterLayer(0, &forms, result)
}

func (w *walker) pushFrame() *frame {
	if w.height == len(w.frames) {
		w.frames = append(w.frames, new(frame))
	}
	w.height++
	return w.frames[w.height-1]
}

// enterLayer decides what it can of a layer whose pre-activations are known.
func (w *walker) enterLayer(k int, forms *linear.Forms, result *subtree) {
	forms.Source, forms.Base = w, w.first[k]
	if k == len(w.layers)-1 {
		w.finish(forms, result)
		return
	}
	w.entries[k]++
	l, f, height := &w.layers[k], w.pushFrame(), w.terms.Len()
	s := stage{k, forms, w.layers[k+1].affine.Bias(), height}
	f.open = f.open[:0]
	for word, kinked := range l.kinked {
		positive, negative := w.signsOf(forms, word, kinked)
		count := min(64, forms.Len-64*word)
		open, active := positive&negative, (positive|^kinked)&(1<<uint(count)-1)
		w.pending.Pruned += int64(bits.OnesCount64(kinked &^ open))
		w.signs.SetRun(w.first[k]+64*word, count, active)
		for ; open != 0; open &= open - 1 {
			f.open = append(f.open, int32(64*word+bits.TrailingZeros64(open)))
		}
		if w.feeds(k) {
			for live := (active | l.leaky[word]) &^ (positive & negative); live != 0; live &= live - 1 {
				w.addTerm(&s, 64*word+bits.TrailingZeros64(live), active&live&-live != 0)
			}
		}
	}
	w.proceed(&s, f, result)
	w.terms.Truncate(height, forms.Width)
	w.height--
}

// signsOf leaves every unit open where no solver is to be asked.
func (w *walker) signsOf(forms *linear.Forms, word int, wanted uint64) (positive, negative uint64) {
	if w.Pruning == None || wanted == 0 {
		return wanted, wanted
	}
	if w.foreign != nil {
		return w.foreign.signsOf(forms, word, wanted)
	}
	return w.region.SignsOf(forms, word, wanted)
}

// admits reports whether one side of the rule with this label may be live.
func (w *walker) admits(label treefile.Label, rule *lp.Form, then bool) bool {
	if w.foreign != nil {
		return w.foreign.admits(label, linear.Side(rule, then))
	}
	return w.Pruning == None || w.region.Admits(linear.Side(rule, then))
}

// feeds reports whether anything reads the layer after k.
func (w *walker) feeds(k int) bool { return w.tracks || k+2 < len(w.layers) }

func (w *walker) addTerm(s *stage, unit int, active bool) {
	slope := 1.0
	if !active {
		slope = w.layers[s.layer].slopes[unit]
	}
	if slope != 0 {
		w.terms.Push(w.layers[s.layer+1].affine, s.forms, unit, slope)
	}
}

func (w *walker) decide(s *stage, unit int, active bool) {
	w.signs.Set(w.first[s.layer]+unit, active)
	if w.feeds(s.layer) {
		w.addTerm(s, unit, active)
	}
}

// descend fixes the sign of a frame's first open unit, and decides what it can of
// the others.
func (w *walker) descend(s *stage, parent *frame, active bool, result *subtree) {
	f, height := w.pushFrame(), w.terms.Len()
	w.decide(s, int(parent.open[0]), active)
	f.open = f.open[:0]
	for word, units := 0, parent.open[1:]; len(units) > 0; word++ {
		batch := units[:min(64, len(units))]
		units = units[len(batch):]
		waiting := w.waiting(s.layer, batch)
		positive, negative := w.signsOf(&parent.others, word, (1<<uint(len(batch))-1)&^waiting)
		open := positive&negative | waiting
		for rest := open; rest != 0; rest &= rest - 1 {
			f.open = append(f.open, batch[bits.TrailingZeros64(rest)])
		}
		decided := (1<<uint(len(batch)) - 1) &^ open
		w.pending.Pruned += int64(bits.OnesCount64(decided))
		for ; decided != 0; decided &= decided - 1 {
			w.decide(s, int(batch[bits.TrailingZeros64(decided)]), positive&decided&-decided != 0)
		}
	}
	w.proceed(s, f, result)
	w.terms.Truncate(height, s.forms.Width)
	w.height--
}

// proceed makes the first open unit a rule, or moves on to the next layer.
func (w *walker) proceed(s *stage, f *frame, result *subtree) {
	if w.atPoint != nil {
		w.settleWaiting(s, f)
	}
	next := w.layers[s.layer+1].affine
	if len(f.open) == 0 {
		if !w.feeds(s.layer) {
			w.untrackedLeaf(result)
			return
		}
		w.terms.AddTo(&f.sum, s.partial, next, s.from)
		w.enterLayer(s.layer+1, &f.sum, result)
		return
	}
	label := treefile.Label{Kind: treefile.UnitRule, Index: w.first[s.layer] + int(f.open[0])}
	if len(f.open) == 1 && !w.feeds(s.layer) && w.unwatched && len(w.path) >= w.prefix {
		w.twinLeaves(f, label, result)
		return
	}
	// One waiting term is cheaper to add twice than to add in a pass of its own.
	below, asks := *s, w.worthAsking(s.layer, len(f.open))
	if waiting := w.terms.Len() - s.from; waiting > 1 || waiting > 0 && asks {
		w.terms.AddTo(&f.sum, s.partial, next, s.from)
		below.partial, below.from = &f.sum, w.terms.Len()
	}
	if asks && w.lookAhead(&below, f.open, result) {
		return
	}
	if w.full != nil {
		label = w.full.dropSettled(label.Index, w.signs)
	}
	s.forms.Get(int(f.open[0]), &f.rule)
	if len(f.open) > 1 {
		f.others.Gather(s.forms, f.open[1:])
	}
	w.split(f, label, result, func(then bool, child *subtree) { w.descend(&below, f, then, child) })
	if asks {
		w.forget()
	}
}

// finish applies the assumptions about outputs, and makes the leaves.
func (w *walker) finish(outputs *linear.Forms, result *subtree) {
	pushes, reachable := 0, true
	if w.exact() && w.domain.MentionsOutputs() && w.dropContest == nil {
		forms := make([]*lp.Form, outputs.Len)
		for i := range forms {
			forms[i] = new(lp.Form)
			outputs.Get(i, forms[i])
		}
		pushes, reachable = w.region.Bind(forms)
	}
	switch {
	case !reachable:
		w.pending.Pruned++
		w.reach(result)
		result.state = empty
		w.poll()
	case w.net.Final == network.Argmax:
		w.full.dropSettled(w.first.Units(), w.signs)
		w.contest(outputs, 0, 1, result)
	default:
		w.leaf(treefile.Label{Kind: treefile.FormulaLeaf}, w.probeAll(outputs), result)
	}
	for range pushes {
		w.region.Pop()
	}
}

// contest finds the greatest score, given that champion is the first greatest of
// those before challenger. Argmax jumps where scores tie, so a side that holds
// only ties still counts.
func (w *walker) contest(scores *linear.Forms, champion, challenger int, result *subtree) {
	f := w.pushFrame()
	for ; challenger < scores.Len; challenger++ {
		scores.Difference(challenger, champion, w.first.Units()+(challenger+1)*scores.Len+champion, &f.rule)
		label := treefile.Label{Kind: treefile.ScoreRule, Index: challenger, Other: champion}
		wins := w.admits(label, &f.rule, true)
		if wins && w.admits(label, &f.rule, false) {
			break
		}
		w.pending.Pruned++
		w.full.follow(wins)
		if w.dropContest != nil {
			w.dropContest(treefile.Label{Kind: treefile.ScoreRule, Index: challenger, Other: champion}, wins)
		}
		if wins {
			champion = challenger
		}
	}
	if challenger == scores.Len {
		w.leaf(treefile.Label{Kind: treefile.ActionLeaf, Index: champion}, probe{}, result)
	} else {
		w.split(f, treefile.Label{Kind: treefile.ScoreRule, Index: challenger, Other: champion}, result, func(then bool, child *subtree) {
			winner := champion
			if then {
				winner = challenger
			}
			w.contest(scores, winner, challenger+1, child)
		})
	}
	w.height--
}

// spareBytes is more than a leaf and the rules that follow it usually take.
const spareBytes = 1 << 10

func (w *walker) leaf(label treefile.Label, p probe, result *subtree) {
	w.reach(result)
	if cap(w.out)-len(w.out) < spareBytes { // append would grow it by a quarter at a time
		w.out = slices.Grow(w.out, len(w.out)+spareBytes)
	}
	w.out = w.encoder.Leaf(w.out, label, w.signs, &result.Subtree)
	result.state, result.probe, result.shape = whole, p, uint64(label.Index)
	if w.arrive != nil {
		w.arrive(label)
	}
}

// reach counts a region at the end of a path.
func (w *walker) reach(result *subtree) {
	w.visited++
	w.pending.Regions++
	result.Tally = w.takeTally()
}

func (w *walker) takeTally() Tally {
	tally := w.pending
	if w.pending = (Tally{}); w.region != nil {
		tally.Boolean, w.region.Refined = w.region.Refined, 0
	}
	return tally
}
