package invariants

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"eqtree/internal/display"
	"eqtree/invariants/internal/syntax"
)

// An element is one variable of a declaration.
type element struct {
	name      *syntax.Expr
	traits    syntax.Traits
	statement *syntax.Statement
	k, of     int // its place in a vector of so many; of is 0 without one
}

// elements lists the variables that a statement declares.
func (s *scope) elements(statement *syntax.Statement) (all []element) {
	name, traits := statement.Names[0], statement.Traits
	if traits == nil {
		traits = []syntax.Traits{{}}
	}
	if statement.Size == nil {
		return []element{{name: name, traits: traits[0], statement: statement}}
	}
	size := s.operand(statement.Size)
	n := size.whole("the size of a vector")
	switch {
	case isPositional(name.Text):
		refusePositional(name)
	case n < 1:
		size.expr.At.Failf("a vector needs at least one element, and this would have %d", n)
	case len(traits) > 1 && len(traits) != n:
		statement.At.Failf("%s has %s, and this describes %d; describe each, or all at once", name.Text, display.Size(n, "element"), len(traits))
	case len(traits) < n && traits[0].Label != "":
		statement.At.Failf(`a label is for one element; give each its own, as in %s %s[2] "a", "b"`, statement.Word, name.Text)
	}
	s.spend(8*n, size.expr.At)
	for k := range n {
		own := &syntax.Expr{Kind: syntax.Name, At: name.At, Text: name.Text + "[" + strconv.Itoa(k) + "]"}
		all = append(all, element{own, traits[min(k, len(traits)-1)], statement, k, n})
	}
	return all
}

// declareAll enters the names of all sources, so that their order does not matter.
func (s *scope) declareAll(units []unit) {
	s.declaring = true
	sized := func(u unit) bool {
		return slices.ContainsFunc(u.statements, func(statement syntax.Statement) bool { return statement.Size != nil })
	}
	for i := 0; i < len(units) && slices.ContainsFunc(units, sized); i++ { // a size may use any let
		for k := range units[i].statements {
			if statement := &units[i].statements[k]; statement.Word == "let" {
				s.declareFree(s.elements(statement)[0])
			}
		}
	}
	for _, u := range units {
		s.declare(u)
	}
	s.declaring = false
	s.forgetLets()
	s.settleActions()
	s.adoptModelNames()
}

func (s *scope) declare(u unit) {
	for _, group := range [2]struct {
		word     string
		first, n int
	}{{"input", 0, s.spec.Inputs}, {"output", s.spec.Raw(0), s.spec.Outputs}} {
		count, last := 0, syntax.Place{}
		owed := false // the list has begun with more than definitions of inputs that are known
		for i := range u.statements {
			if statement := &u.statements[i]; statement.Word == group.word {
				for _, e := range s.elements(statement) {
					known := s.symbols[e.name.Text]
					refines := statement.Expr != nil && known != nil && known.word == "input" && known.elements == nil && !isPositional(e.name.Text)
					if refines && known.index != count%group.n {
						s.describe(known, e, u.origin)
						continue
					}
					s.describe(s.declareNext(e, group.first, count, group.n, u.origin), e, u.origin)
					count, last = count+1, statement.At
					owed = (owed || !refines) && count%group.n != 0
				}
			}
		}
		if owed {
			last.Failf("only %d of the model's %s are declared; declare all of them, in the model's order, or none", count%group.n, display.Size(group.n, group.word))
		}
	}
	for i := range u.statements {
		switch statement := &u.statements[i]; statement.Word {
		case "action":
			s.declareActions(*statement, u.origin)
		case "var", "bool", "let":
			for _, e := range s.elements(statement) {
				sym := s.declareFree(e)
				sym.shared, sym.state = u.origin != FromBase, sym.state || statement.State
				s.describe(sym, e, u.origin)
			}
		}
	}
}

// declareNext names variable i of the n from first on. The list may come twice,
// as it does in files that were joined.
func (s *scope) declareNext(e element, first, i, n int, origin Origin) *symbol {
	sym := s.numbers[first+i%n].symbol
	if i >= n && s.find(e.name.Text) != sym {
		e.name.At.Failf("%s would be %s number %d, but the model has %s", syntax.Quote(e.name.Text), sym.word, i+1, display.Size(n, sym.word))
	}
	if origin != FromBase && !isPositional(e.name.Text) {
		s.renameOfBase(sym, e)
		sym.named = true
	}
	s.rename(sym, e.name)
	return sym
}

// renameOfBase lets the first source that names an input or output replace the base's name.
// That name stays known, so the base's assumptions keep their meaning, and no name can pass
// to another variable.
func (s *scope) renameOfBase(sym *symbol, e element) {
	if sym.named || isPositional(sym.name) || s.find(e.name.Text) != nil {
		return
	}
	if vector, name := sym.vector, e.statement.Names[0]; vector != nil {
		if len(vector.elements) != e.of || vector.elements[e.k] != sym {
			name.At.Failf("the tree calls this %s %s; give that vector one new name, as in: %[1]s NAME[%[3]d]", sym.word, sym.name, len(vector.elements))
		}
		if other := s.symbols[name.Text]; other != nil && other != vector {
			refuseTaken(name, other)
		}
		vector.name, vector.at = name.Text, name.At
		s.register(vector)
	}
	s.setName(sym, e.name)
}

func (s *scope) setName(sym *symbol, name *syntax.Expr) {
	sym.name, sym.at = name.Text, name.At
	s.register(sym)
	s.spec.Variables[sym.index].Name = sym.name
}

// gather makes sym an element of the vector that its statement declares.
func (s *scope) gather(sym *symbol, e element) {
	name := e.statement.Names[0]
	vector := cmp.Or(sym.vector, s.symbols[name.Text])
	switch {
	case vector == nil:
		vector = &symbol{word: sym.word, name: name.Text, at: name.At, elements: make([]*symbol, e.of)}
		s.register(vector)
	case vector.elements == nil:
		refuseTaken(name, vector)
	case len(vector.elements) != e.of:
		name.At.Failf("%s has %s at %s; repeated declarations must agree", vector.name, display.Size(len(vector.elements), "element"), vector.at)
	}
	vector.elements[e.k], sym.vector = sym, vector
}

// rename gives an input or output its name. xN and yN agree with any name.
func (s *scope) rename(sym *symbol, name *syntax.Expr) {
	other := s.symbols[name.Text]
	switch {
	case other == sym:
		return
	case isPositional(name.Text):
		refusePositional(name)
	case other != nil:
		refuseTaken(name, other)
	case isPositional(sym.name):
		s.setName(sym, name)
	case s.find(name.Text) == sym:
		name.Text = sym.name
	default:
		name.At.Failf("this %s is called %s at %s; repeated declarations must agree in names and order", sym.word, syntax.Quote(sym.name), sym.at)
	}
}

func refusePositional(name *syntax.Expr) {
	word := map[byte]string{'x': "input", 'y': "output"}[name.Text[0]]
	name.At.Failf("%s always names %s %s, counted from 0, and nothing else; choose another name", name.Text, word, name.Text[1:])
}

func refuseTaken(name *syntax.Expr, other *symbol) {
	name.At.Failf("%s already names the %s at %s; choose another name, or repeat the declarations in the same order",
		syntax.Quote(name.Text), other.word, other.at)
}

// describe records what a declaration says of a symbol, short of applying its range.
func (s *scope) describe(sym *symbol, e element, origin Origin) {
	if e.of > 0 {
		s.gather(sym, e)
	}
	if sym.word == "let" || sym.word == "bool" {
		return
	}
	variable, number, label := &s.spec.Variables[sym.index], &s.numbers[sym.index], e.traits.Label
	if e.traits.Integer {
		variable.Integer, number.integerAt = true, &e.statement.At
		number.integerInSource = number.integerInSource || origin != FromBase
	}
	if e.traits.Range != nil && number.declared == nil {
		number.declared = &declaredRange{expr: e.traits.Range, k: e.k, of: e.of}
	}
	if label == "" || label == variable.Label {
		return
	}
	if variable.Label != "" && !number.labelOfBase {
		e.statement.At.Failf("%s already has the label %s; repeated declarations must agree", variable.Name, syntax.Quote(variable.Label))
	}
	if sym.word == "input" {
		if other, taken := s.labelled[label]; taken {
			e.statement.At.Failf("%s has the same label; give each input its own", other)
		}
		s.labelled[label] = variable.Name
	}
	variable.Label, number.labelOfBase = label, origin == FromBase
}

func (s *scope) declareFree(e element) *symbol {
	name, word := e.name, e.statement.Word
	sym := s.symbols[name.Text]
	switch {
	case isPositional(name.Text):
		refusePositional(name)
	case sym == nil:
		sym = &symbol{word: word, name: name.Text, at: name.At, definition: e.statement.Expr}
		s.declared = append(s.declared, sym)
		s.register(sym)
		switch word {
		case "var":
			s.addVariable(sym)
		case "bool":
			sym.value = &value{sort: conditionSort, formula: &Formula{Op: OpBool, N: len(s.spec.Bools)}}
			s.spec.Bools = append(s.spec.Bools, sym.name)
		}
	case sym.word != word || sym.elements != nil:
		refuseTaken(name, sym)
	}
	return sym
}

func (s *scope) declareActions(statement syntax.Statement, origin Origin) {
	names := statement.Names
	if n := s.spec.Outputs; len(names) != n {
		names[min(n, len(names)-1)].At.Failf("%s for a model with %s; name one action for each output", display.Size(len(names), "action"), display.Size(n, "output"))
	}
	seen, mayRename := map[string]bool{}, s.actions != nil && s.actions.At.File.Generated
	for k, name := range names {
		switch {
		case seen[name.Text]:
			name.At.Failf("two actions are called %s", syntax.Quote(name.Text))
		case isPositional(name.Text) && name.Text != fmt.Sprint("y", k):
			refusePositional(name)
		case s.actions == nil:
			s.spec.Actions = append(s.spec.Actions, name.Text)
		case mayRename && s.actionIndex(name.Text) < 0:
			s.spec.Actions[k] = name.Text
		case s.actionIndex(name.Text) != k:
			name.At.Failf("this action is called %s at %s; repeated declarations must agree in names and order", syntax.Quote(s.spec.Actions[k]), s.actions.At)
		}
		seen[name.Text] = true
	}
	if origin == FromBase {
		s.baseActions = slices.Clone(s.spec.Actions)
	}
	if s.actions == nil || mayRename {
		s.actions = &statement
	}
}

// settleActions decides, once all names are known, whether the last step is argmax.
func (s *scope) settleActions() {
	for i := range s.spec.Outputs {
		s.spec.Variables[s.spec.Output(i)] = s.spec.Variables[s.spec.Raw(i)]
	}
	if s.actions != nil {
		// The largest output has the largest raw score only if all are scaled alike.
		scale, offset := slices.Compact(slices.Clone(s.options.Scale)), slices.Compact(slices.Clone(s.options.Offset))
		if len(scale) > 1 || len(offset) > 1 || len(scale) == 1 && scale[0] <= 0 {
			s.actions.At.Failf("the model scales its outputs after %s, so the largest of them is not a linear matter; remove this line or the scaling", s.final)
		}
		s.final = "argmax"
	} else if s.final == "argmax" {
		for k := range s.spec.Outputs {
			s.spec.Actions = append(s.spec.Actions, strconv.Itoa(k))
		}
	}
	if sym := s.symbols["action"]; sym != nil && s.final == "argmax" {
		sym.at.Failf(`under argmax, "action" is the chosen action; choose another name`)
	}
}
